"""Files that are not what they seem, and values that break their type."""

import base64
import gzip
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

import totum
from folders import PROGRAM
from ipc_files import encoded, write_arrow
from vortex_files import FROZEN

of_stray_text = pytest.mark.filterwarnings("ignore:.*expected UTF-8")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data"


@pytest.fixture(params=[pq.write_table, write_arrow], ids=["parquet", "arrow"])
def ask(request, path):
    def ask(text, values):
        request.param(pa.table({"v": values}), path)
        return totum.query(text, {"t": path}).collect()

    return ask


def texts(*values):
    return pa.array(values, pa.binary()).view(pa.string())


def refusal(act):
    with pytest.raises(totum.Error) as caught:
        act()
    assert caught.value.code == "input"
    return str(caught.value)


@pytest.mark.parametrize(
    "values",
    [[b"caf\xe9"], [b"\xc3", b"\xa9"], [b"\xed\xa0\x80"], [b"a" * 99 + b"\xc0\x80" + b"a" * 99]],
)
@pytest.mark.parametrize("item", ["v", "[v] AS v", "upper(v) AS v"])
@of_stray_text
def test_text_that_is_not_utf8_never_leaves_as_arrow(ask, values, item):
    table = ask(f"SELECT {item} FROM t", texts(b"ok", None, *values))
    for act in (table.to_pylist, lambda: table.to_bytes("arrow")):
        assert 'column "v": expected UTF-8 text' in refusal(act)
    with pytest.raises(OSError, match="expected UTF-8"):
        pa.table(table)
    assert "expected UTF-8" in repr(table)


@of_stray_text
def test_text_that_is_not_utf8_can_be_counted_shown_and_recovered(ask):
    values = texts(b"caf\xe9", b"caf\xe8", "café".encode(), b"caf\xe9")
    counts = ask("SELECT count(DISTINCT v) AS n, sum(length(v)) AS size FROM t", values)
    assert counts.to_pylist() == [{"n": 3, "size": 16}]
    first = ask("SELECT v FROM t LIMIT 1", values)
    assert first.to_bytes("csv") == b"v\ncaf\xe9\n"
    assert first.to_text("json") == '{"v":"caf\\ufffd"}\n'
    assert "caf\\xe9" in first.to_text("table")
    assert ask("SELECT v::BLOB AS v FROM t LIMIT 1", values).to_pylist() == [{"v": b"caf\xe9"}]


@pytest.fixture(params=[pq.write_table, write_arrow], ids=["parquet", "arrow"])
def culprit(request, tmp_path):
    """The one file of a folder that has text in Latin-1, far into its second column."""
    (tmp_path / "a.csv").write_text("k,v\na,b\n")
    for name, last in (("b", b"ok"), ("c", b"caf\xe9"), ("d", b"ok")):
        table = pa.table({"k": ["a"] * 5001, "v": texts(*[b"ok"] * 5000, last)})
        request.param(table, tmp_path / name)
    return tmp_path / "c"


@pytest.mark.parametrize("is_among_others", [False, True])
def test_a_result_with_text_that_is_not_utf8_names_the_file(culprit, is_among_others):
    rows = totum.read(culprit.parent if is_among_others else culprit)
    counts = totum.query("SELECT k, [upper(v)] AS w, count(*) FROM t GROUP BY k, v", {"t": rows})
    cause = f"'{culprit}', column \"v\": expected UTF-8 text, found the byte 0xE9 after 'caf'"
    for run in (counts.collect, rows.distinct().limit(2).collect):
        with pytest.warns(totum.TotumWarning) as caught:
            run()
        assert [str(each.message).split(";")[0] for each in caught] == [f"warning[input]: {cause}"]
    assert cause in refusal(counts.partial)


def test_a_summary_with_text_that_is_not_utf8_names_the_file(path):
    pq.write_table(pa.table({"v": texts(b"\xe9")}), path)
    with pytest.warns(totum.TotumWarning, match=f"'{path}', column \"v\""):
        totum.read(path).describe()


@pytest.mark.filterwarnings("error")
def test_text_that_stays_out_of_the_result_is_not_spoken_of(culprit):
    found = totum.query("SELECT max(v) AS v, count(DISTINCT v) AS n FROM t", {"t": culprit})
    assert found.collect().to_pylist() == [{"v": "ok", "n": 2}]


@pytest.mark.parametrize("format", ["csv", "json", "table", "markdown", "excel", "arrow"])
def test_the_command_names_the_file_in_every_format(culprit, format):
    query = ["query", "-t", f"t={culprit.parent}", "SELECT DISTINCT v FROM t", "--format", format]
    done = subprocess.run([PROGRAM, *query], capture_output=True, check=False)
    assert done.stderr.startswith(f"warning[input]: '{culprit}'".encode())
    assert done.returncode == (format == "arrow")


def test_stray_bytes_under_a_null_are_no_fault(ask):
    _, offsets, data = texts("é".encode(), b"\xff").buffers()
    values = pa.Array.from_buffers(pa.string(), 2, [pa.py_buffer(b"\x01"), offsets, data])
    assert ask("SELECT v FROM t", values).to_pylist() == [{"v": "é"}, {"v": None}]


def test_a_name_that_is_not_utf8_is_refused(path):
    for write in (lambda *given: pq.write_table(*given, store_schema=False), write_arrow):
        write(pa.table({"cafe": [1]}), path)
        path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
        assert "UTF-8" in refusal(lambda: totum.read(path).collect().to_pylist())


def test_a_vortex_name_that_is_not_utf8_is_refused(path):
    whole = (FROZEN / "0.97.0.vortex").read_bytes()
    path.write_bytes(whole.replace(b"rising", b"risin\xe9"))
    assert "not UTF-8" in refusal(lambda: totum.read(path).schema)


def test_a_time_zone_that_is_not_utf8_is_refused(path):
    table = pa.table({"v": pa.array([0], pa.timestamp("ms", "Asia/Tokyo"))})
    write_arrow(table, path)
    path.write_bytes(path.read_bytes().replace(b"Tokyo", b"Toky\xf4"))
    assert "damaged" in refusal(lambda: totum.read(path).schema)
    pq.write_table(table, path)
    stored = pq.read_metadata(path).metadata[b"ARROW:schema"]
    changed = base64.b64encode(base64.b64decode(stored).replace(b"Tokyo", b"Toky\xf4"))
    path.write_bytes(path.read_bytes().replace(stored, changed))
    assert "damaged" in refusal(lambda: totum.read(path).schema)


def decimals(*unscaled):
    return pa.array(map(Decimal, unscaled), pa.decimal128(38)).view(pa.decimal128(4, 2))


def test_a_decimal_beyond_its_precision_keeps_its_value(ask):
    values = decimals(1, 32_000, -7)
    found = ask("SELECT sum(v), max(v), count(*) FILTER (WHERE v > 100) FROM t", values)
    assert found.to_text("csv").splitlines()[1] == "319.94,320.00,1"


def test_a_decimal_far_beyond_its_precision_is_never_cut():
    tables = {"t": pa.table({"v": decimals(1, 2**64 + 5)})}
    assert "more digits" in refusal(totum.query("SELECT max(v) FROM t", tables).collect)
    assert not totum.query("SELECT v FROM t WHERE v = 0.05", tables).collect()


@pytest.mark.parametrize(
    "write",
    [
        pq.write_table,
        write_arrow,
        lambda table, path: path.write_bytes(encoded(table)),
        lambda _, path: path.write_bytes((FROZEN / "0.97.0.vortex").read_bytes()),
        lambda _, path: path.write_bytes(gzip.compress(b"v\n1\n")),
        lambda _, path: path.write_bytes(pa.compress(b"v\n1\n", "zstd", asbytes=True)),
    ],
    ids=["parquet", "arrow", "stream", "vortex", "gzip", "zstd"],
)
def test_a_file_cut_within_or_just_after_its_magic_is_not_csv(path, write):
    write(pa.table({"v": [1]}), path)
    whole = path.read_bytes()
    for size in range(1, 10):
        path.write_bytes(whole[:size])
        assert "truncated" in refusal(totum.read(path).collect)


@pytest.mark.parametrize(
    ("name", "text"), [("t.csv", "PAR"), ("T.TXT", "A"), ("t", "PAR\n"), ("t", "ORC\nORC\n")]
)
def test_a_header_may_look_like_magic(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(totum.read(tmp_path / name).schema) == text.split()[:1]


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE t(v)")


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda path: pyarrow.orc.write_table(pa.table({"v": [1]}), path), "an ORC file"),
        (lambda path: pyarrow.orc.write_table(pa.table({"v": [""]})[:0], path), "an ORC file"),
        (lambda path: pl.DataFrame({"v": [1]}).write_avro(path), "an Avro file"),
        (write_sqlite, "an SQLite database"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), "an Excel workbook"),
    ],
)
@pytest.mark.parametrize("encoding", [None, "latin1"])
def test_other_programs_formats_are_refused_by_name(path, write, name, encoding):
    write(path)
    assert f"'{path}' is {name}" in refusal(totum.read(path, encoding=encoding).collect)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b'{"a":1}\n{"a":2}\n', "JSON"),
        (b'[{"a":1}]\n', "JSON"),
        (b"<!DOCTYPE html>\n<p>Not found\n", "a web page"),
        (b"<?xml version='1.0'?>\n<a/>\n", "XML"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS"),
    ],
)
def test_other_text_is_not_taken_for_a_column(path, content, name):
    path.write_bytes(content)
    assert name in refusal(totum.read(path).collect)
    assert len(totum.read(path, skip=0).collect()) == content.count(b"\n") - 1


@pytest.mark.parametrize("option", [{"type": {"v": "text"}}, {"null": "1"}])
def test_csv_options_that_have_no_effect_say_so(path, option):
    pq.write_table(pa.table({"v": [1]}), path)
    with pytest.warns(totum.TotumWarning, match="is not CSV"):
        assert totum.read(path, **option).collect().to_pylist() == [{"v": 1}]
