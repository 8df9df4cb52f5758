/* Every level of the row kernels against the portable one, on buffers with no padding. */
#include <stdlib.h>

#include "support/check.h"
#include "support/levels.h"

enum { MOST_ROWS = 300, ROUNDS = 3000 };

typedef struct Inputs {
    size_t rows;
    int64_t *a; /* `rows` values of `width` bytes */
    int64_t *b;
    size_t width;
    int64_t scalars[4];
    uint64_t active[5];
} Inputs;

typedef struct Outputs {
    uint64_t bounds[2];
    int64_t words[6][MOST_ROWS];
    double floats[13][MOST_ROWS];
    uint64_t bitmaps[5][5];
} Outputs;

static int64_t hard_word(Random *random) {
    static const int64_t edges[] = {0, -1, INT64_MIN, INT64_C(0x7FF) << 52, -(INT64_C(1) << 52)};
    uint64_t near = (uint64_t)edges[random_below(random, COUNT_OF(edges))];
    if (random_below(random, 2)) return (int64_t)(near + random_below(random, 3) - 1);
    uint64_t shift = random_below(random, 64);
    return (int64_t)random_next(random) >> shift;
}

/* Wide values are mostly words, so that narrowing both succeeds and fails. */
static int64_t *random_values(Random *random, size_t rows, size_t width) {
    int64_t limbs[4 * MOST_ROWS];
    uint64_t odds = random_below(random, 2) ? 2 : 500;
    uint64_t shift = random_below(random, 2) ? random_below(random, 64) : 0;
    for (size_t i = 0; i < COUNT_OF(limbs); i++) {
        bool extends = width > 8 && i % (width / 8) && random_below(random, odds);
        limbs[i] = extends ? limbs[i - 1] >> 63 : hard_word(random) >> shift;
    }
    void *values = malloc(size_max(rows * width, 1));
    assert_non_null(values);
    return memcpy(values, limbs, rows * width);
}

static void run_on_words(const RowKernels *kernels, const Inputs *in, Outputs *out) {
    const double *x = (const double *)in->a;
    const double *y = (const double *)in->b;
    kernels->affine(in->a, in->scalars[0], in->scalars[1], in->rows, out->words[2]);
    kernels->combine(in->a, in->scalars[0], in->b, in->scalars[1], in->rows, out->words[3]);
    kernels->multiply(in->a, in->b, in->rows, out->words[4]);
    kernels->floats_to_keys(x, in->rows, out->words[5]);
    kernels->words_to_floats(in->a, in->rows % 2 ? 1 : 100, in->rows, out->floats[12]);
    for (int i = 0; i < 12 && in->rows; i++)
        kernels->float_arithmetic((FloatOperation)(i / 3), x, y, (ConstantSide)(i % 3), in->rows,
                                  out->floats[i]);
    kernels->floats_in_range(x, double_from_bits((uint64_t)in->scalars[2]),
                             double_from_bits((uint64_t)in->scalars[3]), in->rows, out->bitmaps[2]);
    kernels->compare_words(in->a, in->b, true, in->rows, out->bitmaps[3]);
    kernels->compare_words(in->a, in->b, false, in->rows, out->bitmaps[4]);
}

static void run_all(CpuLevel level, const Inputs *in, Outputs *out) {
    RowKernels kernels = kernels_at(level).row;
    memset(out, 0, sizeof *out);
    out->bounds[0] = kernels.to_words(in->a, in->width, true, in->rows, out->words[0]);
    if (in->width <= 8)
        out->bounds[1] = kernels.to_words(in->a, in->width, false, in->rows, out->words[1]);
    UInt128 range[2];
    memcpy(range, in->scalars, sizeof range);
    for (size_t i = 0; i < 2 && in->width <= 16; i++)
        kernels.in_range(in->a, in->width, range[0], range[1], i ? in->active : NULL, in->rows,
                         out->bitmaps[i]);
    if (in->width == 8) run_on_words(&kernels, in, out);
}

static void levels_agree(void **state) {
    (void)state;
    static Outputs expected;
    static Outputs found;
    Random random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        Inputs in = {.rows = random_below(&random, MOST_ROWS), .width = (size_t)1 << round % 6};
        in.a = random_values(&random, in.rows, in.width);
        in.b = random_values(&random, in.rows, in.width);
        for (size_t i = 0; i < COUNT_OF(in.scalars); i++)
            in.scalars[i] = hard_word(&random);
        for (size_t i = 0; i < COUNT_OF(in.active); i++)
            in.active[i] = random_below(&random, 2);
        run_all(CPU_SCALAR, &in, &expected);
        for (CpuLevel level = next_level(CPU_SCALAR); level < CPU_LEVEL_COUNT;
             level = next_level(level)) {
            run_all(level, &in, &found);
            assert_memory_equal(&expected, &found, sizeof found);
        }
        free(in.a);
        free(in.b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(levels_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
