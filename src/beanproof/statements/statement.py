"""What a statement holds, and what a person may say about its form."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from shlex import quote
from typing import Any, NamedTuple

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


class Unit(StrEnum):
    """What a whole number counts."""

    WHOLE = "whole"
    CENTS = "cents"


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
    """A workbook's sheet, or the number of one account in a file that has several."""
    unit: Unit | None = None
    spent_marker: str = ""
    """What the marker column says for money spent, where its words are unknown."""
    ignore_balances: bool = False
    """Whether to go on where the rows don't add up to the bank's balances or totals."""


@dataclass(frozen=True, slots=True)
class Choice:
    """One answer to a question."""

    value: str
    """As the question's flag takes it."""
    shown: str
    """A row of the file as this answer reads it."""


_FIELDS: dict[str, tuple[str, type[str]]] = {
    "--date-order": ("date_order", DateOrder),
    "--decimal": ("decimal", DecimalMark),
    "--charges": ("charges", Charges),
    "--unit": ("unit", Unit),
    "--amount-column": ("amount", str),
    "--debit-column": ("debit", str),
    "--spent-marker": ("spent_marker", str),
    "--sheet": ("sheet", str),
}


@dataclass(frozen=True, slots=True)
class Question:
    """What a file leaves open, for a person to settle."""

    flag: str
    """The option of `beanproof import` that answers it."""
    text: str
    choices: tuple[Choice, ...]
    layout: str = ""
    """The same for every file with these columns."""

    def answer(self, choice: Choice, form: Form) -> Form:
        """Return the form that reads the file as chosen."""
        field, kind = _FIELDS[self.flag]
        changes: dict[str, Any] = {field: kind(choice.value)}
        return replace(form, **changes)


class UnsettledError(StatementError):
    """A statement can be read once its `question` is answered."""

    def __init__(self, question: Question, prefix: str = "") -> None:
        ways = "".join(f"\n  {question.flag} {quote(each.value)}: {each.shown}" for each in question.choices)
        super().__init__(f"{prefix}{question.text} Pass one of these:{ways}")
        self.question = question


class Line(NamedTuple):
    """The cells of one line of a table."""

    number: int
    cells: tuple[Cell, ...]
    is_cut: bool = True
    """Whether separators made the cells, so that a stray one may have shifted them."""

    def cell(self, column: int | None) -> Cell:
        """Return a cell, which is empty if the line or the table lacks the column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def __str__(self) -> str:
        return " | ".join(str(cell) for cell in self.cells if cell != "")[:100]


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

    @property
    def whole_row(self) -> BankRow | None:
        """The row with its ids and both of its days; None if it can't be booked."""
        if not isinstance(self.row, BankRow):
            return None
        return replace(
            self.row,
            id=self.id,
            made=self.made,
            posted=self.posted,
            corrects=self.corrects,
            deletes=self.deletes,
        )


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

    @property
    def unread(self) -> list[Item]:
        """The lines that look like transactions and could not be read."""
        return [
            item for item in self.items if isinstance(item.row, Finding) and item.row.code == Code.BAD_ROW
        ]


def bad_row(line: int, cause: str) -> Finding:
    """Return the refusal of one row."""
    return Code.BAD_ROW.finding(f"Line {line} of the statement can't be used: {cause}.")


def pending(line: int) -> Finding:
    """Return the reason why a row that the bank has not booked yet is left out."""
    return Code.PENDING.finding(
        f"Line {line} is still pending, and its amount may change. Import it once the bank has booked it."
    )


def no_money(line: int, cause: str = "has an amount of zero") -> Finding:
    """Return the reason why a row that changes no balance is left out."""
    return Code.CANCELLED.finding(f"Line {line} {cause}, so no money moved.")


def choose_part(parts: Mapping[str, str], wanted: str, noun: str) -> str:
    """Return the sheet or account to read. `parts` has a sample row for the name of each."""
    if wanted and wanted not in parts:
        raise StatementError(f"--sheet {wanted!r} is none of {', '.join(map(repr, parts))}.")
    if not wanted and len(parts) > 1:
        choices = tuple(Choice(name, f"{name}, with {row[:80]}") for name, row in parts.items())
        raise UnsettledError(Question("--sheet", f"It has several {noun}.", choices, "|".join(parts)))
    return wanted or next(iter(parts), "")
