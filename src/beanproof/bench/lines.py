"""Dataclass records in JSON Lines files that survive a kill.

The text is the standard library's JSON, which can spell the half characters that a model may write.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from msgspec import ValidationError, convert, to_builtins

from beanproof.errors import BeanproofError
from beanproof.files import write_whole

T = TypeVar("T")


def read_lines(path: Path, kind: type[T]) -> list[T]:
    """Return a file's records, less a last line that a kill left half written."""
    if not path.exists():
        return []
    records = []
    for number, line in enumerate(path.read_bytes().splitlines(keepends=True), 1):
        try:
            if line.strip():
                records.append(convert(json.loads(line), kind))
        except (ValueError, ValidationError) as error:
            if line.endswith(b"\n"):
                raise BeanproofError(f"{path}, line {number}, is damaged: {error}.") from error
    return records


def append_line(path: Path, record: object) -> None:
    """Add a record, in place of a half-written one if the file ends in that."""
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read(1) not in {b"", b"\n"}:
            file.seek(0)
            whole, newline, last = file.read().rpartition(b"\n")
            try:
                json.loads(last)
            except ValueError:
                file.truncate(len(whole + newline))
            else:
                file.write(b"\n")
        file.write(json.dumps(to_builtins(record)).encode() + b"\n")


def write_lines(path: Path, records: Iterable[object]) -> None:
    """Replace a file's records."""
    write_whole(path, "".join(json.dumps(to_builtins(record)) + "\n" for record in records).encode())
