/* Owned columns that grow, in Arrow's plain layouts, and the chunks that they become. */
#ifndef TOTUM_COLUMN_BUILDER_H
#define TOTUM_COLUMN_BUILDER_H

#include <stdatomic.h>

#include "column/vector.h"

/* One column, of any type but opaque. All but `type` and `length` is private to this folder. A
 * zeroed Builder may be freed. After a failed append it may only be reset or freed. */
typedef struct Builder {
    const Type *type; /* borrowed */
    size_t length;
    Memory *memory;
    size_t capacity;    /* in rows */
    uint64_t *validity; /* NULL until the first null */
    void *values;
    int32_t *offsets; /* text, binary and lists */
    size_t byte_capacity;
    struct Builder *children;
    Vector *child_views;
    size_t child_count;
} Builder;

/* The builder needs freeing even after a failure. */
Status builder_init(Builder *builder, const Type *type, Memory *memory);
void builder_free(Builder *builder);

/* Makes room for this many more rows and, in text and binary, bytes. */
Status builder_reserve(Builder *builder, size_t rows, size_t bytes);

/* Offsets have 32 bits, so a column holds under 2 GiB of text and under 2^31 list elements. */
bool builder_fits(const Builder *builder, const Vector *vector);

/* Copies a vector of the builder's type, in any form: codes, either text layout, a decimal of any
 * width. One of the null type serves for every type. If it does not fit, fails with TOTUM_LIMIT. */
Status builder_append(Builder *builder, const Vector *vector, Error *error);

/* All that the builder holds, with no copy, until it next changes. */
Vector builder_view(Builder *builder);

/* Forgets the rows and keeps the room. */
void builder_reset(Builder *builder);

/* Finished columns of one length, which never change. Counted references may be taken and released
 * from any thread. The vectors borrow their builders' types, until a table takes the chunk. */
typedef struct Chunk {
    atomic_size_t references;
    size_t rows;
    size_t column_count;
    Vector *columns;
    Builder owners[]; /* private: they hold the buffers */
} Chunk;

/* Takes the buffers of builders that each hold `rows` rows, and leaves them empty and usable. */
Status chunk_from_builders(Builder *builders, size_t count, size_t rows, Memory *memory,
                           Chunk **out);
Chunk *chunk_retain(Chunk *chunk);
void chunk_release(Chunk *chunk); /* takes NULL */

static inline Batch chunk_batch(const Chunk *chunk) {
    return (Batch){chunk->rows, chunk->columns};
}

/* A builder for each column of a schema. A zeroed one may be freed. */
typedef struct ChunkBuilder {
    Memory *memory;
    Builder *columns;
    size_t column_count;
    size_t rows;
} ChunkBuilder;

/* Borrows the schema's fields. The builder needs freeing even after a failure. */
Status chunk_builder_init(ChunkBuilder *builder, const Schema *schema, Memory *memory);
void chunk_builder_free(ChunkBuilder *builder);
Status chunk_builder_reserve(ChunkBuilder *builder, size_t rows);
bool chunk_builder_fits(const ChunkBuilder *builder, const Batch *batch);
Status chunk_builder_append(ChunkBuilder *builder, const Batch *batch, Error *error);

/* All that it holds, until it next changes. `columns` has room for a vector of each. */
Batch chunk_builder_view(ChunkBuilder *builder, Vector *columns);

/* Forgets the rows and keeps the room. */
void chunk_builder_reset(ChunkBuilder *builder);

/* A copy of the batch. */
Status chunk_of_batch(const Batch *batch, const Schema *schema, Memory *memory, Chunk **out,
                      Error *error);

/* Leaves the builder empty and usable. */
Status chunk_builder_finish(ChunkBuilder *builder, Chunk **out);

#endif
