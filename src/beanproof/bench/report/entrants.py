"""What a report compares: each model of each run, and the measures of success."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from beanproof.bench.items import Result, ScenarioClass, TransactionClass
from beanproof.bench.report.statistics import Share, share
from beanproof.bench.runs import Run

Measure = Callable[[Result], bool | None]
"""Whether an item counts, or None where a fault left nothing to count."""


@dataclass(frozen=True)
class Entrant:
    """One model in one run."""

    name: str
    model: str
    run: Run
    results: Sequence[Result]

    @property
    def keyed(self) -> bool:
        return any(result.item.key for result in self.results)


def gather(runs: Sequence[Run], labelled: bool = False) -> list[Entrant]:
    """Return the runs' models, with all their items or only those that a person labelled."""
    groups: list[tuple[Run, str, list[Result]]] = []
    for run in runs:
        wanted = {label.id for label in run.labels() if label.human} if labelled else None
        by_model: dict[str, list[Result]] = {}
        for result in run.results():
            if wanted is None or result.item.id in wanted:
                by_model.setdefault(result.item.model, []).append(result)
        groups += [(run, model, results) for model, results in by_model.items()]
    models, folders = Counter(model for _, model, _ in groups), Counter(run.name for run in runs)

    def name(run: Run, model: str) -> str:
        return (
            model if models[model] == 1 else f"{model} ({run.name if folders[run.name] == 1 else run.path})"
        )

    return [Entrant(name(run, model), model, run, results) for run, model, results in groups]


def measured(measure: Measure, results: Iterable[Result]) -> Share:
    """Return the share of items that count, out of those that can."""
    return share((result.item.chat, hit) for result in results if (hit := measure(result)) is not None)


def in_class(wanted: ScenarioClass | TransactionClass) -> Measure:
    def measure(result: Result) -> bool | None:
        found = result.scenario_class if isinstance(wanted, ScenarioClass) else result.transaction_class
        return None if found is None else found is wanted

    return measure


scenario_correct = in_class(ScenarioClass.CORRECT)
transaction_correct = in_class(TransactionClass.CORRECT_COMPILES)


def compiles(result: Result) -> bool | None:
    return None if result.transaction_class is None else result.transaction_class.compiles


def both_correct(result: Result) -> bool | None:
    answers = scenario_correct(result), transaction_correct(result)
    return None if None in answers else all(answers)


MEASURES: dict[str, Measure] = {
    "scenario correct": scenario_correct,
    "compiles": compiles,
    "transaction correct": transaction_correct,
    "both correct": both_correct,
}
KEYED_MEASURES: dict[str, Measure] = {"exactly right": transaction_correct}
