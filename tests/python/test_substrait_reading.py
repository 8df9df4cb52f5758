"""Plans that others wrote, plans made by hand with the official package, and damaged ones."""

import datetime
import math
import random
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import datafusion
import duckdb
import pyarrow as pa
import pytest
from datafusion.substrait import Producer
from google.protobuf import text_format
from substrait.plan_pb2 import Plan

import totum

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT))
from bench.peers.workloads import H2O, TPCH_Q1, TPCH_Q6  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::totum.TotumWarning")

T = pa.table(
    {
        "k": ["a", "b", "a", None, "b"],
        "v": pa.array([1, 2, 3, 4, None], pa.int32()),
        "x": [0.5, 1.5, 2.5, -1.0, 4.0],
        "m": pa.array([Decimal(m) for m in "1.25 2.50 0.05 7.00 -3.10".split()]).cast(
            pa.decimal128(10, 2)
        ),
        "d": [datetime.date(2024, 1, day) for day in range(1, 6)],
    }
)


def rows(plan, table=T, **options):
    result = totum.from_substrait(plan, {"t": table}, **options).collect()
    return [tuple(row.values()) for row in result.to_pylist()]


def refusal(plan, table=T):
    with pytest.raises(totum.Error) as caught:
        rows(plan, table)
    return f"{caught.value.code}: {caught.value.message}"


def assert_as_duckdb(plan, sql, t):
    found, expected = rows(plan, t), duckdb.connect().from_arrow(t).query("t", sql).fetchall()
    if "ORDER BY" not in sql:
        found, expected = sorted(found, key=repr), sorted(expected, key=repr)
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours == tuple(pytest.approx(v, 1e-12) if type(v) is float else v for v in theirs)


# ---- DataFusion's plans ----


def datafusion_plan(sql, table, optimised):
    context = datafusion.SessionContext()
    context.register_record_batches("t", [table.to_batches()])
    frame = context.sql(sql)
    logical = frame.optimized_logical_plan() if optimised else frame.logical_plan()
    return Producer.to_substrait_plan(logical, context).encode(), frame.schema().names


def drawn(draws):
    chance = random.Random(9)
    return pa.table({name: [draw(chance) for _ in range(600)] for name, draw in draws.items()})


def lineitem():
    cents = {"quantity": 5000, "extendedprice": 9_000_000, "discount": 11, "tax": 9}
    table = drawn(
        {f"l_{name}": lambda r, n=n: Decimal(r.randrange(n)) / 100 for name, n in cents.items()}
        | {
            "l_returnflag": lambda r: r.choice("ANR"),
            "l_linestatus": lambda r: r.choice("FO"),
            "l_shipdate": lambda r: datetime.date.fromordinal(727_500 + r.randrange(2400)),
        }
    )
    money = pa.decimal128(15, 2)
    return table.cast(
        pa.schema([f.with_type(money) if f.name[2:] in cents else f for f in table.schema])
    )


def h2o():
    return drawn(
        {f"id{i}": lambda r: r.choice(["id1", "id2", "id3", None]) for i in (1, 2, 3)}
        | {name: lambda r: r.randrange(1, 6) for name in ("id4", "id5", "id6", "v1", "v2")}
        | {"v3": lambda r: r.uniform(0, 100)}
    )


QUESTIONS = [
    (lineitem, TPCH_Q1),
    (lineitem, TPCH_Q1.replace("'1998-09-02'", "'1998-12-01' - INTERVAL '90' DAY")),
    (lineitem, TPCH_Q6),
    (lineitem, TPCH_Q6.replace("'1995-01-01'", "'1994-01-01' + INTERVAL '1' YEAR")),
    *((h2o, f"SELECT {keys}, {sums} FROM t GROUP BY {keys}") for keys, sums in H2O.values()),
    *(
        (lambda: T, sql)
        for sql in (
            "SELECT count(DISTINCT k), sum(v) FILTER (WHERE x > 1), min(d), max(m) FROM t",
            "SELECT k, count(*) AS n FROM t GROUP BY k HAVING sum(v) > 2 ORDER BY k NULLS FIRST",
            "SELECT x, k FROM t ORDER BY v DESC NULLS LAST LIMIT 2 OFFSET 1",
            "SELECT DISTINCT k FROM t",
            "SELECT count(*) FROM t",
            "SELECT CASE k WHEN 'a' THEN 1 END AS a, v IN (1, 4) AS b, NULL AS c FROM t",
            "SELECT * FROM (VALUES (1, 'a'), (2, NULL)) AS v",
            "SELECT k FROM t WHERE false",
            "SELECT 1",
        )
    ),
]


@pytest.mark.parametrize("optimised", [False, True])
@pytest.mark.parametrize(("make", "sql"), QUESTIONS, ids=range(len(QUESTIONS)))
def test_plans_of_datafusion(make, sql, optimised):
    table = make()
    plan, names = datafusion_plan(sql, table, optimised)
    assert_as_duckdb(plan, sql, table)
    assert pa.table(totum.from_substrait(plan, {"t": table}).collect()).column_names == names


def test_every_type_of_datafusion_passes_through():
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3)
    table = pa.table(
        {
            "u": pa.array([2**64 - 1], pa.uint64()),
            "coded": pa.array(["a"]).dictionary_encode(),
            "view": pa.array(["b"], pa.string_view()),
            "span": pa.array([5], pa.duration("ms")),
            "at": pa.array([moment], pa.timestamp("s")),
            "clock": pa.array([moment.time()], pa.time64("us")),
            "wide": pa.array([Decimal(10**45)], pa.decimal256(50, 0)),
            "pair": [{"a": 1, "b": [2]}],
            "nothing": [None],
        }
    )
    plan, _ = datafusion_plan("SELECT * FROM t WHERE u > 18446744073709551614", table, True)
    assert rows(plan, table) == [tuple(row.values()) for row in table.to_pylist()]


def test_a_result_of_another_sort_than_declared_is_refused():
    # DataFusion drops the hours and keeps a date, where Totum would give a timestamp.
    plan, _ = datafusion_plan("SELECT d + INTERVAL '3 hours' FROM t", T, False)
    assert refusal(plan).startswith("argument_type: the plan says that add gives date")


def test_a_repeated_key_of_datafusion_is_not_misread():
    sql = "SELECT k, count(*) FROM t GROUP BY k, k"
    assert refusal(datafusion_plan(sql, T, False)[0]).startswith(
        "unsupported: a repeated group key"
    )
    assert_as_duckdb(datafusion_plan(sql, T, True)[0], sql, T)


# ---- Ibis's plans ----

IBIS = {
    "grouped": "SELECT k, count(v), sum(v), avg(x), min(x) FROM t WHERE v > 1 "
    "GROUP BY k ORDER BY k NULLS FIRST",
    "whole": "SELECT sum(m), max(v), count(*) FROM t WHERE d >= '2024-01-02' AND k IN ('a', 'b')",
    "top": "SELECT k, x * 2 AS twice, v > 2 FROM t ORDER BY twice DESC LIMIT 2 OFFSET 1",
    "none": "SELECT k FROM t LIMIT 0",
    "squares": "SELECT m * m FROM t",
    "squares_total": "SELECT sum(m * m) FROM t",
}


def ibis_plan(name):
    return (ROOT / "tests" / "frozen" / "substrait" / f"ibis_{name}.plan").read_bytes()


@pytest.mark.parametrize("name", IBIS)
def test_plans_of_ibis(name):
    assert_as_duckdb(ibis_plan(name), IBIS[name], T)


@pytest.mark.parametrize(("name", "words"), [("rest", "limit(None)"), ("part", "counts from 0")])
def test_what_ibis_writes_wrongly_is_refused(name, words):
    message = refusal(ibis_plan(name))
    assert message.startswith("unsupported")
    assert words in message


# ---- Plans by hand, in protobuf's text form ----

FUNCTIONS = ["sum", "avg", "count", "median", "max", "sum0"]


def plan_of(relation, names="a", more="", urn="extension:io.substrait:functions_arithmetic"):
    text = f'extension_urns {{ extension_urn_anchor: 1 urn: "{urn}" }}' + "".join(
        f"extensions {{ extension_function {{ extension_urn_reference: 1 function_anchor: {i} "
        f'name: "{name}:any" }} }}'
        for i, name in enumerate(FUNCTIONS)
    )
    root = f"input {{ {relation} }} names: {names.split()}"
    return text_format.Parse(f"{text} relations {{ root {{ {root} }} }} {more}", Plan())


def binary(*arguments, **options):
    return plan_of(*arguments, **options).SerializeToString()


def field(index):
    return f"selection {{ direct_reference {{ struct_field {{ field: {index} }} }} }}"


def read(more="", source='named_table { names: "t" }', **columns):
    columns = columns or {"v": "i32 {}"}
    types = "".join(f"types {{ {kind} }}" for kind in columns.values())
    return f"read {{ base_schema {{ names: {[*columns]} struct {{ {types} }} }} {source} {more} }}"


def measure(name, more="", over=None, groupings=""):
    call = f"function_reference: {FUNCTIONS.index(name)} arguments {{ value {{ {field(0)} }} }}"
    body = f"measures {{ measure {{ {call} {more} }} }}"
    return f"aggregate {{ input {{ {over or read()} }} {groupings} {body} }}"


def project(expression):
    emit = "common { emit { output_mapping: 1 } }"
    return f"project {{ {emit} input {{ {read()} }} expressions {{ {expression} }} }}"


def test_a_read_filters_then_projects_then_emits():
    table = pa.table({"unused": [0, 0, 0], "v": [1, 2, 3], "p": [True, None, True], "k": [*"abc"]})
    more = (
        f"filter {{ {field(0)} }} common {{ emit {{ output_mapping: [1, 0, 1] }} }}"
        "projection { select { struct_items { field: 1 } struct_items { field: 2 } } }"
    )
    plan = binary(read(more, p="bool {}", k="string {}", v="i64 {}"), "x y z")
    assert rows(plan, table) == [(1, "a", 1), (3, "c", 3)]


def test_keys_come_in_the_order_of_the_relation():
    keys = f"grouping_expressions {{ {field(0)} }} grouping_expressions {{ {field(1)} }}"
    groupings = keys + "groupings { expression_references: [1, 0] }"
    relation = measure("count", over=read(v="i32 {}", k="string {}"), groupings=groupings)
    assert rows(binary(relation, "v k n"), T.slice(0, 1)) == [(1, "a", 1)]


@pytest.mark.parametrize(
    ("old", "new", "version", "expected"),
    [
        (b"\x18\x01\x20\x02", "", 50, [2, 3]),  # offset 1, count 2
        (b"\x18\x03\x20" + b"\xff" * 9 + b"\x01", "", 50, [4, None]),  # offset 3, count -1
        (b"", "", 50, []),
        (b"\x18\x03", "", 63, [4, None]),
        (b"\x20\x00", "", 63, []),
        (b"", "offset_expr { literal { i8: 1 } } count_expr { literal { i8: 1 } }", 98, [2]),
        (b"", "count_expr { literal { null { i64 {} } } }", 98, [1, 2, 3, 4, None]),
    ],
)
def test_both_forms_of_fetch(old, new, version, expected):
    relation = f"fetch {{ input {{ {read()} }} {new} }}"
    plan = plan_of(relation, more=f"version {{ minor_number: {version} }}")
    plan.relations[0].root.input.fetch.MergeFromString(old)
    assert [v for (v,) in rows(plan.SerializeToString())] == expected


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ("ASC_NULLS_FIRST", [None, 1, 2, 3, 4]),
        ("ASC_NULLS_LAST", [1, 2, 3, 4, None]),
        ("DESC_NULLS_FIRST", [None, 4, 3, 2, 1]),
        ("DESC_NULLS_LAST", [4, 3, 2, 1, None]),
    ],
)
def test_sort_directions(direction, expected):
    assert [v for (v,) in rows(binary(SORT % f"direction: SORT_DIRECTION_{direction}"))] == expected


def test_virtual_tables():
    row = "expressions { fields { literal { i32: 7 } } }"
    assert rows(binary(read(source=f"virtual_table {{ {row} {row} }}"))) == [(7,), (7,)]
    assert rows(binary(measure("sum", over=read(source="virtual_table {}")))) == [(None,)]
    assert rows(binary(measure("sum0", over=read(source="virtual_table {}")))) == [(0,)]
    old = plan_of(read(source="virtual_table {}"))
    old.relations[0].root.input.read.virtual_table.MergeFromString(b"\x0a\x04\x0a\x02\x28\x07")
    assert rows(old.SerializeToString()) == [(7,)]


@pytest.mark.parametrize(
    ("literal", "kind", "value"),
    [
        ("i8: -128", pa.int8(), -128),
        ("i32: -1 type_variation_reference: 1", pa.uint32(), 2**32 - 1),
        ("i64: -1 type_variation_reference: 1", pa.uint64(), 2**64 - 1),
        ("fp32: -inf", pa.float32(), -math.inf),
        ("fp64: 5e-324", pa.float64(), 5e-324),
        (
            'decimal { value: "\\x85' + "\\xff" * 15 + '" precision: 5 scale: 2 }',
            pa.decimal128(5, 2),
            Decimal("-1.23"),
        ),
        ("date: -1", pa.date32(), datetime.date(1969, 12, 31)),
        (
            "precision_timestamp { precision: 3 value: -1 }",
            pa.timestamp("ms"),
            datetime.datetime(1969, 12, 31, 23, 59, 59, 999000),
        ),
        ("precision_time { value: 61 }", pa.time32("s"), datetime.time(0, 1, 1)),
        ("null { i16 {} }", pa.int16(), None),
    ],
)
def test_literals_keep_their_types(literal, kind, value):
    frame = totum.from_substrait(binary(project(f"literal {{ {literal} }}")), {"t": T})
    column = pa.table(frame.collect())["a"]
    assert (column.type, column[0].as_py()) == (kind, value)


def test_the_overflow_option():
    table = pa.table({"v": [2**63 - 1, 1]})

    def total(*wishes):
        option = f'options {{ name: "overflow" preference: {[*wishes]} }}' if wishes else ""
        return binary(measure("sum", option, read(v="i64 {}")))

    assert refusal(total("ERROR"), table).startswith("overflow")
    assert refusal(total("WRAP", "ERROR", "SILENT"), table).startswith("overflow")
    assert refusal(total("WRAP"), table).startswith("unsupported: the option overflow = WRAP")
    assert rows(total("SATURATE"), table) == [(2**63 - 1,)]
    assert rows(total("SATURATE"), pa.table({"v": [-(2**63), -1]})) == [(-(2**63),)]
    assert rows(total("SILENT"), table, overflow="error") == [(None,)]
    assert rows(total(), table) == [(None,)]
    assert rows(total(), table, overflow="widen") == [(2**63,)]
    assert rows(binary(measure("sum0", over=read(v="i64 {}"))), table) == [(None,)]


def test_an_average_that_is_declared_exact_is_cut_towards_zero():
    chance = random.Random(1)
    whole = binary(measure("avg", "output_type { i64 {} }", read(v="i64 {}")))
    long = "decimal { precision: 38 scale: 2 }"
    decimal = binary(measure("avg", f"output_type {{ {long} }}", read(v=long)))
    for digits in range(1, 39):
        values = [chance.randrange(1 - 10**digits, 10**digits) for _ in range(7)]
        mean = math.trunc(Fraction(sum(values), 7))
        cents = pa.array([Decimal(f"{value}e-2") for value in values], pa.decimal128(38, 2))
        assert rows(decimal, pa.table({"v": cents})) == [(Decimal(f"{mean}e-2"),)]
        assert digits > 18 or rows(whole, pa.table({"v": values})) == [(mean,)]
    assert rows(whole, pa.table({"v": [None]})) == [(None,)]


def test_a_plain_sum_does_not_skip_nan():
    plan = binary(measure("sum", over=read(v="fp64 {}")))
    assert math.isnan(rows(plan, pa.table({"v": [1.0, math.nan]}))[0][0])


def test_declared_types_are_held_against_a_whole_csv_file(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("v\n" + "1\n" * 700_000 + "0.5\n")
    assert rows(binary(measure("sum", over=read(v="fp64 {}"))), path) == [(700_000.5,)]
    assert "as int64, but the table has" in refusal(
        binary(measure("sum", over=read(v="i64 {}"))), path
    )


ENHANCED = 'advanced_extension { enhancement { type_url: "x.org/Sample" } }'
SORT = f"sort {{ input {{ {read()} }} sorts {{ expr {{ {field(0)} }} %s }} }}"
FETCH = f"fetch {{ input {{ {read()} }} count_expr {{ %s }} }}"


@pytest.mark.parametrize(
    ("relation", "code", "words"),
    [
        ("join {}", "unsupported", "relation join"),
        (read(source='local_files { items { uri_file: "t.csv" } }'), "unsupported", "local_files"),
        (read(source="extension_table {}"), "unsupported", "extension_table"),
        (read(ENHANCED), "unsupported", "x.org/Sample"),
        (read(f"common {{ {ENHANCED} }}"), "unsupported", "x.org/Sample"),
        (project("subquery {}"), "unsupported", "subquery"),
        (project("literal { uuid: 'x' }"), "unsupported", "uuid"),
        (project("selection { outer_reference {} }"), "unsupported", "outer_reference"),
        (
            project(f"cast {{ type {{ varchar {{ length: 1 }} }} input {{ {field(0)} }} }}"),
            "unsupported",
            "varchar",
        ),
        (measure("median"), "unsupported", "median"),
        (measure("sum", "phase: 1"), "unsupported", "phase"),
        (measure("sum", "options { name: 'x' preference: 'y' }"), "unsupported", "option x"),
        (measure("sum", groupings="groupings {} groupings {}"), "unsupported", "grouping sets"),
        (SORT % "comparison_function_reference: 0", "unsupported", "comparison function"),
        (read(v="i32 { type_variation_reference: 7 }"), "unsupported", "variation 7"),
        (read(source='named_table { names: "t.csv" }'), "unknown_table", "t.csv"),
        (read(w="i32 {}"), "unknown_column", '"w"'),
        (read(x="i64 {}"), "argument_type", '"x" as int64, but the table has float64'),
        (read(m="decimal { precision: 9 scale: 1 }"), "argument_type", "decimal(10,2)"),
        (read(m="decimal { precision: 2 scale: 2 }"), "cast", "1.25"),
        (read(f"filter {{ {field(0)} }}"), "argument_type", "boolean"),
        (measure("sum", over=read(k="string {}")), "argument_type", "text"),
        (measure("max", "output_type { string {} }"), "argument_type", "gives text"),
        (FETCH % "literal { string: '1' }", "argument_type", "integer"),
        (FETCH % "literal { i64: -2 }", "input", "negative"),
        (project(field(1)), "input", "field 1"),
        (project("literal { i8: 128 }"), "input", "128"),
        (project("scalar_function { function_reference: 99 }"), "input", "function 99"),
        (read(v="i32 {}", k="string {}"), "input", "too few names"),
        ("filter {}", "input", "relation"),
    ],
)
def test_refusals_name_their_cause(relation, code, words):
    message = refusal(binary(relation))
    assert message.startswith(code)
    assert words in message


def test_what_is_unknown_is_refused_and_hints_are_not():
    assert "extension:acme:x" in refusal(binary(measure("sum"), urn="extension:acme:x"))
    plan = plan_of(measure("sum"))
    plan.relations[0].root.input.aggregate.measures[0].MergeFromString(b"\x78\x01")
    assert refusal(plan.SerializeToString()).startswith(
        "unsupported: field 15 of the plan's Measure"
    )
    unlisted = plan_of(measure("sum"))
    unlisted.extensions[0].extension_function.extension_urn_reference = 2
    assert refusal(unlisted.SerializeToString()).endswith("the extension that has sum:any")
    hints = "common { hint { alias: 'z' } } advanced_extension { optimization { type_url: 'y' } }"
    assert rows(binary(measure("sum", over=read(hints)))) == [(10,)]
    assert refusal(b'{"relations": []}').startswith("input")
    assert refusal(b"").startswith("input")
    assert refusal("plan.bin").startswith("argument_type")


def wrapped(inner, *numbers):
    """Puts the bytes in each of these fields in turn."""
    head = b""
    for number in numbers:
        size, prefix = len(head) + len(inner), [number << 3 | 2]
        while size > 127:
            prefix.append(size & 127 | 128)
            size >>= 7
        head = bytes([*prefix, size]) + head
    return head + inner


def test_limits():
    source = plan_of(read()).relations[0].root.input.SerializeToString()
    deep = [
        wrapped(b"", *[2, 2] * 5000),  # filters
        wrapped(wrapped(source, 2) + wrapped(b"", *[2, 11] * 5000, 3), 2),  # casts
        wrapped(b"\0" * (8 << 20), *[2, 2] * 100),  # large, and copied at each level
    ]
    for relation in deep:
        assert refusal(wrapped(relation, 1, 3)).startswith("limit")
    assert refusal(b"\0" * (17 << 20)).startswith("limit")


def test_a_field_that_is_given_twice_is_not_misread():
    source = plan_of(read()).relations[0].root.input.SerializeToString()
    assert "repeats" in refusal(wrapped(wrapped(wrapped(source, 2) * 2, 3), 1, 3))


def test_damaged_plans_give_an_answer_or_a_coded_error():
    chance = random.Random(9)
    plans = [ibis_plan(name) for name in IBIS]
    plans += [datafusion_plan(sql, T, False)[0] for make, sql in QUESTIONS if make() is T]
    sql = "SELECT k, avg(m), min(x), sum(v) FROM t GROUP BY k"
    plans.append(totum.query(sql, {"t": T}).to_substrait())
    tables = {"t": totum.from_arrow(T)}
    codes = set()
    for _ in range(5000):
        plan = bytearray(chance.choice(plans))
        for _ in range(chance.choice([1, 1, 1, 2, 5])):
            at = chance.randrange(len(plan))
            plan[at] = chance.choice([plan[at] ^ 1 << chance.randrange(8), chance.randrange(256)])
        try:
            totum.from_substrait(plan, tables).collect(threads=1)
            codes.add("answer")
        except totum.Error as error:
            codes.add(error.code)
    assert {"answer", "input", "unsupported", "argument_type", "unknown_column"} <= codes
    assert not {"memory", "io", "usage"} & codes
