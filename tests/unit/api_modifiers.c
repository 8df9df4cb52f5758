/* What of FILTER and DISTINCT only C can reach: grouped sets, their bytes, and memory. */
#include <stdlib.h>

#include "support/accumulate.h"
#include "support/budget.h"
#include "support/check.h"
#include "support/query.h"

static void sets_are_kept_by_group(void **state) {
    (void)state;
    totum_accumulator *sum = accumulator_of("totum.sum_distinct", "l", NULL);
    totum_accumulator *count = accumulator_of("totum.count_distinct", "l", NULL);
    assert_int_equal(totum_accumulator_grow(sum, 4, NULL), TOTUM_OK);
    assert_int_equal(totum_accumulator_grow(count, 2, NULL), TOTUM_OK);
    assert_int_equal(try_update(sum, column_of("l", "5 5 9 5 - 2 100 5"), (uint8_t[]){0xBF},
                                (uint32_t[]){0, 2, 2, 0, 1, 0, 0, 2}),
                     TOTUM_OK);
    expect_column(result_of(sum), "7 - 14 -");
    assert_int_equal(try_merge(count, partial_of(sum), NULL, (uint32_t[]){1, 0, 1, 0}), TOTUM_OK);
    expect_column(result_of(count), "0 3");
    assert_int_equal(totum_accumulator_reset(count, 2, NULL), TOTUM_OK);
    assert_int_equal(try_merge(count, partial_of(sum), (uint8_t[]){4}, (uint32_t[]){1, 0, 1, 0}),
                     TOTUM_OK);
    expect_column(result_of(count), "0 2");
    totum_accumulator_free(sum);
    totum_accumulator_free(count);
}

/* "totum.count_distinct" and "+l". */
#define SET "746f74756d2e636f756e745f64697374696e6374002b6c00"

/* The bytes are spelled out from docs/states.md. */
static void sets_have_one_spelling(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"i", "258 - -1 258", SET "6900010200000000000000ffffffff02010000"},
        {"f", "nan -0 0", SET "6600010200000000000000000000000000c07f"},
        {"b", "1 0 1", SET "62000102000000000000000001"},
        {"U", "b a b", SET "7500010200000000000000010000000000000061010000000000000062"},
        {"l", "-", SET "6c00010000000000000000"},
        {"n", "-", SET "6e00010000000000000000"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        totum_accumulator *set = accumulator_of("totum.count_distinct", cases[i][0], NULL);
        Bytes expected = bytes_of_hex(cases[i][2]);
        must_update(set, column_of(cases[i][0], cases[i][1]));
        expect_same_bytes(state_of(set, 0), expected);
        assert_int_equal(totum_accumulator_reset(set, 1, NULL), TOTUM_OK);
        for (size_t length = 0; length <= expected.length; length++)
            assert_int_equal(totum_accumulator_merge_bytes(set, 0, expected.bytes, length, NULL),
                             length < expected.length ? TOTUM_INPUT : TOTUM_OK);
        expect_same_bytes(state_of(set, 0), expected);
        totum_accumulator_free(set);
    }
}

/* Column x has `distinct` values, far apart, in turn. */
static Answer ask(const char *query, size_t rows, size_t distinct, const char *settings,
                  Budget *budget) {
    int64_t *values = malloc(rows * sizeof *values);
    if (!values) abort();
    for (size_t row = 0; row < rows; row++)
        values[row] = (int64_t)(row % distinct) * 1000000007;
    ArrowColumn x = arrow_named("x", arrow_fixed("l", values, sizeof *values, rows, NULL));
    free(values);
    ArrowColumn batch = arrow_struct(&x, 1, NULL);
    totum_options *options = options_of(settings);
    budget_impose(budget, options);
    Answer answer = ask_stream(query, arrow_stream(&batch, 1, NULL), options);
    totum_options_free(options);
    assert_int_equal(budget->bytes, 0);
    return answer;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    const char *query = "SELECT x > 0, count(DISTINCT x), sum(DISTINCT x) FILTER (WHERE x < 2e9), "
                        "count(*) FILTER (WHERE x > 2e9), count(*) FROM t GROUP BY x > 0";
    for (long failing = 0;; failing++) {
        Budget budget = {.failing = failing};
        Answer answer = ask(query, 12, 6, "threads=2 morsel-rows=5", &budget);
        if (answer.status == TOTUM_OK)
            expect_rows(answer, "false,1,0,0,2\ntrue,5,1000000007,8,10\n");
        else
            assert_int_equal(answer.status, TOTUM_MEMORY);
        if (!budget_has_failed(&budget)) break;
    }
}

static void memory_follows_the_distinct_values(void **state) {
    (void)state;
    long peaks[2];
    for (size_t i = 0; i < 2; i++) {
        Budget budget = {.failing = -1};
        expect_rows(
            ask("SELECT count(DISTINCT x) FROM t", i ? 400000 : 40000, 10000, "threads=1", &budget),
            "10000\n");
        peaks[i] = budget.peak;
    }
    assert_true(peaks[1] < peaks[0] + peaks[0] / 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_kept_by_group),
        cmocka_unit_test(sets_have_one_spelling),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(memory_follows_the_distinct_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
