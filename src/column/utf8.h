/* Stored text is not checked as it is read, which every scan would pay for, and no function minds
 * bytes that are not UTF-8. Other Arrow libraries rely on there being none, so results are checked
 * before they leave as Arrow data. */
#ifndef TOTUM_COLUMN_UTF8_H
#define TOTUM_COLUMN_UTF8_H

#include "column/table.h"

/* These fail with TOTUM_INPUT, and name the column and the value. No vector has codes. */
Status batch_check_utf8(const Batch *batch, const Schema *schema, Error *error);
Status table_check_utf8(const Table *table, Memory *memory, Error *error);

#endif
