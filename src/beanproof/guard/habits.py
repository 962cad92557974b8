"""What a ledger's entries have in common, counted once for the checks and for the audit."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from weakref import WeakKeyDictionary

from beanproof.guard.flows import Flow, Profile, profile_of
from beanproof.ledger.records import Entry
from beanproof.reading.precedents import Precedents

K = TypeVar("K")

Context = tuple[Hashable, ...]
"""What some flows share, such as `("word", "USD", "coffee")`. The first part is its kind."""

_SEASON_DAYS = 120


def _bump(counts: dict[K, int], key: K, step: int) -> None:
    if count := counts.get(key, 0) + step:
        counts[key] = count
    else:
        del counts[key]


class Tally:
    """The flows of one context."""

    __slots__ = ("counts", "credits", "debits", "roundness", "sizes", "total")

    def __init__(self) -> None:
        self.total = 0
        self.counts: dict[tuple[str, str], int] = {}
        """By debited and credited account."""
        self.debits: dict[str, int] = {}
        self.credits: dict[str, int] = {}
        self.sizes: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        """For each pair of accounts, and under `ANY` for all of them."""
        self.roundness = [0, 0, 0]

    def count(self, flow: Flow, step: int) -> None:
        """Count a flow in, or with a step of -1 out."""
        pair = flow.debit, flow.credit
        self.total += step
        self.roundness[flow.roundness] += step
        _bump(self.counts, pair, step)
        _bump(self.debits, flow.debit, step)
        _bump(self.credits, flow.credit, step)
        _bump(self.sizes[pair], flow.size, step)
        _bump(self.sizes[ANY], flow.size, step)


ANY = "", ""
_NOTHING = Tally()


def root_name(account: str) -> str:
    """Return the first part of an account's name."""
    return account.partition(":")[0]


def wording(profile: Profile, currency: str) -> list[list[Context]]:
    """Return the contexts that an entry's date and words put it in, from the widest to the narrowest."""
    levels: list[list[Context]] = [[("season", currency, profile.entry.date.toordinal() // _SEASON_DAYS)]]
    if profile.words:
        levels.append([("word", currency, word) for word in profile.words])
        levels += [[("name", currency, profile.name)], [("text", currency, profile.words)]]
    return levels


def _contexts(profile: Profile, flow: Flow) -> Iterator[Context]:
    yield "all", flow.currency
    yield "roots", flow.currency, root_name(flow.debit), root_name(flow.credit)
    yield "debit", flow.currency, flow.debit
    yield "credit", flow.currency, flow.credit
    for level in wording(profile, flow.currency):
        yield from level


class Habits:
    """An index of booked entries. A context is tallied when it is first asked for."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.profiles: list[Profile] = []
        self.uses: dict[str, Counter[str]] = {}
        """How many postings each account has in each currency."""
        self.first_uses: list[int] = []
        """The number of each entry that was the first on some account."""
        self.at_cost: set[tuple[str, str]] = set()
        """The accounts and commodities that have had lots."""
        self.moving: dict[Hashable, list[Profile]] = defaultdict(list)
        """For an account with its currency and a net amount, the entries that have it, by date."""
        self._flows: dict[Context, list[Flow]] = defaultdict(list)
        self._tallies: dict[Context, Tally] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        """Learn from one more entry, of any date."""
        profile = profile_of(entry)
        if any(posting.account not in self.uses for posting in entry.postings):
            self.first_uses.append(len(self.profiles))
        self.profiles.append(profile)
        for posting in entry.postings:
            if posting.account not in self.uses:
                self.uses[posting.account] = Counter()
            self.uses[posting.account][posting.currency] += 1
            if posting.valuation.startswith("{"):
                self.at_cost.add((posting.account, posting.currency))
        for movement in profile.totals.items():
            insort(self.moving[movement], profile, key=lambda other: other.entry.date)
        for flow in profile.flows:
            for context in _contexts(profile, flow):
                self._flows[context].append(flow)
                if context in self._tallies:
                    self._tallies[context].count(flow, 1)

    def tally(self, *context: Hashable) -> Tally:
        """Return the counts of a context."""
        if (tally := self._tallies.get(context)) is None:
            if context not in self._flows:
                return _NOTHING
            tally = self._tallies[context] = Tally()
            for flow in self._flows[context]:
                tally.count(flow, 1)
        return tally

    @contextmanager
    def without(self, profile: Profile) -> Iterator[None]:
        """Take a booked entry out of every tally for a while, so that it can't vouch for itself."""
        own = [(self.tally(*context), flow) for flow in profile.flows for context in _contexts(profile, flow)]
        for tally, flow in own:
            tally.count(flow, -1)
        try:
            yield
        finally:
            for tally, flow in own:
                tally.count(flow, 1)


_KEPT: WeakKeyDictionary[Precedents, Habits] = WeakKeyDictionary()


def habits_of(precedents: Precedents) -> Habits:
    """Return the index that lives as long as a reader's precedents, with all that they have learned."""
    if (habits := _KEPT.get(precedents)) is None:
        habits = _KEPT[precedents] = Habits()
    for entry in precedents.entries[len(habits.profiles) :]:
        habits.add(entry)
    return habits
