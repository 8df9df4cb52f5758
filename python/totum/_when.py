"""CASE, as `when(condition).then(value).otherwise(value)`."""

from __future__ import annotations

from functools import cached_property
from typing import TypeAlias

from totum import _core
from totum._expr import Expr, Operand, call, named

# The arguments so far, as the earlier ones and the last, so that no link copies its chain.
_Chain: TypeAlias = "tuple[_Chain, object] | None"


def _case(chain: _Chain) -> Expr:
    parts = []
    while chain:
        chain, last = chain
        parts.append(last)
    return call("case", tuple(reversed(parts)))


class When:
    """A condition, waiting for `then`."""

    __module__ = "totum"
    __slots__ = ("_parts",)

    def __init__(self, earlier: _Chain, condition: Operand) -> None:
        self._parts = (earlier, named(condition))

    def then(self, value: Operand) -> Then:
        """The value where this is the first true condition. A string is a column's name."""
        return Then((self._parts, named(value)))


class Then(Expr):
    """An expression that is null where no condition is true, and that can take more of them."""

    __module__ = "totum"

    def __init__(self, parts: _Chain) -> None:
        self._parts = parts

    # Most links of a chain are never used as expressions.
    @cached_property
    def _handle(self) -> _core.Expr | None:  # type: ignore[override]
        return _case(self._parts)._handle

    def when(self, condition: Operand) -> When:
        """Another condition, for the rows where none so far is true."""
        return When(self._parts, condition)

    def otherwise(self, value: Operand) -> Expr:
        """The value where no condition is true. A string is a column's name."""
        return _case((self._parts, named(value)))
