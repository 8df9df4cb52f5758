#include "output/page.h"

#include "column/value_text.h"

Status page_flush(Page *page, size_t least) {
    TRY(buffer_status(&page->text));
    TRY(buffer_status(&page->cell));
    if (page->text.length < least) return TOTUM_OK;
    if (page->write(page->context, page->text.bytes, page->text.length) != 0)
        return FAIL(page->error, TOTUM_IO, "the result could not be written");
    page->text.length = 0;
    return TOTUM_OK;
}

Status page_range(Page *page, size_t start, size_t end, PutRow put, void *context) {
    const Table *table = page->cursor.table;
    for (size_t chunk = 0, first = 0; start < end; chunk++) {
        size_t stop = first + table_chunk_rows(table, chunk);
        Batch batch = {0};
        if (start < stop) TRY(table_read(&page->cursor, chunk, &batch, page->error));
        for (; start < size_min(stop, end); start++) {
            put(page, batch.columns, start - first, context);
            TRY(page_flush(page, PIECE_BYTES));
        }
        first = stop;
    }
    return TOTUM_OK;
}

Text page_cell(Page *page, const Vector *vector, size_t row) {
    page->cell.length = 0;
    value_to_text(vector, row, &page->cell);
    return page->cell.failed ? text_of("") : (Text){page->cell.bytes, page->cell.length};
}
