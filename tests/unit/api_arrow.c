/* Queries over Arrow streams, end to end, under several settings. */
#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"
#include "support/query.h"

static const char *const SETTINGS[] = {"threads=1", "threads=4 morsel-rows=1",
                                       "threads=3 morsel-rows=2 constant-hash=true cpu=scalar"};

static ArrowColumn batch_of(ArrowColumn keys, ArrowColumn values) {
    return arrow_struct((ArrowColumn[]){arrow_named("k", keys), arrow_named("v", values)}, 2, NULL);
}

static ArrowColumn int32s(const int32_t *values, size_t length, const char *valid) {
    return arrow_fixed("i", values, 4, length, valid);
}

static void expect_always(struct ArrowArrayStream (*make)(void), const char *query,
                          const char *rows) {
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        totum_options *options = options_of(SETTINGS[i]);
        expect_rows(ask_stream(query, make(), options), rows);
        totum_options_free(options);
    }
}

static struct ArrowArrayStream slices(void) {
    ArrowColumn keys = arrow_strings("u", (const char *[]){"x", "x", "a", "b", NULL, "a", "x"}, 7);
    ArrowColumn values = int32s((int32_t[]){9, 1, 2, 4, 8, 9}, 6, "111101");
    ArrowColumn batch = arrow_slice(batch_of(arrow_slice(keys, 1, 6), values), 1, 4);
    return arrow_stream(&batch, 1, NULL);
}

static void reads_slices(void **state) {
    (void)state;
    expect_always(slices, "SELECT k, count(*), sum(v) FROM t GROUP BY k", "a,2,1\nb,1,2\n,1,4\n");
    expect_always(slices, "SELECT v, k FROM t WHERE v > 1", "2,b\n4,\n");
}

static ArrowColumn coded(const int32_t *codes, const char *valid, const char *const *words) {
    return arrow_dictionary(int32s(codes, 4, valid), arrow_strings("u", words, 3));
}

static struct ArrowArrayStream dictionaries(void) {
    ArrowColumn batches[] = {
        batch_of(coded((int32_t[]){0, 1, 2, 0}, NULL, (const char *[]){"a", "b", NULL}),
                 int32s((int32_t[]){1, 2, 4, 8}, 4, NULL)),
        batch_of(coded((int32_t[]){0, 1, 2, 0}, "1110", (const char *[]){"b", "c", "b"}),
                 int32s((int32_t[]){16, 32, 64, 128}, 4, NULL))};
    return arrow_stream(batches, 2, NULL);
}

static void follows_dictionaries_that_change(void **state) {
    (void)state;
    expect_always(dictionaries, "SELECT k, sum(v) FROM t GROUP BY k", "a,9\nb,82\nc,32\n,132\n");
    expect_always(dictionaries, "SELECT k, sum(v) FROM t WHERE v = 2 OR v > 16 GROUP BY k",
                  "b,66\nc,32\n,128\n");
    expect_always(dictionaries, "SELECT count(k), min(k), max(k) FROM t", "6,a,c\n");
    expect_always(dictionaries, "SELECT k FROM t ORDER BY v DESC LIMIT 3", "\nb\nc\n");
}

static struct ArrowArrayStream views_and_runs(void) {
    const char *keys[] = {"longer than twelve bytes", "short", NULL, "longer than twelve bytes",
                          "short"};
    ArrowColumn runs = arrow_runs(int32s((int32_t[]){2, 3, 5}, 3, NULL),
                                  int32s((int32_t[]){7, 0, -1}, 3, "101"), 5);
    ArrowColumn batch = batch_of(arrow_strings("vu", keys, 5), runs);
    return arrow_stream(&batch, 1, NULL);
}

static void reads_views_and_run_ends(void **state) {
    (void)state;
    expect_always(views_and_runs, "SELECT k, sum(v), count(v) FROM t GROUP BY k",
                  "longer than twelve bytes,6,2\nshort,6,2\n,,0\n");
    expect_always(views_and_runs, "SELECT v, max(k) FROM t GROUP BY v", "-1,short\n7,short\n,\n");
}

static struct ArrowArrayStream nested(void) {
    ArrowColumn lists = arrow_bare("+l", 4);
    arrow_add_validity(&lists, "1101");
    arrow_add_buffer(&lists, (int32_t[]){0, 2, 2, 2, 3}, 5 * sizeof(int32_t));
    arrow_add_child(&lists, arrow_named("item", int32s((int32_t[]){1, 2, 3}, 3, "101")));
    ArrowColumn member = arrow_named("items", lists);
    ArrowColumn batch =
        batch_of(int32s((int32_t[]){2, 1, 2, 1}, 4, NULL), arrow_struct(&member, 1, NULL));
    return arrow_stream(&batch, 1, NULL);
}

static void carries_nested_columns_through_a_sort(void **state) {
    (void)state;
    expect_always(nested, "SELECT v FROM t ORDER BY k",
                  "{items: []}\n{items: [3]}\n\"{items: [1, NULL]}\"\n{items: NULL}\n");
    expect_always(nested, "SELECT v FROM t ORDER BY k LIMIT 1", "{items: []}\n");
}

/* Each holds the ticks, or the number, 1, 4, null and 2. */
typedef struct Typed {
    const char *format;
    size_t width;
    const char *extremes;
    const char *totals; /* NULL where sum and avg do not take it */
} Typed;

static const Typed TYPED[] = {
    {"c", 1, "1,4", "7,2.3333333333333335"},
    {"s", 2, "1,4", "7,2.3333333333333335"},
    {"i", 4, "1,4", "7,2.3333333333333335"},
    {"l", 8, "1,4", "7,2.3333333333333335"},
    {"C", 1, "1,4", "7,2.3333333333333335"},
    {"S", 2, "1,4", "7,2.3333333333333335"},
    {"I", 4, "1,4", "7,2.3333333333333335"},
    {"L", 8, "1,4", "7,2.3333333333333335"},
    {"e", 2, "1.0,4.0", "7.0,2.3333333333333335"},
    {"f", 4, "1.0,4.0", "7.0,2.3333333333333335"},
    {"g", 8, "1.0,4.0", "7.0,2.3333333333333335"},
    {"d:9,1,32", 4, "0.1,0.4", "0.7,0.23333333333333334"},
    {"d:18,1,64", 8, "0.1,0.4", "0.7,0.23333333333333334"},
    {"d:38,1", 16, "0.1,0.4", "0.7,0.23333333333333334"},
    {"d:76,1,256", 32, "0.1,0.4", "0.7,0.23333333333333334"},
    {"tdD", 4, "1970-01-02,1970-01-05", NULL},
    {"tts", 4, "00:00:01,00:00:04", NULL},
    {"ttn", 8, "00:00:00.000000001,00:00:00.000000004", NULL},
    {"tss:UTC", 8, "1970-01-01T00:00:01Z,1970-01-01T00:00:04Z", NULL},
    {"tDs", 8, "PT1S,PT4S", NULL},
    {"w:1", 1, "\\x01,\\x04", NULL},
    {"b", 0, "false,true", NULL},
    {"U", 0, "1,4", NULL},
    {"vz", 0, "1,4", NULL},
};

static ArrowColumn typed_column(const Typed *typed) {
    const char *format = typed->format;
    if (*format == 'b') return arrow_booleans("0111", "1101");
    if (typed->width == 0) return arrow_strings(format, (const char *[]){"1", "4", NULL, "2"}, 4);
    uint8_t bytes[4 * 32] = {0};
    for (size_t row = 0; row < 4; row++)
        bytes[row * typed->width] = (uint8_t[]){1, 4, 9, 2}[row];
    if (*format == 'e') memcpy(bytes, (uint16_t[]){0x3C00, 0x4400, 0x4880, 0x4000}, 8);
    if (*format == 'f') memcpy(bytes, (float[]){1, 4, 9, 2}, 16);
    if (*format == 'g') memcpy(bytes, (double[]){1, 4, 9, 2}, 32);
    return arrow_fixed(format, bytes, typed->width, 4, "1101");
}

static Answer ask_typed(const Typed *typed, const char *items, const char *rest,
                        const totum_options *options) {
    char query[128];
    snprintf(query, sizeof query, "SELECT %s FROM t %s", items, rest);
    ArrowColumn batch = batch_of(int32s((int32_t[]){5, 5, 5, 5}, 4, NULL), typed_column(typed));
    return ask_stream(query, arrow_stream(&batch, 1, NULL), options);
}

static void check_typed(const Typed *typed, const char *rest, const totum_options *options) {
    char rows[128];
    snprintf(rows, sizeof rows, "4,3,%s\n", typed->extremes);
    expect_rows(ask_typed(typed, "count(*), count(v), min(v), max(v)", rest, options), rows);
    Answer totals = ask_typed(typed, "sum(v), avg(v)", rest, options);
    if (!typed->totals) {
        expect_error(totals, TOTUM_ARGUMENT_TYPE, "sum");
        return;
    }
    snprintf(rows, sizeof rows, "%s\n", typed->totals);
    expect_rows(totals, rows);
}

static void aggregates_every_type(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        totum_options *options = options_of(SETTINGS[i]);
        for (const Typed *typed = TYPED; typed < TYPED + COUNT_OF(TYPED); typed++) {
            check_typed(typed, "", options);
            check_typed(typed, "GROUP BY k", options);
            expect_rows(ask_typed(typed, "count(v)", "GROUP BY v", options),
                        *typed->format == 'b' ? "1\n2\n0\n" : "1\n1\n1\n0\n");
        }
        totum_options_free(options);
    }
}

enum { MANY = 200000 };

/* v counts from 0, and k is v modulo 1000. */
static struct ArrowArrayStream counting(const char *failure) {
    int32_t *keys = malloc(MANY * sizeof *keys);
    int32_t *values = malloc(MANY * sizeof *values);
    for (int32_t row = 0; row < MANY; row++) {
        keys[row] = row % 1000;
        values[row] = row;
    }
    ArrowColumn batch = batch_of(int32s(keys, MANY, NULL), int32s(values, MANY, NULL));
    free(keys);
    free(values);
    return arrow_stream(&batch, 1, failure);
}

static const char *const LARGE_SETTINGS[] = {"threads=1", "threads=4", "threads=4 morsel-rows=777"};

static void filters_of_any_selectivity_agree_with_arithmetic(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(LARGE_SETTINGS); i++) {
        totum_options *options = options_of(LARGE_SETTINGS[i]);
        for (long long below = 1; below <= 1000; below += 333) {
            char query[96];
            char rows[64];
            snprintf(query, sizeof query, "SELECT count(*), sum(v + 1) FROM t WHERE k < %lld",
                     below);
            long long sum = 1000 * below * (199 * 200 / 2) + 200 * (below * (below + 1) / 2);
            snprintf(rows, sizeof rows, "%lld,%lld\n", 200 * below, sum);
            Answer answer = ask_stream(query, counting(NULL), options);
            assert_int_equal(answer.rows_scanned, MANY);
            expect_rows(answer, rows);
        }
        totum_options_free(options);
    }
}

static void plain_rows_keep_their_order(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(LARGE_SETTINGS); i++) {
        totum_options *options = options_of(LARGE_SETTINGS[i]);
        Answer answer = ask_stream("SELECT v FROM t WHERE v % 3 != 0", counting(NULL), options);
        assert_int_equal(answer.status, TOTUM_OK);
        char *at = answer.text;
        for (long value = 0; value < MANY; value++)
            if (value % 3) assert_int_equal(strtol(at, &at, 10), value);
        assert_string_equal(at, "\n");
        free(answer.text);
        totum_options_free(options);
    }
}

static void a_limit_hides_only_later_faults(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(LARGE_SETTINGS); i++) {
        totum_options *options = options_of(LARGE_SETTINGS[i]);
        const char *enough = "SELECT CAST(v AS SMALLINT) FROM t WHERE v > 32765 LIMIT 2";
        const char *more = "SELECT CAST(v AS SMALLINT) FROM t WHERE v > 32765 LIMIT 3";
        expect_rows(ask_stream(enough, counting(NULL), options), "32766\n32767\n");
        expect_error(ask_stream(more, counting(NULL), options), TOTUM_CAST, "32768");
        enough = "SELECT v FROM t WHERE v > 199998 LIMIT 1";
        more = "SELECT v FROM t WHERE v > 199998 LIMIT 2";
        expect_rows(ask_stream(enough, counting("the disk is gone"), options), "199999\n");
        expect_error(ask_stream(more, counting("the disk is gone"), options), TOTUM_INPUT,
                     "the disk is gone");
        Answer peek = ask_stream("SELECT v FROM t LIMIT 2", counting(NULL), options);
        assert_in_range(peek.rows_scanned, 2, 1024);
        expect_rows(peek, "0\n1\n");
        totum_options_free(options);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_slices),
        cmocka_unit_test(follows_dictionaries_that_change),
        cmocka_unit_test(reads_views_and_run_ends),
        cmocka_unit_test(carries_nested_columns_through_a_sort),
        cmocka_unit_test(aggregates_every_type),
        cmocka_unit_test(filters_of_any_selectivity_agree_with_arithmetic),
        cmocka_unit_test(plain_rows_keep_their_order),
        cmocka_unit_test(a_limit_hides_only_later_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
