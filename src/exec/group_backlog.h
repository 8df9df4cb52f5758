/* Rows that a worker has put off. When nearly every key is new, aggregating early saves nothing and
 * misses the cache for each row, so rows are only sorted into partitions. A row is its packed key
 * and a word for each input. */
#ifndef TOTUM_EXEC_GROUP_BACKLOG_H
#define TOTUM_EXEC_GROUP_BACKLOG_H

#include "exec/group_table.h"

typedef struct Backlog Backlog;

/* Whether rows of this shape can be put off at all. */
bool backlog_takes(const GroupingShape *shape, const KeyLayout *layout);

/* It grows in steps that are small beside `allowance`. */
Status backlog_open(const GroupingShape *shape, size_t key_words, Memory *memory, size_t allowance,
                    Backlog **out);
void backlog_close(Backlog *backlog);

/* `table` gives the keys' hashes. `taken` is false, and nothing is kept, where an input has a value
 * that no word stands for. */
Status backlog_add(Backlog *backlog, const KeyTable *table, const uint64_t *keys,
                   const Vector *inputs, size_t rows, const uint64_t *selection, Arena *scratch,
                   bool *taken);

size_t backlog_size(const Backlog *backlog); /* rows, in all partitions */
size_t backlog_rows(const Backlog *backlog, size_t partition);

/* Aggregates a partition's rows into a table of the same layout, and resets `scratch`. Any threads
 * may do so at once. */
Status backlog_replay(const Backlog *backlog, size_t partition, GroupTable *table, Arena *scratch,
                      Error *error);

/* Says that a partition will not be replayed again, so that its memory can serve the result. */
void backlog_discard(Backlog *backlog, size_t partition);

/* Leaves no rows, and keeps their pages for the next. No partition may be discarded after this. */
void backlog_recycle(Backlog *backlog);

/* What its pages take, and about the most by which one batch could raise that. */
size_t backlog_bytes(const Backlog *backlog);
size_t backlog_growth(const Backlog *backlog);

/* Its distinct keys, judged by one partition. `like` has their layout. */
Status backlog_estimate_keys(const Backlog *backlog, const KeyTable *like, size_t *count,
                             Error *error);

typedef struct BacklogRows {
    const uint64_t *words;
    size_t count;
    bool has_nulls;
} BacklogRows;

/* A partition's pages, one by one. After the last comes one with no rows. */
BacklogRows backlog_newest(const Backlog *backlog, size_t partition);
BacklogRows backlog_older(const Backlog *backlog, BacklogRows page);

/* Parts at most BATCH_ROWS rows into keys and a vector for each input, which live in `scratch`. */
Status backlog_split(BacklogRows rows, const GroupingShape *shape, size_t key_words, const Run *run,
                     Arena *scratch, uint64_t **keys, Vector *inputs);

#endif
