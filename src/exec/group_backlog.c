#include "exec/group_backlog.h"

#include "kernel/number_view.h"

/* Stands for a null input. Any word would do that is rare both as an integer and as a float. */
#define NULL_INPUT UINT64_C(0xFFF4A5C3E1D2B697)

/* Pages are cut from a shelf that several partitions share, and go when the last of those does. */
enum {
    LARGEST_PAGE = 16 << 10,
    LARGEST_SLAB = 16 << 20,
    SHELVES = 8,
    SHELF_PARTITIONS = PARTITIONS / SHELVES,
    MOST_ROW_WORDS = 64
};

typedef struct Page {
    struct Page *older;
    uint64_t words[];
} Page;

typedef struct Slab {
    struct Slab *older;
    _Alignas(64) char bytes[];
} Slab;

typedef struct Shelf {
    Slab *slabs;
    size_t bytes;
    size_t size; /* of the newest */
    size_t used;
    atomic_size_t discarded;
} Shelf;

typedef struct Cursor {
    uint64_t *next;
    uint64_t *end;
} Cursor;

struct Backlog {
    Cursor cursors[PARTITIONS]; /* in the newest pages, which alone may not be full */
    Page *pages[PARTITIONS];
    size_t page_counts[PARTITIONS];
    Shelf shelves[SHELVES];
    Page *spare_pages;
    size_t spare_count;
    Memory *memory;
    atomic_size_t bytes;
    size_t page_bytes;
    size_t largest_slab;
    const GroupingShape *shape;
    size_t key_words;
    size_t row_words;
    size_t page_rows;
    size_t size;
    bool has_nulls;
};

bool backlog_takes(const GroupingShape *shape, const KeyLayout *layout) {
    for (size_t i = 0; i < shape->input_count; i++)
        if (shape->inputs[i].width == 0 || !type_is_ordered(&shape->inputs[i]) ||
            type_is_bytes(&shape->inputs[i]))
            return false;
    return !key_layout_has_long_text(layout) &&
           layout->words + shape->input_count <= MOST_ROW_WORDS;
}

Status backlog_open(const GroupingShape *shape, size_t key_words, Memory *memory, size_t allowance,
                    Backlog **out) {
    Backlog *backlog = *out = memory_zeroed(memory, sizeof *backlog);
    if (!backlog) return TOTUM_MEMORY;
    backlog->memory = memory;
    backlog->shape = shape;
    backlog->key_words = key_words;
    backlog->row_words = key_words + shape->input_count;
    size_t row_bytes = backlog->row_words * sizeof(uint64_t);
    size_t page = size_min(LARGEST_PAGE, allowance / 8 / PARTITIONS);
    backlog->page_rows = size_min(BATCH_ROWS, size_max(1, page / row_bytes));
    backlog->page_bytes = round_up(sizeof(Page) + backlog->page_rows * row_bytes, 64);
    backlog->largest_slab = size_min(LARGEST_SLAB, allowance / 8 / SHELVES);
    return TOTUM_OK;
}

static void free_shelf(Backlog *backlog, Shelf *shelf) {
    for (Slab *older; shelf->slabs; shelf->slabs = older) {
        older = shelf->slabs->older;
        memory_free(shelf->slabs);
    }
    backlog->bytes -= shelf->bytes;
    shelf->bytes = 0;
}

void backlog_close(Backlog *backlog) {
    for (size_t shelf = 0; backlog && shelf < SHELVES; shelf++)
        free_shelf(backlog, &backlog->shelves[shelf]);
    memory_free(backlog);
}

static void forget_pages(Backlog *backlog, size_t partition) {
    backlog->pages[partition] = NULL;
    backlog->page_counts[partition] = 0;
    backlog->cursors[partition] = (Cursor){0};
}

void backlog_discard(Backlog *backlog, size_t partition) {
    Shelf *shelf = &backlog->shelves[partition / SHELF_PARTITIONS];
    forget_pages(backlog, partition);
    if (++shelf->discarded == SHELF_PARTITIONS) free_shelf(backlog, shelf);
}

void backlog_recycle(Backlog *backlog) {
    for (size_t partition = 0; partition < PARTITIONS; partition++) {
        for (Page *page = backlog->pages[partition], *older; page; page = older) {
            older = page->older;
            page->older = backlog->spare_pages;
            backlog->spare_pages = page;
            backlog->spare_count++;
        }
        forget_pages(backlog, partition);
    }
    backlog->size = 0;
}

static size_t next_slab_size(const Backlog *backlog, const Shelf *shelf) {
    size_t doubled = size_max(2 * shelf->size, 2 * (size_t)LARGEST_PAGE);
    return size_max(backlog->page_bytes, size_min(doubled, backlog->largest_slab));
}

size_t backlog_bytes(const Backlog *backlog) {
    return backlog->bytes;
}

size_t backlog_growth(const Backlog *backlog) {
    size_t pages = BATCH_ROWS / backlog->page_rows + (backlog->size ? SHELVES : PARTITIONS);
    if (pages <= backlog->spare_count) return 0;
    return pages * backlog->page_bytes + SHELVES * next_slab_size(backlog, backlog->shelves);
}

static Page *new_page(Backlog *backlog, Shelf *shelf) {
    Page *page = backlog->spare_pages;
    if (page) {
        backlog->spare_pages = page->older;
        backlog->spare_count--;
        return page;
    }
    if (shelf->used + backlog->page_bytes > shelf->size) {
        size_t size = next_slab_size(backlog, shelf);
        Slab *slab = memory_allocate(backlog->memory, sizeof *slab + size);
        if (!slab) return NULL;
        slab->older = shelf->slabs;
        shelf->slabs = slab;
        shelf->size = size;
        shelf->used = 0;
        shelf->bytes += size;
        backlog->bytes += size;
    }
    page = (Page *)(shelf->slabs->bytes + shelf->used);
    shelf->used += backlog->page_bytes;
    return page;
}

static Status add_page(Backlog *backlog, size_t partition) {
    size_t words = backlog->page_rows * backlog->row_words;
    Page *page = new_page(backlog, &backlog->shelves[partition / SHELF_PARTITIONS]);
    if (!page) return TOTUM_MEMORY;
    page->older = backlog->pages[partition];
    backlog->pages[partition] = page;
    backlog->page_counts[partition]++;
    backlog->cursors[partition] = (Cursor){page->words, page->words + words};
    return TOTUM_OK;
}

static bool input_words(const NumberKernels *kernels, const Vector *input, uint64_t *words) {
    if (input->type->kind != TYPE_NULL && (number_widen(kernels, input, words) == TOO_WIDE ||
                                           kernels->contains(words, input->length, NULL_INPUT)))
        return false;
    if (input->validity) fill_nulls(words, input->validity, input->length, NULL_INPUT);
    return true;
}

typedef struct Arrivals {
    const uint64_t *keys;
    const uint64_t *hashes;
    const uint64_t *inputs; /* a column after another */
    const uint64_t *selection;
    size_t rows;
} Arrivals;

SPECIALISED Status scatter_rows(size_t key_words, size_t row_words, Backlog *backlog,
                                Arrivals from) {
    for (size_t row = 0; row < from.rows; row++) {
        if (from.selection && !bitmap_get(from.selection, row)) continue;
        size_t partition = partition_of(from.hashes[row], PARTITIONS);
        Cursor *cursor = &backlog->cursors[partition];
        if (cursor->next == cursor->end) TRY(add_page(backlog, partition));
        uint64_t *out = cursor->next;
        cursor->next = out + row_words;
        /* No hardware prefetcher follows this many streams. */
        __builtin_prefetch((const void *)((uintptr_t)out + 128), 1);
        memcpy(out, from.keys + row * key_words, key_words * sizeof *out);
        for (size_t word = key_words, at = row; word < row_words; word++, at += from.rows)
            out[word] = from.inputs[at];
    }
    return TOTUM_OK;
}

Status backlog_add(Backlog *backlog, const KeyTable *table, const uint64_t *keys,
                   const Vector *inputs, size_t rows, const uint64_t *selection, Arena *scratch,
                   bool *taken) {
    size_t count = backlog->shape->input_count;
    uint64_t *words = arena_allocate(scratch, count * rows * sizeof *words);
    if (!words) return TOTUM_MEMORY;
    *taken = false;
    for (size_t i = 0; i < count; i++) {
        if (!input_words(&table->run->kernels->number, &inputs[i], words + i * rows))
            return TOTUM_OK;
        backlog->has_nulls |= inputs[i].validity != NULL;
    }
    *taken = true;
    backlog->size += selection ? table->run->kernels->number.count_bits(selection, rows) : rows;
    uint64_t hashes[BATCH_ROWS];
    key_table_hash(table, keys, rows, hashes);
    if (backlog->row_words == 1 && !selection)
        return scatter_rows(1, 1, backlog, (Arrivals){keys, hashes, NULL, NULL, rows});
    return WITH_KEY_WORDS(backlog->key_words, scatter_rows, backlog->row_words, backlog,
                          (Arrivals){keys, hashes, words, selection, rows});
}

static size_t unused_rows(const Backlog *backlog, size_t partition) {
    const Cursor *cursor = &backlog->cursors[partition];
    return cursor->next ? (size_t)(cursor->end - cursor->next) / backlog->row_words : 0;
}

size_t backlog_size(const Backlog *backlog) {
    return backlog->size;
}

size_t backlog_rows(const Backlog *backlog, size_t partition) {
    return backlog->page_counts[partition] * backlog->page_rows - unused_rows(backlog, partition);
}

static BacklogRows rows_of(const Backlog *backlog, const Page *page, size_t unused) {
    if (!page) return (BacklogRows){0};
    return (BacklogRows){page->words, backlog->page_rows - unused, backlog->has_nulls};
}

BacklogRows backlog_newest(const Backlog *backlog, size_t partition) {
    return rows_of(backlog, backlog->pages[partition], unused_rows(backlog, partition));
}

BacklogRows backlog_older(const Backlog *backlog, BacklogRows page) {
    const Page *newer = (const Page *)((const char *)page.words - offsetof(Page, words));
    return rows_of(backlog, newer->older, 0);
}

SPECIALISED void split_rows(size_t key_words, size_t row_words, BacklogRows rows,
                            uint64_t *restrict keys, uint64_t *restrict words) {
    for (size_t row = 0; row < rows.count; row++) {
        const uint64_t *from = rows.words + row * row_words;
        memcpy(keys + row * key_words, from, key_words * sizeof *from);
        for (size_t word = key_words, at = row; word < row_words; word++, at += rows.count)
            words[at] = from[word];
    }
}

/* Every input is a word wide, whatever its type. */
Status backlog_split(BacklogRows rows, const GroupingShape *shape, size_t key_words, const Run *run,
                     Arena *scratch, uint64_t **keys, Vector *inputs) {
    size_t count = shape->input_count;
    *keys = arena_allocate(scratch, rows.count * key_words * sizeof **keys);
    uint64_t *words = arena_allocate(scratch, rows.count * count * sizeof *words);
    uint64_t *validity = arena_allocate(scratch, count * bitmap_bytes(rows.count));
    if (!*keys || !words || !validity) return TOTUM_MEMORY;
    WITH_KEY_WORDS(key_words, split_rows, key_words + count, rows, *keys, words);
    for (size_t i = 0; i < count; i++, words += rows.count, validity += bitmap_words(rows.count)) {
        inputs[i] =
            (Vector){.type = &shape->inputs[i], .length = rows.count, .values = words, .width = 8};
        if (!rows.has_nulls) continue;
        run->kernels->row.in_range(words, 8, NULL_INPUT + 1, UINT64_MAX - 1, NULL, rows.count,
                                   validity);
        inputs[i].validity = validity;
    }
    return TOTUM_OK;
}

static Status replay_page(const Backlog *backlog, BacklogRows page, GroupTable *table,
                          Arena *scratch, Error *error) {
    const GroupingShape *shape = backlog->shape;
    if (shape->call_count == 0 && shape->input_count == 0) {
        _Alignas(64) uint32_t ids[BATCH_ROWS];
        TRY(key_table_assign(&table->keys, page.words, page.count, NULL, ids, error));
        return states_grow(table->states, table->keys.count);
    }
    arena_reset(scratch);
    uint64_t *keys;
    Vector *inputs = arena_allocate(scratch, shape->input_count * sizeof *inputs);
    if (!inputs) return TOTUM_MEMORY;
    TRY(backlog_split(page, shape, backlog->key_words, table->keys.run, scratch, &keys, inputs));
    return group_table_add(table, keys, page.count, NULL, inputs, error);
}

Status backlog_replay(const Backlog *backlog, size_t partition, GroupTable *table, Arena *scratch,
                      Error *error) {
    Lookahead *borrowed = table->keys.lookahead;
    Lookahead ahead;
    table->keys.lookahead = &ahead;
    Status status = TOTUM_OK;
    for (BacklogRows page = backlog_newest(backlog, partition), older;
         page.count && status == TOTUM_OK; page = older) {
        older = backlog_older(backlog, page);
        lookahead_clear(&ahead);
        if (older.count)
            lookahead_add(&ahead, older.words, older.count * backlog->row_words * sizeof(uint64_t));
        status = replay_page(backlog, page, table, scratch, error);
    }
    table->keys.lookahead = borrowed;
    return status;
}

Status backlog_estimate_keys(const Backlog *backlog, const KeyTable *like, size_t *count,
                             Error *error) {
    GroupTable sample = {0};
    Arena scratch = {.memory = backlog->memory};
    Status status = group_table_open_like(&sample, backlog->shape, like);
    if (status == TOTUM_OK) status = backlog_replay(backlog, 0, &sample, &scratch, error);
    *count = sample.keys.count * PARTITIONS;
    group_table_close(&sample);
    arena_free(&scratch);
    return status;
}
