"""Cuts CSV and its kin into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from beanproof.statements.statement import (
    MOST_COLUMNS,
    MOST_ROWS,
    SHEET_LINES,
    Line,
    StatementError,
    TooManyRowsError,
)
from beanproof.statements.tables.header import is_header, is_transaction

_SEPARATORS = "\t;,|"
_SAMPLE = 100
_LONGEST_LOOSE_LINE = 5000
# What keeps a spreadsheet from changing a cell: ="0012", '0012 and `0012.
_GUARDED = re.compile(r"""="(.*)"|'(.*)'|['`]([-+=@\d].*)""")


def read_delimited(text: str) -> list[Line]:
    """Return the lines that are not blank, cut at the separator that makes the most transactions of them."""
    if text.count("\n") > SHEET_LINES:
        raise TooManyRowsError
    physical = [f"{line}\n" for line in text.split("\n")]
    fits = {separator: _fit(physical, separator) for separator in _SEPARATORS}
    separator = max(fits, key=fits.__getitem__)
    if fits[separator] <= (0, 1) and all(
        re.fullmatch(r'(".*")?[;,\s]*', line) for line in physical[:_SAMPLE]
    ):
        # A spreadsheet that did not know the separator has saved each line as one cell.
        inner = [re.sub(r'^"(.*)"[;,]*$', r"\1", line).replace('""', '"') for line in physical]
        if max(unwrapped := [(_fit(inner, each), each) for each in _SEPARATORS])[0] > (0, 1):
            physical, separator = inner, max(unwrapped)[1]
    lines = list(islice(_lines(physical, separator), MOST_ROWS + _SAMPLE))
    if len(lines) == MOST_ROWS + _SAMPLE:
        raise TooManyRowsError
    return lines


def _fit(physical: Sequence[str], separator: str) -> tuple[int, int]:
    """Count the lines that are transactions or headers, and their cells."""
    found: list[Line] = []
    try:
        found += (line for line in islice(_lines(physical, separator), _SAMPLE) if len(line.cells) > 1)
    except StatementError:
        if not found:
            return 0, int(separator in physical[0])
    found = [line for line in found if is_transaction(line) or is_header(line)]
    return len(found), sum(len(line.cells) for line in found)


def _lines(physical: Sequence[str], separator: str) -> Iterator[Line]:
    at = 0
    while at < len(physical):
        number = at + 1
        rest = map(physical.__getitem__, range(at, len(physical)))
        # Strict, because a quote that is never closed would swallow the rows below it in silence.
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            at += reader.line_num
        except csv.Error:
            cells = _cut_loosely(physical[at], separator, number)
            at += 1
        if any(cells[MOST_COLUMNS:]):
            raise StatementError(f"line {number} has more than {MOST_COLUMNS} columns.")
        if any(cells) and any(cells := [_bare(cell.strip(" \t\n\0\xa0")) for cell in cells[:MOST_COLUMNS]]):
            yield Line(number, tuple(cells))


def _cut_loosely(text: str, separator: str, number: int) -> list[str]:
    """Cut a line with blanks after a quote, or lone quotes inside one. A quote ends before a separator."""
    mark, blanks = re.escape(separator), " \t".replace(separator, "")
    cell = re.compile(rf'[{blanks}]*+(?:"(.*?)(?<!\\)"[{blanks}]*|(?!")([^{mark}]*)){mark}')
    text, cells, at = text.removesuffix("\n") + separator, [], 0
    while at < len(text):
        if len(text) > _LONGEST_LOOSE_LINE or not (found := cell.match(text, at)):
            raise StatementError(f"line {number} has a quote that is not closed, or too long a cell.")
        cells.append(found[2] if found[1] is None else re.sub(r'["\\]"', '"', found[1]))
        at = found.end()
    return cells


def _bare(cell: str) -> str:
    return "".join(guarded.groups("")).strip() if (guarded := _GUARDED.fullmatch(cell)) else cell
