"""Running a frame on a Dask cluster. This needs the extra: pip install 'totum[dask]'."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar

from totum import _core
from totum._arguments import options, temp_folder
from totum._errors import Error, TotumWarning, export_failure, type_name
from totum._frame import Frame, Path
from totum._sources import ArrowStream, History
from totum._table import Table

try:
    import pyarrow as pa
    from dask import delayed
    from distributed import Client, Future, as_completed

    from totum import _dask_tasks as tasks
    from totum._dask_frames import Partitions, arrow_partition
except ImportError as cause:
    raise Error(
        "unsupported",
        f"totum.dask needs a package that cannot be imported: {cause}",
        "install the extra: pip install 'totum[dask]'",
    ) from cause

__all__ = ["collect"]

_Value = TypeVar("_Value")

_PARTS_PER_THREAD = 4  # so that a slow part holds up little
_FAN = 8  # the most states that one task merges, and the most shards that it cuts one into
_MOST_MERGED_BYTES = 64 << 20  # where a task would merge more, the states are sharded first
_MOST_SHARDS = 4096
_LEAST_SLICE_ROWS = 4096
_MOST_HELD_BYTES = 4 << 20  # of the last shards, on the client; more go to a temporary file


def collect(
    frame: Frame,
    client: Client,
    *,
    threads: int | None = None,
    memory_limit: int | str | None = None,
    statistics: bool = True,
    temp_dir: Path | None = None,
) -> Table:
    """Run a frame that aggregates on a cluster, and give what `frame.collect()` would.

    The workers must see the frame's files at the same paths. The keywords are those of
    `Frame.collect`. All but `statistics` concern only the finish, which runs in this process.
    """
    if not isinstance(frame, Frame):
        message = f"collect() takes a totum.Frame, but got {type_name(frame)}"
        raise Error("argument_type", message, "totum.from_arrow() makes one of a Dask dataframe")
    if not isinstance(client, Client):
        message = f"collect() takes a distributed.Client, but got {type_name(client)}"
        raise Error("argument_type", message, "give Client(cluster), or Client(address)")
    if client.asynchronous:
        raise Error("usage", "collect() waits for its result, so its client cannot be asynchronous")
    folder = temp_folder(temp_dir)
    settings = options(
        threads=threads, memory_limit=memory_limit, statistics=statistics, temp_dir=folder
    )
    job = _Job(client, statistics)
    try:
        job.make_states(frame, settings)
        job.merge_states()
        with SpooledTemporaryFile(_MOST_HELD_BYTES, dir=folder) as spool:
            table = _core.collect(settings, tasks.merged_frame(job.fetch(spool)), None)
    finally:
        job.release()
    for code, report in dict.fromkeys(job.warnings + _core.table_warnings(table)):
        warnings.warn(TotumWarning(code, report.rstrip("\n")), stacklevel=2)
    return Table(table)


def _checked(outcome: _Value | Error) -> _Value:
    if not isinstance(outcome, Error):
        return outcome
    if outcome.code == "memory":  # the caller's own limit is not the one at fault
        hint = "give the workers more memory, or fewer threads"
        raise Error("memory", f"on a worker, {outcome.message}", hint)
    raise outcome


class _Job:
    """The futures of one collect. Each state is an input of just one task that counts it."""

    def __init__(self, client: Client, statistics: bool) -> None:
        self.warnings: list[tuple[str, str]] = []
        self._client = client
        self._statistics = statistics
        self._threads = max(sum(client.nthreads().values()), 1)
        self._started: list[Future[Any]] = []  # in this round
        self._partitions: list[Future[Any]] = []
        self._shards: list[list[Future[Any]]] = []  # the states of each run of hashes

    def release(self) -> None:
        """Stops what still runs, and frees the workers' memory, whatever a traceback holds."""
        for future in chain(self._started, self._partitions, *self._shards):
            future.release()

    def _allowance(self, task_count: int) -> tasks.Allowance:
        return tasks.Allowance(max(self._threads // task_count, 1), self._statistics)

    def _map(self, task: partial[Any], *arguments: Iterable[Any]) -> list[Future[Any]]:
        lists = [list(items) for items in arguments]
        futures = self._client.map(task, *lists, key=f"totum-{task.func.__name__}", pure=False)
        self._started += futures
        return list(futures)

    def _gather(self, futures: list[Future[Any]]) -> list[Any]:
        """In order, so that the first part's error is the one raised, and without the rest."""
        outcomes: list[Any] = []
        for start in range(0, len(futures), self._threads):
            outcomes += map(_checked, self._client.gather(futures[start : start + self._threads]))
        return outcomes

    def make_states(self, frame: Frame, settings: _core.Options) -> None:
        split = _core.split_new(settings, frame._handle, frame._text)
        parts = self._threads * _PARTS_PER_THREAD
        opener = _core.split_opener(split)
        if isinstance(opener, Partitions):
            pieces = map(delayed(arrow_partition), opener.dataframe.to_delayed())
            self._partitions = self._client.compute(list(pieces))
        elif opener:
            self._partitions = self._map(partial(tasks.read_stream), _slices(opener, parts))
        reports: list[bytes] = []
        while True:
            count = len(self._partitions) or parts
            work, is_last = _core.split_next(split, count, tuple(reports), frame._text)
            run = partial(tasks.run, self._allowance(len(work)))
            futures = self._map(run, work, self._partitions or [None] * len(work))
            if is_last:
                break
            reports = self._gather(futures)
        self._shards = [futures]
        self._partitions = []

    def merge_states(self) -> None:
        """Goes up the tree a level at a time, until each shard is one state."""
        while True:
            self._started = []  # Dask frees a state once its last user has run
            summaries = self._gather(self._map(partial(tasks.summarise), chain(*self._shards)))
            self.warnings += [warning for summary in summaries for warning in summary.warnings]
            each = len(self._shards[0])
            if each == 1:
                return
            merged_bytes = max(summary.size for summary in summaries) * min(each, _FAN)
            ways = min(-(-merged_bytes // _MOST_MERGED_BYTES), _FAN)
            ways = min(ways, _MOST_SHARDS // len(self._shards))
            if ways > 1:
                self._shuffle(ways)
            self._merge_level()

    def _shuffle(self, ways: int) -> None:
        """Cuts each shard into so many finer ones."""
        each = len(self._shards[0])
        count = len(self._shards) * ways
        wanted = [
            range(first, first + ways) for first in range(0, count, ways) for _ in range(each)
        ]
        shard = partial(tasks.shard, self._allowance(len(wanted)), count)
        cuts = self._map(shard, chain(*self._shards), wanted)
        picks = [self._map(partial(tasks.pick, way), cuts) for way in range(ways)]
        self._shards = [
            picks[way][first : first + each]
            for first in range(0, len(cuts), each)
            for way in range(ways)
        ]

    def _merge_level(self) -> None:
        starts = range(0, len(self._shards[0]), _FAN)
        groups = [states[start : start + _FAN] for states in self._shards for start in starts]
        merged = self._map(partial(tasks.merge, self._allowance(len(groups))), groups)
        each = len(starts)
        self._shards = [merged[first : first + each] for first in range(0, len(merged), each)]

    def fetch(self, spool: IO[bytes]) -> list[ArrowStream]:
        """Takes the shards as they come, with only one in memory."""
        file = pa.PythonFile(spool, mode="r")
        shards: list[ArrowStream] = []
        for future in as_completed(chain(*self._shards)):
            stream = _checked(future.result()).stream
            try:
                shards.append(_Spooled(file, spool.tell(), len(stream)))
                spool.write(stream)
                spool.flush()
            except OSError as cause:
                message = f"cannot write a temporary file: {cause.strerror}"
                raise Error("io", message, "give temp_dir= a folder with room") from cause
        return shards


class _Spooled:
    """A state that is a stretch of a file."""

    def __init__(self, file: Any, start: int, length: int) -> None:
        self._file = file
        self._stretch = start, length

    def __len__(self) -> int:
        """Having a length says that it can be read again."""
        return self._stretch[1]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.ipc.open_stream(self._file.get_stream(*self._stretch)).__arrow_c_stream__()


class _Opened:
    """A stream's capsule, as pyarrow takes it."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def _obey(refusal: str | None) -> None:
    if refusal:
        raise Error("input", refusal)


def _slices(opener: Callable[[], tuple[object, History | None]], most: int) -> list[bytes]:
    """A table of this process as IPC streams, since a pickled slice has all the table's buffers."""
    capsule, history = opener()
    _obey(history.start(0) if history else None)
    reader = pa.RecordBatchReader.from_stream(_Opened(capsule))
    try:
        table = reader.read_all()
    except (pa.ArrowException, OSError) as cause:
        raise export_failure(reader, cause) from cause
    _obey(history.end(table.num_rows) if history else None)
    rows = max(-(-table.num_rows // most), _LEAST_SLICE_ROWS)
    return [_ipc_stream(table.slice(start, rows)) for start in range(0, table.num_rows or 1, rows)]


def _ipc_stream(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
