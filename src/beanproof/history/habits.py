"""What a ledger's entries have in common, counted once for the checks and for the audit."""

import datetime
from bisect import insort
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from beanproof.history.columns import FlowColumns
from beanproof.history.flows import SEASON_DAYS, Flow, Profile, profile_of, root_name
from beanproof.history.texts import EntryTexts
from beanproof.ledger.table import EntryTable, Selection, groups
from beanproof.records import Entry

Context = tuple[Hashable, ...]
"""What some flows share, such as `("word", "USD", "coffee")`. The first part is its kind."""

Movement = tuple[tuple[str, str], Decimal]
"""An account with its currency, and its net change."""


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

    def count(self, flow: Flow, times: int = 1) -> None:
        """Count a flow in."""
        debit, credit, _, _, size, roundness = flow
        pair = debit, credit
        self.total += times
        self.roundness[roundness] += times
        self.counts[pair] = self.counts.get(pair, 0) + times
        self.debits[debit] = self.debits.get(debit, 0) + times
        self.credits[credit] = self.credits.get(credit, 0) + times
        own, every = self.sizes[pair], self.sizes[ANY]
        own[size] = own.get(size, 0) + times
        every[size] = every.get(size, 0) + times

    def discount(self, flow: Flow) -> None:
        """Count a flow out, and leave no count of zero."""
        debit, credit, _, _, size, roundness = flow
        pair = debit, credit
        self.total -= 1
        self.roundness[roundness] -= 1
        if left := self.counts.pop(pair) - 1:
            self.counts[pair] = left
        if left := self.debits.pop(debit) - 1:
            self.debits[debit] = left
        if left := self.credits.pop(credit) - 1:
            self.credits[credit] = left
        for sizes in self.sizes[pair], self.sizes[ANY]:
            if left := sizes.pop(size) - 1:
                sizes[size] = left


ANY = "", ""


def wording(profile: Profile, currency: str) -> list[Context]:
    """Return the contexts that an entry's date puts it in, and then its text, its name and each word."""
    contexts: list[Context] = [("season", currency, profile.entry.date.toordinal() // SEASON_DAYS)]
    if profile.words:
        contexts += ("text", currency, profile.words), ("name", currency, profile.name)
        contexts += [("word", currency, word) for word in profile.words]
    return contexts


def ways(debit: str, credit: str, currency: str) -> list[Context]:
    """Return the contexts that a flow's accounts put it in."""
    return [
        ("all", currency),
        ("roots", currency, root_name(debit), root_name(credit)),
        ("debit", currency, debit),
        ("credit", currency, credit),
    ]


def _contexts(profile: Profile, flow: Flow) -> list[Context]:
    return ways(*flow[:3]) + wording(profile, flow.currency)


class Habits:
    """An index of booked entries. A context is tallied when it is first asked for.

    A table is searched as it is. Entries that are added one by one, as for an audit, are indexed.
    """

    def __init__(self, table: EntryTable | None = None, entry_texts: EntryTexts | None = None) -> None:
        self._table = table = EntryTable.of() if table is None else table
        self._columns = FlowColumns(table, entry_texts or EntryTexts.of(table))
        self._places = list(range(len(table)))
        self._profiles: dict[int, Profile] = {}
        self.profiles = Selection(self._profile, self._places)
        self.accounts = {account for account, _ in table.holdings()}
        """Those that have a posting."""
        self.first_uses: list[int] = sorted(set(table.owners[groups(table.legs.account)[0]].tolist()))
        """The number of each entry that was the first on some account."""
        self._moving: dict[Movement, list[int]] = {}
        self._flows: dict[Context, list[Flow]] = defaultdict(list)
        self._tallies: dict[Context, Tally] = {}

    def add(self, entry: Entry) -> None:
        """Learn from one more entry, of any date."""
        at = len(self._places)
        profile = self._profiles[at] = profile_of(entry)
        if any(posting.account not in self.accounts for posting in entry.postings):
            self.first_uses.append(at)
        self._places.append(at)
        self.accounts.update(posting.account for posting in entry.postings)
        for movement in profile.totals.items():
            insort(self._movers(movement), at, key=self._date)
        for flow in profile.flows:
            for context in _contexts(profile, flow):
                self._flows[context].append(flow)
                if context in self._tallies:
                    self._tallies[context].count(flow)

    def moving(self, movement: Movement) -> Sequence[Profile]:
        """Return the entries that have a movement, by date."""
        return Selection(self._profile, self._movers(movement))

    def tally(self, *context: Hashable) -> Tally:
        """Return the counts of a context."""
        if (tally := self._tallies.get(context)) is None:
            tally = Tally()
            for flow, times in self._columns.within(*context) if self._table else ():
                tally.count(flow, times)
            for flow in self._flows.get(context, ()):
                tally.count(flow)
            if tally.total:
                self._tallies[context] = tally
        return tally

    def _profile(self, at: int) -> Profile:
        if (profile := self._profiles.get(at)) is None:
            profile = self._profiles[at] = profile_of(self._table[at])
        return profile

    def _date(self, at: int) -> datetime.date:
        return self._profile(at).entry.date

    def _movers(self, movement: Movement) -> list[int]:
        if (found := self._moving.get(movement)) is None:
            (account, currency), number = movement
            found = self._moving[movement] = (
                self._columns.moving(account, currency, number) if self._table else []
            )
        return found

    @contextmanager
    def without(self, profile: Profile) -> Iterator[None]:
        """Take a booked entry out of every tally for a while, so that it can't vouch for itself."""
        own = [
            (self._tallies.get(context) or self.tally(*context), flow)
            for flow in profile.flows
            for context in _contexts(profile, flow)
        ]
        for tally, flow in own:
            tally.discount(flow)
        try:
            yield
        finally:
            for tally, flow in own:
                tally.count(flow)
