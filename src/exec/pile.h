/* The rows that one worker has collected: pieces in memory, or in a spill file. */
#ifndef TOTUM_EXEC_PILE_H
#define TOTUM_EXEC_PILE_H

#include "column/builder.h"
#include "column/parcel.h"

/* What the piles of one pipeline have in common. */
typedef struct PileTerms {
    const Schema *schema;
    bool ordered; /* a piece holds only morsels that follow each other */
    Run *run;
    size_t chunk_bytes; /* about the most in a piece */
    SpillFile *file;    /* open before a pile spills */
} PileTerms;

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

typedef struct Pile {
    const PileTerms *terms;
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
} Pile;

/* The pile needs freeing even after a failure. */
Status pile_new(const PileTerms *terms, Memory *memory, Pile **out);
void pile_free(Pile *pile); /* takes NULL */

/* These add rows: the first to a pile that does not overflow, the second to one that does. */
Status pile_keep(Pile *pile, uint64_t morsel, const Batch *batch, size_t bytes, Error *error);
Status pile_spill(Pile *pile, uint64_t morsel, const Batch *batch, Error *error);

/* Makes a piece of the pending rows, with canonical NaNs. */
Status pile_cut(Pile *pile, Error *error);

#endif
