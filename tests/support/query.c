#include "support/query.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"

void options_apply(totum_options *options, const char *settings) {
    char name[32];
    char value[32];
    for (int taken; sscanf(settings, " %31[^=]=%31s%n", name, value, &taken) == 2;
         settings += taken)
        assert_int_equal(totum_options_set(options, name, value, NULL), TOTUM_OK);
}

totum_options *options_of(const char *settings) {
    totum_options *options;
    assert_int_equal(totum_options_new(&options, NULL), TOTUM_OK);
    options_apply(options, "key-order=true");
    options_apply(options, settings);
    return options;
}

int write_to_file(void *file, const char *bytes, size_t length) {
    return fwrite(bytes, 1, length, file) != length;
}

static uint64_t profile_count(const totum_table *table, const char *key) {
    return strtoull(strstr(totum_table_profile(table), key) + strlen(key), NULL, 10);
}

static void read_table(const totum_table *table, const totum_options *options, Answer *answer) {
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    answer->status = totum_table_write(table, "csv", options, write_to_file, file, &answer->error);
    fclose(file);
    if (answer->status == TOTUM_OK) answer->text = strdup(strchr(text, '\n') + 1);
    free(text);
    answer->warnings = totum_table_warning_count(table);
    answer->rows_scanned = profile_count(table, "\"rows_scanned\": ");
    answer->bytes_spilled = profile_count(table, "\"bytes_spilled\": ");
}

Answer ask_frame(const char *query, const totum_frame *table, const totum_options *options) {
    Answer answer = {0};
    totum_frame *frame;
    totum_table *result = NULL;
    answer.status = totum_query(query, strlen(query), &(totum_named_frame){"t", table}, 1, options,
                                &frame, &answer.error);
    if (answer.status == TOTUM_OK)
        answer.status = totum_frame_collect(frame, options, &result, &answer.error);
    totum_frame_free(frame);
    if (answer.status == TOTUM_OK) read_table(result, options, &answer);
    totum_table_free(result);
    return answer;
}

Answer ask_stream(const char *query, struct ArrowArrayStream stream, const totum_options *options) {
    Answer answer = {0};
    totum_frame *table;
    answer.status = totum_frame_from_stream(&stream, options, &table, &answer.error);
    assert_null(stream.release);
    if (answer.status == TOTUM_OK) answer = ask_frame(query, table, options);
    totum_frame_free(table);
    return answer;
}

void expect_rows(Answer answer, const char *rows) {
    if (answer.status != TOTUM_OK) fail_msg("%s", answer.error.message);
    assert_string_equal(answer.text, rows);
    free(answer.text);
}

void expect_error(Answer answer, totum_status status, const char *words) {
    free(answer.text);
    assert_int_equal(answer.status, status);
    assert_int_equal(answer.error.code, status);
    if (!strstr(answer.error.message, words) && !strstr(answer.error.hint, words))
        fail_msg("'%s' is not in: %s (%s)", words, answer.error.message, answer.error.hint);
}
