"""The size of a saved state for each group, as docs/saved.md gives it."""

import numpy as np
import pyarrow as pa

import totum

GROUPS = 100_000
ROWS = 10 * GROUPS
CASES = [
    ("id", "count(*)"),
    ("id", "sum(quantity)"),
    ("id", "sum(price), avg(price)"),
    ("id", "sum(ratio)"),
    ("id", "min(ratio), max(ratio)"),
    ("name", "count(*), sum(price), avg(ratio), max(ratio)"),
    ("id", "count(DISTINCT customer)"),
]


def state_bytes(table: pa.Table, key: str, measures: str) -> int:
    frame = totum.query(f"SELECT {key}, {measures} FROM t GROUP BY {key}", {"t": table})
    return len(frame.partial(threads=1).to_bytes("arrow-file"))


def main() -> None:
    random = np.random.default_rng(1)
    ids = random.permutation(ROWS) % GROUPS
    table = pa.table(
        {
            "id": ids,
            "name": [f"name{number:08}" for number in ids],
            "quantity": random.integers(1, 100, ROWS),
            "price": pa.array(random.integers(1, 100_000, ROWS) / 100).cast(pa.decimal128(18, 2)),
            "ratio": random.random(ROWS),
            "customer": np.arange(ROWS),
        }
    )
    for key, measures in CASES:
        fixed = state_bytes(table.slice(0, 1), key, measures)
        each = (state_bytes(table, key, measures) - fixed) / GROUPS
        print(f"{key:5} {measures:45} {fixed:5} bytes, and {each:5.1f} for each group")


if __name__ == "__main__":
    main()
