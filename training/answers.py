"""The right answers to the questions that each network is asked."""

from decimal import Decimal

import numpy as np

from beanproof.ledger.records import Posting
from beanproof.reading.catalogue import KINDS, REFUSALS, ROOTS, fitting, move
from beanproof.reading.clues import FigureAnswers, NoteAnswers
from beanproof.reading.formulas import STATED, Amount, all_amounts
from beanproof.reading.network import Floats
from beanproof.reading.passage import Passage
from training.fitting import UNASKED
from training.lessons import Lesson

_SEARCHED_FIGURES = 9


def side_of(posting: Posting) -> int:
    return int(posting.number < 0)


def _move_of(posting: Posting, lesson: Lesson) -> int:
    return move(KINDS.index(lesson.chart.kinds[posting.account]), side_of(posting))


def moves_of(lesson: Lesson) -> frozenset[int]:
    return frozenset(_move_of(posting, lesson) for posting in lesson.example.postings)


def note_answers(lesson: Lesson) -> Floats:
    """A move is asked about only where the chart has an account for it."""
    answers, example = np.zeros(NoteAnswers.width), lesson.example
    if example.refusal:
        answers[:] = UNASKED
        answers[NoteAnswers.refusals] = [refusal == example.refusal for refusal in REFUSALS]
        return answers
    present = set(lesson.chart.kinds.values())
    answers[NoteAnswers.moves] = np.repeat([0 if kind in present else UNASKED for kind in KINDS], 2)
    answers[NoteAnswers.moves][list(moves_of(lesson))] = 1
    answers[NoteAnswers.events][list(fitting(moves_of(lesson)))] = 1
    answers[NoteAnswers.sizes][min(len(example.postings), 5) - 2] = 1
    return answers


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
        by_move = _move_of(posting, lesson)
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
