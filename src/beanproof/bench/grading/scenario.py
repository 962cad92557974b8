"""A scenario's class: does it name its accounts, make sense, and move the ratio as claimed?"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice, product
from typing import NamedTuple

from beanproof.bench.grading import sense
from beanproof.bench.grading.sides import Narrative, Side, read_sides
from beanproof.bench.grading.sums import amounts, available, money
from beanproof.bench.grading.vocabulary import Vocabulary
from beanproof.bench.items import ScenarioClass
from beanproof.ledger.ratios import Direction, Quick, Ratio, Shift
from beanproof.reading.ranking.analysis import Analysis
from beanproof.records import Posting
from beanproof.text.figure import Figure, Unit

_MOST_READINGS = 64
_IN_A_YEAR = {Unit.DAYS: 366, Unit.WEEKS: 52, Unit.MONTHS: 12, Unit.YEARS: 1}
_READER_SURE = 0.7
_NAMED = 0.5
# How firm each step is. These are set by judgement, and rank grades for review; they are not calibrated.
_COMPUTED, _READ, _DOUBTED = 0.9, 0.75, 0.6
_MOVES = {Direction.UP: "rises", Direction.DOWN: "falls", Direction.UNCHANGED: "stays the same"}


class Ruling(NamedTuple):
    """A scenario's class, and why."""

    verdict: ScenarioClass
    reason: str
    confidence: float = 1.0
    shift: Shift | None = None


class Question(NamedTuple):
    """What a scenario claims, and the terms on which that is judged."""

    claimed: frozenset[Direction]
    ratio: Ratio
    quick: Quick
    unit: int


def rule(analysis: Analysis, vocabulary: Vocabulary, question: Question) -> Ruling:
    """Class a scenario that has words and a claimed effect, stopping at the first error."""
    passage = analysis.predictions.passage
    narrative, firmness = read_sides(passage.text, vocabulary), _COMPUTED
    if (
        all(act.outcome for act in narrative.acts)
        and len(narrative.sides) < 2
        and (sides := _read(analysis, vocabulary))
    ):
        narrative.sides, firmness = sides, _DOUBTED
    if len({figure.value for figure in money(passage.facts.figures)}) < 2:
        narrative.sides = _without_purposes(narrative.sides)
    narrative.sides = [_by_tenor(side, passage.facts.figures) for side in narrative.sides]
    if gap := next(sense.gaps(narrative), ""):
        return Ruling(ScenarioClass.UNSPECIFIED_ACCOUNTS, gap, _READ)
    if absurdity := next(sense.absurdities(narrative), ""):
        return Ruling(ScenarioClass.INCORRECT_SCENARIO, absurdity, min(_READ, firmness))
    sums = amounts(narrative.sides, passage.facts.figures, question.unit)
    if excess := next(_excesses(narrative, sums), ""):
        return Ruling(ScenarioClass.INCORRECT_SCENARIO, excess, firmness)
    return _effect(narrative, sums, vocabulary, question, firmness)


def _read(analysis: Analysis, vocabulary: Vocabulary) -> list[Side]:
    """For a verb that the vocabulary lacks: the reader's entry, if the text names each of its accounts."""
    if not analysis.ranked or analysis.ranked[0][0] < _READER_SURE:
        return []
    predictions = analysis.predictions
    numbers = analysis.ranked[0][1].numbers(predictions)
    if any(predictions.mentions.leaf_cover[predictions.chart.index[account]] < _NAMED for account in numbers):
        return []
    return [Side((vocabulary.headings[name],), 1 if number > 0 else -1) for name, number in numbers.items()]


def _without_purposes(sides: Sequence[Side]) -> list[Side]:
    """In "pays its taxes, which lowers tax liabilities" one sum is named twice, and the account counts."""
    booked = {side.sign for side in sides if side.headings[0].account and side.nature != "cash"}
    return [s for s in sides if s.headings[0].account or not (s.headings[0].is_result and s.sign in booked)]


def _by_tenor(side: Side, figures: Sequence[Figure]) -> Side:
    """A ten-year bond is non-current, and a loan for 90 days is current."""
    terms = {figure.value <= _IN_A_YEAR[figure.unit] for figure in figures if figure.unit in _IN_A_YEAR}
    fitting = tuple(heading for heading in side.headings if {heading.current} == terms)
    return side._replace(headings=fitting or side.headings)


def _excesses(narrative: Narrative, sums: Sequence[Decimal]) -> Iterator[str]:
    for side, amount in zip(narrative.sides, sums, strict=True):
        limits = [limit for h in side.headings if (limit := available(h, side.sign)) is not None]
        if limits and amount > max(limits):
            yield f"It takes {amount:,f} from {sense.spoken(side)}, which has only {max(limits):,f}."


def _effect(
    narrative: Narrative, sums: Sequence[Decimal], vocabulary: Vocabulary, question: Question, firmness: float
) -> Ruling:
    position = vocabulary.position

    def shifts(quick: Quick) -> Iterator[Shift]:
        for headings in islice(product(*(side.headings for side in narrative.sides)), _MOST_READINGS):
            postings = [
                Posting(heading.account, side.sign * amount, position.currency)
                for heading, side, amount in zip(headings, narrative.sides, sums, strict=True)
            ]
            yield position.shift(postings, question.ratio, quick)

    shift, *others = shifts(question.quick)
    if any(other.direction != shift.direction for other in others):
        unclear = max(narrative.sides, key=lambda side: len({heading.current for heading in side.headings}))
        choices = " or ".join(heading.account for heading in unclear.headings)
        reason = f"It could mean {choices}, and the effect depends on which."
        return Ruling(ScenarioClass.UNSPECIFIED_ACCOUNTS, reason, _DOUBTED)
    name = f"{question.ratio} ratio"
    if question.ratio is Ratio.QUICK:
        name += f" ({question.quick.formula})"
    if shift.direction is None:
        reason = f"With no current liabilities there is no {name} to move."
        return Ruling(ScenarioClass.INCORRECT_EFFECT, reason, _DOUBTED, shift)
    holds = question.claimed == {shift.direction}
    reason = (
        f"It is {sense.event_of(narrative)}: the {name} {_MOVES[shift.direction]}, "
        f"from {shift.before:.4f} to {shift.after:.4f}, {'as' if holds else 'which is not what is'} claimed."
    )
    if any(next(shifts(quick)).direction != shift.direction for quick in Quick):
        reason, firmness = f"{reason} The other quick ratio behaves differently.", _DOUBTED
    return Ruling(ScenarioClass.CORRECT if holds else ScenarioClass.INCORRECT_EFFECT, reason, firmness, shift)
