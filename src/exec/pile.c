#include "exec/pile.h"

#include "column/batch.h"

/* A worker's first chunk grows by copying. Later ones are allocated whole, each as large as twice
 * the rows so far, up to a size at which columns of 4 or 8 bytes just fill whole huge pages. */
enum { FIRST_CHUNK_ROWS = 16 * BATCH_ROWS, LARGEST_CHUNK_ROWS = (512 << 10) - BATCH_ROWS };

/* A spilled chunk is read whole, by each thread that reads the table. */
enum { LEAST_PARCEL = 16 << 10, MOST_PARCEL = 1 << 20 };

Status pile_new(const PileTerms *terms, Memory *memory, Pile **out) {
    Pile *pile = *out =
        memory_allocate(memory, sizeof *pile + terms->schema->count * sizeof(Vector));
    if (!pile) return TOTUM_MEMORY;
    *pile = (Pile){.terms = terms, .room = FIRST_CHUNK_ROWS, .writer = parcel_writer(memory)};
    return chunk_builder_init(&pile->pending, terms->schema, memory);
}

void pile_free(Pile *pile) {
    if (!pile) return;
    for (size_t i = 0; i < pile->pieces.count; i++)
        chunk_release(pile->pieces.items[i].chunk);
    memory_free(pile->pieces.items);
    chunk_builder_free(&pile->pending);
    parcel_writer_free(&pile->writer);
    memory_free(pile);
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

static Status finish_chunk(Pile *pile, Piece *piece) {
    TRY(chunk_builder_finish(&pile->pending, &piece->chunk));
    size_t rows = piece->chunk->rows;
    pile->rows += rows;
    pile->room = size_min(size_max(2 * pile->rows, FIRST_CHUNK_ROWS), LARGEST_CHUNK_ROWS);
    pile->room = size_min(pile->room, pile->terms->chunk_bytes / (pile->bytes / rows + 1) + 1);
    return TOTUM_OK;
}

Status pile_cut(Pile *pile, Error *error) {
    if (pile->pending.rows == 0) return TOTUM_OK;
    Pieces *pieces = &pile->pieces;
    Piece *items = memory_reserve(pile->pending.memory, pieces->items, &pieces->capacity,
                                  pieces->count + 1, sizeof *items);
    if (!items) return TOTUM_MEMORY;
    pieces->items = items;
    Batch batch = chunk_builder_view(&pile->pending, pile->columns);
    size_t width = pile->terms->schema->count;
    for (size_t i = 0; i < width; i++)
        make_nans_canonical(&batch.columns[i]);
    Piece piece = {pile->first_morsel, pieces->count, .parcel = {.rows = batch.rows}};
    if (pile->overflows) {
        TRY(parcel_write(&pile->writer, pile->terms->file, pile->terms->run, &batch, width,
                         &piece.parcel, error));
        chunk_builder_reset(&pile->pending);
    } else {
        TRY(finish_chunk(pile, &piece));
    }
    items[pieces->count++] = piece;
    pile->bytes = 0;
    return TOTUM_OK;
}

/* Makes room for rows like those of the last piece. */
static Status reserve(Pile *pile, size_t rows) {
    const Chunk *last = pile->pieces.items[pile->pieces.count - 1].chunk;
    for (size_t i = 0; i < last->column_count; i++) {
        const Vector *column = &last->columns[i];
        size_t bytes = column->offsets ? (size_t)column->offsets[last->rows] : 0;
        bytes = bytes * rows / last->rows;
        TRY(builder_reserve(&pile->pending.columns[i], rows, bytes + bytes / 16));
    }
    return TOTUM_OK;
}

static Status append(Pile *pile, uint64_t morsel, const Batch *batch, Error *error);

static Status append_slice(Pile *pile, uint64_t morsel, const Batch *batch, size_t start,
                           size_t rows, Error *error) {
    if (rows == batch->rows) return append(pile, morsel, batch, error);
    Arena scratch = {.memory = pile->pending.memory};
    Batch slice;
    Status status = batch_slice(batch, pile->pending.column_count, start, rows, &scratch, &slice);
    if (status == TOTUM_OK) status = append(pile, morsel, &slice, error);
    arena_free(&scratch);
    return status;
}

static Status append(Pile *pile, uint64_t morsel, const Batch *batch, Error *error) {
    if (!chunk_builder_fits(&pile->pending, batch)) {
        size_t half = batch->rows / 2;
        if (half) {
            TRY(append_slice(pile, morsel, batch, 0, half, error));
            return append_slice(pile, morsel, batch, half, batch->rows - half, error);
        }
        TRY(pile_cut(pile, error));
    }
    if (pile->pending.rows == 0) pile->first_morsel = morsel;
    pile->last_morsel = morsel;
    return chunk_builder_append(&pile->pending, batch, error);
}

static bool skips_to(const Pile *pile, uint64_t morsel) {
    return pile->terms->ordered && morsel > pile->last_morsel + 1;
}

Status pile_keep(Pile *pile, uint64_t morsel, const Batch *batch, size_t bytes, Error *error) {
    size_t held = pile->pending.rows;
    bool skips = skips_to(pile, morsel);
    if (held &&
        (skips || held + batch->rows > pile->room || pile->bytes > pile->terms->chunk_bytes)) {
        TRY(pile_cut(pile, error));
        TRY(reserve(pile, skips ? size_min(held + held / 16, pile->room) : pile->room));
    }
    pile->bytes += bytes;
    return append(pile, morsel, batch, error);
}

Status pile_spill(Pile *pile, uint64_t morsel, const Batch *batch, Error *error) {
    size_t most = size_min(size_max(pile->terms->chunk_bytes, LEAST_PARCEL), MOST_PARCEL);
    if (skips_to(pile, morsel)) TRY(pile_cut(pile, error));
    for (size_t row = 0; row < batch->rows;) {
        Portion portion = batch_some(batch, pile->terms->schema->count, row, most - pile->bytes);
        TRY(append_slice(pile, morsel, batch, row, portion.rows, error));
        row += portion.rows;
        pile->bytes += portion.bytes;
        if (pile->bytes >= most) TRY(pile_cut(pile, error));
    }
    return pile->terms->run->force_spill ? pile_cut(pile, error) : TOTUM_OK;
}
