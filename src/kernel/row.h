/* The loops of row-level expressions. Nothing is read past the last row. A "word" is an int64, and
 * arithmetic on words wraps: callers rule overflow out beforehand, from magnitudes. */
#ifndef TOTUM_KERNEL_ROW_H
#define TOTUM_KERNEL_ROW_H

#include "base/bitmap.h"
#include "base/wide.h"
#include "kernel/cpu.h"

typedef enum FloatOperation {
    FLOAT_ADD,
    FLOAT_SUBTRACT,
    FLOAT_MULTIPLY,
    FLOAT_DIVIDE
} FloatOperation;

/* Which side of an operation, if any, is one value for all rows. */
typedef enum ConstantSide { CONSTANT_NONE, CONSTANT_LEFT, CONSTANT_RIGHT } ConstantSide;

#define NOT_WORDS UINT64_MAX

typedef struct RowKernels {
    /* Turns integers of 1 to 32 bytes (unsigned ones of up to 8) into words. Returns a bound that
     * no magnitude exceeds, or NOT_WORDS if some value is no word. Width 8 writes nothing. */
    uint64_t (*to_words)(const void *values, size_t width, bool is_signed, size_t rows,
                         int64_t *out);

    /* a * factor + addend; a * a_factor + b * b_factor; a * b. */
    void (*affine)(const int64_t *a, int64_t factor, int64_t addend, size_t rows, int64_t *out);
    void (*combine)(const int64_t *a, int64_t a_factor, const int64_t *b, int64_t b_factor,
                    size_t rows, int64_t *out);
    void (*multiply)(const int64_t *a, const int64_t *b, size_t rows, int64_t *out);

    /* (double)a / divisor. */
    void (*words_to_floats)(const int64_t *a, double divisor, size_t rows, double *out);

    /* Every NaN that comes out is the canonical one. */
    void (*float_arithmetic)(FloatOperation operation, const double *a, const double *b,
                             ConstantSide constant, size_t rows, double *out);

    /* Words that order as the floats do in comparisons: one zero, and one NaN above the rest. */
    void (*floats_to_keys)(const double *a, size_t rows, int64_t *out);

    /* The rest write bitmaps. */

    /* low <= value <= low + span, in wrapping arithmetic of `width` (1 to 16) bytes, and so for
     * signed and unsigned values alike. Where a word of `active` (which may be NULL) is zero, that
     * of `out` is too, and its values are not read. */
    void (*in_range)(const void *values, size_t width, UInt128 low, UInt128 span,
                     const uint64_t *active, size_t rows, uint64_t *out);

    /* low <= value <= high, which no NaN is. */
    void (*floats_in_range)(const double *values, double low, double high, size_t rows,
                            uint64_t *out);

    /* a == b if `equal`, else a < b. */
    void (*compare_words)(const int64_t *a, const int64_t *b, bool equal, size_t rows,
                          uint64_t *out);
} RowKernels;

extern const RowKernels ROW_PORTABLE, ROW_AVX2, ROW_AVX512, ROW_NEON;

#endif
