#include "kernel/csv_avx512.h"

static inline void list_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i positions = _mm512_add_epi32(lanes, _mm512_set1_epi32((int)base));
    for (int i = 0; i < 4; i++, bits >>= 16) {
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi32((__mmask16)bits, positions));
        out += __builtin_popcount((uint16_t)bits);
        positions = _mm512_add_epi32(positions, _mm512_set1_epi32(16));
    }
}

#include "kernel/csv_lanes.inc"
#include "kernel/csv_split.inc"

const CsvKernels CSV_AVX512 = {skim,          split, texts, decimals_in_lanes, floats_in_lanes,
                               dates_in_lanes};
