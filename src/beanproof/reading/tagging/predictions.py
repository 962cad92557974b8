"""What the networks and the user's history make of one note."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from beanproof.reading.ranking.formulas import FORMULAS, ROLES
from beanproof.reading.ranking.priors import Priors
from beanproof.reading.tagging.catalogue import CREDIT, EVENTS, KINDS, MOVES, REFUSALS, ROOTS, SIGNS
from beanproof.reading.tagging.chart import Chart, Mentions
from beanproof.reading.tagging.features import (
    figure_features,
    match_scores,
    mention_features,
    mentioned,
    note_features,
    thing_features,
)
from beanproof.reading.tagging.network import Floats, Network
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.quantities import tallies
from beanproof.reading.tagging.recall import Background, Recalled
from beanproof.reading.tagging.senses import means_said
from beanproof.reading.weights import Weights
from beanproof.text.figure import Unit

_BY_ENTRIES = 3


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


@dataclass(frozen=True)
class Predictions:
    """The evidence from which entries are put together."""

    passage: Passage
    chart: Chart
    mentions: Mentions
    history: Recalled
    priors: Priors
    match: Floats
    """For each account, how well it suits what the note is about, as a logit."""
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
    def suits(self) -> Floats:
        """The chance that the note is about each account other than cash and cards, by `match` alone."""
        odds = np.exp(self.match - self.match.max()) * (self.chart.pays <= 0.5)
        chances: Floats = odds / (odds.sum() + 1e-12)
        return chances

    @cached_property
    def way_agrees(self) -> Floats:
        """1 for the accounts that pay in a way that the note speaks of, -1 for the other payers, or 0."""
        fits = (self.chart.means * means_said(self.passage.stems)).max(axis=1)
        agrees: Floats = (2 * fits - 1) * (self.chart.pays > 0.5) * fits.max()
        return agrees

    @cached_property
    def payers_said(self) -> Floats:
        """1 for each paying account that the words leave possible."""
        pays = self.chart.pays > 0.5
        spelled = np.maximum(self.mentions.leaf_cover, self.mentions.path_cover) * pays
        said = pays & ((self.way_agrees >= 0) | (spelled >= 0.3))
        if spelled.max() >= 0.3 and not (self.way_agrees[spelled < 0.3] > 0).any():
            said = spelled >= 0.7 * spelled.max()
        return np.array(said, float)

    @cached_property
    def usual_payers(self) -> Floats:
        """The chance by habit that each account is on each side, facing what the note seems to be about."""
        history, chances = self.history, np.zeros((len(self.chart.accounts), 2))
        sums = [f.value for f in self.passage.figures if f.unit in (Unit.MONEY, Unit.NUMBER)]
        about = self.suits + self.mentions.strength**2 + history.by_topic**2
        about = about + (history.by_payee + history.by_words**2).max(axis=1) * (self.chart.pays <= 0.5) * 2
        weights = about[:, None] ** 3 * np.sqrt(self.chart.kinds @ self.moves)
        for side, sign in enumerate(SIGNS) if history.size else ():
            best = np.argsort(-weights[:, side], kind="stable")[:3]
            for at, share in zip(
                best.tolist(), weights[best, side] / (weights[best, side].sum() + 1e-9), strict=True
            ):
                if share > 0.1:
                    habit = history.habits.habit(at, sign, float(max(sums, default=0)), history.payee)
                    chances[:, 1 - side] += share * habit.chances
        return chances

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


def match_of(passage: Passage, chart: Chart, network: Network) -> Floats:
    """Return how well each account's name and entries suit what a note is about."""
    features = thing_features(passage)
    by_name = match_scores(network.outputs([features]), features.vector[None], chart.meanings, chart.vectors)
    scores: Floats = by_name[0] + _BY_ENTRIES * chart.contents @ features.vector
    return scores


def gather(passage: Passage, background: Background, weights: Weights) -> Predictions:
    chart = background.chart
    mentions = chart.mentions(passage)
    features = [note_features(passage, chart, mentions)]
    (note,) = weights.notes.predict(features)
    moves = note[NoteAnswers.moves]
    figures = [figure_features(passage, chart, mentions, at, moves) for at in range(len(passage.figures))]
    return Predictions(
        passage=passage,
        chart=chart,
        mentions=mentions,
        history=background.recall(passage),
        priors=weights.priors,
        match=match_of(passage, chart, weights.things),
        note=note,
        objections=weights.refusals.predict(features)[0],
        sides=_sides(passage, chart, mentions, weights.mentions),
        figures=weights.figures.predict(figures),
    )
