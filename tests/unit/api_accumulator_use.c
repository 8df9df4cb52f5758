/* Accumulators as an embedder uses them: groups, selections, splits, and all that can go wrong. */
#include <stdlib.h>

#include "support/accumulate.h"
#include "support/budget.h"
#include "support/check.h"
#include "support/query.h"

static const char *const EXACT_IDS[] = {"totum.count", "totum.sum", "totum.avg", "totum.min",
                                        "totum.max"};

static void groups_and_selections(void **state) {
    (void)state;
    static const char *const results[] = {"2 0 1 0", "9 - 2 -", "4.5 - 2 -", "1 - 2 -", "8 - 2 -"};
    static const char *const wholes[] = {"3", "11", "3.6666666666666665", "1", "8"};
    const uint8_t selection[] = {0x1B};
    const uint32_t groups[] = {0, 2, UINT32_MAX, 0, 1};
    for (size_t i = 0; i < COUNT_OF(EXACT_IDS); i++) {
        totum_accumulator *grouped = accumulator_of(EXACT_IDS[i], "l", NULL);
        totum_accumulator *whole = accumulator_of(EXACT_IDS[i], "l", NULL);
        assert_int_equal(totum_accumulator_grow(grouped, 4, NULL), TOTUM_OK);
        assert_int_equal(totum_accumulator_grow(grouped, 2, NULL), TOTUM_OK);
        ArrowColumn values = arrow_slice(column_of("l", "50 1 2 4 8 -"), 1, 5);
        assert_int_equal(try_update(grouped, values, selection, groups), TOTUM_OK);
        expect_column(result_of(grouped), results[i]);
        assert_int_equal(try_update(whole, column_of("l", "1 2 4 8 -"), selection, NULL), TOTUM_OK);
        expect_column(result_of(whole), wholes[i]);
        assert_int_equal(totum_accumulator_reset(whole, 1, NULL), TOTUM_OK);
        assert_int_equal(try_merge(whole, partial_of(grouped), (uint8_t[]){0x03}, NULL), TOTUM_OK);
        expect_same_bytes(state_of(whole, 0), state_of(grouped, 0));
        assert_int_equal(totum_accumulator_reset(grouped, 0, NULL), TOTUM_OK);
        expect_column(result_of(grouped), "");
        expect_column(partial_of(grouped), "");
        assert_int_equal(try_update(grouped, column_of("l", "1"), NULL, NULL), TOTUM_USAGE);
        assert_int_equal(totum_accumulator_grow(grouped, SIZE_MAX, NULL), TOTUM_LIMIT);
        totum_accumulator_free(grouped);
        totum_accumulator_free(whole);
    }
}

static void encodings_are_their_values(void **state) {
    (void)state;
    totum_accumulator *sum = accumulator_of("totum.sum", "l", NULL);
    must_update(sum, arrow_dictionary(column_of("c", "0 0 - 1 2"), column_of("l", "5 - 7")));
    must_update(sum, arrow_runs(column_of("i", "3000 5000"), column_of("l", "2 -"), 5000));
    must_update(sum, column_of("n", "- -"));
    must_merge(sum, arrow_runs(column_of("i", "2000"), column_of("l", "10"), 2000));
    expect_column(result_of(sum), "26017");
    totum_accumulator *max = accumulator_of("totum.max", "u", NULL);
    atomic_int releases = 0;
    ArrowColumn views = column_of("vu", "a zebra-crossings-galore -");
    arrow_count_releases(&views, &releases);
    must_update(max, views);
    assert_int_equal(releases, 1);
    must_merge(max, column_of("U", "b -"));
    expect_column(result_of(max), "zebra-crossings-galore");
    totum_accumulator_free(sum);
    totum_accumulator_free(max);
}

enum { ROWS = 70000, GROUPS = 1100, PIECES = 3 };

typedef struct Data {
    const char *format;
    size_t width;
    uint64_t words[ROWS * 4];
    char valid[ROWS + 1];
    uint32_t groups[ROWS];
    uint8_t pieces[PIECES][ROWS / 8]; /* each row is selected by one */
} Data;

static Data *random_data(const char *format, size_t width, Random *random) {
    Data *data = calloc(1, sizeof *data);
    assert_non_null(data);
    data->format = format;
    data->width = width;
    size_t words = width / 8;
    for (size_t row = 0; row < ROWS; row++) {
        uint64_t *value = data->words + row * words;
        for (size_t i = 0; i < words; i++)
            value[i] = random_next(random);
        if (words > 1) value[words - 1] = (uint64_t)((int64_t)value[words - 1] >> 8);
        data->valid[row] = random_below(random, 8) ? '1' : '0';
        data->groups[row] = (uint32_t)random_below(random, 1 + random_below(random, GROUPS));
        data->pieces[random_below(random, PIECES)][row / 8] |= (uint8_t)(1 << row % 8);
    }
    return data;
}

static totum_accumulator *fed(const char *id, const Data *data, const uint8_t *selection,
                              const uint32_t *groups) {
    totum_accumulator *accumulator = accumulator_of(id, data->format, NULL);
    assert_int_equal(totum_accumulator_grow(accumulator, groups ? GROUPS : 1, NULL), TOTUM_OK);
    ArrowColumn values = arrow_fixed(data->format, data->words, data->width, ROWS, data->valid);
    assert_int_equal(try_update(accumulator, values, selection, groups), TOTUM_OK);
    return accumulator;
}

static void merge_groups(totum_accumulator *into, totum_accumulator *from) {
    uint32_t groups[GROUPS];
    for (uint32_t group = 0; group < GROUPS; group++)
        groups[group] = group;
    assert_int_equal(try_merge(into, partial_of(from), NULL, groups), TOTUM_OK);
}

static void check_merge_laws(const char *id, const Data *data) {
    totum_accumulator *at_once = fed(id, data, NULL, data->groups);
    totum_accumulator *whole = fed(id, data, NULL, NULL);
    totum_accumulator *folded = fed(id, data, data->pieces[0], NULL);
    totum_accumulator *a = fed(id, data, data->pieces[0], data->groups);
    totum_accumulator *b = fed(id, data, data->pieces[1], data->groups);
    totum_accumulator *c = fed(id, data, data->pieces[2], data->groups);
    totum_accumulator *in_order = accumulator_of(id, data->format, NULL);
    assert_int_equal(totum_accumulator_grow(in_order, GROUPS, NULL), TOTUM_OK);
    merge_groups(a, in_order); /* the identity */
    merge_groups(in_order, a);
    merge_groups(in_order, b);
    merge_groups(in_order, c);
    merge_groups(c, b);
    merge_groups(a, c);
    must_merge(folded, partial_of(c));
    for (uint32_t group = 0; group < GROUPS; group++) {
        expect_same_bytes(state_of(in_order, group), state_of(at_once, group));
        expect_same_bytes(state_of(a, group), state_of(at_once, group));
    }
    expect_same_bytes(state_of(folded, 0), state_of(whole, 0));
    totum_accumulator *all[] = {at_once, whole, folded, a, b, c, in_order};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        totum_accumulator_free(all[i]);
}

static void any_split_gives_the_same_state(void **state) {
    (void)state;
    static const char *const formats[] = {"l", "L", "g", "d:38,3", "d:76,3,256"};
    static const size_t widths[] = {8, 8, 8, 16, 32};
    Random random = {3};
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        Data *data = random_data(formats[f], widths[f], &random);
        for (size_t i = 0; i < COUNT_OF(EXACT_IDS); i++)
            check_merge_laws(EXACT_IDS[i], data);
        free(data);
    }
}

static ArrowColumn exact_sums(const char *totals) {
    return sums_of(column_of("z", totals), "0 0", "0 0", NULL);
}

static void expect_refusal(const char *id, const char *format, bool is_partials, ArrowColumn column,
                           totum_status status) {
    totum_accumulator *accumulator = accumulator_of(id, format, NULL);
    must_update(accumulator, column_of(format, "3"));
    Bytes before = state_of(accumulator, 0);
    assert_int_equal((is_partials ? try_merge : try_update)(accumulator, column, NULL, NULL),
                     status);
    expect_same_bytes(state_of(accumulator, 0), before);
    totum_accumulator_free(accumulator);
}

static void wrong_types_change_nothing(void **state) {
    (void)state;
    totum_status wrong = TOTUM_ARGUMENT_TYPE;
    expect_refusal("totum.sum", "l", false, column_of("i", "1"), wrong);
    expect_refusal("totum.sum", "l", true, column_of("g", "1"), wrong);
    expect_refusal("totum.sum", "l", true, column_of("n", "-"), wrong);
    expect_refusal("totum.sum", "l", true, sums_of(column_of("L", "1"), "0", "0", NULL), wrong);
    expect_refusal("totum.sum", "l", true, averages_of(column_of("l", "1"), "1", NULL), wrong);
    expect_refusal("totum.sum", "d:9,2", true, column_of("d:19,3", "1"), wrong);
    expect_refusal("totum.avg", "l", true, column_of("l", "1"), wrong);
    expect_refusal("totum.count", "l", true, column_of("L", "1"), wrong);
    expect_refusal("totum.min", "l", true, column_of("i", "1"), wrong);
}

static void malformed_partials_change_nothing(void **state) {
    (void)state;
    static const char *const totals[][2] = {
        {"l", "0000000001 000000"},         {"l", "0000000001 0500000001"},
        {"l", "0000000001 0100000001"},     {"l", "0000000001 0002000001"},
        {"l", "0000000001 0000010001"},     {"l", "0000000001 000000000100"},
        {"l", "0000000001 0000000000"},     {"L", "0000000001 00000000ff"},
        {"g", "0100000001 0000000001"},     {"g", "0100000001 0100000002"},
        {"g", "0100000001 0400000001"},     {"g", "0100000001 0100cdfb01"},
        {"g", "0100000001 0100400401"},     {"g", "0100000001 0100ff7f01"},
        {"g", "0100000001 01003f04010101"}, {"g", "0100000001 01000100"}};
    totum_status bad = TOTUM_INPUT;
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        expect_refusal("totum.sum", totals[i][0], true, exact_sums(totals[i][1]), bad);
    expect_refusal("totum.sum", "l", true, sums_of(column_of("l", "1 5"), "0 0", "0 1", NULL), bad);
    expect_refusal("totum.sum", "l", true, sums_of(column_of("l", "1 -"), "0 0", "0 0", NULL), bad);
    expect_refusal("totum.sum", "l", true, sums_of(column_of("l", "1 1"), "0 -", "0 0", NULL), bad);
    expect_refusal("totum.sum", "d:2,0", true, column_of("d:12,0", "1 1000000000000"), bad);
    expect_refusal("totum.count", "l", true, column_of("l", "1 -1"), bad);
    expect_refusal("totum.count", "l", true, column_of("l", "1 -"), bad);
    expect_refusal("totum.avg", "l", true, averages_of(column_of("l", "1 1"), "1 -1", NULL), bad);
    expect_refusal("totum.avg", "l", true, averages_of(column_of("l", "1 1"), "1 0", NULL), bad);
    expect_refusal("totum.avg", "l", true,
                   averages_of(sums_of(column_of("l", "0"), "0", "1", NULL), "1", NULL), bad);
    expect_refusal("totum.max", "d:2,0", true, column_of("d:2,0", "5 100"), bad);
}

static void a_late_fault_changes_nothing(void **state) {
    (void)state;
    int32_t indexes[5000] = {[4999] = 1};
    for (int is_partials = 0; is_partials < 2; is_partials++)
        expect_refusal(
            "totum.sum", "l", is_partials,
            arrow_dictionary(arrow_fixed("i", indexes, 4, 5000, NULL), column_of("l", "5")),
            TOTUM_INPUT);
    ArrowColumn decimals = column_of("d:9,0", "5 100000000000000000000");
    expect_refusal("totum.max", "d:9,0", false,
                   arrow_runs(column_of("i", "4999 5000"), decimals, 5000), TOTUM_INPUT);
    totum_accumulator *sum = accumulator_of("totum.sum", "i", NULL);
    assert_int_equal(
        try_update(sum, arrow_fixed("i", indexes, 4, 5000, NULL), NULL, (uint32_t *)indexes),
        TOTUM_USAGE);
    expect_column(result_of(sum), "-");
    totum_accumulator_free(sum);
}

static void counts_stop_at_the_largest_int64(void **state) {
    (void)state;
    totum_accumulator *count = accumulator_of("totum.count", "g", "0801");
    assert_int_equal(totum_accumulator_grow(count, 2, NULL), TOTUM_OK);
    const char *nearly = "9223372036854775806 9223372036854775806";
    assert_int_equal(try_merge(count, column_of("l", nearly), NULL, NULL), TOTUM_OVERFLOW);
    assert_int_equal(try_merge(count, column_of("l", nearly), NULL, (uint32_t[]){0, 1}), TOTUM_OK);
    assert_int_equal(try_update(count, column_of("g", "1 2"), NULL, NULL), TOTUM_OVERFLOW);
    must_update(count, column_of("g", "1 nan - -"));
    expect_column(result_of(count), "9223372036854775807 9223372036854775806");
    totum_accumulator *avg = accumulator_of("totum.avg", "g", NULL);
    must_merge(avg, averages_of(column_of("g", "0"), "9223372036854775807", NULL));
    must_update(avg, column_of("g", "nan nan -"));
    assert_int_equal(try_update(avg, column_of("g", "1"), NULL, NULL), TOTUM_OVERFLOW);
    expect_column(partial_of(avg), "{{01000000,0,0},9223372036854775807}");
    totum_accumulator_free(count);
    totum_accumulator_free(avg);
}

static void damaged_bytes_change_nothing(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(EXACT_IDS); i++) {
        totum_accumulator *own = accumulator_of(EXACT_IDS[i], "g", NULL);
        totum_accumulator *other = accumulator_of(EXACT_IDS[i ? i : 1], "l", NULL);
        must_update(own, column_of("g", "0.1 7"));
        Bytes good = state_of(own, 0);
        for (size_t length = 0; length <= good.length + 1; length++)
            if (length != good.length)
                assert_int_equal(totum_accumulator_merge_bytes(own, 0, good.bytes, length, NULL),
                                 TOTUM_INPUT);
        assert_int_equal(totum_accumulator_merge_bytes(other, 0, good.bytes, good.length, NULL),
                         TOTUM_INPUT);
        assert_int_equal(totum_accumulator_merge_bytes(own, 1, good.bytes, good.length, NULL),
                         TOTUM_USAGE);
        expect_same_bytes(state_of(own, 0), good);
        Bytes full = {.length = sizeof full.bytes};
        assert_int_equal(totum_accumulator_write(own, 0, write_to_bytes, &full, NULL), TOTUM_IO);
        totum_accumulator_free(own);
        totum_accumulator_free(other);
    }
}

enum { STEPS = 7 };

/* Leaves twice "1 - 2" in group 0, and twice "4" in group 1. */
static totum_status take_step(totum_accumulator *accumulator, const char *format, int step,
                              ArrowColumn *out, Bytes *bytes) {
    switch (step) {
    case 0:
        return totum_accumulator_reset(accumulator, 2, NULL);
    case 1:
        return try_update(accumulator, column_of(format, "1 - 2"), (uint8_t[]){7}, NULL);
    case 2:
        return try_update(accumulator, column_of(format, "4"), NULL, (uint32_t[]){1});
    case 3:
        return totum_accumulator_partial(accumulator, &out->schema, &out->array, NULL);
    case 4:
        return totum_accumulator_merge(accumulator, &out->schema, &out->array, (uint8_t[]){1},
                                       (uint32_t[]){0, 1}, NULL);
    case 5:
        return totum_accumulator_write(accumulator, 1, write_to_bytes, bytes, NULL);
    default:
        return totum_accumulator_merge_bytes(accumulator, 1, bytes->bytes, bytes->length, NULL);
    }
}

/* A step that fails is tried again, which works unless it broke the accumulator. */
static totum_status take_steps(totum_accumulator *accumulator, const char *format,
                               const char *result) {
    ArrowColumn out = {0};
    Bytes bytes = {.length = 0};
    totum_status status = TOTUM_OK;
    for (int step = 0; step < STEPS && status == TOTUM_OK; step++) {
        status = take_step(accumulator, format, step, &out, &bytes);
        if (status == TOTUM_MEMORY) status = take_step(accumulator, format, step, &out, &bytes);
    }
    arrow_release(&out);
    totum_status finished =
        totum_accumulator_finish(accumulator, &out.schema, &out.array, NULL, NULL);
    if (status != TOTUM_OK) assert_int_equal(finished, TOTUM_MEMORY);
    if (finished == TOTUM_OK) expect_column(out, result);
    return finished;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"totum.count", "g", "0801", "4 2"},     {"totum.sum", "g", "0801", "6 8"},
        {"vortex.sum", "l", NULL, "6 8"},        {"vortex.sum", "d:40,0,256", "", "6 8"},
        {"totum.avg", "g", NULL, "1.5 4"},       {"totum.min", "l", NULL, "1 4"},
        {"totum.max", "u", NULL, "2 4"},         {"totum.count_distinct", "u", NULL, "2 1"},
        {"totum.sum_distinct", "g", NULL, "3 4"}};
    totum_options *options = options_of("");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (long failing = 0, calls = 1; calls >= failing; failing++) {
            Budget budget = {.failing = failing};
            budget_impose(&budget, options);
            totum_accumulator *accumulator;
            totum_status status =
                try_accumulator(cases[i][0], cases[i][1], cases[i][2], options, &accumulator);
            if (status == TOTUM_OK) status = take_steps(accumulator, cases[i][1], cases[i][3]);
            calls = budget.calls;
            if (status != TOTUM_OK) assert_true(status == TOTUM_MEMORY && calls > failing);
            if (status != TOTUM_OK && accumulator)
                assert_int_equal(take_steps(accumulator, cases[i][1], cases[i][3]), TOTUM_OK);
            totum_accumulator_free(accumulator);
            assert_int_equal(budget.bytes, 0);
        }
    totum_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_and_selections),
        cmocka_unit_test(encodings_are_their_values),
        cmocka_unit_test(any_split_gives_the_same_state),
        cmocka_unit_test(wrong_types_change_nothing),
        cmocka_unit_test(malformed_partials_change_nothing),
        cmocka_unit_test(a_late_fault_changes_nothing),
        cmocka_unit_test(counts_stop_at_the_largest_int64),
        cmocka_unit_test(damaged_bytes_change_nothing),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
