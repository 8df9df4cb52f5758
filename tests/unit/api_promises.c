/* The promises of totum.h: wrong calls, lifetimes, hooks, the host's float mode and CSV types. */
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#elif defined(__aarch64__)
#include <fpu_control.h>
#endif

#include "support/budget.h"
#include "support/check.h"
#include "support/query.h"
#include "support/starve.h"

static struct ArrowArrayStream doubles(const double *values, size_t length) {
    ArrowColumn column = arrow_named("v", arrow_fixed("g", values, 8, length, NULL));
    ArrowColumn batch = arrow_struct(&column, 1, NULL);
    return arrow_stream(&batch, 1, NULL);
}

static struct ArrowArrayStream one_two_three(void) {
    return doubles((double[]){1, 2, 3}, 3);
}

typedef struct Path {
    char text[64];
} Path;

/* `first` and `last` are the rows on either side of `filler_rows` copies of `filler`. */
static Path write_csv_file(const char *first, const char *filler, size_t filler_rows,
                           const char *last) {
    Path path = {P_tmpdir "/totum-test-XXXXXX"};
    FILE *file = fdopen(mkstemp(path.text), "w");
    assert_non_null(file);
    fputs(first, file);
    for (size_t row = 0; row < filler_rows; row++)
        fputs(filler, file);
    fputs(last, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void wrong_calls_are_usage_errors(void **state) {
    (void)state;
    totum_error error;
    totum_frame *frame = (totum_frame *)&error;
    totum_table *table = (totum_table *)&error;
    assert_int_equal(totum_frame_read(NULL, NULL, &frame, &error), TOTUM_USAGE);
    assert_null(frame);
    assert_non_null(strstr(error.message, "totum_frame_read"));
    assert_int_equal(totum_frame_collect(NULL, NULL, &table, NULL), TOTUM_USAGE);
    assert_null(table);
    assert_int_equal(totum_options_new(NULL, NULL), TOTUM_USAGE);
    assert_int_equal(totum_frame_schema(NULL, NULL, NULL, NULL), TOTUM_USAGE);
    assert_int_equal(totum_frame_explain(NULL, NULL, NULL, NULL, NULL), TOTUM_USAGE);
    assert_int_equal(totum_table_stream(NULL, NULL, NULL), TOTUM_USAGE);
    assert_int_equal(totum_table_write(NULL, "csv", NULL, NULL, NULL, NULL), TOTUM_USAGE);
    assert_int_equal(totum_functions(NULL, NULL, NULL), TOTUM_USAGE);
    assert_int_equal(totum_query("SELECT 1", 8, NULL, 1, NULL, &frame, NULL), TOTUM_USAGE);
    assert_int_equal(totum_query("SELECT (", 8, NULL, 0, NULL, &frame, NULL), TOTUM_SYNTAX);

    struct ArrowArrayStream stream = one_two_three();
    assert_int_equal(totum_frame_from_stream(&stream, NULL, NULL, NULL), TOTUM_USAGE);
    assert_null(stream.release);

    totum_frame *file;
    assert_int_equal(totum_frame_read("unopened.csv", NULL, &file, NULL), TOTUM_OK);
    totum_named_frame twice[] = {{"t", file}, {"u", file}, {"t", file}};
    assert_int_equal(totum_query("SELECT 1", 8, twice, 3, NULL, &frame, NULL), TOTUM_USAGE);
    totum_frame_free(file);
}

static void options_refuse_wrong_values(void **state) {
    (void)state;
    static const char *const wrong[][2] = {
        {"threads", "0"}, {"threads", "1025"},   {"threads", "2x"}, {"threads", ""},
        {"nans", "keep"}, {"overflow", "wrap"},  {"cpu", "sse"},    {"key-order", "yes"},
        {"thread", "1"},  {"morsel-rows", "-1"}, {"nans", NULL}};
    totum_options *options = options_of("nans=include");
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(totum_options_set(options, wrong[i][0], wrong[i][1], NULL), TOTUM_USAGE);
#ifdef __aarch64__
    assert_int_equal(totum_options_set(options, "cpu", "avx2", NULL), TOTUM_UNSUPPORTED);
#else
    assert_int_equal(totum_options_set(options, "cpu", "neon", NULL), TOTUM_UNSUPPORTED);
#endif
    double values[] = {1, double_from_bits(UINT64_MAX)};
    expect_rows(ask_stream("SELECT sum(v) FROM t", doubles(values, 2), options), "NaN\n");
    totum_options_free(options);
}

static void a_stream_is_read_once(void **state) {
    (void)state;
    struct ArrowArrayStream stream = one_two_three();
    totum_frame *table;
    assert_int_equal(totum_frame_from_stream(&stream, NULL, &table, NULL), TOTUM_OK);
    expect_error(ask_frame("SELECT w FROM t", table, NULL), TOTUM_UNKNOWN_COLUMN, "w");
    expect_rows(ask_frame("SELECT sum(v) FROM t", table, NULL), "6.0\n");
    expect_error(ask_frame("SELECT sum(v) FROM t", table, NULL), TOTUM_INPUT, "once");
    totum_frame_free(table);
}

static void results_outlive_all_that_made_them(void **state) {
    (void)state;
    struct ArrowArrayStream stream = doubles((double[]){double_from_bits(UINT64_MAX), 2}, 2);
    totum_frame *input;
    totum_frame *query;
    totum_table *table;
    const char *text = "SELECT v FROM t";
    assert_int_equal(totum_frame_from_stream(&stream, NULL, &input, NULL), TOTUM_OK);
    assert_int_equal(
        totum_query(text, strlen(text), &(totum_named_frame){"t", input}, 1, NULL, &query, NULL),
        0);
    totum_frame_free(input);
    assert_int_equal(totum_frame_collect(query, NULL, &table, NULL), TOTUM_OK);
    totum_frame_free(query);
    assert_int_equal(totum_table_rows(table), 2);
    assert_int_equal(totum_table_stream(table, &stream, NULL), TOTUM_OK);
    totum_table_free(table);
    struct ArrowArray array;
    assert_int_equal(stream.get_next(&stream, &array), 0);
    stream.release(&stream);
    const uint64_t *bits = array.children[0]->buffers[1];
    assert_int_equal(bits[0], CANONICAL_NAN_BITS);
    assert_int_equal(bits[1], double_bits(2));
    array.release(&array);
}

static void lists_the_registry(void **state) {
    (void)state;
    totum_table *table;
    assert_int_equal(totum_functions("MEAN", &table, NULL), TOTUM_OK);
    assert_int_equal(totum_table_rows(table), 1);
    totum_table_free(table);
    assert_int_equal(totum_functions(NULL, &table, NULL), TOTUM_OK);
    assert_true(totum_table_rows(table) > 5);
    totum_table_free(table);
    assert_int_equal(totum_functions("summ", &table, NULL), TOTUM_UNKNOWN_FUNCTION);
}

static int cancel(void *calls, double fraction) {
    assert_true(fraction <= 1);
    return ++*(int *)calls;
}

static void the_host_can_cancel(void **state) {
    (void)state;
    totum_options *options = options_of("threads=4 morsel-rows=1");
    static const char *const queries[] = {"SELECT v, count(*) FROM t GROUP BY v",
                                          "SELECT v FROM t LIMIT 1"};
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        int calls = 0;
        totum_options_set_progress(options, cancel, &calls);
        expect_error(ask_stream(queries[i], one_two_three(), options), TOTUM_CANCELLED, "cancel");
        assert_int_equal(calls, 1);
    }
    totum_options_free(options);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    Path path = write_csv_file("k,v\n", "a,1\nb,2.5\n", 2, "a,\n");
    char of_file[160];
    snprintf(of_file, sizeof of_file, "SELECT k, sum(v), max(k) FROM '%s' GROUP BY k", path.text);
    const char *const cases[][2] = {
        {"SELECT count(*), sum(v), min(v) FROM t", "3,6.0,1.0\n"},
        {"SELECT v > 1, avg(v * 2) FROM t WHERE v < 9 GROUP BY 1", "false,2.0\ntrue,5.0\n"},
        {"SELECT CAST(v AS VARCHAR) FROM t ORDER BY v DESC LIMIT 1", "3.0\n"},
        {"SELECT v FROM t WHERE v > 1 LIMIT 1", "2.0\n"},
        {"SELECT sum(a) FROM (VALUES (9223372036854775807), (1)) x(a)", "\n"},
        {of_file, "a,2.0,a\nb,5.0,b\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fail_each_allocation_in_stream(one_two_three, "threads=1", cases[i][0], cases[i][1]);
        fail_each_allocation_in_stream(one_two_three, "threads=3 morsel-rows=1", cases[i][0],
                                       cases[i][1]);
    }
    unlink(path.text);
}

static void check_float_answers(void) {
    totum_options *options = options_of("threads=3 morsel-rows=1");
    double tiny[] = {5e-324, 5e-324, 5e-324};
    expect_rows(
        ask_stream("SELECT sum(v), min(v * 2) FROM t WHERE v > 0", doubles(tiny, 3), options),
        "1.5e-323,1e-323\n");
    expect_rows(ask_stream("SELECT sum(v), max(v / 3), 1e0 + 1e-30 FROM t",
                           doubles((double[]){1, 1e-30, 1e-40}, 3), options),
                "1.0,0.3333333333333333,1.0\n");
    totum_options_free(options);
}

static void the_hosts_float_mode_changes_nothing(void **state) {
    (void)state;
    fesetround(FE_UPWARD);
    check_float_answers();
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
#ifdef __x86_64__
    unsigned standard = _mm_getcsr();
    unsigned flushing = standard | 0x8040;
    _mm_setcsr(flushing);
    check_float_answers();
    assert_int_equal(_mm_getcsr(), flushing);
    _mm_setcsr(standard);
#elif defined(__aarch64__)
    fpu_control_t standard;
    fpu_control_t after;
    _FPU_GETCW(standard);
    fpu_control_t flushing = standard | 1U << 24;
    _FPU_SETCW(flushing);
    check_float_answers();
    _FPU_GETCW(after);
    assert_int_equal(after, flushing);
    _FPU_SETCW(standard);
#endif
}

static totum_frame *query_of(const char *text, const totum_frame *table) {
    totum_frame *frame;
    assert_int_equal(
        totum_query(text, strlen(text), &(totum_named_frame){"t", table}, 1, NULL, &frame, NULL),
        0);
    return frame;
}

/* Each column's last value lies beyond the sample, and changes its type. */
static void no_guessed_type_is_given_out(void **state) {
    (void)state;
    Path path = write_csv_file("money,code,late,big\n", "1,7,,4611686018427387904\n", 100000,
                               "0.5,x7,3,40000000000000000000\n");
    totum_frame *file;
    assert_int_equal(totum_frame_read(path.text, NULL, &file, NULL), TOTUM_OK);
    totum_options *options = options_of("threads=2");
    Answer sum = ask_frame("SELECT sum(money) FROM t", file, options);
    assert_int_equal(sum.rows_scanned, 100001);
    expect_rows(sum, "100000.5\n");
    expect_rows(ask_frame("SELECT count(*) FROM t WHERE code = 'x7'", file, options), "1\n");
    expect_error(ask_frame("SELECT sum(code) FROM t", file, options), TOTUM_ARGUMENT_TYPE, "x7");
    expect_rows(ask_frame("SELECT max(late + 1) FROM t", file, options), "4\n");
    expect_rows(ask_frame("SELECT min(big * 2) FROM t", file, options), "9223372036854775808\n");

    totum_frame *peek = query_of("SELECT money FROM t LIMIT 2", file);
    expect_rows(ask_frame("SELECT sum(money) FROM t", peek, options), "2.0\n");
    struct ArrowSchema schema;
    assert_int_equal(totum_frame_schema(peek, options, &schema, NULL), TOTUM_OK);
    assert_memory_equal(schema.children[0]->format, "d:18,1", 6);
    schema.release(&schema);
    totum_frame_free(peek);
    totum_options_free(options);
    totum_frame_free(file);
    unlink(path.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_calls_are_usage_errors),
        cmocka_unit_test(options_refuse_wrong_values),
        cmocka_unit_test(a_stream_is_read_once),
        cmocka_unit_test(results_outlive_all_that_made_them),
        cmocka_unit_test(lists_the_registry),
        cmocka_unit_test(the_host_can_cancel),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(the_hosts_float_mode_changes_nothing),
        cmocka_unit_test(no_guessed_type_is_given_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
