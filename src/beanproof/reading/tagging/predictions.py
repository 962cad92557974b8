"""What the networks and the user's history make of one note."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beanproof.history.precedents import Precedent, Precedents, shape_of
from beanproof.reading.ranking.formulas import FORMULAS, ROLES
from beanproof.reading.ranking.priors import Priors
from beanproof.reading.tagging.catalogue import CREDIT, EVENTS, KINDS, MOVES, REFUSALS, ROOTS, SIGNS
from beanproof.reading.tagging.chart import Chart, Mentions
from beanproof.reading.tagging.features import figure_features, mention_features, mentioned, note_features
from beanproof.reading.tagging.network import Floats, Network
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.quantities import tallies
from beanproof.reading.weights import Weights


def _columns(*widths: int) -> list[slice]:
    ends = np.cumsum([0, *widths]).tolist()
    return [slice(start, start + width) for start, width in zip(ends, widths, strict=False)]


class NoteAnswers:
    """Where each answer of the note network stands."""

    moves, events, sizes = _columns(MOVES, len(EVENTS), 4)
    """`sizes` are the numbers of postings: two, three, four, more."""

    @classmethod
    def learned(cls, priors: Priors) -> tuple[slice, slice]:
        """Then whether an account with each common word is on each side, and the choice of pattern.

        The last pattern is "some other".
        """
        _, words, patterns = _columns(cls.sizes.stop, 2 * len(priors.words), len(priors.patterns) + 1)
        return words, patterns


class FigureAnswers:
    """Where each answer of the figure network stands.

    A figure *is* the amount of a move, or *feeds* it through a formula. Those answers assume that
    the entry has the move, and come again by root alone, which rare moves can lean on.
    """

    is_move, feeds_move, is_root, feeds_root, roles, formulas, used, total = _columns(
        MOVES, MOVES, 2 * len(ROOTS), 2 * len(ROOTS), len(ROLES), len(FORMULAS), 1, 1
    )
    width = total.stop


class History(NamedTuple):
    """What the booked entries say for each account (rows) and side (columns)."""

    precedents: tuple[Precedent, ...]
    by_payee: Floats
    by_words: Floats
    usage: Floats
    size: int


def recall(passage: Passage, chart: Chart, precedents: Precedents) -> History:
    day = passage.facts.date
    found = precedents.like(passage.text, day)
    by_payee, by_words = np.zeros((2, len(chart.accounts), 2))
    for precedent in found:
        for account, sign in shape_of(precedent.entry):
            if account in chart.index:
                at = chart.index[account], SIGNS.index(sign)
                by_payee[at] += precedent.named * precedent.share
                by_words[at] = max(by_words[at], precedent.similarity)
    usage = [[precedents.usage(account.name, sign, day) for sign in SIGNS] for account in chart.accounts]
    return History(tuple(found), by_payee.clip(max=1), by_words, np.array(usage), len(precedents.entries))


@dataclass(frozen=True)
class Predictions:
    """The evidence from which entries are put together."""

    passage: Passage
    chart: Chart
    mentions: Mentions
    history: History
    priors: Priors
    note: Floats
    """See `NoteAnswers`."""
    objections: Floats
    """The chance of each of `REFUSALS`, and last of any."""
    sides: Floats
    """For each account that is mentioned, the chance of each side; -1 for the others."""
    figures: Floats
    """A row for each figure; see `FigureAnswers`."""

    @property
    def moves(self) -> Floats:
        """The chance of each kind of account (rows) on each side."""
        return self.note[NoteAnswers.moves].reshape(len(KINDS), 2)

    @cached_property
    def patterns(self) -> Floats:
        """The chance of each pattern, among those that the chart has accounts for."""
        available = np.repeat((self.chart.kinds.max(axis=0) * 2).clip(1e-3, 1), 2)
        *chances, other = self.note[NoteAnswers.learned(self.priors)[1]]
        possible: Floats = np.array(chances) * np.exp(self.priors.has_move @ np.log(available))
        possible /= possible.sum() + other
        return possible

    @cached_property
    def name_words(self) -> tuple[Floats, Floats]:
        """For each account and side, the least and the mean chance of the common words in its name."""
        chances = np.log(self.note[NoteAnswers.learned(self.priors)[0]].reshape(-1, 2) + 1e-6)
        held = [self.priors.find(stems) for stems in self.chart.stems]
        least = np.array([chances[row].min(axis=0) if row else (np.nan, np.nan) for row in held])
        mean = np.array([chances[row].sum(axis=0) / len(row) if row else (np.nan, np.nan) for row in held])
        return np.nan_to_num(np.exp(least), nan=-1), np.nan_to_num(np.exp(mean), nan=-1)

    @cached_property
    def tallies(self) -> tuple[Floats, Floats]:
        return tallies(self.passage)

    @cached_property
    def payer_evidence(self) -> Floats:
        """How clearly the note or a precedent says that each account pays."""
        told = [self.mentions.strength, self.history.by_payee[:, CREDIT], self.history.by_words[:, CREDIT]]
        evidence: Floats = np.maximum.reduce(told) * (self.chart.pays > 0.5)
        return evidence

    @property
    def refusals(self) -> dict[str, float]:
        return dict(zip(REFUSALS, self.objections[:-1].tolist(), strict=True))


def _sides(passage: Passage, chart: Chart, mentions: Mentions, network: Network) -> Floats:
    accounts = mentioned(mentions)
    sides = np.full((len(chart.accounts), 2), -1.0)
    sides[accounts] = network.predict([mention_features(passage, chart, mentions, at) for at in accounts])
    return sides


def gather(passage: Passage, chart: Chart, precedents: Precedents, weights: Weights) -> Predictions:
    mentions = chart.mentions(passage)
    features = [note_features(passage, chart, mentions)]
    (note,) = weights.notes.predict(features)
    moves = note[NoteAnswers.moves]
    figures = [figure_features(passage, chart, mentions, at, moves) for at in range(len(passage.figures))]
    return Predictions(
        passage=passage,
        chart=chart,
        mentions=mentions,
        history=recall(passage, chart, precedents),
        priors=weights.priors,
        note=note,
        objections=weights.refusals.predict(features)[0],
        sides=_sides(passage, chart, mentions, weights.mentions),
        figures=weights.figures.predict(figures),
    )
