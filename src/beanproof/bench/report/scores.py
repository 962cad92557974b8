"""The tables that say how well each model did."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from beanproof.bench.items import Item, Result, ScenarioClass, TransactionClass
from beanproof.bench.report.entrants import (
    KEYED_MEASURES,
    MEASURES,
    Entrant,
    Measure,
    both_correct,
    in_class,
    measured,
)
from beanproof.bench.report.statistics import Share, difference
from beanproof.bench.report.table import Cell, Table
from beanproof.cache.tables import read_table
from beanproof.errors import BeanproofError
from beanproof.ledger.ratios import DEFAULT_QUICK

CLASSES: tuple[ScenarioClass | TransactionClass, ...] = (*ScenarioClass, *TransactionClass)


def headline(entrants: Sequence[Entrant]) -> Table:
    rows = [[entrant.name, *_shares(MEASURES, entrant.results)] for entrant in entrants]
    note = (
        "In brackets: 95% intervals, clustered by chat. They are widest at none or all, where a whole chat "
        "counts as one trial. Pairs lost to a fault are left out."
    )
    return Table("summary", "Results", ["model", *MEASURES], rows, note)


def classes(entrants: Sequence[Entrant], key: str = "classes", title: str = "Classes") -> Table:
    measures = {str(name): in_class(name) for name in CLASSES} | {"both correct": both_correct}
    rows: list[list[Cell]] = [
        [name, *(measured(measure, entrant.results) for entrant in entrants)]
        for name, measure in measures.items()
    ]
    note = "A scenario and a transaction each take the first class that applies."
    columns = ["class", *(entrant.name for entrant in entrants)]
    return Table(key, title, columns, [row for row in rows if set(row[1:]) - {Share(0, 0)}], note, tally=True)


def published() -> Table:
    study = read_table("bench", "published")
    rows = [
        [name, *(Share(count, study["pairs"]) for count in counts)]
        for name, counts in study["counts"].items()
    ]
    note = f"The study's figures are people's labels on {study['pairs']} pairs a model. {study['credit']}"
    return Table(
        "published", "The study's published figures", ["class", *study["models"]], rows, note, tally=True
    )


def by_ratio(entrants: Sequence[Entrant]) -> Table:
    table = _breakdown("ratio", entrants, MEASURES, lambda item: [item.ratio])
    return replace(table, note=f"The grader's quick ratio counts {DEFAULT_QUICK.formula}.")


def by_company(entrants: Sequence[Entrant]) -> Table:
    return _breakdown("company", entrants, MEASURES, lambda item: [item.company])


def keyed(entrants: Sequence[Entrant]) -> Table:
    """Return the results against known answers, for all cases and for each tag."""
    table = _breakdown(
        "tag", entrants, KEYED_MEASURES, lambda item: ["all", *(item.key.tags if item.key else ())]
    )
    note = "Graded by exact postings. For an unanswerable case the right answer is no entry."
    return replace(table, key="keyed", title="Against known answers", note=note)


def comparison(entrants: Sequence[Entrant], baselines: Sequence[Entrant]) -> Table:
    """Compare each model with itself in the other run, or else with each model there, slot by slot."""
    rows: list[list[Cell]] = []
    for entrant in entrants:
        for baseline in [other for other in baselines if other.model == entrant.model] or baselines:
            others = {_slot(result.item): result for result in baseline.results}
            shared = [
                (ours, others[slot]) for ours in entrant.results if (slot := _slot(ours.item)) in others
            ]
            for name, measure in (KEYED_MEASURES if entrant.keyed else MEASURES).items():
                pairs = [
                    (ours.item.chat, a, b)
                    for ours, theirs in shared
                    if (a := measure(ours)) is not None and (b := measure(theirs)) is not None
                ]
                if pairs:
                    won, lost = sum(a > b for _, a, b in pairs), sum(a < b for _, a, b in pairs)
                    rows.append([entrant.name, baseline.name, name, len(pairs), won, lost, difference(pairs)])
    if not rows:
        raise BeanproofError("The runs have no graded slot in common, so they can't be compared in pairs.")
    columns = ["model", "against", "measure", "slots", "won", "lost", "points"]
    note = "On the slots that both have, in percentage points. An interval that spans 0 leaves it open."
    return Table("comparison", "Paired comparison", columns, rows, note, names=3)


def _slot(item: Item) -> tuple[object, ...]:
    # Under another seed, the same number on the keyed track is another question.
    return (item.company, item.scenario, item.key) if item.key else item.slot


def _shares(measures: Mapping[str, Measure], results: Sequence[Result]) -> list[Cell]:
    return [measured(measure, results) for measure in measures.values()]


def _breakdown(
    aspect: str,
    entrants: Sequence[Entrant],
    measures: Mapping[str, Measure],
    groups_of: Callable[[Item], Iterable[str]],
) -> Table:
    rows: list[list[Cell]] = []
    for entrant in entrants:
        groups: dict[str, list[Result]] = {}
        for result in entrant.results:
            for group in dict.fromkeys(groups_of(result.item)):
                groups.setdefault(group, []).append(result)
        rows += [[entrant.name, group, *_shares(measures, groups[group])] for group in groups]
    return Table(aspect, f"By {aspect}", ["model", aspect, *measures], rows, names=2)
