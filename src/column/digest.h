/* A 64-bit hash of values, whatever their layout. Saved states store it, so it never changes:
 * docs/saved.md defines it. It finds damage, and is no defence against forgery. */
#ifndef TOTUM_COLUMN_DIGEST_H
#define TOTUM_COLUMN_DIGEST_H

#include "column/vector.h"

/* One to one in each argument, so a change to a single word always shows. */
static inline uint64_t digest_word(uint64_t digest, uint64_t word) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mixed = ((digest ^ word) + 1) * odd;
    mixed = (mixed ^ mixed >> 32) * odd;
    return mixed ^ mixed >> 32;
}

uint64_t digest_text(uint64_t digest, Text text);

/* These take vectors without codes. */
uint64_t digest_value(uint64_t digest, const Vector *vector, size_t row);

/* Of one row's first `width` columns. */
uint64_t digest_row(const Batch *batch, size_t width, size_t row);

/* The sum of those of all rows, which neither their order nor the cuts between batches change. */
uint64_t digest_batch(const Batch *batch, size_t width);

#endif
