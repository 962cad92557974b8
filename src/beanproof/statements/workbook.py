"""Reads the cells of an xlsx workbook."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from decimal import Decimal

from beanproof.statements.columns import is_header, is_transaction
from beanproof.statements.statement import (
    MOST_COLUMNS,
    MOST_ROWS,
    MOST_UNPACKED_BYTES,
    SHEET_LINES,
    Cell,
    Line,
    StatementError,
    TooManyRowsError,
)

_MOST_LINES = 2 * MOST_ROWS
"""Of all sheets together, blank lines included."""


def read_workbook(content: bytes, sheet: str) -> list[Line]:
    """Return the lines of the named sheet, or of the only visible one that has transactions."""
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = _sheets(content, sheet)
    except StatementError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its zip, XML or cell reader does.
        raise StatementError(
            "it is a damaged workbook, or another kind of archive. Save it as CSV."
        ) from error
    filled = [name for name, lines in sheets.items() if any(map(is_transaction, lines))]
    headed = [name for name, lines in sheets.items() if any(map(is_header, lines[:200]))]
    names = [name for name in filled if name in headed] or filled or headed
    if len(names) > 1:
        raise StatementError(f"the sheets {', '.join(map(repr, names))} all have rows. Pass --sheet.")
    return sheets[names[0]] if names else next(iter(sheets.values()), [])


def _sheets(content: bytes, wanted: str) -> dict[str, list[Line]]:
    from openpyxl import load_workbook

    # The zip reader stops at the size that a member declares, so the declared sizes are a true bound.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise StatementError(f"it unpacks to more than {MOST_UNPACKED_BYTES // 2**20} MiB. Split it.")
    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    if wanted and wanted not in book.sheetnames:
        raise StatementError(f"--sheet {wanted!r} is none of {', '.join(map(repr, book.sheetnames))}.")
    sheets: dict[str, list[Line]] = {}
    for sheet in book.worksheets:
        if sheet.title == wanted if wanted else sheet.sheet_state == "visible":
            # Banks' programs declare wrong dimensions, which would cut rows off in silence.
            sheet.reset_dimensions()
            sheets[sheet.title] = list(_lines(sheet.iter_rows(values_only=True)))
            if sum(map(len, sheets.values())) > _MOST_LINES:
                raise TooManyRowsError
    return sheets


def _lines(rows: Iterable[tuple[object, ...]]) -> Iterator[Line]:
    for number, values in enumerate(rows, 1):
        if number > SHEET_LINES:
            raise TooManyRowsError
        if any(value is not None for value in values[:MOST_COLUMNS]):
            if number > _MOST_LINES:
                raise TooManyRowsError
            cells = tuple(map(_cell, values[:MOST_COLUMNS]))
            if any(cell != "" for cell in cells):
                yield Line(number, cells, is_cut=False)


def _cell(value: object) -> Cell:
    if isinstance(value, datetime.date):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15:
        # A spreadsheet keeps 15 digits, and its own sums leave noise in the last of them.
        return Decimal(f"{Decimal(f'{round(value, 8):.15g}'):f}")
    return "" if value is None else str(value).strip()
