"""`beanproof bench run --mode`."""

import sys
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

import click

from beanproof.bench.modes.table import Mode, Outcome, table
from beanproof.cli.screen import Screen
from beanproof.errors import BeanproofError

if TYPE_CHECKING:
    from beanproof.bench.modes.contest import Entrant
    from beanproof.bench.modes.running import Comparison
    from beanproof.bench.modes.tasks import Task

_REPORTS = 40


def modes_named(names: Sequence[str]) -> list[Mode]:
    """Read the values of `--mode`."""
    if set(names) - {*Mode, "all"}:
        raise click.BadParameter(f"the modes are: {', '.join(Mode)}, all", param_hint="--mode")
    return [mode for mode in Mode if mode in names or "all" in names]


def compare(comparison: "Comparison", field: Sequence["Entrant"], tasks: Sequence["Task"]) -> None:
    """Run a comparison, with its progress on standard error and its table on standard output."""
    total, counter = len(field) * len(tasks), count(1)

    def progress(outcome: Outcome) -> None:
        if (done := next(counter)) % max(total // _REPORTS, 10) == 0:
            Screen(sys.stderr).say(f"{done:,} of {total:,}: {outcome.id}, {outcome.mode}", "dim")

    outcomes = comparison.run(field, tasks, progress)
    Screen(sys.stdout).say(table(outcomes), end="")
    if missed := sum(outcome.unanswered for outcome in outcomes):
        remedy = "Without --replay, the command" if comparison.replay else "The same command"
        raise BeanproofError(f"{missed:,} answer(s) lack a reply from the model. {remedy} asks for them.")
