#include "kernel/csv_avx512.h"

/* One compression of bytes lists a whole block, and its first 16 are usually all. */
static inline void list_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    __m512i places = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                      0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                      0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i listed = _mm512_mask_compress_epi8(places, bits, places);
    int left = __builtin_popcountll(bits);
    do {
        __m512i some = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(listed));
        _mm512_storeu_si512(out, _mm512_add_epi32(some, _mm512_set1_epi32((int)base)));
        listed = _mm512_alignr_epi32(listed, listed, 4);
        out += 16;
    } while ((left -= 16) > 0);
}

#include "kernel/csv_split.inc"

void csv_split_with_vbmi2(CsvKernels *kernels) {
    kernels->skim = skim;
    kernels->split = split;
}
