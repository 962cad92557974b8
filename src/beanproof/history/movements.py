"""What entries do to one account, in the pieces that a bank would list as rows."""

import datetime
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from beanproof.records import Books, Entry, Mark, Root


@dataclass(frozen=True, slots=True, eq=False)
class Movement:
    """An amount that an entry moves on an account."""

    entry: Entry
    postings: tuple[int, ...]
    """The places of the postings that add up to it."""
    amount: Decimal
    currency: str
    mark: Mark | None = None
    """The bank row that it is known to book."""

    @property
    def bank_day(self) -> datetime.date:
        """The day on which the bank posted it if that is known, or else the entry's."""
        return self.mark.date if self.mark else self.entry.date

    @property
    def account(self) -> str:
        return self.entry.postings[self.postings[0]].account


def movements(entries: Iterable[Entry], account: str) -> Iterator[Movement]:
    """Yield what each entry moves on an account.

    Postings that share a mark, or have none, come first as a sum and then one by one, since a bank may list
    a fee as a row of its own.
    """
    for entry in entries:
        groups: dict[tuple[str, Mark | None], list[int]] = {}
        for at, posting in enumerate(entry.postings):
            if posting.account == account:
                groups.setdefault((posting.currency, posting.mark), []).append(at)
        for (currency, mark), places in groups.items():
            for part in dict.fromkeys([tuple(places), *((at,) for at in places)]):
                amount = sum((entry.postings[at].number for at in part), Decimal())
                yield Movement(entry, part, amount, currency, mark)


def around(books: Books, days: Sequence[datetime.date], reach: int) -> Sequence[Entry]:
    """Return the entries from `reach` days before the first of some days to as many after the last."""
    # Days are counted as numbers, since a date near the year 1 or 9999 can't be moved.
    start = bisect_left(books.entries, min(days).toordinal() - reach, key=_day)
    return books.entries[start : bisect_right(books.entries, max(days).toordinal() + reach, key=_day)]


def _day(entry: Entry) -> int:
    return entry.date.toordinal()


def others_of(entry: Entry, account: str) -> frozenset[str]:
    """Return the accounts that face one account in an entry."""
    return frozenset(posting.account for posting in entry.postings) - {account}


def is_transfer(entry: Entry, books: Books) -> bool:
    """Whether an entry only moves money between the owner's accounts, so that two banks list it."""
    roots = {books.accounts[leg.account].root for leg in entry.postings if leg.account in books.accounts}
    return roots <= {Root.ASSETS, Root.LIABILITIES}
