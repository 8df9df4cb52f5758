/* Stored keys and partials: checking them, and giving them the types that all the states share. */
#ifndef TOTUM_SAVED_WIDEN_H
#define TOTUM_SAVED_WIDEN_H

#include "aggregate/aggregate.h"

/* As type_widen, but an exact number and a float do not agree. */
Status widen_losslessly(const Type *a, const Type *b, Arena *arena, Type *out, bool *agree);

/* These change at most BATCH_ROWS rows in place, with results in `scratch`. The wider type is one
 * that widen_losslessly gives, or any where there are no values. They fail with TOTUM_INPUT and a
 * clause, or with TOTUM_CAST for a time that a finer unit cannot reach. */

Status widen_values(Vector *values, const Type *type, Arena *scratch, Error *error);

/* `from` and `to` are the measure's input types, or NULL for count(). */
Status widen_partials(Vector *partials, const AggregateCall *measure, const Type *from,
                      const Type *to, Arena *scratch, Error *error);

#endif
