"""Put known answers to a proposer, and find the threshold that they support."""

import datetime
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from beanproof.agent.calibration import bounds
from beanproof.agent.calibration.bounds import Point
from beanproof.agent.calibration.replay import Known
from beanproof.agent.calibration.thresholds import Calibration, Kind
from beanproof.agent.proposers import AnyProposer
from beanproof.agent.verdict import Decision, Evidence, Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Code

LEAST_FOR_A_BUDGET = 30
"""With fewer notes, the share that is deferred is known to no better than about a fifth."""

_MOST_FAILURES = 3
_ALWAYS = math.inf
_STEPS = 10_000
_NOISE = 1e-6


class Outcome(StrEnum):
    """What a measurement supports."""

    SET = "set"
    UNSAFE = "unsafe"
    """Even the surest entries are wrong too often, so none may be written on the proposer's word."""
    TOO_FEW = "too-few"
    TOO_KIND = "too-kind"
    """A lower threshold would do, but only on texts that no bank sends."""
    OVER_BUDGET = "over-budget"
    """More is deferred than the budget allows, whatever the threshold."""


@dataclass(frozen=True, slots=True)
class Goal:
    """The most of the accepted that may be wrong, or else the most of the notes that may be deferred."""

    error: float | None = None
    defer: float = 0.0


@dataclass(frozen=True, slots=True)
class Result:
    """What a measurement supports for a goal."""

    measurement: "Measurement"
    goal: Goal
    outcome: Outcome
    point: Point | None = None

    @property
    def changes(self) -> bool:
        """Whether there is ground to replace the proposer's threshold."""
        return self.outcome in {Outcome.SET, Outcome.UNSAFE}

    @property
    def threshold(self) -> float | None:
        """None where no threshold is known to be safe."""
        return self.point.threshold if self.point else None

    @property
    def bound(self) -> float | None:
        """The error among accepted entries that is promised."""
        return (self.goal.error or self.point.bound) if self.point else None

    def to_json(self) -> dict[str, object]:
        """Return the threshold with its grounds, as they are printed and stored."""
        return {
            "proposer": self.measurement.proposer,
            "kind": self.measurement.kind.value,
            "outcome": self.outcome.value,
            "threshold": self.threshold,
            "notes": self.measurement.notes,
            "accepted": self.point.accepted if self.point else None,
            "wrong": self.point.wrong if self.point else None,
            "bound": self.bound,
            "level": bounds.LEVEL,
            "least_error": self.measurement.least_error(),
            "measured_on": str(datetime.date.today()),
        }


@dataclass
class Measurement:
    """One proposer's record on one kind of note."""

    proposer: str
    kind: Kind
    notes: int = 0
    answers: list[tuple[float, bool]] = field(default_factory=list)
    """For each entry that some threshold would accept: the highest such, and whether it was right."""
    floor: float = 0.0
    """The lowest threshold that the texts can vouch for. Tidied ones only ever raise the one in force."""

    @property
    def curve(self) -> list[Point]:
        """Coverage and error at each threshold, strictest first."""
        return bounds.curve(self.answers)

    def curve_to_json(self) -> list[dict[str, object]]:
        """Return the curve. What is accepted whatever the threshold has `null` for one."""
        return [
            asdict(point) | ({"threshold": None} if point.threshold == _ALWAYS else {})
            for point in self.curve
        ]

    def result(self, goal: Goal) -> Result:
        """Choose a threshold."""
        outcome, point = self._for_error(goal.error) if goal.error else self._for_budget(goal.defer)
        if point and point.threshold < self.floor:
            return Result(self, goal, Outcome.TOO_KIND)
        return Result(self, goal, outcome, point)

    def _for_error(self, error: float) -> tuple[Outcome, Point | None]:
        """Choose the threshold that accepts the most while the error is bounded."""
        curve = self.curve
        borne_out = curve[0] if curve and curve[0].threshold == _ALWAYS else Point(_ALWAYS, 0, 0)

        def stands_alone(point: Point) -> bool:
            # Entries that the reader bears out must not hide the errors of those that it doesn't.
            own = point.accepted - borne_out.accepted
            return own > 0 and point.wrong - borne_out.wrong <= error * own

        if passed := [point for point in bounds.passing(curve, error) if stands_alone(point)]:
            return Outcome.SET, max(passed, key=lambda point: point.accepted)
        tested = [point for point in curve if point.accepted >= bounds.needed(error)]
        tested = [point for point in tested if point.threshold != _ALWAYS]
        unsafe = tested and not any(point.error <= error and stands_alone(point) for point in tested)
        return Outcome.UNSAFE if unsafe else Outcome.TOO_FEW, None

    def _for_budget(self, share: float) -> tuple[Outcome, Point | None]:
        """Choose the highest threshold that defers no more than a share of the notes."""
        if self.notes < LEAST_FOR_A_BUDGET:
            return Outcome.TOO_FEW, None
        for point in self.curve:
            if point.threshold != _ALWAYS and (self.notes - point.accepted) / self.notes <= share:
                return Outcome.SET, point
        return Outcome.OVER_BUDGET, None

    def least_error(self) -> float | None:
        """Return the lowest whole percentage, up to a half, that could be promised."""
        rates = (percent / 100 for percent in range(1, 51))
        return next((rate for rate in rates if self._for_error(rate)[1]), None)


def measure(proposer: AnyProposer, cases: Iterable[Known], calibration: Calibration) -> list[Measurement]:
    """Take each case the way of a note, with the proposer's threshold out of the way. Nothing is written."""
    lenient = calibration
    for kind in Kind:
        lenient = lenient.having(kind, proposer.name, 0.0)
    found: dict[Kind, Measurement] = {}
    failures = 0
    for case in cases:
        verdict = case.pipeline.having([proposer], lenient).propose(case.note)
        failure = next((finding for finding in verdict.findings if finding.code == Code.MODEL_FAILED), None)
        failures = failures + 1 if failure else 0
        if failure and failures == _MOST_FAILURES:
            raise BeanproofError(
                f"{failure.message} That was the third note in a row, so it is not calibrated."
            )
        kind = Kind.of(case.note)
        measurement = found.setdefault(kind, Measurement(proposer.name, kind))
        measurement.notes += 1
        if case.is_tidied:
            in_force = calibration.threshold(kind, proposer.name)
            measurement.floor = _ALWAYS if in_force is None else in_force
        if verdict.decision is Decision.ACCEPT:
            measurement.answers.append((_highest_threshold(verdict), case.is_met_by(verdict)))
    return list(found.values())


def _highest_threshold(verdict: Verdict) -> float:
    if verdict.evidence in {Evidence.READER, Evidence.PRECEDENT}:
        return _ALWAYS
    # The steps lie just below round numbers, so that noise in the last digits never decides.
    step = math.floor((verdict.confidence + _NOISE) * _STEPS) / _STEPS
    return max(0.0, round(step - _NOISE, 6))
