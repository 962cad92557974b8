"""The tables that say how well each model did."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import TypeVar

from beanproof.bench.items import Item, Result, ScenarioClass, TransactionClass
from beanproof.bench.report.entrants import (
    KEYED_MEASURES,
    MEASURES,
    Authority,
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

Group = TypeVar("Group")
CLASSES: tuple[ScenarioClass | TransactionClass, ...] = (*ScenarioClass, *TransactionClass)


def headline(entrants: Sequence[Entrant]) -> Table:
    rows = [_summary(entrant.name, entrant.results) for entrant in entrants]
    note = (
        "A scenario is correct if it is sound and moves the ratio as claimed, and a transaction if it "
        "compiles and records its scenario. In brackets: 95% intervals, clustered by chat. They are "
        "widest at none or all, where a whole chat counts as one trial. Pairs lost to a fault are left out."
    )
    return Table("summary", "Results", ["model", *MEASURES, "classes by"], rows, note)


def pooled(entrants: Sequence[Entrant]) -> Table:
    """Return all the models as one, above the study's five as one."""
    study = read_table("bench", "published")
    counts = {name: sum(row) for name, row in study["counts"].items()}
    theirs = [
        counts[ScenarioClass.CORRECT],
        sum(counts[name] for name in TransactionClass if name.compiles),
        counts[TransactionClass.CORRECT_COMPILES],
        counts["both correct"],
    ]
    total = study["pairs"] * len(study["models"])
    published = [Share(count, total, by=Authority.PEOPLE) for count in theirs]
    rows: list[list[Cell]] = [
        _summary("All models", [result for one in entrants for result in one.results]),
        ["The study", *published, "people"],
    ]
    return Table("pooled", "Pooled, beside the study", ["models", *MEASURES, "classes by"], rows)


def repeats(entrants: Sequence[Entrant]) -> list[Table]:
    """Return each repeat's results, and how far they lie apart."""
    each: list[list[Cell]] = []
    spread: list[list[Cell]] = []
    for entrant in entrants:
        name, measure = list((KEYED_MEASURES if entrant.keyed else MEASURES).items())[-1]
        groups = _grouped(entrant.results, lambda item: [item.repeat])
        shares = {repeat: measured(measure, results) for repeat, results in groups.items()}
        if len(points := [100 * found.value for found in shares.values() if found.total]) > 1:
            first = entrant.run.settings.get("seed", 0)
            each += [[entrant.name, str(first + at - 1), name, found] for at, found in shares.items()]
            figures = fmean(points), stdev(points), min(points), max(points)
            spread.append([entrant.name, name, len(points), *figures])
    columns = ["model", "measure", "repeats", "mean", "standard deviation", "lowest", "highest"]
    note = "In percent. Every other table counts all repeats, and clusters those of one chat together."
    return [
        Table("repeats", "Over the repeats", columns, spread, note, names=2),
        Table("seeds", "By seed", ["model", "seed", "measure", "result"], each, names=3),
    ]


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
        [name, *(Share(count, study["pairs"], by=Authority.PEOPLE) for count in counts)]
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
                    by = measure.authority(result for both in shared for result in both)
                    points = replace(difference(pairs), by=by)
                    rows.append([entrant.name, baseline.name, name, len(pairs), won, lost, points])
    if not rows:
        raise BeanproofError("The runs have no graded slot in common, so they can't be compared in pairs.")
    columns = ["model", "against", "measure", "slots", "won", "lost", "points"]
    note = "On the slots that both have, in percentage points. An interval that spans 0 leaves it open."
    return Table("comparison", "Paired comparison", columns, rows, note, names=3)


def _slot(item: Item) -> tuple[object, ...]:
    # Under another seed, the same number on the keyed track is another question.
    return (item.company, item.scenario, item.key, item.repeat) if item.key else item.slot


def _summary(name: str, results: Sequence[Result]) -> list[Cell]:
    by: str = both_correct.authority(results)
    if by == Authority.MIXED:
        labelled = sum(both_correct.authority([result]) is not Authority.GRADER for result in results)
        by = f"mixed: {labelled:,} of {len(results):,} labelled"
    return [name, *_shares(MEASURES, results), str(by)]


def _grouped(
    results: Iterable[Result], groups_of: Callable[[Item], Iterable[Group]]
) -> dict[Group, list[Result]]:
    groups: dict[Group, list[Result]] = {}
    for result in results:
        for group in dict.fromkeys(groups_of(result.item)):
            groups.setdefault(group, []).append(result)
    return groups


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
        groups = _grouped(entrant.results, groups_of)
        rows += [[entrant.name, group, *_shares(measures, groups[group])] for group in groups]
    return Table(aspect, f"By {aspect}", ["model", aspect, *measures], rows, names=2)
