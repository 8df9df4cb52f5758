# A new aggregate is one file and one registry row: examples/aggregate_bit_or.c is all that these
# programs have beyond the library.
source tests/cli/check.sh
PATH=$build/tests/new_aggregate:$PATH

for settings in threads=1 "threads=4 morsel-rows=1" "force-spill=true threads=4 morsel-rows=1" \
    "cut=twice least-cut=5" "cut=rows least-cut=5"; do
    run 0 bit_or_case_runner $settings tests/new_aggregate/bit_or.slt
done

# 1 | 2 | 4 is neither of the bounds, nor the sum, that the zone map has.
printf 'x\n1\n2\n2\n4\n' >"$scratch/t.csv"
query="SELECT bit_or(x) AS bits, max(x) AS top FROM '$scratch/t.csv'"
run 0 bit_or_totum index "$scratch/t.csv"
answers bit_or_totum query --format csv "$query" <<'END'
bits,top
7,4
END
run 0 bit_or_totum explain "$query"
holds "$out" "bit_or(x) needs the rows"

refuses 2 unsupported bit_or_totum substrait -o "$scratch/plan" "$query"
holds "$err" "bit_or(x) has no Substrait form"

run 0 bit_or_totum functions bit_or
holds "$out" "bit_or(integer)"

# The product does not have it.
refuses 2 unsupported totum query "$query"
