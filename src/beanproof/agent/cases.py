"""Files of notes with their right entries, for calibration and for the benchmark's keyed track."""

import datetime
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, ValidationError, convert

from beanproof.errors import BeanproofError
from beanproof.inputs import numbered_lines, parse_date, parse_object
from beanproof.records import Books

T = TypeVar("T")

CASES, LEDGER = "cases.jsonl", "ledger.beancount"
"""What a folder of cases holds."""
_MOST_DIGITS = 20


class CaseLine(Struct):
    """One line of such a file."""

    text: str
    postings: tuple[tuple[str, Decimal], ...] | None
    """Accounts and amounts, debits positive. None where no entry is right."""
    id: str | int | None = None
    currency: str | None = None
    tags: tuple[str, ...] | None = None
    today: datetime.date | None = None
    date: datetime.date | None = None
    account: str | None = None
    """With `amount`, it makes the case a bank row."""
    amount: Decimal | None = None


def read_case_lines(path: Path, books: Books, make: Callable[[CaseLine, int], T]) -> Iterator[T]:
    """Yield what `make` makes of each line and its number. It refuses one by raising ValueError.

    One bad line refuses the file, since a figure from the rest would measure something else.
    """
    if not (lines := list(numbered_lines(path))):
        raise BeanproofError(f"{path} has no cases.")
    for number, line in lines:
        try:
            yield make(_parsed(line, books), number)
        except (ValueError, ValidationError) as error:
            raise BeanproofError(f"Line {number} of {path} can't be used: {error}.") from error


def _parsed(line: str, books: Books) -> CaseLine:
    fields = parse_object(line)
    days = {name: parse_date(str(day)) if (day := fields.get(name)) else None for name in ("today", "date")}
    case = convert(fields | days, CaseLine)
    # JSON can spell half of a surrogate pair, which can't be sent or stored as UTF-8.
    case.text = case.text.encode(errors="replace").decode()
    for account, amount in [*(case.postings or ()), *([(case.account, case.amount)] if case.account else [])]:
        if account not in books.accounts:
            raise ValueError(f"the ledger has no account {account[:200]!r}")
        if amount is None or not amount.is_finite() or abs(amount.adjusted()) > _MOST_DIGITS:
            raise ValueError(f"{str(amount)[:40]} is no amount")
    return case
