"""The counts for many booked entries at once, each with itself left out so that it can't vouch for itself."""

from collections.abc import Iterator

import numpy as np

from beanproof.guard.anomaly.features import EVERY, NOWHERE, Asked, Floats, Questions
from beanproof.history.flows import BINS
from beanproof.ledger.table import Ints


class _Bag:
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


class Census:
    """All the flows. A key is a context and a cell; that of a size has the size as well."""

    def __init__(self, questions: Questions) -> None:
        self.width = len(questions.cells)
        self.span = len(questions.contexts) * self.width * BINS
        """More than any key."""
        self.flows, self.pairs, self.sides, self.sizes = (
            _Bag(keys) for keys, _ in self.keys(questions.asked)
        )
        self.distinct_pairs, self.distinct_sides = (
            _Bag(bag.keys // self.width) for bag in (self.pairs, self.sides)
        )
        self.distinct_sizes = _Bag(self.sizes.keys // BINS)

    def keys(self, asked: Asked) -> Iterator[tuple[Ints, Ints]]:
        """Yield what some flows put in each of the first four bags, with the row that each key is from."""
        way = asked.way()
        contexts = np.hstack([asked.wording, way.whole, way.roots, way.debits, way.credits])
        rows, columns = np.nonzero(contexts != NOWHERE)
        firsts, sizes = contexts[rows, columns] * self.width, asked.size[rows]
        pair, debited, credited = (firsts + cell[rows, 0] for cell in (way.pair, way.debited, way.credited))
        every = firsts + EVERY
        for kinds in (
            (pair, debited, credited, every, firsts + asked.roundness[rows]),
            (pair,),
            (debited, credited),
            (pair * BINS + sizes, every * BINS + sizes),
        ):
            yield np.concatenate(kinds), np.tile(rows, len(kinds))


class LeftOut:
    """The `Counts` for some whole entries of a census. An entry's own keys are kept under its number."""

    def __init__(self, census: Census, asked: Asked) -> None:
        self._census, self._asked = census, asked
        self._owners = np.unique(asked.owner, return_inverse=True)[1] * census.span
        self._flows, pairs, sides, self._sizes = (
            _Bag(keys + self._owners[rows]) for keys, rows in census.keys(asked)
        )
        self._pairs = self._only_own(pairs, census.pairs, census.width)
        self._sides = self._only_own(sides, census.sides, census.width)
        self._distinct_sizes = self._only_own(self._sizes, census.sizes, BINS)

    def flows(self, contexts: Ints, cells: Ints | int = EVERY) -> Ints:
        return self._count(self._census.flows, self._flows, contexts, contexts * self._census.width + cells)

    def pairs(self, contexts: Ints) -> Ints:
        return self._count(self._census.distinct_pairs, self._pairs, contexts, contexts)

    def accounts(self, contexts: Ints) -> Ints:
        return self._count(self._census.distinct_sides, self._sides, contexts, contexts)

    def sizes(self, contexts: Ints, cells: Ints | int, kernel: Floats) -> tuple[Ints, Floats]:
        keys = contexts * self._census.width + cells
        distinct = self._count(self._census.distinct_sizes, self._distinct_sizes, contexts, keys)
        rows, _ = seen = np.nonzero(distinct)
        firsts, sizes, sums = (
            keys[seen] * BINS,
            self._asked.size[rows],
            np.zeros((*keys.shape, kernel.shape[2])),
        )
        sums[seen] = self._census.sizes.weigh(firsts, sizes, kernel)
        sums[seen] -= self._sizes.weigh(firsts + self._owners[rows], sizes, kernel)
        return distinct, sums

    def _only_own(self, own: _Bag, every: _Bag, width: int) -> _Bag:
        """Return the keys that no other entry has, once each, and divided by `width`."""
        keys = own.keys % self._census.span
        return _Bag((own.keys - keys + keys // width)[own.counts == every.count(keys)])

    def _count(self, every: _Bag, own: _Bag, contexts: Ints, keys: Ints) -> Ints:
        counts = np.zeros(keys.shape, dtype=np.int64)
        rows, _ = somewhere = np.nonzero(np.broadcast_to(contexts != NOWHERE, keys.shape))
        counts[somewhere] = every.count(keys[somewhere]) - own.count(keys[somewhere] + self._owners[rows])
        return counts
