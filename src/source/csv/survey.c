/* Guessing types from a sample at the start of the file. */
#include "source/csv/given.h"
#include "source/csv/pieces.h"
#include "source/csv/title.h"

/* A wrong guess costs two more passes, so a large file is worth a larger sample. */
enum { LEAST_SAMPLE_PIECES = 1, MOST_SAMPLE_PIECES = 8, PIECES_PER_SAMPLE_PIECE = 1024 };

Evidence csv_survey_column(const CsvTable *table, const Rows *rows, size_t column,
                           Evidence evidence) {
    const CellRules *rules = &table->columns[column].rules;
    if (rules->given && rules->given->kind == TYPE_TEXT) return evidence;
    for (size_t row = 0; row < rows->count && !(evidence.seen & SEEN_TEXT); row++) {
        Text value = without_padding(rows_cell(rows, row, column));
        evidence = evidence_join(evidence, evidence_of(value, rules));
    }
    return evidence;
}

static Status survey_sample(CsvTable *table, Walk *walk, bool *is_whole, Error *error) {
    const CsvFile *file = &table->file;
    const Rows *rows = &walk->piece.rows;
    uint64_t count = LEAST_SAMPLE_PIECES + walk->pieces.count / PIECES_PER_SAMPLE_PIECE;
    count = size_min(size_min(count, MOST_SAMPLE_PIECES), walk->pieces.count);
    size_t row_count = 0;
    for (uint64_t i = 0; i < count; i++) {
        pieces_claim(&walk->pieces, &walk->piece, &walk->morsel);
        TRY(piece_load_sound(&walk->piece, file, error));
        for (size_t c = 0; c < file->column_count; c++)
            table->columns[c].evidence =
                csv_survey_column(table, rows, c, table->columns[c].evidence);
        if (i == 0) table->has_second_header = csv_starts_with_heading(rows, file);
        table->repeats_header |= csv_repeats_header(rows, file);
        row_count += rows->count;
    }
    size_t bytes = size_min(count * PIECE_BYTES, file->size - file->body);
    table->row_bytes = size_max(bytes / size_max(row_count, 1), 1);
    *is_whole = count == walk->pieces.count;
    return TOTUM_OK;
}

static unsigned markers_read_as_null(const CsvTable *table, size_t column) {
    bool is_text = table->file.fields[column].type.kind == TYPE_TEXT;
    return is_text ? 0 : table->columns[column].evidence.markers;
}

static void share_null_markers(CsvTable *table) {
    unsigned once = 0;
    unsigned twice = 0;
    for (size_t c = 0; c < table->file.column_count; c++) {
        twice |= once & markers_read_as_null(table, c);
        once |= markers_read_as_null(table, c);
    }
    for (size_t c = 0; c < table->file.column_count; c++)
        table->columns[c].null_markers = twice | (once & ~markers_read_as_null(table, c));
}

void csv_set_types(CsvTable *table) {
    for (size_t c = 0; c < table->file.column_count; c++)
        table->file.fields[c].type =
            type_of_reading(table->columns[c].evidence, &table->columns[c].rules);
}

void csv_share_habits(CsvTable *table) {
    unsigned habits = 0;
    for (size_t c = 0; c < table->file.column_count; c++)
        habits |= reading_habits(table->columns[c].evidence, &table->columns[c].rules);
    for (size_t c = 0; c < table->file.column_count; c++)
        table->columns[c].rules.habits |= habits;
}

Status csv_make_columns(CsvTable *table, Error *error) {
    const CsvFile *file = &table->file;
    table->columns = arena_allocate(&table->arena, file->column_count * sizeof *table->columns);
    if (!table->columns) return TOTUM_MEMORY;
    CellRules rules = {.options = file->options, .is_continental = file->dialect.separator == ';'};
    for (size_t c = 0; c < file->column_count; c++)
        table->columns[c] = (CsvColumn){.rules = rules};
    return csv_give_types(table, error);
}

Status csv_guess_types(CsvTable *table, Error *error) {
    CsvFile *file = &table->file;
    Walk walk;
    bool is_whole;
    walk_begin(&walk, file, file->body);
    Status status = survey_sample(table, &walk, &is_whole, error);
    walk_end(&walk);
    TRY(status);
    if (is_whole) csv_share_habits(table);
    csv_set_types(table);
    for (size_t c = 0; c < file->column_count; c++) {
        CsvColumn *column = &table->columns[c];
        column->is_final =
            is_whole || (file->fields[c].type.kind == TYPE_TEXT && !csv_column_is_open(column));
        table->has_comma_numbers |= reading_habits(column->evidence, &column->rules) & SEEN_COMMA;
    }
    table->header_is_row = csv_names_are_values(file);
    share_null_markers(table);
    return TOTUM_OK;
}
