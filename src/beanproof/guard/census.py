"""The counts for every booked entry at once, each with itself left out so that it can't vouch for itself."""

import numpy as np

from beanproof.guard.flows import BINS
from beanproof.guard.questions import EVERY, NOWHERE, Asked, Floats, Questions
from beanproof.ledger.table import Ints

_NOBODY = -1


class _Bag:
    """Keys that owners have put in. It answers an owner about those that the others have."""

    def __init__(self, keys: Ints, owners: Ints) -> None:
        self._keys, places, self._counts = np.unique(keys, return_inverse=True, return_counts=True)
        self._own, self._own_counts = np.unique(owners * len(self._keys) + places, return_counts=True)

    def count(self, keys: Ints, owners: Ints) -> Ints:
        """Return how often the others have each key."""
        places, found = _find(self._keys, keys)
        own, has = _find(self._own, owners * len(self._keys) + places)
        counts: Ints = (self._counts[places] - self._own_counts[own] * has) * found
        return counts

    def distinct(self, width: int) -> "_Bag":
        """Return a bag that has each key once, divided by `width`. An owner's are those that only it had."""
        owners, places = np.divmod(self._own, len(self._keys))
        alone = self._own_counts == self._counts[places]
        sole = np.full(len(self._keys), _NOBODY)
        sole[places[alone]] = owners[alone]
        return _Bag(self._keys // width, sole)

    def weigh(self, firsts: Ints, owners: Ints, rows: Ints, weights: Floats) -> Floats:
        """Sum `weights[row, key - first]` over the others' keys, from a multiple of its width on."""
        width = weights.shape[1]
        bounds = np.searchsorted(self._keys, [firsts, firsts + width])
        own = np.searchsorted(self._own, bounds + owners * len(self._keys))
        sums = np.zeros((len(firsts), weights.shape[2]))
        for sign, (starts, ends), counts in (1, bounds, self._counts), (-1, own, self._own_counts):
            sizes = ends - starts
            offsets = np.cumsum(sizes) - sizes
            at = np.arange(sizes.sum()) + np.repeat(starts - offsets, sizes)
            keys = self._keys[at if sign > 0 else self._own[at] % len(self._keys)]
            cells = np.repeat(rows * width - firsts, sizes) + keys
            parts = weights.reshape(-1, sums.shape[1]).take(cells, axis=0) * counts[at, None]
            sums[sizes > 0] += sign * np.add.reduceat(parts, offsets[sizes > 0])
        return sums


def _find(ordered: Ints, keys: Ints) -> tuple[Ints, Ints]:
    places = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return places, ordered[places] == keys


class Census:
    """The `Counts` of the very entries that are asked about."""

    def __init__(self, questions: Questions) -> None:
        asked, way, self._width = questions.asked, questions.asked.way(), len(questions.cells)
        contexts = np.hstack([asked.wording, way.whole, way.roots, way.debits, way.credits])
        rows, columns = np.nonzero(contexts != NOWHERE)
        firsts, owners = contexts[rows, columns] * self._width, asked.owner[rows]

        def bag(*keys: Ints) -> _Bag:
            return _Bag(np.concatenate(keys), np.tile(owners, len(keys)))

        pair, debited, credited = (firsts + cell[rows, 0] for cell in (way.pair, way.debited, way.credited))
        every, sizes = firsts + EVERY, asked.size[rows]
        self._flows = bag(pair, debited, credited, every, firsts + asked.roundness[rows])
        self._pairs = bag(pair).distinct(self._width)
        self._accounts = bag(debited, credited).distinct(self._width)
        self._sizes = bag(pair * BINS + sizes, every * BINS + sizes)
        self._distinct_sizes = self._sizes.distinct(BINS)

    def flows(self, asked: Asked, contexts: Ints, cells: Ints | int = EVERY) -> Ints:
        return self._count(self._flows, asked, contexts, contexts * self._width + cells)

    def pairs(self, asked: Asked, contexts: Ints) -> Ints:
        return self._count(self._pairs, asked, contexts, contexts)

    def accounts(self, asked: Asked, contexts: Ints) -> Ints:
        return self._count(self._accounts, asked, contexts, contexts)

    def sizes(self, asked: Asked, contexts: Ints, cells: Ints | int, kernel: Floats) -> tuple[Ints, Floats]:
        keys = contexts * self._width + cells
        distinct = self._count(self._distinct_sizes, asked, contexts, keys)
        sums = np.zeros((*keys.shape, kernel.shape[2]))
        rows, _ = seen = np.nonzero(distinct)
        sums[seen] = self._sizes.weigh(keys[seen] * BINS, asked.owner[rows], asked.size[rows], kernel)
        return distinct, sums

    def _count(self, bag: _Bag, asked: Asked, contexts: Ints, keys: Ints) -> Ints:
        counts = np.zeros(keys.shape, dtype=np.int64)
        rows, _ = somewhere = np.nonzero(np.broadcast_to(contexts != NOWHERE, keys.shape))
        counts[somewhere] = bag.count(keys[somewhere], asked.owner[rows])
        return counts
