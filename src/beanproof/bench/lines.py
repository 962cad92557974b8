"""JSON Lines files that survive a kill."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from beanproof.bench.stored import Fields
from beanproof.errors import BeanproofError

T = TypeVar("T")


def read_lines(path: Path, restore: Callable[[Fields], T]) -> list[T]:
    """Return a file's records, less a last line that a kill left half written."""
    if not path.exists():
        return []
    records = []
    for number, line in enumerate(path.read_bytes().splitlines(keepends=True), 1):
        try:
            if line.strip():
                records.append(restore(json.loads(line)))
        except (ValueError, TypeError, KeyError, ArithmeticError) as error:
            if line.endswith(b"\n"):
                raise BeanproofError(f"{path}, line {number}, is damaged: {error}.") from error
    return records


def append_line(path: Path, fields: Fields) -> None:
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
        file.write(json.dumps(fields).encode() + b"\n")


def write_lines(path: Path, rows: Iterable[Fields]) -> None:
    """Replace a file's records."""
    write_whole(path, "".join(json.dumps(fields) + "\n" for fields in rows))


def write_whole(path: Path, text: str) -> None:
    """Replace a file, so that a reader finds all of the old text or all of the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, encoding="utf-8", newline="\n")
    draft.replace(path)
