/* Loops over one column of numbers: reducing it, or turning it into words that add or compare.
 * `validity` is a bitmap, or NULL for no nulls. */
#ifndef TOTUM_KERNEL_NUMBER_H
#define TOTUM_KERNEL_NUMBER_H

#include "base/wide.h"
#include "kernel/cpu.h"

typedef enum NumberKind {
    NUMBER_INT8,
    NUMBER_INT16,
    NUMBER_INT32,
    NUMBER_INT64,
    NUMBER_INT128,
    NUMBER_INT256,
    NUMBER_UINT8,
    NUMBER_UINT16,
    NUMBER_UINT32,
    NUMBER_UINT64,
    NUMBER_FLOAT16,
    NUMBER_FLOAT32,
    NUMBER_FLOAT64,
    NUMBER_BIT,
} NumberKind;

#define SIGN_BIT (UINT64_C(1) << 63)

/* What `widen` returns where a 128-bit or 256-bit value does not fit a word. */
#define TOO_WIDE UINT64_MAX

/* A window cuts a float into `parts` integers, each worth 2^PART_STEP of the next.
 *
 * With C = 1.5 * 2^(w + 52) and |x| <= 2^(w + 51), x + C lies between 2^(w + 52) and 2^(w + 53),
 * where floats are 2^w apart. So the addition rounds x to a multiple of 2^w, the difference of the
 * bit patterns of x + C and C is that multiple (at most 2^51), and what is left of x is exact and
 * at most 2^(w - 1), which is the bound for the next part. A float so large that x + C has another
 * exponent, or that leaves something after the last part, is a misfit; so are NaN and the
 * infinities. */
enum { PART_STEP = 52, MOST_PARTS = 4 };

typedef struct FloatWindow {
    int parts;                 /* from 2 to MOST_PARTS */
    double magics[MOST_PARTS]; /* C for each part, the highest first */
} FloatWindow;

/* Parts are at most 2^51, so this many of them add up to at most 2^61. */
enum { SPLIT_ROWS = 1024 };

/* Halves of 32-bit values are at most 2^16, so this many fit a 32-bit lane with room to spare. */
enum { SUM_ROWS = 1 << 16 };

/* A rank is a word whose unsigned order is the order wanted: an integer or a float's ordered bits,
 * xor `flip`. A null has rank 0, and a NaN `nan_rank`. */
typedef struct Ranking {
    bool is_float;
    uint64_t flip;
    uint64_t nan_rank;
} Ranking;

/* Lists that lie end to end: list i is from row starts[i] - starts[0] up to ends[i] - starts[0]. */
typedef struct Lists {
    const uint32_t *starts;
    const uint32_t *ends;
    size_t count; /* at least 1 */
} Lists;

typedef struct NumberKernels {
    size_t (*count_bits)(const uint64_t *bitmap, size_t rows);
    bool (*contains)(const uint64_t *words, size_t rows, uint64_t word);

    /* Writes each integer as an int64 (a uint64 as its bits), each float as a float64, and each
     * null as 0. For integers it returns the OR of `v < 0 ? ~v : v` over the words, or TOO_WIDE. */
    uint64_t (*widen)(NumberKind kind, const void *values, const uint64_t *validity, size_t rows,
                      int64_t *out);

    /* At most SUM_ROWS rows. The second adds up v ^ flip, unsigned, with v = 0 for a null. */
    int64_t (*sum_int32)(const int32_t *values, const uint64_t *validity, size_t rows);
    UInt128 (*sum_words)(const uint64_t *values, const uint64_t *validity, size_t rows,
                         uint64_t flip);

    /* At most SPLIT_ROWS rows. Both fill the bitmap `misfits`, say whether there are any, and count
     * them and nulls as 0. The first gives MOST_PARTS sums, the second a column for each part. */
    bool (*sum_doubles)(const double *values, const uint64_t *validity, size_t rows,
                        const FloatWindow *window, int64_t *sums, uint64_t *misfits);
    bool (*split_doubles)(const double *values, const uint64_t *validity, size_t rows,
                          const FloatWindow *window, int64_t *const *parts, uint64_t *misfits);

    /* The total of each list, wrapping. The first returns the OR of `v < 0 ? ~v : v`. The second
     * takes a window of two parts, gives a column for each, and returns false at a misfit. */
    uint64_t (*sum_word_lists)(const int64_t *values, const uint64_t *validity, Lists lists,
                               int64_t *totals);
    bool (*sum_double_lists)(const double *values, const uint64_t *validity, Lists lists,
                             const FloatWindow *window, int64_t *const *totals);

    /* The largest v ^ flip, or INT32_MIN where there is none. */
    int32_t (*top_int32)(const int32_t *values, const uint64_t *validity, size_t rows,
                         int32_t flip);
    uint64_t (*top_rank)(const uint64_t *words, const uint64_t *validity, size_t rows,
                         const Ranking *ranking);
    void (*rank)(const uint64_t *words, const uint64_t *validity, size_t rows,
                 const Ranking *ranking, uint64_t *out);
} NumberKernels;

extern const NumberKernels NUMBER_PORTABLE, NUMBER_AVX2, NUMBER_AVX512, NUMBER_NEON;

#endif
