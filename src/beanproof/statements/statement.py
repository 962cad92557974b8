"""What a statement holds, and what a person may say about its form."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from beanproof.errors import BeanproofError
from beanproof.findings import Code, Finding
from beanproof.notes import BankRow

MOST_BYTES = 16 * 2**20
MOST_UNPACKED_BYTES = 64 * 2**20
MOST_ROWS = 20_000
MOST_COLUMNS = 200
SHEET_LINES = 2**20
"""A spreadsheet may save all its lines, however many are blank."""

Cell = str | Decimal
"""A workbook's number is a Decimal, as no notation is in doubt there."""


class StatementError(BeanproofError):
    """A statement can't be read without a guess."""


class TooManyRowsError(StatementError):
    """A statement is over the limit."""

    def __init__(self) -> None:
        super().__init__(f"it has more than {MOST_ROWS:,} rows. Split it.")


class DateOrder(StrEnum):
    """The order of day, month and year."""

    DMY = "dmy"
    MDY = "mdy"
    YMD = "ymd"


class DecimalMark(StrEnum):
    """What stands before the cents."""

    POINT = "point"
    COMMA = "comma"


class Charges(StrEnum):
    """The sign of money that is spent."""

    NEGATIVE = "negative"
    POSITIVE = "positive"


@dataclass(frozen=True, slots=True)
class Form:
    """Overrides for what is otherwise found out. A column is named by its heading, or its number from 1."""

    date: str = ""
    amount: str = ""
    debit: str = ""
    credit: str = ""
    marker: str = ""
    descriptions: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    charges: Charges | None = None
    currency: str = ""
    encoding: str = ""
    sheet: str = ""
    """A workbook's sheet, or the number of one account in an OFX file."""


class Line(NamedTuple):
    """The cells of one line of a table."""

    number: int
    cells: tuple[Cell, ...]
    is_cut: bool = True
    """Whether separators made the cells, so that a stray one may have shifted them."""

    def cell(self, column: int | None) -> Cell:
        """Return a cell, which is empty if the line or the table lacks the column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Item:
    """One row of a statement."""

    line: int
    text: str
    row: BankRow | Finding
    """The row, or the reason why it can't be booked."""
    doubts: tuple[Finding, ...] = ()
    id: str = ""
    """The bank's own name for the row, such as OFX's FITID. A bad file may give two rows the same."""
    corrects: str = ""
    """The id of an earlier row that this one replaces."""
    deletes: bool = False
    """Whether the row that it corrects is withdrawn, and nothing takes its place."""
    made: datetime.date | None = None
    """The day of purchase, where the file gives it apart from the day of posting."""
    posted: datetime.date | None = None
    """The day of posting, where the file gives it."""


@dataclass(frozen=True, slots=True)
class Balance:
    """What the bank says the account held at the end of a day, signed as in the ledger."""

    date: datetime.date
    amount: Decimal
    currency: str


@dataclass(frozen=True, slots=True)
class Statement:
    """The rows of a file, in its order."""

    items: tuple[Item, ...]
    remarks: tuple[str, ...] = ()
    """How the file was read, for a person to check."""
    name: str = ""
    opening: Balance | None = None
    """The balance on the day before the first row."""
    closing: Balance | None = None
    """The balance once every row is counted."""


def bad_row(line: int, cause: str) -> Finding:
    """Return the refusal of one row."""
    return Code.BAD_ROW.finding(f"Line {line} of the statement can't be used: {cause}.")
