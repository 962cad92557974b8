"""Is the entry in the books already?"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from beanproof.guard.case import Case
from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.records import Entry

WINDOW_DAYS = 3
"""A card payment made on a Friday reaches the statement on Monday."""


def duplicate(case: Case) -> Iterator[Finding]:
    """Doubt an entry that moves the same amounts on the same accounts as one a few days from it."""
    booked, day, totals = case.ledger.books.entries, _day(case.entry), _totals(case.entry)
    start = bisect_left(booked, day - WINDOW_DAYS, key=_day)
    end = bisect_right(booked, day + WINDOW_DAYS, key=_day)
    if twins := [entry for entry in booked[start:end] if _totals(entry) == totals]:
        twin = min(reversed(twins), key=lambda entry: abs(_day(entry) - day))
        yield Finding(
            "duplicate",
            f'This may be booked already: "{twin.words}" on {twin.date} has the same amounts and accounts '
            f"({Path(twin.file).name}:{twin.line}).",
            Severity.REVIEW,
            hint="Book it only if it really happened twice.",
        )


def _day(entry: Entry) -> int:
    return entry.date.toordinal()


def _totals(entry: Entry) -> dict[tuple[str, str], Decimal]:
    totals: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for posting in entry.postings:
        totals[posting.account, posting.currency] += posting.number
    return {key: number for key, number in totals.items() if number}
