#include "support/budget.h"

#include <stdlib.h>

static void *allocate(void *context, size_t size) {
    Budget *budget = context;
    void *block = budget->calls++ == budget->failing ? NULL : malloc(size);
    if (!block) return NULL;
    long held = atomic_fetch_add(&budget->bytes, (long)size) + (long)size;
    if (held > budget->peak) budget->peak = held;
    return block;
}

static void release(void *context, void *block, size_t size) {
    ((Budget *)context)->bytes -= (long)size;
    free(block);
}

totum_allocator budget_allocator(Budget *budget) {
    return (totum_allocator){allocate, release, budget};
}

void budget_impose(Budget *budget, totum_options *options) {
    totum_allocator allocator = budget_allocator(budget);
    totum_options_set_allocator(options, &allocator);
}

bool budget_has_failed(const Budget *budget) {
    return budget->failing >= 0 && budget->calls > budget->failing;
}
