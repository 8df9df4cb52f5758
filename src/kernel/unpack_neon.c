#include <arm_neon.h>

#include "kernel/unpack.h"

/* Up to this width a number lies within four bytes, wherever it starts. */
enum { WIDEST_IN_LANE = 25 };

/* Where four neighbouring numbers lie. */
typedef struct Four {
    size_t first_byte;
    uint8x16_t places; /* of each one's four bytes, from there */
    int32x4_t shifts;  /* negative, for a shift to the right */
} Four;

static inline Four four_from(size_t bit, size_t width) {
    uint32x4_t starts = (uint32x4_t){0, 1, 2, 3} * (uint32_t)width + (uint32_t)(bit % 8);
    return (Four){bit / 8, (uint8x16_t)((starts >> 3) * 0x01010101 + 0x03020100),
                  -(int32x4_t)(starts & 7)};
}

static inline uint32x4_t unpack_four(const uint8_t *bytes, Four four, uint32_t mask) {
    uint8x16_t lanes = vqtbl1q_u8(vld1q_u8(bytes + four.first_byte), four.places);
    return vshlq_u32((uint32x4_t)lanes, four.shifts) & mask;
}

/* Eight numbers fill whole bytes, so each lane finds its own in the same places every time. */
void unpack_bits_neon(const uint8_t *bytes, size_t width, size_t first, size_t count,
                      uint32_t *out) {
    if (width > WIDEST_IN_LANE) {
        UNPACK_PORTABLE.bits(bytes, width, first, count, out);
        return;
    }
    Four front = four_from(first * width, width);
    Four back = four_from((first + 4) * width, width);
    uint32_t mask = (UINT32_C(1) << width) - 1;
    for (size_t i = 0; i < count; i += 8, bytes += width) {
        vst1q_u32(out + i, unpack_four(bytes, front, mask));
        vst1q_u32(out + i + 4, unpack_four(bytes, back, mask));
    }
}
