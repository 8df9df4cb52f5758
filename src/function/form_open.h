/* From an id and option bytes to a stored form: one of Vortex's, or of an aggregate of the
 * registry. */
#ifndef TOTUM_FUNCTION_FORM_OPEN_H
#define TOTUM_FUNCTION_FORM_OPEN_H

#include "aggregate/form.h"

/* `options` is NULL for the id's defaults, and is copied into `arena`. An unknown id or option
 * field is TOTUM_UNSUPPORTED. */
Status form_open(const char *id, const Text *options, Arena *arena, Form *out, Error *error);

#endif
