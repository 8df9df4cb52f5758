/* Values are left to the portable loops: a vector would hold only two cells. */
#include "kernel/csv.h"
#include "kernel/simd.h"

typedef uint8x16x4_t Block;

static inline Block load_block(const char *bytes) {
    const uint8_t *at = (const uint8_t *)bytes;
    return (Block){{vld1q_u8(at), vld1q_u8(at + 16), vld1q_u8(at + 32), vld1q_u8(at + 48)}};
}

static inline uint64_t high_bits(Block block) {
    for (int i = 0; i < 4; i++)
        block.val[i] = vcltzq_s8((int8x16_t)block.val[i]);
    return byte_mask_bits(block);
}

static inline uint64_t equal_bits(Block block, char byte) {
    for (int i = 0; i < 4; i++)
        block.val[i] = vceqq_u8(block.val[i], vdupq_n_u8((uint8_t)byte));
    return byte_mask_bits(block);
}

#include "kernel/csv_list_bits.inc"
#include "kernel/csv_split.inc"

void csv_split_with_neon(CsvKernels *kernels) {
    kernels->skim = skim;
    kernels->split = split;
}
