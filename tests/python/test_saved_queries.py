"""Plans from random queries and from Substrait mean the same after they were stored in a state."""

import os
from random import Random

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
