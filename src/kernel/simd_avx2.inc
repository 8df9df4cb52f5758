/* The part of simd.h for AVX2. */

typedef Words WordMask;

typedef __m256i Native;
#define NATIVE(name) _mm256_##name
#define LOAD_QUARTER(at) _mm_loadl_epi64((const __m128i *)(at))
#define LOAD_HALF(at) _mm_loadu_si128((const __m128i *)(at))
#define LOAD_FLOATS(at) _mm_loadu_ps(at)
#define EVEN_WORDS 0, 2, 4, 6
#define ODD_WORDS 1, 3, 5, 7

static inline WordMask mask_from_bits(uint64_t bits) {
#define BIT(n, k) (0 - (uint64_t)((n) >> (k)&1))
#define MASK(n) \
    { BIT(n, 0), BIT(n, 1), BIT(n, 2), BIT(n, 3) }
#define MASKS(n) MASK(n), MASK((n) + 1), MASK((n) + 2), MASK((n) + 3)
    static _Alignas(32) const WordMask masks[16] = {MASKS(0), MASKS(4), MASKS(8), MASKS(12)};
#undef MASKS
#undef MASK
#undef BIT
    return masks[bits & 15];
}

static inline uint64_t mask_bits(WordMask mask) {
    return (uint64_t)_mm256_movemask_pd((__m256d)mask);
}

static inline Words words_choose(WordMask mask, Words yes, Words no) {
    return (Words)_mm256_blendv_pd((__m256d)no, (__m256d)yes, (__m256d)mask);
}

static inline Words words_load_some(WordMask mask, uintptr_t address) {
    return (Words)_mm256_maskload_epi64((const long long *)address, (__m256i)mask);
}

static inline Ints ints_choose(uint64_t bits, Ints yes, Ints no) {
    UnsignedInts signs = ((UnsignedInts){0} + (uint32_t)bits)
                         << (UnsignedInts){31, 30, 29, 28, 27, 26, 25, 24};
    return (Ints)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)signs);
}

static inline WordMask words_below(Words a, Words b) {
    return (WordMask)(a < b);
}

SPECIALISED Words words_insert_one(Words words, int index, const void *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    words[index] = word;
    return words;
}

SPECIALISED Words words_insert_two(Words words, int index, const void *at) {
    return (Words)(index ? _mm256_inserti128_si256((__m256i)words, _mm_loadu_si128(at), 1)
                         : _mm256_inserti128_si256((__m256i)words, _mm_loadu_si128(at), 0));
}

static inline uint64_t ints_equal_bits(Ints a, Ints b) {
    return (uint64_t)_mm256_movemask_ps((__m256)(a == b));
}

static inline Doubles doubles_less(Doubles a, Doubles b) {
    return (Doubles)_mm256_fnmadd_pd((__m256d)b, _mm256_set1_pd(1), (__m256d)a);
}

/* Crossing between the halves is slow, so one swap serves both results. */
SPECIALISED Words words_prefix_sums(Words words, Words *total) {
    words += (Words)_mm256_slli_si256((__m256i)words, 8);
    __m256i own = _mm256_unpackhi_epi64((__m256i)words, (__m256i)words);
    __m256i other = _mm256_permute2x128_si256(own, own, 1);
    *total = (Words)own + (Words)other;
    return words + (Words)_mm256_blend_epi32(_mm256_setzero_si256(), other, 0xF0);
}

#include "kernel/simd_masks.inc"
#include "kernel/simd_x86.inc"
