"""The user's own history: which booked entries a text resembles, and how accounts are used."""

import datetime
from array import array
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import TypeVar

import numpy as np

from beanproof.history.index import TermIndex
from beanproof.history.payees import key_of_terms
from beanproof.history.texts import EntryTexts, Terms
from beanproof.ledger.compiler import collector_paused
from beanproof.ledger.table import EntryTable, Ints, Selection, groups, members
from beanproof.records import Entry
from beanproof.text.terms import telling, terms

K = TypeVar("K")

Shape = frozenset[tuple[str, int]]
"""The accounts of an entry, each with its side: 1 for a debit, -1 for a credit."""

_FADING_DAYS = 240
"""An entry of this age weighs a quarter of today's."""
_RECENT = 12
_LATEST = 200
_SHORTLIST = 40
_NO_TABLE = EntryTable.of()
_NO_TEXTS = EntryTexts.of(_NO_TABLE)


@dataclass(frozen=True, slots=True)
class Precedent:
    """One way in which a payee has been booked. Where an entry has no payee, its narration stands in."""

    entry: Entry
    """The latest entry with this payee and shape."""
    similarity: float
    """From 0 to 1: the rarity-weighted overlap of the text with the nearest such entry's words."""
    named: float
    """From 0 to 1: how surely the text names the payee."""
    share: float
    """The recency-weighted share of the payee's entries that have this shape."""
    count: int
    age_days: int
    """The distance between the day asked about and `entry`; never negative."""
    repeats: int
    """How many of the latest in a row, `entry` included, had exactly its amounts."""
    amounts: tuple[Decimal, ...]
    """The totals of the latest entries, newest first."""
    usual_narration: str = ""
    """The narration that at least two, and at least half, of the latest entries have."""


@dataclass(eq=False, slots=True)
class _Habit:
    name: tuple[str, ...]
    shape: Shape
    entries: Sequence[Entry]
    """By date."""
    places: list[int]
    """Of those entries, among all."""


def shape_of(entry: Entry) -> Shape:
    """Return the accounts of an entry with their sides."""
    return frozenset([(leg.account, -1 if leg.number < 0 else 1) for leg in entry.postings])


def total_of(entry: Entry) -> Decimal:
    """Return the larger of an entry's debits and credits, in the currency of its largest posting."""
    if not entry.postings:
        return Decimal(0)
    one, other = entry.postings[0], entry.postings[-1]
    if len(entry.postings) == 2 and one.currency == other.currency and one.number > 0 > other.number:
        return max(one.number, -other.number)
    currency = max(entry.postings, key=lambda leg: (leg.is_plain, abs(leg.number))).currency
    numbers = [leg.number for leg in entry.postings if leg.currency == currency]
    return max(
        sum((n for n in numbers if n > 0), Decimal(0)), -sum((n for n in numbers if n < 0), Decimal(0))
    )


class Precedents:
    """An index of booked entries. A side is 1 for a debit and -1 for a credit."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.table = entries if isinstance(entries, EntryTable) else _NO_TABLE
        """The first of the entries, if they came as a table. Those are indexed without being made."""
        self.entry_texts = EntryTexts.of(self.table) if self.table else _NO_TEXTS
        self._added: list[Entry] = []
        self._places = list(range(len(self.table)))
        self.entries = Selection(self._entry, self._places)
        """Every entry, in the order in which it was added."""
        self.latest = self.table[-_LATEST:]
        """The last of those, which show today's style."""
        self._index = TermIndex()
        self._habits: dict[tuple[tuple[str, ...], Shape], _Habit] = {}
        self._indexed: set[tuple[_Habit, tuple[str, ...]]] = set()
        self._habit_of_text: list[_Habit] = []
        self._days: defaultdict[object, array[int]] = defaultdict(lambda: array("q"))
        """The dates of all entries (under None), and of those with each name, habit and shape."""
        self._shapes: defaultdict[tuple[str, int], dict[Shape, None]] = defaultdict(dict)
        self._weights: dict[object, float] = {}
        self._weighed_on = datetime.date.min
        self._answers = lru_cache(maxsize=16)(self._like)
        if self.table:
            self._index_table()
        else:
            for entry in entries:
                self.add(entry)

    def add(self, entry: Entry) -> None:
        """Learn from one more entry, of any date."""
        habit = self._meet(terms(entry.payee), terms(entry.narration), shape_of(entry))
        at = len(self._places)
        self._places.append(at)
        self._added.append(entry)
        for key in None, habit.name, habit, habit.shape:
            self._days[key].append(entry.date.toordinal())
        insort(habit.places, at, key=self._days[None].__getitem__)
        self._weights.clear()
        self._answers.cache_clear()
        self.latest = [*self.latest[1 - _LATEST :], entry]

    def latest_on(self, accounts: Iterable[str] = (), currency: str = "") -> Iterator[Entry]:
        """Yield, last first, some entries among which are all that have these accounts and this currency."""
        yield from reversed(self._added)
        table, rows = self.table, np.arange(len(self.table))
        wanted = [(table.legs.account, account) for account in accounts]
        for column, text in [*wanted, (table.legs.currency, currency)] if currency else wanted:
            rows = rows[np.isin(rows, table.owners[column == table.codes.get(text, -1)])]
        yield from map(table.__getitem__, rows[::-1].tolist())

    def _entry(self, at: int) -> Entry:
        tabled = len(self._places) - len(self._added)
        return self.table[at] if at < tabled else self._added[at - tabled]

    def _meet(self, payee: Terms, narration: Terms, shape: Shape) -> _Habit:
        """Return the habit of an entry with these terms and this shape, and index what is new in them."""
        name = key_of_terms(payee, narration)
        habit = self._habits.get((name, shape))
        is_new = habit is None
        if habit is None:
            places: list[int] = []
            habit = self._habits[name, shape] = _Habit(name, shape, Selection(self._entry, places), places)
            for leg in shape:
                self._shapes[leg][shape] = None
        found = telling(payee) + telling(narration)
        if (habit, found) not in self._indexed:
            self._indexed.add((habit, found))
            self._index.add(found)
            self._habit_of_text.append(habit)
            if payee and len(name) > 1 and is_new:
                # A name is also found when it is written as one word: WHOLEFOODS.
                self._index.add(("".join(name),))
                self._habit_of_text.append(habit)
        return habit

    @collector_paused()
    def _index_table(self) -> None:
        """Do what adding each entry would, once for all that have the same terms and sides."""
        table, (texts, text_of) = self.table, self.entry_texts
        firsts, shape_at = groups(table.heads.sides)
        shapes = [shape_of(table[at]) for at in firsts.tolist()]
        firsts, kind_of = groups(text_of, shape_at)
        kinds = zip(text_of[firsts].tolist(), shape_at[firsts].tolist(), strict=True)
        habits = [self._meet(texts[text][0], texts[text][1], shapes[shape]) for text, shape in kinds]
        numbers = {habit: number for number, habit in enumerate(self._habits.values())}
        habit_of = np.array(list(map(numbers.__getitem__, habits)))[kind_of]
        habits = list(numbers)

        def gathered(keys: Iterable[K], cells: Ints) -> Iterator[tuple[K, list[int]]]:
            numbers: dict[K, int] = {}
            number_of = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
            return zip(numbers, members(number_of[habit_of], cells), strict=True)

        for habit, places in gathered(habits, np.arange(len(table))):
            habit.places += places
        for keys in [None] * len(habits), habits, [h.name for h in habits], [h.shape for h in habits]:
            self._days.update((key, array("q", days)) for key, days in gathered(keys, table.heads.day))

    def like(self, text: str, day: datetime.date, limit: int = 8) -> list[Precedent]:
        """Return the precedents that share words with a text, best first."""
        # The wording of each proposal for a note asks the same question again.
        return list(self._answers(telling(terms(text)), day, limit))

    def _like(self, found: tuple[str, ...], day: datetime.date, limit: int) -> list[Precedent]:
        glued = [a + b for a, b in pairwise(found) if len(self._index.holders(a + b))]
        query = self._index.respell(found) | dict.fromkeys(glued, 1.0)
        asked, held = self._index.overlap(query)
        similarities = np.sqrt(asked * held)
        matches = np.flatnonzero(similarities != 0)[::-1]
        nearest: dict[_Habit, float] = {}
        for number in matches[np.argsort(-similarities[matches], kind="stable")].tolist():
            nearest.setdefault(self._habit_of_text[number], min(1.0, float(similarities[number])))
            if len(nearest) >= max(_SHORTLIST, limit):
                break
        named = {habit: self._named(habit, query) for habit in nearest}
        shares = {habit: self._weight(habit, day) / self._weight(habit.name, day) for habit in nearest}
        best: dict[object, _Habit] = {}
        for habit in sorted(nearest, key=lambda h: -(nearest[h] + named[h]) * (2 + shares[h])):
            best.setdefault((habit.name if habit.entries[-1].payee else (), habit.shape), habit)
        return [
            _precedent(habit, nearest[habit], named[habit], shares[habit], day)
            for habit in list(best.values())[:limit]
        ]

    def usage(self, account: str, side: int, day: datetime.date) -> float:
        """Return the recency-weighted share of all entries that have `account` on that side."""
        weight = self._leg_weight((account, side), day)
        return min(1.0, weight / self._weight(None, day)) if weight else 0.0

    def count(self, account: str) -> int:
        """Return the number of entries that use an account."""
        shapes = self._shapes.get((account, 1), {}) | self._shapes.get((account, -1), {})
        return sum(len(self._days[shape]) for shape in shapes)

    def _named(self, habit: _Habit, query: Mapping[str, float]) -> float:
        name = habit.name
        whole = max(query.get("".join(name), 0.0), min((query.get(term, 0.0) for term in name), default=0.0))
        if whole or not any(term in query for term in name):
            return whole
        rarities = {term: self._index.rarity(term) for term in name}
        part = sum(rarity * query.get(term, 0.0) for term, rarity in rarities.items()) / sum(
            rarities.values()
        )
        if habit.entries[-1].payee and name[0] in query and len(name[0]) > 2:
            # "Hertz" names Hertz Car Rental, unless other payees' entries have that word too.
            holders = self._index.holders(name[0])[-_SHORTLIST:].tolist()
            own = sum(self._habit_of_text[number].name == name for number in holders) / len(holders)
            return max(0.8 * part**2, 0.75 * own * query[name[0]])
        return 0.8 * part**2

    def _cached(self, day: datetime.date) -> dict[object, float]:
        if day != self._weighed_on:
            self._weights, self._weighed_on = {}, day
        return self._weights

    def _weight(self, key: object, day: datetime.date) -> float:
        weights = self._cached(day)
        if key not in weights:
            days, today = self._days[key], day.toordinal()
            if len(days) < _SHORTLIST:  # numpy's overhead is not repaid on a few entries.
                weights[key] = sum((1 + abs(today - then) / _FADING_DAYS) ** -2 for then in days)
            else:
                weights[key] = float(np.sum((1 + abs(today - np.array(days)) / _FADING_DAYS) ** -2))
        return weights[key]

    def _leg_weight(self, leg: tuple[str, int], day: datetime.date) -> float:
        weights = self._cached(day)
        if leg not in weights:
            weights[leg] = sum(self._weight(shape, day) for shape in self._shapes.get(leg, ()))
        return weights[leg]


def _precedent(habit: _Habit, similarity: float, named: float, share: float, day: datetime.date) -> Precedent:
    latest = habit.entries[-1]
    legs = Counter(latest.postings)
    same = takewhile(
        lambda entry: entry.postings == latest.postings or Counter(entry.postings) == legs,
        reversed(habit.entries),
    )
    recent = habit.entries[-_RECENT:][::-1]
    ((narration, times),) = Counter(entry.narration for entry in recent).most_common(1)
    return Precedent(
        entry=latest,
        similarity=similarity,
        named=named,
        share=min(1.0, share),
        count=len(habit.entries),
        age_days=abs((day - latest.date).days),
        repeats=sum(1 for _ in same),
        amounts=tuple(total_of(entry) for entry in recent),
        usual_narration=narration if times >= max(2, len(recent) / 2) else "",
    )
