/* From a scalar function call or a cast in a Substrait plan to a term. */
#ifndef TOTUM_SUBSTRAIT_READ_CALL_H
#define TOTUM_SUBSTRAIT_READ_CALL_H

#include "plan/draft.h"

typedef struct Reading Reading;

/* One of `term` and `choice` is set. A literal has its declared type, by a TERM_CAST around a
 * TERM_LITERAL where its spelling would give another; a null is a TERM_NULL, cast likewise. */
typedef struct ReadArgument {
    const Term *term;
    Type type;          /* as Totum types the term */
    const char *choice; /* an enumeration's value, such as YEAR */
} ReadArgument;

typedef struct ReadOption {
    const char *name;
    const char *const *preferences; /* the most wanted first */
    size_t preference_count;
} ReadOption;

/* All that it points to lives as long as the draft. */
typedef struct ReadCall {
    const char *name;      /* without its signature */
    const char *extension; /* its URN, or else its URI; "" where the plan gives none */
    const ReadArgument *arguments;
    size_t argument_count;
    const ReadOption *options;
    size_t option_count;
    const Type *output_type; /* NULL where the plan gives none, or one that Totum lacks */
} ReadCall;

/* ---- What the reader asks for ---- */

/* An argument that is a TERM_INTERVAL has the type TYPE_OPAQUE, and may stand only on the right of
 * a TERM_CHAIN's plus or minus. A function or an option that is not understood is `unsupported`. */
Status read_call(Reading *reading, const ReadCall *call, const Term **out);

/* A failure gives null if `gives_null`, and else is an error. */
Status read_cast(Reading *reading, const ReadArgument *value, const Type *type, bool gives_null,
                 const Term **out);

/* ---- What the reader offers (read_term.c) ---- */

/* Copies the term, its array of operands and its type, and marks it as built, so that it may be
 * shared. Gives NULL if memory fails or an operand is NULL, so that calls may be nested. */
const Term *reading_term(Reading *reading, Term term);

/* Each is a reading_term. `function` is a name in the registry; `function` and `text` are kept. */
const Term *reading_apply(Reading *reading, const char *function, const Term *const *operands,
                          size_t count);
const Term *reading_cast(Reading *reading, const Term *value, Type type);
const Term *reading_literal(Reading *reading, totum_literal kind, const char *text);

/* Types a term over the current input, or fails as binding it would. NULL is TOTUM_MEMORY. */
Status reading_type(Reading *reading, const Term *term, Type *type);

/* The literal that a term comes to, as one row, or NULL in `value` if it is not constant. */
Status reading_constant(Reading *reading, const Term *term, const Vector **value);

#endif
