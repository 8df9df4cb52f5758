/* The part of simd.h for AVX-512. */

typedef __mmask8 WordMask;

typedef __m512i Native;
#define NATIVE(name) _mm512_##name
#define LOAD_QUARTER(at) _mm_loadu_si128((const __m128i *)(at))
#define LOAD_HALF(at) _mm256_loadu_si256((const __m256i *)(at))
#define LOAD_FLOATS(at) _mm256_loadu_ps(at)
#define EVEN_WORDS 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_WORDS 1, 3, 5, 7, 9, 11, 13, 15

static inline WordMask mask_from_bits(uint64_t bits) {
    return (WordMask)bits;
}

static inline uint64_t mask_bits(WordMask mask) {
    return mask;
}

static inline Words words_choose(WordMask mask, Words yes, Words no) {
    return (Words)_mm512_mask_blend_epi64(mask, (__m512i)no, (__m512i)yes);
}

static inline Words words_load_some(WordMask mask, uintptr_t address) {
    return (Words)_mm512_maskz_loadu_epi64(mask, (const void *)address);
}

/* Keeps the compiler from folding a load into the masked move that follows it. Zen 5 does not
 * prefetch for masked loads, which makes a loop of them three times as slow. */
static inline __m512i in_register(__m512i vector) {
    __asm__("" : "+v"(vector));
    return vector;
}

static inline Words words_keep(WordMask mask, Words words) {
    return (Words)_mm512_maskz_mov_epi64(mask, in_register((__m512i)words));
}

static inline Ints ints_choose(uint64_t bits, Ints yes, Ints no) {
    return (Ints)_mm512_mask_blend_epi32((__mmask16)bits, (__m512i)no, in_register((__m512i)yes));
}

static inline SignedWords words_max(SignedWords a, SignedWords b) {
    return (SignedWords)_mm512_max_epi64((__m512i)a, (__m512i)b);
}

static inline WordMask words_equal(Words a, Words b) {
    return _mm512_cmpeq_epi64_mask((__m512i)a, (__m512i)b);
}

static inline WordMask words_below(Words a, Words b) {
    return _mm512_cmplt_epu64_mask((__m512i)a, (__m512i)b);
}

/* These load a word, or a pair of them, into the place of that size which `index` names. */

SPECIALISED Words words_insert_one(Words words, int index, const void *at) {
    return (Words)_mm512_mask_broadcastq_epi64((__m512i)words, (__mmask8)(1 << index),
                                               _mm_loadu_si64(at));
}

SPECIALISED Words words_insert_two(Words words, int index, const void *at) {
    return (Words)_mm512_mask_broadcast_i32x4((__m512i)words, (__mmask16)(15 << 4 * index),
                                              _mm_loadu_si128(at));
}

static inline uint64_t ints_equal_bits(Ints a, Ints b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

static inline WordMask doubles_equal(Doubles a, Doubles b) {
    return _mm512_cmp_pd_mask((__m512d)a, (__m512d)b, _CMP_EQ_OQ);
}

/* a - b, done as -(b * 1) + a: the same bits, on the multiplier, which would else stand idle. */
static inline Doubles doubles_less(Doubles a, Doubles b) {
    return (Doubles)_mm512_fnmadd_pd((__m512d)b, _mm512_set1_pd(1), (__m512d)a);
}

SPECIALISED Words words_prefix_sums(Words words, Words *total) {
    Words zero = {0};
    words += (Words)_mm512_alignr_epi64((__m512i)words, (__m512i)zero, 7);
    words += (Words)_mm512_alignr_epi64((__m512i)words, (__m512i)zero, 6);
    words += (Words)_mm512_alignr_epi64((__m512i)words, (__m512i)zero, 4);
    *total = __builtin_shufflevector(words, words, 7, 7, 7, 7, 7, 7, 7, 7);
    return words;
}

#include "kernel/simd_x86.inc"
