/* What a typed plan computes, as digests that leave out how it was spelled. They are never stored,
 * so they may change with the binder. */
#ifndef TOTUM_SAVED_LIKENESS_H
#define TOTUM_SAVED_LIKENESS_H

#include "saved/recipe.h"

/* In the order in which a difference is worth telling. */
typedef enum Aspect {
    ASPECT_KEYS,
    ASPECT_MEASURES,
    ASPECT_FILTERS,
    ASPECT_NANS,
    ASPECT_OVERFLOW,
    ASPECT_NAMES,
    ASPECT_FINISH,
    ASPECTS,
} Aspect;

typedef struct Likeness {
    uint64_t aspects[ASPECTS];
    const uint64_t *measures; /* one for each of the cut's */
    /* Of the calls below the cut whose values depend on their arguments' types, such as a cast to
     * text. Where wider types leave this alone, they change no value. */
    uint64_t type_effects;
    const bool *is_null; /* for each key and then each input: it never has a value */
} Likeness;

/* `held` has the types that the source's values really had, for each column of the recipe's input.
 */
Status likeness_of(const Recipe *recipe, Schema held, Arena *arena, Likeness *likeness);

/* Appends a clause on how two recipes differ in an aspect. */
void likeness_tell(Aspect aspect, const Recipe *one, const Recipe *other, Buffer *out);

#endif
