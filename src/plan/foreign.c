#include "plan/foreign.h"

#include <strings.h>

#include "base/common.h"

enum { MOST_NAMES = 8 };

static const struct {
    const char *names[MOST_NAMES];
    const char *remedy;
} REMEDIES[] = {
    {{"average"}, "write avg(x)"},
    {{"total"}, "write sum(x)"},
    {{"size", "n", "nrow"}, "write count(*)"},
    {{"nunique", "n_unique", "n_distinct", "uniq", "approx_count_distinct"},
     "write count(DISTINCT x)"},
    {{"unique"}, "write SELECT DISTINCT x"},
    {{"value_counts", "mode", "histogram"},
     "count each value: SELECT x, count(*) AS n ... GROUP BY x ORDER BY n DESC"},
    {{"median", "quantile", "quantile_cont", "quantile_disc", "approx_quantile", "percentile",
      "percentile_cont", "percentile_disc"},
     "for the value at a rank, find count(x), then write ORDER BY x LIMIT 1 OFFSET n; the middle "
     "is at half the count"},
    {{"arg_max", "arg_min", "argmax", "argmin", "max_by", "min_by", "idxmax", "idxmin"},
     "for the row with the greatest x, write ORDER BY x DESC LIMIT 1"},
    {{"any_value", "first", "last"}, "min(x) or max(x) gives one value of each group"},
    {{"bool_and", "bool_or", "every"}, "min(x) tells whether all are true, max(x) whether any is"},
    {{"if", "iif", "ifelse", "greatest", "least"}, "write CASE WHEN condition THEN a ELSE b END"},
    {{"sumif", "sum_if", "avgif", "avg_if"}, "write sum(x) FILTER (WHERE condition), or avg(x) so"},
    {{"isnull", "isna", "is_na", "notnull", "notna"},
     "write x IS NULL or x IS NOT NULL; coalesce(x, 0) replaces a null"},
    {{"nvl", "fillna", "fill_null"}, "write coalesce(x, 0)"},
    {{"strftime", "date_format", "to_char", "date_part", "datepart", "monthname", "dayname"},
     "use year(x), month(x), day(x) or dayofweek(x), or date_trunc('month', x)"},
    {{"date", "to_date", "to_datetime", "str_to_date", "strptime"}, "write CAST(x AS DATE)"},
    {{"dateadd", "date_add", "date_sub"}, "write x + INTERVAL 7 DAY, or x - INTERVAL 7 DAY"},
    {{"now", "today", "getdate", "curdate"}, "write the moment out, as in DATE '2026-01-31'"},
    {{"int", "float", "str", "astype", "convert", "to_number", "to_numeric"},
     "write CAST(x AS BIGINT), or AS DOUBLE or AS VARCHAR"},
    {{"contains", "starts_with", "startswith", "ends_with", "endswith", "instr", "regexp_matches"},
     "write x LIKE '%part%', where % stands for any text"},
    {{"left"}, "write substring(x, 1, n)"},
};

const char *foreign_function_remedy(const char *name) {
    for (size_t i = 0; i < COUNT_OF(REMEDIES); i++) {
        for (size_t j = 0; j < MOST_NAMES && REMEDIES[i].names[j]; j++)
            if (!strcasecmp(name, REMEDIES[i].names[j])) return REMEDIES[i].remedy;
    }
    return NULL;
}
