/* What every unit test includes: cmocka, and a seeded source of random numbers. */
#ifndef TOTUM_TESTS_CHECK_H
#define TOTUM_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static inline void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part)) fail_msg("expected \"%s\" in \"%s\"", part, text);
}

typedef struct Random {
    uint64_t state;
} Random;

/* SplitMix64. */
static inline uint64_t random_next(Random *random) {
    uint64_t x = random->state += 0x9E3779B97F4A7C15U;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

static inline uint64_t random_below(Random *random, uint64_t bound) {
    return random_next(random) % bound;
}

#endif
