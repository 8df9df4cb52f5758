/* A cast in a Substrait plan, as a term. The standard does not say how one rounds. */
#include "function/exact.h"
#include "function/typing.h"
#include "substrait/read_call.h"
#include "substrait/reading.h"

static bool is_int64(const Type *type) {
    return type->kind == TYPE_INT && type->width == 8;
}

/* What a cast was given, if it cannot have changed a whole number of `digits` digits. */
static const Term *uncast(const Term *term, int digits) {
    bool keeps = term->kind == TERM_CAST && term->type->kind == TYPE_DECIMAL &&
                 term->type->scale == 0 && term->type->precision >= digits;
    return keeps ? term->operands[0] : term;
}

/* The operand as an int64, or NULL where that may not hold it. */
static Status as_int64(Reading *reading, const Term *term, const Term **out) {
    Type int64 = type_of(TYPE_INT, 8);
    const Vector *constant;
    TRY(reading_constant(reading, term, &constant));
    bool fits = false;
    if (constant) {
        fits = constant->type->kind != TYPE_FLOAT && type_tick(constant->type).scale == 0 &&
               type_is_number(constant->type) && vector_is_valid(constant, 0) &&
               type_holds(&int64, vector_integer(constant, 0));
    } else if (term->kind == TERM_CAST) {
        Type type;
        TRY(reading_type(reading, term->operands[0], &type));
        fits = (type.kind == TYPE_INT || (type.kind == TYPE_UINT && type.width < 8)) &&
               uncast(term, type_whole_digits(&type)) != term;
        term = term->operands[0];
    }
    *out = fits ? reading_cast(reading, term, int64) : NULL;
    return *out || !fits ? TOTUM_OK : TOTUM_MEMORY;
}

/* Integer arithmetic is lowered to decimals and a cast back. Undoing that makes it fast again, and
 * its failure an `overflow`. Gives NULL for any other term. */
static Status undo_widening(Reading *reading, const Term *term, const Term **out) {
    static const char *const widened[] = {"add", "subtract", "multiply", "negate", "round"};
    *out = NULL;
    term = uncast(term, WORD_EXPONENT + 1);
    bool is_call = term->kind == TERM_CALL || term->kind == TERM_INFIX;
    for (size_t i = 0; i < COUNT_OF(widened) && is_call; i++) {
        if (strcmp(term->text, widened[i]) != 0) continue;
        const Term *operands[2] = {0};
        for (size_t k = 0; k < term->operand_count && k < COUNT_OF(operands); k++) {
            TRY(as_int64(reading, term->operands[k], &operands[k]));
            if (!operands[k]) return TOTUM_OK;
        }
        *out = reading_apply(reading, widened[i], operands, term->operand_count);
        return *out ? TOTUM_OK : TOTUM_MEMORY;
    }
    return TOTUM_OK;
}

static const Term *truncated(Reading *reading, const Term *number) {
    const Term *by_one[] = {number, reading_literal(reading, TOTUM_LITERAL_NUMBER, "1")};
    const Term *parts[] = {number, reading_apply(reading, "modulo", by_one, 2)};
    return reading_apply(reading, "subtract", parts, 2);
}

Status read_cast(Reading *reading, const ReadArgument *value, const Type *type, bool gives_null,
                 const Term **out) {
    const Term *term = value->term;
    bool is_decimal = value->type.kind == TYPE_DECIMAL;
    if (is_decimal && is_int64(type) && !gives_null) {
        TRY(undo_widening(reading, term, out));
        if (*out) return TOTUM_OK;
    }
    bool has_fraction = value->type.kind == TYPE_FLOAT || (is_decimal && value->type.scale > 0);
    if (reading->producer == PRODUCER_DATAFUSION && has_fraction && type_is_integer(type))
        term = truncated(reading, term);
    *out = reading_term(reading, (Term){.kind = gives_null ? TERM_TRY_CAST : TERM_CAST,
                                        .operands = &term,
                                        .operand_count = 1,
                                        .type = type});
    return *out ? TOTUM_OK : TOTUM_MEMORY;
}
