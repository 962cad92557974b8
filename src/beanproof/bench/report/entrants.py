"""What a report compares: each model of each run, and the measures of success."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from beanproof.bench.items import Grade, Result, ScenarioClass, TransactionClass
from beanproof.bench.report.statistics import Share, share
from beanproof.bench.runs import GRADER, Run


class Authority(StrEnum):
    """Whose classes a figure counts."""

    GRADER = "grader"
    PEOPLE = "people"
    MIXED = "mixed"
    KEY = "key"


@dataclass(frozen=True)
class Measure:
    """The classes in which an item counts. Where none are given, that half of the pair has no say."""

    scenario: Collection[ScenarioClass] = ()
    transaction: Collection[TransactionClass] = ()

    def __call__(self, classed: Result | Grade) -> bool | None:
        """Whether an item counts, or None where a fault left nothing to count."""
        asked = (classed.scenario_class, self.scenario), (classed.transaction_class, self.transaction)
        hits = [found and found in wanted for found, wanted in asked if wanted]
        return None if None in hits else all(hits)

    def authority(self, results: Iterable[Result]) -> Authority:
        """Return whose classes the measure counts on some items."""
        voices = {voice for result in results for voice in self._voices(result)}
        return Authority.MIXED if len(voices) > 1 else next(iter(voices), Authority.GRADER)

    def _voices(self, result: Result) -> list[Authority]:
        scenario, transaction = (
            Authority.PEOPLE if by != GRADER else Authority.KEY if result.item.key else Authority.GRADER
            for by in (result.scenario_by, result.transaction_by)
        )
        compiles = result.transaction_class and result.transaction_class.compiles
        if scenario is Authority.PEOPLE and not compiles:
            # The labeller was shown the compiler's verdict, and there was no more to ask.
            transaction = scenario
        return [scenario] * bool(self.scenario) + [transaction] * bool(self.transaction)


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
    """Return the runs' models, the best first, with all their items or only those that a person labelled."""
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

    return _ranked(Entrant(name(run, model), model, run, results) for run, model, results in groups)


def _ranked(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Return the best first: by both correct, and then by each measure before it."""
    measures = list(reversed(MEASURES.values()))
    return sorted(entrants, key=lambda one: [-measured(each, one.results).value for each in measures])


def measured(measure: Measure, results: Iterable[Result]) -> Share:
    """Return the share of items that count, out of those that can."""
    hits = [(result, hit) for result in results if (hit := measure(result)) is not None]
    found = share((result.item.chat, hit) for result, hit in hits)
    return replace(found, by=measure.authority(result for result, _ in hits)) if hits else found


def in_class(wanted: ScenarioClass | TransactionClass) -> Measure:
    if isinstance(wanted, ScenarioClass):
        return Measure(scenario={wanted})
    return Measure(transaction={wanted})


both_correct = Measure({ScenarioClass.CORRECT}, {TransactionClass.CORRECT_COMPILES})
MEASURES = {
    "scenario correct": in_class(ScenarioClass.CORRECT),
    "compiles": Measure(transaction={name for name in TransactionClass if name.compiles}),
    "transaction correct": in_class(TransactionClass.CORRECT_COMPILES),
    "both correct": both_correct,
}
KEYED_MEASURES = {"exactly right": in_class(TransactionClass.CORRECT_COMPILES)}
