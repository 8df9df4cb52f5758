/* A state's plan: a stored draft, bound on a source that is only a schema, and cut. */
#ifndef TOTUM_SAVED_RECIPE_H
#define TOTUM_SAVED_RECIPE_H

#include "base/buffer.h"
#include "plan/bind.h"
#include "plan/cut.h"

typedef struct Recipe {
    const Relation *draft;
    Schema input;
    /* What each input column is known by in other states: its name, and where several have that,
     * which of them it is. */
    const Text *identities;
    const Plan *plan;
    SourceUse use;
    Cut cut;
} Recipe;

/* The recipe lives in `arena`, and borrows the draft and the schema. */
Status recipe_bind(const Relation *draft, Schema input, Arena *arena, Recipe *recipe, Error *error);

/* Appends a line for each column of its state: "key N", or "measure N[,N...] FORM [OPTIONS]". */
void recipe_write_columns(const Recipe *recipe, Buffer *out);

/* Where a measure's partial is. */
typedef struct Place {
    size_t column;
    bool is_in_average; /* it is the sum of the average there */
} Place;

/* Checks a state's columns against their lines and the recipe, and gives the place of each of its
 * measures. A failure is TOTUM_INPUT with a clause, or TOTUM_UNSUPPORTED for a later form. */
Status recipe_read_columns(const Recipe *recipe, Text lines, Schema stored, Arena *arena,
                           const Place **out, Error *error);

/* The position of the measure with this AggregateCall.written, or SIZE_MAX. */
size_t recipe_measure(const Recipe *recipe, size_t written);

#endif
