/* What the lowerings of row-level functions share.
 *
 * Each call becomes standard functions that mean the same on DataFusion, where there are such.
 * Any other becomes totum_NAME of share/functions_totum.yaml: DataFusion finds a function by its
 * bare name, so the prefix keeps it from running one of its own that means something else. */
#ifndef TOTUM_SUBSTRAIT_SCALARS_H
#define TOTUM_SUBSTRAIT_SCALARS_H

#include "function/typing.h"
#include "substrait/lowering.h"

#define OWN_PREFIX "totum_"

#define AS_BOOLEAN type_of(TYPE_BOOLEAN, 0)
#define AS_INT32 type_of(TYPE_INT, 4)
#define AS_INT64 type_of(TYPE_INT, 8)
#define AS_FLOAT64 type_of(TYPE_FLOAT, 8)
#define AS_STRING type_of(TYPE_TEXT, 0)

static inline bool expr_calls(const Expr *expr, FunctionId id) {
    return expr->kind == EXPR_CALL && expr->function == &FUNCTIONS[id];
}

/* A literal that is not null. */
static inline bool expr_is_value(const Expr *expr) {
    return expr->kind == EXPR_LITERAL && vector_is_valid(expr->literal, 0);
}

/* ---- lower_mapped.c ---- */

/* A row of the registry, by name. */
const Function *function_named(const char *name);

/* Room for nodes, or NULL once anything has failed. */
Node *lower_new_nodes(Lowering *lowering, size_t count);

/* lower_expr, but a null has `type`, and anything else is given it by the consumer's cast. */
Node lower_as(Lowering *lowering, const Expr *expr, Type type);

/* The function that the registry maps this one to, for these arguments. */
Callee mapped_callee(const Function *function, const Node *arguments, size_t count);
Node lower_mapped(Lowering *lowering, const Function *function, const Node *arguments, size_t count,
                  Type result);

/* The same, for a function that gives a boolean. */
Node lower_test(Lowering *lowering, FunctionId id, const Node *arguments, size_t count);

/* The call as totum_NAME. */
Node lower_own(Lowering *lowering, const Expr *call);

/* A cast that is written even where `value` is declared to have that type: DataFusion's functions
 * have result types of their own. */
Node lower_recast(Lowering *lowering, Node value, Type type);

/* The same value. DataFusion drops a cast that is compared with a constant, even one that rounds
 * or may fail, unless something stands between the two. */
Node lower_shielded(Lowering *lowering, Node value);

/* Whether this is an integer literal from `least` to `most`. */
bool literal_within(const Expr *expr, int32_t least, int32_t most, int32_t *value);

/* ---- lower_compare.c and lower_logic.c ---- */

/* These three have the consumer's own meaning. */
Node lower_compare(Lowering *lowering, FunctionId id, Node a, Node b);
Node lower_equals_float(Lowering *lowering, Node value, double constant);
Node lower_nan_test(Lowering *lowering, Node value);

/* A float with one NaN and one zero, so that bits and values agree; any other value as it is. */
Node lower_canonical(Lowering *lowering, Node value);

/* Whether a float is -0.0, or with `negative` false, +0.0. Never null. */
Node lower_is_zero_of_sign(Lowering *lowering, Node value, bool negative);

Node lower_is_nan(Lowering *lowering, const Expr *call);
Node lower_comparison(Lowering *lowering, const Expr *call);
Node lower_membership(Lowering *lowering, const Expr *call);
Node lower_connective(Lowering *lowering, const Expr *call);
Node lower_choice(Lowering *lowering, const Expr *call);

/* ---- lower_number.c and lower_conversion.c ---- */

Node lower_zero(Lowering *lowering, Type type);

/* Halves go away from zero. */
Node lower_round_to(Lowering *lowering, Node value, int32_t places);

/* The narrowest decimal that holds an exact expression's values. */
Type decimal_holding(const Expr *expr);

/* An exact number as the decimal or integer `type`, which holds it. */
Node lower_widened(Lowering *lowering, const Expr *expr, Type type);

/* An arithmetic function of the registry, which is asked to fail on overflow. */
Node lower_operation(Lowering *lowering, const Function *function, const Node *arguments,
                     size_t count, Type type);

/* Whether either decimal lies outside `type`: int64, uint64, or a decimal of their scale. */
Node lower_is_outside(Lowering *lowering, Node lowest, Node highest, Type type);

/* Fails with an overflow where `overflows` is true, and is a null decimal elsewhere. */
Node lower_overflow(Lowering *lowering, Node overflows);

Node lower_arithmetic(Lowering *lowering, const Expr *call);
Node lower_rounding(Lowering *lowering, const Expr *call);
Node lower_conversion(Lowering *lowering, const Expr *call);

/* ---- lower_sum.c ---- */

/* Whether a call ends a long run of + and - on integers, or on decimals. */
bool is_long_sum(const Expr *call);
Node lower_long_sum(Lowering *lowering, const Expr *call);

/* ---- lower_text.c and lower_time.c ---- */

Node lower_like(Lowering *lowering, const Expr *call);
Node lower_lower(Lowering *lowering, const Expr *call);
Node lower_trim(Lowering *lowering, const Expr *call);
Node lower_length(Lowering *lowering, const Expr *call);
Node lower_substring(Lowering *lowering, const Expr *call);

/* Fails if the call takes or gives a timestamp whose zone is not UTC. */
bool lower_check_zones(Lowering *lowering, const Expr *call);

Node lower_date_part(Lowering *lowering, const Expr *call);
Node lower_date_trunc(Lowering *lowering, const Expr *call);
Node lower_date_diff(Lowering *lowering, const Expr *call);
Node lower_date_arithmetic(Lowering *lowering, const Expr *call);
Node lower_add_interval(Lowering *lowering, const Expr *call);
Node lower_time_cast(Lowering *lowering, const Expr *call);

#endif
