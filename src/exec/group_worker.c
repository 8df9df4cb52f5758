#include "exec/group_worker.h"

#include "aggregate/partial.h"

enum {
    /* Rows are put off once the table has outgrown the cache, and under one row in REPEAT_ODDS of a
     * trial meets a known key: there must then be millions of groups. */
    DEFER_FROM = 1 << 17,
    TRIAL_ROWS = 1 << 13,
    REPEAT_ODDS = 20,
    /* Memory must follow the groups, not the rows: a backlog with this many rows to a key is
     * aggregated after all. One partition is the sample, looked at each time that it grows by a
     * quarter. */
    MOST_ROWS_FOR_EACH_KEY = 2,
    FIRST_SAMPLE_ROWS = 1 << 12,
    /* With no calls a row is only its key, about half of what a table spends on one. So rows are
     * put off sooner, and for longer. */
    SET_REPEAT_ODDS = 2,
    SET_ROWS_FOR_EACH_KEY = 4,
};

/* Tests that cut morsels small put rows off early too, or they would never see it done. */
static size_t scaled(const GroupWorker *worker, size_t rows) {
    return worker->run->morsel_rows ? size_max(rows >> 14, 1) : rows;
}

Status group_worker_open(const GroupingShape *shape, Run *run, GroupWorker **out) {
    GroupWorker *worker = memory_allocate(run->memory, sizeof *worker);
    if (!worker) return TOTUM_MEMORY;
    *worker = (GroupWorker){.shape = shape, .run = run, .scratch = {.memory = run->memory}};
    worker->defer_from = scaled(worker, DEFER_FROM);
    Status status = group_table_open(&worker->table, shape, run);
    if (status == TOTUM_OK)
        *out = worker;
    else
        group_worker_close(worker);
    return status;
}

void group_worker_close(GroupWorker *worker) {
    if (!worker) return;
    group_table_close(&worker->table);
    backlog_close(worker->backlog);
    arena_free(&worker->scratch);
    code_map_free(&worker->codes);
    memory_free(worker->listed);
    memory_free(worker);
}

static Status clear_backlog(GroupWorker *worker, Error *error) {
    if (!worker->backlog) return TOTUM_OK;
    Arena scratch = {.memory = worker->run->memory};
    Status status = TOTUM_OK;
    for (size_t partition = 0; status == TOTUM_OK && partition < PARTITIONS; partition++) {
        arena_reset(&scratch);
        status = backlog_replay(worker->backlog, partition, &worker->table, &scratch, error);
        backlog_discard(worker->backlog, partition);
        if (status == TOTUM_OK) status = run_poll(worker->run, -1, error);
    }
    arena_free(&scratch);
    backlog_close(worker->backlog);
    worker->backlog = NULL;
    worker->trial_rows = 0;
    worker->trial_groups = worker->table.keys.count;
    worker->defer_from = size_max(worker->defer_from, 2 * worker->trial_groups);
    return status;
}

Status group_worker_widen(GroupWorker *worker, const Vector *columns, const KeyLayout *other,
                          Error *error) {
    TRY(clear_backlog(worker, error));
    return key_table_widen(&worker->table.keys, columns, other);
}

static Status consider_deferring(GroupWorker *worker, size_t rows) {
    const KeyTable *keys = &worker->table.keys;
    worker->trial_rows += rows;
    if (worker->backlog || worker->trial_rows < scaled(worker, TRIAL_ROWS)) return TOTUM_OK;
    size_t repeats =
        worker->trial_rows - size_min(worker->trial_rows, keys->count - worker->trial_groups);
    size_t odds = worker->shape->call_count ? REPEAT_ODDS : SET_REPEAT_ODDS;
    bool mostly_new = repeats * odds < worker->trial_rows;
    worker->trial_rows = 0;
    worker->trial_groups = keys->count;
    if (!mostly_new || keys->count < worker->defer_from || keys->is_direct ||
        !backlog_takes(worker->shape, &keys->layout))
        return TOTUM_OK;
    worker->sample_at = scaled(worker, FIRST_SAMPLE_ROWS);
    return backlog_open(worker->shape, keys->layout.words, worker->run->memory, &worker->backlog);
}

static Status count_sample_keys(GroupWorker *worker, size_t *count, Error *error) {
    GroupTable sample = {0};
    Status status = group_table_open(&sample, worker->shape, worker->run);
    if (status == TOTUM_OK)
        status = key_table_widen(&sample.keys, NULL, &worker->table.keys.layout);
    if (status == TOTUM_OK)
        status = backlog_replay(worker->backlog, 0, &sample, &worker->scratch, error);
    *count = sample.keys.count;
    group_table_close(&sample);
    return status;
}

static Status review_backlog(GroupWorker *worker, Error *error) {
    if (backlog_size(worker->backlog) < worker->sample_at * PARTITIONS) return TOTUM_OK;
    worker->sample_at += (worker->sample_at + 3) / 4;
    size_t keys;
    TRY(count_sample_keys(worker, &keys, error));
    size_t most = worker->shape->call_count ? MOST_ROWS_FOR_EACH_KEY : SET_ROWS_FOR_EACH_KEY;
    bool repeats = backlog_size(worker->backlog) > keys * PARTITIONS * most;
    return repeats ? clear_backlog(worker, error) : TOTUM_OK;
}

static Status pack_keys(GroupWorker *worker, const Vector *given, uint64_t **keys, Error *error) {
    const KeyLayout *layout = &worker->table.keys.layout;
    Vector *columns = arena_allocate(&worker->scratch, layout->count * sizeof *columns);
    if (!columns) return TOTUM_MEMORY;
    for (size_t i = 0; i < layout->count; i++)
        TRY(vector_flatten(&given[i], &worker->scratch, &columns[i]));
    for (;;) {
        *keys = arena_allocate(&worker->scratch, columns->length * layout->words * sizeof **keys);
        if (!*keys) return TOTUM_MEMORY;
        if (keys_pack(layout, columns, worker->run, *keys)) return TOTUM_OK;
        TRY(group_worker_widen(worker, columns, NULL, error));
    }
}

/* Gives the group of each of the listed rows of `columns`. */
static Status assign_rows(GroupWorker *worker, const Vector *columns, const uint32_t *rows,
                          size_t count, uint32_t *groups, Error *error) {
    size_t key_count = worker->shape->key_count;
    Vector *taken = arena_allocate(&worker->scratch, key_count * sizeof *taken);
    if (!taken) return TOTUM_MEMORY;
    for (size_t i = 0; i < key_count; i++)
        TRY(vector_take(&columns[i], rows, count, &worker->scratch, &taken[i]));
    uint64_t *keys;
    TRY(pack_keys(worker, taken, &keys, error));
    return key_table_assign(&worker->table.keys, keys, count, NULL, groups, error);
}

static Status assign_by_codes(GroupWorker *worker, const Vector *columns, const uint64_t *selection,
                              uint32_t *ids, Error *error) {
    size_t key_count = worker->shape->key_count;
    _Alignas(64) uint32_t combinations[BATCH_ROWS];
    code_map_find(&worker->codes, columns, key_count, combinations, ids);
    uint32_t misses[BATCH_ROWS];
    size_t count = worker->run->kernels->key.list_misses(ids, selection, columns->length, misses);
    if (count == 0) return TOTUM_OK;
    /* Where codes come in runs, every row of a new one misses, but only its first is looked up. */
    uint32_t firsts[BATCH_ROWS];
    size_t first_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || combinations[misses[i]] != combinations[misses[i - 1]])
            firsts[first_count++] = misses[i];
    uint32_t found[BATCH_ROWS];
    TRY(assign_rows(worker, columns, firsts, first_count, found, error));
    uint32_t *groups = worker->codes.groups;
    for (size_t i = 0; i < first_count; i++)
        groups[combinations[firsts[i]]] = found[i];
    for (size_t i = 0; i < count; i++)
        ids[misses[i]] = groups[combinations[misses[i]]];
    return TOTUM_OK;
}

static Status renumber_if_whole(GroupWorker *worker) {
    const uint32_t *order = key_table_order(&worker->table.keys);
    if (!order) return TOTUM_OK;
    TRY(states_renumber(worker->table.states, order));
    key_table_renumber(&worker->table.keys);
    code_map_forget(&worker->codes);
    return TOTUM_OK;
}

/* Inputs have codes only where they are counted. That needs no values, unless some of those are
 * null. */
static Status expose_nulls(GroupWorker *worker, const Vector **inputs) {
    size_t count = worker->shape->input_count;
    Vector *copies = NULL;
    for (size_t i = 0; i < count; i++) {
        const Vector *input = &(*inputs)[i];
        if (!input->codes || !input->dictionary->validity) continue;
        if (!copies) copies = arena_copy(&worker->scratch, *inputs, count * sizeof *copies);
        if (!copies) return TOTUM_MEMORY;
        TRY(vector_flatten(input, &worker->scratch, &copies[i]));
    }
    if (copies) *inputs = copies;
    return TOTUM_OK;
}

Status group_worker_consume(GroupWorker *worker, const Batch *batch, const uint64_t *selection,
                            Error *error) {
    arena_reset(&worker->scratch);
    GroupTable *table = &worker->table;
    size_t rows = batch->rows;
    size_t key_count = worker->shape->key_count;
    const Vector *inputs = batch->columns + key_count;
    TRY(expose_nulls(worker, &inputs));
    if (key_count == 0)
        return states_reduce(table->states, 1, inputs, rows, selection, &worker->scratch, error);
    bool by_codes;
    TRY(code_map_adopt(&worker->codes, batch->columns, key_count, worker->run->memory, &by_codes));
    if (by_codes) {
        _Alignas(64) uint32_t ids[BATCH_ROWS];
        TRY(assign_by_codes(worker, batch->columns, selection, ids, error));
        return group_table_update(table, ids, rows, inputs, error);
    }
    TRY(renumber_if_whole(worker));
    uint64_t *keys;
    TRY(pack_keys(worker, batch->columns, &keys, error));
    if (worker->backlog) {
        bool taken;
        TRY(backlog_add(worker->backlog, &table->keys, keys, inputs, rows, selection,
                        &worker->scratch, &taken));
        if (taken) return review_backlog(worker, error);
    }
    TRY(group_table_add(table, keys, rows, selection, inputs, error));
    return consider_deferring(
        worker, selection ? worker->run->kernels->number.count_bits(selection, rows) : rows);
}

Status group_worker_absorb(GroupWorker *worker, const Vector *keys, const Vector *partials,
                           const bool *carries, size_t length, const uint64_t *selection,
                           Error *error) {
    arena_reset(&worker->scratch);
    GroupTable *table = &worker->table;
    bool has_keys = worker->shape->key_count > 0;
    uint32_t rows[BATCH_ROWS];
    uint32_t found[BATCH_ROWS];
    uint64_t all[BATCH_ROWS / 64];
    bitmap_fill(all, length);
    size_t count = bitmap_rows(selection ? selection : all, length, true, rows);
    if (count == 0) return TOTUM_OK;
    if (has_keys) TRY(assign_rows(worker, keys, rows, count, found, error));
    TRY(states_grow(table->states, group_table_count(table)));
    _Alignas(64) uint32_t ids[BATCH_ROWS] = {0};
    for (size_t i = 0; i < count; i++)
        ids[rows[i]] = has_keys ? found[i] : 1;
    for (size_t call = 0; call < worker->shape->call_count; call++)
        if (partials[call].type && (!carries || carries[call]))
            TRY(partials_import(table->states, call, &(Partials){partials[call], ids, 0},
                                &worker->scratch, error));
    return TOTUM_OK;
}

Status group_worker_partition(GroupWorker *worker, size_t partitions) {
    KeyTable *keys = &worker->table.keys;
    key_table_drop_index(keys);
    worker->listed = memory_allocate(worker->run->memory, keys->count * sizeof *worker->listed);
    uint8_t *homes = arena_allocate(&worker->scratch, keys->count);
    if (!worker->listed || !homes) return TOTUM_MEMORY;
    size_t next[PARTITIONS] = {0};
    for (size_t first = 0; first < keys->count; first += BATCH_ROWS) {
        uint64_t hashes[BATCH_ROWS];
        size_t some = size_min(BATCH_ROWS, keys->count - first);
        key_table_hash(keys, key_table_key(keys, first + 1), some, hashes);
        for (size_t i = 0; i < some; i++)
            next[homes[first + i] = (uint8_t)partition_of(hashes[i], partitions)]++;
    }
    for (size_t partition = 0; partition < partitions; partition++) {
        worker->starts[partition + 1] = worker->starts[partition] + next[partition];
        next[partition] = worker->starts[partition];
    }
    for (size_t i = 0; i < keys->count; i++)
        worker->listed[next[homes[i]]++] = (uint32_t)i + 1;
    arena_free(&worker->scratch);
    return TOTUM_OK;
}
