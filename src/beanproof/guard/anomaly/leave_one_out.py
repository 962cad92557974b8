"""The counts for many booked entries at once, each with itself left out so that it can't vouch for itself."""

from collections.abc import Iterator

import numpy as np

from beanproof.guard.anomaly.features import EVERY, NOWHERE, Features, Floats, FlowTable
from beanproof.history.flows import BINS
from beanproof.ledger.table import Ints


class _KeyCounts:
    """How often each key occurs."""

    def __init__(self, keys: Ints) -> None:
        self.keys, self.counts = np.unique(keys, return_counts=True)

    def count(self, keys: Ints) -> Ints:
        if not len(self.keys):
            return np.zeros_like(keys)
        places = self._places(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.counts[places], 0)

    def weigh(self, firsts: Ints, rows: Ints, weights: Floats) -> Floats:
        """For each run of keys that begins at one of `firsts`, sum `weights[row, key - first]`."""
        _, width, depth = weights.shape
        starts, ends = self._places(firsts), self._places(firsts + width)
        sizes = ends - starts
        offsets = np.cumsum(sizes) - sizes
        at = np.arange(sizes.sum()) + np.repeat(starts - offsets, sizes)
        cells = np.repeat(rows * width - firsts, sizes) + self.keys[at]
        parts = weights.reshape(-1, depth).take(cells, axis=0) * self.counts[at, None]
        sums = np.zeros((len(firsts), depth))
        sums[sizes > 0] = np.add.reduceat(parts, offsets[sizes > 0])
        return sums

    def _places(self, keys: Ints) -> Ints:
        """A search of millions of keys is several times quicker in their order."""
        order, places = np.argsort(keys), np.empty_like(keys)
        places[order] = np.searchsorted(self.keys, keys[order])
        return places


class AllCounts:
    """Counts over all flows. A key is one integer for a context, a cell and, in `sizes`, a size."""

    def __init__(self, table: FlowTable) -> None:
        self.width = len(table.cells)
        self.span = len(table.contexts) * self.width * BINS
        """More than any key."""
        self.flows, self.pairs, self.sides, self.sizes = (
            _KeyCounts(keys) for keys, _ in self.keys(table.features)
        )
        self.distinct_pairs, self.distinct_sides = (
            _KeyCounts(bag.keys // self.width) for bag in (self.pairs, self.sides)
        )
        self.distinct_sizes = _KeyCounts(self.sizes.keys // BINS)

    def keys(self, features: Features) -> Iterator[tuple[Ints, Ints]]:
        """Yield the keys that some flows add to `flows`, `pairs`, `sides` and `sizes`, each with its row."""
        way = features.account_keys()
        contexts = np.hstack([features.wording, way.whole, way.roots, way.debits, way.credits])
        rows, columns = np.nonzero(contexts != NOWHERE)
        firsts, sizes = contexts[rows, columns] * self.width, features.size[rows]
        pair, debited, credited = (firsts + cell[rows, 0] for cell in (way.pair, way.debited, way.credited))
        every = firsts + EVERY
        for kinds in (
            (pair, debited, credited, every, firsts + features.roundness[rows]),
            (pair,),
            (debited, credited),
            (pair * BINS + sizes, every * BINS + sizes),
        ):
            yield np.concatenate(kinds), np.tile(rows, len(kinds))


class LeaveOneOut:
    """The `Counts` for some booked entries: the counts over all flows, less each entry's own."""

    def __init__(self, counts: AllCounts, features: Features) -> None:
        self._all, self._features = counts, features
        self._owners = np.unique(features.owner, return_inverse=True)[1] * counts.span
        self._flows, pairs, sides, self._sizes = (
            _KeyCounts(keys + self._owners[rows]) for keys, rows in counts.keys(features)
        )
        self._pairs = self._only_own(pairs, counts.pairs, counts.width)
        self._sides = self._only_own(sides, counts.sides, counts.width)
        self._distinct_sizes = self._only_own(self._sizes, counts.sizes, BINS)

    def flows(self, contexts: Ints, cells: Ints | int = EVERY) -> Ints:
        return self._count(self._all.flows, self._flows, contexts, contexts * self._all.width + cells)

    def pairs(self, contexts: Ints) -> Ints:
        return self._count(self._all.distinct_pairs, self._pairs, contexts, contexts)

    def accounts(self, contexts: Ints) -> Ints:
        return self._count(self._all.distinct_sides, self._sides, contexts, contexts)

    def sizes(self, contexts: Ints, cells: Ints | int, kernel: Floats) -> tuple[Ints, Floats]:
        keys = contexts * self._all.width + cells
        distinct = self._count(self._all.distinct_sizes, self._distinct_sizes, contexts, keys)
        rows, _ = seen = np.nonzero(distinct)
        firsts, sizes, sums = (
            keys[seen] * BINS,
            self._features.size[rows],
            np.zeros((*keys.shape, kernel.shape[2])),
        )
        sums[seen] = self._all.sizes.weigh(firsts, sizes, kernel)
        sums[seen] -= self._sizes.weigh(firsts + self._owners[rows], sizes, kernel)
        return distinct, sums

    def _only_own(self, own: _KeyCounts, every: _KeyCounts, width: int) -> _KeyCounts:
        """Return the keys that no other entry has, once each, and divided by `width`."""
        keys = own.keys % self._all.span
        return _KeyCounts((own.keys - keys + keys // width)[own.counts == every.count(keys)])

    def _count(self, every: _KeyCounts, own: _KeyCounts, contexts: Ints, keys: Ints) -> Ints:
        counts = np.zeros(keys.shape, dtype=np.int64)
        rows, _ = somewhere = np.nonzero(np.broadcast_to(contexts != NOWHERE, keys.shape))
        counts[somewhere] = every.count(keys[somewhere]) - own.count(keys[somewhere] + self._owners[rows])
        return counts
