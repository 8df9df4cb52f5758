"""What Dask's workers run.

Each function depends on its arguments alone, so running one again changes no total. A coded error
is a value that is passed on, so that the client can raise the one that a local run would.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa
from distributed import get_worker

from totum import _core
from totum._arguments import options
from totum._errors import Error
from totum._sources import ArrowStream, arrow_frame

# Of a worker's memory. Dask starts to move its own data to disk at 60%.
_MEMORY_SHARE = 0.5


class Allowance(NamedTuple):
    """What each task of a round may use."""

    threads: int  # more than 1 where there are too few tasks to keep the cluster busy
    statistics: bool

    def options(self) -> _core.Options:
        worker = get_worker()
        threads = min(self.threads, worker.state.nthreads)
        limit = worker.memory_manager.memory_limit or 0
        return options(
            threads=threads,
            memory_limit=int(limit * _MEMORY_SHARE * threads / worker.state.nthreads) or None,
            statistics=self.statistics,
            temp_dir=worker.local_directory,
        )


class State(NamedTuple):
    """A state on its way: an Arrow IPC stream, and the warnings of the run that made it."""

    stream: bytes
    warnings: list[tuple[str, str]]


class Summary(NamedTuple):
    """What the client learns of a state that stays on its worker."""

    size: int
    warnings: list[tuple[str, str]]


def _state_of(table: _core.Table) -> State:
    return State(bytes(_core.table_bytes(table, "arrow")), _core.table_warnings(table))


def merged_frame(states: Sequence[ArrowStream]) -> _core.Frame:
    return _core.merge(tuple(arrow_frame(state) for state in states))


def _merged(settings: _core.Options, states: Sequence[State]) -> _core.Table:
    frame = merged_frame([read_stream(state.stream) for state in states])
    return _core.partial(settings, frame, None)


def read_stream(stream: bytes) -> Any:
    return pa.ipc.open_stream(stream).read_all()


def run(allowance: Allowance, task: bytes, partition: Any = None) -> bytes | State | Error:
    """A task of the library's gives a report or a state."""
    if isinstance(partition, Error):
        return partition
    try:
        rows = None if partition is None else arrow_frame(partition)
        outcome = _core.task_run(allowance.options(), task, rows)
        return outcome if isinstance(outcome, bytes) else _state_of(outcome)
    except Error as error:
        return error


def summarise(state: State | Error) -> Summary | Error:
    return state if isinstance(state, Error) else Summary(len(state.stream), state.warnings)


def merge(allowance: Allowance, states: list[State | Error]) -> State | Error:
    sound = []
    for state in states:
        if isinstance(state, Error):
            return state
        sound.append(state)
    try:
        return sound[0] if len(sound) == 1 else _state_of(_merged(allowance.options(), sound))
    except Error as error:
        return error


def shard(
    allowance: Allowance, count: int, state: State | Error, wanted: range
) -> list[State] | Error:
    """Those wanted of a state's `count` shards. The others are known to be empty."""
    if isinstance(state, Error):
        return state
    try:
        settings = allowance.options()
        shards = _core.state_shards(settings, _merged(settings, [state]), count)
        return [_state_of(shards[index]) for index in wanted]
    except Error as error:
        return error


def pick(index: int, shards: list[State] | Error) -> State | Error:
    return shards if isinstance(shards, Error) else shards[index]
