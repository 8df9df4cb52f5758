#include "kernel/simd.h"

/* `list_bits` for levels that cannot compress a vector. Eight at a time, whether or not they exist:
 * a loop of varying length is mispredicted. */
static inline void list_bits(uint64_t bits, uint32_t base, uint32_t *out) {
    do {
        for (int i = 0; i < 8; i++) {
            *out++ = base + (uint32_t)word_lowest_bit(bits);
            bits &= bits - 1;
        }
    } while (bits);
}
