/* Groups and put-off rows on disk, by partition. Each chunk names the one before it in its
 * partition, so a pile takes the same memory however often it is added to. */
#ifndef TOTUM_EXEC_GROUP_PILE_H
#define TOTUM_EXEC_GROUP_PILE_H

#include "base/buffer.h"
#include "base/spill_file.h"
#include "exec/group_backlog.h"
#include "exec/group_forms.h"

/* Writers of one file wait for each other, so there are a few. */
enum { MOST_PILE_FILES = 4 };

/* What the workers of one grouping have in common. */
typedef struct GroupStore {
    const GroupingShape *shape;
    Run *run;
    GroupForms forms;
    size_t file_count;
    pthread_mutex_t lock; /* for what follows */
    size_t pile_count;
    SpillFile *files[MOST_PILE_FILES]; /* opened when first needed */
} GroupStore;

/* Close it after a failure too. */
Status group_store_open(GroupStore *store, const GroupingShape *shape, Run *run, size_t share,
                        Arena *arena);
void group_store_close(GroupStore *store);

/* A key's hash depends on its layout, so a pile is of one layout, and so is what is added to it. */
typedef struct Pile {
    struct Pile *older;
    GroupStore *store;
    SpillFile *file;
    KeyLayout layout;
    size_t partitions;
    SpillPlace newest[]; /* for each partition; of no length where it is empty */
} Pile;

/* Puts a new pile at the head of a list. `partitions` is a power of two, at most PARTITIONS. */
Status pile_push(Pile **piles, GroupStore *store, const KeyLayout *layout, size_t partitions,
                 Error *error);
void piles_close(Pile *piles);

/* `room` is for a chunk, and is kept by the caller so that its pages serve again. */
Status pile_add_table(Pile *pile, const GroupTable *table, Buffer *room, Error *error);
Status pile_add_backlog(Pile *pile, const Backlog *backlog, size_t chunk_bytes, Buffer *room,
                        Error *error);

/* Either a backlog's rows, or at most BATCH_ROWS rows of keys and partials. */
typedef struct PileChunk {
    SpillPlace older;
    BacklogRows rows;
    const char *parcel; /* NULL for the former */
} PileChunk;

/* The chunk lives in `scratch`. */
Status pile_read(const Pile *pile, SpillPlace place, Arena *scratch, PileChunk *out, Error *error);

#endif
