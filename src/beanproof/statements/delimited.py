"""Cuts CSV and its kin into cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from beanproof.statements.columns import is_header, is_transaction
from beanproof.statements.statement import (
    MOST_COLUMNS,
    MOST_ROWS,
    SHEET_LINES,
    Line,
    StatementError,
    TooManyRowsError,
)

_SEPARATORS = "\t;,|"
_SAMPLE = 100
# What keeps a spreadsheet from changing a cell: ="0012" and '0012.
_GUARDED = re.compile(r"""="(.*)"|'([-+=@\d].*)""")


def read_delimited(text: str) -> list[Line]:
    """Return the lines that are not blank, cut at the separator that makes the most transactions of them."""
    if text.count("\n") > SHEET_LINES:
        raise TooManyRowsError
    separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator))
    lines = list(islice(_lines(text, separator, strict=True), MOST_ROWS + _SAMPLE))
    if len(lines) == MOST_ROWS + _SAMPLE:
        raise TooManyRowsError
    return lines


def _fit(text: str, separator: str) -> int:
    try:
        sample = list(islice(_lines(text, separator, strict=False), _SAMPLE))
    except StatementError:
        return 1
    return 2 * sum(is_transaction(line) or is_header(line) for line in sample)


def _lines(text: str, separator: str, strict: bool) -> Iterator[Line]:
    if strict:
        # Padding after a closing quote is harmless, but the strict reader would stop at it.
        text = re.sub(rf'(?<=") +(?=[{re.escape(separator)}\n])', "", text)
    # Strict, because a quote that is never closed would swallow the rows below it in silence.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise StatementError(
                f"line {number} has a quote that is not closed, or too long a cell."
            ) from error
        if cells is None:
            return
        if any(cells[MOST_COLUMNS:]):
            raise StatementError(f"line {number} has more than {MOST_COLUMNS} columns.")
        if any(cells) and any(cells := [_bare(cell.strip()) for cell in cells[:MOST_COLUMNS]]):
            yield Line(number, tuple(cells))


def _bare(cell: str) -> str:
    return guarded[1] or guarded[2] or "" if (guarded := _GUARDED.fullmatch(cell)) else cell
