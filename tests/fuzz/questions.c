#include "fuzz/questions.h"

#include <stdio.h>

enum { MOST_COLUMNS = 64, THOROUGH_COLUMNS = 3 };

/* The column is `c`. Where the second part is not NULL, a literal stands between the two. */
static const char *const QUESTIONS[][2] = {
    {"SELECT count(*), count(c), min(c), max(c) FROM %s", NULL},
    {"SELECT count(c) FROM %s", NULL},
    {"SELECT sum(c), avg(c) FROM %s", NULL},
    {"SELECT c, count(*) FROM %s GROUP BY c", NULL},
    {"SELECT count(*), max(c) FROM %s WHERE c > ", ""},
    {"SELECT * FROM %s WHERE c = ", " OR c IS NULL LIMIT 3000"},
    {"SELECT count(*) FROM %s WHERE c IS NOT NULL", NULL},
};

/* One that a column of this Arrow format can be compared with. */
static const char *literal_for(const char *format) {
    if (strchr("uUzZv", *format)) return "'b'";
    if (*format == 'b') return "false";
    if (*format != 't') return "3";
    return format[1] == 't' ? "'00:00:03'" : "'1970-01-03'";
}

static void ask(Trial trial, const totum_frame *table, totum_options *options, size_t column,
                const char *format, const char *const question[2]) {
    char from[16 * MOST_COLUMNS], text[sizeof from + 128];
    int length = sprintf(from, "t AS t(");
    for (size_t i = 0; i < column; i++)
        length += sprintf(from + length, "c%zu, ", i);
    sprintf(from + length, "c)");
    length = sprintf(text, question[0], from);
    if (question[1]) sprintf(text + length, "%s%s", literal_for(format), question[1]);
    Answer answer = answer_of_query(text, table, options);
    if (!trial.is_sound && !is_picked(trial, 0, 5)) return;
    options_set(options, "statistics", "false");
    Answer scanned = answer_of_query(text, table, options);
    if (trial.is_sound) require_agreement(answer, scanned, text);
    options_set(options, "statistics", "true");
}

void ask_questions(Trial trial, const totum_frame *table, totum_options *options) {
    struct ArrowSchema schema;
    totum_error error = {0};
    if (!succeeded(totum_frame_schema(table, options, &schema, &error), &error)) return;
    size_t width = size_min((size_t)schema.n_children, MOST_COLUMNS);
    size_t count = size_min(width, trial.is_thorough ? THOROUGH_COLUMNS : 1);
    trial.hash >>= 8;
    for (size_t i = 0; i < count; i++) {
        size_t column = ((trial.hash >> 16) + i) % width;
        const struct ArrowSchema *field = schema.children[column];
        const char *format = (field->dictionary ? field->dictionary : field)->format;
        for (size_t q = 0; q < COUNT_OF(QUESTIONS); q++)
            if (is_picked(trial, q, COUNT_OF(QUESTIONS)))
                ask(trial, table, options, column, format, QUESTIONS[q]);
    }
    schema.release(&schema);
}
