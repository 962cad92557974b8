"""What `run`, `import` and `merge` print while they work and when they end."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from beanproof.bench.items import Item, ScenarioClass, TransactionClass
from beanproof.bench.runs import Run
from beanproof.cli.options import PATH
from beanproof.cli.screen import Screen, with_progress

out_option = click.option(
    "--out", "-o", type=PATH, required=True, metavar="RUN", help="The folder for the run."
)
_LOGGED_STEPS = 20


def grading(items: Sequence[Item]) -> Iterable[Item]:
    return with_progress(lambda item: item, items, "Grading")


@contextmanager
def turn_progress() -> Iterator[Callable[[int, int], None]]:
    """Show a bar at a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _log_turn
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Turns", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log_turn(done: int, total: int) -> None:
    if done == total or done % max(total // _LOGGED_STEPS, 1) == 0:
        print(f"{done} of {total} turns", file=sys.stderr, flush=True)


def summarise(run: Run) -> None:
    """Print the count of each class, the faults, the tokens and the copying."""
    screen, results = Screen(sys.stdout), run.results()
    screen.say(f"{len(results):,} pairs in {run.path}", "bold")
    for title, classes, counts in (
        ("Scenarios", ScenarioClass, Counter[str | None](result.scenario_class for result in results)),
        (
            "Transactions",
            TransactionClass,
            Counter[str | None](result.transaction_class for result in results),
        ),
    ):
        if any(counts):
            screen.say(f"{title}: " + ", ".join(f"{counts[name]:,} {name}" for name in classes))
    if faults := Counter(result.item.fault for result in results if result.item.fault):
        listed = ", ".join(f"{count:,} {fault}" for fault, count in faults.items())
        screen.say(f"Not graded, through no error of the model's: {listed}", "yellow")
    for model, tokens in run.settings.get("tokens", {}).items():
        screen.say(f"{model}: {tokens['input']:,} tokens read, {tokens['output']:,} written")
    for model, parts in run.settings.get("copying", {}).items():
        listed = ", ".join(
            f"{row['copies']} of {row['written']} {part} (mean likeness {row['likeness']:.2f})"
            for part, row in parts.items()
        )
        screen.say(f"{model} copies the example in {listed}")
    screen.say(f"For the tables: beanproof bench report {run.path}", "dim")
