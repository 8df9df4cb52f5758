/* Warnings and hints where the values of a column may mean something else than what was read. */
#include "source/csv/table.h"

typedef struct Doubt {
    unsigned seen; /* the values that raise it; 0 for no doubt */
    const char *cause;
} Doubt;

static Doubt doubt_of_numbers(const CsvColumn *column) {
    unsigned seen = column->evidence.seen;
    char said = column->rules.options->decimal;
    if (seen & SEEN_MONEY)
        return (Doubt){SEEN_MONEY, "is written as money; to read it as a number, give the column a "
                                   "type, as in --type 'COLUMN=decimal(18,2)'"};
    if (reading_mark(column->evidence, &column->rules))
        return (Doubt){SEEN_LOOSE_GROUPS, "could be a code or have grouped thousands; say which "
                                          "with --type COLUMN=text or --type COLUMN=int64"};
    if (said)
        return (Doubt){said == ',' ? SEEN_POINT : SEEN_COMMA,
                       "does not have the decimal mark that --decimal gives"};
    if (seen & SEEN_MARKS)
        return (Doubt){
            column->rules.is_continental && seen & SEEN_POINT ? SEEN_POINT : SEEN_COMMA,
            "has another decimal mark than other values seem to; mend it, or give --decimal"};
    return (Doubt){SEEN_EITHER_MARK, "could have a decimal mark or grouped thousands; name the "
                                     "decimal mark with --decimal . or --decimal ,"};
}

static Doubt doubt_of_times(const CsvColumn *column) {
    unsigned seen = column->evidence.seen;
    if (seen & SEEN_OTHER_DATE)
        return (Doubt){SEEN_OTHER_DATE,
                       "is not a date that exists, in ISO 8601 or another known spelling; say how "
                       "dates are written, as in --date-format %d/%m/%y"};
    if ((seen & SEEN_ORDERS) == SEEN_ORDERS)
        return (Doubt){SEEN_MONTH_FIRST, "has the month first, and other dates have the day first; "
                                         "mend them, since no --date-format fits both"};
    if (seen & SEEN_EITHER_ORDER && !reading_order(column->evidence, &column->rules))
        return (Doubt){SEEN_EITHER_ORDER, "could have the day or the month first; give "
                                          "--date-format, such as %d/%m/%Y or %m/%d/%Y"};
    if ((seen & SEEN_TIMESTAMPS) == SEEN_TIMESTAMPS)
        return (Doubt){SEEN_LOCAL_TIME, "has no offset from UTC, and other timestamps have one; "
                                        "give one to all or to none"};
    return (Doubt){SEEN_DISTANT_TIME, "is outside the years 1678 to 2261, and other timestamps "
                                      "need nanoseconds; round them to microseconds"};
}

/* Why a column is text though all its values look like numbers, or all like dates. */
static Doubt doubt_of_text(const CsvColumn *column) {
    unsigned seen = column->evidence.seen & ~SEEN_PLACEHOLDER;
    bool is_numbers = !(seen & ~(SEEN_NUMBERS | SEEN_MONEY));
    if (!column->evidence.seen || (!is_numbers && seen & ~(SEEN_TIMES | SEEN_OTHER_DATE)))
        return (Doubt){0};
    if (seen != column->evidence.seen)
        return (Doubt){SEEN_PLACEHOLDER, "may mean a missing value; if so, name it with --null"};
    return is_numbers ? doubt_of_numbers(column) : doubt_of_times(column);
}

/* Beside a column with decimal commas, a point may group thousands. So may a comma, in a file that
 * is not written like those that have them. */
static Doubt doubt_of_marks(const CsvTable *table, const CsvColumn *column) {
    if (column->borrows_comma && !column->rules.options->decimal)
        return (Doubt){SEEN_EITHER_COMMA,
                       "was taken to have a decimal comma, as in the files with semicolons; if the "
                       "comma groups thousands, read this file apart, and else give --decimal ,"};
    unsigned marks = column->evidence.seen & (SEEN_MARKS | SEEN_EITHER_MARK);
    if (!table->has_comma_numbers || marks != SEEN_EITHER_POINT || column->rules.is_continental ||
        column->rules.options->decimal)
        return (Doubt){0};
    return (Doubt){SEEN_EITHER_POINT, "was taken to have a decimal point; if the point groups "
                                      "thousands, give --decimal ,"};
}

bool csv_doubt_is_open(const CsvTable *table, size_t index) {
    const CsvColumn *column = &table->columns[index];
    const Type *type = &table->file.fields[index].type;
    return table->has_comma_numbers && !column->is_final && !column->rules.is_continental &&
           !column->rules.options->decimal && !(column->evidence.seen & SEEN_MARKS) &&
           (type->kind == TYPE_FLOAT || type->scale);
}

static Doubt doubt_of_values(const CsvTable *table, size_t column) {
    const CsvColumn *facts = &table->columns[column];
    bool is_text = table->file.fields[column].type.kind == TYPE_TEXT;
    return is_text ? doubt_of_text(facts) : doubt_of_marks(table, facts);
}

static Status warn_of_value(const CsvTable *table, const Example *example, Error *error) {
    const Field *field = &table->file.fields[example->column];
    uint64_t line;
    TRY(csv_file_line(&table->file, example->offset, &line, error));
    return run_warn(
        table->file.run, "csv", "column '%s' of '%s' is %s: '%s' on line %" PRIu64 " %s",
        csv_excerpt(text_of(field->name)).text, table->file.path, type_name(&field->type).text,
        example->value.text, line, doubt_of_values(table, example->column).cause);
}

static bool empty_text_may_be_null(const CsvTable *table, size_t column) {
    const CsvFile *file = &table->file;
    return file->has_quoted_empty && file->has_quoted_empty[column] &&
           file->fields[column].type.kind == TYPE_TEXT && !table->columns[column].rules.given &&
           !csv_is_given_null(text_of(""), file->options);
}

static Status warn_of_reading(const CsvTable *table, size_t column, unsigned noticed) {
    const CsvFile *file = &table->file;
    Excerpt name = csv_excerpt(text_of(file->fields[column].name));
    for (size_t i = 0; i < MARKER_COUNT; i++)
        if (noticed >> i & 1)
            TRY(run_warn(file->run, "csv",
                         "'%s' stays text in column '%s' of '%s', though it is null in other "
                         "columns; if it means a missing value, give --null '%s'",
                         marker_name(i), name.text, file->path, marker_name(i)));
    if (noticed & NOTICED_ROUNDED_WHOLE)
        TRY(run_warn(file->run, "csv",
                     "column '%s' of '%s' is float64, which rounds some of its whole numbers; to "
                     "keep them exact, give it a decimal type or text with --type",
                     name.text, file->path));
    if (file->has_spaced_names && column && file->fields[column].type.kind == TYPE_TEXT)
        TRY(run_warn(file->run, "csv",
                     "'%s' has spaces after its separators, and the text in column '%s' keeps "
                     "them; trim() removes them",
                     file->path, name.text));
    if (empty_text_may_be_null(table, column))
        TRY(run_warn(file->run, "csv",
                     "'%s' quotes every cell, and \"\" in column '%s' was read as empty text; give "
                     "--null '' if it means a missing value, and else --type COLUMN=text",
                     file->path, name.text));
    return TOTUM_OK;
}

/* Counting the lines up to a value may read the whole file, and a run shows fewer than these. */
enum { MOST_EXAMPLES = 128 };

Status csv_warn_of_columns(const CsvTable *table, const size_t *columns, const atomic_uint *noticed,
                           size_t count, Error *error) {
    Example *examples = memory_allocate(table->file.run->memory, 2 * count * sizeof *examples);
    if (!examples) return TOTUM_MEMORY;
    Example *proofs = examples + count;
    for (size_t i = 0; i < count; i++) {
        unsigned seen = doubt_of_values(table, columns[i]).seen;
        /* Past its sample, the file may prove the comma itself. An index has seen all of it. */
        bool may_prove = seen == SEEN_EITHER_COMMA && !table->recorded;
        examples[i] = (Example){.column = columns[i], .sought = seen};
        proofs[i] = (Example){.column = columns[i], .sought = may_prove ? SEEN_COMMA : 0};
    }
    Status status = csv_find_examples(table, examples, 2 * count, error);
    for (size_t i = 0, shown = 0; i < count && status == TOTUM_OK; i++) {
        status = warn_of_reading(table, columns[i], noticed[i]);
        /* One that is not found is in another file of the table. */
        bool stands = examples[i].is_found && !proofs[i].is_found;
        if (status == TOTUM_OK && stands && shown++ < MOST_EXAMPLES)
            status = warn_of_value(table, &examples[i], error);
    }
    memory_free(examples);
    return status;
}

static const char *why_not_a_number(const char *value) {
    const char *digits = value + strspn(value, "+-");
    if (digits[0] == '0' && !digits[strspn(digits, "0123456789.,")])
        return "has a leading zero, as codes do; CAST or --type reads such a value as a number";
    return "is not a number";
}

static bool is_mostly_dates(const CsvColumn *column) {
    unsigned seen = column->evidence.seen;
    return seen & SEEN_TIMES && seen & ~SEEN_TIMES && !(seen & SEEN_NUMBERS);
}

/* Without a doubt, it has no cause. */
static Doubt reason_for_text(const CsvColumn *column) {
    Doubt doubt = doubt_of_text(column);
    if (!doubt.seen) doubt.seen = ~(unsigned)(is_mostly_dates(column) ? SEEN_TIMES : SEEN_NUMBERS);
    return doubt;
}

unsigned csv_sought(const CsvTable *table, size_t column) {
    const CsvColumn *facts = &table->columns[column];
    if (table->file.fields[column].type.kind != TYPE_TEXT) return doubt_of_marks(table, facts).seen;
    return facts->rules.given ? 0 : reason_for_text(facts).seen;
}

Status csv_explain_text(Source *source, size_t column, Error *error) {
    const CsvTable *table = (const CsvTable *)source;
    if (table->columns[column].rules.given) return TOTUM_OK;
    Doubt doubt = reason_for_text(&table->columns[column]);
    Example example = {.column = column, .sought = doubt.seen};
    uint64_t line;
    TRY(csv_find_examples(table, &example, 1, error));
    if (!example.is_found) return TOTUM_OK;
    TRY(csv_file_line(&table->file, example.offset, &line, error));
    const char *reason = doubt.cause;
    if (!reason)
        reason = is_mostly_dates(&table->columns[column]) ? "is not a date"
                                                          : why_not_a_number(example.value.text);
    error_hint(error, "column '%s' is text because '%s', on line %" PRIu64 " of '%s', %s",
               csv_excerpt(text_of(table->file.fields[column].name)).text, example.value.text, line,
               table->file.path, reason);
    return TOTUM_OK;
}
