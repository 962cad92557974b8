"""All that is known of one scenario: the reader's chances, and what the words say outright."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from beanproof.bench.grading.sheet import Line, Sheet, fused
from beanproof.bench.grading.statements import Mention, Naming, read_mentions
from beanproof.text.figure import Figure, Unit

FLOOR = 0.005
"""The reader is never trusted to rule a posting out more firmly than this."""
CLEAR, LIKELY = 3.0, 1.5
"""The weights of an objection that rests on an outright statement, and on a strong hint."""

Legs = Mapping[Line, Decimal]
"""An entry as the net amount on each line, a debit being positive."""


class Objection(NamedTuple):
    """Something that may be wrong with an entry."""

    weight: float
    """The log-odds that it is. They are set by judgement, and are not calibrated."""
    message: str

    @property
    def confidence(self) -> float:
        """How firmly the objection holds, or fails."""
        return round(1 / (1 + math.exp(-min(abs(self.weight), CLEAR))), 2)


class Evidence:
    """A scenario's event, read against a balance sheet."""

    def __init__(self, words: str, sheet: Sheet) -> None:
        self.sheet = sheet
        self.analysis = sheet.reader.analyse(words, sheet.company.date)
        self.passage = self.analysis.predictions.passage
        self.stems = fused(list(self.passage.stems))
        self.mentions = [mention for mention in read_mentions(self.passage, sheet) if not mention.is_denied]
        self.account_for = cache(self._account_for)

    @cached_property
    def sums(self) -> list[Figure]:
        """The sums of money. Bare numbers are counts unless nothing has a currency."""
        figures = self.passage.facts.figures
        by_unit = ([f for f in figures if f.unit is unit and f.value] for unit in (Unit.MONEY, Unit.NUMBER))
        return next(filter(None, by_unit), [])

    def _account_for(self, line: Line, sign: int) -> int:
        """Return the account of the reader's chart that speaks most for a posting to a line."""
        sheet, side = self.sheet, int(sign < 0)
        held = [added for added, holders in sheet.stand_ins.items() if line in holders]
        same = [*sheet.twins(line), *(sheet.profit if line in sheet.profit else ())]
        accounts = [sheet.reader.chart.index[each.name] for each in (line, *same, *held)]
        return accounts[int(np.argmax(self.analysis.chances[accounts, side]))]

    def chance(self, line: Line, sign: int) -> float:
        """Return the reader's chance of a posting to a line, whatever its term."""
        return float(self.analysis.chances[self.account_for(line, sign), int(sign < 0)]) + FLOOR

    def naming(self, line: Line, least: Naming = Naming.LOOSE) -> list[Mention]:
        """Return the mentions that name a line, whatever term they give it."""
        return [mention for mention in self.mentions if mention.naming >= least and line in mention.lines]


def netted(postings: Iterable[tuple[Line, Decimal]]) -> Legs:
    """Add up the postings to each line, and leave out a line on which they cancel."""
    totals: dict[Line, Decimal] = {}
    for line, number in postings:
        totals[line] = totals.get(line, Decimal()) + number
    return {line: number for line, number in totals.items() if number}
