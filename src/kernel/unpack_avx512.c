#include <immintrin.h>

#include "kernel/unpack.inc"

/* 16 numbers fill whole bytes, so each lane finds its own in the same two words every time. */
static void bits(const uint8_t *bytes, size_t width, size_t first, size_t count, uint32_t *out) {
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i starts = _mm512_add_epi32(_mm512_mullo_epi16(lanes, _mm512_set1_epi32((int)width)),
                                      _mm512_set1_epi32((int)(first * width % 8)));
    __m512i low = _mm512_srli_epi32(starts, 5);
    __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(1));
    __m512i right = _mm512_and_si512(starts, _mm512_set1_epi32(31));
    __m512i left = _mm512_sub_epi32(_mm512_set1_epi32(32), right);
    __m512i mask = _mm512_set1_epi32((int)((UINT64_C(1) << width) - 1));
    bytes += first * width / 8;
    for (size_t i = 0; i < count; i += 16, bytes += 2 * width) {
        __m512i words = _mm512_loadu_si512(bytes);
        __m512i numbers =
            _mm512_or_si512(_mm512_srlv_epi32(_mm512_permutexvar_epi32(low, words), right),
                            _mm512_sllv_epi32(_mm512_permutexvar_epi32(high, words), left));
        _mm512_storeu_si512(out + i, _mm512_and_si512(numbers, mask));
    }
}

/* A dictionary of up to four vectors stays in registers. */
SPECIALISED void look_up_few(const char *values, size_t size, size_t width, const uint32_t *codes,
                             size_t count, char *out) {
    __m512i parts[4];
    for (size_t i = 0; i < 4; i++)
        parts[i] = _mm512_loadu_si512(values + (64 * i < size ? 64 * i : 0));
    for (size_t i = 0; i < count; i += 64 / width) {
        __m512i found;
        if (width == 4) {
            __m512i places = _mm512_loadu_si512(codes + i);
            found = _mm512_mask_blend_epi32(_mm512_test_epi32_mask(places, _mm512_set1_epi32(32)),
                                            _mm512_permutex2var_epi32(parts[0], places, parts[1]),
                                            _mm512_permutex2var_epi32(parts[2], places, parts[3]));
        } else {
            __m512i places =
                _mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)(codes + i)));
            found = _mm512_mask_blend_epi64(_mm512_test_epi64_mask(places, _mm512_set1_epi64(16)),
                                            _mm512_permutex2var_epi64(parts[0], places, parts[1]),
                                            _mm512_permutex2var_epi64(parts[2], places, parts[3]));
        }
        _mm512_storeu_si512(out + i * width, found);
    }
}

static void look_up(const void *values, size_t value_count, size_t width, const uint32_t *codes,
                    size_t count, void *out) {
    size_t size = value_count * width;
    if (size <= 256 && width == 4)
        look_up_few(values, size, 4, codes, count, out);
    else if (size <= 256 && width == 8)
        look_up_few(values, size, 8, codes, count, out);
    else
        look_up_each(values, value_count, width, codes, count, out);
}

SPECIALISED void expand(const char *values, size_t width, const uint64_t *validity, size_t rows,
                        char *out) {
    size_t step = 64 / width;
    for (size_t row = 0; row < rows; row += step) {
        unsigned valid = (unsigned)(validity[row / 64] >> row % 64) & ((1U << step) - 1);
        __m512i next = _mm512_loadu_si512(values);
        _mm512_storeu_si512(out + row * width,
                            width == 4 ? _mm512_maskz_expand_epi32((__mmask16)valid, next)
                                       : _mm512_maskz_expand_epi64((__mmask8)valid, next));
        values += (size_t)__builtin_popcount(valid) * width;
    }
}

static void spread(const void *values, size_t width, const uint64_t *validity, size_t rows,
                   void *out) {
    if (width == 4)
        expand(values, 4, validity, rows, out);
    else if (width == 8)
        expand(values, 8, validity, rows, out);
    else
        spread_each(values, width, validity, rows, out);
}

const UnpackKernels UNPACK_AVX512 = {bits, highest, look_up, spread, interleave, unpack_snappy};
