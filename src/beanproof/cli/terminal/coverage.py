"""What `calibrate` measured, for a person to read."""

import math

from beanproof.agent.calibration.bounds import LEVEL, Point, needed
from beanproof.agent.calibration.measuring import LEAST_FOR_A_BUDGET, Outcome, Result
from beanproof.agent.calibration.replay import ENOUGH_BANK_TEXTS
from beanproof.agent.calibration.thresholds import Kind
from beanproof.cli.terminal.screen import Screen

_ROWS = 8
_NOUNS = {Kind.NOTES: "worded notes", Kind.ROWS: "bank rows"}


def show(result: Result, before: float | None, screen: Screen) -> None:
    """Print coverage against error, and what follows from it. `before` is the threshold until now."""
    measured = result.measurement
    screen.say(f"{measured.proposer} on {measured.notes:,} {_NOUNS[measured.kind]}", "bold")
    curve = measured.curve
    marks = {point: " <- chosen" for point in curve if point == result.point}
    if before is not None and (passing := [point for point in curve if point.threshold >= before]):
        marks[passing[-1]] = marks.get(passing[-1], " <- until now")
    shown = {curve[(len(curve) - 1) * step // _ROWS] for step in range(1, _ROWS + 1) if curve} | set(marks)
    if shown:
        screen.say("  Threshold  Accepted  Coverage  Wrong   Error")
    for point in sorted(shown, key=lambda point: point.accepted):
        screen.say(_row(point, measured.notes) + marks.get(point, ""))
    screen.say(_conclusion(result), "" if result.outcome is Outcome.SET else "yellow")


def _row(point: Point, notes: int) -> str:
    threshold = "none" if math.isinf(point.threshold) else f"{point.threshold:.4f}"
    coverage = point.accepted / notes
    return f"  {threshold:>9}  {point.accepted:>8,}  {coverage:>8.1%}  {point.wrong:>5,}  {point.error:>6.1%}"


def _conclusion(result: Result) -> str:
    measured, point, error = result.measurement, result.point, result.goal.error
    if point is not None:
        return (
            f"From {point.threshold:.4f}, {point.accepted / measured.notes:.0%} are accepted. "
            f"With {LEVEL:.0%} confidence at most {result.bound:.1%} of them are wrong "
            "if new ones are like these."
        )
    if result.outcome is Outcome.TOO_KIND:
        return (
            "These texts are your own payees, which are easier than a bank's, so they can't lower the "
            f"threshold. Import at least {ENOUGH_BANK_TEXTS} rows first, or pass --cases."
        )
    if result.outcome is Outcome.OVER_BUDGET:
        least = 1 - len(measured.answers) / measured.notes
        return f"No threshold meets that budget: {least:.1%} are deferred for other doubts."
    if error is None:
        return f"The history is too short to promise anything: a budget takes {LEAST_FOR_A_BUDGET} notes."
    rate, least_error = f"{100 * error:g}%", measured.least_error()
    offer = f"It could promise {least_error:.0%}: pass --error {least_error:g}." if least_error else ""
    if result.outcome is Outcome.UNSAFE:
        return f"Over {rate} are wrong at every threshold, so its word alone earns no accept. {offer}".strip()
    if measured.curve and all(math.isinf(each.threshold) for each in measured.curve):
        return (
            "The reader bore out every accepted entry, so none tests the model's certainty. Add harder cases."
        )
    return (
        f"The history is too short to promise {rate}. That takes {needed(error):,} accepted entries "
        f"with none wrong, and more for each mistake. {offer or 'It can promise no rate yet.'}"
    )
