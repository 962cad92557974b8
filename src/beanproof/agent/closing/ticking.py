"""An account's postings ticked off against the bank's rows, as one would with a pencil."""

import datetime
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from operator import attrgetter

from beanproof.agent.closing.listings import Listing, Row
from beanproof.agent.verdict import Verdict
from beanproof.ledger.balances import lineage
from beanproof.records import Books, Entry, Mark

REACH = datetime.timedelta(10)
"""How far an entry's day may be from the bank's."""

_DATE = attrgetter("date")


@dataclass(frozen=True, slots=True, eq=False)
class Leg:
    """What an entry moves on the account: one posting that has had its row, or the sum of the others."""

    entry: Entry
    amount: Decimal
    mark: Mark | None = None

    @property
    def day(self) -> datetime.date:
        """The bank's day if that is known, or else the entry's."""
        return self.mark.date if self.mark else self.entry.date


@dataclass(frozen=True, slots=True)
class Ticks:
    """Rows and legs, paired and left over."""

    pairs: list[tuple[Row, Leg]]
    """Their amounts differ where the entry was altered or mistyped."""
    rows: list[Row]
    legs: list[Leg]


def between(books: Books, first: datetime.date, last: datetime.date) -> Iterator[Entry]:
    """Yield the entries from one day to another."""
    entries = books.entries
    for at in range(bisect_left(entries, first, key=_DATE), bisect_right(entries, last, key=_DATE)):
        yield entries[at]


def legs_of(entries: Iterable[Entry], account: str, currency: str) -> Iterator[Leg]:
    """Yield what entries move on an account and those below it."""
    for entry in entries:
        own = [p for p in entry.postings if p.currency == currency and account in lineage(p.account)]
        yield from (Leg(entry, posting.number, posting.mark) for posting in own if posting.mark)
        if rest := sum((posting.number for posting in own if not posting.mark), Decimal()):
            yield Leg(entry, rest)


def in_force(listing: Listing, books: Books, queue: Iterable[Verdict]) -> bool:
    """Whether any of its rows is booked or waits. If none does, the import was taken back."""
    waiting = {verdict.note.row for verdict in queue}
    if any(row.bank in waiting for row in listing.rows):
        return True
    listed, (first, last) = {(row.day, row.bank.amount) for row in listing.rows}, listing.span
    legs = legs_of(
        between(books, first - REACH, last + REACH), listing.account, listing.rows[0].bank.currency
    )
    return any((leg.day, leg.amount) in listed for leg in legs)


def tick(rows: Iterable[Row], legs: Iterable[Leg]) -> Ticks:
    """Pair by the mark and the amount, then by either, and last by an amount that was mistyped."""
    ticks = Ticks([], list(rows), list(legs))

    def marked(leg: Leg) -> Hashable:
        return leg.mark and (leg.mark.text, leg.mark.date)

    _pair(ticks, lambda row: [((row.text, row.day), row.bank.amount)], lambda leg: (marked(leg), leg.amount))
    _pair(ticks, lambda row: [(row.text, row.day)], marked)
    _pair(ticks, lambda row: [row.bank.amount], attrgetter("amount"))
    _pair(ticks, lambda row: [-row.bank.amount, *swaps(row.bank.amount)], attrgetter("amount"))
    return ticks


def swaps(number: Decimal) -> list[Decimal]:
    """Return the other numbers that swapping two digits gives, those of neighbours first."""
    sign, digits, exponent = number.as_tuple()
    digits = (0,) * (1 - int(exponent) - len(digits)) + digits
    found = []
    for one, other in sorted(combinations(range(len(digits)), 2), key=lambda pair: pair[1] - pair[0]):
        swapped = list(digits)
        swapped[one], swapped[other] = swapped[other], swapped[one]
        found.append(Decimal((sign, tuple(swapped), int(exponent))))
    return [other for other in found if other != number]


def _pair(ticks: Ticks, keys: Callable[[Row], Iterable[Hashable]], key: Callable[[Leg], Hashable]) -> None:
    """Pair what is left and shares a key, the nearest days first."""
    free: dict[Hashable, list[Leg]] = defaultdict(list)
    for leg in ticks.legs:
        free[key(leg)].append(leg)

    def gap(row: Row, leg: Leg) -> datetime.timedelta:
        return min(abs(day - leg.day) for day in row.bank.days)

    options = [
        (apart, at, leg)
        for at, row in enumerate(ticks.rows)
        for each in keys(row)
        for leg in free.get(each, ())
        if (apart := gap(row, leg)) <= REACH
    ]
    paired: set[int | Leg] = set()
    for _, at, leg in sorted(options, key=lambda option: (option[0], not option[2].mark)):
        if paired.isdisjoint((at, leg)):
            paired.update((at, leg))
            ticks.pairs.append((ticks.rows[at], leg))
    ticks.rows[:] = [row for at, row in enumerate(ticks.rows) if at not in paired]
    ticks.legs[:] = [leg for leg in ticks.legs if leg not in paired]
