#include "kernel/byte_places.h"
#include "kernel/csv_avx512.h"

/* One compression of bytes lists a whole block, and its first 16 are usually all. */
static inline void list_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    __m512i places = byte_places();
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
