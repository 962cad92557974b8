"""Whole entries: sets of legs with amounts that balance."""

import itertools
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from beanproof.history.precedents import Precedent
from beanproof.reading.ranking.allocation import portion_table
from beanproof.reading.ranking.forest import Forest
from beanproof.reading.ranking.formulas import Amount
from beanproof.reading.ranking.legs import Leg
from beanproof.reading.ranking.payers import Paying, paying_in
from beanproof.reading.ranking.shapes import Shape
from beanproof.reading.ranking.shares import Sharing
from beanproof.reading.ranking.splits import Estimate
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Entry

_AMOUNTS_BY_SIZE = {2: 4, 3: 4, 4: 3, 5: 2, 6: 2, 7: 1, 8: 1}
_MOST_CANDIDATES = 16
_HOPELESS = 9
"""A candidate this far behind the best, in log-odds, is dropped."""


class Portion(NamedTuple):
    """A leg's amount: traced to the note, or else what remains once the others are booked."""

    value: Decimal
    chance: float
    amount: Amount | None


class Candidate(NamedTuple):
    """A balanced entry."""

    shape: Shape
    portions: tuple[Portion, ...]
    harmony: float
    promise: float
    """The log-odds of the parts, added up, before the ranker has seen the whole."""
    core: "Candidate | None" = None
    """For an entry that the books fill out, the two legs that the note speaks of."""
    repeats: Precedent | None = None
    """The usual entry that this is a copy of. It may have further postings in other currencies."""
    sharing: Sharing | None = None
    """The share that the books have for such an entry. It is taken out only where there is a `core`."""
    estimate: Estimate | None = None
    """The habitual split that the books have for such an entry; likewise followed only with a `core`."""

    @property
    def legs(self) -> tuple[Leg, ...]:
        return self.shape.legs

    @property
    def event(self) -> str:
        return self.shape.event

    @property
    def copied(self) -> Entry | None:
        """The booked entry whose words and postings it takes, with any new amounts put in."""
        source = self.repeats or (self.estimate if self.core else None)
        return source.entry if source else None

    def numbers(self, predictions: Predictions) -> dict[str, Decimal]:
        """Each account's signed amount."""
        pairs = zip(self.legs, self.portions, strict=True)
        return {predictions.chart.accounts[leg.account].name: SIGNS[leg.side] * p.value for leg, p in pairs}

    def paying(self, predictions: Predictions) -> Paying | None:
        """The account that pays or is paid, with its habit."""
        pairs = zip(self.legs, self.portions, strict=True)
        return paying_in(predictions, {(leg.account, leg.side): portion.value for leg, portion in pairs})

    def figures_used(self, predictions: Predictions) -> set[int]:
        """The figures that the entry draws on or repeats, such as a stated total."""
        values = {portion.value for portion in self.portions}
        values.add(
            sum((p.value for leg, p in zip(self.legs, self.portions, strict=True) if leg.side), Decimal())
        )
        used = {at for portion in self.portions if portion.amount for at in portion.amount.operands}
        return used | {at for at, figure in enumerate(predictions.passage.figures) if figure.value in values}


def _options(amounts: Sequence[Amount], chances: Sequence[float]) -> dict[Decimal, Portion]:
    """One leg's possible amounts, best first, each by its best derivation."""
    options: dict[Decimal, Portion] = {}
    for chance, amount in sorted(zip(chances, amounts, strict=False), key=lambda pair: -pair[0]):
        options.setdefault(amount.value, Portion(amount.value, chance, amount))
    return options


def _balancings(
    signs: Sequence[int], options: Sequence[dict[Decimal, Portion]], remains: Sequence[float]
) -> list[tuple[float, tuple[Portion, ...]]]:
    """Give all legs but one a likely amount, and the last one the remainder."""
    best = [list(option.values())[: _AMOUNTS_BY_SIZE[len(signs)]] for option in options]
    found: dict[tuple[Decimal, ...], tuple[float, tuple[Portion, ...]]] = {}
    for last, sign in enumerate(signs):
        other_signs = [*signs[:last], *signs[last + 1 :]]
        for picks in itertools.product(*best[:last], *best[last + 1 :]):
            value = -sign * sum(
                (s * pick.value for s, pick in zip(other_signs, picks, strict=True)), Decimal()
            )
            if value <= 0:
                continue
            closing = options[last].get(value)
            if closing is None or (len(signs) > 2 and closing.chance < remains[last]):
                closing = Portion(value, remains[last] if len(signs) > 2 else 0.0, None)
            portions = (*picks[:last], closing, *picks[last:])
            score = sum(math.log(portion.chance + 1e-4) for portion in portions)
            key = tuple(portion.value for portion in portions)
            if key not in found or found[key][0] < score:
                found[key] = score, portions
    return sorted(found.values(), key=lambda pair: -pair[0])[:10]


def legs_of(shapes: Iterable[Shape]) -> list[Leg]:
    """Return each leg of some shapes once."""
    return list(dict.fromkeys(leg for shape in shapes for leg in shape.legs))


def assemble(
    predictions: Predictions, shapes: Sequence[Shape], amounts: Sequence[Amount], forest: Forest
) -> list[Candidate]:
    """Return the most promising entries that the shapes and amounts allow."""
    if not amounts or not shapes:
        return []
    legs = legs_of(shapes)
    chances = forest.predict(portion_table(predictions, legs, amounts).values).reshape(len(legs), -1).tolist()
    options = {leg: _options(amounts, row) for leg, row in zip(legs, chances, strict=True)}
    remains = {leg: row[-1] for leg, row in zip(legs, chances, strict=True)}
    candidates = []
    for shape in shapes:
        signs, moves = [SIGNS[leg.side] for leg in shape.legs], [leg.move for leg in shape.legs]
        found = []
        for score, portions in _balancings(
            signs, [options[leg] for leg in shape.legs], [remains[leg] for leg in shape.legs]
        ):
            harmony = predictions.priors.harmony(moves, [portion.value for portion in portions])
            found.append(Candidate(shape, portions, harmony, shape.odds + 0.7 * score + 0.7 * harmony))
        candidates += sorted(found, key=lambda candidate: -candidate.promise)[:3]
    best = sorted(candidates, key=lambda candidate: -candidate.promise)[:_MOST_CANDIDATES]
    return [each for at, each in enumerate(best) if at < 4 or each.promise > best[0].promise - _HOPELESS]
