# The case runner must itself be able to fail.
source tests/cli/check.sh

# judges STATUS TEXT [OPTION=VALUE]
judges() {
    printf '%b' "$2" >"$scratch/cases.slt"
    run "$1" "$build/tests/case_runner" "${@:3}" "$scratch/cases.slt"
}

one='SELECT 1 AS a\n----\na\n1\n'
overflows='SELECT sum(v) AS a FROM (VALUES (9223372036854775807), (1)) t(v)\n----\na\nNULL\n'
judges 0 "# A comment\nquery\n$one"
judges 0 "query\nSELECT 'x,\"y\"' AS a, '' AS b, NULL AS c\n----\na | b | c\nx,\"y\" |  | NULL"
judges 0 "query warns=overflow\n$overflows"
judges 0 'error syntax\nSELECT (\n'
judges 0 "query warns=overflow\n$overflows" cut=once least-cut=1
judges 0 "query\n$one" cut=once

judges 1 "query\n$one" cut=once least-cut=1
judges 1 "query\n$overflows" cut=twice
judges 1 "query\n$one" cut=never
judges 1 ''
judges 1 'csv t\na\n1\n'
judges 1 "query\n$one\nstatement\nSELECT 1\n"
judges 1 "query fast=true\n$one"
judges 1 "query\n$one" cpu=quantum
judges 1 'query\nSELECT 1\n'
judges 1 'query\nSELECT 2 AS a\n----\na\n1\n'
judges 1 "query\n${one}1\n"
judges 1 "query warns=csv\n$one"
judges 1 "query\n$overflows"
judges 1 'error syntax\nSELECT 1\n'
judges 1 'error arity\nSELECT (\n'
