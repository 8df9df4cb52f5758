#include "column/digest.h"

#include <math.h>

uint64_t digest_text(uint64_t digest, Text text) {
    digest = digest_word(digest, text.length);
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.bytes + at, sizeof word);
        digest = digest_word(digest, word);
    }
    if (at == text.length) return digest;
    uint64_t last = 0;
    for (size_t i = text.length; i-- > at;)
        last = last << 8 | (uint8_t)text.bytes[i];
    return digest_word(digest, last);
}

static uint64_t digest_exact(uint64_t digest, const Vector *vector, size_t row) {
    bool is_decimal = vector->type->kind == TYPE_DECIMAL;
    if (!is_decimal && vector->width == sizeof(uint64_t))
        return digest_word(digest, ((const uint64_t *)vector->values)[row]);
    Int256 value = vector_integer(vector, row);
    for (size_t i = 0; i < (is_decimal ? COUNT_OF(value.limbs) : 1); i++)
        digest = digest_word(digest, value.limbs[i]);
    return digest;
}

uint64_t digest_value(uint64_t digest, const Vector *vector, size_t row) {
    bool is_valid = vector_is_valid(vector, row);
    digest = digest_word(digest, is_valid);
    if (!is_valid) return digest;
    switch (vector->type->kind) {
    case TYPE_TEXT:
    case TYPE_BINARY:
        return digest_text(digest, vector_text(vector, row));
    case TYPE_FLOAT: {
        double value = vector_float(vector, row);
        return digest_word(digest, isnan(value) ? CANONICAL_NAN_BITS : double_bits(value));
    }
    case TYPE_LIST:
        digest = digest_word(digest, vector->ends[row] - vector->starts[row]);
        for (uint32_t at = vector->starts[row]; at < vector->ends[row]; at++)
            digest = digest_value(digest, vector->children, at - vector->base);
        return digest;
    case TYPE_STRUCT:
        for (size_t i = 0; i < vector->type->field_count; i++)
            digest = digest_value(digest, &vector->children[i], row);
        return digest;
    default:
        return digest_exact(digest, vector, row);
    }
}

uint64_t digest_row(const Batch *batch, size_t width, size_t row) {
    uint64_t digest = 0;
    for (size_t i = 0; i < width; i++)
        digest = digest_value(digest, &batch->columns[i], row);
    return digest;
}

/* A few rows go side by side, since each row's steps wait for one another. */
uint64_t digest_batch(const Batch *batch, size_t width) {
    enum { ABREAST = 64 };
    uint64_t sum = 0;
    for (size_t first = 0; first < batch->rows; first += ABREAST) {
        uint64_t digests[ABREAST] = {0};
        size_t count = size_min(ABREAST, batch->rows - first);
        for (size_t column = 0; column < width; column++)
            for (size_t i = 0; i < count; i++)
                digests[i] = digest_value(digests[i], &batch->columns[column], first + i);
        for (size_t i = 0; i < count; i++)
            sum += digests[i];
    }
    return sum;
}
