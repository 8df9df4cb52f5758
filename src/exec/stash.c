#include "exec/stash.h"

#include "column/batch.h"

/* A worker's first chunk grows by copying. Later ones are allocated whole, each as large as twice
 * the rows so far, up to a size at which columns of 4 or 8 bytes just fill whole huge pages. */
enum { FIRST_CHUNK_ROWS = 16 * BATCH_ROWS, LARGEST_CHUNK_ROWS = (512 << 10) - BATCH_ROWS };

/* A spilled chunk is read whole, by each thread that reads the table. */
enum { LEAST_PARCEL = 16 << 10, MOST_PARCEL = 1 << 20 };

Status stash_new(const StashTerms *terms, Memory *memory, Stash **out) {
    Stash *stash = *out =
        memory_allocate(memory, sizeof *stash + terms->schema->count * sizeof(Vector));
    if (!stash) return TOTUM_MEMORY;
    *stash = (Stash){.terms = terms, .room = FIRST_CHUNK_ROWS, .writer = parcel_writer(memory)};
    return chunk_builder_init(&stash->pending, terms->schema, memory);
}

void stash_free(Stash *stash) {
    if (!stash) return;
    for (size_t i = 0; i < stash->pieces.count; i++)
        chunk_release(stash->pieces.items[i].chunk);
    memory_free(stash->pieces.items);
    chunk_builder_free(&stash->pending);
    parcel_writer_free(&stash->writer);
    memory_free(stash);
}

SPECIALISED void replace_nans(void *values, size_t count, size_t width, uint64_t infinity) {
    uint64_t magnitude = (UINT64_C(1) << (8 * width - 1)) - 1;
    /* A first look that becomes a vector loop: past infinity, this carries into the sign bit. */
    uint64_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)values + i * width, width);
        carries |= (bits & magnitude) + (magnitude - infinity);
    }
    if (carries <= magnitude) return;
    uint64_t canonical = (infinity | infinity >> 1) & magnitude;
    for (char *value = values; count > 0; count--, value += width) {
        uint64_t bits = 0;
        memcpy(&bits, value, width);
        if (__builtin_expect((bits & magnitude) > infinity, 0)) memcpy(value, &canonical, width);
    }
}

/* The vector is of a chunk that no one else has seen yet, so it may be written. */
static void make_nans_canonical(const Vector *vector) {
    for (size_t i = 0; i < vector->type->field_count; i++)
        make_nans_canonical(&vector->children[i]);
    if (vector->type->kind != TYPE_FLOAT) return;
    void *values = (void *)vector->values;
    if (vector->width == 8) replace_nans(values, vector->length, 8, UINT64_C(0x7FF0000000000000));
    if (vector->width == 4) replace_nans(values, vector->length, 4, 0x7F800000);
    if (vector->width == 2) replace_nans(values, vector->length, 2, 0x7C00);
}

static Status finish_chunk(Stash *stash, Piece *piece) {
    TRY(chunk_builder_finish(&stash->pending, &piece->chunk));
    size_t rows = piece->chunk->rows;
    stash->rows += rows;
    stash->room = size_min(size_max(2 * stash->rows, FIRST_CHUNK_ROWS), LARGEST_CHUNK_ROWS);
    stash->room = size_min(stash->room, stash->terms->chunk_bytes / (stash->bytes / rows + 1) + 1);
    return TOTUM_OK;
}

Status stash_cut(Stash *stash, Error *error) {
    if (stash->pending.rows == 0) return TOTUM_OK;
    Pieces *pieces = &stash->pieces;
    Piece *items = memory_reserve(stash->pending.memory, pieces->items, &pieces->capacity,
                                  pieces->count + 1, sizeof *items);
    if (!items) return TOTUM_MEMORY;
    pieces->items = items;
    Batch batch = chunk_builder_view(&stash->pending, stash->columns);
    size_t width = stash->terms->schema->count;
    for (size_t i = 0; i < width; i++)
        make_nans_canonical(&batch.columns[i]);
    Piece piece = {stash->first_morsel, pieces->count, .parcel = {.rows = batch.rows}};
    if (stash->overflows) {
        TRY(parcel_write(&stash->writer, stash->terms->file, stash->terms->run, &batch, width,
                         &piece.parcel, error));
        chunk_builder_reset(&stash->pending);
    } else {
        TRY(finish_chunk(stash, &piece));
    }
    items[pieces->count++] = piece;
    stash->bytes = 0;
    return TOTUM_OK;
}

/* Makes room for rows like those of the last piece. */
static Status reserve(Stash *stash, size_t rows) {
    const Chunk *last = stash->pieces.items[stash->pieces.count - 1].chunk;
    for (size_t i = 0; i < last->column_count; i++) {
        const Vector *column = &last->columns[i];
        size_t bytes = column->offsets ? (size_t)column->offsets[last->rows] : 0;
        bytes = bytes * rows / last->rows;
        TRY(builder_reserve(&stash->pending.columns[i], rows, bytes + bytes / 16));
    }
    return TOTUM_OK;
}

static Status append(Stash *stash, uint64_t morsel, const Batch *batch, Error *error);

static Status append_slice(Stash *stash, uint64_t morsel, const Batch *batch, size_t start,
                           size_t rows, Error *error) {
    if (rows == batch->rows) return append(stash, morsel, batch, error);
    Arena scratch = {.memory = stash->pending.memory};
    Batch slice;
    Status status = batch_slice(batch, stash->pending.column_count, start, rows, &scratch, &slice);
    if (status == TOTUM_OK) status = append(stash, morsel, &slice, error);
    arena_free(&scratch);
    return status;
}

static Status append(Stash *stash, uint64_t morsel, const Batch *batch, Error *error) {
    if (!chunk_builder_fits(&stash->pending, batch)) {
        size_t half = batch->rows / 2;
        if (half) {
            TRY(append_slice(stash, morsel, batch, 0, half, error));
            return append_slice(stash, morsel, batch, half, batch->rows - half, error);
        }
        TRY(stash_cut(stash, error));
    }
    if (stash->pending.rows == 0) stash->first_morsel = morsel;
    stash->last_morsel = morsel;
    return chunk_builder_append(&stash->pending, batch, error);
}

static bool skips_to(const Stash *stash, uint64_t morsel) {
    return stash->terms->ordered && morsel > stash->last_morsel + 1;
}

Status stash_keep(Stash *stash, uint64_t morsel, const Batch *batch, size_t bytes, Error *error) {
    size_t held = stash->pending.rows;
    bool skips = skips_to(stash, morsel);
    if (held &&
        (skips || held + batch->rows > stash->room || stash->bytes > stash->terms->chunk_bytes)) {
        TRY(stash_cut(stash, error));
        TRY(reserve(stash, skips ? size_min(held + held / 16, stash->room) : stash->room));
    }
    stash->bytes += bytes;
    return append(stash, morsel, batch, error);
}

Status stash_spill(Stash *stash, uint64_t morsel, const Batch *batch, Error *error) {
    size_t most = size_min(size_max(stash->terms->chunk_bytes, LEAST_PARCEL), MOST_PARCEL);
    if (skips_to(stash, morsel)) TRY(stash_cut(stash, error));
    for (size_t row = 0; row < batch->rows;) {
        Portion portion = batch_some(batch, stash->terms->schema->count, row, most - stash->bytes);
        TRY(append_slice(stash, morsel, batch, row, portion.rows, error));
        row += portion.rows;
        stash->bytes += portion.bytes;
        if (stash->bytes >= most) TRY(stash_cut(stash, error));
    }
    return stash->terms->run->force_spill ? stash_cut(stash, error) : TOTUM_OK;
}
