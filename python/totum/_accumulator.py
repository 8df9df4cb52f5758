"""One aggregate, fed by hand."""

from __future__ import annotations

from totum import _arguments, _core
from totum._errors import Error, export_failure, type_name
from totum._expr import Expr, operand
from totum._frame import query
from totum._sources import ArrowType


def _type_capsule(kind: ArrowType | str) -> object:
    if isinstance(kind, str):
        value = Expr(operand(None)).cast(kind)
        return _core.first_field(query("SELECT 1").select(value).schema.__arrow_c_schema__())
    if not hasattr(kind, "__arrow_c_schema__"):
        message = f"expected an Arrow type, but got {type_name(kind)}"
        raise Error("argument_type", message, 'give a type such as pyarrow.int64(), or "int64"')
    try:
        return kind.__arrow_c_schema__()
    except Exception as cause:
        raise export_failure(kind, cause) from cause


class Accumulator(_core.Accumulator):
    """One aggregate that is fed arrays, can stop half-way, and merges with others.

    A call that fails leaves it as it was. Threads may share one; their calls take turns.

    Args:
        id: "totum.count", "totum.sum", "totum.avg", "totum.min", "totum.max",
            "totum.count_distinct", "totum.sum_distinct", "totum.avg_distinct", "vortex.sum" or
            "vortex.sum_v2".
        type: The input's type: an object with `__arrow_c_schema__`, or a name as in a cast.
        options: The id's protobuf options. None is its defaults; b"" turns every option off.
    """

    __module__ = "totum"
    __slots__ = ()

    def __new__(cls, id: str, type: ArrowType | str, options: bytes | None = None) -> Accumulator:
        if options is not None and not isinstance(options, (bytes, bytearray, memoryview)):
            message = f"options must be bytes or None, but got {type_name(options)}"
            raise Error("argument_type", message)
        return _core.Accumulator.__new__(
            cls,
            _arguments.default_options(),
            _arguments.name_of(id, "an aggregate's id"),
            _type_capsule(type),
            None if options is None else bytes(options),
        )
