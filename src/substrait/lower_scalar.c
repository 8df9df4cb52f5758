/* Row-level expressions as Substrait: comparisons, logic and choices, and the way to the rest. */
#include <math.h>

#include "plan/guard.h"
#include "substrait/scalars.h"

/* Lowering recurses, and no plan may nest as deep as this. */
enum { MOST_NESTED_CALLS = 100 };

const Function *function_named(const char *name) {
    return function_find(text_of(name));
}

Node lower_as(Lowering *lowering, const Expr *expr, Type type) {
    if (expr->type.kind == TYPE_NULL) return lower_null(lowering, type);
    return lower_cast(lowering, lower_expr(lowering, expr), type, false);
}

Callee mapped_callee(const Function *function, const Node *arguments, size_t count) {
    Callee callee = {.extension = function->substrait.extension, .name = function->substrait.name};
    if (count && arguments[0].type.kind == TYPE_DECIMAL && function->substrait.decimal_extension)
        callee.extension = function->substrait.decimal_extension;
    if (strcmp(callee.extension, FUNCTIONS[FUNCTION_AND].substrait.extension) == 0)
        callee.signature = "bool";
    else if (strcmp(callee.extension, FUNCTIONS[FUNCTION_EQUAL].substrait.extension) == 0 &&
             function != function_named("is_nan"))
        callee.signature = count == 2 && !function->sees_nulls ? "any_any" : "any";
    return callee;
}

Node lower_mapped(Lowering *lowering, const Function *function, const Node *arguments, size_t count,
                  Type result) {
    return lower_call(lowering, mapped_callee(function, arguments, count), arguments, count,
                      result);
}

static bool follows_rules(const Expr *call) {
    return call->function->evaluate == function_named("list_sum")->evaluate &&
           call->function->variant != FUNCTION_COUNT;
}

/* The last argument is a null of the result's type, which a declaration could not derive. */
Node lower_own(Lowering *lowering, const Expr *call) {
    static const char *const signatures[] = {"any", "any_any", "any_any_any", "any_any_any_any"};
    const char *name = arena_printf(lowering->arena, OWN_PREFIX "%s", call->function->name);
    if (!lower_note(lowering, name ? TOTUM_OK : TOTUM_MEMORY)) return (Node){0};
    if (follows_rules(call) &&
        (call->rules.nans != NANS_SKIP || call->rules.overflow != OVERFLOW_NULL))
        return lower_fail(lowering, TOTUM_UNSUPPORTED,
                          "%s has a Substrait form only under the default nans and overflow",
                          call->function->name);
    Node arguments[MOST_ARGUMENTS + 1];
    size_t count = call->argument_count;
    for (size_t i = 0; i < count; i++)
        arguments[i] = lower_expr(lowering, call->arguments[i]);
    arguments[count] = lower_null(lowering, call->type);
    Callee callee = {.extension = OWN_EXTENSION, .name = name, .signature = signatures[count]};
    return lower_call(lowering, callee, arguments, count + 1, call->type);
}

Node lower_recast(Lowering *lowering, Node value, Type type) {
    value.type = AS_BOOLEAN; /* any type but `type` */
    return lower_cast(lowering, value, type, false);
}

Node lower_shielded(Lowering *lowering, Node value) {
    return lower_mapped(lowering, &FUNCTIONS[FUNCTION_NULLIF],
                        NODES(value, lower_null(lowering, value.type)), value.type);
}

bool literal_within(const Expr *expr, int32_t least, int32_t most, int32_t *value) {
    if (!expr_is_value(expr) || !type_is_integer(&expr->type)) return false;
    Int128 number = int256_low(vector_integer(expr->literal, 0));
    *value = (int32_t)number;
    return number >= least && number <= most;
}

Node *lower_new_nodes(Lowering *lowering, size_t count) {
    Node *nodes = arena_allocate(lowering->arena, count * sizeof *nodes);
    return lower_note(lowering, nodes ? TOTUM_OK : TOTUM_MEMORY) ? nodes : NULL;
}

static Node test(Lowering *lowering, FunctionId id, const Node *arguments, size_t count) {
    return lower_mapped(lowering, &FUNCTIONS[id], arguments, count, AS_BOOLEAN);
}

/* A call that means the same, argument for argument. */
static Node lower_plain(Lowering *lowering, const Expr *call) {
    Node *arguments = lower_new_nodes(lowering, call->argument_count);
    if (!arguments) return (Node){0};
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = lower_expr(lowering, call->arguments[i]);
    return lower_mapped(lowering, call->function, arguments, call->argument_count, call->type);
}

/* ---- Comparisons ---- */

static Node is_nan(Lowering *lowering, Node value) {
    return lower_mapped(lowering, function_named("is_nan"), NODES(value), AS_BOOLEAN);
}

static Node lower_is_nan(Lowering *lowering, const Expr *call) {
    return is_nan(lowering, lower_as(lowering, call->arguments[0], AS_FLOAT64));
}

/* The same float64, but never -0.0. */
static Node unsigned_zero(Lowering *lowering, Node value) {
    return lower_mapped(lowering, &FUNCTIONS[FUNCTION_ADD],
                        NODES(value, lower_float(lowering, 0, AS_FLOAT64)), AS_FLOAT64);
}

/* IEEE 754 puts NaN in no order, and DataFusion puts a negative one first. Among the answers of
 * is_nan, true is above false, which is the order that Totum gives it. */
static Node compare_floats(Lowering *lowering, const Expr *call) {
    FunctionId id = (FunctionId)(call->function - FUNCTIONS);
    Node sides[] = {lower_expr(lowering, call->arguments[0]),
                    lower_expr(lowering, call->arguments[1])};
    /* After x = y, DataFusion may give y for x, though one zero has a sign. */
    bool equates = id == FUNCTION_EQUAL || id == FUNCTION_NOT_EQUAL;
    Node plain =
        equates ? test(lowering, id,
                       NODES(unsigned_zero(lowering, sides[0]), unsigned_zero(lowering, sides[1])))
                : test(lowering, id, sides, 2);
    for (size_t side = 0; side < 2; side++) {
        const Expr *other = call->arguments[1 - side];
        if (!expr_is_value(other) || isnan(vector_float(other->literal, 0))) continue;
        bool below = id == FUNCTION_LESS || id == FUNCTION_LESS_EQUAL;
        bool nan_passes = id == FUNCTION_NOT_EQUAL || (id != FUNCTION_EQUAL && below == side);
        Node nan = is_nan(lowering, sides[side]);
        if (nan_passes) return test(lowering, FUNCTION_OR, NODES(plain, nan));
        return test(lowering, FUNCTION_AND, NODES(plain, test(lowering, FUNCTION_NOT, NODES(nan))));
    }
    Node nans[] = {is_nan(lowering, sides[0]), is_nan(lowering, sides[1])};
    return lower_if(lowering, test(lowering, FUNCTION_OR, nans, 2), test(lowering, id, nans, 2),
                    plain);
}

/* The one type in which two exact numbers are compared. A literal counts for its own digits. */
static Type comparing_type(const Expr *a, const Expr *b) {
    Type types[] = {a->type, b->type};
    Type common;
    type_common(&types[0], &types[1], &common);
    if (common.kind != TYPE_DECIMAL) return common;
    types[0] = decimal_holding(a);
    types[1] = decimal_holding(b);
    type_common(&types[0], &types[1], &common);
    return type_decimal(int_min(common.precision, NARROW_DIGITS), common.scale);
}

/* Beside a timestamp that was cast to a finer unit, DataFusion would cut such a literal instead. */
static bool has_fraction(const Vector *moments, size_t row, Type type) {
    static const int64_t ticks_per_second[] = {1, 1000, 1000000, 1000000000};
    return type.kind == TYPE_TIMESTAMP && vector_is_valid(moments, row) &&
           int256_low(vector_integer(moments, row)) % ticks_per_second[type.unit] != 0;
}

static Node lower_comparison(Lowering *lowering, const Expr *call) {
    const Expr *a = call->arguments[0];
    const Expr *b = call->arguments[1];
    if (a->type.kind == TYPE_FLOAT) return compare_floats(lowering, call);
    Node sides[2];
    Type common = type_of(TYPE_BINARY, 0); /* for text beside binary, which have no common type */
    type_common(&a->type, &b->type, &common);
    if (type_is_number(&common)) common = comparing_type(a, b);
    for (size_t i = 0; i < 2; i++) {
        const Expr *side = call->arguments[i];
        sides[i] = (type_is_number(&common) ? lower_widened : lower_as)(lowering, side, common);
        const Expr *other = call->arguments[1 - i];
        if ((side->kind == EXPR_CALL && side->type.kind == TYPE_INT) ||
            (expr_is_value(other) && has_fraction(other->literal, 0, other->type)))
            sides[i] = lower_shielded(lowering, sides[i]);
    }
    return lower_mapped(lowering, call->function, sides, 2, AS_BOOLEAN);
}

/* DataFusion's IN goes by a float's bits. */
static Node floats_in(Lowering *lowering, const Expr *value, const Vector *members, size_t first,
                      size_t count, Node *nodes) {
    bool has_nan = false;
    for (size_t i = 0; i < count; i++) {
        bool valid = vector_is_valid(members, first + i);
        double member = valid ? vector_float(members, first + i) + 0.0 : 0;
        has_nan |= isnan(member) != 0;
        nodes[i] =
            valid ? lower_float(lowering, member, AS_FLOAT64) : lower_null(lowering, AS_FLOAT64);
    }
    Node number = lower_as(lowering, value, AS_FLOAT64);
    Node found = lower_in(lowering, unsigned_zero(lowering, number), nodes, count);
    return has_nan ? test(lowering, FUNCTION_OR, NODES(found, is_nan(lowering, number))) : found;
}

static Node lower_membership(Lowering *lowering, const Expr *call) {
    const Expr *value = call->arguments[0];
    const Vector *list = call->arguments[1]->literal;
    size_t first = list->starts[0] - list->base;
    size_t count = list->ends[0] - list->starts[0];
    Node *nodes = lower_new_nodes(lowering, count);
    if (!nodes) return (Node){0};
    if (value->type.kind == TYPE_FLOAT)
        return floats_in(lowering, value, list->children, first, count, nodes);
    bool any_fraction = false;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = lower_literal(lowering, list->children, first + i);
        any_fraction |= has_fraction(list->children, first + i, value->type);
    }
    Node sought = lower_expr(lowering, value);
    return lower_in(lowering, any_fraction ? lower_shielded(lowering, sought) : sought, nodes,
                    count);
}

/* ---- Logic and choices. A run of one function becomes one flat call. ---- */

static bool continues(const Expr *expr, const Expr *call) {
    return expr->kind == EXPR_CALL && expr->function == call->function;
}

static Node lower_connective(Lowering *lowering, const Expr *call) {
    size_t count = 1;
    for (const Expr *link = call; continues(link, call); link = link->arguments[0])
        count++;
    Node *terms = lower_new_nodes(lowering, count);
    if (!terms) return (Node){0};
    const Expr *link = call;
    for (size_t i = count - 1; i > 0; i--, link = link->arguments[0])
        terms[i] = lower_as(lowering, link->arguments[1], AS_BOOLEAN);
    terms[0] = lower_as(lowering, link, AS_BOOLEAN);
    return lower_mapped(lowering, call->function, terms, count, AS_BOOLEAN);
}

static bool may_fail(Lowering *lowering, const Expr *condition) {
    Arena scratch = {.memory = lowering->arena->memory};
    bool fails = false;
    if (lowering->status == TOTUM_OK)
        lower_note(lowering, condition_may_fail(condition, &scratch, &fails));
    arena_free(&scratch);
    return fails;
}

/* The terms of an AND are asked in turn, those that cannot fail first, until one is not true. */
Node lower_predicate(Lowering *lowering, const Expr *predicate) {
    if (!expr_calls(predicate, FUNCTION_AND) || !may_fail(lowering, predicate))
        return lower_expr(lowering, predicate);
    size_t count = 1;
    for (const Expr *link = predicate; continues(link, predicate); link = link->arguments[0])
        count++;
    Node *parts = lower_new_nodes(lowering, 2 * count + 1);
    if (!parts) return (Node){0};
    Node no = lower_integer(lowering, int256_of(0), AS_INT32);
    size_t safe = 0;
    size_t unsafe = count;
    const Expr *link = predicate;
    for (size_t i = 1; i <= count; i++) {
        const Expr *term = i < count ? link->arguments[1] : link;
        if (i < count) link = link->arguments[0];
        size_t place = may_fail(lowering, term) ? --unsafe : safe++;
        Node passed =
            test(lowering, FUNCTION_NULLIF,
                 NODES(lower_as(lowering, term, AS_BOOLEAN), lower_boolean(lowering, false)));
        parts[2 * place] = test(lowering, FUNCTION_IS_NULL, NODES(passed));
        parts[2 * place + 1] = no;
    }
    parts[2 * count] = lower_integer(lowering, int256_of(1), AS_INT32);
    return lower_cast(lowering, lower_if_then(lowering, parts, 2 * count + 1), AS_BOOLEAN, false);
}

static const Expr *last_argument(const Expr *call) {
    return call->arguments[call->argument_count - 1];
}

static Node lower_choice(Lowering *lowering, const Expr *call) {
    bool is_case = expr_calls(call, FUNCTION_CASE);
    size_t count = 1;
    for (const Expr *link = call; continues(link, call); link = last_argument(link))
        count += link->argument_count - 1;
    Node *parts = lower_new_nodes(lowering, count);
    if (!parts) return (Node){0};
    /* DataFusion turns a choice of booleans into AND and OR, which spare no row from failing. */
    bool as_numbers = call->type.kind == TYPE_BOOLEAN && may_fail(lowering, call);
    Type type = as_numbers ? AS_INT32 : call->type;
    size_t made = 0;
    const Expr *link = call;
    for (; continues(link, call); link = last_argument(link))
        for (size_t i = 0; i + 1 < link->argument_count; i++)
            parts[made++] =
                lower_as(lowering, link->arguments[i], is_case && i % 2 == 0 ? AS_BOOLEAN : type);
    parts[made] = lower_as(lowering, link, type);
    Node chosen = is_case || count == 1
                      ? lower_if_then(lowering, parts, count)
                      : lower_mapped(lowering, call->function, parts, count, type);
    return lower_cast(lowering, chosen, call->type, false);
}

/* ---- Lists ---- */

static Node lower_list_value(Lowering *lowering, const Expr *call) {
    Node *elements = lower_new_nodes(lowering, call->argument_count);
    if (!elements) return (Node){0};
    for (size_t i = 0; i < call->argument_count; i++)
        elements[i] = lower_as(lowering, call->arguments[i], call->type.fields[0].type);
    return lower_list(lowering, elements, call->argument_count, call->type);
}

/* DataFusion's array_min and array_max do not skip NaN. */
static Node lower_list_extreme(Lowering *lowering, const Expr *call) {
    if (call->type.kind == TYPE_FLOAT) return lower_own(lowering, call);
    return lower_plain(lowering, call);
}

/* ---- Any expression ---- */

typedef struct Rewrite {
    const char *function;
    Node (*lower)(Lowering *lowering, const Expr *call);
} Rewrite;

static const Rewrite REWRITES[] = {
    {"add", lower_arithmetic},
    {"subtract", lower_arithmetic},
    {"multiply", lower_arithmetic},
    {"divide", lower_arithmetic},
    {"modulo", lower_arithmetic},
    {"negate", lower_arithmetic},
    {"abs", lower_arithmetic},
    {"round", lower_rounding},
    {"floor", lower_rounding},
    {"ceil", lower_rounding},
    {"cast", lower_conversion},
    {"try_cast", lower_conversion},
    {"is_nan", lower_is_nan},
    {"equal", lower_comparison},
    {"not_equal", lower_comparison},
    {"less", lower_comparison},
    {"less_equal", lower_comparison},
    {"greater", lower_comparison},
    {"greater_equal", lower_comparison},
    {"in", lower_membership},
    {"and", lower_connective},
    {"or", lower_connective},
    {"not", lower_plain},
    {"is_null", lower_plain},
    {"is_not_null", lower_plain},
    {"case", lower_choice},
    {"coalesce", lower_choice},
    {"list_value", lower_list_value},
    {"list_min", lower_list_extreme},
    {"list_max", lower_list_extreme},
    {"like", lower_like},
    {"ilike", lower_like},
    {"lower", lower_lower},
    {"trim", lower_trim},
    {"length", lower_length},
    {"substring", lower_substring},
    {"replace", lower_plain},
    {"year", lower_date_part},
    {"quarter", lower_date_part},
    {"month", lower_date_part},
    {"day", lower_date_part},
    {"dayofweek", lower_date_part},
    {"hour", lower_date_part},
    {"minute", lower_date_part},
    {"second", lower_date_part},
    {"date_trunc", lower_date_trunc},
    {"date_diff", lower_date_diff},
    {"add_interval", lower_add_interval},
};

static bool is_always_null(const Expr *call) {
    if (call->type.kind == TYPE_NULL) return true;
    for (size_t i = 0; i < call->argument_count && !call->function->sees_nulls; i++)
        if (call->arguments[i]->type.kind == TYPE_NULL) return true;
    return false;
}

static Node lower_function(Lowering *lowering, const Expr *call) {
    if (is_always_null(call)) return lower_null(lowering, call->type);
    if (!lower_check_zones(lowering, call)) return (Node){0};
    for (size_t i = 0; i < COUNT_OF(REWRITES); i++)
        if (strcmp(REWRITES[i].function, call->function->name) == 0)
            return REWRITES[i].lower(lowering, call);
    return lower_own(lowering, call);
}

/* A shared part is lowered at each use. The limit on copied bytes bounds that work. */
Node lower_expr(Lowering *lowering, const Expr *expr) {
    if (lowering->status != TOTUM_OK) return (Node){0};
    if (expr->kind == EXPR_COLUMN) return lower_field(lowering, expr->column, expr->type);
    Span outer = lowering->span;
    lowering->span = expr->span;
    Node node;
    if (++lowering->nested_calls > MOST_NESTED_CALLS)
        node = lower_fail(lowering, TOTUM_LIMIT, "the expression is too deep for a Substrait plan");
    else if (expr->kind == EXPR_LITERAL)
        node = lower_literal(lowering, expr->literal, 0);
    else
        node = lower_function(lowering, expr);
    lowering->nested_calls--;
    lowering->span = outer;
    return node;
}
