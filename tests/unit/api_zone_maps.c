/* A storage engine's use of totum.h: its own zone maps, their verdicts, and answers from them. */
#include <math.h>

#include "support/arrow.h"
#include "support/budget.h"
#include "support/check.h"
#include "support/frames.h"

enum { ROWS = 10, ZONE_ROWS = 3, ZONES = 4 };

typedef struct Stored {
    ArrowColumn column;
    ArrowColumn zones;
    char metadata[512];
    size_t length;
} Stored;

static int keep(void *context, const char *bytes, size_t length) {
    Stored *stored = context;
    memcpy(stored->metadata + stored->length, bytes, length);
    stored->length += length;
    return 0;
}

static totum_status build(Stored *stored, uint64_t zone_rows, const totum_aggregate *sum,
                          const totum_options *options) {
    stored->length = 0;
    return totum_zone_map_build(&stored->column.schema, &stored->column.array, zone_rows, sum,
                                sum != NULL, options, keep, stored, &stored->zones.schema,
                                &stored->zones.array, NULL);
}

static totum_zone_map map_of(const Stored *stored) {
    return (totum_zone_map){&stored->column.schema, stored->metadata, stored->length,
                            &stored->zones.schema, &stored->zones.array};
}

static Stored days(void) {
    static const int64_t VALUES[ROWS] = {1, 2, 3, 4, 5, 6, 7, 0, 9, 10};
    return (Stored){.column = arrow_named("day", arrow_fixed("l", VALUES, 8, ROWS, "1111111011"))};
}

static Stored amounts(void) {
    static const double VALUES[ROWS] = {8, NAN, 8, 1e308, 1e308, 0.5, -1e308, -1e308, 0, 8};
    return (Stored){.column = arrow_named("amount", arrow_fixed("g", VALUES, 8, ROWS, NULL))};
}

static void discard(Stored *stored) {
    arrow_release(&stored->column);
    arrow_release(&stored->zones);
}

static Formula compare(Kit *kit, const char *name, const char *sign, const char *number) {
    return CALL(kit, sign, kit_column(kit, name), kit_number(kit, number));
}

/* `expected` has for each zone . to scan, - to skip or + to answer. */
static void check_verdicts(Formula predicate, const totum_zone_map *maps, const char *expected) {
    uint8_t verdicts[ZONES];
    assert_int_equal(totum_zone_verdicts(predicate, maps, 2, ROWS, ZONE_ROWS, NULL, verdicts, NULL),
                     TOTUM_OK);
    char found[ZONES + 1] = {0};
    for (size_t zone = 0; zone < ZONES; zone++)
        found[zone] = ".-+"[verdicts[zone]];
    assert_string_equal(found, expected);
}

static void verdicts_follow_bounds_nulls_and_nans(void **state) {
    (void)state;
    Kit *kit = kit_new("");
    Stored day = days();
    Stored amount = amounts();
    assert_int_equal(build(&day, ZONE_ROWS, NULL, NULL), TOTUM_OK);
    assert_int_equal(build(&amount, ZONE_ROWS, NULL, NULL), TOTUM_OK);
    totum_zone_map maps[] = {map_of(&day), map_of(&amount)};
    Formula late = compare(kit, "day", "greater", "3");
    Formula odd = compare(kit, "amount", "not_equal", "8");
    check_verdicts(late, maps, "-+.+");
    check_verdicts(odd, maps, "..+-");
    check_verdicts(CALL(kit, "and", late, odd), maps, "-..-");
    check_verdicts(kit_literal(kit, TOTUM_LITERAL_BOOLEAN, "true"), maps, "++++");
    maps[1] = (totum_zone_map){.column = &amount.column.schema};
    check_verdicts(CALL(kit, "and", late, odd), maps, "-...");
    discard(&day);
    discard(&amount);
    kit_free(kit);
}

static void stored_sums_merge_into_an_accumulator(void **state) {
    (void)state;
    Stored amount = amounts();
    assert_int_equal(build(&amount, ZONE_ROWS, NULL, NULL), TOTUM_OK);
    int64_t last = amount.zones.schema.n_children - 1;
    assert_string_equal(amount.zones.schema.children[last]->name, "totum.sum(0801)");
    totum_accumulator *sum;
    struct ArrowArray total;
    const uint8_t middle_zones = 0x06;
    assert_int_equal(
        totum_accumulator_new("totum.sum", &amount.column.schema, NULL, 0, NULL, &sum, NULL),
        TOTUM_OK);
    assert_int_equal(totum_accumulator_merge(sum, amount.zones.schema.children[last],
                                             amount.zones.array.children[last], &middle_zones, NULL,
                                             NULL),
                     TOTUM_OK);
    assert_int_equal(totum_accumulator_finish(sum, NULL, &total, NULL, NULL), TOTUM_OK);
    assert_true(*(const double *)total.buffers[1] == 0.5);
    total.release(&total);
    totum_accumulator_free(sum);
    discard(&amount);
}

static void check_refusal(Formula predicate, totum_zone_map map, uint64_t rows, uint64_t zone_rows,
                          totum_status code, const char *words) {
    uint8_t verdicts[ROWS] = {9};
    totum_error error;
    assert_int_equal(
        totum_zone_verdicts(predicate, &map, 1, rows, zone_rows, NULL, verdicts, &error), code);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(verdicts[0], 9);
}

static void wrong_calls_and_maps_are_refused(void **state) {
    (void)state;
    Kit *kit = kit_new("");
    Stored day = days();
    assert_int_equal(build(&day, 0, NULL, NULL), TOTUM_USAGE);
    assert_int_equal(build(&day, 3, &(totum_aggregate){.id = "totum.avg"}, NULL),
                     TOTUM_UNSUPPORTED);
    assert_null(day.zones.array.release);
    assert_int_equal(build(&day, 3, &(totum_aggregate){.id = "vortex.sum_v2"}, NULL), TOTUM_OK);
    Formula late = compare(kit, "day", "greater", "3");
    totum_zone_map map = map_of(&day);
    check_refusal(compare(kit, "dya", "less", "3"), map, ROWS, 3, TOTUM_UNKNOWN_COLUMN, "dya");
    check_refusal(kit_column(kit, "day"), map, ROWS, 3, TOTUM_ARGUMENT_TYPE, "int64");
    check_refusal(late, map, ROWS, 0, TOTUM_USAGE, "zone");
    check_refusal(late, map, 13, 3, TOTUM_INPUT, "expected 5 zones of 3 rows, found 4 of 3");
    check_refusal(late, map, 13, 4, TOTUM_INPUT, "expected 4 zones of 4 rows, found 4 of 3");
    map.schema = &day.column.schema;
    check_refusal(late, map, ROWS, 3, TOTUM_INPUT, "column \"day\"");
    day.metadata[0] = 2;
    check_refusal(late, map_of(&day), ROWS, 3, TOTUM_INPUT, "version");
    discard(&day);
    kit_free(kit);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    Kit *kit = kit_new("");
    Formula odd = compare(kit, "amount", "not_equal", "8");
    Stored amount = amounts();
    totum_status status = TOTUM_MEMORY;
    for (long failing = 0; status != TOTUM_OK; failing++) {
        Budget budget = {.failing = failing};
        totum_options *options;
        assert_int_equal(totum_options_new(&options, NULL), TOTUM_OK);
        budget_impose(&budget, options);
        status = build(&amount, ZONE_ROWS, NULL, options);
        if (status == TOTUM_OK) {
            totum_zone_map map = map_of(&amount);
            uint8_t verdicts[ZONES];
            status = totum_zone_verdicts(odd, &map, 1, ROWS, ZONE_ROWS, options, verdicts, NULL);
            arrow_release(&amount.zones);
        }
        totum_options_free(options);
        assert_int_equal(status, budget_has_failed(&budget) ? TOTUM_MEMORY : TOTUM_OK);
        assert_int_equal(budget.bytes, 0);
    }
    arrow_release(&amount.column);
    kit_free(kit);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_follow_bounds_nulls_and_nans),
        cmocka_unit_test(stored_sums_merge_into_an_accumulator),
        cmocka_unit_test(wrong_calls_and_maps_are_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
