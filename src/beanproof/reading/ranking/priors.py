"""What entries tend to look like, whatever the words: counted from the training examples."""

import itertools
import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from beanproof.reading.tagging.network import Floats

_STEPS = (0.04, 0.15, 0.5, 1 - 1e-9)
_EDGES = (*_STEPS, *(1 / step for step in reversed(_STEPS)))
PROPORTIONS = len(_EDGES) + 1


def proportion(one: Decimal, other: Decimal) -> int:
    """Grade one amount against another, from a sliver of it through equal to far larger."""
    return bisect(_EDGES, float(one / other))


@dataclass(frozen=True)
class Priors:
    """A *pattern* is the moves of an entry, such as: a receivable and a cost up, sales up, stock down."""

    patterns: NDArray[np.int8]
    """For each common pattern, how often it has each move."""
    words: NDArray[np.str_]
    """The stems that are common in account names."""
    proportions: Floats
    """For two moves of a compound entry, the log-lift of each `proportion`: a tax is a small part."""
    formulas: Floats
    """For each move, the log-lift of each formula, and last of being a remainder."""

    @cached_property
    def moves(self) -> list[tuple[int, ...]]:
        """Each pattern as its moves, sorted."""
        rows, moves = np.nonzero(self.patterns)
        flat = iter(np.repeat(moves, self.patterns[rows, moves]).tolist())
        return [tuple(itertools.islice(flat, size)) for size in self.patterns.sum(axis=1).tolist()]

    @cached_property
    def index(self) -> dict[tuple[int, ...], int]:
        return {moves: at for at, moves in enumerate(self.moves)}

    @cached_property
    def has_move(self) -> Floats:
        return (self.patterns > 0).astype(np.float32)

    @cached_property
    def _word_index(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words.tolist())}

    def find(self, stems: Sequence[str]) -> list[int]:
        """Return where those of the stems that are common stand in `words`."""
        return [self._word_index[stem] for stem in stems if stem in self._word_index]

    def harmony(self, moves: Sequence[int], values: Sequence[Decimal]) -> float:
        """How usual these amounts are in relation to each other, as a log-lift."""
        if len(moves) < 3:
            return 0.0
        pairs = itertools.combinations(zip(moves, values, strict=True), 2)
        lifts = (self.proportions[a, b, proportion(one, other)] for (a, one), (b, other) in pairs)
        return math.fsum(lifts) * 2 / len(moves)
