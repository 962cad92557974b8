"""What `run`, `import` and `merge` print while they work and when they end."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from beanproof.bench.items import Item, ScenarioClass, TransactionClass
from beanproof.bench.runs import Run
from beanproof.cli.terminal.screen import Screen, progress_bar, with_progress
from beanproof.display import tell_user

_LOGGED_STEPS = 20


def grading(items: Sequence[Item]) -> Iterable[Item]:
    return with_progress(lambda item: item, items, "Grading")


@contextmanager
def turn_progress(unit: str = "turns") -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the work done and the total. It moves a bar, or logs a line now and then."""

    def log(done: int, total: int) -> None:
        if done == total or done % max(total // _LOGGED_STEPS, 1) == 0:
            tell_user(f"{done} of {total} {unit}")

    if not sys.stderr.isatty():
        yield log
        return
    with progress_bar() as bar:
        task = bar.add_task(unit.title(), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def summarise(run: Run) -> None:
    """Print the count of each class, the faults, the tokens and the copying."""
    screen, results = Screen(sys.stdout), run.results()
    screen.say(f"{len(results):,} pairs in {run.path}", "bold")
    scenarios = Counter[str | None](result.scenario_class for result in results)
    entries = Counter[str | None](result.transaction_class for result in results)
    for title, classes, counts in (
        ("Scenarios", ScenarioClass, scenarios),
        ("Transactions", TransactionClass, entries),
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
