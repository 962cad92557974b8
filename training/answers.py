"""The right answers to the questions that each network is asked."""

from decimal import Decimal

import numpy as np

from beanproof.reading.ranking.formulas import STATED, Amount, all_amounts
from beanproof.reading.tagging.catalogue import KINDS, REFUSALS, ROOTS, fitting, move
from beanproof.reading.tagging.chart import name_stems
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.predictions import FigureAnswers, NoteAnswers, Predictions
from beanproof.records import Posting
from training.fitting import UNASKED
from training.lessons import Lesson

_SEARCHED_FIGURES = 9


def side_of(posting: Posting) -> int:
    return int(posting.number < 0)


def move_of(posting: Posting, lesson: Lesson) -> int:
    return move(KINDS.index(lesson.chart.kinds[posting.account]), side_of(posting))


def pattern_of(lesson: Lesson) -> tuple[int, ...]:
    return tuple(sorted(move_of(posting, lesson) for posting in lesson.example.postings))


def note_answers(lesson: Lesson, predictions: Predictions) -> Floats:
    """A move, word or pattern is asked about only where the chart has accounts for it."""
    priors, example = predictions.priors, lesson.example
    words, patterns = NoteAnswers.learned(priors)
    answers = np.full(patterns.stop, UNASKED, np.float32)
    kinds = set(lesson.chart.kinds.values())
    present, pattern = np.repeat([kind in kinds for kind in KINDS], 2), pattern_of(lesson)
    answers[NoteAnswers.moves][present] = answers[NoteAnswers.events] = answers[NoteAnswers.sizes] = 0
    answers[NoteAnswers.moves][list(pattern)] = 1
    answers[NoteAnswers.events][list(fitting(frozenset(pattern)))] = 1
    answers[NoteAnswers.sizes][min(len(pattern), 5) - 2] = 1
    answers[patterns][np.append(priors.has_move @ ~present == 0, True)] = 0
    answers[patterns][priors.index.get(pattern, -1)] = 1
    by_side = answers[words].reshape(-1, 2)
    by_side[priors.find([stem for stems in predictions.chart.stems for stem in stems])] = 0
    for posting in example.postings:
        by_side[priors.find(name_stems(posting.account.partition(":")[2])), side_of(posting)] = 1
    return answers


def refusal_answers(lesson: Lesson) -> Floats:
    refusal = lesson.example.refusal
    return np.array([*(refusal == other for other in REFUSALS), bool(refusal)], np.float32)


def trace(lesson: Lesson, passage: Passage) -> dict[Decimal, Amount]:
    """Find the simplest way to each amount of the entry. An amount with none is a remainder."""
    wanted, found = {abs(posting.number) for posting in lesson.example.postings}, {}
    for amount in all_amounts(passage.figures[:_SEARCHED_FIGURES], 2):
        if amount.value in wanted:
            found.setdefault(amount.value, amount)
            if len(found) == len(wanted):
                break
    return found


def figure_answers(lesson: Lesson, passage: Passage, traced: dict[Decimal, Amount]) -> Floats:
    answers = np.zeros((len(passage.figures), FigureAnswers.width))
    answers[:, : FigureAnswers.roles.start] = UNASKED
    total = sum(posting.number for posting in lesson.example.postings if posting.number > 0)
    is_total = [figure.value == total for figure in passage.figures]
    answers[:, FigureAnswers.total.start] = answers[:, FigureAnswers.used.start] = is_total
    for posting in lesson.example.postings:
        by_move = move_of(posting, lesson)
        by_root = 2 * ROOTS.index(lesson.chart.accounts[posting.account].root) + side_of(posting)
        being = [FigureAnswers.is_move.start + by_move, FigureAnswers.is_root.start + by_root]
        feeding = [FigureAnswers.feeds_move.start + by_move, FigureAnswers.feeds_root.start + by_root]
        answers[:, being + feeding] = answers[:, being + feeding].clip(0)
        if not (amount := traced.get(abs(posting.number))):
            continue
        parts = list(zip(amount.operands, amount.formula.roles, strict=True))
        if amount.formula is STATED:
            parts = [(at, parts[0][1]) for at, f in enumerate(passage.figures) if f.value == amount.value]
        for at, role in parts:
            own = [FigureAnswers.roles.start + role, FigureAnswers.formulas.start + amount.formula.index]
            answers[
                at, [*(being if amount.formula is STATED else feeding), *own, FigureAnswers.used.start]
            ] = 1
    return answers
