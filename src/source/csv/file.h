/* An open CSV file: its bytes, how it is written, and places in it. */
#ifndef TOTUM_SOURCE_CSV_FILE_H
#define TOTUM_SOURCE_CSV_FILE_H

#include <inttypes.h>

#include "base/run.h"
#include "column/type.h"
#include "source/csv/options.h"
#include "source/input.h"

typedef struct Dialect {
    char separator;
    char rival; /* another separator that would fit as well, or 0 */
} Dialect;

/* Where a row starts. */
typedef struct CsvPlace {
    uint64_t offset;
    uint64_t line;
} CsvPlace;

typedef struct CsvFile {
    Run *run;
    const CsvOptions *options;
    const Input *input;
    const char *path; /* these two are the input's */
    uint64_t size;

    /* From the header. */
    Dialect dialect;
    uint64_t header; /* the offset of the header, below any title */
    uint64_t body;   /* and of the first row */
    Field *fields;
    size_t column_count;
    bool title_may_be_data; /* the lines above the header could also be the top of a table */
    bool has_spaced_names;  /* a space follows each separator in the header */
    bool header_is_title;   /* or looks like one: it leaves most columns without a name */
    /* For each column, whether the top of the file has "" in it. NULL unless all cells there are
     * quoted, which leaves a writer no other way to spell a null. */
    bool *has_quoted_empty;

    /* From an index; else zero. After the start of each zone comes the file's size. */
    const CsvPlace *zones;
    size_t zone_count;
    uint64_t zone_rows;
} CsvFile;

/* The line, from 1, that an editor shows for an offset. It reads all that lies before, or since the
 * start of its zone, so that scans need not count. */
Status csv_file_line(const CsvFile *file, uint64_t offset, uint64_t *line, Error *error);

/* The line ends in `text`, which follows the byte `before`. */
static inline size_t count_line_ends(char before, Text text) {
    if (!text.length) return 0;
    const char *bytes = text.bytes;
    uint32_t count = (bytes[0] == '\r') | ((bytes[0] == '\n') & (before != '\r'));
    for (size_t i = 1; i < text.length; i++)
        count += (bytes[i] == '\r') | ((bytes[i] == '\n') & (bytes[i - 1] != '\r'));
    return count;
}

static inline bool is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static inline bool is_padding(char byte) {
    return byte == ' ' || byte == '\t';
}

static inline Text without_padding(Text text) {
    while (text.length && is_padding(text.bytes[text.length - 1]))
        text.length--;
    while (text.length && is_padding(text.bytes[0]))
        text = (Text){text.bytes + 1, text.length - 1};
    return text;
}

/* The start of some UTF-8 text, on one line and free of control characters, for a message. */
typedef struct Excerpt {
    char text[64];
} Excerpt;
Excerpt csv_excerpt(Text text);

/* "commas", "semicolons", "tabs", "bars", or for any other "delimiters". */
const char *csv_separator_name(char separator);

#endif
