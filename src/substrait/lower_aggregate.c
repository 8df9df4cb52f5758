/* Aggregates. The standard ones leave open what Totum defines, so each measure becomes a few plain
 * ones and an expression that finishes them. A projection below gives them bare columns, and one
 * above finishes. */
#include <math.h>

#include "substrait/lower_step.h"
#include "substrait/scalars.h"

#define ARITHMETIC "functions_arithmetic"

static const Type BOOLEAN = {.kind = TYPE_BOOLEAN};
static const Type INT32 = {.kind = TYPE_INT, .width = 4};
static const Type INT64 = {.kind = TYPE_INT, .width = 8};
static const Type FLOAT64 = {.kind = TYPE_FLOAT, .width = 8};

enum {
    MOST_PARTS = 3, /* plain measures for one of ours */
    TOTAL_DIGITS = 38,
    SAFE_DIGITS = 26, /* up to which 10^12 values add up to no more than TOTAL_DIGITS */
};

typedef struct Grouper {
    Lowering *lowering;
    Node *columns; /* of the projection below; none is repeated, nor is a measure */
    Map known_columns;
    Substrait__Measure **measures;
    Map known_measures;
    size_t key_count;
    const AggregateCall *call; /* the one being rewritten */
    Node filter;               /* its column, where it is filtered */
} Grouper;

/* ---- Pieces of expressions ---- */

static Node compare(Lowering *lowering, const char *name, Node a, Node b) {
    Callee callee = {"functions_comparison", name, "any_any", {0}};
    return lower_call(lowering, callee, NODES(a, b), BOOLEAN);
}

static Node is_null(Lowering *lowering, Node value) {
    return lower_call(lowering, (Callee){"functions_comparison", "is_null", "any", {0}},
                      NODES(value), BOOLEAN);
}

static Node is_nan(Lowering *lowering, Node value) {
    return lower_call(lowering, (Callee){.extension = "functions_comparison", .name = "is_nan"},
                      NODES(value), BOOLEAN);
}

static Node equals_float(Lowering *lowering, Node value, double constant) {
    return compare(lowering, "equal", value, lower_float(lowering, constant, value.type));
}

static Node small(Lowering *lowering, int value) {
    return lower_integer(lowering, int256_of(value), INT32);
}

Node lower_canonical(Lowering *lowering, Node value) {
    if (value.type.kind != TYPE_FLOAT) return value;
    return lower_if_then(lowering,
                         NODES(is_nan(lowering, value), lower_float(lowering, NAN, value.type),
                               equals_float(lowering, value, 0),
                               lower_float(lowering, 0, value.type), value));
}

/* No standard function tells the zeros apart, but their text does: '-' is below '0'. */
Node lower_is_zero_of_sign(Lowering *lowering, Node value, bool negative) {
    Node text = lower_cast(lowering, value, type_of(TYPE_TEXT, 0), false);
    Node has_sign =
        compare(lowering, negative ? "lt" : "gte", text, lower_text(lowering, text_of("0")));
    return lower_if(lowering, equals_float(lowering, value, 0), has_sign,
                    lower_boolean(lowering, false));
}

static Node without_nans(Lowering *lowering, Node value) {
    return lower_if(lowering, is_nan(lowering, value), lower_null(lowering, value.type), value);
}

/* ---- Plain measures ---- */

/* The number of these bytes among those known, which is their count where they are new. */
static size_t number_of(Lowering *lowering, Map *known, Text bytes) {
    if (!lower_note(lowering, TOTUM_OK)) return 0;
    size_t *number = map_entry(known, lowering->arena, bytes);
    if (!number) {
        lower_note(lowering, TOTUM_MEMORY);
        return 0;
    }
    if (*number == ABSENT) *number = known->count - 1;
    return *number;
}

static Node add_column(Grouper *grouper, Node value) {
    size_t column = number_of(grouper->lowering, &grouper->known_columns, value.bytes);
    grouper->columns[column] = value;
    return lower_field(grouper->lowering, column, value.type);
}

static Bytes encode_count_type(Lowering *lowering) {
    Substrait__PlainType required = SUBSTRAIT__PLAIN_TYPE__INIT;
    required.has_nullability = true;
    required.nullability = SUBSTRAIT__NULLABILITY__REQUIRED;
    Substrait__Type type = SUBSTRAIT__TYPE__INIT;
    type.kind_case = SUBSTRAIT__TYPE__KIND_I64;
    type.i64 = &required;
    return encode_message(lowering, &type.base, type_depth(&INT64));
}

/* Over the rows of the current call's filter. `argument` is NULL for count(). Gives its output. */
static Node add_measure(Grouper *grouper, Callee callee, const Node *argument, bool distinct,
                        Type result) {
    Lowering *lowering = grouper->lowering;
    Node column = argument ? add_column(grouper, *argument) : (Node){0};
    Invocation call = encode_invocation(lowering, callee, &column, argument != NULL);
    Substrait__AggregateFunction *function = encode_room(lowering, 1, sizeof *function);
    Substrait__Measure *measure = encode_room(lowering, 1, sizeof *measure);
    if (!function || !measure) return (Node){0};
    substrait__aggregate_function__init(function);
    function->has_function_reference = function->has_phase = true;
    function->has_output_type = function->has_invocation = true;
    function->function_reference = call.anchor;
    function->phase = SUBSTRAIT__PHASE__INITIAL_TO_RESULT;
    function->output_type = strcmp(callee.name, "count") == 0 ? encode_count_type(lowering)
                                                              : encode_type(lowering, result);
    function->invocation = distinct ? SUBSTRAIT__INVOCATION__DISTINCT : SUBSTRAIT__INVOCATION__ALL;
    function->n_arguments = argument != NULL;
    function->arguments = call.arguments;
    function->n_options = call.option_count;
    function->options = call.options;
    substrait__measure__init(measure);
    measure->measure = function;
    measure->has_filter = grouper->call->filtered;
    measure->filter = encoded(grouper->filter.bytes);
    Bytes bytes = encode_message(lowering, &measure->base, 0);
    size_t number =
        number_of(lowering, &grouper->known_measures, (Text){(const char *)bytes.data, bytes.len});
    grouper->measures[number] = measure;
    return lower_field(lowering, grouper->key_count + number, result);
}

static Callee standard(FunctionId id, Type type) {
    const Function *function = &FUNCTIONS[id];
    const char *extension = function->substrait.extension;
    if (type.kind == TYPE_DECIMAL) extension = function->substrait.decimal_extension;
    if (!type_is_number(&type)) extension = "functions_datetime";
    if (type_is_bytes(&type)) extension = OWN_EXTENSION;
    return (Callee){.extension = extension, .name = function->substrait.name};
}

static Node count_of(Grouper *grouper, const Node *value, bool distinct) {
    const Function *count = &FUNCTIONS[FUNCTION_COUNT];
    Callee callee = {count->substrait.extension, count->substrait.name, value ? "any" : "", {0}};
    return add_measure(grouper, callee, value, distinct, INT64);
}

/* A plain sum, avg, min or max, which has the type of its argument. */
static Node plain(Grouper *grouper, FunctionId id, Node value, bool distinct) {
    return add_measure(grouper, standard(id, value.type), &value, distinct, value.type);
}

/* ---- Sums and averages ---- */

static Node total_of_floats(Grouper *grouper, Node value, bool is_average) {
    Lowering *lowering = grouper->lowering;
    const AggregateCall *call = grouper->call;
    value = lower_cast(lowering, value, FLOAT64, false);
    Node zero = lower_float(lowering, 0, FLOAT64);
    /* A skipped NaN is still a value to sum: with only those it gives zero. */
    Node skipped = is_average ? lower_null(lowering, FLOAT64) : zero;
    Node addend =
        call->distinct
            ? lower_if_then(lowering, NODES(is_nan(lowering, value), skipped,
                                            equals_float(lowering, value, 0), zero, value))
            : lower_if(lowering, is_nan(lowering, value), skipped, value);
    Node total = lower_canonical(
        lowering, plain(grouper, is_average ? FUNCTION_AVG : FUNCTION_SUM, addend, call->distinct));
    if (call->nans == NANS_SKIP) return total;
    Node mark = lower_if(lowering, is_nan(lowering, value), small(lowering, 1),
                         lower_null(lowering, INT32));
    Node has_nan = compare(lowering, "gt", count_of(grouper, &mark, false),
                           lower_integer(lowering, int256_of(0), INT64));
    return lower_if(lowering, has_nan, lower_float(lowering, NAN, FLOAT64), total);
}

static Node is_beyond(Lowering *lowering, Node value, Node least, Node greatest) {
    Node below = compare(lowering, "lt", value, least);
    Node above = compare(lowering, "gt", value, greatest);
    return lower_call(lowering, (Callee){"functions_boolean", "or", "bool", {0}},
                      NODES(below, above), BOOLEAN);
}

/* A total of long decimals may wrap at 2^127, which is 1.7e38 units, and come back into range. A
 * float total beside it tells: short of 1.35e38 units, the exact one has not wrapped. */
static Node has_wrapped(Grouper *grouper, Node value) {
    Lowering *lowering = grouper->lowering;
    if (grouper->call->distinct) {
        return lower_fail(lowering, TOTUM_UNSUPPORTED,
                          "%s has no Substrait form: its total may need more than 38 digits",
                          grouper->call->label);
    }
    double bound = 1.35 * int256_to_double(int256_power_of_ten(TOTAL_DIGITS), value.type.scale);
    Node rough = plain(grouper, FUNCTION_SUM, lower_cast(lowering, value, FLOAT64, false), false);
    return is_beyond(lowering, rough, lower_float(lowering, -bound, FLOAT64),
                     lower_float(lowering, bound, FLOAT64));
}

static Node exact_sum(Grouper *grouper, Node addend) {
    Callee sum = standard(FUNCTION_SUM, addend.type);
    if (grouper->call->overflow == OVERFLOW_ERROR) {
        sum.options[0] = "overflow";
        sum.options[1] = "ERROR";
    }
    return add_measure(grouper, sum, &addend, grouper->call->distinct, addend.type);
}

static Node average(Grouper *grouper, Node total, Node addend) {
    Lowering *lowering = grouper->lowering;
    Node count = count_of(grouper, &addend, grouper->call->distinct);
    Node dividend = lower_cast(lowering, total, FLOAT64, false);
    Node divisor = lower_cast(lowering, count, FLOAT64, false);
    return lower_call(lowering, (Callee){.extension = ARITHMETIC, .name = "divide"},
                      NODES(dividend, divisor), FLOAT64);
}

/* Integer sums wrap in other engines whatever the plan asks, and the standard average truncates.
 * So the total is taken in 38 digits, and judged afterwards. */
static Node total_of_exact(Grouper *grouper, Node value, bool is_average) {
    Lowering *lowering = grouper->lowering;
    const AggregateCall *call = grouper->call;
    Type sum_type;
    AGGREGATE_SUM.result_type(&value.type, call->overflow, &sum_type);
    bool is_long = value.type.kind == TYPE_DECIMAL && value.type.precision > SAFE_DIGITS;
    if (is_long) declared_type(lowering, sum_type);
    Node addend = lower_cast(lowering, value, type_decimal(TOTAL_DIGITS, value.type.scale), false);
    Node total = exact_sum(grouper, addend);
    bool raises = call->overflow == OVERFLOW_ERROR;
    Node result = is_average ? average(grouper, total, addend)
                             : lower_cast(lowering, total, call->result, true);
    if (call->overflow == OVERFLOW_WIDEN) return result;
    Node overflows = lower_is_outside(lowering, total, total, sum_type);
    if (is_long) {
        overflows = lower_if(lowering, has_wrapped(grouper, value), lower_boolean(lowering, true),
                             overflows);
    }
    return lower_if(
        lowering, overflows,
        raises ? lower_cast(lowering, lower_overflow(lowering, overflows), call->result, false)
               : lower_null(lowering, call->result),
        result);
}

/* ---- min and max ---- */

/* Engines differ over NaN and the two zeros, and some start from the largest finite float. So a
 * second measure finds the first of these cases that some value falls under. */
static Node extreme_of_floats(Grouper *grouper, FunctionId id, Node value) {
    enum { INCLUDED_NAN, WINNING_ZERO, ORDINARY, LOSING_INFINITY };
    Lowering *lowering = grouper->lowering;
    bool is_min = id == FUNCTION_MIN;
    double infinity = is_min ? INFINITY : -INFINITY;
    double zero = is_min ? -0.0 : 0.0;
    Type type = value.type;
    Node none = lower_null(lowering, INT32);
    Node nan_case = grouper->call->nans == NANS_SKIP ? none : small(lowering, INCLUDED_NAN);
    Node cases = lower_if_then(
        lowering, NODES(is_null(lowering, value), none, is_nan(lowering, value), nan_case,
                        lower_is_zero_of_sign(lowering, value, is_min),
                        small(lowering, WINNING_ZERO), equals_float(lowering, value, infinity),
                        small(lowering, LOSING_INFINITY), small(lowering, ORDINARY)));
    Node first = plain(grouper, FUNCTION_MIN, cases, false);
    Node best = plain(grouper, id, without_nans(lowering, value), false);
    Node signed_zero =
        lower_if(lowering, compare(lowering, "equal", first, small(lowering, WINNING_ZERO)),
                 lower_float(lowering, zero, type), lower_float(lowering, -zero, type));
    return lower_if_then(lowering,
                         NODES(compare(lowering, "equal", first, small(lowering, INCLUDED_NAN)),
                               lower_float(lowering, NAN, type),
                               compare(lowering, "equal", first, small(lowering, LOSING_INFINITY)),
                               lower_float(lowering, infinity, type),
                               equals_float(lowering, best, 0), signed_zero, best));
}

/* The standard functions take no booleans and no unsigned integers. */
static Node extreme(Grouper *grouper, FunctionId id, Node value) {
    Lowering *lowering = grouper->lowering;
    Type type = value.type;
    /* A distinct zero is +0.0. */
    if (grouper->call->distinct) value = lower_canonical(lowering, value);
    if (type.kind == TYPE_FLOAT) return extreme_of_floats(grouper, id, value);
    Type carrier = type.kind == TYPE_BOOLEAN ? INT32
                   : type.kind != TYPE_UINT  ? type
                   : type.width < 8          ? INT64
                                             : type_decimal(20, 0);
    Node best = plain(grouper, id, lower_cast(lowering, value, carrier, false), false);
    if (type.kind == TYPE_BOOLEAN) return compare(lowering, "equal", best, small(lowering, 1));
    return lower_cast(lowering, best, type, false);
}

/* ---- The relation ---- */

static Node lower_measure(Grouper *grouper, const AggregateCall *call, const Node *inputs) {
    Lowering *lowering = grouper->lowering;
    lowering->span = call->span;
    grouper->call = call;
    if (call->filtered) grouper->filter = add_column(grouper, inputs[call->filter]);
    if (call->input == NO_INPUT) return count_of(grouper, NULL, false);
    Node value = inputs[call->input];
    if (call->aggregate == &AGGREGATE_COUNT) {
        if (call->distinct) value = lower_canonical(lowering, value);
        return count_of(grouper, &value, call->distinct);
    }
    if (value.type.kind == TYPE_NULL) return lower_null(lowering, call->result);
    if (call->aggregate == &AGGREGATE_MIN) return extreme(grouper, FUNCTION_MIN, value);
    if (call->aggregate == &AGGREGATE_MAX) return extreme(grouper, FUNCTION_MAX, value);
    bool is_average = call->aggregate == &AGGREGATE_AVG;
    if (!is_average && call->aggregate != &AGGREGATE_SUM)
        return lower_fail(lowering, TOTUM_UNSUPPORTED, "%s has no Substrait form", call->label);
    return value.type.kind == TYPE_FLOAT ? total_of_floats(grouper, value, is_average)
                                         : total_of_exact(grouper, value, is_average);
}

/* Gives the keys and then the inputs as columns of `*step`. Rewrites use each several times, so
 * any that is not a column yet is computed first. */
static Node *lower_operands(Lowering *lowering, Step *step, const PlanAggregate *aggregate) {
    size_t count = aggregate->key_count + aggregate->input_count;
    const Expr **exprs = encode_room(lowering, count, sizeof *exprs);
    Node *operands = encode_room(lowering, count, sizeof *operands);
    if (!exprs || !operands) return NULL;
    bool are_columns = true;
    for (size_t i = 0; i < count; i++) {
        exprs[i] = plan_operand(aggregate, i);
        are_columns &= exprs[i]->kind == EXPR_COLUMN;
    }
    if (!are_columns) *step = lower_projections(lowering, *step, exprs, count);
    for (size_t i = 0; i < count; i++)
        operands[i] = lower_field(lowering, are_columns ? exprs[i]->column : i, exprs[i]->type);
    return operands;
}

/* The keys are the first columns. There is one grouping even with no keys. */
static Step encode_aggregate(const Grouper *grouper, Step input) {
    enum { MEASURE_DEPTH = 7 };
    Lowering *lowering = grouper->lowering;
    size_t count = grouper->key_count;
    Bytes *keys = encode_room(lowering, count, sizeof *keys);
    uint32_t *references = encode_room(lowering, count, sizeof *references);
    if (!keys || !references) return (Step){0};
    for (size_t i = 0; i < count; i++) {
        keys[i] = encoded(lower_field(lowering, i, grouper->columns[i].type).bytes);
        references[i] = (uint32_t)i;
    }
    Substrait__Grouping grouping = SUBSTRAIT__GROUPING__INIT;
    Substrait__AggregateRel aggregate = SUBSTRAIT__AGGREGATE_REL__INIT;
    grouping.n_grouping_expressions = grouping.n_expression_references = count;
    grouping.grouping_expressions = aggregate.grouping_expressions = keys;
    grouping.expression_references = references;
    aggregate.n_grouping_expressions = count;
    aggregate.n_groupings = 1;
    aggregate.groupings = (Substrait__Grouping *[]){&grouping};
    aggregate.n_measures = grouper->known_measures.count;
    aggregate.measures = grouper->measures;
    aggregate.has_input = true;
    aggregate.input = input.bytes;
    Substrait__Rel rel = SUBSTRAIT__REL__INIT;
    rel.kind_case = SUBSTRAIT__REL__KIND_AGGREGATE;
    rel.aggregate = &aggregate;
    return encode_step(lowering, &rel, count + aggregate.n_measures,
                       deeper(input.depth, MEASURE_DEPTH));
}

Step lower_aggregate(Lowering *lowering, Step input, const PlanAggregate *aggregate) {
    size_t keys = aggregate->key_count;
    size_t count = keys + aggregate->measure_count;
    size_t room = keys + (MOST_PARTS + 1) * aggregate->measure_count + 1;
    Node *operands = lower_operands(lowering, &input, aggregate);
    Node *outputs = encode_room(lowering, count, sizeof *outputs);
    Grouper grouper = {.lowering = lowering,
                       .columns = encode_room(lowering, room, sizeof *grouper.columns),
                       .measures = encode_room(lowering, room, sizeof *grouper.measures)};
    if (!operands || !outputs || !grouper.columns || !grouper.measures) return (Step){0};
    for (size_t i = 0; i < keys; i++)
        outputs[i] = add_column(&grouper, lower_canonical(lowering, operands[i]));
    grouper.key_count = grouper.known_columns.count;
    for (size_t i = keys; i < count; i++)
        outputs[i] = lower_measure(&grouper, &aggregate->measures[i - keys], operands + keys);
    /* An aggregate must give something. */
    if (!keys && !grouper.known_measures.count)
        lower_measure(&grouper, &(AggregateCall){.input = NO_INPUT}, operands);
    input = lower_project(lowering, input, grouper.columns, grouper.known_columns.count);
    return lower_project(lowering, encode_aggregate(&grouper, input), outputs, count);
}
