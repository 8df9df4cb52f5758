"""Writes the files of this folder: ./dev python tests/faults/data/write.py"""

from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
CODECS = ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]

# The table of t.csv in inputs.c, and two more columns.
SMALL = pa.table(
    {
        "k": ["a", "b", "a", "c", "b", "a"],
        "n": [1, 2, 4, 8, 16, 32],
        "v": [0.5, None, 1e100, 4.0, 0.25, -1e100],
        "d": pa.array([Decimal(n) / 4 for n in range(6)], pa.decimal128(9, 2)),
        "l": [[1, 2], [], None, [4], [8, None], [16]],
    }
)


def by_codec(rows, names):
    """Each column counts 0, 1, 2, 3, 0, ..."""
    return pa.table({name: [row % 4 for row in range(rows)] for name in names})


def write_ipc(name, table, make, codec, rows):
    with make(HERE / name, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as out:
        out.write_table(table, max_chunksize=rows)


pq.write_table(
    SMALL,
    HERE / "t.parquet",
    row_group_size=4,
    write_page_index=True,
    write_page_checksum=True,
    max_rows_per_page=2,
    use_dictionary=["k"],
    column_encoding={"n": "DELTA_BINARY_PACKED", "v": "BYTE_STREAM_SPLIT"},
)
# The pages of large.parquet and the buffers of large.arrow pass what a reader holds under a limit.
for name, rows, codecs in [("codecs", 8, CODECS), ("large", 9000, CODECS[1:])]:
    pq.write_table(
        by_codec(rows, [f"c_{codec}" for codec in codecs]),
        HERE / f"{name}.parquet",
        compression={f"c_{codec}": codec for codec in codecs},
        use_dictionary=False,
        store_schema=False,
    )
CODED = SMALL.set_column(0, "k", SMALL["k"].dictionary_encode())
write_ipc("lz4.arrow", CODED, pa.ipc.new_file, "lz4", 4)
write_ipc("zstd.arrows", CODED, pa.ipc.new_stream, "zstd", 4)
write_ipc("large.arrow", by_codec(36000, ["n"]), pa.ipc.new_file, "lz4", None)
