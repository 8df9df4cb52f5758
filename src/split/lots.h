/* Which members, or pieces of one, go to each task. */
#ifndef TOTUM_SPLIT_LOTS_H
#define TOTUM_SPLIT_LOTS_H

#include "source/files/table.h"

typedef struct Lot {
    const size_t *places; /* of its members in the table */
    size_t count;
    size_t piece; /* as in a Member */
    size_t pieces;
    uint32_t checksum; /* of its task, which the report repeats */
} Lot;

typedef struct Lots {
    Lot *items; /* freed by memory_free, also after a failure */
    size_t count;
    size_t capacity;
} Lots;

typedef enum Cutting { CUT_AT_EACH_MEMBER, CUT_BETWEEN_FILES, CUT_WITHIN_FILES } Cutting;

/* Replaces the lots by about `parts` of equal work, in the order of `places`, which they borrow.
 * There are more where they would be very large, and none for no members. */
Status lots_cut(Lots *lots, const FileTable *table, const size_t *places, size_t count,
                size_t parts, Cutting cutting);

#endif
