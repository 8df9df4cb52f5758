/* Querying a file or a stream while allocations fail. */
#ifndef TOTUM_TESTS_STARVE_H
#define TOTUM_TESTS_STARVE_H

#include "support/budget.h"
#include "support/query.h"

/* On one thread. The table is named t. */
Answer ask_file(const char *path, const char *query, Budget *budget);

/* Each run must give the whole answer or run out of memory, and leak nothing. */
void fail_each_allocation_in_file(const char *path, const char *query);
void fail_each_allocation_in_stream(struct ArrowArrayStream (*make)(void), const char *settings,
                                    const char *query, const char *rows);

#endif
