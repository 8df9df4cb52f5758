"""Keys built to collide, and floats built to miss the fast path."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .case import Case, Command, query, save

Numbers: TypeAlias = np.typing.NDArray[Any]

# The inverse of the hash's last multiplier, so that its multiples come out as 0, 1, 2 and so on.
UNMIXED = pow(0x9E3779B97F4A7C15, -1, 1 << 64)


def prefixed(length: int, numbers: Numbers) -> pa.Array:
    return pc.binary_join_element_wise("x" * length, pa.array(numbers).cast(pa.string()), "")


KEYS: dict[str, Callable[[Numbers], list[Any]]] = {
    "in order": lambda i: [i],
    "scattered": lambda i: [np.random.default_rng(1).integers(0, 1 << 63, len(i))],
    "2^11 apart": lambda i: [i << 11],
    "2^32 apart": lambda i: [i << 32],
    "with equal low bits": lambda i: [i << 42],
    "with equal halves": lambda i: [i << 32 | i],
    "made for the multiplier": lambda i: [i * UNMIXED],
    "that spread both ways": lambda i: [np.where(i % 2, 1, -1) * i.astype(np.int64)],
    "of two equal words": lambda i: [i << 33, i << 33],
    "of two words with one sum": lambda i: [i << 33, (len(i) - i) << 33],
    "of four words, three zero": lambda i: [i * 0, i * 0, i << 40, i * 0],
    "of floats": lambda i: [i.astype(np.float64)],
    "with a prefix of 50 bytes": lambda i: [prefixed(50, i)],
    "with a prefix of 100 bytes": lambda i: [prefixed(100, i)],
}

GROUPS = "SELECT count(*), sum(n) FROM (SELECT {0}, count(*) AS n FROM 't.arrow' GROUP BY {0})"
USES = {
    "": [GROUPS],
    ", spilled": [GROUPS, "--memory-limit", "16MiB"],
    ", DISTINCT": ["SELECT count(DISTINCT k0) FROM 't.arrow'"],
    ", sorted": ["SELECT * FROM 't.arrow' ORDER BY {0} DESC OFFSET 1000000000"],
}
IN_EVERY_USE = [
    "scattered",
    "with equal low bits",
    "made for the multiplier",
    "with a prefix of 100 bytes",
]


def keys(kind: str, use: str, size: int) -> Command:
    columns = KEYS[kind](np.arange(size, dtype=np.uint64))
    names = [f"k{i}" for i in range(len(columns))]
    save(pa.table(columns, names))
    text, *options = USES[use]
    return query(text.format(",".join(names)), *options)


FLOATS: dict[str, Callable[[Numbers], Numbers]] = {
    "of one scale": lambda i: i / 7,
    "of every exponent": lambda i: np.ldexp(1.1, i * 7919 % 2090 - 1070),
    "below the normal range": lambda i: i * 5e-324,
    "of a drifting scale": lambda i: np.ldexp(1.1, i // 1024 * 53 % 2000 - 1000),
    "huge and tiny in turn": lambda i: np.where(i % 2, 1e-300, np.where(i % 4, 1e300, -1e300)),
    "with NaN and infinities": lambda i: np.array([np.nan, np.inf, -np.inf, 1])[i % 4],
}


def floats(kind: str, groups: Callable[[int], int], size: int) -> Command:
    i = np.arange(size)
    save(pa.table({"k": i % groups(size), "v": FLOATS[kind](i)}))
    return query("SELECT max(s) FROM (SELECT sum(v) AS s FROM 't.arrow' GROUP BY k)")


def sets(size: int) -> Command:
    save(pa.table({"k": np.arange(size) % 1000, "v": np.arange(size) * 7919}))
    measures = ",".join(f"count(DISTINCT v+{i})" for i in range(12))
    return query(
        f"SELECT k, {measures} FROM 't.arrow' GROUP BY k",
        "--threads",
        "8",
        "--memory-limit",
        "32MiB",
    )


def rising(text: str, size: int) -> Command:
    save(pa.table({"v": np.arange(size), "s": prefixed(20, np.arange(size) + 10 * size)}))
    return query(text)


CASES = [
    *(
        Case(f"keys {kind}{use}", 40_000 if "prefix" in kind else 200_000, partial(keys, kind, use))
        for kind in KEYS
        for use in (USES if kind in IN_EVERY_USE else [""])
    ),
    *(
        Case(f"floats {kind}{name}", size, partial(floats, kind, groups))
        for kind in FLOATS
        for name, size, groups in [
            ("", 500_000, lambda _: 7),
            (", in small groups", 100_000, lambda rows: rows // 11),
        ]
    ),
    # The smaller size spills less of each set, so this ratio is above 20.
    Case("rows of 12 DISTINCT sets, spilled", 30_000, sets),
    Case(
        "rows that each enter the top 1,000",
        100_000,
        partial(rising, "FROM 't.arrow' ORDER BY desc(s) LIMIT 1000"),
    ),
    Case(
        "texts that each are the highest",
        100_000,
        partial(rising, "SELECT max(s) FROM 't.arrow' GROUP BY v % 7"),
    ),
]
