/* The part of simd.h for levels whose masks are vectors, with all ones for true. */

static inline Words words_keep(WordMask mask, Words words) {
    return mask & words;
}

static inline SignedWords words_max(SignedWords a, SignedWords b) {
    return (SignedWords)words_choose((WordMask)(a > b), (Words)a, (Words)b);
}

static inline WordMask words_equal(Words a, Words b) {
    return (WordMask)(a == b);
}

static inline WordMask doubles_equal(Doubles a, Doubles b) {
    return (WordMask)(a == b);
}
