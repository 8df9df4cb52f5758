/* What the VBMI2 loops permute, expand and compress by. */
#ifndef TOTUM_KERNEL_BYTE_PLACES_H
#define TOTUM_KERNEL_BYTE_PLACES_H

#include <immintrin.h>

/* Each byte holds its own place, from 0 to 63. */
static inline __m512i byte_places(void) {
    return _mm512_setr_epi64(0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110,
                             0x1F1E1D1C1B1A1918, 0x2726252423222120, 0x2F2E2D2C2B2A2928,
                             0x3736353433323130, 0x3F3E3D3C3B3A3938);
}

#endif
