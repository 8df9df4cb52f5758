/* The keys and partial states of the zones that need not be read. */
#ifndef TOTUM_ZONE_ANSWER_H
#define TOTUM_ZONE_ANSWER_H

#include "zone/facts.h"

/* Whether statistics can ever tell its state. answer_call takes no other aggregate. */
bool can_answer(const Aggregate *aggregate);

/* These give a vector with a row for each zone of the hearing, and take from `zones` those for
 * which the statistics do not tell it exactly. Only the rows of the zones left may be read. */

Status answer_key(Hearing *hearing, const Facts *facts, uint64_t *zones, Vector *out);

/* `stored` is the type of the call's exact form. */
Status answer_call(Hearing *hearing, const Inquiry *inquiry, const AggregateCall *call,
                   const Type *stored, uint64_t *zones, Vector *out);

#endif
