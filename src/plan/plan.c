#include "plan/plan.h"

const Expr **plan_operands(const PlanAggregate *aggregate, Arena *arena) {
    size_t keys = aggregate->key_count;
    size_t count = keys + aggregate->input_count;
    const Expr **operands = arena_allocate(arena, count * sizeof *operands);
    for (size_t i = 0; operands && i < count; i++)
        operands[i] = i < keys ? aggregate->keys[i] : aggregate->inputs[i - keys];
    return operands;
}

const Plan *plan_first_step(const Plan *plan) {
    while (plan->input)
        plan = plan->input;
    return plan;
}

const Plan **plan_steps(const Plan *plan, Arena *arena, size_t *count) {
    *count = 0;
    for (const Plan *step = plan; step; step = step->input)
        ++*count;
    const Plan **steps = arena_allocate(arena, *count * sizeof *steps);
    for (size_t i = *count; steps && plan; plan = plan->input)
        steps[--i] = plan;
    return steps;
}
