"""The features of flows as arrays of numbers, and the counts that the likelihood looks up by them.

A flow is money going from one account to another. A context is a group of flows that share something, such
as a payee or a word. A cell is a part of a context, such as its flows from the Visa to Groceries.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from beanproof.history.flows import MOST_WORDS, Flow, Profile
from beanproof.history.habits import ANY, Context, Habits, ways, wording
from beanproof.ledger.table import Codes, Ints

Floats = NDArray[np.float64]

Cell = tuple[str, str] | int
"""Some flows of a context: by debited and credited account, where "" is any; or by roundness."""

NOWHERE = 0
"""The number of an empty context, which pads a row that has few words."""
EVERY = 3
"""The cell with all the flows of a context. Cells 0 to 2 are the three kinds of roundness."""
TEXT, NAME, WORDS, SEASON = slice(0, 1), slice(1, 2), slice(2, 2 + MOST_WORDS), slice(2 + MOST_WORDS, None)
"""The columns of `Features.wording`, from the narrowest context to the widest."""


class AccountKeys(NamedTuple):
    """The four contexts and three cells that a flow's accounts put it in, each a column with a row a flow."""

    whole: Ints
    roots: Ints
    debits: Ints
    credits: Ints
    pair: Ints
    debited: Ints
    credited: Ints


class Features(NamedTuple):
    """The features of some flows, with a row for each."""

    owner: Ints
    """The index of the flow's entry."""
    size: Ints
    roundness: Ints
    named: Ints
    """Whether the entry's words name the debited account, and the credited one."""
    wording: Ints
    """The contexts of the entry's text, payee, words and season."""
    ways: Ints
    """The `AccountKeys` of the flow as it is, and with its signs swapped."""

    def account_keys(self, mirrored: bool = False) -> AccountKeys:
        """Return the keys of the flows as they are, or with their signs swapped."""
        return AccountKeys(*self.ways[:, int(mirrored)].T[:, :, None])

    def rows(self, chosen: slice) -> "Features":
        """Return some of the flows."""
        return Features(*(column[chosen] for column in self))


class FlowTable:
    """The flows of some entries and their `features`, with a number for each context and cell."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.contexts = Codes[Context]({("all", ""): NOWHERE})
        self.cells = Codes[Cell]({0: 0, 1: 1, 2: 2, ANY: EVERY})
        self.flows = [flow for profile in profiles for flow in profile.flows]
        kinds, numbers = Codes[tuple[str, str, str]](), list[int]()
        for at, profile in enumerate(profiles):
            for flow in profile.flows:
                numbers += at, flow.size, flow.roundness, kinds[flow[:3]]
                numbers += profile.names(flow.debit), profile.names(flow.credit)
                numbers += self._wording(profile, flow)
        table = np.array(numbers, dtype=np.int64).reshape(-1, 6 + SEASON.start + 1)
        both = [(self._way(one, two, unit), self._way(two, one, unit)) for one, two, unit in kinds]
        owner, size, roundness, kind = table[:, :4].T
        self.features = Features(
            owner, size, roundness, table[:, 4:6], table[:, 6:], np.array(both, np.int64)[kind]
        )

    def _wording(self, profile: Profile, flow: Flow) -> list[int]:
        season, *said = map(self.contexts.__getitem__, wording(profile, flow.currency))
        return [*said, *[NOWHERE] * (SEASON.start - len(said)), season]

    def _way(self, debit: str, credit: str, currency: str) -> list[int]:
        contexts = ways(debit, credit, currency)
        cells = (debit, credit), (debit, ""), ("", credit)
        return [*map(self.contexts.__getitem__, contexts), *map(self.cells.__getitem__, cells)]


class Counts(Protocol):
    """Counts over all entries but a flow's own. A row is one flow; `cells` broadcasts over `contexts`."""

    def flows(self, contexts: Ints, cells: Ints | int = EVERY) -> Ints:
        """Count the flows in each cell."""

    def pairs(self, contexts: Ints) -> Ints:
        """Count the distinct pairs of accounts."""

    def accounts(self, contexts: Ints) -> Ints:
        """Count the accounts that are debited, and those that are credited."""

    def sizes(self, contexts: Ints, cells: Ints | int, kernel: Floats) -> tuple[Ints, Floats]:
        """Count the distinct sizes in a pair's cell or in `EVERY`, and sum `kernel[flow's size, size]`."""


class TallyCounts:
    """The counts for an entry that is not booked, from the tallies of its few contexts."""

    def __init__(self, habits: Habits, flows: FlowTable, features: Features) -> None:
        self._features = features
        self._tallies = [habits.tally(*context) for context in flows.contexts]
        self._cells = list(flows.cells)

    def flows(self, contexts: Ints, cells: Ints | int = EVERY) -> Ints:
        found = [self._count(context, cell) for context, cell in np.broadcast(contexts, cells)]
        return np.reshape(found, np.broadcast(contexts, cells).shape)

    def pairs(self, contexts: Ints) -> Ints:
        return np.array([len(tally.counts) for tally in self._tallies])[contexts]

    def accounts(self, contexts: Ints) -> Ints:
        return np.array([len(tally.debits) + len(tally.credits) for tally in self._tallies])[contexts]

    def sizes(self, contexts: Ints, cells: Ints | int, kernel: Floats) -> tuple[Ints, Floats]:
        seen = np.zeros((contexts.size, len(kernel)))
        for row, (context, cell) in zip(seen, np.broadcast(contexts, cells), strict=True):
            if sizes := self._tallies[context].sizes.get(self._cells[cell]):
                row[list(sizes)] = list(sizes.values())
        spread = seen.reshape(*contexts.shape, -1)
        return np.count_nonzero(spread, axis=2), spread @ kernel[self._features.size]

    def _count(self, context: int, cell: int) -> int:
        tally, which = self._tallies[context], self._cells[cell]
        if isinstance(which, int):
            return tally.roundness[which]
        debit, credit = which
        if debit and credit:
            return tally.counts.get(which, 0)
        return (
            tally.debits.get(debit, 0) if debit else tally.credits.get(credit, 0) if credit else tally.total
        )
