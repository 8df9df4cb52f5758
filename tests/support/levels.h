/* The CPU levels that this processor has. */
#ifndef TOTUM_TESTS_LEVELS_H
#define TOTUM_TESTS_LEVELS_H

#include "kernel/kernels.h"

/* CPU_LEVEL_COUNT after the last. */
static inline CpuLevel next_level(CpuLevel level) {
    do
        level++;
    while (level < CPU_LEVEL_COUNT && !cpu_supports(level));
    return level;
}

static inline Kernels kernels_at(CpuLevel level) {
    Kernels kernels;
    kernels_init(&kernels, level);
    return kernels;
}

#endif
