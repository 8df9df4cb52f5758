/* Running queries through the public API, with results as CSV text. */
#ifndef TOTUM_TESTS_QUERY_H
#define TOTUM_TESTS_QUERY_H

#include "support/arrow.h"

typedef struct Answer {
    totum_status status;
    totum_error error;
    char *text; /* the rows without their header; NULL after a failure */
    size_t warnings;
    uint64_t rows_scanned;
    uint64_t bytes_spilled;
} Answer;

/* Options with groups in key order, and `settings` such as "threads=4 morsel-rows=1". */
totum_options *options_of(const char *settings);
void options_apply(totum_options *options, const char *settings);

/* The table is named t. The stream is moved. Free the answer's text. */
Answer ask_frame(const char *query, const totum_frame *table, const totum_options *options);
Answer ask_stream(const char *query, struct ArrowArrayStream stream, const totum_options *options);

/* These free the answer. */
void expect_rows(Answer answer, const char *rows);
void expect_error(Answer answer, totum_status status, const char *words);

/* A writer whose context is a FILE. */
int write_to_file(void *file, const char *bytes, size_t length);

#endif
