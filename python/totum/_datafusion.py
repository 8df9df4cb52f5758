"""DataFusion as a backend: it gets the lowered plan, and the columns that Totum has read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from totum._errors import Error
from totum._relations import Relation, relations
from totum._schema import Schema
from totum._table import Table

try:
    import datafusion
    import pyarrow as pa
    from datafusion.substrait import Consumer, Producer, Serde
except ImportError as cause:
    raise Error(
        "unsupported",
        f'backend="datafusion" needs a package that cannot be imported: {cause}',
        "install the extra: pip install 'totum[datafusion]'",
    ) from cause

# DataFusion's failures reach Python as text alone. The first pattern that matches gives the code.
_CODES = (
    # Integer arithmetic is lowered to decimals and a cast back. Rounding, too, quotes a cast.
    ("overflow", re.compile(r"value of \S+ is out of range Int64|Decimal overflow")),
    ("cast", re.compile("Cannot cast to Decimal|too (large|small) to store")),
    ("overflow", re.compile("overflow|Timestamp out of range", re.IGNORECASE)),
    ("cast", re.compile("cast error|cannot cast|can't cast|parser error", re.IGNORECASE)),
    ("memory", re.compile("resources exhausted", re.IGNORECASE)),
)


def _coded(cause: BaseException) -> Error:
    words = str(cause)
    hint = 'backend="totum" runs it here'
    if own := re.search(r'function name: "totum_(\w+)"', words):
        return Error("unsupported", f"DataFusion has nothing that means this {own[1]}", hint)
    code = next((code for code, pattern in _CODES if pattern.search(words)), "unsupported")
    return Error(code, f"DataFusion failed: {words}", hint if code == "unsupported" else None)


@contextmanager
def _coded_failures() -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except BaseException as cause:
        # A panic in Rust arrives as a BaseException whose class cannot be imported.
        if isinstance(cause, Exception) or type(cause).__name__ == "PanicException":
            raise _coded(cause) from cause
        raise


def _session(tables: Mapping[str, Any]) -> Any:
    # With more partitions, rows would lose the order that LIMIT goes by.
    session = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
    for name, rows in tables.items():
        # DataFusion reads the name as SQL would, and some of its functions fail on an empty batch.
        quoted = '"' + name.replace('"', '""') + '"'
        if batches := [batch for batch in rows.to_batches() if len(batch)]:
            session.register_record_batches(quoted, [batches])
        else:
            session.from_arrow(pa.Table.from_batches([], rows.schema), quoted)
    return session


def _frame(session: Any, plan: bytes) -> Any:
    logical = Consumer.from_substrait_plan(session, Serde.deserialize_bytes(plan))
    return session.create_dataframe_from_logical_plan(logical)


def _has_null_type(type: Any) -> bool:
    fields = map(type.field, range(type.num_fields))
    return pa.types.is_null(type) or any(_has_null_type(field.type) for field in fields)


def _cast(column: Any, type: Any) -> Any:
    # The null type travels as int64, and Arrow has no cast back.
    return pa.array(column.to_pylist(), type) if _has_null_type(type) else column.cast(type)


def _retyped(batches: list[Any], schema: Any) -> Any:
    """DataFusion has types of its own for the same values, such as views of text."""

    def retype(batch: Any) -> Any:
        columns = [_cast(*pair) for pair in zip(batch.columns, schema.types, strict=True)]
        return pa.record_batch(columns, schema=schema) if columns else batch

    return pa.Table.from_batches(map(retype, batches), schema)


def _attempt(frame: Any, schema: Any = None) -> tuple[Any, Error | None]:
    """A frame's rows, or else none of them and the failure of one."""
    if schema is None:
        schema = pa.schema((f"c{i}", type) for i, type in enumerate(frame.schema().types))
    try:
        with _coded_failures():
            return _retyped(frame.collect(), schema), None
    except Error as error:
        if error.code not in ("overflow", "cast"):
            raise
        return schema.empty_table(), error


def _apply(relation: Relation, rows: Any) -> tuple[Any, Error | None]:
    """What a relation gives before its first failure, and that failure."""
    session = _session({"rows": rows})
    source = Producer.to_substrait_plan(session.table("rows").logical_plan(), session).encode()
    made, failure = _attempt(_frame(session, relation.plan(source)))
    if failure is None or not relation.is_row_level:
        return made, failure
    if len(rows) < 2:
        return made, failure if len(rows) else None
    # Halving finds the row at the cost of reading them all twice more, at most.
    half = len(rows) // 2
    made, failure = _apply(relation, rows.slice(0, half))
    if failure:
        return made, failure
    more, failure = _apply(relation, rows.slice(half))
    return pa.Table.from_batches(made.to_batches() + more.to_batches(), made.schema), failure


def _run_in_steps(plan: bytes, tables: Mapping[str, Any]) -> Any:
    """One relation at a time. A failure waits behind the rows before it, where a LIMIT may end."""
    read, *others = relations(plan)
    rows, failure = _attempt(_frame(_session(tables), read.plan()))
    for relation in others:
        if failure and not relation.is_row_level and relation.limit is None:
            break  # a sort or an aggregate needs every row
        rows, earlier = _apply(relation, rows)
        failure = None if len(rows) == relation.limit else earlier or failure
    if failure:
        raise failure
    return rows


def run(plan: bytes, tables: Mapping[str, Table], schema: Schema) -> Any:
    """The plan's result over its tables, as a pyarrow table of `schema`."""
    wanted = pa.schema(schema)
    with _coded_failures():
        inputs = {name: pa.table(table) for name, table in tables.items()}
        rows, failure = _attempt(_frame(_session(inputs), plan), wanted)
        # DataFusion computes a batch at a time: the row may be past a LIMIT, or not the first.
        return _retyped(_run_in_steps(plan, inputs).to_batches(), wanted) if failure else rows
