"""Tables as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from beanproof.errors import BeanproofError
from beanproof.inputs import DecodingError, decode, encoding_of, read_bytes

Choice = TypeVar("Choice", bound=StrEnum)

MOST_BYTES = 256 * 2**20
_SEPARATORS = ",;\t|"
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """The file and line, for messages."""
    cells: dict[str, str]
    """By heading, in lower case and with underscores between words."""

    def choice(self, kind: type[Choice], name: str, column: str) -> Choice | None:
        """Return the member that `name` spells, or None for no name. One with a question mark is refused."""
        if name and ("?" in name or slug(name) not in set(kind)):
            raise BeanproofError(f"{self.place}: {name[:40]!r} is no {column}. Use one of {', '.join(kind)}.")
        return kind(slug(name)) if name else None


def slug(text: str, joint: str = "-") -> str:
    """Return a name in lower case with its words joined, however it was typed or autocorrected."""
    return joint.join(re.findall(r"[^\W_]+", text.casefold()))


def _lines(path: Path, encoding: str) -> list[str]:
    content = read_bytes(path, MOST_BYTES)
    if content.startswith(_WORKBOOKS):
        raise BeanproofError(f"{path} is a workbook or an archive. Save it as CSV.")
    try:
        return io.StringIO(decode(content, encoding or encoding_of(content))).readlines()
    except DecodingError as error:
        raise BeanproofError(f"{path} can't be read: {error}") from error


def read_table(path: Path, needed: Collection[str], encoding: str = "") -> list[Row]:
    """Return the rows below the first line that has the needed headings, whatever separates them."""
    lines = _lines(path, encoding)
    for start, line in enumerate(lines):
        for separator in _SEPARATORS:
            headings = [slug(cell, "_") for cell in line.split(separator)]
            if set(needed) <= set(headings):
                return list(_rows(path, lines, start + 1, separator, headings))
    raise BeanproofError(f"{path} has no header row with the columns {', '.join(needed)}.")


def _rows(path: Path, lines: list[str], start: int, separator: str, headings: list[str]) -> Iterator[Row]:
    if repeated := [name for name in headings if name and headings.count(name) > 1]:
        raise BeanproofError(f"{path} has two columns named {repeated[0]}. Delete or rename one.")
    csv.field_size_limit(MOST_BYTES)
    # Strict, because a quote that is never closed would swallow the rows below it in silence.
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        place = f"{path}, line {start + reader.line_num + 1}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise BeanproofError(f"{place}: the quotes don't pair up ({error}).") from error
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(headings) :]):
            raise BeanproofError(f"{place} has more cells than the header. Quote cells with {separator!r}.")
        cells = (cells + [""] * len(headings))[: len(headings)]
        if any(cell.strip() for cell in cells) and [slug(cell, "_") for cell in cells] != headings:
            yield Row(place, dict(zip(headings, cells, strict=True)))
