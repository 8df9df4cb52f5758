"""A job that can be made at any size, and what the makers share."""

import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import vortex.io

TOTUM = str(Path("build/totum").resolve())

Command: TypeAlias = list[str]
# Writes the input for a size to the current folder, and gives the command that is measured.
Maker: TypeAlias = Callable[[int], Command]


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    make: Maker


def each(pattern: str, count: int, joint: str = ",") -> str:
    """The pattern for each number `i` from 0 on, where `j` is the next."""
    return joint.join(pattern.format(i=i, j=i + 1) for i in range(count))


def prepare(command: Command) -> None:
    subprocess.run(command, check=True, capture_output=True)


def query(text: str, *options: str, verb: str = "query") -> Command:
    Path("query.sql").write_text(text)
    return [TOTUM, verb, "-f", "query.sql", *options]


def python(*lines: str) -> Command:
    start = "import totum; from totum.functions import col, sum, when"
    return [sys.executable, "-S", "-c", "\n".join([start, *lines])]


def save(table: pa.Table, name: str = "t.arrow") -> str:
    if name.endswith(".arrow"):
        with pa.ipc.new_file(name, table.schema) as writer:
            writer.write_table(table, 1 << 16)
    elif name.endswith(".parquet"):
        pyarrow.parquet.write_table(table, name)
    elif name.endswith(".csv"):
        pyarrow.csv.write_csv(table, name)
    else:
        vortex.io.write(table, name)
    return name


def save_texts(files: Iterable[tuple[str, str]]) -> None:
    for name, text in files:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
