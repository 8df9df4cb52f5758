/* One worker's share of a grouping: its table, the rows that it has put off, and its piles. */
#ifndef TOTUM_EXEC_GROUP_WORKER_H
#define TOTUM_EXEC_GROUP_WORKER_H

#include "exec/group_codes.h"
#include "exec/group_pile.h"

typedef struct WorkerTerms {
    size_t allowance; /* the bytes that it may hold; with SIZE_MAX it never spills */
    size_t depth;     /* how often its keys have been split by hash already */
    bool is_forced;   /* to spill at every chance */
} WorkerTerms;

typedef struct GroupWorker {
    GroupStore *store;
    const GroupingShape *shape;
    Run *run;
    WorkerTerms terms;
    Memory *memory; /* the account of all that it holds */
    GroupTable table;
    Arena scratch;

    Backlog *backlog;    /* while rows are being put off */
    size_t defer_from;   /* groups that the table must have before that is considered */
    size_t trial_rows;   /* since it was last considered */
    size_t trial_groups; /* that the table had then */
    size_t sample_at;    /* rows in each partition of the backlog at its next review */

    CodeMap codes;

    Pile *piles;       /* one for each layout that it has spilled in, the newest first */
    size_t table_rows; /* that the table has taken since the last spill */
    Buffer chunk;      /* on its way to a pile */
    Arena read;        /* a chunk on its way back */
    Arena restored;    /* a batch of that chunk */

    GroupList list; /* set by group_worker_partition */
} GroupWorker;

Status group_worker_open(GroupStore *store, WorkerTerms terms, GroupWorker **out);
void group_worker_close(GroupWorker *worker);

Status group_worker_consume(GroupWorker *worker, const Batch *batch, const uint64_t *selection,
                            Error *error);

/* The same, for keys that are packed in the worker's layout. They may be overwritten. */
Status group_worker_add(GroupWorker *worker, uint64_t *keys, const Vector *inputs, size_t rows,
                        Error *error);

/* Opens its backlog. */
Status group_worker_defer(GroupWorker *worker);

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
