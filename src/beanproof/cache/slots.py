"""Records kept in the user's cache folder. One that can't be read or kept costs time, and nothing else.

A record is a checksum followed by MessagePack. Its type comes from our code, so stored bytes can run nothing.
"""

import hashlib
import math
import os
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from platformdirs import user_cache_path
from xxhash import xxh3_128_hexdigest

from beanproof.files import DRAFT, write_whole

T = TypeVar("T")

_SUFFIX = ".cache"
_KEPT_SECONDS = {_SUFFIX: 60 * 86400, DRAFT: 3600}
# Beancount leaves placeholders in an entry that it can't book, and those don't fit the record's types.
_FAULTS = OSError, ArithmeticError, TypeError, ValueError, msgspec.MsgspecError
_SEAL_BYTES = hashlib.sha256().digest_size
_PACKAGE = Path(__file__).parents[1]


class Slot(Generic[T]):
    """The place of one record, which holds for as long as our code and its `basis` stay the same."""

    def __init__(self, kind: type[T], name: str = "", basis: str = "") -> None:
        self._kind = kind
        # Two installations keep a record each, or they would spoil each other's at every run.
        owner = ascii((str(_PACKAGE), kind.__name__, name))
        self._file = f"{hashlib.sha256(owner.encode()).hexdigest()[:32]}{_SUFFIX}"
        self._basis = sys.version, kind.__name__, name, basis

    def read(self) -> T | None:
        """Return the record, unless it is missing, damaged, out of date or someone else's."""
        if not (folder := _folder()):
            return None
        try:
            with (folder / self._file).open("rb", buffering=0) as file:
                if hasattr(os, "geteuid") and os.fstat(file.fileno()).st_uid != os.geteuid():
                    return None
                seal, packed = file.read(_SEAL_BYTES), file.read()
            if seal != self._seal(packed):
                return None
            return msgspec.msgpack.decode(packed, type=self._kind, dec_hook=_decode_array)
        except _FAULTS:
            return None

    def write(self, record: T) -> None:
        """Replace the record. It is not flushed, as the seal shows what a crash has torn."""
        if not (folder := _folder()):
            return
        with suppress(*_FAULTS):
            packed = msgspec.msgpack.encode(record, enc_hook=_encode_array)
            folder.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(folder / self._file, self._seal(packed) + packed, 0o600)
            _sweep(folder)

    def _seal(self, packed: bytes) -> bytes:
        # A checksum finds damage as well as a secure hash does, and far sooner. Nobody else can write here.
        return hashlib.sha256(ascii((self._basis, _code(), xxh3_128_hexdigest(packed))).encode()).digest()


def _encode_array(array: object) -> object:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"A record can't hold {array!r}.")
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, stored: Any) -> object:
    dtype, shape, content = stored
    return np.frombuffer(content, dtype).reshape(shape)


def _folder() -> Path | None:
    named = os.environ.get("BEANPROOF_CACHE", "")
    if named.lower() == "off":
        return None
    try:
        return (Path(named).expanduser() if named else user_cache_path("beanproof")) / "records"
    except (RuntimeError, KeyError):  # There is no home folder.
        return None


@cache
def _code() -> str:
    """The stamp of the package's modules and tables. A version number would miss an edited checkout."""
    files = sorted(file for file in _PACKAGE.rglob("*") if file.suffix in (".py", ".toml"))
    return hashlib.sha256(stamp(*files).encode()).hexdigest()


def stamp(*files: str | Path) -> str:
    """Return what changes when installed files do. No program can set back the last of these times."""
    found = zip(map(str, files), map(os.stat, files), strict=True)
    return ascii([(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns) for file, status in found])


def _sweep(folder: Path) -> None:
    """Leave no copy of a ledger that is long gone, and no draft of a process that was killed."""
    for file in folder.iterdir():
        if time.time() - file.stat().st_mtime > _KEPT_SECONDS.get(file.suffix, math.inf):
            file.unlink()
