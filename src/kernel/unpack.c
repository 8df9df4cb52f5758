#include "kernel/unpack.inc"

static void bits(const uint8_t *bytes, size_t width, size_t first, size_t count, uint32_t *out) {
    uint64_t mask = (UINT64_C(1) << width) - 1;
    for (size_t i = 0, bit = first * width; i < count; i++, bit += width) {
        uint64_t word;
        memcpy(&word, bytes + bit / 8, sizeof word);
        out[i] = (uint32_t)(word >> bit % 8 & mask);
    }
}

const UnpackKernels UNPACK_PORTABLE = {bits,        highest,    look_up_each,
                                       spread_each, interleave, unpack_snappy};
