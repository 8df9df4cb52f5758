/* Rows that one thread sorts at a time, in room that serves again and again. */
#ifndef TOTUM_EXEC_TRAY_H
#define TOTUM_EXEC_TRAY_H

#include "column/builder.h"
#include "exec/order.h"

typedef struct Tray {
    ChunkBuilder rows;
    size_t bytes; /* of those, as batch_bytes counts them */

    /* Private. */
    Vector *columns;
    Batch batch;
    Entry *entries;
    size_t entry_capacity;
    Arena scratch;
} Tray;

/* Borrows the schema's fields. The tray needs freeing even after a failure; a zeroed one may be. */
Status tray_init(Tray *tray, const Schema *schema, Memory *memory);
void tray_free(Tray *tray);

Status tray_add(Tray *tray, const Batch *batch, size_t start, size_t rows, Error *error);
void tray_clear(Tray *tray);

/* Rows that tie keep their order. */
Status tray_sort(Tray *tray, const Order *order);

/* Some of the sorted rows, which last until the tray's next use. */
Status tray_take(Tray *tray, size_t width, size_t start, size_t rows, Batch *out);

#endif
