/* Making terms, and typing them over the relation so far. */
#include "substrait/reading.h"

const Term *reading_term(Reading *reading, Term term) {
    for (size_t i = 0; i < term.operand_count; i++)
        if (!term.operands[i]) return NULL;
    if (term.operand_count) {
        term.operands = (const Term **)arena_copy(reading->arena, (const void *)term.operands,
                                                  term.operand_count * sizeof(Term *));
        if (!term.operands) return NULL;
    }
    if (term.type) {
        term.type = arena_copy(reading->arena, term.type, sizeof *term.type);
        if (!term.type) return NULL;
    }
    term.built = true;
    return arena_copy(reading->arena, &term, sizeof term);
}

const Term *reading_apply(Reading *reading, const char *function, const Term *const *operands,
                          size_t count) {
    const Function *found = function_find(text_of(function));
    /* A run of operators may be of any length. */
    bool is_infix = found && found->notation == NOTATION_INFIX && count == 2;
    return reading_term(reading, (Term){.kind = is_infix ? TERM_INFIX : TERM_CALL,
                                        .text = function,
                                        .operands = operands,
                                        .operand_count = count});
}

const Term *reading_cast(Reading *reading, const Term *value, Type type) {
    return reading_term(
        reading, (Term){.kind = TERM_CAST, .operands = &value, .operand_count = 1, .type = &type});
}

const Term *reading_literal(Reading *reading, totum_literal kind, const char *text) {
    if (!text) return NULL;
    return reading_term(
        reading,
        (Term){.kind = TERM_LITERAL, .literal = kind, .text = text, .length = strlen(text)});
}

static Status bind(Reading *reading, const Term *term, const Expr **expr) {
    if (!term) return TOTUM_MEMORY;
    Value value;
    TRY(bind_term(&reading->scope, term, &value));
    TRY(reading->binder.fault);
    *expr = value.row ? value.row : value.group;
    return *expr ? TOTUM_OK : MALFORMED(reading, "an expression mixes rows and groups");
}

Status reading_type(Reading *reading, const Term *term, Type *type) {
    if (term && term->kind == TERM_INTERVAL) {
        *type = (Type){.kind = TYPE_OPAQUE, .name = "interval"};
        return TOTUM_OK;
    }
    /* A column that cannot be read may still be counted. */
    if (term && term->kind == TERM_COLUMN) {
        size_t column = map_get(&reading->scope.columns.exact, text_of(term->text));
        *type = reading->schema.fields[column].type;
        return TOTUM_OK;
    }
    const Expr *expr;
    TRY(bind(reading, term, &expr));
    return type_copy(&expr->type, reading->arena, type);
}

Status reading_constant(Reading *reading, const Term *term, const Vector **value) {
    *value = NULL;
    if (term && term->kind == TERM_INTERVAL) return TOTUM_OK;
    const Expr *expr;
    TRY(bind(reading, term, &expr));
    if (expr->kind == EXPR_LITERAL) *value = expr->literal;
    return TOTUM_OK;
}

Status reading_column(Reading *reading, int64_t index, const Term **term) {
    if (index < 0 || (uint64_t)index >= reading->schema.count)
        return MALFORMED(reading, "it refers to field %lld of a relation that has %zu",
                         (long long)index, reading->schema.count);
    const char *name = reading->schema.fields[index].name;
    TRY(reading_spend(reading, strlen(name)));
    *term = reading_term(reading, (Term){.kind = TERM_COLUMN, .text = name});
    return *term ? TOTUM_OK : TOTUM_MEMORY;
}

Status reading_advance(Reading *reading, Relation relation, Schema schema) {
    enum { COLUMN_COST = 512 }; /* about what a column of one step takes, in bytes */
    for (size_t i = 0; i < schema.count; i++)
        TRY(reading_spend(reading, COLUMN_COST + strlen(schema.fields[i].name)));
    relation.input = reading->relation;
    reading->relation = arena_copy(reading->arena, &relation, sizeof relation);
    reading->schema = schema;
    Arena *scratch = reading_scratch(reading);
    Plan *plan = arena_copy(scratch, &(Plan){.kind = PLAN_VALUES, .schema = schema}, sizeof *plan);
    size_t *origins = arena_allocate(scratch, schema.count * sizeof *origins);
    if (!reading->relation || !plan || !origins) return TOTUM_MEMORY;
    for (size_t i = 0; i < schema.count; i++)
        origins[i] = ORIGIN_COMPUTED;
    return scope_open(&reading->binder, &(Bound){.plan = plan, .origins = origins},
                      &reading->scope);
}
