"""Arrow IPC files for the tests, written by pyarrow."""

import datetime
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc


def encoded(batches, framing="stream", **options):
    """The bytes of a file or stream of these batches, or of a table's."""
    schema = batches.schema if isinstance(batches, pa.Table) else batches[0].schema
    sink = pa.BufferOutputStream()
    opener = pa.ipc.new_file if framing == "file" else pa.ipc.new_stream
    with opener(sink, schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches.to_batches() if isinstance(batches, pa.Table) else batches:
            writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def write_arrow(table, path, batch_rows=None):
    """Writes an IPC file, and gives its path."""
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=batch_rows)
    return path


def in_batches(table, rows):
    return table.to_batches(max_chunksize=rows)


def coded(indexes, values, index_type="int32"):
    """A batch of one dictionary column, k."""
    keys = pa.DictionaryArray.from_arrays(pa.array(indexes, index_type), pa.array(values, "utf8"))
    return pa.record_batch({"k": keys})


def every_layout(rows):
    """A column for each way in which Arrow lays values out, all with nulls."""
    dice = random.Random(rows)

    def some(make):
        return [None if dice.random() < 0.2 else make() for _ in range(rows)]

    numbers = some(lambda: dice.randrange(-100, 100))
    words = some(lambda: dice.choice("abcé") * dice.randrange(20))
    lists = some(lambda: [dice.choice([None, 1, 2, 3]) for _ in range(dice.randrange(4))])
    prices = some(lambda: Decimal(dice.randrange(10**6)) / 100)
    moments = some(lambda: datetime.datetime(2020, 1, 1 + dice.randrange(31)))
    word_lists = [None if items is None else ["w" * (n or 14) for n in items] for items in lists]
    return pa.table(
        {
            "nothing": pa.nulls(rows),
            "flag": pa.array(some(lambda: dice.random() < 0.5)),
            "tiny": pa.array(numbers, pa.int8()),
            "number": pa.array(numbers, pa.int64()),
            "real": pa.array(numbers, pa.float64()),
            "price": pa.array(prices, pa.decimal128(12, 2)),
            "moment": pa.array(moments, pa.timestamp("ms", "UTC")),
            "word": pa.array(words, pa.string()),
            "large": pa.array(words, pa.large_string()),
            "view": pa.array(words, pa.string_view()),
            "fixed": pa.array(some(lambda: dice.randbytes(3)), pa.binary(3)),
            "coded": pa.array(words, pa.string()).dictionary_encode(),
            "runs": pc.run_end_encode(pa.array(sorted(words, key=str), pa.string())),
            "items": pa.array(lists, pa.list_(pa.int32())),
            "item_views": pa.array(lists, pa.list_view(pa.int32())),
            "word_items": pa.array(word_lists, pa.large_list(pa.string_view())),
            "coded_items": pa.array(word_lists, pa.list_(pa.dictionary(pa.int8(), pa.string()))),
            "triple": pa.array(some(lambda: [dice.random() < 0.5] * 3), pa.list_(pa.bool_(), 3)),
            "record": pa.array(some(lambda: {"n": dice.randrange(9), "w": dice.choice(words)})),
        }
    )
