"""Reading and writing Arrow IPC. pyarrow and Polars give the files and the right values."""

import io
import os
import subprocess
from collections import Counter
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest

import totum
from folders import PROGRAM
from ipc_files import coded, encoded, every_layout, in_batches
from surfaces import fails, run

DATA = os.environ.get("TOTUM_PUBLIC_DATA")
PUBLIC = sorted(Path(DATA).glob("arrow/*/generated_*")) if DATA else []
PUBLIC += Path(DATA).glob("real/*/*.arrow") if DATA else []
SETTINGS = [{}, {"threads": 3, "morsel_rows": 5}]
LAYOUTS = every_layout(300)


def assert_same(found, expected):
    if isinstance(expected.type, pa.BaseExtensionType):
        chunks = [chunk.storage for chunk in expected.chunks]
        expected = pa.chunked_array(chunks, expected.type.storage_type)
    if found.type == expected.type:
        assert found.equals(expected)
    else:
        assert found.to_pylist() == expected.to_pylist()


def assert_same_table(found, expected):
    assert found.column_names == expected.column_names
    for ours, theirs in zip(found.columns, expected.columns, strict=True):
        assert_same(ours, theirs)


def is_opaque(kind):
    return pa.types.is_map(kind) or pa.types.is_union(kind) or "interval" in str(kind)


def counts_by_key(frame, **settings):
    result = run(totum.query("SELECT k, count(*) AS n FROM t GROUP BY k", {"t": frame}), **settings)
    return dict(zip(*result.to_pydict().values(), strict=True))


@pytest.mark.parametrize("path", PUBLIC, ids=lambda path: path.name)
def test_public_files(path):
    opener = pa.ipc.open_stream if path.suffix == ".stream" else pa.ipc.open_file
    expected = opener(path).read_all()
    for settings in SETTINGS if len(expected) < 1000 else [{}]:
        if not any(is_opaque(field.type) for field in expected.schema):
            found = run(totum.read(path), **settings)
            assert len(found) == len(expected)
            for ours, theirs in zip(found.columns, expected.columns, strict=True):
                assert_same(ours, theirs)
            continue
        for index, name in enumerate(expected.column_names):
            # pyarrow cannot make Python values of every kind of interval.
            nulls = expected.select([index]).group_by([]).aggregate([(name, "count")])
            found = run(totum.query(f'SELECT count("{name}") FROM t', {"t": path}), **settings)
            assert found[0].to_pylist() == nulls[0].to_pylist()


@pytest.mark.parametrize("framing", ["file", "stream"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": "lz4"},
        {"compression": "zstd"},
        {"use_legacy_format": True, "metadata_version": pa.ipc.MetadataVersion.V4},
    ],
)
def test_every_layout_from_pyarrow(saved, framing, options):
    for rows in (300, 77):
        frame = saved(encoded(in_batches(LAYOUTS, rows), framing, **options))
        for settings in SETTINGS:
            assert_same_table(run(frame, **settings), LAYOUTS)


@pytest.mark.parametrize("compression", ["uncompressed", "lz4", "zstd"])
@pytest.mark.parametrize("level", [pl.CompatLevel.oldest(), pl.CompatLevel.newest()])
def test_files_from_polars(saved, compression, level):
    table = pl.from_arrow(LAYOUTS.drop(["runs", "item_views"]))
    for rows in (table, table.head(0)):
        for write in (rows.write_ipc, rows.write_ipc_stream):
            sink = io.BytesIO()
            write(sink, compression=compression, compat_level=level)
            assert_same_table(run(saved(sink.getvalue())), rows.to_arrow())


def test_a_wide_integer_from_polars_leaves_the_rest_readable(saved):
    table = pl.DataFrame({"wide": pl.Series([1, None], dtype=pl.Int128), "n": [3, 4]})
    for rows in (table, saved(table.write_ipc(None).getvalue())):
        result = run(totum.query("SELECT count(wide) AS c, sum(n) AS s FROM t", {"t": rows}))
        assert result.to_pylist() == [{"c": 1, "s": 7}]


@pytest.mark.parametrize("settings", SETTINGS)
def test_deltas_and_replacements(saved, settings):
    growing = [
        coded([0, 1, None, 0] * 3, ["a", "b"]),
        coded([2, 0, 3] * 3, ["a", "b", "c", None]),
        coded([4, 1] * 4, ["a", "b", "c", None, "a"]),
    ]
    replaced = [*growing, coded([0, 1] * 4, ["z", "a"]), coded([2, 0] * 4, ["z", "a", "y"])]
    for batches, framing in ((growing, "file"), (growing, "stream"), (replaced, "stream")):
        frame = saved(encoded(batches, framing, emit_dictionary_deltas=True))
        keys = [key for batch in batches for key in batch[0].to_pylist()]
        assert run(frame, **settings)[0].to_pylist() == keys
        assert counts_by_key(frame, **settings) == Counter(keys)


def test_an_index_cannot_reach_a_later_delta(saved):
    early = pa.DictionaryArray.from_arrays(pa.array([0, 1, 0]), pa.array(["a"]), safe=False)
    batches = [pa.record_batch({"k": early}), coded([1], ["a", "b"], "int64")]
    frame = saved(encoded(batches, emit_dictionary_deltas=True))
    for read in (run, counts_by_key):
        with fails("input", "data' is truncated or damaged", "outside a dictionary of 1"):
            read(frame)


def test_views_that_are_spread_over_their_buffers(saved):
    words = [f"{n:040}" for n in range(20_000)]
    table = pl.DataFrame({"k": words}).sample(fraction=1, shuffle=True, seed=1)
    frame = saved(encoded(table.to_arrow(compat_level=pl.CompatLevel.newest())))
    assert run(frame, threads=2, morsel_rows=999)[0].to_pylist() == table["k"].to_list()


def test_one_huge_batch_is_read_in_parts(saved):
    rows = 1_000_000
    numbers = pl.int_range(rows, eager=True)
    table = pa.table({"n": numbers.to_arrow(), "w": numbers.cast(pl.String).to_arrow()})
    content = encoded(table, "file")
    result = totum.query("SELECT sum(n), max(w) FROM t", {"t": saved(content)}).collect(threads=2)
    assert list(result.to_pylist()[0].values()) == [rows * (rows - 1) // 2, "999999"]
    assert result.profile["peak_memory"] < len(content) / 4


def test_a_column_that_is_not_used_is_not_read(saved):
    content = encoded(pa.table({"bad": ["x" * 99], "good": [7]}), compression="zstd")
    frame = saved(content.replace(b"\x28\xb5\x2f\xfd", b"ruin", 1))
    assert run(frame.select("good")).to_pylist() == [{"good": 7}]
    with fails("input", 'column "bad"', "decompress"):
        run(frame)


@pytest.mark.parametrize(
    ("name", "opener"), [("arrow", "open_stream"), ("arrow-file", "open_file")]
)
def test_output_is_read_by_others(saved, name, opener):
    long = pa.table({"n": pl.int_range(70_000, eager=True).to_arrow()})
    for table in (LAYOUTS, LAYOUTS.slice(0, 0), long):
        result = totum.from_arrow(table).collect()
        content = result.to_bytes(name)
        found = getattr(pa.ipc, opener)(content).read_all()
        found.validate(full=True)
        assert found.schema == pa.table(result).schema
        assert_same_table(found, table)
        assert_same_table(run(saved(content)), table)
        read = pl.read_ipc_stream if name == "arrow" else pl.read_ipc
        assert read(io.BytesIO(content)).equals(pl.from_arrow(found))
    with fails("usage", "to_bytes"):
        result.to_text(name)


def test_every_flat_type_keeps_its_name_in_the_output():
    kinds = [pa.uint8(), pa.int16(), pa.uint64(), pa.float16(), pa.float32(), pa.binary()]
    kinds += [pa.decimal32(5, 1), pa.decimal64(12, -2), pa.decimal256(60, 9), pa.date32()]
    kinds += [pa.date64(), pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")]
    kinds += [pa.timestamp("s"), pa.timestamp("ns", "Asia/Tokyo"), pa.duration("s")]
    table = pa.table({str(kind): pa.nulls(2, kind) for kind in kinds})
    content = totum.from_arrow(table).collect().to_bytes("arrow")
    assert pa.ipc.open_stream(content).read_all().equals(table)


def test_the_bytes_do_not_depend_on_how_the_work_was_split():
    whole = totum.from_arrow(LAYOUTS).collect().to_bytes("arrow")
    cut = pa.Table.from_batches(in_batches(LAYOUTS, 7))
    assert totum.from_arrow(cut).collect(threads=3).to_bytes("arrow") == whole


@pytest.mark.parametrize(
    ("arguments", "opener"),
    [
        (["--format", "arrow"], pa.ipc.open_stream),
        (["--format", "arrow-file"], pa.ipc.open_file),
        (["-o", "x.arrow"], pa.ipc.open_file),
        (["-o", "x.arrows"], pa.ipc.open_stream),
        (["--format", "arrow", "-o", "x"], pa.ipc.open_file),
    ],
)
def test_the_command_chooses_the_framing(tmp_path, arguments, opener):
    command = [PROGRAM, "query", "SELECT 7 AS n, 'x' AS w", *arguments]
    content = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout
    if "-o" in arguments:
        content = (tmp_path / arguments[-1]).read_bytes()
    assert opener(content).read_all().to_pylist() == [{"n": 7, "w": "x"}]
