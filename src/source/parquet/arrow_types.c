#include "source/parquet/arrow_types.h"

#include "base/escape.h"
#include "base/flatbuffer.h"
#include "source/ipc/format.h"
#include "source/parquet/bytes.h"

static int base64_digit(char letter) {
    if (letter >= 'A' && letter <= 'Z') return letter - 'A';
    if (letter >= 'a' && letter <= 'z') return letter - 'a' + 26;
    if (letter >= '0' && letter <= '9') return letter - '0' + 52;
    return letter == '+' ? 62 : letter == '/' ? 63 : -1;
}

/* Stops at the padding, or at any other stranger. Gives the number of bytes. */
static size_t from_base64(Text text, uint8_t *out) {
    size_t size = 0;
    uint32_t held = 0;
    for (size_t i = 0, bits = 0; i < text.length && base64_digit(text.bytes[i]) >= 0; i++) {
        held = held << 6 | (uint32_t)base64_digit(text.bytes[i]);
        bits += 6;
        if (bits < 8) continue;
        bits -= 8;
        out[size++] = (uint8_t)(held >> bits);
    }
    return size;
}

static Status restore_type(FlatTable field, Arena *arena, Type *type) {
    enum { TYPE_UNIT, TYPE_ZONE, LONGEST_ZONE = 255 };
    uint64_t tag = flat_unsigned(field, FIELD_TAG, 1, 0);
    FlatTable details = flat_table(field, FIELD_TYPE);
    if (tag == TAG_DURATION && type->kind == TYPE_INT && type->width == 8) {
        uint64_t unit = flat_unsigned(details, TYPE_UNIT, 2, UNIT_MILLI);
        if (unit <= UNIT_NANO)
            *type = (Type){.kind = TYPE_DURATION, .width = 8, .unit = (TimeUnit)unit};
    }
    if (tag != TAG_TIMESTAMP || !type->zone) return TOTUM_OK;
    Text zone = flat_text(details, TYPE_ZONE);
    if (!text_is_utf8(zone)) field.buffer->damaged = true;
    if (zone.length && zone.length <= LONGEST_ZONE) type->zone = arena_string(arena, zone);
    return type->zone ? TOTUM_OK : TOTUM_MEMORY;
}

/* A tool that rewrites a file may keep a schema that no longer fits it, so names must agree. */
static Status restore_column(FlatTable field, Arena *arena, Field *column) {
    if (text_compare(flat_text(field, FIELD_NAME), text_of(column->name)) != 0) return TOTUM_OK;
    if (column->type.kind != TYPE_LIST) return restore_type(field, arena, &column->type);
    FlatVector children = flat_vector(field, FIELD_CHILDREN, FLAT_OFFSET_BYTES);
    if (children.count != 1) return TOTUM_OK;
    return restore_type(flat_table_at(children, 0), arena, (Type *)&column->type.fields->type);
}

static bool may_gain(const ParquetSchema *schema) {
    for (size_t i = 0; i < schema->count; i++)
        if (schema->leaves[i].physical == PHYSICAL_INT64) return true;
    return false;
}

Status parquet_restore_arrow_types(const Footer *footer, const FilePlace *place, Arena *arena,
                                   ParquetSchema *schema) {
    if (footer->arrow_schema.length == 0 || !may_gain(schema)) return TOTUM_OK;
    uint8_t *bytes = arena_allocate(arena, footer->arrow_schema.length);
    if (!bytes) return TOTUM_MEMORY;
    size_t size = from_base64(footer->arrow_schema, bytes);
    /* A message follows its length and, since Arrow 0.15, a marker before that. */
    size_t start = size_min(size, size >= 4 && load_uint32(bytes) == IPC_CONTINUATION ? 8 : 4);
    FlatBuffer buffer = {.bytes = {(const char *)bytes + start, size - start}};
    FlatTable header = flat_table(flat_root(&buffer), MESSAGE_HEADER);
    FlatVector fields = flat_vector(header, SCHEMA_FIELDS, FLAT_OFFSET_BYTES);
    for (size_t i = 0; fields.count == schema->count && i < schema->count; i++)
        TRY(restore_column(flat_table_at(fields, i), arena, &schema->fields[i]));
    return buffer.damaged ? DAMAGED(place, "its copy of the Arrow schema is malformed") : TOTUM_OK;
}
