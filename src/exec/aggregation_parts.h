/* What the aggregation*.c files share. */
#ifndef TOTUM_EXEC_AGGREGATION_PARTS_H
#define TOTUM_EXEC_AGGREGATION_PARTS_H

#include "exec/aggregation.h"

/* An input of the result's grouping. */
typedef struct Operand {
    const AggregateCall *call; /* the first that reads it */
    GroupingShape set_shape;
    Grouping *set; /* NULL without DISTINCT, and once it is drained */
} Operand;

/* One worker's own, on a cache line of its own. */
typedef struct Desk {
    _Alignas(64) Arena scratch;
} Desk;

struct Aggregation {
    const GroupingShape *given;
    Run *run;
    Arena arena;
    GroupingShape shape; /* of the result's grouping */
    Grouping *result;
    Operand *operands; /* NULL where no call has a modifier */
    size_t set_count;
    Desk desks[];
};

#endif
