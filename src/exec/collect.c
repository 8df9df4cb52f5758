#include "exec/collect.h"

#include <stdlib.h>

#include "column/batch.h"
#include "exec/stash.h"

typedef struct Collector {
    Sink sink;
    StashTerms terms;
    Overflow overflow;
    atomic_size_t rows; /* counted only under a limit */
    atomic_bool overflows;
    atomic_bool has_failed;
    pthread_mutex_t lock; /* guards the opening of the file */
    Stash *stashes[];     /* NULL until their worker has a row */
} Collector;

static Status pass_on(const Collector *collector, size_t worker, uint64_t morsel,
                      const Batch *batch, Error *error) {
    Sink *sink = collector->overflow.sink;
    if (!sink) return stash_spill(collector->stashes[worker], morsel, batch, error);
    return sink->consume(sink, worker, morsel, &(Rows){*batch, NULL, batch->rows, NULL}, error);
}

/* Passes on what a stash has kept, and frees each chunk as it goes. */
static Status drain(Collector *collector, size_t worker, Error *error) {
    Stash *stash = collector->stashes[worker];
    if (!stash || stash->overflows) return TOTUM_OK;
    if (!collector->overflow.sink)
        TRY(spill_file_need(collector->terms.run, &collector->lock, &collector->terms.file, error));
    TRY(stash_cut(stash, error));
    Pieces kept = stash->pieces;
    stash->pieces = (Pieces){0};
    stash->overflows = true;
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

/* A quarter of the share is left for the chunks that workers are about to allocate. */
static bool outgrows_share(Collector *collector, size_t rows, size_t bytes) {
    const Run *run = collector->terms.run;
    size_t needed = (collector->rows += rows) * collector->overflow.row_bytes +
                    memory_used(collector->overflow.account) + 2 * bytes * run->threads;
    return needed > run_share(run) / 4 * 3;
}

static Status take(Collector *collector, size_t worker, uint64_t morsel, const Batch *batch,
                   Error *error) {
    Stash **stash = &collector->stashes[worker];
    if (!*stash) TRY(stash_new(&collector->terms, collector->overflow.account, stash));
    size_t bytes = 0;
    if (collector->terms.run->memory_limit && !collector->overflows) {
        bytes = batch_bytes(batch, collector->terms.schema->count, 0, batch->rows);
        if (outgrows_share(collector, batch->rows, bytes)) collector->overflows = true;
    }
    if (!collector->overflows) return stash_keep(*stash, morsel, batch, bytes, error);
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
    for (size_t worker = 0; !collector->has_failed && worker < collector->terms.run->threads;
         worker++) {
        const Stash *stash = collector->stashes[worker];
        if (!stash) continue;
        for (size_t i = 0; i < stash->pieces.count && stash->pieces.items[i].morsel <= morsel; i++)
            rows += stash->pieces.items[i].parcel.rows;
        if (stash->first_morsel <= morsel) rows += stash->pending.rows;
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
    Stash **end = collector->stashes + collector->terms.run->threads;
    *count = 0;
    for (Stash **stash = collector->stashes; stash < end; stash++) {
        if (!*stash) continue;
        TRY(stash_cut(*stash, error));
        *count += (*stash)->pieces.count;
    }
    Piece **next = *out = arena_allocate(arena, *count * sizeof *next);
    if (!next) return TOTUM_MEMORY;
    for (Stash **stash = collector->stashes; stash < end; stash++)
        for (size_t i = 0; *stash && i < (*stash)->pieces.count; i++)
            *next++ = &(*stash)->pieces.items[i];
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
    Status status = parcel_write(&writer, table->file, collector->terms.run, &slice,
                                 table->schema.count, &parcel, error);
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
    table->file = collector->terms.file;
    collector->terms.file = NULL;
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

/* May give a table even as it fails. */
static Status collect(Collector *collector, const Pipeline *pipeline, Arena *arena, Table **out,
                      Error *error) {
    Run *run = collector->terms.run;
    TRY(pipeline_run(pipeline, &collector->sink, run, error));
    for (size_t worker = 0; collector->overflows && worker < run->threads; worker++)
        TRY(drain(collector, worker, error));
    if (collector->overflows && collector->overflow.sink) return TOTUM_OK;
    TRY(table_new(collector->terms.schema, run->memory, out));
    return fill_table(collector, pipeline, arena, *out, error);
}

Status collect_or_pass(const Pipeline *pipeline, const Schema *schema, bool ordered,
                       Overflow overflow, Run *run, Table **out, Error *error) {
    *out = NULL;
    Arena arena = {.memory = run->memory};
    Collector *collector = arena_zeroed(&arena, sizeof *collector + run->threads * sizeof(Stash *));
    if (!collector) return TOTUM_MEMORY;
    *collector = (Collector){
        .sink = {.consume = consume, .rows_through = rows_through},
        .terms = {schema, ordered, run, .chunk_bytes = run_share(run) / 16 / run->threads},
        .overflow = overflow,
        .overflows = run->force_spill};
    pthread_mutex_init(&collector->lock, NULL);
    Table *table = NULL;
    Status status = collect(collector, pipeline, &arena, &table, error);
    for (size_t worker = 0; worker < run->threads; worker++)
        stash_free(collector->stashes[worker]);
    spill_file_close(collector->terms.file);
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
