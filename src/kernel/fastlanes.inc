/* Each level defines TABLE and STRIP_BYTES, the size of its vectors. */
#include "kernel/fastlanes.h"

typedef uint8_t Strip8 __attribute__((vector_size(STRIP_BYTES)));
typedef uint16_t Strip16 __attribute__((vector_size(STRIP_BYTES)));
typedef uint32_t Strip32 __attribute__((vector_size(STRIP_BYTES)));
typedef uint64_t Strip __attribute__((vector_size(STRIP_BYTES)));

SPECIALISED uint64_t low_bits(size_t count) {
    return count == 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* A word with `value` in each of its integers. */
SPECIALISED uint64_t repeat(uint64_t value, size_t size) {
    return (value & low_bits(8 * size)) * (UINT64_MAX / low_bits(8 * size));
}

SPECIALISED Strip strip_load(const uint8_t *bytes) {
    Strip strip;
    memcpy(&strip, bytes, sizeof strip);
    return strip;
}

SPECIALISED Strip strip_add(Strip a, Strip b, size_t size) {
    if (size == 1) return (Strip)((Strip8)a + (Strip8)b);
    if (size == 2) return (Strip)((Strip16)a + (Strip16)b);
    if (size == 4) return (Strip)((Strip32)a + (Strip32)b);
    return a + b;
}

/* A block is `width` lines, each with an integer for every lane, and a lane holds its rows end to
 * end. A row starts at the same bit in all lanes, so whole words are shifted whatever the size, and
 * masks drop the bits that cross from one integer into the next. The width is not a constant: a
 * loop for each of the 124 would take minutes to compile. */
SPECIALISED void unpack_sized(const uint8_t *packed, size_t size, size_t width, uint64_t reference,
                              uint8_t *out) {
    static const uint8_t ORDER[] = {0, 4, 2, 6, 1, 5, 3, 7};
    size_t bits = 8 * size;
    Strip references = (Strip){0} + repeat(reference, size);
    uint64_t mask = repeat(low_bits(width), size);
    for (size_t row = 0; row < bits; row++) {
        const uint8_t *line = packed + row * width / bits * FASTLANES_LINE;
        size_t shift = row * width % bits;
        uint8_t *to = out + (row % 8 * 128 + (size_t)ORDER[row / 8] * 16) * size;
        if (shift + width <= bits) {
            for (size_t at = 0; at < FASTLANES_LINE; at += STRIP_BYTES) {
                Strip sum = strip_add(strip_load(line + at) >> shift & mask, references, size);
                memcpy(to + at, &sum, sizeof sum);
            }
            continue;
        }
        uint64_t first = size == 8 ? UINT64_MAX : repeat(low_bits(bits - shift), size);
        uint64_t second = size == 8 ? mask : mask & ~first;
        for (size_t at = 0; at < FASTLANES_LINE; at += STRIP_BYTES) {
            Strip low = strip_load(line + at) >> shift & first;
            Strip high = strip_load(line + FASTLANES_LINE + at) << (bits - shift) & second;
            Strip sum = strip_add(low | high, references, size);
            memcpy(to + at, &sum, sizeof sum);
        }
    }
}

static void unpack(const uint8_t *packed, size_t size, size_t width, uint64_t reference,
                   void *out) {
    static const uint8_t ZEROS[FASTLANES_LINE];
    if (width == 0) packed = ZEROS;
    if (size == 1) unpack_sized(packed, 1, width, reference, out);
    if (size == 2) unpack_sized(packed, 2, width, reference, out);
    if (size == 4) unpack_sized(packed, 4, width, reference, out);
    if (size == 8) unpack_sized(packed, 8, width, reference, out);
}

SPECIALISED uint64_t integer_load(const uint8_t *values, size_t size, size_t index) {
    uint64_t value = 0;
    memcpy(&value, values + index * size, size);
    return value;
}

SPECIALISED void add_sized(const uint8_t *values, size_t size, size_t count, uint64_t reference,
                           uint8_t *out) {
    Strip references = (Strip){0} + repeat(reference, size);
    size_t i = 0;
    for (; i + STRIP_BYTES / size <= count; i += STRIP_BYTES / size) {
        Strip sum = strip_add(strip_load(values + i * size), references, size);
        memcpy(out + i * size, &sum, sizeof sum);
    }
    for (; i < count; i++)
        memcpy(out + i * size, &(uint64_t){integer_load(values, size, i) + reference}, size);
}

static void add(const void *values, size_t size, size_t count, uint64_t reference, void *out) {
    if (size == 1) add_sized(values, 1, count, reference, out);
    if (size == 2) add_sized(values, 2, count, reference, out);
    if (size == 4) add_sized(values, 4, count, reference, out);
    if (size == 8) add_sized(values, 8, count, reference, out);
}

static void unzigzag(const void *values, size_t size, size_t count, void *out) {
    const uint8_t *from = values;
    uint8_t *to = out;
    uint64_t ones = repeat(1, size);
    uint64_t halves = repeat(low_bits(8 * size - 1), size);
    size_t at = 0;
    for (; at + STRIP_BYTES <= count * size; at += STRIP_BYTES) {
        Strip strip = strip_load(from + at);
        Strip odd = strip & ones;
        strip = (strip >> 1 & halves) ^ ((odd << (8 * size - 1) << 1) - odd);
        memcpy(to + at, &strip, sizeof strip);
    }
    for (; at < count * size; at += size) {
        uint64_t value = integer_load(from + at, size, 0);
        memcpy(to + at, &(uint64_t){value >> 1 ^ (0 - (value & 1))}, size);
    }
}

/* AVX-512 and NEON convert vectors of 64-bit integers. Elsewhere each half is put into the fraction
 * of a float, which is exact, so that their sum rounds once, as the conversion would. */
static inline double integer_to_double(int64_t value) {
#if defined(__AVX512DQ__) || defined(__aarch64__)
    return (double)value;
#else
    uint64_t bits = (uint64_t)value;
    double high = double_from_bits((bits >> 32 ^ 0x80000000) | double_bits(0x1p84));
    double low = double_from_bits((bits & UINT32_MAX) | double_bits(0x1p52));
    return high - (0x1p84 + 0x1p63 + 0x1p52) + low;
#endif
}

static void scale(const void *values, size_t size, size_t count, double up, double down,
                  void *out) {
    if (size == 4)
        for (size_t i = 0; i < count; i++)
            ((float *)out)[i] = (float)((const int32_t *)values)[i] * (float)up * (float)down;
    else
        for (size_t i = 0; i < count; i++)
            ((double *)out)[i] = integer_to_double(((const int64_t *)values)[i]) * up * down;
}

/* Comparing with every entry takes a fraction of the time of a gather. */
static uint16_t pick(const uint16_t *restrict lefts, const uint16_t *restrict codes, size_t count,
                     uint16_t *restrict out) {
    uint16_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint16_t left = 0;
        for (size_t code = 0; code < FASTLANES_LEFT_PARTS; code++)
            left |= lefts[code] & -(codes[i] == (uint16_t)code);
        out[i] = left;
        highest = codes[i] > highest ? codes[i] : highest;
    }
    return highest;
}

static void join(const uint16_t *lefts, size_t shift, const void *rights, size_t size, size_t count,
                 void *out) {
    if (size == 4)
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)out)[i] = (uint32_t)lefts[i] << shift | ((const uint32_t *)rights)[i];
    else
        for (size_t i = 0; i < count; i++)
            ((uint64_t *)out)[i] = (uint64_t)lefts[i] << shift | ((const uint64_t *)rights)[i];
}

const FastLanesKernels TABLE = {unpack, add, unzigzag, scale, pick, join};
