/* The rows that one worker has collected: pieces in memory, or in a spill file. */
#ifndef TOTUM_EXEC_STASH_H
#define TOTUM_EXEC_STASH_H

#include "column/builder.h"
#include "column/parcel.h"

/* What the stashes of one pipeline have in common. */
typedef struct StashTerms {
    const Schema *schema;
    bool ordered; /* a piece holds only morsels that follow each other */
    Run *run;
    size_t chunk_bytes; /* about the most in a piece */
    SpillFile *file;    /* open before a stash spills */
} StashTerms;

typedef struct Piece {
    uint64_t morsel; /* of its first row */
    size_t number;   /* among its worker's */
    Chunk *chunk;    /* NULL if it is spilled */
    Parcel parcel;   /* whose `rows` is set either way */
} Piece;

typedef struct Pieces {
    Piece *items;
    size_t count;
    size_t capacity;
} Pieces;

typedef struct Stash {
    const StashTerms *terms;
    ChunkBuilder pending;
    uint64_t first_morsel; /* of the pending rows */
    uint64_t last_morsel;
    size_t room;  /* the rows at which they are cut */
    size_t rows;  /* in the pieces */
    size_t bytes; /* of the pending rows; counted only under a limit */
    Pieces pieces;
    bool overflows; /* its rows now go to the file, or elsewhere */
    ParcelWriter writer;
    Vector columns[];
} Stash;

/* The stash needs freeing even after a failure. */
Status stash_new(const StashTerms *terms, Memory *memory, Stash **out);
void stash_free(Stash *stash); /* takes NULL */

/* These add rows: the first to a stash that does not overflow, the second to one that does. */
Status stash_keep(Stash *stash, uint64_t morsel, const Batch *batch, size_t bytes, Error *error);
Status stash_spill(Stash *stash, uint64_t morsel, const Batch *batch, Error *error);

/* Makes a piece of the pending rows, with canonical NaNs. */
Status stash_cut(Stash *stash, Error *error);

#endif
