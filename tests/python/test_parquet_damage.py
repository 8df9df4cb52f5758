"""A damaged Parquet file gives an error that names it, and never a crash."""

import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import totum
from parquet_files import assert_same, every_type, read
from totum._testing import collect

ROUNDS = int(os.environ.get("TOTUM_DAMAGE_ROUNDS", "150"))
TABLE = every_type(150)
NUMBERS = ["int8", "int64", "list of uint32", "decimal128(38, 2)"]
TEXTS = ["string", "list of binary"]
MIXED = ["bool", "list of bool", "timestamp[us, tz=+05:30]", "halffloat", *NUMBERS, *TEXTS]
LAYOUTS = [
    (MIXED, {}),
    (MIXED, {"use_dictionary": False, "data_page_version": "2.0"}),
    *((MIXED, {"compression": codec}) for codec in ("snappy", "gzip", "zstd", "lz4")),
    (NUMBERS[:3], {"use_dictionary": False, "column_encoding": "DELTA_BINARY_PACKED"}),
    (NUMBERS, {"use_dictionary": False, "column_encoding": "BYTE_STREAM_SPLIT"}),
    (TEXTS, {"use_dictionary": False, "column_encoding": "DELTA_LENGTH_BYTE_ARRAY"}),
    ([*TEXTS, NUMBERS[3]], {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "hurt.parquet"


def written(table, **options):
    sink = pa.BufferOutputStream()
    defaults = {"compression": "none", "write_statistics": False, "data_page_size": 200}
    pq.write_table(table, sink, write_batch_size=50, row_group_size=100, **defaults | options)
    return sink.getvalue().to_pybytes()


def footer_start(data):
    return len(data) - 8 - int.from_bytes(data[-8:-4], "little")


def failure(path, data, sql="SELECT * FROM t"):
    path.write_bytes(data)
    with pytest.raises(totum.Error, match=path.name) as raised:
        read(path, sql)
    return raised.value


@pytest.mark.parametrize(("columns", "options"), LAYOUTS, ids=range(len(LAYOUTS)))
@pytest.mark.filterwarnings("ignore:.*expected UTF-8")
def test_changed_bytes(path, columns, options):
    """Without checksums a changed value cannot be noticed, but no row may come or go."""
    data = written(TABLE.select(columns), **options)
    rng = random.Random(1)
    errors = []
    for _ in range(ROUNDS):
        hurt = bytearray(data)
        for _ in range(rng.choice([1, 1, 4])):
            place = rng.randrange(5, len(data) - 4)
            hurt[place] = rng.choice([0, 255, hurt[place] ^ 1 << rng.randrange(8)])
        path.write_bytes(hurt)
        try:
            found = collect(totum.read(path), threads=1, morsel_rows=rng.choice([None, 70]))
            assert len(found) == len(TABLE)
        except totum.Error as error:
            errors.append(error)
    assert len(errors) > ROUNDS / 10
    for error in errors:
        assert error.code == "unsupported" or (error.code == "input" and path.name in str(error))


def test_checksums_catch_every_changed_value(path):
    table = TABLE.select(MIXED)
    data = written(table, write_page_checksum=True, use_dictionary=False)
    path.write_bytes(data)
    assert_same(read(path), table)
    value = table["int64"][0].as_py().to_bytes(8, "little", signed=True)
    start = pq.read_metadata(path).row_group(0).column(MIXED.index("int64")).data_page_offset
    hurt = bytearray(data)
    hurt[data.index(value, start + 30)] ^= 1
    message = str(failure(path, hurt))
    assert f'column "int64" of row group 0, at offset {start}' in message
    assert "checksum" in message
    assert_same(read(path, "SELECT string FROM t"), table.select(["string"]))


def test_truncated(path):
    data = written(TABLE.select(MIXED))
    for size in [*range(5, 14), *range(14, len(data), 97), *range(len(data) - 9, len(data))]:
        assert failure(path, data[:size], "SELECT count(*) FROM t").code == "input"


def test_bytes_lost_before_the_footer(path):
    data = written(TABLE.select(MIXED))
    for start in range(5, footer_start(data), 197):
        assert failure(path, data[:start] + data[footer_start(data) :]).code == "input"


def test_encrypted(path):
    error = failure(path, b"PARE" + written(TABLE.select(TEXTS))[4:-4] + b"PARE")
    assert error.code == "unsupported"
    assert "encrypted" in str(error)


def test_lzo(path):
    data = written(pa.table({"x": [1]}), compression="gzip")
    error = failure(path, data.replace(b"\x18\x01x\x15\x04", b"\x18\x01x\x15\x06"))
    assert error.code == "unsupported"
    assert "LZO" in str(error)
