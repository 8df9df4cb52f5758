/* There is no heap, and no comparison for each row. One block of each run is in memory. A round
 * picks a bound that no unread row comes before, and finds it in each block by bisection. The rows
 * up to it are copied out, and their taker sorts them in cache while others take the next. */
#include "exec/merge.h"

enum {
    TRAY_BLOCKS = 4,  /* a tray is filled until it holds this many blocks' bytes */
    ROUND_BLOCKS = 8, /* and one round adds at most about this many */
    /* A reader may come to hold this many, with its entries and its room to grow. */
    READER_BLOCKS = 64,
    /* Rounds are taken one at a time, so more readers would only wait. */
    MOST_READERS = 8,
};

typedef struct Lane {
    const Parcel *next;
    const Parcel *end;
    ParcelReader reader;
    Batch block;
    size_t row;  /* the first that is not taken */
    size_t last; /* the furthest that this round may take */
} Lane;

struct Merge {
    const Sorting *sorting;
    atomic_size_t readers;
    pthread_mutex_t lock; /* guards what follows */
    uint64_t wanted;      /* rows; none after a failure */
    uint64_t index;
    size_t count;
    Lane lanes[];
};

Status merge_open(const Sorting *sorting, const SortedRun *runs, size_t count, Merge **out) {
    Memory *memory = sorting->run->memory;
    Merge *merge = *out = memory_allocate(memory, sizeof *merge + count * sizeof(Lane));
    if (!merge) return TOTUM_MEMORY;
    *merge = (Merge){.sorting = sorting, .wanted = sorting->limit, .count = count};
    pthread_mutex_init(&merge->lock, NULL);
    for (size_t i = 0; i < count; i++)
        merge->lanes[i] = (Lane){.next = runs[i].blocks,
                                 .end = runs[i].blocks + runs[i].count,
                                 .reader = parcel_reader(memory)};
    return TOTUM_OK;
}

void merge_close(Merge *merge) {
    if (!merge) return;
    for (size_t i = 0; i < merge->count; i++)
        parcel_reader_free(&merge->lanes[i].reader);
    pthread_mutex_destroy(&merge->lock);
    memory_free(merge);
}

static bool is_spent(const Lane *lane) {
    return lane->row == lane->block.rows;
}

static bool comes_before(const Merge *merge, const Lane *lane, size_t row, const Lane *bound) {
    Batch parts[] = {lane->block, bound->block};
    int sign = order_compare(&merge->sorting->order, parts, row, bound->last);
    return sign ? sign < 0 : lane < bound;
}

/* Gives the lane whose `last` comes first, or NULL when all have ended. */
static Status find_bound(Merge *merge, Lane **bound, Error *error) {
    const Sorting *sorting = merge->sorting;
    *bound = NULL;
    for (Lane *lane = merge->lanes; lane < merge->lanes + merge->count; lane++) {
        if (is_spent(lane)) {
            if (lane->next == lane->end) continue;
            TRY(parcel_read(&lane->reader, sorting->file, *lane->next++, &sorting->schema,
                            &lane->block, error));
            lane->row = 0;
        }
        size_t stride = lane->block.rows * ROUND_BLOCKS / merge->count;
        lane->last = size_min(lane->row + stride, lane->block.rows - 1);
        if (!*bound || comes_before(merge, lane, lane->last, *bound)) *bound = lane;
    }
    return TOTUM_OK;
}

/* Runs of ordered input do not overlap, so the first row is tried first. */
static size_t end_of_round(const Merge *merge, const Lane *lane, const Lane *bound) {
    if (lane == bound) return lane->last + 1;
    size_t low = lane->row;
    for (size_t high = lane->last, probe = low; low < high; probe = (low + high) / 2) {
        if (comes_before(merge, lane, probe, bound))
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

static Status fill(Merge *merge, Tray *tray, Error *error) {
    while (tray->rows.rows < merge->wanted &&
           tray->bytes < TRAY_BLOCKS * merge->sorting->block_bytes) {
        Lane *bound;
        TRY(find_bound(merge, &bound, error));
        if (!bound) break;
        for (Lane *lane = merge->lanes; lane < merge->lanes + merge->count; lane++) {
            size_t end = is_spent(lane) ? lane->row : end_of_round(merge, lane, bound);
            if (end > lane->row)
                TRY(tray_add(tray, &lane->block, lane->row, end - lane->row, error));
            lane->row = end;
        }
    }
    return TOTUM_OK;
}

Status merge_next(Merge *merge, Tray *tray, size_t *rows, uint64_t *index, Error *error) {
    tray_clear(tray);
    pthread_mutex_lock(&merge->lock);
    Status status = fill(merge, tray, error);
    if (status != TOTUM_OK) merge->wanted = 0;
    *rows = size_min(tray->rows.rows, merge->wanted);
    *index = merge->index++;
    merge->wanted -= *rows;
    pthread_mutex_unlock(&merge->lock);
    return *rows ? tray_sort(tray, &merge->sorting->order) : status;
}

typedef struct MergeReader {
    Reader reader;
    Merge *merge;
    bool is_idle;
    Tray tray;
    size_t row;
    size_t end;
} MergeReader;

static Status claim(Reader *base, Morsel *morsel, Error *error) {
    MergeReader *reader = (MergeReader *)base;
    *morsel = (Morsel){.fraction = -1};
    reader->row = reader->end = 0;
    if (reader->is_idle) return TOTUM_OK;
    TRY(merge_next(reader->merge, &reader->tray, &reader->end, &morsel->index, error));
    morsel->found = reader->end > 0;
    return TOTUM_OK;
}

static Status next(Reader *base, Batch *batch, Error *error) {
    (void)error;
    MergeReader *reader = (MergeReader *)base;
    size_t start = reader->row;
    size_t rows = size_min(reader->end - start, BATCH_ROWS);
    reader->row += rows;
    return tray_take(&reader->tray, reader->merge->sorting->width, start, rows, batch);
}

static void close_reader(Reader *base) {
    tray_free(&((MergeReader *)base)->tray);
    memory_free(base);
}

Status merge_reader(Merge *merge, Reader **out) {
    const Sorting *sorting = merge->sorting;
    MergeReader *reader = memory_allocate(sorting->run->memory, sizeof *reader);
    if (!reader) return TOTUM_MEMORY;
    size_t block = sorting->block_bytes;
    for (size_t i = 0; i < merge->count; i++)
        block = size_max(block, merge->lanes[i].end[-1].place.length);
    size_t most = size_min(run_share(sorting->run) / (READER_BLOCKS * block), MOST_READERS);
    *reader = (MergeReader){.reader = {claim, next, close_reader},
                            .merge = merge,
                            .is_idle = merge->readers++ >= size_max(most, 1)};
    Status status = tray_init(&reader->tray, &sorting->schema, sorting->run->memory);
    if (status == TOTUM_OK)
        *out = &reader->reader;
    else
        close_reader(&reader->reader);
    return status;
}
