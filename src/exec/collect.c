#include "exec/collect.h"

#include <stdlib.h>

#include "column/batch.h"

/* A worker's first chunk grows by copying. Later ones are allocated whole, each as large as twice
 * the rows so far, up to a size at which columns of 4 or 8 bytes just fill whole huge pages. */
enum { FIRST_CHUNK_ROWS = 16 * BATCH_ROWS, LARGEST_CHUNK_ROWS = (512 << 10) - BATCH_ROWS };

typedef struct Piece {
    uint64_t morsel; /* of its first row */
    size_t number;   /* among its worker's */
    Chunk *chunk;
} Piece;

typedef struct Pieces {
    Piece *items;
    size_t count;
    size_t capacity;
} Pieces;

/* What one worker has kept. */
typedef struct Pile {
    ChunkBuilder pending;
    uint64_t first_morsel; /* of the pending rows */
    uint64_t last_morsel;
    size_t room; /* the rows at which they are cut */
    size_t rows; /* in the pieces */
    Pieces pieces;
} Pile;

typedef struct Collector {
    Sink sink;
    const Schema *schema;
    bool ordered;
    Run *run;
    Pile *piles[]; /* NULL until their worker has a row */
} Collector;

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

static Status cut(Pile *pile) {
    if (pile->pending.rows == 0) return TOTUM_OK;
    Pieces *pieces = &pile->pieces;
    Piece *items = memory_reserve(pile->pending.memory, pieces->items, &pieces->capacity,
                                  pieces->count + 1, sizeof *items);
    if (!items) return TOTUM_MEMORY;
    pieces->items = items;
    Chunk *chunk;
    TRY(chunk_builder_finish(&pile->pending, &chunk));
    items[pieces->count] = (Piece){pile->first_morsel, pieces->count, chunk};
    pieces->count++;
    for (size_t i = 0; i < chunk->column_count; i++)
        make_nans_canonical(&chunk->columns[i]);
    pile->rows += chunk->rows;
    pile->room = size_min(size_max(2 * pile->rows, FIRST_CHUNK_ROWS), LARGEST_CHUNK_ROWS);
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
        TRY(cut(pile));
    }
    if (pile->pending.rows == 0) pile->first_morsel = morsel;
    pile->last_morsel = morsel;
    return chunk_builder_append(&pile->pending, batch, error);
}

static Status open_pile(Collector *collector, size_t worker) {
    Pile *pile = collector->piles[worker] = memory_zeroed(collector->run->memory, sizeof *pile);
    if (!pile) return TOTUM_MEMORY;
    pile->room = FIRST_CHUNK_ROWS;
    return chunk_builder_init(&pile->pending, collector->schema, collector->run->memory);
}

static Status consume(Sink *sink, size_t worker, uint64_t morsel, const Rows *rows, Error *error) {
    Collector *collector = (Collector *)sink;
    if (!collector->piles[worker]) TRY(open_pile(collector, worker));
    Pile *pile = collector->piles[worker];
    size_t held = pile->pending.rows;
    bool skips = collector->ordered && morsel > pile->last_morsel + 1;
    if (held && (skips || held + rows->count > pile->room)) {
        TRY(cut(pile));
        TRY(reserve(pile, skips ? size_min(held + held / 16, pile->room) : pile->room));
    }
    return append(pile, morsel, &rows->batch, error);
}

static uint64_t rows_through(const Sink *sink, uint64_t morsel) {
    const Collector *collector = (const Collector *)sink;
    uint64_t rows = 0;
    for (size_t worker = 0; worker < collector->run->threads; worker++) {
        const Pile *pile = collector->piles[worker];
        if (!pile) continue;
        for (size_t i = 0; i < pile->pieces.count && pile->pieces.items[i].morsel <= morsel; i++)
            rows += pile->pieces.items[i].chunk->rows;
        if (pile->first_morsel <= morsel) rows += pile->pending.rows;
    }
    return rows;
}

/* Pieces that start in one morsel are of one worker. */
static int compare_pieces(const void *left, const void *right) {
    const Piece *a = *(const Piece *const *)left;
    const Piece *b = *(const Piece *const *)right;
    if (a->morsel != b->morsel) return a->morsel < b->morsel ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static Status list_pieces(Collector *collector, Arena *arena, Piece ***out, size_t *count) {
    Pile **end = collector->piles + collector->run->threads;
    *count = 0;
    for (Pile **pile = collector->piles; pile < end; pile++) {
        if (!*pile) continue;
        TRY(cut(*pile));
        *count += (*pile)->pieces.count;
    }
    Piece **next = *out = arena_allocate(arena, *count * sizeof *next);
    if (!next) return TOTUM_MEMORY;
    for (Pile **pile = collector->piles; pile < end; pile++)
        for (size_t i = 0; *pile && i < (*pile)->pieces.count; i++)
            *next++ = &(*pile)->pieces.items[i];
    qsort(*out, *count, sizeof *next, compare_pieces);
    return TOTUM_OK;
}

static Status add_slice(Table *table, const Chunk *chunk, size_t start, size_t rows, Arena *arena,
                        Error *error) {
    Batch whole = chunk_batch(chunk);
    Batch slice;
    TRY(batch_slice(&whole, chunk->column_count, start, rows, arena, &slice));
    ChunkBuilder builder;
    Chunk *first;
    Status status = chunk_builder_init(&builder, &table->schema, table->memory);
    if (status == TOTUM_OK) status = chunk_builder_append(&builder, &slice, error);
    if (status == TOTUM_OK) status = chunk_builder_finish(&builder, &first);
    chunk_builder_free(&builder);
    return status == TOTUM_OK ? table_add_chunk(table, first) : status;
}

static Status fill_table(Collector *collector, const Pipeline *pipeline, Arena *arena, Table *table,
                         Error *error) {
    Piece **pieces;
    size_t count;
    TRY(list_pieces(collector, arena, &pieces, &count));
    uint64_t passed = 0;
    for (size_t i = 0; i < count && passed < pipeline->limit; i++) {
        Chunk *chunk = pieces[i]->chunk;
        size_t start = pipeline->offset > passed ? pipeline->offset - passed : 0;
        size_t end = size_min(chunk->rows, pipeline->limit - passed);
        passed += chunk->rows;
        if (start == 0 && end == chunk->rows) {
            pieces[i]->chunk = NULL;
            TRY(table_add_chunk(table, chunk));
        } else if (start < end) {
            TRY(add_slice(table, chunk, start, end - start, arena, error));
        }
    }
    return TOTUM_OK;
}

static void free_pile(Pile *pile) {
    if (!pile) return;
    for (size_t i = 0; i < pile->pieces.count; i++)
        chunk_release(pile->pieces.items[i].chunk);
    memory_free(pile->pieces.items);
    chunk_builder_free(&pile->pending);
    memory_free(pile);
}

Status collect_rows(const Pipeline *pipeline, const Schema *schema, bool ordered, Run *run,
                    Table **out, Error *error) {
    *out = NULL;
    Arena arena = {.memory = run->memory};
    Collector *collector = arena_zeroed(&arena, sizeof *collector + run->threads * sizeof(Pile *));
    if (!collector) return TOTUM_MEMORY;
    *collector =
        (Collector){{.consume = consume, .rows_through = rows_through}, schema, ordered, run};
    Table *table = NULL;
    Status status = pipeline_run(pipeline, &collector->sink, run, error);
    if (status == TOTUM_OK) status = table_new(schema, run->memory, &table);
    if (status == TOTUM_OK) status = fill_table(collector, pipeline, &arena, table, error);
    for (size_t worker = 0; worker < run->threads; worker++)
        free_pile(collector->piles[worker]);
    arena_free(&arena);
    if (status == TOTUM_OK)
        *out = table;
    else
        table_release(table);
    return status;
}
