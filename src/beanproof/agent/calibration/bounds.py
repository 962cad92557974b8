"""From known answers to a threshold, with a bound on the error that holds for a sample of any size.

The method is Learn then Test (Angelopoulos and others, 2021): exact binomial tests in a fixed sequence.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

LEVEL = 0.95
"""The chance, over samples, that a bound holds."""

_SPREAD = 3
"""Each sequence of tests begins with this many times the entries of the one before."""


@dataclass(frozen=True, slots=True)
class Point:
    """What a threshold would have let through."""

    threshold: float
    accepted: int
    wrong: int

    @property
    def error(self) -> float:
        """The share of the accepted that were wrong."""
        return self.wrong / self.accepted

    @property
    def bound(self) -> float:
        """The Clopper-Pearson upper limit of the error, for a threshold that the answers did not choose."""
        low, high = 0.0, 1.0
        for _ in range(30):
            middle = (low + high) / 2
            low, high = (low, middle) if _at_most(self, middle) <= 1 - LEVEL else (middle, high)
        return high


def curve(answers: Iterable[tuple[float, bool]]) -> list[Point]:
    """Turn confidences, each with whether it was right, into a point for each threshold, strictest first."""
    points, accepted, wrong = [], 0, 0
    for threshold, tied in groupby(sorted(answers, reverse=True), key=lambda answer: answer[0]):
        marks = [right for _, right in tied]
        accepted, wrong = accepted + len(marks), wrong + marks.count(False)
        points.append(Point(threshold, accepted, wrong))
    return points


def needed(error: float, risk: float = 1 - LEVEL) -> int:
    """Return how many right entries, with no wrong one, it takes to promise an error rate."""
    return math.ceil(math.log(risk) / math.log1p(-error))


def passing(points: Sequence[Point], error: float) -> list[Point]:
    """Return thresholds at all of which, together, the error among accepted entries is bounded by `error`.

    A sequence ends at its first failure, so it needs no allowance for its length. One early mistake would
    end a lone sequence, so several begin at places that only the counts decide, and share the risk.
    """
    total, sequences = points[-1].accepted if points else 0, 1
    while needed(error, (1 - LEVEL) / (sequences + 1)) * _SPREAD**sequences <= total:
        sequences += 1
    risk = (1 - LEVEL) / sequences
    passed: list[Point] = []
    for number in range(sequences):
        start = needed(error, risk) * _SPREAD**number
        sequence = [point for point in points if point.accepted >= start]
        passed += takewhile(lambda point: _at_most(point, error) <= risk, sequence)
    return passed


def _at_most(point: Point, error: float) -> float:
    """The chance of so few wrong entries, if each is wrong at this rate."""
    count, whole = point.accepted, math.lgamma(point.accepted + 1)
    return sum(
        math.exp(
            whole
            - math.lgamma(wrong + 1)
            - math.lgamma(count - wrong + 1)
            + wrong * math.log(error)
            + (count - wrong) * math.log1p(-error)
        )
        for wrong in range(point.wrong + 1)
    )
