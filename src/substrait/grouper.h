/* An AggregateRel while it is made: lower_aggregate.c keeps it, and lower_measure.c adds to it. */
#ifndef TOTUM_SUBSTRAIT_GROUPER_H
#define TOTUM_SUBSTRAIT_GROUPER_H

#include "aggregate/aggregate.h"
#include "substrait/encode.h"

/* The plain measures that one of ours may become, and the columns that those may take. */
enum { MOST_PLAIN_MEASURES = 3 };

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

/* Gives the field of the projection below that holds `value`. */
Node grouper_column(Grouper *grouper, Node value);

/* Over the rows of the current call's filter. `argument` is NULL for count(). Gives its output. */
Node grouper_measure(Grouper *grouper, Callee callee, const Node *argument, bool distinct,
                     Type result);

/* Gives the expression, over the relation's outputs, that finishes the call. */
Node lower_measure(Grouper *grouper, const AggregateCall *call, const Node *inputs);

#endif
