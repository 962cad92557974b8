"""Shares and paired differences, with 95% intervals, for a run of `beanproof bench run --mode`.

    python benchmarks/paired.py runs/modes

Each row is compared with the first on the same items. Items count as independent of each other.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from beanproof.bench.lines import read_lines
from beanproof.bench.modes.table import Mode, Outcome
from beanproof.bench.report.statistics import difference, share

Measure = Callable[[Outcome], bool | None]
"""Whether an item counts, or None if it is no part of the share."""

MEASURES: dict[str, Measure] = {
    "Compiles": lambda one: one.compiles if one.answerable else None,
    "Best entry is right": lambda one: bool(one.right) if one.answerable else None,
    "Accepted and right": lambda one: one.accepted and bool(one.right) if one.answerable else None,
    "Accepted and wrong": lambda one: one.accepted and one.right is False,
}


def paired_table(outcomes: Sequence[Outcome]) -> str:
    """Return Markdown with a row for each measure, entrant and mode."""
    rows: dict[tuple[str, Mode], list[Outcome]] = {}
    for outcome in sorted(outcomes, key=lambda one: list(Mode).index(one.mode)):
        rows.setdefault((outcome.entrant, outcome.mode), []).append(outcome)
    lines = ["| Measure | Proposer | Mode | Items | Percent | Points above the first |", "|---" * 6 + "|"]
    for name, measure in MEASURES.items():
        first: dict[str, bool] = {}
        for (entrant, mode), row in rows.items():
            hits = {one.id: hit for one in row if (hit := measure(one)) is not None}
            if not hits:
                continue
            part, gain = share(hits.items()), ""
            if first:
                gap = difference([(item, hit, first[item]) for item, hit in hits.items()])
                gain = f"{100 * gap.value:+.0f} ({100 * gap.low:+.0f} to {100 * gap.high:+.0f})"
            first = first or hits
            percent = f"{100 * part.value:.0f} ({100 * part.low:.0f} to {100 * part.high:.0f})"
            lines.append(
                f"| {name} | {entrant} | {mode} | {part.count} of {part.total} | {percent} | {gain} |"
            )
    return "\n".join(lines)


def main() -> None:
    """Print the table of a run's folder."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", type=Path, help="the folder that holds outcomes.jsonl")
    path = parser.parse_args().run / "outcomes.jsonl"
    if not (outcomes := read_lines(path, Outcome)):
        parser.error(f"there are no outcomes in {path}")
    print(paired_table(outcomes))


if __name__ == "__main__":
    main()
