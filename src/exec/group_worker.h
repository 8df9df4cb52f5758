/* One worker's share of a grouping: its table, and the rows that it has put off. */
#ifndef TOTUM_EXEC_GROUP_WORKER_H
#define TOTUM_EXEC_GROUP_WORKER_H

#include "exec/group_backlog.h"
#include "exec/group_codes.h"
#include "exec/group_forms.h"

typedef struct GroupWorker {
    const GroupingShape *shape;
    Run *run;
    GroupTable table;
    Arena scratch;

    Backlog *backlog;    /* while rows are being put off */
    size_t defer_from;   /* groups that the table must have before that is considered */
    size_t trial_rows;   /* since it was last considered */
    size_t trial_groups; /* that the table had then */
    size_t sample_at;    /* rows in each partition of the backlog at its next review */

    CodeMap codes;

    /* Set by group_worker_partition: the groups of partition p are listed from starts[p]. */
    uint32_t *listed;
    size_t starts[PARTITIONS + 1];
} GroupWorker;

Status group_worker_open(const GroupingShape *shape, Run *run, GroupWorker **out);
void group_worker_close(GroupWorker *worker);

Status group_worker_consume(GroupWorker *worker, const Batch *batch, const uint64_t *selection,
                            Error *error);

/* Merges the partials that have a type and that `carries` (NULL for all) names. */
Status group_worker_absorb(GroupWorker *worker, const Vector *keys, const Vector *partials,
                           const bool *carries, size_t length, const uint64_t *selection,
                           Error *error);

/* As key_table_widen. */
Status group_worker_widen(GroupWorker *worker, const Vector *columns, const KeyLayout *other,
                          Error *error);

/* `partitions` is a power of two, at most PARTITIONS. */
Status group_worker_partition(GroupWorker *worker, size_t partitions);

#endif
