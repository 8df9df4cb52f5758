"""The case files, lowered: run on DataFusion, read back, and held to the specification."""

import math
import re
import warnings
from pathlib import Path

import pyarrow as pa
import pytest

import substrait_spec
import totum
from case_files import read_cases, spelled

PAGE = Path(__file__).parents[2] / "docs" / "substrait.md"

# Plain float addition may lose more than the last digits of these: the rows that it then gives.
ROUNDED_AT_EACH_STEP = {
    "(1e100), (3e0), (-1e100)": [[repr(1e100 + 3 - 1e100)]],
    "(1, 1e308), (1, 1e308), (1, -1e308)": [
        ["1", repr(1e308 + 1e308 - 1e308), repr((1e308 + 1e308 - 1e308) / 3)],
        ["2", repr(1e308 + 1e308), repr((1e308 + 1e308) / 2)],
        ["3", repr(5e-324 + 5e-324), repr((5e-324 + 5e-324) / 2)],
    ],
}

pytestmark = pytest.mark.filterwarnings("ignore::totum.TotumWarning")


def lowering(case):
    try:
        return case.frame().to_substrait()
    except totum.Error as error:
        return error


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    """Each case, with its plan or else the error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", totum.TotumWarning)
        return [(case, lowering(case)) for case in read_cases(tmp_path_factory.mktemp("cases"))]


@pytest.fixture(scope="module")
def plans(lowered):
    return [(case, plan) for case, plan in lowered if isinstance(plan, bytes)]


@pytest.fixture(scope="module")
def refusals(lowered):
    """The cases that Totum would have started to run."""
    return [
        (case, error)
        for case, error in lowered
        if isinstance(error, totum.Error) and error.code != case.error
    ]


def section(heading):
    return PAGE.read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def report(faults):
    found = [f"{case.place}: {case.text.strip()}\n    {fault}" for case, fault in faults if fault]
    if found:
        pytest.fail(f"{len(found)} faults:\n" + "\n".join(found), pytrace=False)


def has_order(frame):
    """Groups have none until they are sorted."""
    step = re.search(r"^ *(aggregate|sort by|top \d+ by)\b", frame.explain(), re.MULTILINE)
    return not step or step[1] != "aggregate"


def declared(type_name):
    """Substrait has no null type."""
    return type_name.replace("null", "int64")


def is_near(found, expected, tolerance):
    if found == expected or not tolerance or "NULL" in (found, expected):
        return found == expected
    return float(found) != float(expected) and math.isclose(
        float(found), float(expected), rel_tol=tolerance
    )


def difference(case, table, inexact, tolerance, rows=None):
    """How a result is not the case's. `inexact` finds calls whose floats may be a little off."""
    frame = case.frame()
    if list(map(declared, table.schema.values())) != list(map(declared, frame.schema.values())):
        return f"expected {frame.schema}, found {table.schema}"
    names, *found = spelled(table)
    if " | ".join(names) != case.lines[0]:
        return f"expected the names {case.lines[0]}, found {names}"
    if rows is None:
        if [" | ".join(row) for row in found] == case.lines[1:]:
            return None
        rows = [line.split(" | ") for line in case.lines[1:]]
    if not has_order(frame):
        found, rows = sorted(found), sorted(rows)
    may_round = re.search(inexact, case.text, re.IGNORECASE)
    tolerances = [tolerance * bool(may_round and t == "float64") for t in table.schema.values()]
    agrees = len(found) == len(rows) and all(
        all(is_near(*cells) for cells in zip(ours, theirs, tolerances, strict=True))
        for ours, theirs in zip(found, rows, strict=True)
    )
    return None if agrees else f"expected {rows}\n    found    {found}"


def outcome(case, run, *comparison):
    try:
        table = run()
    except totum.Error as error:
        return None if error.code == case.error else str(error)[:400]
    if case.error:
        return f"expected the error {case.error}, found {spelled(table)}"
    return difference(case, table, *comparison)


def on_datafusion(case):
    def run():
        table = case.frame().collect(backend="datafusion")
        assert pa.schema(table.schema).types == pa.schema(case.frame().schema).types, case.place
        return table

    fault = outcome(case, run, "sum|avg|mean", 1e-14)
    rows = next((rows for part, rows in ROUNDED_AT_EACH_STEP.items() if part in case.text), None)
    return outcome(case, run, "sum|avg|mean", 0, rows) if fault and rows else fault


def own_functions(plan):
    """Those that the plan calls for want of any that another engine has."""
    return [name.decode() for name in re.findall(rb"totum_(\w+):", plan)]


def read_back(case, plan):
    def run():
        quoted = re.search(r"FROM\s+'([^']+)'", case.text)
        tables = {"input": quoted[1]} if quoted else case.tables
        return totum.from_substrait(plan, tables).collect()

    return outcome(case, run, "avg|mean", 2**-51)


def test_datafusion_gives_the_expected_answers(plans):
    report((case, on_datafusion(case)) for case, plan in plans if not own_functions(plan))


def test_the_page_lists_each_function_that_datafusion_refuses(plans):
    listed = section("Running on DataFusion")
    for case, plan in plans:
        if names := own_functions(plan):
            assert not case.place.startswith("core.slt")
            assert all(f"`{name}`" in listed for name in names), (case.place, names)
            with pytest.raises(totum.Error, match=f"means this ({'|'.join(names)})") as caught:
                case.frame().collect(backend="datafusion")
            assert caught.value.code == "unsupported"


def test_reading_back_gives_the_expected_answers(plans):
    report((case, read_back(case, plan)) for case, plan in plans)


def test_plans_follow_the_specification(plans):
    report((case, "; ".join(sorted(set(substrait_spec.faults(plan))))) for case, plan in plans)


def test_the_core_cases_lower_unless_they_need_more_than_38_digits(refusals):
    report(
        (case, error.message)
        for case, error in refusals
        if case.place.startswith("core.slt") and not re.search(r"\d{38}", case.text)
    )


def documented_reasons():
    """The words of each error, and a query that gets it."""
    return re.findall(r"^\| `(.+?)` \| `(.+?)` \|", section("What does not lower"), re.MULTILINE)


def test_the_page_lists_the_reason_for_each_case_that_does_not_lower(refusals):
    reasons = [words for words, _ in documented_reasons()]
    report(
        (case, str(error.message))
        for case, error in refusals
        if error.code != "unsupported" or not any(words in error.message for words in reasons)
    )


@pytest.mark.parametrize(("words", "example"), documented_reasons())
def test_each_listed_reason_is_real(words, example):
    frame = totum.query(example)
    frame.collect()
    with pytest.raises(totum.Error, match=re.escape(words)) as caught:
        frame.to_substrait()
    assert caught.value.code == "unsupported"
