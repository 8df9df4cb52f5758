/* `bits` for AVX2 and AVX-512. */
#include "kernel/simd.h"

static inline Native ints_at(Native ints, Ints places) {
#ifdef __AVX512F__
    return _mm512_permutexvar_epi32((Native)places, ints);
#else
    return _mm256_permutevar8x32_epi32(ints, (Native)places);
#endif
}

/* A vector's numbers fill whole bytes, so each lane finds its own in the same two ints every time.
 */
static void bits(const uint8_t *bytes, size_t width, size_t first, size_t count, uint32_t *out) {
    Ints lanes;
    for (int i = 0; i < INTS; i++)
        lanes[i] = i;
    Ints starts = (Ints)NATIVE(mullo_epi16)((Native)lanes, NATIVE(set1_epi32)((int)width)) +
                  (int)(first * width % 8);
    Ints low = starts >> 5;
    Ints right = starts & 31;
    int32_t mask = (int32_t)((UINT64_C(1) << width) - 1);
    bytes += first * width / 8;
    for (size_t i = 0; i < count; i += INTS, bytes += INTS / 8 * width) {
        Native ints = (Native) * (const Ints *)bytes;
        Ints front = (Ints)NATIVE(srlv_epi32)(ints_at(ints, low), (Native)right);
        Ints back = (Ints)NATIVE(sllv_epi32)(ints_at(ints, low + 1), (Native)(32 - right));
        *(Ints *)(out + i) = (front | back) & mask;
    }
}
