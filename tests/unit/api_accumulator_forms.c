/* The stored forms. The literal bytes here are frozen: a change to them needs a new id. */
#include "support/accumulate.h"
#include "support/check.h"
#include "support/query.h"

#define MOST "9223372036854775807"
#define NINES_38 "99999999999999999999999999999999999999"
#define NINES_76 NINES_38 NINES_38

typedef struct Case {
    const char *id, *options, *format, *values, *partial, *result;
} Case;

static const Case CASES[] = {
    {"totum.sum", NULL, "l", "", "{00000000,0,1}", "-"},
    {"totum.sum", NULL, "l", "- -", "{00000000,0,1}", "-"},
    {"totum.sum", NULL, "n", "- -", "{00000000,0,1}", "-"},
    {"totum.sum", NULL, "l", "5 -5", "{00000000,0,0}", "0"},
    {"totum.sum", NULL, "i", "100 - 200", "{000000002c01,0,0}", "300"},
    {"totum.sum", NULL, "c", "-1", "{00000000ff,0,0}", "-1"},
    {"totum.sum", NULL, "c", "-128", "{0000000080,0,0}", "-128"},
    {"totum.sum", NULL, "C", "128", "{000000008000,0,0}", "128"},
    {"totum.sum", NULL, "l", MOST " 1", "{00000000000000000000008000,0,0}", "-"},
    {"totum.sum", NULL, "d:10,2", "150", "{000200009600,0,0}", "150"},
    {"totum.sum", NULL, "d:10,-2", "-129", "{00fe00007fff,0,0}", "-129"},
    {"totum.sum", NULL, "g", "", "{01000000,0,1}", "-"},
    {"totum.sum", NULL, "g", "-0.0", "{01000000,0,0}", "0"},
    {"totum.sum", NULL, "f", "1.5", "{0100ffff03,0,0}", "1.5"},
    {"totum.sum", NULL, "g", "-4", "{01000200ff,0,0}", "-4"},
    {"totum.sum", NULL, "g", "0.1", "{0100c9ffcdcccccccccc0c,0,0}", "0.10000000000000001"},
    {"totum.sum", NULL, "g", "0x1p-1074", "{0100cefb01,0,0}", "4.9406564584124654e-324"},
    {"totum.sum", NULL, "g", "0x1p64 1", "{01000000010000000000000001,0,0}",
     "1.8446744073709552e+19"},
    {"totum.sum", NULL, "g", "0x1p1023 0x1p1023", "{0100000401,0,0}", "inf"},
    {"totum.sum", NULL, "g", "inf 1", "{02000000,0,0}", "inf"},
    {"totum.sum", NULL, "g", "-inf 1", "{03000000,0,0}", "-inf"},
    {"totum.sum", NULL, "g", "inf -inf", "{04000000,0,0}", "nan"},
    {"totum.sum", NULL, "g", "nan", "{01000000,0,0}", "0"},
    {"totum.sum", "", "g", "nan 1", "{04000000,0,0}", "nan"},
    {"totum.sum", "0800", "g", "nan 1", "{04000000,0,0}", "nan"},
    {"vortex.sum_v2", NULL, "i", "", "{0,0,1}", "-"},
    {"vortex.sum_v2", NULL, "i", "1 - 2", "{3,0,0}", "3"},
    {"vortex.sum_v2", NULL, "L", MOST " 1", "{9223372036854775808,0,0}", "9223372036854775808"},
    {"vortex.sum_v2", NULL, "l", MOST " 1", "{0,1,0}", "-"},
    {"vortex.sum_v2", NULL, "l", MOST " 1 -1", "{" MOST ",0,0}", MOST},
    {"vortex.sum_v2", NULL, "g", "1e100 1 -1e100 nan", "{1,0,0}", "1"},
    {"vortex.sum_v2", NULL, "g", "1e308 1e308", "{inf,0,0}", "inf"},
    {"vortex.sum_v2", NULL, "d:38,0", NINES_38 " 1",
     "{100000000000000000000000000000000000000,0,0}", "-"},
    {"vortex.sum_v2", NULL, "d:76,0,256", NINES_76 " 1", "{0,1,0}", "-"},
    {"vortex.sum", NULL, "g", "nan", "{0,0,0}", "0"},
    {"vortex.sum", "08011001", "l", "", "{0,0,1}", "-"},
    {"vortex.sum", "1001", "g", "nan 1", "{nan,0,0}", "nan"},
    {"vortex.sum", "0801", "g", "nan 1", "1", "1"},
    {"vortex.sum", "08011000", "l", "4", "4", "4"},
    {"vortex.sum", "", "g", "nan 1", "nan", "nan"},
    {"vortex.sum", "0801", "l", MOST " 1", "-", "-"},
    {"totum.count", NULL, "g", "nan 1 -", "2", "2"},
    {"totum.count", "0801", "g", "nan 1 -", "1", "1"},
    {"totum.count", "0801", "u", "a - b", "2", "2"},
    {"totum.count", NULL, "n", "- -", "0", "0"},
    {"totum.avg", NULL, "l", "-", "{{00000000,0,1},0}", "-"},
    {"totum.avg", NULL, "l", "1 - 2", "{{0000000003,0,0},2}", "1.5"},
    {"totum.avg", NULL, "d:5,1", "10 15", "{{0001000019,0,0},2}", "1.25"},
    {"totum.avg", NULL, "g", "nan 3", "{{0100000003,0,0},1}", "3"},
    {"totum.avg", NULL, "g", "nan", "{{01000000,0,0},0}", "-"},
    {"totum.avg", "", "g", "nan 3", "{{04000000,0,0},2}", "nan"},
    {"totum.min", NULL, "l", "", "-", "-"},
    {"totum.min", NULL, "l", MOST " -", MOST, MOST},
    {"totum.max", NULL, "L", "0", "0", "0"},
    {"totum.min", NULL, "g", "0 -0.0 nan", "-0", "-0"},
    {"totum.max", NULL, "f", "nan", "-", "-"},
    {"totum.max", "", "f", "1 nan", "nan", "nan"},
    {"totum.min", NULL, "b", "1 - 0", "0", "0"},
    {"totum.max", NULL, "u", "pear - plum", "plum", "plum"},
    {"totum.min", NULL, "d:9,2", "5 -7", "-7", "-7"},
    {"totum.max", NULL, "d:76,0,256", "5 " NINES_76, NINES_76, NINES_76},
    {"totum.max", NULL, "tsu:UTC", "5 7", "7", "7"},
    {"totum.max", NULL, "n", "-", "-", "-"},
};

static void states_go_out_and_come_back(void **state) {
    (void)state;
    for (const Case *c = CASES; c < CASES + COUNT_OF(CASES); c++) {
        totum_accumulator *first = accumulator_of(c->id, c->format, c->options);
        must_update(first, column_of(c->format, c->values));
        expect_column(partial_of(first), c->partial);
        expect_column(result_of(first), c->result);
        totum_accumulator *second = accumulator_of(c->id, c->format, c->options);
        must_merge(second, partial_of(first));
        expect_column(partial_of(second), c->partial);
        expect_column(result_of(second), c->result);
        Bytes bytes = state_of(first, 0);
        assert_int_equal(totum_accumulator_reset(second, 1, NULL), TOTUM_OK);
        assert_int_equal(totum_accumulator_merge_bytes(second, 0, bytes.bytes, bytes.length, NULL),
                         TOTUM_OK);
        expect_same_bytes(state_of(second, 0), bytes);
        expect_column(result_of(second), c->result);
        totum_accumulator_free(first);
        totum_accumulator_free(second);
    }
}

static void state_bytes_are_frozen(void **state) {
    (void)state;
    static const char *const cases[][4] = {{"totum.count", "u", "a b",
                                            "746f74756d2e636f756e74006c00"
                                            "010200000000000000"},
                                           {"vortex.sum", "i", "300",
                                            "746f74756d2e73756d002b7300"
                                            "01"
                                            "010600000000000000000000002c01"
                                            "0100"
                                            "0100"},
                                           {"totum.avg", "g", "1.5",
                                            "746f74756d2e617667002b7300"
                                            "0101"
                                            "0105000000000000000100ffff03"
                                            "0100"
                                            "0100"
                                            "010100000000000000"},
                                           {"totum.min", "i", "",
                                            "746f74756d2e6d696e006900"
                                            "00"},
                                           {"totum.min", "f", "1.5",
                                            "746f74756d2e6d696e006600"
                                            "010000c03f"},
                                           {"totum.max", "d:5,1", "-2",
                                            "746f74756d2e6d617800643a352c3100"
                                            "01feffffffffffffffffffffffffffffff"},
                                           {"totum.max", "U", "ab",
                                            "746f74756d2e6d6178007500"
                                            "0102000000000000006162"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        totum_accumulator *accumulator = accumulator_of(cases[i][0], cases[i][1], NULL);
        must_update(accumulator, column_of(cases[i][1], cases[i][2]));
        expect_same_bytes(state_of(accumulator, 0), bytes_of_hex(cases[i][3]));
        totum_accumulator_free(accumulator);
    }
}

static void options_are_protobuf(void **state) {
    (void)state;
    static const char *const written[][3] = {
        {"vortex.sum", NULL, "08011001"}, {"vortex.sum", "0801", "0801"},
        {"vortex.sum", "", ""},           {"vortex.sum_v2", NULL, "0801"},
        {"totum.sum", NULL, "0801"},      {"totum.avg", NULL, "0801"},
        {"totum.min", NULL, "0801"},      {"totum.max", NULL, "0801"},
        {"totum.count", NULL, ""}};
    for (size_t i = 0; i < COUNT_OF(written); i++) {
        totum_accumulator *accumulator = accumulator_of(written[i][0], "l", written[i][1]);
        Bytes found = {.length = 0};
        size_t length;
        const void *bytes = totum_accumulator_options(accumulator, &length);
        write_to_bytes(&found, bytes, length);
        expect_same_bytes(found, bytes_of_hex(written[i][2]));
        totum_accumulator_free(accumulator);
    }
    static const struct {
        const char *id, *format, *options;
        totum_status status;
    } refused[] = {{"vortex.sum_v3", "l", NULL, TOTUM_UNSUPPORTED},
                   {"vortex.sum", "l", "08011801", TOTUM_UNSUPPORTED},
                   {"vortex.sum_v2", "l", "08011001", TOTUM_UNSUPPORTED},
                   {"totum.sum", "l", "1000", TOTUM_UNSUPPORTED},
                   {"totum.sum", "l", "08", TOTUM_INPUT},
                   {"totum.sum", "l", "0880", TOTUM_INPUT},
                   {"totum.sum", "l", "0001", TOTUM_INPUT},
                   {"totum.sum", "l", "0a0101", TOTUM_INPUT},
                   {"totum.sum", "b", NULL, TOTUM_ARGUMENT_TYPE},
                   {"totum.avg", "u", NULL, TOTUM_ARGUMENT_TYPE},
                   {"totum.min", "+s", NULL, TOTUM_ARGUMENT_TYPE},
                   {"totum.count", "?", NULL, TOTUM_INPUT}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        totum_accumulator *accumulator;
        assert_int_equal(try_accumulator(refused[i].id, refused[i].format, refused[i].options, NULL,
                                         &accumulator),
                         refused[i].status);
        assert_null(accumulator);
    }
}

static void schemas_name_the_forms(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"totum.sum", "f", "z", "g"},
        {"vortex.sum", "C", "L", "L"},
        {"vortex.sum_v2", "n", "l", "l"},
        {"vortex.sum_v2", "d:9,2", "d:19,2", "d:19,2"},
        {"vortex.sum_v2", "d:30,2", "d:40,2,256", "d:38,2"},
        {"vortex.sum_v2", "d:70,2,256", "d:76,2,256", "d:76,2,256"}};
    static const char *const names[] = {"sum", "is_overflow", "is_empty"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        totum_accumulator *accumulator = accumulator_of(cases[i][0], cases[i][1], NULL);
        struct ArrowSchema partial;
        struct ArrowSchema result;
        assert_int_equal(totum_accumulator_partial(accumulator, &partial, NULL, NULL), TOTUM_OK);
        assert_int_equal(totum_accumulator_finish(accumulator, &result, NULL, NULL, NULL),
                         TOTUM_OK);
        totum_accumulator_free(accumulator);
        assert_int_equal(partial.flags, ARROW_FLAG_NULLABLE);
        assert_int_equal(partial.n_children, 3);
        for (size_t k = 0; k < 3; k++) {
            assert_string_equal(partial.children[k]->name, names[k]);
            assert_string_equal(partial.children[k]->format, k ? "b" : cases[i][2]);
            assert_int_equal(partial.children[k]->flags, 0);
        }
        assert_string_equal(result.format, cases[i][3]);
        partial.release(&partial);
        result.release(&result);
    }
}

static const char *const SUMS[][2] = {
    {"totum.sum", NULL}, {"vortex.sum_v2", NULL}, {"vortex.sum", NULL}, {"vortex.sum", "0801"}};

static void legacy_partials_are_normalised(void **state) {
    (void)state;
    for (const char *format = "l"; format; format = *format == 'l' ? "g" : NULL) {
        totum_accumulator *sum = accumulator_of("vortex.sum", format, NULL);
        assert_int_equal(totum_accumulator_grow(sum, 5, NULL), TOTUM_OK);
        assert_int_equal(
            try_merge(sum, column_of(format, "7 0 - 2 -"), NULL, (uint32_t[]){0, 1, 2, 3, 3}),
            TOTUM_OK);
        expect_column(partial_of(sum), "{7,0,0} {0,0,0} {0,1,0} {0,1,0} {0,0,1}");
        expect_column(result_of(sum), "7 0 - - -");
        totum_accumulator *legacy = accumulator_of("vortex.sum", format, "0801");
        assert_int_equal(totum_accumulator_grow(legacy, 5, NULL), TOTUM_OK);
        assert_int_equal(try_merge(legacy, partial_of(sum), NULL, (uint32_t[]){0, 1, 2, 3, 4}), 0);
        expect_column(partial_of(legacy), "7 0 - - 0");
        expect_column(result_of(legacy), "7 0 - - -");
        totum_accumulator_free(sum);
        totum_accumulator_free(legacy);
    }
}

static void every_sum_merges_every_form(void **state) {
    (void)state;
    static const char *const formats[] = {"i", "I", "f", "d:30,2"};
    for (size_t f = 0; f < COUNT_OF(formats); f++)
        for (size_t i = 0; i < COUNT_OF(SUMS); i++) {
            totum_accumulator *into = accumulator_of(SUMS[i][0], formats[f], SUMS[i][1]);
            for (size_t k = 0; k < COUNT_OF(SUMS); k++) {
                totum_accumulator *from = accumulator_of(SUMS[k][0], formats[f], SUMS[k][1]);
                must_update(from, column_of(formats[f], "1 2"));
                ArrowColumn partial = partial_of(from);
                totum_accumulator_free(from);
                must_merge(into, partial);
            }
            expect_column(result_of(into), "12");
            totum_accumulator_free(into);
        }
}

static void expect_overflows(totum_accumulator *accumulator, uint64_t expected) {
    uint64_t found;
    assert_int_equal(totum_accumulator_finish(accumulator, NULL, NULL, &found, NULL), TOTUM_OK);
    assert_int_equal(found, expected);
}

static void empty_is_the_identity_and_overflow_absorbs(void **state) {
    (void)state;
    for (const char *format = "l"; format; format = *format == 'l' ? "g" : NULL) {
        totum_accumulator *sum = accumulator_of("vortex.sum_v2", format, NULL);
        must_merge(sum, sums_of(column_of(format, "0 5"), "0 1", "1 0", "10"));
        expect_column(partial_of(sum), "{0,0,1}");
        expect_overflows(sum, 0);
        must_merge(sum, sums_of(column_of(format, "5"), "1", "1", NULL));
        expect_column(partial_of(sum), "{0,1,0}");
        must_update(sum, column_of(format, "1"));
        expect_column(partial_of(sum), "{0,1,0}");
        expect_column(result_of(sum), "-");
        expect_overflows(sum, 1);
        totum_accumulator *avg = accumulator_of("totum.avg", format, NULL);
        must_merge(avg, averages_of(column_of(format, "6 0 -"), "4 0 9", "110"));
        expect_column(result_of(avg), "1.5");
        must_merge(avg, averages_of(sums_of(column_of(format, "0"), "1", "0", NULL), "2", NULL));
        expect_column(result_of(avg), "-");
        expect_overflows(avg, 1);
        totum_accumulator_free(sum);
        totum_accumulator_free(avg);
    }
}

static void a_partials_nan_is_never_skipped(void **state) {
    (void)state;
    static const char *const ids[] = {"totum.sum", "vortex.sum", "totum.avg", "totum.min",
                                      "totum.max"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        totum_accumulator *including = accumulator_of(ids[i], "g", "");
        totum_accumulator *skipping = accumulator_of(ids[i], "g", NULL);
        must_update(including, column_of("g", "nan"));
        must_merge(skipping, partial_of(including));
        must_update(skipping, column_of("g", "1 nan"));
        expect_column(result_of(skipping), "nan");
        totum_accumulator_free(including);
        totum_accumulator_free(skipping);
    }
}

static totum_accumulator *overflowing_under(const char *rule) {
    totum_options *options = options_of(rule);
    totum_accumulator *sum;
    assert_int_equal(try_accumulator("totum.sum", "l", NULL, options, &sum), TOTUM_OK);
    totum_options_free(options);
    must_update(sum, column_of("l", MOST " 1"));
    return sum;
}

static void overflow_is_judged_at_the_finish(void **state) {
    (void)state;
    totum_accumulator *widen = overflowing_under("overflow=widen");
    expect_column(result_of(widen), "9223372036854775808");
    totum_accumulator *strict = overflowing_under("overflow=error cpu=scalar");
    ArrowColumn out;
    assert_int_equal(totum_accumulator_finish(strict, &out.schema, &out.array, NULL, NULL),
                     TOTUM_OVERFLOW);
    assert_true(!out.schema.release && !out.array.release);
    must_merge(strict, partial_of(widen));
    must_update(strict, column_of("l", "-" MOST " -" MOST));
    expect_column(result_of(strict), "2");
    totum_accumulator_free(widen);
    totum_accumulator_free(strict);
}

/* Merging a state into itself doubles it, which is the only way to reach the form's bounds. */
static void a_total_past_the_form_is_an_overflow(void **state) {
    (void)state;
    static const char *const cases[][3] = {{"g", "0x1p1023 0x1p-1074", "{01000000,1,0}"},
                                           {"d:76,0,256", "-" NINES_76, "{00000000,1,0}"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        totum_accumulator *sum = accumulator_of("totum.sum", cases[i][0], NULL);
        must_update(sum, column_of(cases[i][0], cases[i][1]));
        for (int doublings = 0; doublings < 80; doublings++) {
            ArrowColumn partial = partial_of(sum);
            if (doublings <= 64)
                assert_false(*(const uint8_t *)partial.array.children[1]->buffers[1] & 1);
            must_merge(sum, partial);
        }
        expect_column(partial_of(sum), cases[i][2]);
        totum_accumulator_free(sum);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_go_out_and_come_back),
        cmocka_unit_test(state_bytes_are_frozen),
        cmocka_unit_test(options_are_protobuf),
        cmocka_unit_test(schemas_name_the_forms),
        cmocka_unit_test(legacy_partials_are_normalised),
        cmocka_unit_test(every_sum_merges_every_form),
        cmocka_unit_test(empty_is_the_identity_and_overflow_absorbs),
        cmocka_unit_test(a_partials_nan_is_never_skipped),
        cmocka_unit_test(overflow_is_judged_at_the_finish),
        cmocka_unit_test(a_total_past_the_form_is_an_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
