#include "source/csv/header.h"

#include <strings.h>

#include "source/csv/names.h"
#include "source/csv/title.h"

/* The dialect is judged on this much, or on as many times more as the header needs. */
enum { HEAD_BYTES = 32 << 10 };

/* Where several fit equally, the earlier is the less likely to be part of a value. */
static const char SEPARATORS[] = {'\t', ';', ',', '|'};

typedef struct Head {
    CsvFile *file;
    char *buffer;
    bool reaches_end;
    bool seeks_title;
    char delimiter; /* that the options or the file's first line give; else 0 */
    Rows rows;      /* from the header on */
} Head;

static Status read_head(Head *head, uint64_t offset, size_t wanted, Error *error) {
    const CsvFile *file = head->file;
    size_t length = size_min(wanted, file->size - offset);
    memory_free(head->buffer);
    head->buffer = memory_zeroed(file->run->memory, length + 1 + CSV_PADDING);
    if (!head->buffer) return TOTUM_MEMORY;
    TRY(input_read(file->input, offset, length, head->buffer, error));
    head->reaches_end = offset + length == file->size;
    if (head->reaches_end && length && !is_line_end(head->buffer[length - 1]))
        head->buffer[length++] = '\n';
    head->rows.bytes = head->buffer;
    head->rows.length = length;
    head->rows.offset = offset;
    return TOTUM_OK;
}

static Status refuse_other_text(const Head *head, Error *error) {
    static const char EXPORT[] = "export it as CSV or Parquet";
    static const char DOWNLOAD[] = "if it stands in for a download, fetch the file itself";
    static const struct {
        const char *magic;
        size_t length;
        const char *name;
        const char *remedy;
        bool is_text; /* so options that describe a table overrule it */
    } formats[] = {
        {"\xFF\xFE\0\0", 4, "UTF-32 text", "give --encoding utf-32", false},
        {"\0\0\xFE\xFF", 4, "UTF-32 text", "give --encoding utf-32", false},
        {"\xFF\xFE", 2, "UTF-16 text", "give --encoding utf-16", false},
        {"\xFE\xFF", 2, "UTF-16 text", "give --encoding utf-16", false},
        {"{\"", 2, "JSON", EXPORT, true},
        {"[{\"", 3, "JSON", EXPORT, true},
        {"<!DOCTYPE html", 14, "a web page", DOWNLOAD, true},
        {"<!doctype html", 14, "a web page", DOWNLOAD, true},
        {"<?xml ", 6, "XML", EXPORT, true},
        {"version https://git-lfs", 23, "a Git LFS pointer", "run git lfs pull", true},
    };
    bool is_described = !head->seeks_title || head->delimiter;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (head->file->size < formats[i].length || (formats[i].is_text && is_described)) continue;
        if (memcmp(head->buffer, formats[i].magic, formats[i].length) != 0) continue;
        error_describe(error, TOTUM_INPUT, NO_SPAN, "'%s': expected CSV text in UTF-8, found %s",
                       head->file->path, formats[i].name);
        error_hint(error, "%s%s", formats[i].remedy,
                   formats[i].is_text ? "; or, if it is CSV after all, give --skip 0" : "");
        return TOTUM_INPUT;
    }
    return TOTUM_OK;
}

/* Excel takes the delimiter from a first line such as sep=; Gives that line's length, or 0. */
static size_t take_declaration(Head *head, const char *line) {
    size_t quoted = line[0] == '"';
    const char *mark = line + quoted + strlen("sep=");
    if (strncasecmp(line + quoted, "sep=", strlen("sep=")) != 0 || !csv_can_delimit(*mark) ||
        (quoted && mark[1] != '"') || !is_line_end(mark[1 + quoted]))
        return 0;
    if (!head->delimiter) head->delimiter = *mark;
    return (size_t)(mark - line) + 1 + quoted;
}

/* Leaves the head after that many lines, as an editor counts them. */
static Status skip_lines(Head *head, size_t count, Error *error) {
    for (char before = 0;;) {
        size_t at = 0;
        for (; at < head->rows.length && count; before = head->buffer[at++])
            count -= head->buffer[at] == '\r' || (head->buffer[at] == '\n' && before != '\r');
        bool is_over = !count || head->reaches_end;
        TRY(read_head(head, size_min(head->rows.offset + at, head->file->size), HEAD_BYTES, error));
        if (is_over) return TOTUM_OK;
    }
}

/* Leaves the head after a byte order mark, the lines to skip and any blank ones. */
static Status find_header(Head *head, Error *error) {
    TRY(read_head(head, 0, HEAD_BYTES, error));
    TRY(refuse_other_text(head, error));
    size_t start = memcmp(head->buffer, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    start += take_declaration(head, head->buffer + start);
    size_t skip = head->file->options->skip;
    if (skip) {
        TRY(skip_lines(head, skip, error));
        start = 0;
    }
    for (;;) {
        for (size_t at = start; head->buffer[at] == ' ' || is_line_end(head->buffer[at]); at++)
            if (is_line_end(head->buffer[at])) start = at + 1;
        if (head->reaches_end && start >= head->rows.length)
            return FAIL(error, TOTUM_INPUT,
                        "'%s' is empty%s: expected a header line of column names", head->file->path,
                        skip ? " after the lines of --skip" : "");
        if (start == 0) return TOTUM_OK;
        TRY(read_head(head, head->rows.offset + start, HEAD_BYTES, error));
        start = 0;
    }
}

/* How well a separator suits the head. */
typedef struct Fit {
    Title title; /* the rest is about the head's first line, whether or not there is one */
    size_t columns;
    size_t rows; /* that agree with the header, which counts as one */
    char separator;
    bool header_ends;
    bool is_clean;
    bool splits_body; /* all lines after the first, and at least two, have several cells */
} Fit;

static bool splits_body(const Rows *rows) {
    const CsvSplit *split = &rows->split;
    size_t lines = 0;
    for (size_t line = 1; line < split->line_count; line++) {
        size_t first = split->lines[line - 1];
        if (split->lines[line] - first > 1)
            lines++;
        else if (rows_written(rows, first).length)
            return false;
    }
    return lines >= 2;
}

static Status try_separator(Head *head, char separator, Fit *fit) {
    Rows *rows = &head->rows;
    TRY(rows_split(rows, head->file->run, separator));
    *fit = (Fit){.separator = separator, .header_ends = rows->split.line_count > 0};
    fit->columns = fit->header_ends ? rows->split.lines[0] : rows->split.end_count;
    fit->splits_body = splits_body(rows);
    if (head->seeks_title) fit->title = csv_find_title(rows);
    /* Bytes are judged later, and a quote may well be open where the head is cut. */
    rows->split.has_high_bytes = false;
    rows->split.state = CSV_CELL_START;
    rows_check(rows, fit->columns);
    fit->rows = rows->count;
    fit->is_clean = fit->header_ends && !rows->fault.kind;
    return TOTUM_OK;
}

/* `lone` is the separator for a file of one column. */
static bool fits_better(Fit a, Fit b, char lone) {
    if ((a.columns > 1) != (b.columns > 1)) return a.columns > 1;
    if (a.columns == 1) return a.separator == lone;
    if (a.is_clean != b.is_clean) return a.is_clean;
    if (!a.is_clean && a.rows != b.rows) return a.rows > b.rows;
    return a.columns > b.columns;
}

/* Where the first line heads a sound table, no other separator can make a title of it. */
static Title widest_title(const Fit *fits, size_t count, Fit best) {
    if (best.is_clean && best.columns > 1) return best.title;
    Title title = {0};
    for (size_t i = 0; i < count; i++)
        if (fits[i].title.columns > title.columns) title = fits[i].title;
    return title;
}

static Status choose_separator(Head *head, Fit *best) {
    CsvFile *file = head->file;
    Fit fits[COUNT_OF(SEPARATORS)];
    const char *separators = head->delimiter ? &head->delimiter : SEPARATORS;
    size_t count = head->delimiter ? 1 : COUNT_OF(SEPARATORS);
    char lone = file->options->decimal == ',' ? ';' : ',';
    for (size_t i = 0; i < count; i++) {
        TRY(try_separator(head, separators[i], &fits[i]));
        if (i == 0 || fits_better(fits[i], *best, lone)) *best = fits[i];
    }
    best->title = widest_title(fits, count, *best);
    file->dialect = (Dialect){.separator = best->separator};
    file->header_is_title = false;
    for (size_t i = 0; i < count; i++) {
        Fit fit = fits[i];
        if (fit.separator != best->separator && fit.is_clean && fit.columns > 1 && fit.rows > 1)
            file->dialect.rival = fit.separator;
        if (best->columns == 1 && fit.splits_body && fit.separator != file->options->decimal)
            file->header_is_title = true;
    }
    return TOTUM_OK;
}

/* Reads on until the head holds the whole header, or the file or the limit ends. */
static Status find_dialect(Head *head, Fit *fit, Error *error) {
    for (size_t wanted = HEAD_BYTES;;) {
        TRY(choose_separator(head, fit));
        if (fit->columns > LIMIT_COLUMNS)
            return FAIL(error, TOTUM_LIMIT, "'%s' has more columns than the limit of %d",
                        head->file->path, LIMIT_COLUMNS);
        if (fit->header_ends || head->reaches_end || wanted > LIMIT_CSV_ROW_BYTES) return TOTUM_OK;
        wanted = size_min(wanted * 4, (size_t)LIMIT_CSV_ROW_BYTES + 1);
        TRY(read_head(head, head->rows.offset, wanted, error));
    }
}

static bool quotes_every_cell(const Rows *rows, size_t columns) {
    for (size_t row = 0; row < rows->count; row++)
        for (size_t c = 0; c < columns; c++)
            if (rows_written(rows, rows->firsts[row] + c).bytes[0] != '"') return false;
    return true;
}

static Status find_quoted_empties(Head *head, Fit fit, Arena *arena) {
    CsvFile *file = head->file;
    const Rows *rows = &head->rows;
    if (rows->bytes[0] != '"') return TOTUM_OK;
    TRY(try_separator(head, fit.separator, &fit));
    if (!quotes_every_cell(rows, fit.columns)) return TOTUM_OK;
    file->has_quoted_empty = arena_zeroed(arena, fit.columns);
    if (!file->has_quoted_empty) return TOTUM_MEMORY;
    for (size_t row = !file->options->no_header; row < rows->count; row++)
        for (size_t c = 0; c < fit.columns; c++)
            file->has_quoted_empty[c] |= rows_cell(rows, row, c).length == 0;
    return TOTUM_OK;
}

/* Cuts the head down to the header, and checks that. */
static Status check_header(Head *head, Fit fit, Error *error) {
    CsvFile *file = head->file;
    Rows *rows = &head->rows;
    TRY(rows_split(rows, file->run, fit.separator));
    if (fit.header_ends) rows->length = rows->split.ends[rows->split.lines[0]] + 1;
    if (memchr(rows->bytes, 0, rows->length)) {
        error_describe(error, TOTUM_INPUT, NO_SPAN,
                       "'%s': expected CSV text in UTF-8, found zero bytes in the header, as in "
                       "UTF-16 text or binary data",
                       file->path);
        error_hint(error, "if it is text, name its encoding, as in --encoding utf-16le");
        return TOTUM_INPUT;
    }
    TRY(rows_split(rows, file->run, fit.separator));
    rows_check(rows, fit.columns);
    if (!fit.header_ends && !head->reaches_end) rows->fault = (Fault){.kind = FAULT_LONG_ROW};
    return rows->fault.kind ? rows_fail(rows, file, error) : TOTUM_OK;
}

static Status find_body(const Head *head, Error *error) {
    CsvFile *file = head->file;
    file->header = file->body = head->rows.offset;
    if (file->options->no_header) return TOTUM_OK;
    file->body = size_min(head->rows.offset + head->rows.length, file->size);
    if (file->body == file->size) return TOTUM_OK;
    char around[2];
    TRY(input_read(file->input, file->body - 1, sizeof around, around, error));
    file->body += memcmp(around, "\r\n", 2) == 0;
    return TOTUM_OK;
}

static Status name_columns(const Head *head, size_t count, Arena *arena) {
    CsvFile *file = head->file;
    Text *names = arena_allocate(arena, count * sizeof *names);
    file->fields = arena_zeroed(arena, count * sizeof *file->fields);
    if (!names || !file->fields) return TOTUM_MEMORY;
    file->has_spaced_names = true;
    for (size_t i = 0; i < count; i++) {
        file->has_spaced_names &= i == 0 || rows_written(&head->rows, i).bytes[0] == ' ';
        TRY(csv_unquote(rows_written(&head->rows, i), arena, &names[i]));
        names[i] = file->options->no_header ? text_of("") : without_padding(names[i]);
    }
    file->header_is_title |= csv_looks_like_title(names, count);
    file->header_is_title &= !file->options->has_skip && !file->options->no_header;
    file->column_count = count;
    return csv_name_fields(names, count, arena, file->fields);
}

static Status read_header(Head *head, Arena *arena, Error *error) {
    Fit fit;
    TRY(find_header(head, error));
    TRY(find_dialect(head, &fit, error));
    if (fit.title.length) {
        head->file->title_may_be_data = fit.title.may_hold_data;
        head->seeks_title = false;
        TRY(read_head(head, head->rows.offset + fit.title.length, HEAD_BYTES, error));
        TRY(find_dialect(head, &fit, error));
    }
    TRY(find_quoted_empties(head, fit, arena));
    TRY(check_header(head, fit, error));
    TRY(find_body(head, error));
    return name_columns(head, fit.columns, arena);
}

Status csv_read_header(CsvFile *file, Arena *arena, Error *error) {
    const CsvOptions *options = file->options;
    Head head = {.file = file,
                 .seeks_title = !options->has_skip && !options->no_header,
                 .delimiter = options->delimiter};
    Status status = read_header(&head, arena, error);
    memory_free(head.buffer);
    rows_free(&head.rows);
    return status;
}
