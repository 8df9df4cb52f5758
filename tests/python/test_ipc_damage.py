"""Arrow IPC that is cut, damaged or of another kind. TOTUM_DAMAGE_SEEDS makes the search longer."""

import os
import random
import struct

import pyarrow as pa
import pytest

import totum
from ipc_files import coded, encoded, every_layout, in_batches
from surfaces import fails, run
from totum import _testing

SEEDS = int(os.environ.get("TOTUM_DAMAGE_SEEDS", "150"))
NUMBERS = in_batches(pa.table({"n": range(6)}), 2)
END = b"\xff\xff\xff\xff\0\0\0\0"


def samples():
    batches = in_batches(every_layout(24), 13)
    deltas = [coded([0, 1] * 4, ["a", "b"]), coded([2, None] * 4, ["a", "b", "c"])]
    ids, members = pa.array([0, 1, 0], pa.int8()), [pa.array([1, None, 3]), pa.array(list("abc"))]
    opaque = {
        "sparse": pa.UnionArray.from_sparse(ids, members),
        "dense": pa.UnionArray.from_dense(ids, pa.array([0, 0, 1], pa.int32()), members),
        "pairs": pa.array([[("a", 1)], None, []], pa.map_(pa.string(), pa.int8())),
    }
    everything = "SELECT * FROM t"
    return {
        "file": (encoded(batches, "file"), everything),
        "stream": (encoded(batches), everything),
        "lz4": (encoded(batches, "file", compression="lz4"), everything),
        "zstd": (encoded(batches, compression="zstd"), everything),
        "deltas": (
            encoded(deltas, emit_dictionary_deltas=True),
            "SELECT k, count(*) FROM t GROUP BY k",
        ),
        "opaque": (
            encoded(pa.table(opaque)),
            "SELECT count(sparse), count(dense), count(pairs) FROM t",
        ),
    }


SAMPLES = samples()


def damage(content, dice):
    content = bytearray(content)
    for _ in range(dice.choice([1, 1, 2, 5])):
        place = dice.randrange(8, len(content) - 8)
        if dice.random() < 0.5:
            content[place] ^= 1 << dice.randrange(8)
        else:
            width = dice.choice([2, 4, 8])
            value = dice.choice([0, 1, 8, dice.randrange(300), -1, -8, (1 << 8 * width - 1) - 1])
            place -= place % width
            content[place : place + width] = value.to_bytes(width, "little", signed=True)
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_an_error_or_a_table(saved, name):
    """Arrow has no checksums, so a changed value or name can pass."""
    content, query = SAMPLES[name]
    refusals = 0
    for seed in range(SEEDS):
        table = saved(damage(content, random.Random(seed)))
        try:
            frame = totum.query(query, {"t": table})
            _testing.collect(frame, threads=1 + seed % 2, morsel_rows=9 if seed % 3 else None)
        except totum.Error as error:
            assert error.code not in ("internal", "memory", "io"), (seed, error)
            assert error.code != "input" or "data'" in error.message, (seed, error)
            refusals += error.code == "input"
    assert refusals > SEEDS / 10


@pytest.mark.parametrize("framing", ["file", "stream"])
def test_every_cut_is_refused(saved, framing):
    content = encoded(NUMBERS, framing)
    for length in range(8, len(content)):
        with fails("input", "data' is truncated or damaged", "at byte"):
            run(saved(content[:length]))


@pytest.mark.parametrize("framing", ["file", "stream"])
def test_no_changed_byte_changes_the_number_of_rows(saved, framing):
    content = encoded(NUMBERS, framing)
    for place in range(8, len(content)):
        for value in {0, content[place] ^ 1} - {content[place]}:
            table = saved(content[:place] + bytes([value]) + content[place + 1 :])
            try:
                result = totum.query("SELECT count(*) AS n FROM t", {"t": table}).collect()
            except totum.Error as error:
                assert error.code == "input", (place, error)
            else:
                assert result.to_pylist() == [{"n": 6}], place


def test_a_stream_must_end_with_its_marker_and_only_there(saved):
    content = encoded(NUMBERS)
    with fails("input", "without an end marker", "printf"):
        run(saved(content.removesuffix(END)))
    with fails("input", "follow the stream's end"):
        run(saved(content + content))


def test_feather_1_is_refused_by_name(saved):
    with fails("input", "Feather version 1"):
        run(saved(b"FEA1\0\0\0\0" + bytes(40) + b"FEA1"))
    assert run(saved(b"FEA1,ARROW1\n1,2\n")).to_pylist() == [{"FEA1": 1, "ARROW1": 2}]


def test_big_endian_is_refused_by_name(saved):
    message = struct.pack("<I5Hxx iIhBx", 16, 10, 12, 8, 10, 4, 12, 16, 4, 1)
    schema = struct.pack("<4H ihxxI I", 8, 12, 4, 8, 8, 1, 4, 0)
    content = END[:4] + struct.pack("<I", 56) + message + schema + bytes(4) + END
    assert pa.ipc.open_stream(content).schema.names == []
    with fails("input", "big-endian"):
        run(saved(content))
