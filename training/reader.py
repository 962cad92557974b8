"""Trains the note reader, stage by stage.

Each stage learns from what the earlier ones say about charts that they were not trained on. So the last
stage's chances hold for a stranger's books, and the figures printed here are all on held-out charts.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beanproof.history.history import History
from beanproof.models.encoder import Encoder
from beanproof.reading.ranking.allocation import likely_amounts, portion_table
from beanproof.reading.ranking.candidates import Candidate, assemble
from beanproof.reading.ranking.description import candidate_table
from beanproof.reading.ranking.filling import with_precedents
from beanproof.reading.ranking.forest import Forest, Table
from beanproof.reading.ranking.formulas import STATED, Amount
from beanproof.reading.ranking.legs import leg_of, leg_table, obeying_hints
from beanproof.reading.ranking.priors import Priors
from beanproof.reading.ranking.shapes import likeliest_shapes
from beanproof.reading.roles.accounts import Names
from beanproof.reading.tagging.catalogue import KINDS
from beanproof.reading.tagging.chart import Chart, name_features
from beanproof.reading.tagging.features import figure_features, mention_features, mentioned, note_features
from beanproof.reading.tagging.network import Features, Floats, Network
from beanproof.reading.tagging.passage import read_passage
from beanproof.reading.tagging.predictions import NoteAnswers, Predictions, match_of
from beanproof.reading.tagging.recall import Background
from beanproof.reading.tagging.uses import uses_in
from beanproof.reading.weights import SHIPPED, Weights
from beanproof.records import Account, Root
from training import corpus
from training.answers import figure_answers, note_answers, refusal_answers, side_of, trace
from training.fitting import UNASKED, Regimen, fit_forest, fit_match, fit_network
from training.investors import investor_setting
from training.lessons import Lesson, invented_setting, settings_of
from training.matching import Pairings
from training.plain import plain_text
from training.priors import common_things, counted

_FOLDS = 3
_FROM_BOOKS = 3
"""The weight of a note for which the books offer a whole entry or a share. Such notes are few."""
_AS_WRITTEN = 2.5
"""The weight of a note in the books that its writer had in mind: with the owner's habits, or with none."""
_NAMES = Path(__file__).parent / "account-names.txt"
_NOTHING = np.zeros(0)


@dataclass
class Pupil:
    """A lesson with what the stages so far have made of it."""

    lesson: Lesson
    source: int
    """The number of its chart or life."""
    predictions: Predictions
    traced: dict[Decimal, Amount]
    chances: Floats = field(default_factory=lambda: _NOTHING)
    candidates: list[Candidate] = field(default_factory=list)
    ranks: Floats = field(default_factory=lambda: _NOTHING)

    @property
    def fold(self) -> int:
        return self.source % _FOLDS

    @property
    def half(self) -> int:
        """The forests take longer to fit, and so have two folds."""
        return self.source // _FOLDS % 2

    @property
    def teaches(self) -> bool:
        return bool(self.lesson.example.postings) and not self.lesson.needs_history

    @property
    def right_legs(self) -> dict[tuple[int, int], Decimal]:
        index, postings = self.predictions.chart.index, self.lesson.example.postings
        return {(index[p.account], side_of(p)): abs(p.number) for p in postings if p.account in index}

    def is_right(self, candidate: Candidate) -> bool:
        return candidate.numbers(self.predictions) == {
            p.account: p.number for p in self.lesson.example.postings
        }


def _say(message: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {message}", file=sys.stderr, flush=True)


def _train_kinds(charts: Sequence[corpus.Chart], encoder: Encoder) -> Network:
    named = [(a, chart.kinds[a.name], float(a.default)) for chart in charts for a in chart.accounts.values()]
    for line in _NAMES.read_text("utf-8").splitlines():
        kind, _, names = line.partition(": ")
        if kind in KINDS:
            named += [
                (Account(name, Root(name.split(":")[0].lower())), kind, UNASKED) for name in names.split()
            ]
    answers = np.array([[*(kind == other for other in KINDS), usual] for _, kind, usual in named])
    return fit_network(
        name_features([account for account, *_ in named], encoder), answers, Regimen(48, 10, 3)
    )


class _Namers(NamedTuple):
    """The networks that read the names of accounts, and the one that is matched with them."""

    kinds: Network
    names: Network
    things: Network


def _train_namers(charts: Sequence[corpus.Chart], encoder: Encoder) -> tuple[_Namers, list[_Namers]]:
    """Return the networks of all charts, and for each fold those that never saw it."""
    pairings = Pairings(encoder)
    own, invented = [pairings.of(chart) for chart in charts], pairings.invented(len(charts) // 2)

    def fit(without: int | None) -> _Namers:
        kept = [at for at in range(len(charts)) if at % _FOLDS != without]
        regimen = Regimen(128, 10, least_count=3, rate=5e-3, cue_dropout=0.3, dropout=0.1)
        match = fit_match([*(each for at in kept for each in own[at]), *invented], regimen, width=64)
        return _Namers(_train_kinds([charts[at] for at in kept], encoder), *match)

    return fit(None), [fit(fold) for fold in range(_FOLDS)]


def _enrol(charts: Sequence[corpus.Chart], encoder: Encoder, namers: Sequence[_Namers]) -> list[Pupil]:
    pupils, priors = [], common_things(charts)
    settings = [(at, each) for at, source in enumerate(charts) for each in settings_of(source, encoder)]
    settings += [(seed, invented_setting(seed)) for seed in range(len(charts) // 4)]
    settings += [(seed, investor_setting(seed)) for seed in range(len(charts) // 5)]
    for number, (books, lessons) in settings:
        kinds, names, things = namers[number % _FOLDS]
        history = History(books)
        chart = Chart(list(books.accounts.values()), encoder, kinds, names, uses_in(history))
        background, named = Background(chart, history), Names(chart)
        for lesson in lessons:
            passage = read_passage(plain_text(lesson, history, named, encoder), corpus.TODAY, books, encoder)
            seen = (
                chart.mentions(passage),
                background.recall(passage),
                priors,
                match_of(passage, chart, things),
            )
            traced = trace(lesson, passage) if lesson.example.postings else {}
            pupils.append(Pupil(lesson, number, Predictions(passage, chart, *seen, *[_NOTHING] * 4), traced))
    held_out = [_priors_without(fold, pupils) for fold in range(_FOLDS)]
    for pupil in pupils:
        pupil.predictions = replace(pupil.predictions, priors=held_out[pupil.fold])
    return pupils


def _priors_without(fold: int | None, pupils: Sequence[Pupil]) -> Priors:
    return counted(
        pupils[0].predictions.priors, [(p.lesson, p.traced) for p in pupils if p.teaches and p.fold != fold]
    )


def _network_stage(
    pupils: Sequence[Pupil],
    inputs_of: Callable[[Predictions], list[Features]],
    answers_of: Callable[[Pupil], Floats | None],
    regimen: Regimen,
    choices: int = 0,
) -> tuple[Network, list[Floats]]:
    """Return the network of all pupils, and for each pupil the prediction of one that never saw its chart."""
    inputs, answers = (
        [inputs_of(pupil.predictions) for pupil in pupils],
        [answers_of(pupil) for pupil in pupils],
    )

    def fit(without: int | None) -> Network:
        kept = [at for at, pupil in enumerate(pupils) if pupil.fold != without and answers[at] is not None]
        rows = np.concatenate([answers[at] for at in kept if inputs[at]])
        return fit_network([features for at in kept for features in inputs[at]], rows, regimen, choices)

    networks = [fit(fold) for fold in range(_FOLDS)]
    return fit(None), [networks[pupil.fold].predict(own) for pupil, own in zip(pupils, inputs, strict=True)]


def _train_notes(pupils: Sequence[Pupil]) -> Network:
    network, guesses = _network_stage(
        pupils,
        lambda predictions: [note_features(predictions.passage, predictions.chart, predictions.mentions)],
        lambda pupil: note_answers(pupil.lesson, pupil.predictions)[None] if pupil.teaches else None,
        Regimen(256, 18, least_count=6, cue_dropout=0.65, decay=0.06),
        choices=len(pupils[0].predictions.priors.patterns) + 1,
    )
    for pupil, guess in zip(pupils, guesses, strict=True):
        pupil.predictions = replace(pupil.predictions, note=guess[0])
    return network


def _train_refusals(pupils: Sequence[Pupil]) -> Network:
    network, guesses = _network_stage(
        pupils,
        lambda predictions: [note_features(predictions.passage, predictions.chart, predictions.mentions)],
        lambda pupil: (
            refusal_answers(pupil.lesson)[None]
            if pupil.predictions.passage.figures or not pupil.lesson.simulated
            else None
        ),
        Regimen(32, 6, least_count=5, cue_dropout=0.15, dropout=0.15),
    )
    for pupil, guess in zip(pupils, guesses, strict=True):
        pupil.predictions = replace(pupil.predictions, objections=guess[0])
    return network


def _train_mentions(pupils: Sequence[Pupil]) -> Network:
    def answers(pupil: Pupil) -> Floats | None:
        right = pupil.right_legs
        rows = [[(at, side) in right for side in (0, 1)] for at in mentioned(pupil.predictions.mentions)]
        return np.array(rows, float) if pupil.teaches else None

    network, guesses = _network_stage(
        pupils,
        lambda c: [mention_features(c.passage, c.chart, c.mentions, at) for at in mentioned(c.mentions)],
        answers,
        Regimen(48, 6, least_count=10, rate=5e-3, cue_dropout=0.35),
    )
    for pupil, guess in zip(pupils, guesses, strict=True):
        sides = np.full((len(pupil.predictions.chart.accounts), 2), -1.0)
        sides[mentioned(pupil.predictions.mentions)] = guess
        pupil.predictions = replace(pupil.predictions, sides=sides)
    return network


def _train_figures(pupils: Sequence[Pupil]) -> Network:
    def inputs(predictions: Predictions) -> list[Features]:
        moves, count = predictions.note[NoteAnswers.moves], len(predictions.passage.figures)
        return [
            figure_features(predictions.passage, predictions.chart, predictions.mentions, at, moves)
            for at in range(count)
        ]

    network, guesses = _network_stage(
        pupils,
        inputs,
        lambda pupil: (
            figure_answers(pupil.lesson, pupil.predictions.passage, pupil.traced) if pupil.teaches else None
        ),
        Regimen(128, 10, least_count=5),
    )
    for pupil, guess in zip(pupils, guesses, strict=True):
        pupil.predictions = replace(pupil.predictions, figures=guess)
    return network


class _Sheet(NamedTuple):
    """One pupil's rows for a forest, with their answers and the number of rows that each stands for."""

    half: int
    table: Table
    answers: np.ndarray
    counts: Floats


def _thinned(pupil: Pupil, table: Table, answers: np.ndarray, easy: np.ndarray, one_in: int) -> _Sheet:
    """Most rows are plain noes. A sample of them teaches as much as all would, in less time."""
    easy = easy & ~answers
    drawn = (
        np.random.default_rng(list(pupil.lesson.example.text.encode())).integers(one_in, size=len(easy)) == 0
    )
    kept = ~easy | drawn
    is_from_books = any(each.core for each in pupil.candidates)
    is_as_written = pupil.lesson.chart.habits or not pupil.predictions.history.size
    weight = _FROM_BOOKS if is_from_books else _AS_WRITTEN if is_as_written else 1
    counts = np.where(easy, one_in, 1) * weight
    return _Sheet(pupil.half, Table(table.names, table.values[kept]), answers[kept], counts[kept])


def _forest_stage(sheets: Sequence[_Sheet], trees: int, depth: int) -> tuple[Forest, list[Forest]]:
    """Return the forest of all sheets, and for each half one that never saw it."""

    def fit(without: int | None) -> Forest:
        _, tables, answers, counts = zip(*(s for s in sheets if s.half != without), strict=True)
        table = Table(tables[0].names, np.concatenate([table.values for table in tables]))
        return fit_forest(table, np.concatenate(answers), np.concatenate(counts), trees, depth)

    return fit(None), [fit(half) for half in range(2)]


def _train_legs(pupils: Sequence[Pupil]) -> Forest:
    tables, sheets = [leg_table(pupil.predictions) for pupil in pupils], []
    for pupil, table in zip(pupils, tables, strict=True):
        if pupil.lesson.example.postings:
            right = np.zeros((len(pupil.predictions.chart.accounts), 2), bool)
            for leg in pupil.right_legs:
                right[leg] = True
            predictions = pupil.predictions
            hints = (
                predictions.chart.kinds @ predictions.moves * 10
                + predictions.history.by_words
                + predictions.sides.clip(0) * 10
                + predictions.usual_payers * 10
                + predictions.suits[:, None] * [10, 1]
            )
            sheets.append(_thinned(pupil, table, right.ravel(), hints.ravel() < 0.7, one_in=20))
    forest, held_out = _forest_stage(sheets, trees=300, depth=8)
    for pupil, table in zip(pupils, tables, strict=True):
        pupil.chances = obeying_hints(
            pupil.predictions, held_out[pupil.half].predict(table.values).reshape(-1, 2)
        )
    return forest


def _train_portions(pupils: Sequence[Pupil]) -> Forest:
    pools, sheets = [likely_amounts(pupil.predictions, 2) for pupil in pupils], []
    for pupil, amounts in zip(pupils, pools, strict=True):
        if amounts and not pupil.lesson.needs_history and (right := pupil.right_legs):
            legs = [leg_of(pupil.predictions, pupil.chances, *leg) for leg in right]
            stated = {amount.value for amount in amounts if amount.formula is STATED}
            answers = [
                [*(amount.value == value for amount in amounts), len(legs) > 2 and value not in stated]
                for value in right.values()
            ]
            table = portion_table(pupil.predictions, legs, amounts)
            unlikely = np.abs(table.values[:, table.names.index("formula fits+")]) < 0.005
            sheets.append(_thinned(pupil, table, np.ravel(answers), unlikely, one_in=8))
    forest, held_out = _forest_stage(sheets, trees=160, depth=7)
    for pupil, amounts in zip(pupils, pools, strict=True):
        shapes = likeliest_shapes(pupil.predictions, pupil.chances)
        plain = assemble(pupil.predictions, shapes, amounts, held_out[pupil.half])
        pupil.candidates = with_precedents(pupil.predictions, pupil.chances, plain, 2)
    return forest


def _train_ranker(pupils: Sequence[Pupil]) -> Forest:
    ranked = [pupil for pupil in pupils if pupil.candidates]
    tables, sheets = [candidate_table(p.predictions, p.candidates) for p in ranked], []
    for pupil, table in zip(ranked, tables, strict=True):
        right = np.array([pupil.is_right(candidate) for candidate in pupil.candidates])
        easy = np.array([at >= 5 and not each.core for at, each in enumerate(pupil.candidates)])
        # "Paid the rent" is vague only in books that have no usual rent.
        if pupil.lesson.example.refusal != "vague" or not any(each.repeats for each in pupil.candidates):
            sheets.append(_thinned(pupil, table, right, easy, one_in=6))
    forest, held_out = _forest_stage(sheets, trees=280, depth=9)
    for pupil, table in zip(ranked, tables, strict=True):
        chances = held_out[pupil.half].predict(table.values)
        pupil.ranks = chances / max(chances.sum(), 1)
    return forest


def train(charts: Sequence[corpus.Chart], encoder: Encoder) -> tuple[Weights, list[Pupil]]:
    _say(f"reading {sum(len(chart.examples) for chart in charts)} notes over {len(charts)} charts")
    namers, held_out = _train_namers(charts, encoder)
    pupils, models = _enrol(charts, encoder, held_out), []
    for stage in (
        _train_notes,
        _train_refusals,
        _train_mentions,
        _train_figures,
        _train_legs,
        _train_portions,
        _train_ranker,
    ):
        _say(stage.__name__.strip("_").replace("train_", "training "))
        models.append(stage(pupils))
    return Weights(_priors_without(None, pupils), *namers, *models), pupils


def report(pupils: Sequence[Pupil]) -> None:
    """Print how often the held-out answer is right, and how far its confidence can be believed."""
    groups = defaultdict(list)
    for pupil in pupils:
        lesson, size = pupil.lesson, pupil.predictions.history.size
        history = "their owners'" if lesson.chart.habits else "simulated" if size else "no"
        groups["simulated notes" if lesson.simulated else f"written notes, {history} history"].append(pupil)
    for name, group in sorted(groups.items()):
        answerable = sum(len(p.right_legs) == len(p.lesson.example.postings) > 0 for p in group)
        right = np.array([bool(p.candidates) and p.is_right(p.candidates[p.ranks.argmax()]) for p in group])
        confidence = np.array([pupil.ranks.max(initial=0) for pupil in group])
        print(f"{name}: {right.sum()} of {answerable} answerable right ({right.sum() / answerable:.1%})")
        for threshold in (0.7, 0.8, 0.9, 0.95):
            sure = confidence >= threshold
            wrong = np.count_nonzero(sure & ~right) / max(sure.sum(), 1)
            print(f"  confidence >= {threshold}: {sure.mean():.1%} of all notes, {wrong:.1%} wrong")


def main() -> None:
    weights, pupils = train(list(corpus.all_charts()), Encoder.load(progress=True))
    weights.save(SHIPPED)
    report(pupils)


if __name__ == "__main__":
    main()
