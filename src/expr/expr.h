/* Typed row-level expressions.
 *
 * Expressions are made in a pool, never change, and are shared: within a pool, equal expressions
 * are the same pointer. A flat chain such as a + b + ... is as deep as it is long, so nothing may
 * recurse on arguments: walk with expr_order. */
#ifndef TOTUM_EXPR_EXPR_H
#define TOTUM_EXPR_EXPR_H

#include "base/buffer.h"
#include "function/registry.h"

typedef enum ExprKind { EXPR_COLUMN, EXPR_LITERAL, EXPR_CALL } ExprKind;

typedef struct Expr {
    ExprKind kind;
    Type type;
    Span span;     /* where it was first written; no part of equality */
    uint64_t hash; /* equal for equal expressions */

    size_t column; /* EXPR_COLUMN: the position in the input batch */
    const char *name;

    const Vector *literal; /* EXPR_LITERAL: one row */

    const Function *function; /* EXPR_CALL; a cast is a call whose type is its target */
    Rules rules;
    size_t argument_count;
    const struct Expr *const *arguments;
} Expr;

/* `(ExprPool){.arena = arena, .rules = rules}` is an empty pool. All that it makes, copies of names
 * and types included, lives in the arena: there is nothing else to free. One thread at a time may
 * make expressions; any number may read them. */
typedef struct ExprPool {
    Arena *arena;
    Rules rules; /* given to the calls that are made from now on */

    /* After an argument_type error: the text column that stood where a number or a date was wanted,
     * or NULL. The binder may then replace the hint by what the source knows of that column. */
    const Expr *text_column;

    /* Private. */
    const Expr **table;
    size_t capacity;
    size_t count;
} ExprPool;

/* ---- Columns and literals. Those with no Error fail only for memory. ---- */

Status expr_column(ExprPool *pool, size_t column, const char *name, const Type *type, Span span,
                   const Expr **out);

Status expr_null(ExprPool *pool, Span span, const Expr **out);
Status expr_boolean(ExprPool *pool, bool value, Span span, const Expr **out);
Status expr_text(ExprPool *pool, Text value, Span span, const Expr **out);

/* One row of a vector of a type that is type_is_ordered, or of lists of one. */
Status expr_literal(ExprPool *pool, const Vector *vector, size_t row, Span span, const Expr **out);

/* A number as it is written: 7 is int64 (a decimal where too large), 0.1 a decimal, 1e-1 float64.
 * It may start with a minus sign, which makes -9223372036854775808 an int64. */
Status expr_number(ExprPool *pool, Text digits, Span span, const Expr **out, Error *error);

/* DATE '...' and TIMESTAMP '...', for `kind` TYPE_DATE, TYPE_TIMESTAMP or TYPE_TIME. A timestamp is
 * in microseconds (nanoseconds if it needs them), and in UTC if it has an offset. */
Status expr_temporal(ExprPool *pool, TypeKind kind, Text text, Span span, const Expr **out,
                     Error *error);

/* A literal of the frame API, as totum.h describes it. */
Status expr_spelled(ExprPool *pool, totum_literal kind, Text text, Span span, const Expr **out,
                    Error *error);

/* ---- Calls ----
 *
 * These check arity and types, and insert the casts that the arguments need. A call of literals is
 * folded to a literal, unless that fails: it then fails when a row needs it, and not before. */

/* Any row-level function but a cast, such as &FUNCTIONS[FUNCTION_ADD]. AND and OR take two
 * arguments; BETWEEN takes (x, low, high) and gives the AND of two comparisons.
 *
 * CASE takes (when, then, ..., [else]) and gives a call that has its else; nullif gives a CASE. A
 * long CASE or coalesce goes on in its last argument. IN takes (x, a, b, ...). It gives a call of
 * x and one list literal, whose elements have x's type, in an OR with x = a for other members. */
Status expr_call(ExprPool *pool, const Function *function, const Expr *const *arguments,
                 size_t count, Span span, const Expr **out, Error *error);

/* CAST, or with `or_null` TRY_CAST. Gives `value` itself where it has that type already. */
Status expr_cast(ExprPool *pool, const Expr *value, const Type *type, bool or_null, Span span,
                 const Expr **out, Error *error);

/* Checks that `value` can be a filter, and makes it boolean. `clause` is such as "WHERE". */
Status expr_condition(ExprPool *pool, const Expr *value, const char *clause, Span span,
                      const Expr **out, Error *error);

/* Checks the arity and argument of an aggregate call, and gives its type under pool->rules. */
Status expr_check_aggregate(ExprPool *pool, const Function *function, const Expr *const *arguments,
                            size_t count, Span span, Type *result, Error *error);

/* Casts `values`, in place, to the narrowest type that holds them all, as for a column of VALUES.
 * `count` is not 0. */
Status expr_unify(ExprPool *pool, const Expr **values, size_t count, Span span, Type *type,
                  Error *error);

/* ---- Walking. Time grows with the expressions reached, not with their pool. ---- */

typedef struct ExprOrder {
    const Expr **nodes; /* all that the roots reach, once each, arguments before their calls */
    size_t count;

    /* Private. */
    uint32_t *table;
    size_t capacity;
} ExprOrder;

Status expr_order(const Expr *const *roots, size_t count, Arena *arena, ExprOrder *out);

/* Where `expr` is in order->nodes, or SIZE_MAX. */
size_t expr_position(const ExprOrder *order, const Expr *expr);

/* Sets used[c] for each column c that the roots read. */
Status expr_mark_columns(const Expr *const *roots, size_t count, Memory *memory, bool *used);

/* Replaces each root by one in `pool` that reads column map[c] for c; a NULL map changes no number.
 * The roots may be of another pool, and nothing of it is kept. */
Status expr_remap(ExprPool *pool, const Expr **roots, size_t count, const size_t *map);

/* Appends it as SQL, ending in "..." past a few thousand bytes. Check buffer_status. */
void expr_print(const Expr *expr, Buffer *out);

#endif
