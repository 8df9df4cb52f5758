#include "exec/tray.h"

#include "column/batch.h"
#include "exec/radix.h"

Status tray_init(Tray *tray, const Schema *schema, Memory *memory) {
    *tray = (Tray){.columns = memory_allocate(memory, schema->count * sizeof(Vector)),
                   .scratch = {.memory = memory}};
    return tray->columns ? chunk_builder_init(&tray->rows, schema, memory) : TOTUM_MEMORY;
}

void tray_free(Tray *tray) {
    chunk_builder_free(&tray->rows);
    memory_free(tray->columns);
    memory_free(tray->entries);
    arena_free(&tray->scratch);
    *tray = (Tray){0};
}

Status tray_add(Tray *tray, const Batch *batch, size_t start, size_t rows, Error *error) {
    size_t width = tray->rows.column_count;
    Batch slice;
    arena_reset(&tray->scratch);
    TRY(batch_slice(batch, width, start, rows, &tray->scratch, &slice));
    tray->bytes += batch_bytes(&slice, width, 0, rows);
    return chunk_builder_append(&tray->rows, &slice, error);
}

void tray_clear(Tray *tray) {
    chunk_builder_reset(&tray->rows);
    tray->bytes = 0;
}

Status tray_sort(Tray *tray, const Order *order) {
    tray->batch = chunk_builder_view(&tray->rows, tray->columns);
    size_t count = 2 * tray->batch.rows;
    if (count > tray->entry_capacity) {
        memory_free(tray->entries);
        count += count / 16;
        tray->entries = memory_allocate(tray->rows.memory, count * sizeof(Entry));
        tray->entry_capacity = tray->entries ? count : 0;
        if (!tray->entries) return TOTUM_MEMORY;
    }
    arena_reset(&tray->scratch);
    return radix_sort_batch(order, &tray->batch, tray->entries, &tray->scratch);
}

Status tray_take(Tray *tray, size_t width, size_t start, size_t rows, Batch *out) {
    arena_reset(&tray->scratch);
    uint32_t *chosen = arena_allocate(&tray->scratch, rows * sizeof *chosen);
    Vector *columns = arena_allocate(&tray->scratch, width * sizeof *columns);
    if (!chosen || !columns) return TOTUM_MEMORY;
    for (size_t i = 0; i < rows; i++)
        chosen[i] = tray->entries[start + i].row;
    for (size_t i = 0; rows && i < width; i++)
        TRY(vector_take(&tray->columns[i], chosen, rows, &tray->scratch, &columns[i]));
    *out = (Batch){rows, columns};
    return TOTUM_OK;
}
