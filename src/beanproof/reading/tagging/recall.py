"""What the booked entries say about a note, account by account."""

import datetime
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from beanproof.history.history import History
from beanproof.history.precedents import Precedent, shape_of
from beanproof.history.recent import KEPT, Dealing
from beanproof.history.rows import log_size
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.reading.tagging.chart import Chart
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.paying import PayingHabits
from beanproof.reading.tagging.topics import known_terms, topics_held, topics_said
from beanproof.records import Entry, Root
from beanproof.text.figure import Unit
from beanproof.text.terms import WORDS, terms
from beanproof.text.words import stem

NAMED = 0.7
"""From this `Precedent.named`, a note names the payee."""
WHOLLY_NAMED = 0.8
"""From this, it has all the words of the name."""
MEANS_TERMS = frozenset(map(stem, WORDS["means"]))
"""Words for a way of paying."""


class Recalled(NamedTuple):
    """What the booked entries say of a note. Matrices have a row an account and a column a side."""

    background: "Background"
    precedents: tuple[Precedent, ...]
    payee: Entry | None
    """An entry of the payee that the note names."""
    by_payee: Floats
    by_words: Floats
    by_topic: Floats
    """For each account, how far its entries were for the kind of thing that the note speaks of."""
    same_amount: Floats
    """How many of the latest entries had one of the note's amounts."""
    near_amount: Floats
    """How near the note's amounts are to those of the latest entries; -1 where there are none."""
    usage: Floats
    habits: PayingHabits
    size: int


class Background:
    """A history laid out along a chart. Make a new one when there are more entries."""

    def __init__(self, chart: Chart, history: History) -> None:
        self.chart, self.precedents, recent = chart, history.precedents, history.recent
        self.dealings = [[recent.on(account.name, sign) for sign in SIGNS] for account in chart.accounts]
        """For each account and side, newest first."""
        self.uses: Floats = np.array([[len(side) for side in sides] for sides in self.dealings], float)
        self._sizes = np.full((len(chart.accounts), 2, KEPT), np.inf)
        for at, side in zip(*np.nonzero(self.uses), strict=True):
            sizes = [log_size(float(each.value)) for each in self.dealings[at][side]]
            self._sizes[at, side, : len(sizes)] = sizes
        self._habits = lru_cache(maxsize=4)(lambda in_use: PayingHabits(chart, recent, np.array(in_use)))
        self._usage = lru_cache(maxsize=4)(self._usage_on)
        self.under = lru_cache(maxsize=None)(self._under)

    def _under(self, root: Root, side: int) -> list[Dealing]:
        """Return the latest dealings on a side of any account under a root, newest first."""
        own = (
            sides[side] for a, sides in zip(self.chart.accounts, self.dealings, strict=True) if a.root is root
        )
        return sorted((each for side in own for each in side), key=lambda each: each.entry.date)[::-1][:60]

    @cached_property
    def shares(self) -> Floats:
        """How much of each account's dealings on each side were a share beside a larger posting."""
        beside = [[sum(not each.is_main for each in side) for side in sides] for sides in self.dealings]
        shares: Floats = np.array(beside) / (self.uses + 1)
        return shares

    @cached_property
    def _topics(self) -> Floats:
        """For each account, the topics that its entries speak of."""
        return np.array(
            [
                topics_held(each.entry.words for side in sides for each in side if each.is_main)
                * (account.root in (Root.EXPENSES, Root.INCOME))
                for account, sides in zip(self.chart.accounts, self.dealings, strict=True)
            ]
        )

    def _usage_on(self, day: datetime.date) -> Floats:
        usage = self.precedents.usage
        return np.array([[usage(each.name, sign, day) for sign in SIGNS] for each in self.chart.accounts])

    def _is_telling(self, precedent: Precedent, passage: Passage) -> bool:
        """That "Check 1042" was for repairs says nothing of a note that ends in "from checking".

        Nor does Jewel of Morroco say anything of Jewel Osco, which is known as another shop.
        """
        shared = set(terms(precedent.entry.words)).intersection(terms(passage.text))
        shops = (
            terms(passage.text[start:end]) for start, end, is_shop in known_terms(passage.text) if is_shop
        )
        if shared and precedent.named < WHOLLY_NAMED and any(shared < set(shop) for shop in shops):
            return False
        if not shared or not shared <= MEANS_TERMS:
            return True
        accounts = (self.chart.index.get(leg.account) for leg in precedent.entry.postings)
        return all(at is None or self.chart.accounts[at].root is not Root.EXPENSES for at in accounts)

    def recall(self, passage: Passage) -> Recalled:
        """Look a note up."""
        chart, day = self.chart, passage.facts.date
        found = [each for each in self.precedents.like(passage.text, day) if self._is_telling(each, passage)]
        by_payee, by_words, same, near = np.zeros((4, len(chart.accounts), 2))
        for precedent in found:
            for account, sign in shape_of(precedent.entry):
                if account in chart.index:
                    at = chart.index[account], SIGNS.index(sign)
                    by_payee[at] += precedent.named * precedent.share
                    by_words[at] = max(by_words[at], precedent.similarity)
        for figure in passage.figures:
            if figure.unit in (Unit.MONEY, Unit.NUMBER):
                gaps = np.abs(self._sizes - log_size(float(figure.value)))
                same = np.maximum(same, (gaps == 0).sum(axis=2))
                near = np.maximum(near, (1 / (1 + gaps**2)).sum(axis=2) / self.uses.clip(1))
        named = [each for each in found if each.named >= NAMED]
        best = max(
            named, key=lambda each: (bool(each.entry.payee), each.named, each.similarity), default=None
        )
        return Recalled(
            background=self,
            precedents=tuple(found),
            payee=best.entry if best else None,
            by_payee=by_payee.clip(max=1),
            by_words=by_words,
            by_topic=(self._topics * topics_said(passage.text)).max(axis=1),
            same_amount=same,
            near_amount=np.where(self.uses > 0, near, -1),
            usage=self._usage(day),
            habits=self._habits(tuple(a.closed is None or day <= a.closed for a in chart.accounts)),
            size=len(self.precedents.entries),
        )
