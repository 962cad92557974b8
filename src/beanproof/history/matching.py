"""Pairs a statement's rows with what is booked or queued already, one to one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from beanproof.notes import BankRow, Note
from beanproof.records import Books, Entry
from beanproof.text.terms import telling, terms

Rows = Mapping[int, tuple[BankRow, str]]
"""Rows with their texts, by their place in the statement."""

WINDOW_DAYS = 3
"""A card payment made on a Friday reaches the statement on Monday."""
_NEAR_DAYS = 2 * WINDOW_DAYS
_MOST_RIVALS = 60
_STEM = 5


@dataclass(frozen=True, slots=True)
class Matches:
    """The entries that rows have claimed, by the row's place."""

    booked: dict[int, Entry]
    doubtful: dict[int, Entry]
    """Near misses, which only a person can tell from a second payment."""


@dataclass(frozen=True, slots=True, eq=False)
class _Slot:
    """A movement of the statement's account in the books."""

    row: BankRow
    entry: Entry
    imported: str | None
    """The bank's text, if it came from a statement of this account and so has the bank's own date."""

    @property
    def day(self) -> int:
        return self.row.date.toordinal()


def match(rows: Rows, books: Books, imported: Iterable[Note]) -> Matches:
    """Give each row at most one booked entry, and each entry at most one row."""
    if not rows:
        return Matches({}, {})
    days = [row.date.toordinal() for row, _ in rows.values()]
    first, last = min(days), max(days)
    start = bisect_left(books.entries, first - _NEAR_DAYS, key=lambda entry: entry.date.toordinal())
    end = bisect_right(books.entries, last + _NEAR_DAYS, key=lambda entry: entry.date.toordinal())
    texts: dict[BankRow | None, list[str]] = defaultdict(list)
    for note in imported:
        texts[note.row].append(note.text)
    account = next(iter(rows.values()))[0].account
    wholes, parts = _slots(books.entries[start:end], account, texts)

    def is_same(gap: int, alike: bool, slot: _Slot) -> bool:
        # Yesterday's imported coffee is not today's, unless this statement covers yesterday and lacks it.
        moved = slot.imported is None or (alike and first <= slot.day <= last)
        return gap == 0 or (gap <= WINDOW_DAYS and moved)

    def is_near(gap: int, alike: bool, slot: _Slot) -> bool:
        return alike and (slot.imported is None or gap <= WINDOW_DAYS)

    booked: dict[int, Entry] = {}
    doubtful: dict[int, Entry] = {}
    for slots, fits, found in (
        (wholes, is_same, booked),
        (parts, is_same, booked),
        (wholes, is_near, doubtful),
    ):
        claimed = {id(entry) for entry in booked.values()}
        free = [slot for slot in slots if id(slot.entry) not in claimed]
        found |= _pair({at: row for at, row in rows.items() if at not in booked}, free, fits)
    return Matches(booked, doubtful)


def match_notes(rows: Rows, notes: Sequence[Note]) -> dict[int, int]:
    """Give each row the place of at most one note with the very same row; those with its text go first."""
    found: dict[int, int] = {}
    for by_text in True, False:
        free: dict[tuple[BankRow | None, str], list[int]] = defaultdict(list)
        for place in sorted(set(range(len(notes))) - set(found.values()), reverse=True):
            free[notes[place].row, notes[place].text * by_text].append(place)
        for at, (row, text) in rows.items():
            if at not in found and (places := free[row, text * by_text]):
                found[at] = places.pop()
    return found


def twins(rows: Rows) -> Callable[[int], list[int]]:
    """Return a function that lists the other rows with a row's amount, within a few days of it."""
    equal: dict[tuple[Decimal, str, int], list[int]] = defaultdict(list)
    for at, (row, _) in rows.items():
        equal[row.amount, row.currency, row.date.toordinal()].append(at)

    def of(at: int) -> list[int]:
        row = rows[at][0]
        days = range(row.date.toordinal() - WINDOW_DAYS, row.date.toordinal() + WINDOW_DAYS + 1)
        return [other for day in days for other in equal[row.amount, row.currency, day][:10] if other != at]

    return of


def count_booked(row: BankRow, books: Books) -> int:
    """Return how many entries move a row's amount on its account, within a few days of it."""
    day = row.date.toordinal()
    start = bisect_left(books.entries, day - WINDOW_DAYS, key=lambda entry: entry.date.toordinal())
    end = bisect_right(books.entries, day + WINDOW_DAYS, key=lambda entry: entry.date.toordinal())
    wholes, _ = _slots(books.entries[start:end], row.account, {})
    return sum((slot.row.amount, slot.row.currency) == (row.amount, row.currency) for slot in wholes)


def _slots(
    entries: Iterable[Entry], account: str, texts: dict[BankRow | None, list[str]]
) -> tuple[list[_Slot], list[_Slot]]:
    """Return each entry's net movement and, as a bank may list a fee apart, each posting of several."""
    wholes, parts = [], []
    for entry in entries:
        own = [posting for posting in entry.postings if posting.account == account]
        for currency in dict.fromkeys(posting.currency for posting in own):
            numbers = [posting.number for posting in own if posting.currency == currency]
            row = BankRow(entry.date, account, sum(numbers, Decimal()), currency)
            wholes.append(_Slot(row, entry, texts[row].pop(0) if texts.get(row) else None))
            if len(numbers) > 1:
                parts += [_Slot(BankRow(entry.date, account, n, currency), entry, None) for n in numbers]
    return wholes, parts


def _pair(rows: Rows, slots: Iterable[_Slot], fits: Callable[[int, bool, _Slot], bool]) -> dict[int, Entry]:
    free: dict[tuple[Decimal, str], list[_Slot]] = defaultdict(list)
    for slot in slots:
        free[slot.row.amount, slot.row.currency].append(slot)
    found: dict[int, Entry] = {}
    # A round weighs only a row's nearest rivals, so that a thousand equal fares make no million pairs.
    while options := sorted(_options(rows, free, fits), key=lambda option: option[0]):
        taken = set()
        for _, at, slot in options:
            if at not in found and slot not in taken:
                found[at] = slot.entry
                taken.add(slot)
        rows = {at: row for at, row in rows.items() if at not in found}
        free = {money: [slot for slot in own if slot not in taken] for money, own in free.items()}
    return found


def _options(
    rows: Rows, free: Mapping[tuple[Decimal, str], list[_Slot]], fits: Callable[[int, bool, _Slot], bool]
) -> Iterator[tuple[tuple[bool, bool, int, int], int, _Slot]]:
    """Yield each possible pair with its rank: a row's own import, then shared words, then nearness."""
    earlier: dict[BankRow, int] = defaultdict(int)
    for at, (row, text) in rows.items():
        slots, day = free.get((row.amount, row.currency), []), row.date.toordinal()
        centre = min(len(slots), bisect_left(slots, day, key=lambda slot: slot.day) + earlier[row])
        earlier[row] += 1
        for slot in slots[max(0, centre - _MOST_RIVALS) : centre + _MOST_RIVALS]:
            gap, shared = abs(slot.day - day), len(_stems(text) & _stems(slot.imported or slot.entry.words))
            if gap <= _NEAR_DAYS and fits(gap, shared > 0, slot):
                yield (bool(gap) or slot.imported != text, not shared, gap, -shared), at, slot


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    """Banks cut names short."""
    return frozenset(term[:_STEM] for term in telling(terms(text)))
