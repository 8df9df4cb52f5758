#include "column/builder.h"

#include "column/bits.h"

/* Bytes of text are followed by this much room, so that short texts are copied as a fixed size. */
enum { SHORT_TEXT = 32 };

static bool has_offsets(const Type *type) {
    return type_is_bytes(type) || type->kind == TYPE_LIST;
}

Status builder_init(Builder *builder, const Type *type, Memory *memory) {
    *builder = (Builder){.type = type, .memory = memory};
    if (!type->field_count) return TOTUM_OK;
    builder->children = memory_zeroed(memory, type->field_count * sizeof(Builder));
    builder->child_views = memory_allocate(memory, type->field_count * sizeof(Vector));
    if (!builder->children || !builder->child_views) return TOTUM_MEMORY;
    builder->child_count = type->field_count;
    for (size_t i = 0; i < type->field_count; i++)
        TRY(builder_init(&builder->children[i], &type->fields[i].type, memory));
    return TOTUM_OK;
}

void builder_free(Builder *builder) {
    for (size_t i = 0; i < builder->child_count; i++)
        builder_free(&builder->children[i]);
    memory_free(builder->children);
    memory_free(builder->child_views);
    memory_free(builder->validity);
    memory_free(builder->values);
    memory_free(builder->offsets);
    *builder = (Builder){0};
}

void builder_reset(Builder *builder) {
    for (size_t i = 0; i < builder->child_count; i++)
        builder_reset(&builder->children[i]);
    memory_free(builder->validity);
    builder->validity = NULL;
    builder->length = 0;
}

/* Bytes of text, or elements of lists. */
static size_t extent_held(const Builder *builder) {
    return builder->offsets ? (size_t)builder->offsets[builder->length] : 0;
}

static Status reserve_rows(Builder *builder, size_t rows) {
    if (rows <= builder->capacity - builder->length) return TOTUM_OK;
    if (rows > SIZE_MAX / 128) return TOTUM_MEMORY;
    size_t capacity = size_max(builder->length + rows, builder->capacity * 2);
    const Type *type = builder->type;
    if (builder->validity) {
        void *validity = memory_resize(builder->memory, builder->validity, bitmap_bytes(capacity));
        if (!validity) return TOTUM_MEMORY;
        builder->validity = validity;
    }
    if (has_offsets(type)) {
        size_t size = (capacity + 1) * sizeof(int32_t);
        int32_t *offsets = memory_resize(builder->memory, builder->offsets, size);
        if (!offsets) return TOTUM_MEMORY;
        offsets[0] = 0;
        builder->offsets = offsets;
    } else if (type->width || type->kind == TYPE_BOOLEAN) {
        size_t size = type->kind == TYPE_BOOLEAN ? bitmap_bytes(capacity) : capacity * type->width;
        void *values = memory_resize(builder->memory, builder->values, size);
        if (!values) return TOTUM_MEMORY;
        builder->values = values;
    }
    builder->capacity = capacity;
    return TOTUM_OK;
}

static Status reserve_bytes(Builder *builder, size_t bytes) {
    size_t needed = extent_held(builder) + size_min(bytes, INT32_MAX) + SHORT_TEXT;
    void *values =
        memory_reserve(builder->memory, builder->values, &builder->byte_capacity, needed, 1);
    if (!values) return TOTUM_MEMORY;
    builder->values = values;
    return TOTUM_OK;
}

Status builder_reserve(Builder *builder, size_t rows, size_t bytes) {
    TRY(reserve_rows(builder, rows));
    if (type_is_bytes(builder->type)) return reserve_bytes(builder, bytes);
    for (size_t i = 0; builder->type->kind == TYPE_STRUCT && i < builder->child_count; i++)
        TRY(builder_reserve(&builder->children[i], rows, 0));
    return TOTUM_OK;
}

/* The bytes that rows of text add, at most: in Arrow's layout, those under nulls are counted. */
static size_t text_bytes(const Vector *vector, size_t start, size_t end) {
    if (vector->offsets) return (size_t)(vector->offsets[end] - vector->offsets[start]);
    const Text *texts = vector->values;
    size_t bytes = 0;
    for (size_t row = start; row < end; row++)
        bytes += vector_is_valid(vector, row) ? texts[row].length : 0;
    return bytes;
}

/* Rows of a vector, held by a list. */
typedef struct Range {
    size_t start;
    size_t end;
} Range;

static Range list_range(const Vector *list, size_t row) {
    if (!vector_is_valid(list, row)) return (Range){0, 0};
    return (Range){list->starts[row] - list->base, list->ends[row] - list->base};
}

/* The way down from a column to one of the builders within it. */
typedef struct Path {
    const struct Path *below; /* NULL at the end */
    size_t field;             /* the child that `below` stands for */
} Path;

/* What rows of `vector` add to the offsets of the builder at the end of `path`. */
static size_t extent_added(const Path *path, const Vector *vector, Range rows) {
    if (vector->type->kind == TYPE_NULL || rows.start == rows.end) return 0;
    if (!vector->codes && type_is_bytes(vector->type))
        return text_bytes(vector, rows.start, rows.end);
    if (!vector->codes && vector->type->kind == TYPE_STRUCT)
        return path->below ? extent_added(path->below, &vector->children[path->field], rows) : 0;
    size_t extent = 0;
    for (size_t row = rows.start; row < rows.end && extent <= INT32_MAX; row++) {
        if (!vector_is_valid(vector, row)) continue;
        if (vector->codes) {
            size_t code = vector->codes[row];
            extent += extent_added(path, vector->dictionary, (Range){code, code + 1});
        } else {
            Range range = list_range(vector, row);
            extent += path->below ? extent_added(path->below, vector->children, range)
                                  : range.end - range.start;
        }
    }
    return extent;
}

/* `step` is the end of the path that starts at `top`, and stands for `builder`. */
static bool fits_under(const Builder *builder, Path *step, const Path *top, const Vector *vector) {
    if (has_offsets(builder->type)) {
        size_t added = extent_added(top, vector, (Range){0, vector->length});
        if (added > INT32_MAX - extent_held(builder)) return false;
    }
    bool fits = true;
    Path below = {0};
    step->below = &below;
    for (step->field = 0; fits && step->field < builder->child_count; step->field++)
        fits = fits_under(&builder->children[step->field], &below, top, vector);
    step->below = NULL;
    return fits;
}

bool builder_fits(const Builder *builder, const Vector *vector) {
    Path top = {0};
    return fits_under(builder, &top, &top, vector);
}

static Status append_validity(Builder *builder, const Vector *vector) {
    if (!builder->validity) {
        if (!vector->validity || bits_all_set(vector->validity, vector->length)) return TOTUM_OK;
        builder->validity = memory_allocate(builder->memory, bitmap_bytes(builder->capacity));
        if (!builder->validity) return TOTUM_MEMORY;
        bitmap_fill(builder->validity, builder->length);
    }
    bits_append(builder->validity, builder->length, vector->validity, vector->length);
    return TOTUM_OK;
}

static void append_fixed(Builder *builder, const Vector *vector) {
    size_t width = builder->type->width;
    size_t count = vector->length;
    void *out = (char *)builder->values + builder->length * width;
    if (vector->width == width) {
        memcpy(out, vector->values, count * width);
    } else if (vector->width == 8 && width == 16) {
        const int64_t *words = vector->values;
        for (size_t row = 0; row < count; row++)
            ((Int128 *)out)[row] = words[row];
    } else {
        for (size_t row = 0; row < count; row++) {
            Int256 value = vector_integer(vector, row);
            memcpy((char *)out + row * width, &value, width);
        }
    }
}

static Status too_large(Error *error) {
    return FAIL(error, TOTUM_LIMIT,
                "a column holds 2 GiB or more of text or list elements in one batch of rows");
}

static void copy_offset_text(const Vector *vector, char *bytes, int32_t *restrict offsets) {
    const int32_t *restrict from = vector->offsets;
    size_t count = vector->length;
    int32_t shift = offsets[0] - from[0];
    memcpy(bytes + offsets[0], (const char *)vector->values + from[0],
           (size_t)(from[count] - from[0]));
    for (size_t row = 1; row <= count; row++)
        offsets[row] = from[row] + shift;
}

/* In Arrow's layout. They are left out, since no count of a row's bytes includes them. */
static size_t bytes_under_nulls(const Vector *vector) {
    size_t bytes = 0;
    for (size_t word = 0; vector->validity && word < bitmap_words(vector->length); word++)
        for (uint64_t nulls = ~vector->validity[word]; nulls; nulls &= nulls - 1) {
            size_t row = 64 * word + (size_t)__builtin_ctzll(nulls);
            if (row < vector->length) bytes += vector_text(vector, row).length;
        }
    return bytes;
}

static void copy_valid_text(const Vector *vector, char *bytes, int32_t *offsets) {
    for (size_t row = 0; row < vector->length; row++) {
        Text text = vector_text(vector, row);
        size_t length = vector_is_valid(vector, row) ? text.length : 0;
        memcpy(bytes + offsets[row], text.bytes, length);
        offsets[row + 1] = offsets[row] + (int32_t)length;
    }
}

static void copy_texts(const Vector *vector, char *restrict bytes, int32_t *restrict offsets) {
    const Text *texts = vector->values;
    size_t end = (size_t)offsets[0];
    for (size_t row = 0; row < vector->length; row++) {
        if (vector_is_valid(vector, row)) {
            Text text = texts[row];
            if (vector->padded && text.length <= SHORT_TEXT)
                memcpy(bytes + end, text.bytes, SHORT_TEXT);
            else
                memcpy(bytes + end, text.bytes, text.length);
            end += text.length;
        }
        offsets[row + 1] = (int32_t)end;
    }
}

static Status append_text(Builder *builder, const Vector *vector, Error *error) {
    size_t hidden = vector->offsets ? bytes_under_nulls(vector) : 0;
    size_t bytes = text_bytes(vector, 0, vector->length) - hidden;
    if (bytes > INT32_MAX - extent_held(builder)) return too_large(error);
    TRY(reserve_bytes(builder, bytes));
    if (hidden)
        copy_valid_text(vector, builder->values, builder->offsets + builder->length);
    else if (vector->offsets)
        copy_offset_text(vector, builder->values, builder->offsets + builder->length);
    else
        copy_texts(vector, builder->values, builder->offsets + builder->length);
    return TOTUM_OK;
}

static Status append(Builder *builder, const Vector *vector, Arena *scratch, Error *error);

static Status append_range(Builder *builder, const Vector *vector, Range range, Arena *scratch,
                           Error *error) {
    if (range.start == range.end) return TOTUM_OK;
    Vector slice;
    TRY(vector_slice(vector, range.start, range.end - range.start, scratch, &slice));
    return append(builder, &slice, scratch, error);
}

static Status append_lists(Builder *builder, const Vector *vector, Arena *scratch, Error *error) {
    int32_t *offsets = builder->offsets + builder->length;
    Range run = {0, 0}; /* lists that follow one another are copied as one */
    for (size_t row = 0; row < vector->length; row++) {
        Range range = list_range(vector, row);
        size_t size = range.end - range.start;
        if (size > (size_t)(INT32_MAX - offsets[row])) return too_large(error);
        offsets[row + 1] = offsets[row] + (int32_t)size;
        if (!size) continue;
        if (range.start != run.end) {
            TRY(append_range(builder->children, vector->children, run, scratch, error));
            run.start = range.start;
        }
        run.end = range.end;
    }
    return append_range(builder->children, vector->children, run, scratch, error);
}

static Status append_values(Builder *builder, const Vector *vector, Arena *scratch, Error *error) {
    switch (builder->type->kind) {
    case TYPE_NULL:
    case TYPE_OPAQUE:
        break;
    case TYPE_BOOLEAN:
        bits_append(builder->values, builder->length, vector->values, vector->length);
        break;
    case TYPE_TEXT:
    case TYPE_BINARY:
        return append_text(builder, vector, error);
    case TYPE_LIST:
        return append_lists(builder, vector, scratch, error);
    case TYPE_STRUCT:
        for (size_t i = 0; i < builder->child_count; i++)
            TRY(append(&builder->children[i], &vector->children[i], scratch, error));
        break;
    default:
        append_fixed(builder, vector);
    }
    return TOTUM_OK;
}

static Status append(Builder *builder, const Vector *vector, Arena *scratch, Error *error) {
    if (!vector->length) return TOTUM_OK;
    Vector flat;
    if (vector->type->kind == TYPE_NULL)
        TRY(vector_of_nulls(builder->type, vector->length, scratch, &flat));
    else
        TRY(vector_flatten(vector, scratch, &flat));
    TRY(reserve_rows(builder, flat.length));
    TRY(append_values(builder, &flat, scratch, error));
    TRY(append_validity(builder, &flat));
    builder->length += flat.length;
    return TOTUM_OK;
}

Status builder_append(Builder *builder, const Vector *vector, Error *error) {
    Arena scratch = {.memory = builder->memory};
    Status status = append(builder, vector, &scratch, error);
    arena_free(&scratch);
    return status;
}

Vector builder_view(Builder *builder) {
    /* Stands for the buffers that a column without rows has not allocated. */
    static const uint64_t nothing[1] = {0};
    const Type *type = builder->type;
    const int32_t *offsets = builder->offsets ? builder->offsets : (const void *)nothing;
    Vector view = {.type = type,
                   .length = builder->length,
                   .validity = builder->validity,
                   .values = builder->values ? builder->values : nothing,
                   .width = type->width,
                   .children = builder->child_views};
    if (type_is_bytes(type)) {
        view.offsets = offsets;
        view.readable = builder->byte_capacity;
    } else if (type->kind == TYPE_LIST) {
        view.starts = (const uint32_t *)offsets;
        view.ends = view.starts + 1;
    }
    for (size_t i = 0; i < type->field_count; i++)
        builder->child_views[i] = builder_view(&builder->children[i]);
    return view;
}
