#include <immintrin.h>

#include "kernel/row_scalar.h"

SPECIALISED __m512i load(const void *values, size_t vector) {
    return _mm512_loadu_si512((const char *)values + 64 * vector);
}

SPECIALISED __m512i broadcast(uint64_t word) {
    return _mm512_set1_epi64((int64_t)word);
}

/* Limb 0 or 1 of eight 128-bit values. */
SPECIALISED __m512i load_limbs(const void *values, uint64_t limb) {
    __m512i places =
        _mm512_add_epi64(_mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), broadcast(limb));
    return _mm512_permutex2var_epi64(load(values, 0), places, load(values, 1));
}

SPECIALISED uint64_t eight_wide_inside(const void *values, UInt128 low, UInt128 span) {
    __m512i bottom = load_limbs(values, 0);
    __m512i top = _mm512_sub_epi64(load_limbs(values, 1), broadcast((uint64_t)(low >> 64)));
    __mmask8 borrow = _mm512_cmplt_epu64_mask(bottom, broadcast((uint64_t)low));
    top = _mm512_mask_sub_epi64(top, borrow, top, broadcast(1));
    bottom = _mm512_sub_epi64(bottom, broadcast((uint64_t)low));
    __m512i span_top = broadcast((uint64_t)(span >> 64));
    __mmask8 tie = _mm512_cmpeq_epu64_mask(top, span_top);
    return (uint64_t)_mm512_cmplt_epu64_mask(top, span_top) |
           _mm512_mask_cmple_epu64_mask(tie, bottom, broadcast((uint64_t)span));
}

/* A bit for each value of one vector. */
SPECIALISED uint64_t lanes_inside(__m512i lanes, size_t width, uint64_t low, uint64_t span) {
    if (width == 1)
        return _mm512_cmple_epu8_mask(_mm512_sub_epi8(lanes, _mm512_set1_epi8((char)low)),
                                      _mm512_set1_epi8((char)span));
    if (width == 2)
        return _mm512_cmple_epu16_mask(_mm512_sub_epi16(lanes, _mm512_set1_epi16((short)low)),
                                       _mm512_set1_epi16((short)span));
    if (width == 4)
        return _mm512_cmple_epu32_mask(_mm512_sub_epi32(lanes, _mm512_set1_epi32((int)low)),
                                       _mm512_set1_epi32((int)span));
    return _mm512_cmple_epu64_mask(_mm512_sub_epi64(lanes, broadcast(low)), broadcast(span));
}

SPECIALISED uint64_t block_in_range(const void *values, size_t width, UInt128 low, UInt128 span) {
    uint64_t bits = 0;
    if (width == 16)
        for (size_t row = 0; row < 64; row += 8)
            bits |= eight_wide_inside((const UInt128 *)values + row, low, span) << row;
    else
        for (size_t vector = 0; vector < width; vector++)
            bits |= lanes_inside(load(values, vector), width, (uint64_t)low, (uint64_t)span)
                    << (vector * 64 / width);
    return bits;
}

SPECIALISED uint64_t block_floats_in_range(const double *values, double low, double high) {
    uint64_t bits = 0;
    for (size_t row = 0; row < 64; row += 8) {
        __m512d lanes = _mm512_loadu_pd(values + row);
        __mmask8 above = _mm512_cmp_pd_mask(lanes, _mm512_set1_pd(low), _CMP_GE_OQ);
        bits |= (uint64_t)_mm512_mask_cmp_pd_mask(above, lanes, _mm512_set1_pd(high), _CMP_LE_OQ)
                << row;
    }
    return bits;
}

SPECIALISED uint64_t block_compare_words(const int64_t *a, const int64_t *b, bool equal) {
    uint64_t bits = 0;
    for (size_t vector = 0; vector < 8; vector++) {
        __m512i x = load(a, vector);
        __m512i y = load(b, vector);
        uint64_t lanes = equal ? _mm512_cmpeq_epi64_mask(x, y) : _mm512_cmplt_epi64_mask(x, y);
        bits |= lanes << 8 * vector;
    }
    return bits;
}

SPECIALISED uint64_t block_narrow(const int64_t *limbs, int64_t *out) {
    __m512i bits = _mm512_setzero_si512();
    __m512i lost = bits;
    for (size_t row = 0; row < 64; row += 8, limbs += 16) {
        __m512i bottom = load_limbs(limbs, 0);
        __m512i sign = _mm512_srai_epi64(bottom, 63);
        bits = _mm512_or_si512(bits, _mm512_xor_si512(bottom, sign));
        lost = _mm512_or_si512(lost, _mm512_xor_si512(load_limbs(limbs, 1), sign));
        _mm512_storeu_si512(out + row, bottom);
    }
    return _mm512_test_epi64_mask(lost, lost) ? UINT64_MAX : (uint64_t)_mm512_reduce_or_epi64(bits);
}

#define TABLE ROW_AVX512
#include "kernel/row_loops.inc"
