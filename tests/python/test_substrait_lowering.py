"""Lowered relations and aggregates mean the same on DataFusion, and when read back."""

import datetime
import itertools
import math
import struct
from decimal import Decimal

import pyarrow as pa
import pytest

import substrait_spec
import totum

pytest.importorskip("datafusion")
pytestmark = pytest.mark.filterwarnings("ignore::totum.TotumWarning")

NEGATIVE_NAN = struct.unpack("<d", struct.pack("<Q", 0xFFF8 << 48))[0]
INF, NAN = math.inf, math.nan
FLOATS = [[0.0, -0.0], [-0.0, 0.0], [-0.0], [0.0, 1.5], [-0.0, -1.5], [INF], [-INF], [INF, -INF]]
FLOATS += [[NAN], [NAN, NEGATIVE_NAN, 2.5, 2.5, 0.5], [NAN, INF]]
NINES = Decimal("9" * 36 + ".99")
DAY = datetime.datetime(2026, 1, 2, 3, 4, 5)

# For each type, the values of some groups.
GROUPS = {
    pa.float64(): FLOATS,
    pa.float32(): FLOATS,
    pa.int8(): [[127, 127, 2], [-128]],
    pa.int64(): [[2**63 - 1, 1, -2], [2**63 - 1, 1], [-(2**63), -1], [1, 1, 2]],
    pa.uint8(): [[255, 255, 1]],
    pa.uint64(): [[2**64 - 1, 0], [2**64 - 1, 1], [1, 1, 2]],
    pa.decimal128(4, 2): [[Decimal("99.99"), Decimal("99.99"), Decimal("0.01")]],
    pa.decimal128(38, 2): [[NINES] * 2, [NINES] * 4, [NINES, NINES, NINES.copy_negate()]],
    pa.null(): [],
    pa.bool_(): [[True, False], [True], [False]],
    pa.string(): [["b", "Ø", "", "b"]],
    pa.binary(): [[b"\xff", b"\0"]],
    pa.date32(): [[DAY.date(), datetime.date(1900, 1, 1)]],
    pa.date64(): [[DAY.date(), datetime.date(1900, 1, 1)]],
    pa.time32("s"): [[DAY.time(), datetime.time(1)]],
    pa.time64("us"): [[DAY.time(), datetime.time(1)]],
    pa.timestamp("ms"): [[DAY, DAY.replace(year=1950)]],
    pa.timestamp("us", "+02:00"): [[DAY, DAY.replace(year=1950)]],
    pa.duration("ms"): [[datetime.timedelta(1), datetime.timedelta(-2)]],
}


def table_of(kind):
    rows = [(g, v) for g, values in enumerate([[], *GROUPS[kind]]) for v in [*values, None]]
    keep = [i % 3 != 0 if i % 5 else None for i in range(len(rows))]
    groups, values = zip(*rows, strict=True)
    return pa.table({"g": groups, "v": pa.array(values, kind), "keep": pa.array(keep, pa.bool_())})


def cells(table):
    """As text, which tells the zeros apart; a rewritten average may differ in its last digit."""
    return [
        {name: f"{v:.14g}" if isinstance(v, float) else v for name, v in row.items()}
        for row in pa.table(table).to_pylist()
    ]


def agree(text, table, **rules):
    frame = totum.query(text, {"t": table}, **rules)
    expected = cells(frame.collect())
    assert cells(frame.collect(backend="datafusion")) == expected
    assert cells(totum.from_substrait(frame.to_substrait(), {"t": table}).collect()) == expected


def measures(kind):
    calls = ["count(v)", "count(DISTINCT v)", "min(v)", "max(v)", "min(DISTINCT v)", "count(*)"]
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        calls += ["sum(v)", "avg(v)"]
        if kind != pa.decimal128(38, 2):
            calls += ["sum(DISTINCT v)", "avg(DISTINCT v)"]
    return ", ".join(calls + [f"{call} FILTER (WHERE keep)" for call in calls])


@pytest.mark.parametrize("kind", GROUPS, ids=str)
def test_every_measure_of_every_type(kind):
    table = table_of(kind)
    agree(f"SELECT g, {measures(kind)} FROM t GROUP BY g ORDER BY g", table)
    agree(f"SELECT {measures(kind)} FROM t", table)
    agree(f"SELECT {measures(kind)} FROM t", table.slice(0, 0))


@pytest.mark.parametrize("kind", GROUPS, ids=str)
def test_keys_and_order_of_every_type(kind):
    table = table_of(kind)
    agree("SELECT v, count(*) FROM t GROUP BY v LIMIT 20", table)
    agree("SELECT v, g FROM t ORDER BY v DESC NULLS FIRST LIMIT 30 OFFSET 1", table)


@pytest.mark.parametrize(
    ("kind", "rules"),
    [
        (pa.float64(), {"nans": "include"}),
        (pa.int64(), {"overflow": "widen"}),
        (pa.uint64(), {"overflow": "widen"}),
        (pa.int8(), {"overflow": "error"}),
        (pa.decimal128(4, 2), {"overflow": "error"}),
    ],
    ids=str,
)
def test_other_rules(kind, rules):
    agree(f"SELECT g, {measures(kind)} FROM t GROUP BY g ORDER BY g", table_of(kind), **rules)


@pytest.mark.parametrize("kind", [pa.int64(), pa.uint64(), pa.decimal128(38, 2)], ids=str)
@pytest.mark.parametrize("call", ["sum(v)", "avg(v)"])
def test_overflow_as_an_error(kind, call):
    text = f"SELECT {call} FROM t GROUP BY g"
    with pytest.raises(totum.Error) as raised:
        totum.query(text, {"t": table_of(kind)}, overflow="error").collect(backend="datafusion")
    assert raised.value.code == "overflow"


@pytest.mark.parametrize(
    "text",
    [
        "SELECT count(*) FROM t",
        "SELECT 1 FROM t",
        "SELECT 1 FROM (SELECT count(*) FROM t)",
        "SELECT count(*) FROM (VALUES (1), (2))",
        "SELECT 'a' AS k, count(*) FROM t WHERE g > 99 GROUP BY k",
        "SELECT count(1), count(*), sum(1), min(NULL), max('a') FROM t",
        "SELECT g AS a, g AS b, min(g), count(DISTINCT g) FROM t GROUP BY a, b ORDER BY a",
        "SELECT DISTINCT v FROM t ORDER BY v DESC",
        "SELECT g, v FROM t OFFSET 3",
        "SELECT g FROM t LIMIT 0",
        "SELECT max(n) FROM (SELECT g, count(*) AS n FROM t GROUP BY g LIMIT 3)",
        "SELECT * FROM (SELECT g, v FROM t ORDER BY g DESC) WHERE g > 3",
        "SELECT * FROM (VALUES (1, 'a', NULL, [1, NULL]), (NULL, NULL, NULL, []))",
        "SELECT CAST(255 AS UTINYINT), CAST(18446744073709551615 AS UBIGINT), -0e0, -1.50",
    ],
)
def test_shapes(text):
    agree(text, table_of(pa.float64()))


@pytest.mark.parametrize(
    ("text", "values", "named"),
    [
        ("SELECT min(v) FROM t", pa.array([1], pa.decimal256(40, 0)), "decimal(40,0)"),
        ("SELECT sum(DISTINCT v) FROM t", pa.array([1], pa.decimal128(38, 0)), "38 digits"),
        ("SELECT count(v) FROM t", pa.array([{"a": 1}]), "struct"),
    ],
)
def test_what_has_no_form_is_named(text, values, named):
    with pytest.raises(totum.Error) as raised:
        totum.query(text, {"t": pa.table({"v": values})}).to_substrait()
    assert raised.value.code == "unsupported"
    assert named in str(raised.value)


def test_repeated_column_names_are_refused():
    table = pa.Table.from_arrays([pa.array([1]), pa.array([2])], ["a", "a"])
    with pytest.raises(totum.Error, match='two columns named "a"'):
        totum.from_arrow(table).to_substrait()


def test_the_deepest_plan_still_parses():
    frame = totum.from_arrow(pa.table({"v": [2.0, 1.0]}))
    for _ in range(60):
        deeper = frame.order_by("v").limit(5)
        try:
            deeper.to_substrait()
        except totum.Error as error:
            assert error.code == "limit"
            break
        frame = deeper
    else:
        pytest.fail("no limit was met")
    assert cells(frame.collect(backend="datafusion")) == [{"v": "1"}, {"v": "2"}]


def long_sum(rows, kind):
    """Every third term is subtracted, from a column that holds its negative."""
    signs = [-1 if i % 3 == 2 else 1 for i in range(len(rows[0]))]
    columns = {
        f"c{i}": pa.array([row[i] and sign * row[i] for row in rows], kind)
        for i, sign in enumerate(signs)
    }
    steps = "".join(f" {'+-'[sign < 0]} c{i}" for i, sign in enumerate(signs) if i)
    return f"c0{steps}", pa.table(columns)


def outcomes(text, table):
    """Run directly, on DataFusion and read back: the first column, or the error's code."""
    frame = totum.query(text, {"t": table})
    read_back = totum.from_substrait(frame.to_substrait(), {"t": table})
    for run in (frame.collect, lambda: frame.collect(backend="datafusion"), read_back.collect):
        try:
            yield pa.table(run())[0].to_pylist()
        except totum.Error as error:
            yield error.code


@pytest.mark.parametrize(
    ("kind", "count"),
    [(pa.int64(), 15), (pa.int64(), 200), (pa.int32(), 200), (pa.decimal128(18, 2), 200)],
    ids=str,
)
def test_a_long_sum_is_not_nesting(kind, count):
    rows = [[(-7) ** (i % 11) + i for i in range(count)], [1] * (count - 2) + [None, 1]]
    terms, table = long_sum(rows, kind)
    text = f"SELECT {terms} FROM t"
    assert list(outcomes(text, table)) == [[sum(rows[0]), None]] * 3
    assert not list(substrait_spec.faults(totum.query(text, {"t": table}).to_substrait()))


@pytest.mark.parametrize(
    ("kind", "most", "least"),
    [(pa.int64(), 2**63 - 1, -(2**63)), (pa.decimal128(38, 0), 10**38 - 1, 1 - 10**38)],
    ids=str,
)
@pytest.mark.parametrize("place", [1, 4, 8, 15])
def test_a_long_sum_overflows_where_a_running_total_does(kind, most, least, place):
    def run(first, *later):
        row = [first, *[0] * (place - 1), *later]
        terms, table = long_sum([row + [0] * (18 - len(row))], kind)
        return list(outcomes(f"SELECT {terms} FROM t", table))

    assert run(most - 1, 1, -2) == [[most - 2]] * 3
    assert run(least + 1, -1, 2) == [[least + 2]] * 3
    assert run(most, 1, -2) == run(least, -1, 2) == run(most, 1, None) == ["overflow"] * 3
    assert run(most, None, 1) == [[None]] * 3


def test_a_long_sum_does_not_fail_on_a_row_that_is_excluded():
    terms, table = long_sum([[2**62] * 20, [1] * 20], pa.int64())
    chosen = f"SELECT sum(CASE WHEN c0 = 1 THEN {terms} END) FROM t"
    assert list(outcomes(chosen, table)) == [[20]] * 3
    assert list(outcomes(f"SELECT c0 FROM t WHERE {terms} > 0 AND c0 = 1", table)) == [[1]] * 3


def test_a_sum_that_is_too_long_is_refused():
    frame = totum.query(f"SELECT v{' + v' * 1024} FROM t", {"t": pa.table({"v": [1]})})
    with pytest.raises(totum.Error, match="1024 terms at most") as raised:
        frame.to_substrait()
    assert raised.value.code == "limit"


MOMENTS = [
    "2024-01-31 23:59:59",
    "2024-02-29",
    "1969-12-31 23:59:59",
    "1900-03-31 12:00",
    "2023-12-31",
]
CLOCKS = [
    pa.date32(),
    pa.date64(),
    pa.timestamp("s"),
    pa.timestamp("ns"),
    pa.timestamp("us", "UTC"),
]


def pairs_of_moments(kind):
    moments = [datetime.datetime.fromisoformat(text) for text in MOMENTS]
    values = [m.date() if pa.types.is_date(kind) else m for m in moments] + [None]
    starts, ends = zip(*itertools.product(values, values), strict=True)
    return pa.table({"a": pa.array(starts, kind), "b": pa.array(ends, kind)})


@pytest.mark.parametrize("kind", CLOCKS, ids=str)
def test_date_diff_from_days_to_years(kind):
    calls = [f"date_diff('{unit}', a, b)" for unit in ("day", "week", "month", "quarter", "year")]
    calls += ["date_diff('day', DATE '1970-01-01', b)", "date_diff('month', a, b) > 1"]
    agree(f"SELECT {', '.join(calls)} FROM t", pairs_of_moments(kind))


@pytest.mark.parametrize("kind", CLOCKS, ids=str)
def test_constant_intervals(kind):
    intervals = ["0 DAY", "2 DAY", "3 WEEK", "49 HOUR", "1 MINUTE", "86401 SECOND"]
    if not getattr(kind, "tz", None):
        intervals += ["0 MONTH", "1 MONTH", "13 MONTH", "1 QUARTER", "1 YEAR", "100 YEAR"]
    items = [f"a {sign} INTERVAL {interval}" for interval in intervals for sign in "+-"]
    text = f"SELECT {', '.join(items)}, a + INTERVAL 1 WEEK = DATE '2024-03-07' FROM t"
    table = pairs_of_moments(kind)
    agree(text, table)
    assert not list(substrait_spec.faults(totum.query(text, {"t": table}).to_substrait()))


def test_an_interval_that_leaves_the_range_is_an_overflow():
    table = pairs_of_moments(pa.timestamp("ns"))
    for interval in ("300 YEAR", "100000 DAY"):
        assert list(outcomes(f"SELECT a + INTERVAL {interval} FROM t", table)) == ["overflow"] * 3
