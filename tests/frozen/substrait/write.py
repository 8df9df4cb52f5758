"""Writes the plans beside it, with ibis-framework 9.5, ibis-substrait 4.0 and substrait 0.23."""

import datetime
from pathlib import Path

import ibis
from ibis import _
from ibis_substrait.compiler.core import SubstraitCompiler

columns = {"k": "string", "v": "int32", "x": "float64", "m": "decimal(10,2)", "d": "date"}
t = ibis.table(columns, name="t")

QUERIES = {
    "grouped": t.filter(_.v > 1)
    .group_by("k")
    .agg(n=_.v.count(), total=_.v.sum(), mean=_.x.mean(), least=_.x.min())
    .order_by("k"),
    "whole": t.filter(_.d >= datetime.date(2024, 1, 2), _.k.isin(["a", "b"])).agg(
        total=_.m.sum(), most=_.v.max(), n=_.count()
    ),
    "top": t.select("k", twice=_.x * 2.0, big=_.v > 2).order_by(_.twice.desc()).limit(2, offset=1),
    "none": t.select("k").limit(0),
    "squares": t.select(square=_.m * _.m),
    "squares_total": t.agg(total=(_.m * _.m).sum()),
    "rest": t.select("k").limit(None, offset=2),
    "part": t.select(part=_.k.substr(0, 1)),
}

for name, query in QUERIES.items():
    plan = SubstraitCompiler().compile(query)
    Path(__file__).with_name(f"ibis_{name}.plan").write_bytes(plan.SerializeToString())
