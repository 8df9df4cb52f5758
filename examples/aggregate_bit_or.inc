/* The row of aggregate_bit_or.c, for the end of src/function/rows/further_aggregates.inc. */
/* clang-format off */
AGGREGATE_ROW(AGGREGATE_BIT_OR,
    .name = "bit_or",
    .least_arguments = 1,
    .most_arguments = 1,
    .forms = "bit_or(integer)",
    .returns = "the argument's type",
    .nulls = SKIPPED,
    .empty = "null",
    .since = "0.2.0",
    .help = "The bits that are set in any value.")
