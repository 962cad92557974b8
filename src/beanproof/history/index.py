"""An inverted index that finds the texts most like another."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from beanproof.ledger.table import members

Floats = NDArray[np.float64]


class TermIndex:
    """Sets of terms, numbered in the order of their arrival, where a rare term weighs more."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._holders: list[array[int]] = []
        self._by_initial: defaultdict[str, list[str]] = defaultdict(list)
        self._all_terms = array("q")
        self._sizes = array("q")
        self._weights: tuple[Floats, Floats] | None = None

    def add(self, found: Iterable[str]) -> int:
        """Index one more text, and return its number."""
        text, distinct = len(self._sizes), dict.fromkeys(found)
        for term in distinct:
            number = self._numbers.get(term)
            if number is None:
                number = self._numbers[term] = len(self._holders)
                self._holders.append(array("q"))
                self._by_initial[term[0]].append(term)
            self._holders[number].append(text)
            self._all_terms.append(number)
        self._sizes.append(len(distinct))
        self._weights = None
        return text

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]]) -> "TermIndex":
        """Index many texts at once, as `add` would one by one."""
        index, distinct = cls(), list(map(dict.fromkeys, texts))
        for term in dict.fromkeys(chain.from_iterable(distinct)):
            index._numbers[term] = len(index._numbers)
            index._by_initial[term[0]].append(term)
        index._all_terms.fromlist(list(map(index._numbers.__getitem__, chain.from_iterable(distinct))))
        index._sizes.fromlist(list(map(len, distinct)))
        owners = np.repeat(np.arange(len(distinct)), np.array(index._sizes))
        index._holders = [array("q", holders) for holders in members(np.array(index._all_terms), owners)]
        return index

    def holders(self, term: str) -> NDArray[np.int64]:
        """Return the numbers of the texts that have a term."""
        number = self._numbers.get(term)
        return np.array(() if number is None else self._holders[number], dtype=np.int64)

    def rarity(self, term: str) -> float:
        """Return a term's weight; one that no text has is the rarest."""
        number = self._numbers.get(term)
        return math.log1p((len(self._sizes) + 1) / (1 if number is None else len(self._holders[number]))) ** 2

    def respell(self, found: tuple[str, ...]) -> dict[str, float]:
        """Map terms to 1, and the known terms that they may be slips or cuts of to somewhat less."""
        spellings = dict.fromkeys(found, 1.0)
        for term in dict.fromkeys(found):
            if term in self._numbers or len(term) < 4:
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
                near = [term[:end] for end in range(5, min(len(term), 20)) if term[:end] in self._numbers]
                near = near or [other for other in known if other.startswith(term)][:3]
            if near:
                spellings = dict.fromkeys(near, 0.85) | spellings
                del spellings[term]
        return spellings

    def overlap(self, query: Mapping[str, float]) -> tuple[Floats, Floats]:
        """For each text, return the share of the query's weight that it has, and of its own in the query."""
        if self._weights is None:
            all_terms = np.array(self._all_terms, dtype=np.int64)
            rarities = np.log1p((len(self._sizes) + 1) / np.bincount(all_terms)) ** 2
            texts = np.repeat(np.arange(len(self._sizes)), np.array(self._sizes, dtype=np.int64))
            sums = np.bincount(texts, rarities[all_terms], len(self._sizes)) + 1e-9
            self._weights = rarities, np.asarray(sums, dtype=np.float64)
        rarities, totals = self._weights
        shared, asked, rarest = np.zeros(len(totals)), 1e-9, self.rarity("")
        for term, sureness in query.items():
            number = self._numbers.get(term)
            if number is None:
                asked += rarest
            else:
                shared[np.array(self._holders[number])] += sureness * rarities[number]
                asked += rarities[number]
        return shared / asked, shared / totals
