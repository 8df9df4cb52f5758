/* What the parts of the CSV source share. */
#ifndef TOTUM_SOURCE_CSV_TABLE_H
#define TOTUM_SOURCE_CSV_TABLE_H

#include "source/csv/file.h"
#include "source/csv/reading.h"
#include "source/source.h"

typedef struct CsvColumn {
    Evidence evidence; /* with the rules, it gives the type and the spelling */
    CellRules rules;
    bool is_final;
    atomic_bool has_late_float; /* a scan stopped at one */
    uint8_t null_markers;       /* that the sample shows as null in other columns */
    bool borrows_comma;         /* as its decimal mark, from files with another separator */
} CsvColumn;

/* What an index says of a column. Adopting a guess leaves it as it is. */
typedef struct Recorded {
    Evidence evidence;
    CellRules rules;
    unsigned noticed;      /* by a scan of all rows */
    unsigned sought;       /* as from csv_sought */
    uint64_t example_zone; /* the first with such a value; or the number of zones */
} Recorded;

typedef struct CsvTable {
    Source source;
    Arena arena;
    CsvFile file;
    CsvColumn *columns;
    size_t row_bytes;       /* on average, in the sample; at least 1 */
    bool has_comma_numbers; /* in some column of the sample */
    bool has_second_header; /* or seems to: the first row is words above other values */
    bool repeats_header;    /* in the sample */
    bool header_is_row;     /* or seems to be: its names are values like those below */
    Input recoded;          /* the file as UTF-8, where the options name an encoding */
    Recorded *recorded;     /* for each column, where the file was opened from an index */
    bool has_bare_row;      /* known only then */
} CsvTable;

/* What a scan noticed in a column, as bits. The low ones are markers that stayed text. */
enum { NOTICED_ROUNDED_WHOLE = 1 << MARKER_COUNT, NOTICED_FLOAT = 1 << 30 };

/* csv.c: reads the header, and leaves the columns without evidence. */
Status csv_table_open(Run *run, const Input *input, const CsvOptions *options, CsvTable **out,
                      Error *error);

static inline bool csv_column_is_open(const CsvColumn *column) {
    return reading_is_open(column->evidence, &column->rules);
}

/* survey.c */
struct Rows;

Status csv_make_columns(CsvTable *table, Error *error);
void csv_set_types(CsvTable *table);
Status csv_guess_types(CsvTable *table, Error *error);
/* `evidence` joined with that of the column's cells among these rows. */
Evidence csv_survey_column(const CsvTable *table, const struct Rows *rows, size_t column,
                           Evidence evidence);
/* Lets the columns that prove a decimal mark or an order of dates decide for those that leave it
 * open. All of them are final, so it does not matter where in the file the proof stands. */
void csv_share_habits(CsvTable *table);

/* settle.c */
Status csv_settle(Source *source, const size_t *columns, size_t count, bool *changed, Error *error);

/* The first value of a column whose evidence has one of the bits of `sought`, which may be 0. */
typedef struct Example {
    size_t column;
    unsigned sought;
    bool is_found;
    uint64_t offset;
    Excerpt value;
} Example;

/* example.c: fills in those that the file has. */
Status csv_find_examples(const CsvTable *table, Example *examples, size_t count, Error *error);

/* scan.c */

Status csv_open_scan(Source *source, const ScanRequest *request, Scan **out, Error *error);
bool csv_guess_again(Source *source);

/* drift.c: what a scan of all of a reopened file would notice in a column, as it is read now. */
unsigned csv_recorded_notices(const CsvTable *table, size_t column);

/* Whether a float column with this evidence might round a whole number. */
bool csv_may_round(Evidence evidence);

/* file_doubts.c */

Status csv_warn_of_file(const CsvTable *table, bool has_bare_row, Error *error);

/* column_doubts.c */
Status csv_warn_of_columns(const CsvTable *table, const size_t *columns, const atomic_uint *noticed,
                           size_t count, Error *error);
/* The evidence of the value that the column's warning or hint would show; 0 for none. */
unsigned csv_sought(const CsvTable *table, size_t column);
/* Whether only the rest of the file can say if the column gets a warning. */
bool csv_doubt_is_open(const CsvTable *table, size_t column);
Status csv_explain_text(Source *source, size_t column, Error *error);

#endif
