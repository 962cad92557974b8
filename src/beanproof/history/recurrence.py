"""Entries that come at a steady interval, and those of them that are late."""

import calendar
import datetime
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple

from beanproof.history.payees import payee_key
from beanproof.history.precedents import total_of
from beanproof.records import Books, Entry, Root

_LEAST = 3
"""Two entries always have a steady interval."""
_LATEST = 6
_LOOKED_BACK = datetime.timedelta(3 * 366)
_LAPSED = 3
"""A series has ended once the books have gone on past this many of its days."""
_DRIFT = Decimal("0.35")
"""How far a bill may be from its usual amount."""
_DATE = attrgetter("date")


class Interval(NamedTuple):
    """The time from one entry of a series to the next."""

    name: str
    days: float
    slack: int
    """By how many days an entry may be early or late."""
    months: int = 0


_INTERVALS = (
    Interval("weekly", 7, 1),
    Interval("every two weeks", 14, 1),
    Interval("twice a month", 15.2, 3),
    Interval("every four weeks", 28, 0),
    Interval("monthly", 30.4, 6, 1),
    Interval("every two months", 60.9, 6, 2),
    Interval("quarterly", 91.3, 8, 3),
    Interval("twice a year", 182.6, 10, 6),
    Interval("yearly", 365.2, 12, 12),
)


@dataclass(frozen=True, slots=True)
class Series:
    """One payee's entries at a steady interval."""

    entries: Sequence[Entry]
    """The latest few, oldest first."""
    interval: Interval

    @property
    def is_fixed(self) -> bool:
        """Whether the last amounts were all the same."""
        return len({total_of(entry) for entry in self.entries[-_LEAST:]}) == 1

    def due(self, count: int = 1) -> datetime.date:
        """Return the day of the next entry, or of one after that."""
        last, interval = self.entries[-1].date, self.interval
        if not interval.months:
            return last + datetime.timedelta(round(interval.days * count))
        # The usual day of the month nearest to an even step, so that a rent paid early stays due on the 1st.
        usual = median_low(entry.date.day for entry in self.entries)
        even = last + datetime.timedelta(round(interval.days * count))
        months = (divmod(even.year * 12 + even.month - 1 + step, 12) for step in (-1, 0, 1))
        days = (datetime.date(y, m + 1, min(usual, calendar.monthrange(y, m + 1)[1])) for y, m in months)
        return min(days, key=lambda day: abs(day - even))

    def next_entry(self) -> Entry:
        """Return the last entry again, on the day that it is due."""
        last = self.entries[-1]
        return Entry(self.due(), last.payee, last.narration, last.postings)

    def resembles(self, day: datetime.date, total: Decimal) -> bool:
        """Whether a payment is near enough, in day and amount, to be the one that is due."""
        usual = total_of(self.entries[-1])
        is_near = abs((day - self.due()).days) < self.interval.days / 2
        return is_near and abs(total - usual) <= (0 if self.is_fixed else _DRIFT * usual)


def overdue(books: Books, today: datetime.date) -> list[Series]:
    """Return the series whose next entry was due before today and is not booked, the longest due first."""
    end = bisect_right(books.entries, today, key=_DATE)
    if not end:
        return []
    reached = books.entries[end - 1].date
    entries = books.entries[bisect_left(books.entries, reached - _LOOKED_BACK, key=_DATE) :]
    late = [
        series
        for series in _series(entries, books)
        if series.due() < today
        and reached < series.due(_LAPSED)
        and not _came_renamed(series, entries, books)
    ]
    return sorted(late, key=Series.due)


def _series(entries: Sequence[Entry], books: Books) -> Iterator[Series]:
    groups: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.postings and entry.is_plain:
            groups[payee_key(entry.payee, entry.narration)[:2], _purpose(entry, books)].append(entry)
    for group in (group for group in groups.values() if len(group) >= _LEAST):
        if series := _steady(group[-_LATEST:]):
            yield series
            continue
        # One payee may bill two things, each at its own price.
        totals = Counter(map(total_of, group))
        for total in (total for total, count in totals.items() if count >= max(_LEAST, len(group) / 4)):
            if series := _steady([entry for entry in group if total_of(entry) == total][-_LATEST:]):
                yield series


def _steady(entries: list[Entry]) -> Series | None:
    """Find the interval of the last entries. The longer a series, the more its amounts may differ."""
    gaps = [(later.date - earlier.date).days for earlier, later in pairwise(entries)]
    for interval in _INTERVALS:
        kept = [abs(gap - interval.days) <= interval.slack for gap in gaps]
        # A long series may have had one entry out of step, but a four-week one is told only by having none.
        if not all(kept) and not (len(gaps) == _LATEST - 1 and kept.count(False) == 1 and interval.slack):
            continue
        series, usual = Series(entries, interval), median_low(map(total_of, entries))
        is_bill = all(abs(total_of(entry) - usual) <= _DRIFT * usual for entry in entries[-_LEAST:])
        # The weekly shop is a habit, and no bill: a week without it lacks nothing.
        if series.is_fixed or (is_bill and interval.days >= 14 and len(entries) > _LEAST):
            return series
    return None


def _purpose(entry: Entry, books: Books) -> tuple[str, bool]:
    """The largest posting that says what the money was for, with its side. A new card does not change it."""

    def rank(at: int) -> tuple[bool, Decimal, Decimal]:
        posting = entry.postings[at]
        account = books.accounts.get(posting.account)
        is_category = account is not None and account.root in (Root.INCOME, Root.EXPENSES)
        return is_category, abs(posting.number), posting.number

    posting = entry.postings[max(range(len(entry.postings)), key=rank)]
    return posting.account, posting.number > 0


def _came_renamed(series: Series, entries: Sequence[Entry], books: Books) -> bool:
    """Whether the entry that is due was booked in other words, such as the bank's."""
    last = series.entries[-1]
    return any(
        entry.postings
        and series.resembles(entry.date, total_of(entry))
        and _purpose(entry, books) == _purpose(last, books)
        for entry in entries[bisect_right(entries, last.date, key=_DATE) :]
    )
