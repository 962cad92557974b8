"""Reads the cells of a workbook: xlsx through openpyxl, and .xls and .ods through calamine."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from beanproof.statements.statement import (
    MOST_COLUMNS,
    MOST_ROWS,
    MOST_UNPACKED_BYTES,
    SHEET_LINES,
    Cell,
    Line,
    StatementError,
    TooManyRowsError,
    choose_part,
)
from beanproof.statements.tables.header import is_header, is_transaction

_MOST_LINES = 2 * MOST_ROWS
"""Of all sheets together, blank lines included."""
_XLS = b"\xd0\xcf\x11\xe0"

Rows = Iterable[Sequence[object]]


def is_workbook(content: bytes) -> bool:
    """Whether a file is a zip archive, or the container that old Excel files come in."""
    return content.startswith((b"PK\x03\x04", _XLS))


def read_workbook(content: bytes, sheet: str) -> list[Line]:
    """Return the lines of the named sheet, or of the only visible one that has transactions."""
    sheets: dict[str, list[Line]] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            for name, rows in (_xlsx if _is_xlsx(content) else _xls_or_ods)(content, sheet):
                sheets[name] = list(_lines(rows))
                if sum(map(len, sheets.values())) > _MOST_LINES:
                    raise TooManyRowsError
    except (StatementError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A damaged workbook raises whatever its reader does, even Rust's panic.
        raise StatementError(
            "it is a damaged workbook, one with a password, or another kind of archive. Save it as CSV."
        ) from error
    rows_of = {
        name: found for name, lines in sheets.items() if (found := next(filter(is_transaction, lines), None))
    }
    headed = [name for name, lines in sheets.items() if any(map(is_header, lines[:200]))]
    names = [name for name in rows_of if name in headed] or list(rows_of) or headed[:1] or list(sheets)[:1]
    return sheets.get(choose_part({name: str(rows_of.get(name, "")) for name in names}, "", "sheets"), [])


def _is_xlsx(content: bytes) -> bool:
    if content.startswith(_XLS):
        return False
    # The zip reader stops at the size that a member declares, so the declared sizes are a true bound.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise StatementError(f"it unpacks to more than {MOST_UNPACKED_BYTES // 2**20} MiB. Split it.")
        return "content.xml" not in archive.namelist()


def _wanted(visible: dict[str, bool], wanted: str) -> list[str]:
    if wanted:
        return [choose_part(dict.fromkeys(visible, ""), wanted, "sheets")]
    return [name for name in visible if visible[name]]


def _xlsx(content: bytes, wanted: str) -> Iterator[tuple[str, Rows]]:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for name in _wanted({name: sheet.sheet_state == "visible" for name, sheet in sheets.items()}, wanted):
        # Banks' programs declare wrong dimensions, which would cut rows off in silence.
        sheets[name].reset_dimensions()
        yield name, sheets[name].iter_rows(values_only=True)


def _xls_or_ods(content: bytes, wanted: str) -> Iterator[tuple[str, Rows]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    visible = {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in book.sheets_metadata}
    for name in _wanted(visible, wanted):
        if ((sheet := book.get_sheet_by_name(name)).end or (0, 0))[0] > _MOST_LINES:
            raise TooManyRowsError
        yield name, sheet.to_python(skip_empty_area=False)


def _lines(rows: Rows) -> Iterator[Line]:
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
