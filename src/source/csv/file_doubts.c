/* Warnings where a file may be laid out otherwise than it was read: its header, its separator, and
 * rows that are no data. */
#include "source/csv/rows.h"
#include "source/csv/table.h"

/* The first cell that is not empty in the last line, or as much of it as lies in `tail`. */
static Text last_label(Text tail, char separator) {
    const char *end = tail.bytes + tail.length;
    while (end > tail.bytes && (is_line_end(end[-1]) || end[-1] == separator))
        end--;
    const char *start = end;
    while (start > tail.bytes && !is_line_end(start[-1]))
        start--;
    while (start < end && *start == separator)
        start++;
    const char *stop = memchr(start, separator, (size_t)(end - start));
    Text label = {start, stop ? (size_t)(stop - start) : 0};
    return without_padding(label.length >= 2 ? without_quotes(label) : label);
}

static bool means_total(Text label) {
    static const char *const WORDS[] = {"total", "totals", "grand total", "subtotal", "sum"};
    if (label.length && label.bytes[label.length - 1] == ':') label.length--;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (csv_is_word(label, WORDS[i])) return true;
    return false;
}

/* A spreadsheet's row of totals would double every sum. */
static Status warn_of_totals(const CsvFile *file, Error *error) {
    char tail[4096];
    size_t length = size_min(file->size - file->body, sizeof tail);
    TRY(input_read(file->input, file->size - length, length, tail, error));
    Text label = last_label((Text){tail, length}, file->dialect.separator);
    if (!means_total(label)) return TOTUM_OK;
    return run_warn(file->run, "csv",
                    "the last row of '%s' starts with '%s' and was read as data; if it adds up the "
                    "others, remove it or filter it out",
                    file->path, csv_excerpt(label).text);
}

static Status warn_of_header(const CsvTable *table, Error *error) {
    const CsvFile *file = &table->file;
    if (table->repeats_header)
        TRY(run_warn(file->run, "csv",
                     "'%s' repeats its header among its rows, where it was read as data; remove it "
                     "there, or read the files that were joined as one table",
                     file->path));
    if (file->options->has_skip) return TOTUM_OK;
    if (table->has_second_header && !file->header_is_title)
        TRY(run_warn(
            file->run, "csv",
            "the first row of '%s' was read as data, but looks like a heading; if it names "
            "the columns, give the number of lines above it with --skip, and else remove it",
            file->path));
    if (table->header_is_row)
        TRY(run_warn(file->run, "csv",
                     "the first line of '%s' was read as its header, but looks like data; give "
                     "--no-header if it is, and else --skip 0",
                     file->path));
    if (!file->title_may_be_data) return TOTUM_OK;
    uint64_t line;
    TRY(csv_file_line(file, file->header, &line, error));
    return run_warn(file->run, "csv",
                    "line %" PRIu64 " of '%s' was read as its header, and what stands above as a "
                    "title; give --skip %" PRIu64 " to confirm that, or --skip 0 to read it all",
                    line, file->path, line - 1);
}

Status csv_warn_of_file(const CsvTable *table, bool has_bare_row, Error *error) {
    const CsvFile *file = &table->file;
    if (has_bare_row)
        TRY(run_warn(file->run, "csv",
                     "'%s' has rows of nothing but %s, which count as rows of nulls; if they are "
                     "only spacing, remove them or filter with IS NOT NULL",
                     file->path, csv_separator_name(file->dialect.separator)));
    if (file->dialect.rival)
        TRY(run_warn(file->run, "csv",
                     "'%s' was split at %s, but %s would fit as well; give --delimiter to "
                     "leave no doubt",
                     file->path, csv_separator_name(file->dialect.separator),
                     csv_separator_name(file->dialect.rival)));
    if (file->header_is_title)
        TRY(run_warn(file->run, "csv",
                     "the first line of '%s' was read as its header, but looks like a title; "
                     "give the number of lines above the column names with --skip",
                     file->path));
    TRY(warn_of_header(table, error));
    return warn_of_totals(file, error);
}
