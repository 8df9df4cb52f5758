/* A parcel is a batch as one run of bytes, for a spill file. Unpacking copies nothing. */
#ifndef TOTUM_COLUMN_PARCEL_H
#define TOTUM_COLUMN_PARCEL_H

#include "base/buffer.h"
#include "base/spill_file.h"
#include "column/vector.h"

/* Appends a multiple of 8 bytes. Takes `width` vectors in any form, and keeps no codes. */
Status parcel_pack(const Batch *batch, size_t width, Arena *scratch, Buffer *out, Error *error);

/* Unpacks the parcel at `*bytes`, which is aligned to 8, and moves that to its end. The batch lives
 * in those bytes and in `scratch`. */
Status parcel_unpack(const char **bytes, const Schema *schema, Arena *scratch, Batch *out);

/* One that is in a spill file. */
typedef struct Parcel {
    SpillPlace place;
    size_t rows;
} Parcel;

/* Room that serves one parcel after another, for one thread. */
typedef struct ParcelWriter {
    Buffer bytes;
    Arena scratch;
} ParcelWriter;

typedef struct ParcelReader {
    char *bytes;
    size_t capacity;
    Arena scratch;
} ParcelReader;

static inline ParcelWriter parcel_writer(Memory *memory) {
    return (ParcelWriter){.bytes = {.memory = memory}, .scratch = {.memory = memory}};
}

static inline ParcelReader parcel_reader(Memory *memory) {
    return (ParcelReader){.scratch = {.memory = memory}};
}

/* These leave it usable. A zeroed one may be freed. */
void parcel_writer_free(ParcelWriter *writer);
void parcel_reader_free(ParcelReader *reader);

Status parcel_write(ParcelWriter *writer, SpillFile *file, Run *run, const Batch *batch,
                    size_t width, Parcel *out, Error *error);

/* The batch lasts until the reader's next use. */
Status parcel_read(ParcelReader *reader, const SpillFile *file, Parcel parcel, const Schema *schema,
                   Batch *out, Error *error);

#endif
