"""The tables that allow for the grader's mistakes: where it can't tell, and what people would have found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from beanproof.bench.items import FIRM
from beanproof.bench.report.entrants import MEASURES, Authority, Entrant, Measure
from beanproof.bench.report.statistics import Graded, Share, corrected, share
from beanproof.bench.report.table import Cell, Table


def doubtful(entrants: Sequence[Entrant]) -> Table:
    """Return the share of the grader's own classes that it is unsure of."""
    rows: list[list[Cell]] = []
    for name, group in _with_all(entrants):
        grades = [result.grade for entrant in group for result in entrant.results if result.grade]
        scenarios = [grade.scenario_confidence < FIRM for grade in grades if grade.scenario_class]
        entries = [grade.transaction_confidence < FIRM for grade in grades if grade.transaction_class]
        pairs = [grade.is_doubtful for grade in grades if grade.scenario_class]
        counts = (Share(sum(of), len(of), by=Authority.GRADER) for of in (scenarios, entries, pairs))
        rows.append([name, *counts])
    note = (
        f"Classes with a confidence under {FIRM}. They count as given, and `bench review` shows them first."
    )
    columns = ["model", "scenarios", "transactions", "pairs"]
    return Table("doubtful", "Where the grader can't tell", columns, rows, note)


def corrected_rates(entrants: Sequence[Entrant]) -> Table:
    """Return, where there are labels, the grader's rate, people's, and the first corrected by the second."""
    rows: list[list[Cell]] = []
    for name, group in _with_all(entrants):
        for title in "scenario correct", "transaction correct", "both correct":
            items = [item for entrant in group for item in _graded(entrant, MEASURES[title])]
            if labelled := [(item.chat, item.labelled) for item in items if item.labelled is not None]:
                automatic = replace(share((item.chat, item.automatic) for item in items), by=Authority.GRADER)
                people = replace(share(labelled), by=Authority.PEOPLE)
                rows.append([name, title, automatic, people, replace(corrected(items), by=Authority.MIXED)])
    note = (
        "Prediction-powered inference: the grader's rate on all pairs, plus its mean error on the labelled "
        "ones, taken apart for doubtful and firm grades. It holds if those were drawn by chance, as "
        "`bench review` draws them. Its interval covers the grader's mistakes too."
    )
    columns = ["model", "measure", "grader alone", "labelled pairs alone", "corrected"]
    return Table("corrected", "Corrected for the grader's error", columns, rows, note, names=2)


def _with_all(entrants: Sequence[Entrant]) -> list[tuple[str, Sequence[Entrant]]]:
    groups: list[tuple[str, Sequence[Entrant]]] = [(entrant.name, [entrant]) for entrant in entrants]
    return [*groups, ("all models", entrants)] if len(entrants) > 1 else groups


def _graded(entrant: Entrant, measure: Measure) -> Iterator[Graded]:
    for result in entrant.results:
        if result.grade and (automatic := measure(result.grade)) is not None:
            labelled = measure(result) if measure.authority([result]) is Authority.PEOPLE else None
            yield Graded(result.item.chat, (entrant.name, result.grade.is_doubtful), automatic, labelled)
