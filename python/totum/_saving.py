"""Tables in files and in pickles."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import suppress

from totum import _core
from totum._arguments import options
from totum._errors import Error
from totum._table import Table


def save(table: _core.Table, path: bytes) -> None:
    """Writes under another name beside the file, which takes its place only when all is well."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as device:
                _core.table_save(table, device.fileno())
        else:
            _replace(table, os.path.realpath(path))
    except OSError as cause:
        raise Error("io", f"cannot write {os.fsdecode(path)!r}: {cause.strerror}") from None


def _replace(table: _core.Table, target: bytes) -> None:
    name = f".totum-{os.urandom(8).hex()}".encode()
    unfinished = os.path.join(os.path.dirname(target), name)
    try:
        with open(unfinished, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, unfinished)
            _core.table_save(table, file.fileno())
            os.fsync(file.fileno())
        os.replace(unfinished, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(unfinished)


def restore(file_bytes: bytes, is_state: bool) -> Table:
    """The table of an Arrow IPC file's bytes. Pickles name this function, so it must stay."""
    with tempfile.NamedTemporaryFile(suffix=".arrow") as file:
        file.write(file_bytes)
        file.flush()
        frame = _core.read(options(), os.fsencode(file.name))
        if is_state:
            return Table(_core.partial(options(), _core.merge((frame,)), None))
        return Table(_core.collect(options(), frame, None))
