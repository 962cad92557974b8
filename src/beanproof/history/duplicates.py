"""Which booked entries may record the same event as another."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from beanproof.history.flows import Profile
from beanproof.history.habits import Habits
from beanproof.history.matching import WINDOW_DAYS
from beanproof.history.payees import Party, party
from beanproof.records import Books, Root

RECURRENCES = 3
"""From this many such pairs in the books, one more is a habit."""
_LOOKED_AT = 30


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


def twins(habits: Habits, profile: Profile, books: Books) -> Iterator[Profile]:
    """Yield the other entries that may record the same event."""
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
            same_payment = pays and kind is not Kinship.STRANGER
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
    pairs = (one.entry, two.entry), (two.entry, one.entry)
    is_one_party = any(party(own.words, other.payee, other.narration) is Party.SAME for own, other in pairs)
    return Kinship.REWORDED if is_one_party else Kinship.STRANGER


def _recurs(entries: Sequence[Profile], kind: Kinship) -> bool:
    """Whether enough of some entries, in date order, closely follow one to which they are so related."""
    found = 0
    for at, entry in enumerate(entries):
        first = bisect_left(entries, _day(entry) - WINDOW_DAYS, hi=at, key=_day)
        found += any(kinship(entry, earlier) is kind for earlier in entries[first:at])
        if found >= RECURRENCES:
            return True
    return False


def _day(profile: Profile) -> int:
    return profile.entry.date.toordinal()
