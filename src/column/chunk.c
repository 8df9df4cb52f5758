#include "column/builder.h"

Chunk *chunk_retain(Chunk *chunk) {
    chunk->references++;
    return chunk;
}

void chunk_release(Chunk *chunk) {
    if (!chunk || atomic_fetch_sub(&chunk->references, 1) != 1) return;
    for (size_t i = 0; i < chunk->column_count; i++)
        builder_free(&chunk->owners[i]);
    memory_free(chunk);
}

Status chunk_from_builders(Builder *builders, size_t count, size_t rows, Memory *memory,
                           Chunk **out) {
    *out = NULL;
    size_t size = sizeof(Chunk) + count * (sizeof(Builder) + sizeof(Vector));
    Chunk *chunk = memory_zeroed(memory, size);
    if (!chunk) return TOTUM_MEMORY;
    chunk->references = 1;
    chunk->rows = rows;
    chunk->column_count = count;
    chunk->columns = (Vector *)(chunk->owners + count);
    /* Empty builders are made first and swapped in after, so that a failure changes nothing. */
    for (size_t i = 0; i < count; i++) {
        if (builder_init(&chunk->owners[i], builders[i].type, builders[i].memory) != TOTUM_OK) {
            chunk_release(chunk);
            return TOTUM_MEMORY;
        }
    }
    for (size_t i = 0; i < count; i++) {
        Builder empty = chunk->owners[i];
        chunk->owners[i] = builders[i];
        builders[i] = empty;
        chunk->columns[i] = builder_view(&chunk->owners[i]);
    }
    *out = chunk;
    return TOTUM_OK;
}

Status chunk_builder_init(ChunkBuilder *builder, const Schema *schema, Memory *memory) {
    *builder = (ChunkBuilder){.memory = memory};
    builder->columns = memory_zeroed(memory, schema->count * sizeof(Builder));
    if (!builder->columns) return TOTUM_MEMORY;
    builder->column_count = schema->count;
    for (size_t i = 0; i < schema->count; i++)
        TRY(builder_init(&builder->columns[i], &schema->fields[i].type, memory));
    return TOTUM_OK;
}

void chunk_builder_free(ChunkBuilder *builder) {
    for (size_t i = 0; i < builder->column_count; i++)
        builder_free(&builder->columns[i]);
    memory_free(builder->columns);
    *builder = (ChunkBuilder){0};
}

Status chunk_builder_reserve(ChunkBuilder *builder, size_t rows) {
    for (size_t i = 0; i < builder->column_count; i++)
        TRY(builder_reserve(&builder->columns[i], rows, 0));
    return TOTUM_OK;
}

bool chunk_builder_fits(const ChunkBuilder *builder, const Batch *batch) {
    for (size_t i = 0; i < builder->column_count; i++)
        if (!builder_fits(&builder->columns[i], &batch->columns[i])) return false;
    return true;
}

Status chunk_builder_append(ChunkBuilder *builder, const Batch *batch, Error *error) {
    for (size_t i = 0; i < builder->column_count; i++)
        TRY(builder_append(&builder->columns[i], &batch->columns[i], error));
    builder->rows += batch->rows;
    return TOTUM_OK;
}

Status chunk_builder_finish(ChunkBuilder *builder, Chunk **out) {
    TRY(chunk_from_builders(builder->columns, builder->column_count, builder->rows, builder->memory,
                            out));
    builder->rows = 0;
    return TOTUM_OK;
}

Batch chunk_builder_view(ChunkBuilder *builder, Vector *columns) {
    for (size_t i = 0; i < builder->column_count; i++)
        columns[i] = builder_view(&builder->columns[i]);
    return (Batch){builder->rows, columns};
}

void chunk_builder_reset(ChunkBuilder *builder) {
    for (size_t i = 0; i < builder->column_count; i++)
        builder_reset(&builder->columns[i]);
    builder->rows = 0;
}

Status chunk_of_batch(const Batch *batch, const Schema *schema, Memory *memory, Chunk **out,
                      Error *error) {
    ChunkBuilder builder;
    Status status = chunk_builder_init(&builder, schema, memory);
    if (status == TOTUM_OK) status = chunk_builder_append(&builder, batch, error);
    if (status == TOTUM_OK) status = chunk_builder_finish(&builder, out);
    chunk_builder_free(&builder);
    return status;
}
