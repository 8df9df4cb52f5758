#include <immintrin.h>

#include "kernel/csv.h"

typedef struct Block {
    __m256i low;
    __m256i high;
} Block;

static inline Block load_block(const char *bytes) {
    return (Block){_mm256_loadu_si256((const __m256i *)bytes),
                   _mm256_loadu_si256((const __m256i *)(bytes + 32))};
}

static inline uint64_t high_bits(Block block) {
    return (uint32_t)_mm256_movemask_epi8(block.low) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(block.high) << 32;
}

static inline uint64_t equal_bits(Block block, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return high_bits(
        (Block){_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted)});
}

#include "kernel/csv_lanes.inc"
#include "kernel/csv_list_bits.inc"
#include "kernel/csv_split.inc"

const CsvKernels CSV_AVX2 = {skim,          split, texts, decimals_in_lanes, floats_in_lanes,
                             dates_in_lanes};
