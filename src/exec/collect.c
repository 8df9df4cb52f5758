#include "exec/collect.h"

#include <stdlib.h>

#include "column/batch.h"

/* A worker's first chunk grows by copying. Later ones are allocated whole, each as large as twice
 * the rows so far, up to a size at which columns of 4 or 8 bytes just fill whole huge pages. */
enum { FIRST_CHUNK_ROWS = 16 * BATCH_ROWS, LARGEST_CHUNK_ROWS = (512 << 10) - BATCH_ROWS };

/* A spilled chunk is read whole, by each thread that reads the table. */
enum { LEAST_PARCEL = 16 << 10, MOST_PARCEL = 1 << 20 };

typedef struct Piece {
    uint64_t morsel; /* of its first row */
    size_t number;   /* among its worker's */
    Chunk *chunk;    /* NULL if it is spilled */
    Parcel parcel;   /* whose `rows` is set either way */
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
    size_t room;  /* the rows at which they are cut */
    size_t rows;  /* in the pieces */
    size_t bytes; /* of the pending rows; counted only under a limit */
    Pieces pieces;
    bool overflows; /* it has followed its collector */
    ParcelWriter writer;
    Vector columns[];
} Pile;

typedef struct Collector {
    Sink sink;
    const Schema *schema;
    bool ordered;
    Run *run;
    Overflow overflow;
    size_t chunk_bytes;
    size_t parcel_bytes;
    atomic_size_t rows; /* counted only under a limit */
    atomic_bool overflows;
    atomic_bool has_failed;
    pthread_mutex_t lock; /* guards the opening of the file */
    SpillFile *file;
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

static Status open_file(Collector *collector, Error *error) {
    pthread_mutex_lock(&collector->lock);
    Status status =
        collector->file ? TOTUM_OK : spill_file_open(collector->run, &collector->file, error);
    pthread_mutex_unlock(&collector->lock);
    return status;
}

static Status finish_chunk(const Collector *collector, Pile *pile, Piece *piece) {
    TRY(chunk_builder_finish(&pile->pending, &piece->chunk));
    size_t rows = piece->chunk->rows;
    pile->rows += rows;
    pile->room = size_min(size_max(2 * pile->rows, FIRST_CHUNK_ROWS), LARGEST_CHUNK_ROWS);
    pile->room = size_min(pile->room, collector->chunk_bytes / (pile->bytes / rows + 1) + 1);
    return TOTUM_OK;
}

static Status cut(const Collector *collector, Pile *pile, Error *error) {
    if (pile->pending.rows == 0) return TOTUM_OK;
    Pieces *pieces = &pile->pieces;
    Piece *items = memory_reserve(pile->pending.memory, pieces->items, &pieces->capacity,
                                  pieces->count + 1, sizeof *items);
    if (!items) return TOTUM_MEMORY;
    pieces->items = items;
    Batch batch = chunk_builder_view(&pile->pending, pile->columns);
    size_t width = collector->schema->count;
    for (size_t i = 0; i < width; i++)
        make_nans_canonical(&batch.columns[i]);
    Piece piece = {pile->first_morsel, pieces->count, .parcel = {.rows = batch.rows}};
    if (pile->overflows) {
        TRY(parcel_write(&pile->writer, collector->file, collector->run, &batch, width,
                         &piece.parcel, error));
        chunk_builder_reset(&pile->pending);
    } else {
        TRY(finish_chunk(collector, pile, &piece));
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

static Status append(const Collector *collector, Pile *pile, uint64_t morsel, const Batch *batch,
                     Error *error);

static Status append_slice(const Collector *collector, Pile *pile, uint64_t morsel,
                           const Batch *batch, size_t start, size_t rows, Error *error) {
    if (rows == batch->rows) return append(collector, pile, morsel, batch, error);
    Arena scratch = {.memory = pile->pending.memory};
    Batch slice;
    Status status = batch_slice(batch, pile->pending.column_count, start, rows, &scratch, &slice);
    if (status == TOTUM_OK) status = append(collector, pile, morsel, &slice, error);
    arena_free(&scratch);
    return status;
}

static Status append(const Collector *collector, Pile *pile, uint64_t morsel, const Batch *batch,
                     Error *error) {
    if (!chunk_builder_fits(&pile->pending, batch)) {
        size_t half = batch->rows / 2;
        if (half) {
            TRY(append_slice(collector, pile, morsel, batch, 0, half, error));
            return append_slice(collector, pile, morsel, batch, half, batch->rows - half, error);
        }
        TRY(cut(collector, pile, error));
    }
    if (pile->pending.rows == 0) pile->first_morsel = morsel;
    pile->last_morsel = morsel;
    return chunk_builder_append(&pile->pending, batch, error);
}

static bool skips_to(const Collector *collector, const Pile *pile, uint64_t morsel) {
    return collector->ordered && morsel > pile->last_morsel + 1;
}

static Status keep(const Collector *collector, Pile *pile, uint64_t morsel, const Batch *batch,
                   size_t bytes, Error *error) {
    size_t held = pile->pending.rows;
    bool skips = skips_to(collector, pile, morsel);
    if (held &&
        (skips || held + batch->rows > pile->room || pile->bytes > collector->chunk_bytes)) {
        TRY(cut(collector, pile, error));
        TRY(reserve(pile, skips ? size_min(held + held / 16, pile->room) : pile->room));
    }
    pile->bytes += bytes;
    return append(collector, pile, morsel, batch, error);
}

static Status spill(const Collector *collector, Pile *pile, uint64_t morsel, const Batch *batch,
                    Error *error) {
    if (skips_to(collector, pile, morsel)) TRY(cut(collector, pile, error));
    for (size_t row = 0; row < batch->rows;) {
        Portion portion =
            batch_some(batch, collector->schema->count, row, collector->parcel_bytes - pile->bytes);
        TRY(append_slice(collector, pile, morsel, batch, row, portion.rows, error));
        row += portion.rows;
        pile->bytes += portion.bytes;
        if (pile->bytes >= collector->parcel_bytes) TRY(cut(collector, pile, error));
    }
    return collector->run->force_spill ? cut(collector, pile, error) : TOTUM_OK;
}

static Status pass_on(const Collector *collector, size_t worker, uint64_t morsel,
                      const Batch *batch, Error *error) {
    Sink *sink = collector->overflow.sink;
    if (!sink) return spill(collector, collector->piles[worker], morsel, batch, error);
    return sink->consume(sink, worker, morsel, &(Rows){*batch, NULL, batch->rows, NULL}, error);
}

/* Passes on what a pile has kept, and frees each chunk as it goes. */
static Status drain(Collector *collector, size_t worker, Error *error) {
    Pile *pile = collector->piles[worker];
    if (!pile || pile->overflows) return TOTUM_OK;
    if (!collector->overflow.sink) TRY(open_file(collector, error));
    TRY(cut(collector, pile, error));
    Pieces kept = pile->pieces;
    pile->pieces = (Pieces){0};
    pile->overflows = true;
    Status status = TOTUM_OK;
    for (size_t i = 0; i < kept.count; i++) {
        Batch batch = chunk_batch(kept.items[i].chunk);
        if (status == TOTUM_OK)
            status = pass_on(collector, worker, kept.items[i].morsel, &batch, error);
        chunk_release(kept.items[i].chunk);
    }
    memory_free(kept.items);
    return status;
}

static Status open_pile(Collector *collector, size_t worker) {
    Memory *memory = collector->overflow.account;
    size_t size = sizeof(Pile) + collector->schema->count * sizeof(Vector);
    Pile *pile = collector->piles[worker] = memory_zeroed(memory, size);
    if (!pile) return TOTUM_MEMORY;
    pile->room = FIRST_CHUNK_ROWS;
    pile->writer = parcel_writer(memory);
    return chunk_builder_init(&pile->pending, collector->schema, memory);
}

/* A quarter of the share is left for the chunks that workers are about to allocate. */
static bool outgrows_share(Collector *collector, size_t rows, size_t bytes) {
    const Run *run = collector->run;
    size_t needed = (collector->rows += rows) * collector->overflow.row_bytes +
                    memory_used(collector->overflow.account) + 2 * bytes * run->threads;
    return needed > run_share(run) / 4 * 3;
}

static Status take(Collector *collector, size_t worker, uint64_t morsel, const Batch *batch,
                   Error *error) {
    if (!collector->piles[worker]) TRY(open_pile(collector, worker));
    size_t bytes = 0;
    if (collector->run->memory_limit && !collector->overflows) {
        bytes = batch_bytes(batch, collector->schema->count, 0, batch->rows);
        if (outgrows_share(collector, batch->rows, bytes)) collector->overflows = true;
    }
    if (!collector->overflows)
        return keep(collector, collector->piles[worker], morsel, batch, bytes, error);
    TRY(drain(collector, worker, error));
    return pass_on(collector, worker, morsel, batch, error);
}

static Status consume(Sink *sink, size_t worker, uint64_t morsel, const Rows *rows, Error *error) {
    Collector *collector = (Collector *)sink;
    Status status = take(collector, worker, morsel, &rows->batch, error);
    if (status != TOTUM_OK) collector->has_failed = true;
    return status;
}

/* After a failure of its own, rows may be missing anywhere, so no limit counts as reached. */
static uint64_t rows_through(const Sink *sink, uint64_t morsel) {
    const Collector *collector = (const Collector *)sink;
    uint64_t rows = 0;
    for (size_t worker = 0; !collector->has_failed && worker < collector->run->threads; worker++) {
        const Pile *pile = collector->piles[worker];
        if (!pile) continue;
        for (size_t i = 0; i < pile->pieces.count && pile->pieces.items[i].morsel <= morsel; i++)
            rows += pile->pieces.items[i].parcel.rows;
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

static Status list_pieces(Collector *collector, Arena *arena, Piece ***out, size_t *count,
                          Error *error) {
    Pile **end = collector->piles + collector->run->threads;
    *count = 0;
    for (Pile **pile = collector->piles; pile < end; pile++) {
        if (!*pile) continue;
        TRY(cut(collector, *pile, error));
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

static Status add_slice(const Collector *collector, Table *table, const Batch *whole, size_t start,
                        size_t rows, Arena *arena, Error *error) {
    Batch slice;
    TRY(batch_slice(whole, table->schema.count, start, rows, arena, &slice));
    if (!table->file) {
        Chunk *chunk = NULL;
        TRY(chunk_of_batch(&slice, &table->schema, table->memory, &chunk, error));
        return table_add_chunk(table, chunk);
    }
    ParcelWriter writer = parcel_writer(table->memory);
    Parcel parcel;
    Status status = parcel_write(&writer, table->file, collector->run, &slice, table->schema.count,
                                 &parcel, error);
    parcel_writer_free(&writer);
    return status == TOTUM_OK ? table_add_parcel(table, parcel) : status;
}

static Status add_piece(const Collector *collector, Table *table, Piece *piece, size_t start,
                        size_t rows, Arena *arena, Error *error) {
    Chunk *chunk = piece->chunk;
    if (rows == piece->parcel.rows) {
        piece->chunk = NULL;
        return chunk ? table_add_chunk(table, chunk) : table_add_parcel(table, piece->parcel);
    }
    ParcelReader reader = parcel_reader(table->memory);
    Batch whole = chunk ? chunk_batch(chunk) : (Batch){0};
    Status status =
        chunk ? TOTUM_OK
              : parcel_read(&reader, table->file, piece->parcel, &table->schema, &whole, error);
    if (status == TOTUM_OK) status = add_slice(collector, table, &whole, start, rows, arena, error);
    parcel_reader_free(&reader);
    return status;
}

static Status fill_table(Collector *collector, const Pipeline *pipeline, Arena *arena, Table *table,
                         Error *error) {
    Piece **pieces;
    size_t count;
    TRY(list_pieces(collector, arena, &pieces, &count, error));
    table->file = collector->file;
    collector->file = NULL;
    uint64_t passed = 0;
    for (size_t i = 0; i < count && passed < pipeline->limit; i++) {
        size_t start = pipeline->offset > passed ? pipeline->offset - passed : 0;
        size_t end = size_min(pieces[i]->parcel.rows, pipeline->limit - passed);
        passed += pieces[i]->parcel.rows;
        if (start < end)
            TRY(add_piece(collector, table, pieces[i], start, end - start, arena, error));
    }
    return TOTUM_OK;
}

static void free_pile(Pile *pile) {
    if (!pile) return;
    for (size_t i = 0; i < pile->pieces.count; i++)
        chunk_release(pile->pieces.items[i].chunk);
    memory_free(pile->pieces.items);
    chunk_builder_free(&pile->pending);
    parcel_writer_free(&pile->writer);
    memory_free(pile);
}

/* May give a table even as it fails. */
static Status collect(Collector *collector, const Pipeline *pipeline, Arena *arena, Table **out,
                      Error *error) {
    Run *run = collector->run;
    TRY(pipeline_run(pipeline, &collector->sink, run, error));
    for (size_t worker = 0; collector->overflows && worker < run->threads; worker++)
        TRY(drain(collector, worker, error));
    if (collector->overflows && collector->overflow.sink) return TOTUM_OK;
    TRY(table_new(collector->schema, run->memory, out));
    return fill_table(collector, pipeline, arena, *out, error);
}

Status collect_or_pass(const Pipeline *pipeline, const Schema *schema, bool ordered,
                       Overflow overflow, Run *run, Table **out, Error *error) {
    *out = NULL;
    Arena arena = {.memory = run->memory};
    Collector *collector = arena_zeroed(&arena, sizeof *collector + run->threads * sizeof(Pile *));
    if (!collector) return TOTUM_MEMORY;
    size_t chunk_bytes = run_share(run) / 16 / run->threads;
    *collector =
        (Collector){.sink = {.consume = consume, .rows_through = rows_through},
                    .schema = schema,
                    .ordered = ordered,
                    .run = run,
                    .overflow = overflow,
                    .chunk_bytes = chunk_bytes,
                    .parcel_bytes = size_min(size_max(chunk_bytes, LEAST_PARCEL), MOST_PARCEL),
                    .overflows = run->force_spill};
    pthread_mutex_init(&collector->lock, NULL);
    Table *table = NULL;
    Status status = collect(collector, pipeline, &arena, &table, error);
    for (size_t worker = 0; worker < run->threads; worker++)
        free_pile(collector->piles[worker]);
    spill_file_close(collector->file);
    pthread_mutex_destroy(&collector->lock);
    arena_free(&arena);
    if (status == TOTUM_OK)
        *out = table;
    else
        table_release(table);
    return status;
}

Status collect_rows(const Pipeline *pipeline, const Schema *schema, bool ordered, Run *run,
                    Table **out, Error *error) {
    *out = NULL;
    Overflow overflow = {.account = memory_part(run->memory)};
    if (!overflow.account) return TOTUM_MEMORY;
    Status status = collect_or_pass(pipeline, schema, ordered, overflow, run, out, error);
    memory_release(overflow.account);
    return status;
}
