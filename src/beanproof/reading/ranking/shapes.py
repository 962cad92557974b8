"""Sets of legs that could make an entry."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from beanproof.reading.ranking.legs import Leg, leg_of, likeliest_legs
from beanproof.reading.tagging.catalogue import EVENTS, fitting, move
from beanproof.reading.tagging.network import Floats, logit
from beanproof.reading.tagging.predictions import NoteAnswers, Predictions

_KEPT_BY_SIZE = {2: 8, 3: 6, 4: 4, 5: 2, 6: 2, 7: 1, 8: 1}
_LIKELY_PATTERNS = 6
_HOPELESS = 10
"""A shape this far behind the best, in log-odds, is dropped."""


class Shape(NamedTuple):
    """Legs that belong together."""

    legs: tuple[Leg, ...]
    event: str
    """The likeliest kind of event that has such legs; empty if the catalogue has none."""
    event_chance: float
    pattern_chance: float

    @property
    def odds(self) -> float:
        legs = sum(math.log((leg.chance + 1e-5) / (1 - leg.chance + 1e-3)) for leg in self.legs)
        return (
            0.8 * legs + 0.3 * math.log(self.event_chance + 1e-3) + 0.5 * math.log(self.pattern_chance + 1e-4)
        )


def shape_with(predictions: Predictions, legs: Sequence[Leg]) -> Shape:
    """Weigh some legs as a whole. An account of unclear kind may be any of its likely kinds."""
    readings = [
        [(move(k, leg.side), p) for k, p in predictions.chart.likely_kinds[leg.account]] for leg in legs
    ]
    events, pattern, best = predictions.note[NoteAnswers.events], 0.0, (0.0, "")
    for reading in itertools.islice(itertools.product(*readings), 16):
        moves, chances = zip(*reading, strict=True)
        chance = math.prod(chances)
        if (at := predictions.priors.index.get(tuple(sorted(moves)))) is not None:
            pattern += chance * float(predictions.patterns[at])
        for index in fitting(frozenset(moves)):
            best = max(best, (chance * float(events[index]), EVENTS[index].name))
    return Shape(tuple(legs), best[1], best[0], pattern)


@cache
def _subsets(count: int, size: int) -> np.ndarray:
    return np.array(list(itertools.combinations(range(count), size)))


def _from_legs(legs: Sequence[Leg]) -> Iterator[list[Leg]]:
    odds = logit(np.array([leg.chance for leg in legs]))
    sides = np.array([leg.side for leg in legs])
    for size in range(2, min(len(legs), max(_KEPT_BY_SIZE)) + 1):
        subsets = _subsets(len(legs), size)
        subsets = subsets[sides[subsets].sum(axis=1) % size > 0]
        for subset in subsets[
            np.argsort(-odds[subsets].sum(axis=1), kind="stable")[: 3 * _KEPT_BY_SIZE[size]]
        ]:
            yield [legs[index] for index in subset]


def _from_patterns(predictions: Predictions, chances: Floats) -> Iterator[list[Leg]]:
    """Fill the likeliest patterns. This finds legs that the note never names, such as the stock sold."""
    for at in np.argsort(-predictions.patterns, kind="stable")[:_LIKELY_PATTERNS]:
        legs: list[Leg] = []
        for kind, side in (divmod(number, 2) for number in predictions.priors.moves[at]):
            fits = chances[:, side] * (predictions.chart.kinds[:, kind] > 0.2)
            fits[[leg.account for leg in legs]] = 0
            if fits.max() > 0:
                legs.append(leg_of(predictions, chances, int(fits.argmax()), side))
        if len(legs) == len(predictions.priors.moves[at]) <= max(_KEPT_BY_SIZE):
            yield legs


def likeliest_shapes(predictions: Predictions, chances: Floats) -> list[Shape]:
    """Return the best shapes of each size, so that a compound entry is always on offer."""
    found = {}
    for legs in (*_from_legs(likeliest_legs(predictions, chances)), *_from_patterns(predictions, chances)):
        ordered = tuple(sorted(legs, key=lambda leg: (leg.side, leg.account)))
        if ordered not in found and len({leg.account for leg in legs}) == len(legs):
            found[ordered] = shape_with(predictions, ordered)
    scored = sorted(((shape.odds, shape) for shape in found.values()), key=lambda pair: -pair[0])
    room, kept = dict(_KEPT_BY_SIZE), []
    for odds, shape in scored:
        room[len(shape.legs)] -= 1
        if room[len(shape.legs)] >= 0 and odds > scored[0][0] - _HOPELESS:
            kept.append(shape)
    return kept
