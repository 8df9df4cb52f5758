/* Rows of the registry. The aggregates that have no FunctionId, which is where a new one goes. Each
 * starts with the name of its Aggregate, and so declares it. */
/* clang-format off */
AGGREGATE_ROW(AGGREGATE_COUNT,
    .name = "count_if",
    .aliases = {"countif"},
    .least_arguments = 1,
    .most_arguments = 1,
    .forms = "count_if(boolean)",
    .returns = "int64, never null",
    .nulls = "nulls are not counted",
    .empty = "0",
    .since = "0.1.0",
    .help = "The number of rows where a condition is true: count() FILTER (WHERE condition).",
    .substrait = {"functions_aggregate_generic", NULL, "count"},
    .modifier = MODIFIER_FILTER)
AGGREGATE_ROW(AGGREGATE_COUNT,
    .name = "count_distinct",
    .least_arguments = 1,
    .most_arguments = 1,
    .forms = "count_distinct(boolean, number, date, time, timestamp, duration, text or binary)",
    .returns = "int64, never null",
    .nulls = "nulls are not counted; all NaNs are one value",
    .empty = "0",
    .since = "0.1.0",
    .help = "The exact number of different values: count(DISTINCT x).",
    .substrait = {"functions_aggregate_generic", NULL, "count"},
    .modifier = MODIFIER_DISTINCT)
