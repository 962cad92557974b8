"""What became of each item in each mode, and the table of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

VERSION = 1


class Mode(StrEnum):
    """How a model is asked, and what decides whether its answer is taken."""

    ONE_SHOT = "one-shot"
    CONSTRAINED = "constrained"
    COMPILER_LOOP = "compiler-loop"
    AGENT = "agent"


@dataclass(frozen=True, slots=True)
class Outcome:
    """One entrant's answer to one item."""

    id: str
    entrant: str
    mode: Mode
    answerable: bool
    decision: str
    """Without the guard, whatever compiles is accepted."""
    compiles: bool
    right: bool | None
    """Whether the best proposal is right, accepted or not. None where no key or person says."""
    mended: bool
    proposer: str
    evidence: str | None
    entry: str | None
    findings: list[str]
    rounds: int
    input_tokens: int
    output_tokens: int
    seconds: float
    cpu_seconds: float
    unanswered: bool
    """Whether a request got no reply, so that the model had no fair chance."""

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"


_COUNTS: dict[str, Callable[[Outcome], bool]] = {
    "Items": lambda one: True,
    "Compile": lambda one: one.compiles,
    "Mended": lambda one: one.mended,
    "Right": lambda one: one.accepted and one.right is True,
    "Wrong but accepted": lambda one: one.accepted and one.right is False,
    "Accepted, not scored": lambda one: one.accepted and one.right is None,
    "Deferred": lambda one: not one.accepted and one.answerable,
    "Rightly unbooked": lambda one: not one.accepted and not one.answerable,
    "No reply": lambda one: one.unanswered,
}
_ONLY_IF_ANY = "Mended", "Accepted, not scored", "No reply"
_MEANS: dict[str, tuple[Callable[[Outcome], float], str]] = {
    "Rounds": (lambda one: one.rounds, ".2f"),
    "Tokens read": (lambda one: one.input_tokens, ",.0f"),
    "Tokens written": (lambda one: one.output_tokens, ",.0f"),
    "Seconds": (lambda one: one.seconds, ".2f"),
    "CPU seconds": (lambda one: one.cpu_seconds, ".2f"),
}


def table(outcomes: Sequence[Outcome]) -> str:
    """Return Markdown with a row for each entrant and mode: counts, then means for an item."""
    rows: dict[tuple[str, Mode], list[Outcome]] = defaultdict(list)
    entrants = list(dict.fromkeys(outcome.entrant for outcome in outcomes))
    for outcome in sorted(
        outcomes, key=lambda one: (entrants.index(one.entrant), list(Mode).index(one.mode))
    ):
        rows[outcome.entrant, outcome.mode].append(outcome)
    counts = {
        name: test for name, test in _COUNTS.items() if name not in _ONLY_IF_ANY or any(map(test, outcomes))
    }
    lines = [_line(["Proposer", "Mode", *counts, *_MEANS]), "|---|---" + "|--:" * len(counts | _MEANS) + "|"]
    for (entrant, mode), row in rows.items():
        counted = (f"{sum(map(test, row)):,}" for test in counts.values())
        means = (format(fmean(map(measure, row)), form) for measure, form in _MEANS.values())
        lines.append(_line([entrant.replace("|", r"\|"), mode, *counted, *means]))
    return "\n".join(lines) + "\n"


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
