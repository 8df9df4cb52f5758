"""Plans from random queries and from Substrait mean the same after they were stored in a state."""

import os
from random import Random

import pyarrow as pa
import pytest

import totum
from case_files import read_cases
from random_queries import Generator
from random_tables import random_table

QUERIES = int(os.environ.get("TOTUM_RANDOM_QUERIES", 150))
pytestmark = pytest.mark.filterwarnings("ignore::totum.TotumWarning")


def spelled(table):
    return dict(table.schema), sorted(map(repr, table.to_pylist()))


def unless_unsupported(call):
    try:
        return call()
    except totum.Error as error:
        assert error.code == "unsupported", error
        return None


def test_random_queries_merge_from_two_halves():
    cut = 0
    for number in range(QUERIES):
        random = Random(f"saved {number}")
        if number % 30 == 0:
            table, _ = random_table(random)
            whole = totum.from_arrow(table)
            half = len(whole.collect()) // 2
            halves = [whole.limit(half).collect(), whole.limit(None, offset=half).collect()]
        nans = random.choice(["skip", "include"])
        text = Generator(random, nans, set()).select().ours
        frames = [totum.query(text, {"t": rows}, nans=nans) for rows in (table, *halves)]
        parts = frames[:1] if "(VALUES" in text else frames[1:]
        states = [unless_unsupported(frame.partial) for frame in parts]
        if None not in states:
            assert spelled(totum.merge(states)) == spelled(frames[0].collect()), text
            cut += 1
    assert cut > QUERIES // 4


def test_substrait_plans_of_the_cases_merge(tmp_path):
    cut = 0
    for case in read_cases(tmp_path):
        if case.error or "FROM '" in case.text:  # a plan can read no path
            continue
        if not (plan := unless_unsupported(case.frame().to_substrait)):
            continue
        frame = totum.from_substrait(plan, case.tables, overflow=case.rules.get("overflow", "null"))
        if (state := unless_unsupported(frame.partial)) is not None:
            assert totum.merge(state).schema == frame.schema, case.place
            merged, plain = totum.merge(state).to_text("csv"), frame.collect().to_text("csv")
            assert sorted(merged.splitlines()) == sorted(plain.splitlines()), case.place
            cut += 1
    assert cut > 60


def state_of_namesakes(query, *columns):
    table = pa.table(list(columns), names=["x"] * len(columns))
    return totum.query(query, {"t": table}).partial()


def test_columns_of_one_name_stay_apart():
    query = "SELECT sum(a) AS a, sum(b) AS b, min(c) AS c FROM t AS u(a, b, c)"
    states = [
        state_of_namesakes(query, [1, 2], [10, 20], ["q", "r"]),
        state_of_namesakes(query, pa.array([4], pa.int8()), [40], ["p"]),
    ]
    assert totum.merge(states).to_pylist() == [{"a": 7, "b": 70, "c": "p"}]


@pytest.mark.parametrize("other", ["min(b)", "min(DISTINCT a)"])
def test_measures_that_only_look_alike_do_not_merge(other):
    states = [
        state_of_namesakes(f"SELECT {measure} AS m FROM t AS u(a, b)", [-0.0], [1.0])
        for measure in ["min(a)", other]
    ]
    with pytest.raises(totum.Error, match="their measures differ"):
        totum.merge(states)
