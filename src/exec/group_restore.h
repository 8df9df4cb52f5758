/* Bringing piles back into memory. */
#ifndef TOTUM_EXEC_GROUP_RESTORE_H
#define TOTUM_EXEC_GROUP_RESTORE_H

#include "exec/group_worker.h"

/* Spills the rest of what a worker holds, and sorts its piles of narrower layouts afresh. That
 * leaves at most one pile, in which a key has the same partition as in any other of its layout. */
Status group_restore_settle(GroupWorker *worker, Error *error);

/* Each split after the first divides by 16, so only keys with equal hashes get this far. */
enum { MOST_SPLITS = 8 };

/* The partitions of some piles that are still to be merged. */
typedef struct Split {
    Pile *piles;
    size_t next;
    size_t end;
} Split;

/* Merges a partition of settled piles, in as many tables as it takes to keep within an allowance.
 * It starts as zeros, but for that. */
typedef struct Restorer {
    size_t allowance;
    GroupWorker *worker;
    size_t depth;
    Split splits[MOST_SPLITS]; /* the first borrows its piles */
} Restorer;

void restorer_start(Restorer *restorer, Pile *piles, size_t partition);

/* A table of whole groups, valid until the next call; NULL after the last. */
Status restorer_next(Restorer *restorer, const GroupTable **table, Error *error);

void restorer_close(Restorer *restorer);

#endif
