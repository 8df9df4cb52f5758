/* The external sort, for rows that outgrow the run's share: each worker writes sorted runs to a
 * spill file, and those are merged. It gives what a sort in memory would, ties included. */
#ifndef TOTUM_EXEC_OUTSORT_H
#define TOTUM_EXEC_OUTSORT_H

#include "exec/order.h"
#include "exec/pipeline.h"

typedef struct Outsort Outsort;

/* Sorts for the first `limit` rows. If `ordered`, rows that tie keep their source order. It borrows
 * the schema's types, and touches no file until it has rows to write. */
Status outsort_open(const Schema *schema, const Order *order, bool ordered, uint64_t limit,
                    Run *run, Outsort **out);
void outsort_close(Outsort *sort); /* takes NULL */

/* An account for the rows that the caller held before it turned to this sort. Runs are shorter
 * until those are given back, so that both together keep to the share. */
Memory *outsort_prelude(const Outsort *sort);

Sink *outsort_sink(Outsort *sort);

/* As the sink does, for rows whose morsels follow their other columns, as a column of int64. */
Status outsort_add(Outsort *sort, size_t worker, const Batch *batch, Error *error);

/* Ends the input, and merges until the runs can all be read at once. The scan is the sort itself:
 * closing one closes the other. */
Status outsort_scan(Outsort *sort, Scan **out, Error *error);

#endif
