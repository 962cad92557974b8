"""Tables and text as spreadsheets and editors save them."""

import codecs
import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from beanproof.errors import BeanproofError

MOST_BYTES = 256 * 2**20
_SEPARATORS = ",;\t|"
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """The file and line, for messages."""
    cells: dict[str, str]
    """By heading, in lower case and with underscores between words."""


def read_text(path: Path) -> str:
    """Read UTF-8, UTF-16 or, failing those, Excel's Western code page. Line ends become newlines."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise BeanproofError(f"{path} can't be read: {error.strerror}.") from error
    if len(content) > MOST_BYTES:
        raise BeanproofError(f"{path} is larger than {MOST_BYTES // 2**20} MiB. Split it.")
    if content.startswith(_WORKBOOKS):
        raise BeanproofError(f"{path} is a workbook or an archive. Save it as CSV.")
    for encoding in json.detect_encoding(content), "cp1252":
        try:
            text = codecs.decode(content, encoding).replace("\ufeff", "").rstrip("\x1a")
        except UnicodeDecodeError:
            continue
        return re.sub(r"\r+\n|\r", "\n", text)
    raise BeanproofError(f"{path} is not text in a known encoding. Save it as UTF-8.")


def read_table(path: Path, needed: Collection[str]) -> list[Row]:
    """Return the rows below the first line that has the needed headings, whatever separates them."""
    lines = io.StringIO(read_text(path)).readlines()
    for start, line in enumerate(lines):
        for separator in _SEPARATORS:
            headings = [_heading(cell) for cell in line.split(separator)]
            if set(needed) <= set(headings):
                return list(_rows(path, lines, start + 1, separator, headings))
    raise BeanproofError(f"{path} has no header row with the columns {', '.join(needed)}.")


def _heading(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell.casefold()))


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
        if any(cell.strip() for cell in cells) and list(map(_heading, cells)) != headings:
            yield Row(place, dict(zip(headings, cells, strict=True)))
