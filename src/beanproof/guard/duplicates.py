"""Is the entry in the books already?"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from pathlib import Path

from beanproof.findings import Code, Finding
from beanproof.guard.case import Case
from beanproof.history.flows import Profile
from beanproof.history.habits import Habits
from beanproof.history.matching import WINDOW_DAYS
from beanproof.records import Books, Entry, Root

RECURRENCES = 3
"""From this many such pairs in the books, one more is a habit."""
_LOOKED_AT = 30
_HINT = "Book it only if it really happened twice."


class Kinship(Enum):
    """How two entries with one amount, days apart, are related."""

    COPY = auto()
    """The same words on the same day."""
    REPEAT = auto()
    """The same words on another day, like a daily fare."""
    REWORDED = auto()
    """One party in other words, like a note and its bank row."""
    STRANGER = auto()
    """Other words altogether, like two members' dues."""


def duplicate(case: Case) -> Iterator[Finding]:
    """Doubt an entry that moves the same money as one a few days from it, unless that is a habit."""
    books, row = case.ledger.books, case.note.row if case.note else None
    found = twins(case.habits, case.profile, books, row.account if row else "")
    if twin := min(found, key=lambda other: abs(_day(other) - _day(case.profile)), default=None):
        same = "amounts and accounts" if twin.totals == case.profile.totals else "amount"
        yield Code.DUPLICATE.finding(
            f'This may be booked already: "{twin.entry.words}" on {twin.entry.date} has the same {same} '
            f"({place(_as_booked(twin.entry, books))}).",
            _HINT,
        )
    # Where there are words, their checks see to this.
    if not case.comparison and case.entry in case.others:
        yield Code.DUPLICATE.finding("The same transaction stands twice in the text.", _HINT)


def twins(habits: Habits, profile: Profile, books: Books, statement: str = "") -> Iterator[Profile]:
    """Yield the other entries that may record the same event. `statement` is a bank row's account."""
    day = _day(profile)
    for at, movement in enumerate(profile.totals.items()):
        name = movement[0][0]
        pays = name in books.accounts and books.accounts[name].root in (Root.ASSETS, Root.LIABILITIES)
        if at and not pays:
            continue
        alike = habits.moving(movement)
        if len(alike) == 1 and alike[0] is profile:
            continue
        end = bisect_right(alike, day + WINDOW_DAYS, key=_day)
        start = max(bisect_left(alike, day - WINDOW_DAYS, key=_day), end - _LOOKED_AT)
        habitual: dict[Kinship, bool] = {}
        for other in reversed(alike[start:end]):
            if other is profile:
                continue
            kind = kinship(profile, other)
            # One payment may have been put in two categories.
            same_payment = pays and (name == statement or kind is not Kinship.STRANGER)
            if other.totals == profile.totals or same_payment:
                if kind not in habitual:
                    nearby = alike[max(0, end - _LOOKED_AT) : max(end, _LOOKED_AT)]
                    habitual[kind] = _recurs([one for one in nearby if one is not profile], kind)
                if not habitual[kind]:
                    yield other


def kinship(one: Profile, two: Profile) -> Kinship:
    """Return how two entries are related."""
    if one.entry.words.casefold() == two.entry.words.casefold():
        return Kinship.COPY if one.entry.date == two.entry.date else Kinship.REPEAT
    if _is_named_in(one, two) or _is_named_in(two, one):
        return Kinship.REWORDED
    return Kinship.STRANGER


def place(entry: Entry) -> str:
    """Return where an entry stands."""
    return f"{Path(entry.file).name}:{entry.line}"


def _is_named_in(one: Profile, two: Profile) -> bool:
    name = one.name if one.entry.payee else one.words
    return bool(name) and all(term in two.words for term in name)


def _recurs(entries: Sequence[Profile], kind: Kinship) -> bool:
    """Whether enough of some entries, in date order, closely follow one to which they are so related."""
    found = 0
    for at, entry in enumerate(entries):
        first = bisect_left(entries, _day(entry) - WINDOW_DAYS, hi=at, key=_day)
        found += any(kinship(entry, earlier) is kind for earlier in entries[first:at])
        if found >= RECURRENCES:
            return True
    return False


def _as_booked(entry: Entry, books: Books) -> Entry:
    """The index learns an entry before it has a place, and later writes move the lines of others."""
    start = bisect_left(books.entries, entry.date, key=lambda booked: booked.date)
    end = bisect_right(books.entries, entry.date, key=lambda booked: booked.date)
    same = (e for e in books.entries[start:end] if (e.words, e.postings) == (entry.words, entry.postings))
    return next(same, entry)


def _day(profile: Profile) -> int:
    return profile.entry.date.toordinal()
