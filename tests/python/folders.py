"""Where the command is, and files for a test to read."""

import gzip
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import totum
from ipc_files import write_arrow

PROGRAM = Path(totum.__file__).parents[2] / "totum"


def write(files):
    """Bytes are written as they are, text too unless named .gz, and columns as Parquet or Arrow."""
    for path, content in files.items():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        if isinstance(content, dict):
            (pq.write_table if path.endswith(".parquet") else write_arrow)(pa.table(content), path)
        elif isinstance(content, str):
            data = content.encode()
            Path(path).write_bytes(gzip.compress(data) if path.endswith(".gz") else data)
        else:
            Path(path).write_bytes(content)
