/* What the tests of the kernels share: lengths, patterns of nulls and hard words. */
#ifndef TOTUM_TESTS_KERNELS_H
#define TOTUM_TESTS_KERNELS_H

#include <stdlib.h>

#include "support/check.h"
#include "support/levels.h"

typedef enum Nulls { NO_NULLS, CLUSTERED_NULLS, SCATTERED_NULLS, ALL_NULLS, NULL_PATTERNS } Nulls;

typedef struct Trial {
    Kernels kernels;
    Random random;
    size_t rows;
    uint64_t *validity;
} Trial;

/* Of exactly this size, so that ASan sees any access past it. */
static inline void *noise(Random *random, size_t size) {
    unsigned char *bytes = malloc(size ? size : 1);
    if (!bytes) abort();
    for (size_t at = 0; at < size; at += 8)
        memcpy(bytes + at, &(uint64_t){random_next(random)}, size_min(8, size - at));
    return bytes;
}

static inline uint64_t hard_word(Random *random) {
    uint64_t power = UINT64_C(1) << random_below(random, 64);
    const uint64_t words[] = {0,     SIGN_BIT,  UINT64_C(0x7FF) << 52, UINT64_C(0xFFF) << 52,
                              power, 0 - power, random_next(random)};
    return words[random_below(random, COUNT_OF(words))] + random_below(random, 3) - 1;
}

static inline uint64_t *hard_words(Random *random, size_t count) {
    uint64_t *words = noise(random, count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = hard_word(random);
    return words;
}

static inline uint64_t *make_validity(Random *random, size_t rows, Nulls nulls) {
    if (nulls == NO_NULLS) return NULL;
    uint64_t *validity = noise(random, bitmap_bytes(rows));
    memset(validity, 0, bitmap_bytes(rows));
    bool valid = random_below(random, 2);
    for (size_t row = 0; nulls != ALL_NULLS && row < rows; row++) {
        valid ^= random_below(random, nulls == CLUSTERED_NULLS ? 70 : 2) == 0;
        if (valid) bitmap_set(validity, row);
    }
    return validity;
}

static inline void try_lengths(const Kernels *kernels, void (*check)(Trial *)) {
    Trial trial = {.kernels = *kernels, .random = {7}};
    for (trial.rows = 0; trial.rows <= 1024; trial.rows = trial.rows == 200 ? 1007 : trial.rows + 1)
        for (int nulls = 0; nulls < NULL_PATTERNS; nulls++) {
            trial.validity = make_validity(&trial.random, trial.rows, (Nulls)nulls);
            check(&trial);
            free(trial.validity);
        }
}

/* Runs `check` at each level that the processor has, on each length and pattern of nulls. */
static inline void try_levels(void (*check)(Trial *)) {
    for (CpuLevel level = CPU_SCALAR; level < CPU_LEVEL_COUNT; level = next_level(level)) {
        Kernels kernels = kernels_at(level);
        try_lengths(&kernels, check);
    }
}

#define assert_same(a, b, size) assert_int_equal(memcmp(a, b, size), 0)

/* A cmocka test that hands `check` to try_levels. */
static inline void run_at_levels(void **state) {
    try_levels(*(void (**)(Trial *)) * state);
}
#define LEVELS_TEST(check)                                                                  \
    {                                                                                       \
        .name = #check, .test_func = run_at_levels, .initial_state = &(void (*)(Trial *)) { \
            check                                                                           \
        }                                                                                   \
    }

#endif
