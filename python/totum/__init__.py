"""Exact, reproducible aggregation over columnar data.

    import totum
    from totum.functions import count, sum

    orders = totum.read("orders.csv")
    print(orders.group_by("region").agg(count(), sum("amount")).collect())
    print(totum.query("SELECT max(amount) FROM orders", {"orders": orders}).collect())

Data goes in and out by the Arrow PyCapsule interface, so no other package is needed.
"""

from typing import TYPE_CHECKING

from totum import _core, functions
from totum._accumulator import Accumulator
from totum._core import Array
from totum._errors import Error, TotumWarning
from totum._expr import Expr, Measure, SortKey
from totum._frame import Frame, GroupBy, from_arrow, from_substrait, merge, query, read
from totum._index import index
from totum._schema import Schema
from totum._table import Table
from totum._when import Then, When

__version__: str = _core.VERSION

__all__ = [
    "Accumulator",
    "Array",
    "Error",
    "Expr",
    "Frame",
    "GroupBy",
    "Measure",
    "Schema",
    "SortKey",
    "Table",
    "Then",
    "TotumWarning",
    "When",
    "from_arrow",
    "from_substrait",
    "functions",
    "index",
    "merge",
    "query",
    "read",
]


if TYPE_CHECKING:
    from totum import dask as dask
else:

    def __getattr__(name: str) -> object:
        """`totum.dask` is imported at its first use, since it needs an extra."""
        if name != "dask":
            raise AttributeError(f"module 'totum' has no attribute {name!r}")
        from importlib import import_module

        return import_module("totum.dask")
