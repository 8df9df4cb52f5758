/* The part of simd.h that AVX2 and AVX-512 spell alike. */

SPECIALISED Words words_from_shorts(const void *at, bool is_signed) {
    return (Words)(is_signed ? NATIVE(cvtepi16_epi64)(LOAD_QUARTER(at))
                             : NATIVE(cvtepu16_epi64)(LOAD_QUARTER(at)));
}

SPECIALISED Words words_from_ints(const void *at, bool is_signed) {
    return (Words)(is_signed ? NATIVE(cvtepi32_epi64)(LOAD_HALF(at))
                             : NATIVE(cvtepu32_epi64)(LOAD_HALF(at)));
}

SPECIALISED Doubles doubles_from_floats(const void *at) {
    return (Doubles)NATIVE(cvtps_pd)(LOAD_FLOATS(at));
}

static inline uint64_t word_lowest_bit(uint64_t word) {
    return _tzcnt_u64(word);
}

static inline Piece piece_first_to_last(Piece piece) {
    return (Piece)_mm_slli_si128((__m128i)piece, 15);
}

static inline uint64_t word_low_bytes(uint64_t word, size_t count) {
    return _bzhi_u64(word, (unsigned)count * 8);
}

/* The product of the low 32 bits of each. */
static inline Words words_multiply_halves(Words a, Words b) {
    return (Words)NATIVE(mul_epu32)((Native)a, (Native)b);
}

static inline Ints ints_max(Ints a, Ints b) {
    return (Ints)NATIVE(max_epi32)((Native)a, (Native)b);
}

/* Looks each half of a byte up in a table of sixteen counts. */
static inline Words words_count_bits(Words words) {
    Words table;
    for (int i = 0; i < WORDS; i++)
        table[i] = i % 2 ? 0x0403030203020201 : 0x0302020102010100;
    uint64_t halves = 0x0F0F0F0F0F0F0F0F;
    Words counts = (Words)NATIVE(shuffle_epi8)((Native)table, (Native)(words & halves)) +
                   (Words)NATIVE(shuffle_epi8)((Native)table, (Native)(words >> 4 & halves));
    return (Words)NATIVE(sad_epu8)((Native)counts, (Native){0});
}
