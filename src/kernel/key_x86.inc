/* What key.inc needs, for AVX2 and AVX-512. */
#include "kernel/key.h"
#include "kernel/simd.h"

SPECIALISED Words halves_product(Words words) {
    return words_multiply_halves(words, words >> 32);
}

SPECIALISED size_t hash_some(size_t words, KeyHasher hasher, const uint64_t *keys, size_t rows,
                             unsigned shift, uint64_t *out) {
    if (words > 2) return 0;
    Words seeds;
    for (size_t i = 0; i < WORDS; i++)
        seeds[i] = hasher.seeds[i % words];
    size_t row = 0;
#pragma GCC unroll 2
    for (; row + WORDS <= rows; row += WORDS) {
        const Words *some = (const Words *)(keys + row * words);
        Words sums = halves_product(some[0] ^ seeds);
        if (words == 2) {
            Words later = halves_product(some[1] ^ seeds);
            sums = __builtin_shufflevector(sums, later, EVEN_WORDS) +
                   __builtin_shufflevector(sums, later, ODD_WORDS);
        }
        *(Words *)(out + row) = (sums ^ sums >> 32) * hasher.finisher >> words_of(shift);
    }
    return row;
}

SPECIALISED __m256 two_windows(KeyIndex index, const uint64_t *hashes) {
    return _mm256_loadu2_m128((const float *)(index.slots + (hashes[4] >> index.shift)),
                              (const float *)(index.slots + (hashes[0] >> index.shift)));
}

/* The windows are transposed. */
SPECIALISED void tag_eight(KeyIndex index, const uint64_t *eight, uint32_t *ids) {
    __m256i mask = _mm256_set1_epi32((int)index.mask);
    __m256 lows = _mm256_shuffle_ps(
        _mm256_loadu2_m128((const float *)(eight + 4), (const float *)eight),
        _mm256_loadu2_m128((const float *)(eight + 6), (const float *)(eight + 2)), 0x88);
    __m256i tags = _mm256_andnot_si256(mask, (__m256i)lows);
    __m256 a = two_windows(index, eight);
    __m256 b = two_windows(index, eight + 1);
    __m256 c = two_windows(index, eight + 2);
    __m256 d = two_windows(index, eight + 3);
    __m256 fronts[2] = {_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)};
    __m256 backs[2] = {_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)};
    __m256i least = _mm256_min_epu32(
        _mm256_min_epu32((__m256i)_mm256_shuffle_ps(fronts[0], fronts[1], 0x44) ^ tags,
                         (__m256i)_mm256_shuffle_ps(fronts[0], fronts[1], 0xEE) ^ tags),
        _mm256_min_epu32((__m256i)_mm256_shuffle_ps(backs[0], backs[1], 0x44) ^ tags,
                         (__m256i)_mm256_shuffle_ps(backs[0], backs[1], 0xEE) ^ tags));
    _mm256_storeu_si256((__m256i *)(ids), least & _mm256_cmpeq_epi32(least & mask, least));
}

#include "kernel/key.inc"
