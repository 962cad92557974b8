"""Pairs bank rows with entries, one to one, by the amount, the date and who was paid."""

import datetime
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum, auto
from itertools import combinations
from operator import attrgetter, itemgetter
from typing import NamedTuple

from beanproof.history.history import History
from beanproof.history.movements import Movement, around, is_transfer, movements
from beanproof.history.parties import by_words
from beanproof.history.payees import Party, party, payee_key
from beanproof.ledger.marks import mark_for
from beanproof.notes import BankRow
from beanproof.records import Books, Entry, Mark
from beanproof.text.terms import terms

WINDOW_DAYS = 3
"""A card payment made on a Friday reaches the statement on Monday."""
_TRANSFER_DAYS = 10
_NEAR_DAYS = 6
"""Short of a week, so that last week's payment is not taken for this week's."""
_CORRECTION_DAYS = 120
_TIP, _LESS = Decimal("0.35"), Decimal("0.05")
_MOST_RIVALS = 60
_MOST_PARTS = 8
_LEAST_RENUMBERED = 3


class Row(NamedTuple):
    """A bank row, with the mark that it would leave."""

    date: datetime.date
    """The day of purchase, if that is known."""
    amount: Decimal
    currency: str
    mark: Mark
    deletes: bool = False

    @classmethod
    def of(cls, row: BankRow, text: str) -> "Row":
        return cls(row.made or row.date, row.amount, row.currency, mark_for(row, text), row.deletes)

    def gap(self, found: Movement) -> int:
        """Return the fewest days between either of the row's days and either of a movement's."""
        booked = found.entry.date, found.bank_day
        return min(abs((one - other).days) for one in (self.date, self.mark.date) for other in booked)


class Fit(IntEnum):
    """How a row stands to an entry, surest first."""

    SAME = auto()
    LIKELY = auto()
    """The same amount, but the words or the day leave a doubt."""
    POSSIBLE = auto()
    """The same amount, under another name or another of the bank's ids."""
    CORRECTED = auto()
    """The bank says that this row takes the place of the entry's."""
    PART = auto()
    """This row and others of its payee add up to the entry."""
    NEAR = auto()
    """The same payee and nearly the amount, as after a tip or a slip of the finger."""


@dataclass(frozen=True, slots=True)
class Match:
    """The movement that a row has claimed."""

    movement: Movement
    fit: Fit
    party: Party = Party.SAME
    rest: tuple[Decimal, ...] = ()
    """For `PART`, the amounts of the other rows."""


_Weigh = Callable[[Row, Movement], Match | None]


def within_reach(rows: Iterable[Row], account: str, books: Books) -> list[Movement]:
    """Return the booked movements that some rows, at least one, could claim."""
    days, reach = list[datetime.date](), _TRANSFER_DAYS
    for row in rows:
        days += row.date, row.mark.date
        reach = _CORRECTION_DAYS if row.mark.replaces else reach
    return list(movements(around(books, days, reach), account))


def match(rows: Mapping[int, Row], found: Iterable[Movement], history: History) -> dict[int, Match]:
    """Give each of one account's numbered rows at most one movement, and each movement at most one row."""
    return _Matching(rows, sorted(found, key=_date), history).run() if rows else {}


def match_row(row: BankRow, text: str, books: Books, history: History) -> Match | None:
    """Match one row by itself. Its copies in its statement take the best entries first."""
    rows = dict.fromkeys(range(row.copies or 1), Row.of(row, text))
    found = match(rows, within_reach([rows[0]], row.account, books), history)
    return (
        max(found.values(), key=lambda one: (one.fit, not one.movement.mark))
        if len(found) == len(rows)
        else None
    )


def match_entry(entry: Entry, books: Books, history: History) -> Entry | None:
    """Return a booked entry whose bank row would have matched a new one, had that come first."""
    nearby = around(books, [entry.date], _TRANSFER_DAYS)
    for account in dict.fromkeys(posting.account for posting in entry.postings):
        # A row that was posted before the entry's day is an earlier payment.
        marked = [
            (one.entry, Row(one.entry.date, one.amount, one.currency, replace(one.mark, replaces="")))
            for one in movements(nearby, account)
            if one.mark and one.mark.date >= entry.date
        ]
        rows = {at: row for at, (_, row) in enumerate(marked)}
        for at, found in match(rows, movements([entry], account), history).items():
            if found.fit is not Fit.POSSIBLE:
                return marked[at][0]
    return None


class _Matching:
    def __init__(self, rows: Mapping[int, Row], found: list[Movement], history: History) -> None:
        self._rows, self._movements, self._history = _without_unstable_ids(rows, found), found, history
        self._first = min(row.mark.date for row in rows.values())
        self._last = max(row.mark.date for row in rows.values())
        self._matches: dict[int, Match] = {}
        self._taken: set[tuple[int, int]] = set()

    def run(self) -> dict[int, Match]:
        """Each step sees only what the surer ones before it have left."""
        money = attrgetter("amount", "currency")
        self._recognise_replaced()
        self._pair(money, money, self._equal)
        self._pair(attrgetter("mark.replaces"), _id, lambda _, found: Match(found, Fit.CORRECTED))
        self._pair(attrgetter("mark.id"), _id, self._restated)
        self._add_up()
        self._pair(attrgetter("currency"), lambda found: not found.mark and found.currency, self._near)
        return self._matches

    def _recognise_replaced(self) -> None:
        """A correction that is booked stands for itself, and for the row that it replaced."""
        corrections = {mark.replaces: one for one in self._movements if (mark := one.mark) and mark.replaces}
        for at, row in self._rows.items():
            found = corrections.get(row.mark.replaces or row.mark.id)
            if (
                found
                and (not row.mark.replaces or _id(found) == row.mark.id)
                and row.gap(found) <= _NEAR_DAYS
            ):
                self._claim(at, Match(found, Fit.SAME))

    def _equal(self, row: Row, found: Movement) -> Match | None:
        if row.mark.replaces and found.mark == row.mark:
            return Match(found, Fit.SAME)
        if row.mark.replaces or (days := row.gap(found)) > _TRANSFER_DAYS:
            return None
        if found.mark:
            fit = self._fit_to_mark(row, found, found.mark)
            return Match(found, fit, party(row.mark.text, found.mark.text)) if fit else None
        reach = _TRANSFER_DAYS if is_transfer(found.entry, self._history.books) else WINDOW_DAYS
        if days > max(reach, _NEAR_DAYS) or (who := self._party(row, found)) is Party.DISTINCT:
            return None
        # A bill may take days to clear. If the statement covers its entry's day, this is its only row.
        is_late = days > min(reach, _NEAR_DAYS) and not (
            days <= _NEAR_DAYS and self._covers(found.entry.date)
        )
        if who is Party.SAME and not is_late and not self._may_be_earlier(row, found):
            return Match(found, Fit.SAME)
        return Match(found, Fit.POSSIBLE if who is Party.OTHER else Fit.LIKELY, who)

    def _fit_to_mark(self, row: Row, found: Movement, old: Mark) -> Fit | None:
        """Say whether a row is the one that an entry is marked with, or only has the same amount."""
        new, days = row.mark, row.gap(found)
        who = party(new.text, old.text)
        if new.id and new.id == old.id and who is not Party.OTHER:
            # A bank that counts each file's rows from 1 gives tomorrow's fare today's id.
            return Fit.SAME if not days or new.text != old.text else Fit.POSSIBLE
        is_same_day = new.date == old.date or row.date == found.entry.date
        if new.id and old.id:
            return Fit.POSSIBLE if new.date == old.date and who is Party.SAME else None
        # A statement that covers the day of the mark and has no row for it has moved or reworded that row.
        is_covered = days <= WINDOW_DAYS and self._covers(old.date)
        if new.text == old.text:
            if new.date == old.date or is_covered:
                return Fit.SAME
            return Fit.LIKELY if is_same_day and self._first <= old.date <= self._last else None
        if terms(new.text) == terms(old.text):  # "Check 1043" is not "Check 1042".
            return Fit.POSSIBLE if new.date == old.date else None
        if who is Party.OTHER or not (is_same_day or is_covered or not days):
            return None
        if who is not Party.SAME:
            return Fit.POSSIBLE
        return Fit.SAME if is_covered else Fit.LIKELY

    def _covers(self, day: datetime.date) -> bool:
        """Whether the statement has all of a day's rows. It may begin in the middle of its first day."""
        return self._first < day <= self._last

    def _may_be_earlier(self, row: Row, found: Movement) -> bool:
        """Whether an entry from before the statement is one of a run, as yesterday's fare is."""
        if (day := found.entry.date) >= min(self._first, row.date):
            return False
        start = bisect_left(self._movements, day - datetime.timedelta(WINDOW_DAYS), key=_date)
        earlier = self._movements[start : bisect_right(self._movements, day, key=_date)]
        return any(other.amount == row.amount and other.entry is not found.entry for other in earlier)

    def _restated(self, row: Row, found: Movement) -> Match | None:
        """Match a known id with a new amount. Some banks reuse an id, so the party must fit too."""
        fits = row.gap(found) <= WINDOW_DAYS and row.currency == found.currency and not row.deletes
        is_same = fits and found.mark and party(row.mark.text, found.mark.text) is not Party.OTHER
        return Match(found, Fit.CORRECTED) if is_same else None

    def _near(self, row: Row, found: Movement) -> Match | None:
        if row.deletes or not _is_close(row.amount, found.amount) or row.gap(found) > WINDOW_DAYS:
            return None
        # A day's slack either way: a note is typed late, or the shop charges the next morning.
        is_timely = row.mark.date == row.date or (row.date - found.entry.date).days <= 1
        if not is_timely or (found.entry.date - row.mark.date).days > 1:
            return None
        return Match(found, Fit.NEAR) if by_words(row.mark.text, found.entry) is Party.SAME else None

    def _add_up(self) -> None:
        """Find entries that two or three rows of one payee add up to."""
        free = sorted((row.date, at) for at, row in self._rows.items() if at not in self._matches)
        reach = datetime.timedelta(WINDOW_DAYS)
        for found in self._movements if len(free) > 1 else ():
            if found.mark or len(found.postings) > 1 or not self._is_free(found):
                continue
            start = bisect_left(free, found.entry.date - reach, key=itemgetter(0))
            end = bisect_right(free, found.entry.date + reach, key=itemgetter(0))
            group = next(self._sums([at for _, at in free[start:end] if at not in self._matches], found), ())
            for at in group:
                rest = tuple(self._rows[other].amount for other in group if other != at)
                self._claim(at, Match(found, Fit.PART, rest=rest))

    def _sums(self, places: list[int], found: Movement) -> Iterator[tuple[int, ...]]:
        shops: dict[object, list[int]] = defaultdict(list)
        for at in places:
            row = self._rows[at]
            is_part = row.amount * found.amount > 0 and abs(row.amount) < abs(found.amount)
            if is_part and row.currency == found.currency and not row.deletes:
                shops[payee_key(row.mark.text)[:2]].append(at)
        for own in shops.values():
            for group in (group for size in (2, 3) for group in combinations(own[:_MOST_PARTS], size)):
                is_sum = sum(self._rows[at].amount for at in group) == found.amount
                if is_sum and self._party(self._rows[group[0]], found) > Party.OTHER:
                    yield group

    def _party(self, row: Row, found: Movement) -> Party:
        if by_words(row.mark.text, found.entry) is Party.SAME:
            return Party.SAME
        return self._history.parties.behind(row.mark.text, found)

    def _pair(self, of_row: Callable[[Row], object], of: Callable[[Movement], object], weigh: _Weigh) -> None:
        """Weigh the pairs that share a key, and take the best first."""
        # A round weighs only a row's nearest rivals, so that a thousand equal fares make no million pairs.
        while options := sorted(self._options(of_row, of, weigh), key=itemgetter(0)):
            for _, at, found in options:
                if at not in self._matches and self._is_free(found.movement):
                    self._claim(at, found)

    def _options(
        self, of_row: Callable[[Row], object], of: Callable[[Movement], object], weigh: _Weigh
    ) -> Iterator[tuple[tuple[object, ...], int, Match]]:
        """Yield each pair with its rank: the fit, the row's own mark, the party, a whole entry, nearness."""
        free: dict[object, list[Movement]] = defaultdict(list)
        for movement in self._movements:
            if (key := of(movement)) and self._is_free(movement):
                free[key].append(movement)
        earlier: Counter[tuple[datetime.date, Decimal]] = Counter()
        for at, row in self._rows.items():
            if at in self._matches or not (rivals := free.get(of_row(row))):
                continue
            centre = min(
                len(rivals), bisect_left(rivals, row.date, key=_date) + earlier[row.date, row.amount]
            )
            earlier[row.date, row.amount] += 1
            for one in rivals[max(0, centre - _MOST_RIVALS) : centre + _MOST_RIVALS]:
                if found := weigh(row, one):
                    nearness = abs(row.date - one.entry.date), abs(row.amount - one.amount)
                    yield (
                        (found.fit, one.mark != row.mark, -found.party, -len(one.postings), nearness),
                        at,
                        found,
                    )

    def _is_free(self, found: Movement) -> bool:
        return self._taken.isdisjoint((id(found.entry), at) for at in found.postings)

    def _claim(self, at: int, found: Match) -> None:
        self._matches[at] = found
        self._taken.update((id(found.movement.entry), place) for place in found.movement.postings)


def _without_unstable_ids(rows: Mapping[int, Row], found: Iterable[Movement]) -> Mapping[int, Row]:
    """Drop the ids of a bank that makes new ones at each download: known rows come back, but no id does."""
    known = {(one.amount, one.mark) for one in found if one.mark and one.mark.id}
    nameless = {(amount, mark.text, mark.date) for amount, mark in known}
    again = [row for row in rows.values() if (row.amount, row.mark.text, row.mark.date) in nameless]
    if len(again) < _LEAST_RENUMBERED or any((row.amount, row.mark) in known for row in again):
        return rows
    return {at: row._replace(mark=replace(row.mark, id="")) for at, row in rows.items()}


def _is_close(row: Decimal, booked: Decimal) -> bool:
    """Whether one amount is the other with a tip, or with two digits swapped or one mistyped."""
    if not booked or row.is_signed() != booked.is_signed():
        return False
    if -_LESS <= row / booked - 1 <= _TIP:
        return True
    one, other = (f"{abs(number):.2f}" for number in (row, booked))
    slips = [pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    return len(one) == len(other) and (len(slips) == 1 or (len(slips) == 2 and slips[0] == slips[1][::-1]))


def _id(found: Movement) -> str:
    return found.mark.id if found.mark else ""


def _date(found: Movement) -> datetime.date:
    return found.entry.date
