"""A value that breaks its type stops the making of a state, not the merge of it a day later."""

from decimal import Decimal

import pyarrow as pa
import pytest

import totum

LATIN_1 = pa.array([b"caf\xe9", b"caf\xe8", b"a"], pa.binary()).view(pa.string())
OVERLONG = pa.array(map(Decimal, (1, 32_000, -7)), pa.decimal128(38)).view(pa.decimal128(4, 2))

KEEPING_VALUES = [
    "SELECT count(*) FROM t GROUP BY {}",
    "SELECT count(DISTINCT {}) FROM t",
    "SELECT max({}) IS NULL FROM t",
]


def frame(query, values):
    return totum.query(query, {"t": pa.table({"v": values})})


@pytest.mark.parametrize("query", KEEPING_VALUES)
@pytest.mark.parametrize(
    ("values", "cause", "remedy"),
    [(LATIN_1, "expected UTF-8", "v::BLOB"), (OVERLONG, "more digits", "v::DECIMAL(9, 2)")],
)
def test_the_cause_is_named_and_its_remedy_works(query, values, cause, remedy):
    with pytest.raises(totum.Error, match=cause) as caught:
        frame(query.format("v"), values).partial()
    assert caught.value.code == "input"
    mended = frame(query.format(remedy), values)
    assert totum.merge([mended.partial()]).to_text("csv") == mended.collect().to_text("csv")


def test_a_sum_keeps_no_value_and_so_merges():
    state = frame("SELECT sum(v) AS s FROM t", OVERLONG).partial()
    assert totum.merge([state]).to_pylist() == [{"s": Decimal("319.94")}]
