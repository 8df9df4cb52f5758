/* A parcel is a batch as one run of bytes, for a spill file. Unpacking copies nothing. */
#ifndef TOTUM_COLUMN_PARCEL_H
#define TOTUM_COLUMN_PARCEL_H

#include "base/buffer.h"
#include "column/vector.h"

/* Appends a multiple of 8 bytes. Takes `width` vectors in any form, and keeps no codes. */
Status parcel_pack(const Batch *batch, size_t width, Arena *scratch, Buffer *out, Error *error);

/* Unpacks the parcel at `*bytes`, which is aligned to 8, and moves that to its end. The batch lives
 * in those bytes and in `scratch`. */
Status parcel_unpack(const char **bytes, const Schema *schema, Arena *scratch, Batch *out);

#endif
