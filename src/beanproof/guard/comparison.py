"""Compares an entry with the reader's analysis of its note."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from beanproof.reading.proposals import SURE
from beanproof.reading.ranking.analysis import Analysis
from beanproof.reading.ranking.candidates import Candidate
from beanproof.reading.ranking.legs import Leg, leg_of
from beanproof.reading.ranking.usual import says_no_more
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT
from beanproof.records import Entry


class Line(NamedTuple):
    """All that an entry posts to one side of one account, in one currency."""

    account: str
    side: int
    value: Decimal
    currency: str
    parts: tuple[Decimal, ...]
    """The postings that add up to `value`."""
    leg: Leg | None
    """None for an account that the entry itself opens."""


@dataclass(frozen=True)
class Comparison:
    """An entry and the analysis of its note, which all the checks against the note use."""

    analysis: Analysis
    entry: Entry
    others: tuple[Entry, ...] = ()

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The entry's own lines."""
        return self._lines([self.entry])

    @cached_property
    def all_lines(self) -> tuple[Line, ...]:
        """The entry's lines, then those of the other transactions for the same words."""
        return self.lines + self._lines(self.others)

    @cached_property
    def legs(self) -> list[Leg]:
        """The entry's legs on accounts that the reader knows."""
        return list(dict.fromkeys(line.leg for line in self.lines if line.leg))

    @cached_property
    def is_usual(self) -> bool:
        """Whether the words ask for a repeat of a booked entry, and this is one."""
        return any(
            self._lines([each.repeats.entry]) == self.lines
            and says_no_more(self.analysis.predictions, each.repeats)
            for chance, each in self.analysis.ranked
            if each.repeats and chance >= SURE / 3
        )

    @cached_property
    def candidate(self) -> Candidate | None:
        """The reader's candidate with exactly these accounts and amounts, if it thought of them."""
        own = {(line.leg, line.value) for line in self.lines}
        for _, each in self.analysis.ranked:
            if own == {(leg, p.value) for leg, p in zip(each.legs, each.portions, strict=True)}:
                return each
        return None

    @property
    def chance(self) -> float:
        """The reader's probability for that candidate; 0 if there is none."""
        return sum(chance for chance, each in self.analysis.ranked if each is self.candidate)

    @property
    def is_evident(self) -> bool:
        """Whether the accounts and amounts are what the words plainly say, so that no rival matters."""
        return self.chance >= SURE or self.is_usual

    def name(self, account: int) -> str:
        """Return the name of an account of the reader's chart."""
        return self.analysis.predictions.chart.accounts[account].name

    def _lines(self, entries: Iterable[Entry]) -> tuple[Line, ...]:
        parts: dict[tuple[str, int, str], list[Decimal]] = defaultdict(list)
        for posting in (posting for entry in entries for posting in entry.postings if posting.number):
            side = DEBIT if posting.number > 0 else CREDIT
            parts[posting.account, side, posting.currency].append(abs(posting.number))
        predictions, chances = self.analysis.predictions, self.analysis.chances
        index = predictions.chart.index
        return tuple(
            Line(
                account,
                side,
                sum(numbers, Decimal()),
                currency,
                tuple(numbers),
                leg_of(predictions, chances, index[account], side) if account in index else None,
            )
            for (account, side, currency), numbers in sorted(parts.items())
        )
