"""`beanproof bench run --mode`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from beanproof.bench.keyed.track import CaseSet
from beanproof.bench.modes.experiment import entrants
from beanproof.bench.modes.running import Comparison
from beanproof.bench.modes.table import Mode, table
from beanproof.bench.modes.tasks import imported_tasks, keyed_tasks
from beanproof.cli.bench.outcome import turn_progress
from beanproof.cli.terminal.screen import Screen
from beanproof.errors import BeanproofError


def compare(
    comparison: Comparison, models: Sequence[str], modes: Sequence[str], items: Path | list[CaseSet]
) -> None:
    """Compare the modes on a run's outputs or on keyed cases, and print the table."""
    chosen = [mode for mode in Mode if mode in modes or "all" in modes]
    field = entrants(models, chosen, imported=isinstance(items, Path))
    tasks = imported_tasks(items) if isinstance(items, Path) else keyed_tasks(items)
    with turn_progress("answers") as progress:
        outcomes = comparison.run(field, tasks, progress)
    Screen(sys.stdout).say(table(outcomes), end="")
    if missed := sum(outcome.unanswered for outcome in outcomes):
        remedy = "Without --replay, the command" if comparison.replay else "The same command"
        raise BeanproofError(f"{missed:,} answer(s) lack a reply from the model. {remedy} asks for them.")
