#include <immintrin.h>

#include "kernel/unpack.inc"

/* Eight numbers fill whole bytes, so each lane finds its own in the same two words every time. */
static void bits(const uint8_t *bytes, size_t width, size_t first, size_t count, uint32_t *out) {
    __m256i starts = _mm256_add_epi32(_mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                                         _mm256_set1_epi32((int)width)),
                                      _mm256_set1_epi32((int)(first * width % 8)));
    __m256i low = _mm256_srli_epi32(starts, 5);
    __m256i high = _mm256_add_epi32(low, _mm256_set1_epi32(1));
    __m256i right = _mm256_and_si256(starts, _mm256_set1_epi32(31));
    __m256i left = _mm256_sub_epi32(_mm256_set1_epi32(32), right);
    __m256i mask = _mm256_set1_epi32((int)((UINT64_C(1) << width) - 1));
    bytes += first * width / 8;
    for (size_t i = 0; i < count; i += 8, bytes += width) {
        __m256i words = _mm256_loadu_si256((const __m256i *)bytes);
        __m256i numbers =
            _mm256_or_si256(_mm256_srlv_epi32(_mm256_permutevar8x32_epi32(words, low), right),
                            _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(words, high), left));
        _mm256_storeu_si256((__m256i *)(out + i), _mm256_and_si256(numbers, mask));
    }
}

const UnpackKernels UNPACK_AVX2 = {bits,        highest,    look_up_each,
                                   spread_each, interleave, unpack_snappy};
