/* What csv_split.inc needs of AVX-512, but for `list_bits`. */
#ifndef TOTUM_KERNEL_CSV_AVX512_H
#define TOTUM_KERNEL_CSV_AVX512_H

#include <immintrin.h>

#include "kernel/csv.h"

typedef __m512i Block;

static inline Block load_block(const char *bytes) {
    return _mm512_loadu_si512(bytes);
}

static inline uint64_t high_bits(Block block) {
    return _mm512_movepi8_mask(block);
}

static inline uint64_t equal_bits(Block block, char byte) {
    return _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte));
}

#endif
