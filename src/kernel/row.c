#include "kernel/row_scalar.h"

SPECIALISED uint64_t block_in_range(const void *values, size_t width, UInt128 low, UInt128 span) {
    return scalar_in_range(values, width, low, span, 64);
}

SPECIALISED uint64_t block_floats_in_range(const double *values, double low, double high) {
    return scalar_floats_in_range(values, low, high, 64);
}

SPECIALISED uint64_t block_compare_words(const int64_t *a, const int64_t *b, bool equal) {
    return scalar_compare_words(a, b, equal, 64);
}

SPECIALISED uint64_t block_narrow(const int64_t *limbs, int64_t *out) {
    return scalar_narrow(limbs, 2, 64, out);
}

#define TABLE ROW_PORTABLE
#include "kernel/row_loops.inc"
