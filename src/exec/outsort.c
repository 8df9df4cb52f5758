#include "exec/outsort.h"

#include <stddef.h>

#include "base/crew.h"
#include "column/batch.h"
#include "exec/merge.h"

enum {
    /* A third of the share holds a block of each run that is merged: about 150 of them. */
    BLOCKS_IN_SHARE = 512,
    LEAST_BLOCK = 16 << 10,
    MOST_BLOCK = 256 << 10,
    LANE_BYTES = 5 << 10, /* beside its block */
    MOST_LANES = 512,     /* past this, a round takes too few rows from each */
    /* Longer runs sort slower out of cache, and put off a cancellation. */
    MOST_RUN_WEIGHT = 256 << 20,
    /* So that a few rows make several blocks and passes. */
    FORCED_BLOCK = 1 << 10,
    FORCED_LANES = 5,
};

/* What one worker makes runs with. */
typedef struct Desk {
    Tray tray;
    ParcelWriter writer;
    Arena scratch;
} Desk;

struct Outsort {
    Scan scan;
    Sink sink;
    Sorting sorting;
    Arena arena;
    Memory *prelude;
    Merge *merge;
    pthread_mutex_t lock; /* guards the runs, and the opening of the file */
    SortedRun *runs;      /* each worker's are in the order that it made them */
    size_t run_count;
    size_t run_capacity;
    Desk *desks[]; /* NULL until their worker has a row */
};

static Status open_desk(Outsort *sort, size_t worker, Error *error) {
    Memory *memory = sort->sorting.run->memory;
    Desk *desk = sort->desks[worker] = memory_allocate(memory, sizeof *desk);
    if (!desk) return TOTUM_MEMORY;
    *desk = (Desk){.writer = parcel_writer(memory), .scratch = {.memory = memory}};
    TRY(tray_init(&desk->tray, &sort->sorting.schema, memory));
    return spill_file_need(sort->sorting.run, &sort->lock, &sort->sorting.file, error);
}

static void close_desk(Outsort *sort, size_t worker) {
    Desk *desk = sort->desks[worker];
    if (!desk) return;
    tray_free(&desk->tray);
    parcel_writer_free(&desk->writer);
    arena_free(&desk->scratch);
    memory_free(desk);
    sort->desks[worker] = NULL;
}

static Status write_block(const Sorting *sorting, Desk *desk, const Batch *batch, SortedRun *run,
                          Error *error) {
    Parcel *blocks = memory_reserve(sorting->run->memory, run->blocks, &run->capacity,
                                    run->count + 1, sizeof *blocks);
    if (!blocks) return TOTUM_MEMORY;
    run->blocks = blocks;
    TRY(parcel_write(&desk->writer, sorting->file, sorting->run, batch, sorting->schema.count,
                     &blocks[run->count], error));
    run->largest = size_max(run->largest, blocks[run->count++].place.length);
    return TOTUM_OK;
}

/* Adds the first `rows` of the sorted tray to a run. A block is as many rows as should fill it, and
 * is cut shorter where wide rows have sorted together. */
static Status write_tray(const Sorting *sorting, Desk *desk, size_t rows, SortedRun *run,
                         Error *error) {
    Tray *tray = &desk->tray;
    size_t width = sorting->schema.count;
    size_t step = sorting->block_bytes * tray->rows.rows / size_max(tray->bytes, 1) + 1;
    for (size_t start = 0; start < rows; start += step) {
        Batch batch;
        TRY(tray_take(tray, width, start, size_min(step, rows - start), &batch));
        for (size_t row = 0; row < batch.rows;) {
            size_t count = batch_some(&batch, width, row, sorting->block_bytes / 4 * 5).rows;
            Batch block;
            TRY(batch_slice(&batch, width, row, count, &tray->scratch, &block));
            TRY(write_block(sorting, desk, &block, run, error));
            row += count;
        }
    }
    return TOTUM_OK;
}

static Status keep_run(Outsort *sort, SortedRun run) {
    pthread_mutex_lock(&sort->lock);
    SortedRun *runs = memory_reserve(sort->sorting.run->memory, sort->runs, &sort->run_capacity,
                                     sort->run_count + 1, sizeof *runs);
    if (runs) {
        sort->runs = runs;
        runs[sort->run_count++] = run;
    }
    pthread_mutex_unlock(&sort->lock);
    return runs ? TOTUM_OK : TOTUM_MEMORY;
}

static Status end_run(Outsort *sort, Desk *desk, Error *error) {
    const Sorting *sorting = &sort->sorting;
    size_t rows = size_min(desk->tray.rows.rows, sorting->limit);
    if (!rows) return TOTUM_OK;
    TRY(tray_sort(&desk->tray, &sorting->order));
    SortedRun run = {0};
    Status status = write_tray(sorting, desk, rows, &run, error);
    if (status == TOTUM_OK) status = keep_run(sort, run);
    if (status != TOTUM_OK) memory_free(run.blocks);
    tray_clear(&desk->tray);
    return status;
}

/* Columns grow by doubling, and sorting takes two entries for each row. */
static size_t weight_of(const Tray *tray) {
    return 2 * tray->bytes + 2 * sizeof(Entry) * tray->rows.rows;
}

static size_t run_weight(const Outsort *sort) {
    const Run *run = sort->sorting.run;
    size_t share = run_share(run);
    size_t left = size_max(share - size_min(share, memory_used(sort->prelude)), share / 8);
    return size_min(left / 4 * 3 / run->threads, MOST_RUN_WEIGHT);
}

Status outsort_add(Outsort *sort, size_t worker, const Batch *batch, Error *error) {
    if (!sort->desks[worker]) TRY(open_desk(sort, worker, error));
    Desk *desk = sort->desks[worker];
    for (size_t row = 0; row < batch->rows;) {
        size_t most = run_weight(sort);
        size_t room = most - size_min(most, weight_of(&desk->tray));
        size_t count = batch_some(batch, sort->sorting.schema.count, row, room / 2).rows;
        count = size_min(count, BATCH_ROWS);
        TRY(tray_add(&desk->tray, batch, row, count, error));
        row += count;
        if (weight_of(&desk->tray) >= most) TRY(end_run(sort, desk, error));
    }
    return sort->sorting.run->force_spill ? end_run(sort, desk, error) : TOTUM_OK;
}

static Status consume(Sink *sink, size_t worker, uint64_t morsel, const Rows *rows, Error *error) {
    Outsort *sort = (Outsort *)((char *)sink - offsetof(Outsort, sink));
    const Sorting *sorting = &sort->sorting;
    if (sorting->width == sorting->schema.count)
        return outsort_add(sort, worker, &rows->batch, error);
    if (!sort->desks[worker]) TRY(open_desk(sort, worker, error));
    Arena *scratch = &sort->desks[worker]->scratch;
    arena_reset(scratch);
    Batch tagged;
    TRY(order_tag_rows(&rows->batch, &sorting->schema, morsel, scratch, &tagged));
    return outsort_add(sort, worker, &tagged, error);
}

static Status end_desk(void *context, size_t worker, size_t index, Error *error) {
    (void)worker;
    Outsort *sort = context;
    if (sort->desks[index]) TRY(end_run(sort, sort->desks[index], error));
    close_desk(sort, index);
    return TOTUM_OK;
}

/* How many of the runs from `start` on can be read at once. */
static size_t lanes_from(const Outsort *sort, size_t start) {
    const Run *run = sort->sorting.run;
    size_t most = size_min(sort->run_count - start, run->force_spill ? FORCED_LANES : MOST_LANES);
    size_t count = 0;
    for (size_t bytes = 0; count < most; count++) {
        size_t largest = sort->runs[start + count].largest;
        bytes += largest + largest / 16 + LANE_BYTES;
        if (count >= 2 && bytes > run_share(run) / 3) break;
    }
    return count;
}

static Status write_merge(Outsort *sort, SortedRun *merged, Error *error) {
    Desk *desk = sort->desks[0];
    for (;;) {
        size_t rows;
        uint64_t index;
        TRY(run_poll(sort->sorting.run, -1, error));
        TRY(merge_next(sort->merge, &desk->tray, &rows, &index, error));
        if (!rows) return TOTUM_OK;
        TRY(write_tray(&sort->sorting, desk, rows, merged, error));
    }
}

/* The new run takes the place of the old ones, which keeps ties in order. */
static Status merge_runs(Outsort *sort, size_t start, size_t count, Error *error) {
    SortedRun *runs = sort->runs + start;
    if (!sort->desks[0]) TRY(open_desk(sort, 0, error));
    TRY(merge_open(&sort->sorting, runs, count, &sort->merge));
    SortedRun merged = {0};
    Status status = write_merge(sort, &merged, error);
    merge_close(sort->merge);
    sort->merge = NULL;
    for (size_t i = 0; i < count; i++)
        memory_free(runs[i].blocks);
    runs[0] = merged;
    memmove(runs + 1, runs + count, (sort->run_count - start - count) * sizeof *runs);
    sort->run_count -= count - 1;
    return status;
}

/* Goes over the runs in passes, and stops as soon as those that are left are few enough. */
static Status reduce_runs(Outsort *sort, Error *error) {
    for (size_t start = 0, lanes; (lanes = lanes_from(sort, 0)) < sort->run_count; start++) {
        if (start + 1 >= sort->run_count) start = 0;
        size_t count = size_min(lanes_from(sort, start), sort->run_count - lanes + 1);
        TRY(merge_runs(sort, start, count, error));
    }
    close_desk(sort, 0);
    return TOTUM_OK;
}

Status outsort_scan(Outsort *sort, Scan **out, Error *error) {
    Run *run = sort->sorting.run;
    TRY(crew_for_each(run, run->threads, end_desk, sort, error));
    TRY(reduce_runs(sort, error));
    TRY(merge_open(&sort->sorting, sort->runs, sort->run_count, &sort->merge));
    *out = &sort->scan;
    return TOTUM_OK;
}

static Status open_reader(Scan *scan, Reader **out, Error *error) {
    (void)error;
    return merge_reader(((Outsort *)scan)->merge, out);
}

static void close_scan(Scan *scan) {
    outsort_close((Outsort *)scan);
}

static bool is_key(const Schema *schema, const Order *order, size_t column) {
    bool has_zeros = schema->fields[column].type.kind == TYPE_FLOAT;
    for (const OrderKey *key = order->keys; key < order->keys + order->count; key++)
        if (key->column == column && (key->signed_zeros || !has_zeros)) return true;
    return false;
}

static bool ties_may_differ(const Schema *schema, const Order *order) {
    for (size_t column = 0; column < schema->count; column++)
        if (!is_key(schema, order, column)) return true;
    return false;
}

/* One worker's runs are in source order. Those of several are told apart by their rows' morsels. */
static Status describe_rows(Outsort *sort, const Schema *schema, const Order *order, bool ordered) {
    Sorting *sorting = &sort->sorting;
    TRY(order_tag(schema, order, &sort->arena, &sorting->schema, &sorting->order));
    if (ordered && sorting->run->threads > 1 && ties_may_differ(schema, order)) return TOTUM_OK;
    sorting->schema.count--;
    sorting->order.count--;
    return TOTUM_OK;
}

Status outsort_open(const Schema *schema, const Order *order, bool ordered, uint64_t limit,
                    Run *run, Outsort **out) {
    Outsort *sort = memory_zeroed(run->memory, sizeof *sort + run->threads * sizeof(Desk *));
    *out = NULL;
    if (!sort) return TOTUM_MEMORY;
    size_t block = size_min(size_max(run_share(run) / BLOCKS_IN_SHARE, LEAST_BLOCK), MOST_BLOCK);
    *sort = (Outsort){.scan = {.open_reader = open_reader, .close = close_scan},
                      .sink = {.consume = consume},
                      .sorting = {.width = schema->count,
                                  .limit = limit,
                                  .block_bytes = run->force_spill ? FORCED_BLOCK : block,
                                  .run = run},
                      .arena = {.memory = run->memory},
                      .prelude = memory_part(run->memory)};
    pthread_mutex_init(&sort->lock, NULL);
    Status status = sort->prelude ? describe_rows(sort, schema, order, ordered) : TOTUM_MEMORY;
    if (status == TOTUM_OK)
        *out = sort;
    else
        outsort_close(sort);
    return status;
}

void outsort_close(Outsort *sort) {
    if (!sort) return;
    merge_close(sort->merge);
    for (size_t worker = 0; worker < sort->sorting.run->threads; worker++)
        close_desk(sort, worker);
    for (size_t i = 0; i < sort->run_count; i++)
        memory_free(sort->runs[i].blocks);
    memory_free(sort->runs);
    spill_file_close(sort->sorting.file);
    pthread_mutex_destroy(&sort->lock);
    memory_release(sort->prelude);
    arena_free(&sort->arena);
    memory_free(sort);
}

Memory *outsort_prelude(const Outsort *sort) {
    return sort->prelude;
}

Sink *outsort_sink(Outsort *sort) {
    return &sort->sink;
}
