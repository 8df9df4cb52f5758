"""One question, put in SQL, as a query block or through frames."""

import warnings
from contextlib import contextmanager

import pyarrow as pa
import pytest

import totum
from totum import _testing, functions

SURFACES = ["sql", "block", "frame"]


def has_cpu(level):
    try:
        totum.query("SELECT 1").collect(cpu=level)
    except totum.Error:
        return False
    return True


CPUS = ["scalar", *filter(has_cpu, ["avx2", "avx512", "neon"])]


def call(name, column, rules):
    arguments = [functions.col(column)] if column else []
    return getattr(functions, name)(*arguments, **rules)


def as_text(surface, items, clauses):
    items = ", ".join(items)
    if surface == "sql":
        return f"SELECT {items} FROM t {clauses}"
    return f"query {{ FROM t {clauses} SELECT {items} }}"


def summarise(surface, table, measures, keys=(), kept=None, **rules):
    """`measures` are (function, column or None); `kept` names a boolean column to filter by."""
    if surface == "frame":
        frame = totum.from_arrow(table)
        if kept:
            frame = frame.filter(functions.col(kept))
        measures = [call(name, column, rules) for name, column in measures]
        return frame.group_by(list(keys)).agg(measures) if keys else frame.agg(measures)
    dot = "." if surface == "block" else ""
    keys = [dot + key for key in keys]
    calls = [f"{name}({dot + column if column else ''})" for name, column in measures]
    where = f"WHERE {dot}{kept} " if kept else ""
    group_by = f"GROUP BY {', '.join(keys)}" if keys else ""
    return totum.query(as_text(surface, keys + calls, where + group_by), {"t": table}, **rules)


def project(surface, table, names, column, kept=None, **rules):
    """Each row-level function of `names` on `column`, under its own name."""
    if surface == "frame":
        frame = totum.from_arrow(table)
        if kept:
            frame = frame.filter(functions.col(kept))
        return frame.select([call(name, column, rules).alias(name) for name in names])
    dot = "." if surface == "block" else ""
    calls = [f"{name}({dot}{column}) AS {name}" for name in names]
    where = f"WHERE {dot}{kept}" if kept else ""
    return totum.query(as_text(surface, calls, where), {"t": table}, **rules)


@contextmanager
def warns(*codes):
    """The block must give these warnings, and no others."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", totum.TotumWarning)
        yield caught
    assert {getattr(warning.message, "code", warning.message) for warning in caught} == set(codes)


@contextmanager
def fails(code, *words):
    """The block must raise this error, with each of `words` in its message or its hint."""
    with pytest.raises(totum.Error) as caught:
        yield caught
    error = caught.value
    assert error.code == code, str(error)
    for word in words:
        assert word in f"{error} {error.hint}"


def refusal(call, *arguments, **keywords):
    """The error that the call must raise."""
    with pytest.raises(totum.Error) as caught:
        call(*arguments, **keywords)
    return caught.value


def run(frame, *codes, **settings):
    """The result as a pyarrow table, given with exactly the warnings of `codes`."""
    with warns(*codes):
        return pa.table(_testing.collect(frame, **settings))
