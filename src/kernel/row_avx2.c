#include <immintrin.h>

#include "kernel/row_scalar.h"

SPECIALISED __m256i load(const void *values, size_t vector) {
    return _mm256_loadu_si256((const __m256i *)values + vector);
}

SPECIALISED uint64_t signs64(__m256i lanes) {
    return (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(lanes));
}

/* Unpacking two vectors of 128-bit values leaves their rows in the order 0, 2, 1, 3. */
SPECIALISED __m256i in_row_order(__m256i lanes) {
    return _mm256_permute4x64_epi64(lanes, 0xD8);
}

SPECIALISED __m256i broadcast(uint64_t word) {
    return _mm256_set1_epi64x((int64_t)word);
}

/* AVX2 compares only signed lanes. Flipping the top bit of both sides gives the unsigned order, and
 * subtracting a flipped `low` flips a difference for nothing. */
#define TOP_BIT (UINT64_C(1) << 63)

SPECIALISED uint64_t four_wide_outside(const void *values, UInt128 low, UInt128 span) {
    __m256i bottom = _mm256_unpacklo_epi64(load(values, 0), load(values, 1));
    __m256i top = _mm256_unpackhi_epi64(load(values, 0), load(values, 1));
    __m256i low_bottom = broadcast((uint64_t)low ^ TOP_BIT);
    __m256i borrow = _mm256_cmpgt_epi64(low_bottom, _mm256_xor_si256(bottom, broadcast(TOP_BIT)));
    bottom = _mm256_sub_epi64(bottom, low_bottom);
    top = _mm256_sub_epi64(top, broadcast((uint64_t)(low >> 64) ^ TOP_BIT));
    top = _mm256_add_epi64(top, borrow);
    __m256i span_top = broadcast((uint64_t)(span >> 64) ^ TOP_BIT);
    __m256i bottom_above = _mm256_cmpgt_epi64(bottom, broadcast((uint64_t)span ^ TOP_BIT));
    __m256i tie_above = _mm256_and_si256(_mm256_cmpeq_epi64(top, span_top), bottom_above);
    return signs64(in_row_order(_mm256_or_si256(_mm256_cmpgt_epi64(top, span_top), tie_above)));
}

/* A bit for each value of one vector. */
SPECIALISED uint64_t lanes_outside(__m256i lanes, size_t width, uint64_t low, uint64_t span) {
    low ^= UINT64_C(1) << (8 * width - 1);
    span ^= UINT64_C(1) << (8 * width - 1);
    if (width == 1) {
        lanes = _mm256_sub_epi8(lanes, _mm256_set1_epi8((char)low));
        lanes = _mm256_cmpgt_epi8(lanes, _mm256_set1_epi8((char)span));
        return (uint32_t)_mm256_movemask_epi8(lanes);
    }
    if (width == 2) {
        lanes = _mm256_sub_epi16(lanes, _mm256_set1_epi16((short)low));
        lanes = _mm256_cmpgt_epi16(lanes, _mm256_set1_epi16((short)span));
        return (uint32_t)_mm_movemask_epi8(
            _mm_packs_epi16(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1)));
    }
    if (width == 4) {
        lanes = _mm256_sub_epi32(lanes, _mm256_set1_epi32((int)low));
        lanes = _mm256_cmpgt_epi32(lanes, _mm256_set1_epi32((int)span));
        return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
    }
    return signs64(_mm256_cmpgt_epi64(_mm256_sub_epi64(lanes, broadcast(low)), broadcast(span)));
}

SPECIALISED uint64_t block_in_range(const void *values, size_t width, UInt128 low, UInt128 span) {
    uint64_t outside = 0;
    if (width == 16)
        for (size_t row = 0; row < 64; row += 4)
            outside |= four_wide_outside((const UInt128 *)values + row, low, span) << row;
    else
        for (size_t vector = 0; vector < 2 * width; vector++)
            outside |= lanes_outside(load(values, vector), width, (uint64_t)low, (uint64_t)span)
                       << (vector * 32 / width);
    return ~outside;
}

SPECIALISED uint64_t block_floats_in_range(const double *values, double low, double high) {
    uint64_t bits = 0;
    for (size_t row = 0; row < 64; row += 4) {
        __m256d lanes = _mm256_loadu_pd(values + row);
        __m256d inside = _mm256_and_pd(_mm256_cmp_pd(lanes, _mm256_set1_pd(low), _CMP_GE_OQ),
                                       _mm256_cmp_pd(lanes, _mm256_set1_pd(high), _CMP_LE_OQ));
        bits |= (uint64_t)_mm256_movemask_pd(inside) << row;
    }
    return bits;
}

SPECIALISED uint64_t block_compare_words(const int64_t *a, const int64_t *b, bool equal) {
    uint64_t bits = 0;
    for (size_t vector = 0; vector < 16; vector++) {
        __m256i x = load(a, vector);
        __m256i y = load(b, vector);
        bits |= signs64(equal ? _mm256_cmpeq_epi64(x, y) : _mm256_cmpgt_epi64(y, x)) << 4 * vector;
    }
    return bits;
}

SPECIALISED uint64_t block_narrow(const int64_t *limbs, int64_t *out) {
    __m256i bits = _mm256_setzero_si256();
    __m256i lost = bits;
    for (size_t row = 0; row < 64; row += 4, limbs += 8) {
        __m256i bottom = _mm256_unpacklo_epi64(load(limbs, 0), load(limbs, 1));
        __m256i top = _mm256_unpackhi_epi64(load(limbs, 0), load(limbs, 1));
        __m256i sign = _mm256_cmpgt_epi64(_mm256_setzero_si256(), bottom);
        bits = _mm256_or_si256(bits, _mm256_xor_si256(bottom, sign));
        lost = _mm256_or_si256(lost, _mm256_xor_si256(top, sign));
        _mm256_storeu_si256((__m256i *)(out + row), in_row_order(bottom));
    }
    if (!_mm256_testz_si256(lost, lost)) return UINT64_MAX;
    __m128i half = _mm_or_si128(_mm256_castsi256_si128(bits), _mm256_extracti128_si256(bits, 1));
    return (uint64_t)(_mm_cvtsi128_si64(half) | _mm_extract_epi64(half, 1));
}

#define TABLE ROW_AVX2
#include "kernel/row_loops.inc"
