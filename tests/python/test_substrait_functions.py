"""Functions and casts in Substrait plans: the standard's cases, options, and Totum's rewrites."""

import os
import random
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from math import inf, nan, trunc
from pathlib import Path

import pyarrow as pa
import pytest

import totum

proto = pytest.importorskip("substrait.proto")
datafusion = pytest.importorskip("datafusion")

DATA = os.environ.get("TOTUM_PUBLIC_DATA")
SIGNED = {"i8": pa.int8(), "i16": pa.int16(), "i32": pa.int32(), "i64": pa.int64()}
UNSIGNED = {"u8": pa.uint8(), "u16": pa.uint16(), "u32": pa.uint32(), "u64": pa.uint64()}
TYPES = {**SIGNED, **UNSIGNED, "fp32": pa.float32(), "fp64": pa.float64(), "string": pa.string()}
TIMES = {
    "date": ({"date": {}}, pa.date32()),
    "pt": ({"precision_time": {"precision": 6}}, pa.time64("us")),
    "pts": ({"precision_timestamp": {"precision": 6}}, pa.timestamp("us")),
    "ptstz": ({"precision_timestamp_tz": {"precision": 6}}, pa.timestamp("us", "+05:00")),
}
STANDARD = "extension:io.substrait:"


def types_of(name):
    """In Substrait and in Arrow."""
    name = name.replace("?", "").removeprefix("u!")
    if digits := re.fullmatch(r"dec<(\d+), ?(\d+)>", name):
        precision, scale = map(int, digits.groups())
        return {"decimal": {"precision": precision, "scale": scale}}, pa.decimal128(
            precision, scale
        )
    if name in TIMES:
        return TIMES[name]
    if name in UNSIGNED:
        return {"user_defined": {"type_reference": list(UNSIGNED).index(name) + 1}}, TYPES[name]
    return {name: {}}, TYPES[name]


def run(urn, name, columns, result, options, aggregate=False, before=(), after=()):
    """One call, over columns that are each a type's name and values, between other arguments."""
    names = [f"c{i}" for i in range(len(columns))]
    types = [types_of(kind) for kind, _ in columns]
    fields = [{"direct_reference": {"struct_field": {"field": i}}} for i in range(len(columns))]
    selections = [{"value": {"selection": {**f, "root_reference": {}}}} for f in fields]
    call = {
        "function_reference": 1,
        "arguments": [*before, *selections, *after],
        "options": [{"name": key, "preference": value.split()} for key, value in options.items()],
        "output_type": types_of(result)[0],
    }
    schema = {"names": names, "struct": {"types": [wire for wire, _ in types]}}
    step = {"input": {"read": {"base_schema": schema, "named_table": {"names": ["t"]}}}}
    if aggregate:
        relation = {"aggregate": {**step, "measures": [{"measure": {**call, "phase": 3}}]}}
    else:
        common = {"emit": {"output_mapping": [len(columns)]}}
        relation = {
            "project": {**step, "common": common, "expressions": [{"scalar_function": call}]}
        }
    function = {"extension_urn_reference": 1, "function_anchor": 1, "name": name}
    unsigned = [
        {"extension_type": {"extension_urn_reference": 2, "type_anchor": i, "name": kind}}
        for i, kind in enumerate(UNSIGNED, 1)
    ]
    plan = proto.Plan(
        extension_urns=[
            {"extension_urn_anchor": 1, "urn": urn},
            {"extension_urn_anchor": 2, "urn": STANDARD + "unsigned_integers"},
        ],
        extensions=[{"extension_function": function}, *unsigned],
        relations=[{"root": {"input": relation, "names": ["x"]}}],
    )
    arrays = [pa.array(values, types_of(kind)[1]) for kind, values in columns]
    frame = totum.from_substrait(plan.SerializeToString(), {"t": pa.table(arrays, names)})
    found = pa.table(frame.collect())["x"]
    assert found.type == types_of(result)[1]
    return found.to_pylist()


def public_cases():
    for path in sorted(Path(DATA, "substrait").rglob("*.test")) if DATA else []:
        text = path.read_text()
        urn = re.search(r"SUBSTRAIT_INCLUDE: (\S+)", text)[1]
        for number, line in enumerate(text.splitlines(), 1):
            if line and not line.startswith("#"):
                yield pytest.param(urn, line, id=f"{path.parent.name}/{path.name}:{number}")


def value_of(text, kind):
    text = text.strip("() '")
    if text.lower() == "null":
        return None
    return (Decimal if kind.startswith("dec") else float if kind.startswith("fp") else int)(text)


@pytest.mark.skipif(not DATA, reason="TOTUM_PUBLIC_DATA is not set")
@pytest.mark.parametrize(("urn", "line"), list(public_cases()))
def test_the_standards_cases(urn, line):
    shape = r"(\w+)\(\((.*)\)::(.+?)\)(?: \[(\w+):(\w+)\])? = (.+)"
    name, cells, kind, option, setting, expected = re.fullmatch(shape, line).groups()
    columns = [(kind, [value_of(cell, kind) for cell in cells.split(",") if cell])]
    options = {option: setting} if option else {}
    if expected == "<!ERROR>":
        with pytest.raises(totum.Error) as caught:
            run(urn, name, columns, kind, options, aggregate=True)
        assert caught.value.code == "overflow"
    else:
        value, result = expected.split("::")
        assert run(urn, name, columns, result, options, aggregate=True) == [value_of(value, result)]


def arithmetic(name, kind, pairs, **options):
    columns = [(kind, list(values)) for values in zip(*pairs, strict=True)]
    return run(STANDARD + "functions_arithmetic", name, columns, kind, options)


def test_integer_division_truncates_exactly():
    values = [1, -1, 2, 3, -7, 10**9 + 7, 2**53 + 1, -(3**39), 2**63 - 1, 1 - 2**63]
    pairs = [(a, b) for a in values for b in values]
    expected = [abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) for a, b in pairs]
    assert arithmetic("divide", "i64", pairs) == expected
    assert arithmetic("modulus", "i64", pairs, division_type="FLOOR") == [a % b for a, b in pairs]


def test_decimal_division_is_exact_and_cut_towards_zero():
    chance = random.Random(9)

    def draw(digits):
        return chance.choice([1, -1]) * chance.randrange(1, 10**digits)

    for result, scale in (("dec<38,6>", 6), ("dec<38,0>", 0), ("dec<38,30>", 30)):
        sizes = [(a, b) for a in range(1, 39) for b in range(1, 39) if a - b + scale < 34]
        pairs = [(draw(a), draw(b) | 1) for a, b in sizes]
        exact = [trunc(Fraction(a * 10 ** (scale + 1), b)) for a, b in pairs]
        cases = [(a, b, q) for (a, b), q in zip(pairs, exact, strict=True) if abs(q) < 10**38]
        columns = [
            ("dec<38,2>", [Decimal(f"{a}e-2") for a, _, _ in cases]),
            ("dec<38,3>", [Decimal(f"{b}e-3") for _, b, _ in cases]),
        ]
        found = run(STANDARD + "functions_arithmetic_decimal", "divide", columns, result, {})
        assert found == [Decimal(f"{q}e-{scale}") for _, _, q in cases]


def test_a_product_gives_up_places_to_stay_within_38_digits():
    columns = [("dec<38,4>", [Decimal("1.0001")]), ("dec<38,4>", [Decimal("2.0001")])]
    found = run(STANDARD + "functions_arithmetic_decimal", "multiply", columns, "dec<38,6>", {})
    assert found == [Decimal("2.0003")]


MOMENTS = [datetime(1969, 12, 25, 23, 59, 59, 5) + n * timedelta(31, 3661) for n in range(14)]


def extract(choices, kind, values, zone=None):
    return run(
        STANDARD + "functions_datetime",
        "extract",
        [(kind, values)],
        "i64",
        {},
        before=[{"enum": choice} for choice in choices.split()],
        after=[{"value": {"literal": {"string": zone}}}] if zone else [],
    )


@pytest.mark.parametrize(
    ("choices", "part"),
    [
        ("YEAR", lambda m: m.year),
        ("QUARTER ONE", lambda m: (m.month + 2) // 3),
        ("QUARTER ZERO", lambda m: (m.month - 1) // 3),
        ("MONTH ONE", lambda m: m.month),
        ("MONTH ZERO", lambda m: m.month - 1),
        ("MONTH", lambda m: m.month),
        ("DAY ONE", lambda m: m.day),
        ("DAY ZERO", lambda m: m.day - 1),
        ("SUNDAY_DAY_OF_WEEK ONE", lambda m: m.isoweekday() % 7 + 1),
        ("SUNDAY_DAY_OF_WEEK ZERO", lambda m: m.isoweekday() % 7),
        ("HOUR", lambda m: m.hour),
        ("MINUTE", lambda m: m.minute),
        ("SECOND", lambda m: m.second),
    ],
)
def test_extract(choices, part):
    expected = [*map(part, MOMENTS), None]
    assert extract(choices, "pts", [*MOMENTS, None]) == expected
    # The zone that counts is the call's, not the column's.
    assert extract(choices, "ptstz", [*MOMENTS, None], "UTC") == expected
    kind, cut = (
        ("pt", datetime.time) if choices in "HOUR MINUTE SECOND" else ("date", datetime.date)
    )
    assert extract(choices, kind, [*map(cut, MOMENTS), None]) == expected


@pytest.mark.parametrize(
    ("choices", "zone", "words"),
    [
        ("ISO_YEAR", None, "this component"),
        ("YEAR ZERO", None, "these arguments"),
        ("MONTH TWO", None, "these arguments"),
        ("HOUR", "Asia/Tokyo", "other than UTC"),
    ],
)
def test_what_extract_lacks_is_refused(choices, zone, words):
    with pytest.raises(totum.Error, match=words):
        extract(choices, "ptstz", MOMENTS, zone)


def test_trim_takes_only_spaces():
    texts = [("string", [" \u00a0a\t "])]
    assert run(STANDARD + "functions_string", "trim", texts, "string", {}) == ["\u00a0a\t"]


def test_options_are_honoured():
    assert arithmetic("divide", "i32", [(1, 0)], on_division_by_zero="NULL") == [None]
    assert arithmetic("divide", "i32", [(None, 0), (7, 2)], on_division_by_zero="ERROR") == [
        None,
        3,
    ]
    zeros = [(1, 0.0), (1, -0.0), (1, 4)]
    assert arithmetic("divide", "fp64", zeros, on_division_by_zero="LIMIT") == [inf, -inf, 0.25]
    assert arithmetic("add", "i8", [(100, 27)], overflow="SATURATE ERROR") == [127]
    texts = [("string", ["Ab"]), ("string", ["a_"])]
    start = [("string", ["abcd"]), ("i32", [-1]), ("i32", [3])]
    urn = STANDARD + "functions_string"
    assert run(urn, "substring", start, "string", {"negative_start": "WRAP_FROM_END"}) == ["d"]
    assert run(urn, "substring", start, "string", {"negative_start": "LEFT_OF_BEGINNING"}) == ["a"]
    with pytest.raises(totum.Error, match="CASE_INSENSITIVE"):
        run(urn, "starts_with", texts, "string", {"case_sensitivity": "CASE_INSENSITIVE"})


@pytest.mark.parametrize(
    ("name", "pair", "options", "words"),
    [
        ("add", (100, 28), {"overflow": "ERROR"}, "out of range"),
        ("add", (1, 1), {"overflow": "SATURATE"}, "overflow = SATURATE"),
        ("add", (1, 1), {"colour": "RED"}, "colour = RED"),
        ("divide", (1, 0), {"on_division_by_zero": "ERROR"}, "division by zero"),
        ("shift_left", (1, 1), {}, "shift_left is not supported"),
    ],
)
def test_what_is_not_honoured_fails(name, pair, options, words):
    with pytest.raises(totum.Error, match=words):
        arithmetic(name, "i8", [pair], **options)


def test_a_function_of_an_unknown_file_is_refused():
    with pytest.raises(totum.Error, match="extension:example:other"):
        run("extension:example:other", "abs", [("i64", [1])], "i64", {})


def decimals(texts, precision, scale):
    return pa.array([*map(Decimal, texts.split()), None], pa.decimal128(precision, scale))


EDGES = pa.table(
    {
        "i": [2**63 - 1, -7, 0, 300, None],
        "u": pa.array([2**64 - 1, 1, 0, 300, None], pa.uint64()),
        "f": [-nan, -0.0, 0.0, inf, None],
        "g": [2.5, -0.5, 0.49999999999999994, 0.0, None],
        "d": decimals("2.50 -0.45 99.99 0", 4, 2),
        "w": decimals("9007199254740993.001 -1234567890123456.789 0.5 0", 30, 3),
        "s": ["\u0130\u00dfA\u03a3", " 12 ", "a\\b", "", None],
        "t": [date(2024, 1, 31), date(1969, 12, 31), date(1, 1, 1), date(9999, 1, 1), None],
        "m": [datetime(2024, 1, 31, 1, 2, 3), datetime(1969, 12, 31, 23, 59, 59, 5), *[None] * 3],
    }
)


def cells(table):
    return [[repr(value) for value in column.to_pylist()] for column in pa.table(table).columns]


@pytest.mark.parametrize(
    "items",
    [
        "i - 1, -i, abs(i), i % -7, 5 % i, u + i, u * 2, u % i, -u, u > i, i / g, g / f, g % f",
        "d * d, d + i, d % d, w * 2 / 3, w * d - d, d < w, d = 2.5, -d, i > 0.5",
        "f = 0, f < 0, 1 < f, f >= g, f = -f, f != g, f IN (0, 1, 2, 3), is_nan(f), is_nan(d)",
        "f IN ('nan'::DOUBLE, 1), nullif(f, 0), f::BOOLEAN, d::BOOLEAN, (i > 0)::DECIMAL(3,1)",
        "g::INT, d::INT, w::BIGINT, w::DOUBLE, d::REAL, TRY_CAST(f AS INT), d::TEXT, t::TEXT",
        "ceil(g), t + INTERVAL 2 DAY",
        "TRY_CAST(i AS TINYINT) > 5, d::DECIMAL(4,0) = 3, TRY_CAST(w AS DECIMAL(5,1)), d::INT = 3",
        "round(g), round(d, 1), round(d, -1), round(u, -1), floor(d), ceil(d), ceil(d) = 3",
        "lower(s), s LIKE 'a\\b', s LIKE s, s ILIKE 'I%', trim(s), length(s), substring(s, 2, 2)",
        "year(t), dayofweek(t), second(m), date_trunc('week', m), date_trunc('y', m::DATE), t + 1",
        "m::DATE, m::DATE = DATE '2024-01-31', t::TIMESTAMP, t - m::DATE, t < m",
    ],
)
def test_rewrites_keep_the_meaning(items):
    frame = totum.query(f"SELECT {items} FROM t", tables={"t": EDGES})
    expected = cells(frame.collect())
    assert cells(frame.collect(backend="datafusion")) == expected
    assert cells(totum.from_substrait(frame.to_substrait(), {"t": EDGES}).collect()) == expected


def test_a_decimal_of_39_digits_fails_on_datafusion():
    table = pa.table({"w": decimals(str(6 * 10**37), 38, 0)})
    with pytest.raises(totum.Error) as caught:
        totum.query("SELECT w + w FROM t", tables={"t": table}).collect(backend="datafusion")
    assert caught.value.code == "overflow"


def on_datafusion(sql, table, optimised=True):
    """Its frame, and its plan."""
    session = datafusion.SessionContext()
    session.from_arrow(table, "t")
    frame = session.sql(sql)
    logical = frame.optimized_logical_plan() if optimised else frame.logical_plan()
    producer = pytest.importorskip("datafusion.substrait").Producer
    return frame, producer.to_substrait_plan(logical, session).encode()


@pytest.mark.parametrize(
    "items",
    [
        "i / 2, i % 4, 1.0 / g, CAST(g AS INT), CAST(d AS BIGINT), i IS DISTINCT FROM 0",
        "substr(s, 0, 3), substr(s, -1), starts_with(s, 'a'), ends_with(s, ''), length(s), trim(s)",
        "extract(month FROM t), t + INTERVAL '1 month', (i > 0) IS NOT TRUE, s ILIKE 'A%'",
        "g % 0, d / 7, w / 7, -w / 3, d / (d + 1), trim(replace(s, '2', '\u00a0'))",
    ],
)
def test_datafusions_plans_keep_its_meaning(items):
    named = ", ".join(f"{item} AS c{n}" for n, item in enumerate(re.split(r", (?![^(]*\))", items)))
    frame, plan = on_datafusion(f"SELECT {named} FROM t", EDGES)
    assert cells(totum.from_substrait(plan, {"t": EDGES}).collect()) == cells(frame)


@pytest.mark.parametrize("item", ["5 / i", "5 % i", "1 / d", "5 % d"])
def test_a_zero_divisor_fails_as_on_datafusion(item):
    frame, plan = on_datafusion(f"SELECT {item} FROM t", EDGES)
    with pytest.raises(Exception, match="Divide by zero"):
        frame.collect()
    with pytest.raises(totum.Error, match="division by zero"):
        totum.from_substrait(plan, {"t": EDGES}).collect()


def zoned(zone):
    return pa.table({"z": pa.array(MOMENTS, pa.timestamp("us", zone))})


@pytest.mark.parametrize(
    "item",
    [
        "extract(hour FROM z)",
        "z::DATE",
        "date_trunc('day', z)",
        "z + INTERVAL '1 month'",
        "z > '1969-12-26 03:00:00'",
        "z IN ('1969-12-25 23:59:59.000005', '2000-01-01')",
        "CASE z WHEN '1969-12-25 23:59:59.000005' THEN 1 END",
    ],
)
def test_datafusions_local_time_is_never_taken_for_utc(item):
    sql = f"SELECT {item} FROM t"
    frame, plan = on_datafusion(sql, zoned("UTC"), optimised=False)
    assert cells(totum.from_substrait(plan, {"t": zoned("UTC")}).collect()) == cells(frame)
    for zone in ("+05:00", "America/New_York"):
        _, plan = on_datafusion(sql, zoned(zone), optimised=False)
        with pytest.raises(totum.Error, match="local time but names no zone"):
            totum.from_substrait(plan, {"t": zoned(zone)}).collect()


def test_datafusions_instants_need_no_zone():
    table = zoned("+05:00")
    frame, plan = on_datafusion("SELECT min(z) FROM t WHERE z > '1969-12-26 03:00:00'", table)
    assert totum.from_substrait(plan, {"t": table}).collect().to_pylist() == frame.to_pylist()
