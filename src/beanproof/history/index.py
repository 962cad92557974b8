"""An inverted index that finds the texts most like another."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

Floats = NDArray[np.float64]


class TermIndex:
    """Sets of terms, numbered in the order of their arrival, where a rare term weighs more."""

    def __init__(self) -> None:
        self._count = 0
        self._holders: dict[str, array[int]] = {}
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        self._totals: Floats | None = None
        """The weight of all the terms of each text."""

    def add(self, found: Iterable[str]) -> int:
        """Index one more text, and return its number."""
        for term in dict.fromkeys(found):
            if term not in self._holders:
                self._holders[term] = array("q")
                self._by_initial[term[0]].append(term)
            self._holders[term].append(self._count)
        self._count += 1
        self._totals = None
        return self._count - 1

    def holders(self, term: str) -> NDArray[np.int64]:
        """Return the numbers of the texts that have a term."""
        return np.array(self._holders.get(term, ()), dtype=np.int64)

    def rarity(self, term: str) -> float:
        """Return a term's weight; one that no text has is the rarest."""
        return math.log1p((self._count + 1) / max(1, len(self._holders.get(term, ())))) ** 2

    def respell(self, found: tuple[str, ...]) -> dict[str, float]:
        """Map terms to 1, and the known terms that they may misspell or shorten to 0.85."""
        spellings = dict.fromkeys(found, 1.0)
        for term in dict.fromkeys(found):
            if term in self._holders or len(term) < 4:
                continue
            known = self._by_initial.get(term[0], [])
            slips = process.extract(term, known, scorer=OSA.distance, score_cutoff=1, limit=3)
            # Among short words, one changed letter makes another word: rent and rest, bear and beer.
            near = [
                other
                for other, _, _ in slips
                if max(len(term), len(other)) >= 6 or sorted(term) == sorted(other)
            ]
            if not near and len(term) >= 5:
                near = [term[:end] for end in range(5, min(len(term), 20)) if term[:end] in self._holders]
                near = near or [other for other in known if other.startswith(term)][:3]
            if near:
                spellings = dict.fromkeys(near, 0.85) | spellings
                del spellings[term]
        return spellings

    def overlap(self, query: Mapping[str, float]) -> tuple[Floats, Floats]:
        """For each text, return the share of the query's weight that it has, and of its own in the query."""
        if self._totals is None:
            sizes = np.fromiter(map(len, self._holders.values()), np.int64)
            texts = np.frombuffer(b"".join(self._holders.values()), np.int64)
            rarities = np.repeat(np.log1p((self._count + 1) / sizes) ** 2, sizes)
            self._totals = np.asarray(np.bincount(texts, rarities, self._count) + 1e-9, dtype=np.float64)
        shared = np.zeros(self._count)
        for term, sureness in query.items():
            shared[self.holders(term)] += sureness * self.rarity(term)
        return shared / sum(map(self.rarity, query), 1e-9), shared / self._totals
