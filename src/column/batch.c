#include "column/batch.h"

Status batch_slice(const Batch *batch, size_t width, size_t start, size_t rows, Arena *scratch,
                   Batch *out) {
    Vector *columns = arena_allocate(scratch, width * sizeof *columns);
    if (!columns) return TOTUM_MEMORY;
    for (size_t i = 0; i < width; i++)
        TRY(vector_slice(&batch->columns[i], start, rows, scratch, &columns[i]));
    *out = (Batch){rows, columns};
    return TOTUM_OK;
}

/* What every row takes, null or not. Bits count as a byte. */
static size_t fixed_bytes(const Type *type) {
    if (type_is_bytes(type) || type->kind == TYPE_LIST) return sizeof(int32_t);
    size_t bytes = size_max(type->width, 1);
    for (size_t i = 0; i < type->field_count; i++)
        bytes += fixed_bytes(&type->fields[i].type);
    return bytes;
}

static size_t varying_bytes(const Vector *vector, size_t start, size_t end);

static size_t value_bytes(const Vector *vector, size_t row) {
    if (vector->codes)
        return varying_bytes(vector->dictionary, vector->codes[row], vector->codes[row] + 1);
    const Type *type = vector->type;
    if (type_is_bytes(type)) return vector_text(vector, row).length;
    size_t start = vector->starts[row] - vector->base;
    size_t end = vector->ends[row] - vector->base;
    return (end - start) * fixed_bytes(&type->fields->type) +
           varying_bytes(vector->children, start, end);
}

/* Members are kept under a null struct too. */
static size_t member_bytes(const Vector *vector, size_t start, size_t end) {
    size_t bytes = 0;
    for (size_t i = 0; i < vector->type->field_count; i++)
        bytes += varying_bytes(&vector->children[i], start, end);
    return bytes;
}

static size_t varying_bytes(const Vector *vector, size_t start, size_t end) {
    bool is_text = type_is_bytes(vector->type);
    if (start == end || (!is_text && !vector->type->field_count)) return 0;
    if (vector->type->kind == TYPE_STRUCT && !vector->codes)
        return member_bytes(vector, start, end);
    bool is_plain_text = is_text && !vector->codes && !vector->validity;
    if (is_plain_text && vector->offsets)
        return (size_t)(vector->offsets[end] - vector->offsets[start]);
    size_t bytes = 0;
    for (size_t row = start; is_plain_text && row < end; row++)
        bytes += ((const Text *)vector->values)[row].length;
    for (size_t row = start; !is_plain_text && row < end; row++)
        if (vector_is_valid(vector, row)) bytes += value_bytes(vector, row);
    return bytes;
}

size_t batch_bytes(const Batch *batch, size_t width, size_t start, size_t rows) {
    size_t bytes = 0;
    for (const Vector *column = batch->columns; width > 0; column++, width--)
        bytes += rows * fixed_bytes(column->type) + varying_bytes(column, start, start + rows);
    return bytes;
}

/* Steps double while they fit and then halve, so the work follows the rows that are taken. */
Portion batch_portion(const Batch *batch, size_t width, size_t start, size_t room) {
    enum { FIRST_STEP = 1024 };
    Portion taken = {0};
    bool is_growing = true;
    for (size_t step = FIRST_STEP; (step = size_min(step, batch->rows - start - taken.rows)) > 0;) {
        size_t bytes = batch_bytes(batch, width, start + taken.rows, step);
        bool fits = bytes <= room - taken.bytes;
        if (fits) taken = (Portion){taken.rows + step, taken.bytes + bytes};
        is_growing &= fits;
        step = is_growing ? 2 * step : fits ? step : step / 2;
    }
    return taken;
}

Portion batch_some(const Batch *batch, size_t width, size_t start, size_t room) {
    Portion portion = batch_portion(batch, width, start, room);
    return portion.rows ? portion : (Portion){1, batch_bytes(batch, width, start, 1)};
}
