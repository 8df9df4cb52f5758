/* Finding a cell for a warning or a hint to show. */
#include "source/csv/pieces.h"
#include "source/csv/table.h"

static Status walk_to_example(Walk *walk, const CellRules *rules, size_t column, unsigned seen,
                              Example *example, Error *error) {
    const CsvFile *file = walk->pieces.file;
    const Rows *rows = &walk->piece.rows;
    for (;;) {
        TRY(walk_on(walk, error));
        if (!walk->morsel.found) return TOTUM_OK;
        for (size_t row = 0; row < rows->count; row++) {
            Text value = without_padding(rows_cell(rows, row, column));
            if (!(evidence_of(value, rules).seen & seen)) continue;
            example->value = csv_excerpt(value);
            uint64_t offset = rows->offset + (uint64_t)(value.bytes - rows->bytes);
            return csv_file_line(file, offset, &example->line, error);
        }
    }
}

Status csv_find_example(const CsvTable *table, size_t column, unsigned seen, Example *example,
                        Error *error) {
    *example = (Example){0};
    Walk walk;
    const Recorded *recorded = table->recorded ? &table->recorded[column] : NULL;
    bool is_known = recorded && recorded->sought == seen;
    walk_begin(&walk, &table->file,
               is_known ? table->file.zones[recorded->example_zone].offset : table->file.body);
    Status status =
        walk_to_example(&walk, &table->columns[column].rules, column, seen, example, error);
    walk_end(&walk);
    return status;
}
