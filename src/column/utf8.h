/* Stored text is not checked as it is read, which every scan would pay for, and no function minds
 * bytes that are not UTF-8. Other Arrow libraries rely on there being none, so results are checked
 * before they leave as Arrow data. */
#ifndef TOTUM_COLUMN_UTF8_H
#define TOTUM_COLUMN_UTF8_H

#include "column/vector.h"

/* Takes vectors in a Builder's forms. Fails with TOTUM_INPUT, and names the column and the value.
 */
Status batch_check_utf8(const Batch *batch, const Schema *schema, Error *error);

#endif
