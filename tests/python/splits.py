"""A scheduler that runs a split's tasks one after another, in this process."""

import struct

import pyarrow as pa

from totum import Table, _core
from totum._arguments import options
from totum._sources import arrow_frame


def bits(table):
    """A result's schema, and its rows in a fixed order with each float as its bytes."""
    table = pa.table(table)
    rows = zip(*[column.to_pylist() for column in table.columns], strict=True)
    spell = lambda cell: struct.pack("d", cell) if isinstance(cell, float) else cell  # noqa: E731
    return table.schema, sorted(repr([*map(spell, row)]) for row in rows)


def last_tasks(frame, parts, **settings):
    split = _core.split_new(options(**settings), frame._handle, frame._text)
    reports = ()
    while True:
        tasks, is_last = _core.split_next(split, parts, reports, frame._text)
        if is_last:
            return tasks
        reports = tuple(run(task, **settings) for task in tasks)


def run(task, **settings):
    return _core.task_run(options(**settings), task, None)


def finish(states):
    """The result, and all the warnings on the way."""
    merged = _core.merge(tuple(arrow_frame(Table(state)) for state in states))
    table = _core.collect(options(), merged, None)
    warned = {warning for each in (*states, table) for warning in _core.table_warnings(each)}
    return Table(table), warned


def by_tasks(frame, parts, **settings):
    return finish([run(task, **settings) for task in last_tasks(frame, parts, **settings)])
