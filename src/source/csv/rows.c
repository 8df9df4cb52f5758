#include "source/csv/rows.h"

#include <stdio.h>

#include "base/escape.h"
#include "kernel/kernels.h"

/* The arrays grow a step at a time, so that they follow the cells found and not the bytes. */
enum { SPLIT_STEP = 16 << 10 };

static Status reserve_step(Rows *rows, Memory *memory, size_t bytes) {
    CsvSplit *split = &rows->split;
    size_t room = bytes + CSV_PADDING;
    uint32_t *ends = memory_reserve(memory, split->ends, &rows->end_capacity,
                                    split->end_count + room, sizeof *ends);
    if (!ends) return TOTUM_MEMORY;
    split->ends = ends;
    uint32_t *lines = memory_reserve(memory, split->lines, &rows->line_capacity,
                                     split->line_count + room, sizeof *lines);
    if (!lines) return TOTUM_MEMORY;
    split->lines = lines;
    return TOTUM_OK;
}

Status rows_split(Rows *rows, const Run *run, char separator) {
    CsvSplit *split = &rows->split;
    *split =
        (CsvSplit){.ends = split->ends, .end_count = 1, .lines = split->lines, .stray = SIZE_MAX};
    size_t from = 0;
    do {
        size_t to = size_min(from + SPLIT_STEP, rows->length);
        TRY(reserve_step(rows, run->memory, to - from));
        run->kernels->csv.split(rows->bytes, from, to, separator, split);
        from = to;
    } while (from < rows->length);
    split->ends[0] = UINT32_MAX;
    return TOTUM_OK;
}

void rows_free(Rows *rows) {
    memory_free(rows->split.ends);
    memory_free(rows->split.lines);
}

/* The position of the first byte that is not UTF-8, or SIZE_MAX. */
static size_t first_bad_byte(const Rows *rows) {
    size_t sound = utf8_prefix_length((Text){rows->bytes, rows->length});
    return sound < rows->length ? sound : SIZE_MAX;
}

/* The first fault that needs no count of cells. Without one, `at` is SIZE_MAX. */
static Fault fault_in_bytes(const Rows *rows) {
    const CsvSplit *split = &rows->split;
    Fault fault = {.at = split->has_high_bytes ? first_bad_byte(rows) : SIZE_MAX};
    if (fault.at != SIZE_MAX) fault.kind = FAULT_ENCODING;
    if (split->stray < fault.at) fault = (Fault){.kind = FAULT_STRAY_TEXT, .at = split->stray};
    uint32_t last_cell = split->ends[split->end_count - 1] + 1;
    if (split->state == CSV_QUOTED && last_cell < fault.at)
        fault = (Fault){.kind = FAULT_UNCLOSED_QUOTE, .at = last_cell};
    return fault;
}

/* Finds the fault's cell, in the row after ends[first]. */
static Fault placed(const Rows *rows, size_t first, Fault fault) {
    size_t index = first;
    while (index + 1 < rows->split.end_count && rows->split.ends[index + 1] < fault.at)
        index++;
    fault.column = index - first;
    fault.cell_start = (uint32_t)(rows->split.ends[index] + 1);
    return fault;
}

/* The first cell that holds something, of those after ends[from] up to ends[to]; else `to`. */
static size_t first_filled(const Rows *rows, size_t from, size_t to) {
    while (from < to && without_padding(without_quotes(rows_written(rows, from))).length == 0)
        from++;
    return from;
}

/* Whether a line with another number of cells than `columns` is a row all the same. */
static bool judge_ragged(Rows *rows, size_t first, size_t last, size_t columns) {
    size_t cells = last - first;
    size_t filled = first_filled(rows, cells < columns ? first : first + columns, last);
    if (filled == last) return cells > columns;
    const uint32_t *ends = rows->split.ends;
    if (cells < columns)
        rows->fault = (Fault){FAULT_FEW_CELLS, .at = ends[last], .column = cells, .cells = cells};
    else
        rows->fault = (Fault){FAULT_EXTRA_CELLS, .at = ends[filled] + 1, .column = filled - first,
                              .cells = cells};
    return false;
}

/* Whether the line is only the LF of a CRLF. */
static inline bool ends_crlf(const Rows *rows, uint32_t start, uint32_t end) {
    return start == end && start > 0 && memcmp(rows->bytes + start - 1, "\r\n", 2) == 0;
}

/* Takes the leading lines that are plainly rows: of `columns` cells, not all empty. */
static size_t take_regular_rows(const Rows *rows, uint32_t columns) {
    const uint32_t *ends = rows->split.ends;
    uint32_t *lines = rows->split.lines;
    size_t line_count = rows->split.line_count;
    size_t line = 0;
    for (uint32_t first = 0, last = columns; line < line_count; first = last, last += columns) {
        if (lines[line] != last || ends[last] - ends[first] == columns) break;
        lines[line++] = first;
    }
    return line;
}

void rows_check(Rows *rows, size_t columns) {
    const uint32_t *ends = rows->split.ends;
    uint32_t *lines = rows->split.lines;
    Fault in_bytes = fault_in_bytes(rows);
    rows->fault = (Fault){.kind = FAULT_NONE};
    bool is_sound = !in_bytes.kind && rows->length <= LIMIT_CSV_ROW_BYTES;
    size_t count = is_sound ? take_regular_rows(rows, (uint32_t)columns) : 0;
    size_t first = count * columns;
    bool has_bare_row = false;
    for (size_t line = count; line < rows->split.line_count; line++) {
        size_t last = lines[line];
        uint32_t start = ends[first] + 1;
        uint32_t end = ends[last];
        if (end >= in_bytes.at || end - start > LIMIT_CSV_ROW_BYTES) {
            if (end - start > LIMIT_CSV_ROW_BYTES) in_bytes = (Fault){FAULT_LONG_ROW, .at = start};
            break;
        }
        bool is_row = last - first == columns;
        if (start == end) {
            is_row = is_row && !ends_crlf(rows, start, end);
        } else if (!is_row) {
            is_row = judge_ragged(rows, first, last, columns);
            if (rows->fault.kind) break;
        }
        has_bare_row |= is_row & (end - start == last - first - 1);
        lines[count] = (uint32_t)first;
        count += is_row;
        first = last;
    }
    if (!rows->fault.kind && in_bytes.kind) rows->fault = placed(rows, first, in_bytes);
    rows->firsts = lines;
    rows->count = count;
    rows->has_bare_row = has_bare_row && columns > 1;
}

static Status fail_ragged(const Rows *rows, const CsvFile *file, const char *place, Error *error) {
    size_t columns = file->column_count;
    error_describe(error, TOTUM_INPUT, NO_SPAN,
                   "%s: expected %zu cell%s, as in the header, found %zu", place, columns,
                   columns == 1 ? "" : "s", rows->fault.cells);
    const char *separators = csv_separator_name(file->dialect.separator);
    if (rows->fault.kind == FAULT_FEW_CELLS)
        error_hint(error,
                   "cells are split at %s; complete the row, remove it if it is a note, or give "
                   "--delimiter or --skip",
                   separators);
    else
        error_hint(error,
                   "cells are split at %s, so a value that holds one needs quotes; else give "
                   "--skip for lines above the header, --delimiter, or --decimal",
                   separators);
    return TOTUM_INPUT;
}

static Status fail_stray(const Rows *rows, const CsvFile *file, const char *place, Error *error) {
    uint64_t opened;
    TRY(csv_file_line(file, rows->offset + rows->fault.cell_start, &opened, error));
    error_describe(error, TOTUM_INPUT, NO_SPAN,
                   "%s: expected a separator or a line end after a closing quote, found more text",
                   place);
    error_hint(error,
               "the quote was opened on line %" PRIu64
               "; inside quotes, write a quote twice (\"\")",
               opened);
    return TOTUM_INPUT;
}

static Status fail_long_row(const CsvFile *file, uint64_t line, Error *error) {
    error_describe(error, TOTUM_LIMIT, NO_SPAN,
                   "'%s', line %" PRIu64 ": the row is longer than the limit of %d MiB", file->path,
                   line, LIMIT_CSV_ROW_BYTES >> 20);
    error_hint(error, "look there for a quote that is never closed");
    return TOTUM_LIMIT;
}

Status rows_fail(const Rows *rows, const CsvFile *file, Error *error) {
    const Fault *fault = &rows->fault;
    uint64_t line;
    TRY(csv_file_line(file, rows->offset + fault->at, &line, error));
    if (fault->kind == FAULT_LONG_ROW) return fail_long_row(file, line, error);

    char name[sizeof(Excerpt) + 4] = "";
    if (fault->column < file->column_count)
        snprintf(name, sizeof name, " (%s)",
                 csv_excerpt(text_of(file->fields[fault->column].name)).text);
    char place[sizeof error->message];
    snprintf(place, sizeof place, "'%s', line %" PRIu64 ", column %zu%s", file->path, line,
             fault->column + 1, name);
    switch (fault->kind) {
    case FAULT_STRAY_TEXT:
        return fail_stray(rows, file, place, error);
    case FAULT_UNCLOSED_QUOTE:
        error_describe(error, TOTUM_INPUT, NO_SPAN,
                       "%s: expected a closing quote, found the end of the file", place);
        error_hint(error, "close the quote, or check whether the file was cut short");
        return TOTUM_INPUT;
    case FAULT_ENCODING:
        error_describe(error, TOTUM_INPUT, NO_SPAN,
                       "%s: expected UTF-8 text, found the byte 0x%02X", place,
                       (uint8_t)rows->bytes[fault->at]);
        error_hint(error,
                   "the file has another encoding, so name it, as in --encoding windows-1252");
        return TOTUM_INPUT;
    default:
        return fail_ragged(rows, file, place, error);
    }
}

Status csv_unquote(Text written, Arena *arena, Text *text) {
    *text = without_quotes(written);
    if (text->length == written.length || !memchr(text->bytes, '"', text->length)) return TOTUM_OK;
    char *copy = arena_allocate(arena, text->length);
    if (!copy) return TOTUM_MEMORY;
    size_t length = 0;
    for (size_t i = 0; i < text->length; i += 1 + (text->bytes[i] == '"'))
        copy[length++] = text->bytes[i];
    *text = (Text){copy, length};
    return TOTUM_OK;
}
