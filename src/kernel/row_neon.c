/* Comparisons give a mask as wide as each value. Those of 16 rows are narrowed to a byte each, and
 * four such vectors make a word of the bitmap. */
#include "kernel/row_scalar.h"
#include "kernel/simd.h"

/* `masks` has `width` vectors, and is used up. */
SPECIALISED uint8x16_t narrowed(uint8x16_t *masks, size_t width) {
    for (size_t i = 0; width >= 8 && i < 4; i++)
        masks[i] = vuzp1q_u8(masks[2 * i], masks[2 * i + 1]);
    for (size_t i = 0; width >= 4 && i < 2; i++)
        masks[i] = vuzp1q_u8(masks[2 * i], masks[2 * i + 1]);
    return width >= 2 ? vuzp1q_u8(masks[0], masks[1]) : masks[0];
}

SPECIALISED uint64x2_t two_wide_inside(const void *values, UInt128 low, UInt128 span) {
    uint64x2x2_t limbs = vld2q_u64(values);
    uint64x2_t borrow = vcltq_u64(limbs.val[0], vdupq_n_u64((uint64_t)low));
    uint64x2_t bottom = limbs.val[0] - (uint64_t)low;
    uint64x2_t top = limbs.val[1] - (uint64_t)(low >> 64) + borrow;
    uint64x2_t span_top = vdupq_n_u64((uint64_t)(span >> 64));
    return vbslq_u64(vceqq_u64(top, span_top), vcleq_u64(bottom, vdupq_n_u64((uint64_t)span)),
                     vcltq_u64(top, span_top));
}

/* One vector of masks, which are words for values of 16 bytes. */
SPECIALISED uint8x16_t lanes_inside(const void *values, size_t width, UInt128 low, UInt128 span) {
    if (width == 1) return (uint8x16_t)(vld1q_u8(values) - (uint8_t)low <= (uint8_t)span);
    if (width == 2) return (uint8x16_t)(vld1q_u16(values) - (uint16_t)low <= (uint16_t)span);
    if (width == 4) return (uint8x16_t)(vld1q_u32(values) - (uint32_t)low <= (uint32_t)span);
    if (width == 8) return (uint8x16_t)(vld1q_u64(values) - (uint64_t)low <= (uint64_t)span);
    return (uint8x16_t)two_wide_inside(values, low, span);
}

SPECIALISED uint64_t block_in_range(const void *values, size_t width, UInt128 low, UInt128 span) {
    size_t vectors = size_min(width, 8);
    const char *at = values;
    uint8x16x4_t bytes;
#pragma GCC unroll 4
    for (size_t quarter = 0; quarter < 4; quarter++) {
        uint8x16_t masks[8];
        for (size_t i = 0; i < vectors; i++, at += 16 * width / vectors)
            masks[i] = lanes_inside(at, width, low, span);
        bytes.val[quarter] = narrowed(masks, vectors);
    }
    return byte_mask_bits(bytes);
}

SPECIALISED uint64_t block_floats_in_range(const double *values, double low, double high) {
    uint8x16x4_t bytes;
#pragma GCC unroll 4
    for (size_t quarter = 0; quarter < 4; quarter++) {
        uint8x16_t masks[8];
        for (size_t i = 0; i < 8; i++, values += 2) {
            float64x2_t lanes = vld1q_f64(values);
            masks[i] = (uint8x16_t)((lanes >= low) & (lanes <= high));
        }
        bytes.val[quarter] = narrowed(masks, 8);
    }
    return byte_mask_bits(bytes);
}

/* Unrolled, this would run out of registers. */
SPECIALISED uint64_t block_compare_words(const int64_t *a, const int64_t *b, bool equal) {
    uint8x16x4_t bytes;
#pragma GCC unroll 1
    for (size_t quarter = 0; quarter < 4; quarter++) {
        uint8x16_t masks[8];
        for (size_t i = 0; i < 8; i++, a += 2, b += 2)
            masks[i] =
                (uint8x16_t)(equal ? vld1q_s64(a) == vld1q_s64(b) : vld1q_s64(a) < vld1q_s64(b));
        bytes.val[quarter] = narrowed(masks, 8);
    }
    return byte_mask_bits(bytes);
}

/* Compilers do vectorise this one for NEON, which can load pairs apart. */
SPECIALISED uint64_t block_narrow(const int64_t *limbs, int64_t *out) {
    return scalar_narrow(limbs, 2, 64, out);
}

#define TABLE ROW_NEON
#include "kernel/row_loops.inc"
