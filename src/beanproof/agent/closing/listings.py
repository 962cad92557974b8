"""What imported statements listed. The journal keeps it, so that a lost or altered entry can be named."""

import datetime
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from beanproof.ledger.marks import mark_for
from beanproof.notes import BankRow
from beanproof.statements.statement import Balance, Statement


class Row(NamedTuple):
    """A bank's row with its text, tidied as it is in `bank-text`."""

    bank: BankRow
    text: str

    @classmethod
    def of(cls, bank: BankRow, text: str) -> "Row":
        """Return a row with its text tidied."""
        return cls(bank, mark_for(bank, text).text)

    @property
    def day(self) -> datetime.date:
        """The day on which it changed the bank's balance."""
        return self.bank.posting_day

    def __str__(self) -> str:
        return f'"{self.text}" on {self.bank.date}'


@dataclass(frozen=True)
class Listing:
    """The rows and balances of one statement."""

    name: str
    account: str
    rows: tuple[Row, ...]
    opening: Balance | None = None
    closing: Balance | None = None

    @classmethod
    def of(cls, statement: Statement) -> Self | None:
        """Return what a statement lists, unless that is nothing."""
        rows = tuple(
            Row.of(row, item.text) for item in statement.items if (row := item.whole_row) and not row.deletes
        )
        if not rows:
            return None
        return cls(statement.name, rows[0].bank.account, rows, statement.opening, statement.closing)

    @cached_property
    def span(self) -> tuple[datetime.date, datetime.date]:
        """The first and the last day that it is known to cover."""
        days = [row.day for row in self.rows]
        days += [self.opening.date + datetime.timedelta(1)] if self.opening else []
        days += [self.closing.date] if self.closing else []
        return min(days), max(days)


def rows_of(listings: Iterable[Listing]) -> list[Row]:
    """Return each row once. Where statements overlap, the one that was imported later is right."""
    rows: list[Row] = []
    for listing in listings:
        first, last = listing.span
        # A download may have only a part of its first and last day.
        again = Counter((row.day, row.bank.amount) for row in listing.rows)
        corrected = {row.bank.corrects for row in listing.rows if row.bank.corrects}
        kept = []
        for row in rows:
            again[row.day, row.bank.amount] -= 1
            if not first < row.day < last and again[row.day, row.bank.amount] < 0:
                kept.append(row)
        rows = [row for row in (*kept, *listing.rows) if row.bank.id not in corrected]
    return rows
