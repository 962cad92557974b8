"""Where each amount of an entry comes from."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beanproof.guard.comparison import Comparison, Line
from beanproof.history.precedents import shape_of, total_of
from beanproof.reading.ranking.formulas import STATED, Amount, all_amounts
from beanproof.reading.tagging.predictions import FigureAnswers
from beanproof.text.figure import Figure, Unit, is_whole

MONEY = (Unit.MONEY, Unit.NUMBER)
CENT = Decimal("0.01")
_SEARCHED_FIGURES = 7
"""The search takes the fourth power of this in steps."""
_NAMED = 0.5


class Trace(NamedTuple):
    """How a line's amount follows from the words."""

    figures: frozenset[int] = frozenset()
    """The figures that it draws on; none for a remainder, or an amount from the books."""
    amount: Amount | None = None
    """Its formula, where one formula gives it."""


def trace(comparison: Comparison, known: Sequence[Decimal] = ()) -> dict[Line, Trace]:
    """Return the lines whose amounts can be accounted for. `known` are amounts that the books supply."""
    lines, habitual = comparison.all_lines, {*known, *_usual_amounts(comparison)}
    found: dict[Line, Trace] = {}
    for line in lines:
        if whole := _from_figures(comparison, line.value):
            found[line] = whole
        elif line.value in habitual:
            found[line] = Trace()
        elif len(line.parts) > 1:
            parts = [part for value in line.parts if (part := _from_figures(comparison, value))]
            if len(parts) == len(line.parts):
                found[line] = Trace(frozenset().union(*(part.figures for part in parts)))
    figures = comparison.analysis.predictions.passage.figures
    sources = list(found)
    for source in sources:
        for line in lines:
            if line not in found and (at := _step(figures, source.value, line.value)) is not None:
                found[line] = Trace(found[source].figures | {at})
                sources.append(line)
    rest = [line for line in lines if line not in found]
    if len(rest) == 1 and len(lines) > 2:
        found[rest[0]] = Trace()
    return found


def _from_figures(comparison: Comparison, value: Decimal) -> Trace | None:
    predictions = comparison.analysis.predictions
    figures = predictions.passage.figures
    for amount in comparison.analysis.amounts:
        if _rounds_to(amount.value, value, exactly=amount.formula is STATED):
            return Trace(frozenset(amount.operands), amount)
    for at, figure in enumerate(figures):
        if figure.alternative == value:
            return Trace(frozenset([at]))
    matters = predictions.figures[:, FigureAnswers.used.start]
    searched = sorted(np.argsort(-matters, kind="stable")[:_SEARCHED_FIGURES].tolist())
    if found := _worked_out(tuple(figures[at] for at in searched)).get(value):
        operands = tuple(searched[at] for at in found.operands)
        return Trace(frozenset(operands), Amount(value, found.formula, operands))
    return None


def _rounds_to(worked: Decimal, value: Decimal, exactly: bool = False) -> bool:
    """A share may take the odd cent, and a large result may be rounded to whole units."""
    if exactly or is_whole(worked):
        return worked == value
    return abs(worked - value) <= CENT or (value >= 100 and value == round(worked))


@lru_cache(maxsize=8)
def _worked_out(figures: tuple[Figure, ...]) -> dict[Decimal, Amount]:
    found: dict[Decimal, Amount] = {}
    for amount in all_amounts(figures, 2):
        found.setdefault(amount.value, amount)
    return found


def _step(figures: Sequence[Figure], source: Decimal, value: Decimal) -> int | None:
    """The figure that leads from one amount to another: its tax, its half, or it less a stated sum."""
    for at, figure in enumerate(figures):
        if figure.unit in MONEY and figure.value in (abs(source - value), source + value):
            return at
        if figure.unit in (Unit.PERCENT, Unit.FRACTION) and _rounds_to(source * figure.value, value):
            return at
    return None


def _usual_amounts(comparison: Comparison) -> Iterator[Decimal]:
    """Earlier amounts and rates stand in for what the words leave out, not for what they give."""
    predictions = comparison.analysis.predictions
    stated = {figure.value for figure in predictions.passage.figures if figure.unit in MONEY}
    for _, candidate in comparison.analysis.ranked:
        if candidate.core and candidate.sharing and set(candidate.legs) == set(comparison.legs):
            yield from (portion.value for portion in candidate.portions)
    for precedent in predictions.history.precedents:
        entry = precedent.entry
        if max(precedent.named, precedent.similarity) < _NAMED or shape_of(entry) != shape_of(
            comparison.entry
        ):
            continue
        amounts = {abs(posting.number) for posting in entry.postings}
        if not stated:
            yield from (*amounts, *precedent.amounts)
        elif len(entry.postings) > 2 and stated <= {*amounts, total_of(entry)}:
            yield from amounts
