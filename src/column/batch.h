/* Cutting batches, by rows and by bytes. Each takes the first `width` vectors, in any form. */
#ifndef TOTUM_COLUMN_BATCH_H
#define TOTUM_COLUMN_BATCH_H

#include "column/vector.h"

/* The result lives in `scratch`, and borrows from `batch`. `out` may be the input. */
Status batch_slice(const Batch *batch, size_t width, size_t start, size_t rows, Arena *scratch,
                   Batch *out);

/* About what some rows take in Arrow's plain layouts. It is a sum over the rows, and does not
 * depend on the forms of the vectors. */
size_t batch_bytes(const Batch *batch, size_t width, size_t start, size_t rows);

typedef struct Portion {
    size_t rows;
    size_t bytes; /* as batch_bytes counts them */
} Portion;

/* The most rows from `start` on that take at most `room` bytes: maybe none. */
Portion batch_portion(const Batch *batch, size_t width, size_t start, size_t room);

/* Likewise, but one row however large it is. */
Portion batch_some(const Batch *batch, size_t width, size_t start, size_t room);

#endif
