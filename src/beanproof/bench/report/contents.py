"""What a report holds, in the order in which it is read."""

from collections.abc import Sequence
from dataclasses import dataclass

from beanproof.bench.report import doubt, provenance, scores
from beanproof.bench.report.entrants import Entrant, gather
from beanproof.bench.report.table import MIXED, Table
from beanproof.bench.runs import GRADER, Run
from beanproof.errors import BeanproofError


@dataclass(frozen=True)
class Report:
    """The tables of some runs, and the items behind them."""

    runs: Sequence[Run]
    entrants: Sequence[Entrant]
    tables: Sequence[Table]
    labelled: bool
    """Whether only the items that a person labelled are counted."""

    @property
    def scope(self) -> str:
        pairs = sum(len(entrant.results) for entrant in self.entrants)
        which = "labelled pairs" if self.labelled else "pairs"
        models = len({entrant.model for entrant in self.entrants})
        folders = ", ".join(f"“{run.name}”" for run in self.runs)
        place = "folders" if len(self.runs) > 1 else "folder"
        return f"{pairs:,} {which} by {models} model{'s' * (models > 1)}, in the {place} {folders}"

    @property
    def authority(self) -> str:
        """Whose word the figures rest on."""
        if self.labelled:
            return "A person labelled each."
        results = [result for entrant in self.entrants for result in entrant.results]
        if count := sum({result.scenario_by, result.transaction_by} != {GRADER} for result in results):
            return (
                f"A person labelled {count:,}; any other class is the automatic grader's. "
                f"{MIXED} marks a figure that mixes the two."
            )
        if all(entrant.keyed for entrant in self.entrants):
            return "They are graded against known answers."
        return "The classes are the automatic grader's, and no person has checked them."


def compile_report(runs: Sequence[Run], against: Run | None = None, labelled: bool = False) -> Report:
    """Tabulate runs, and compare them slot by slot with another if one is given."""
    runs = list({run.path.resolve(): run for run in runs}.values())
    if against and any(run.path.samefile(against.path) for run in runs):
        raise BeanproofError(f"{against.path} can't be compared with itself. Name another run.")
    everything = [*runs, against] if against else runs
    entrants = gather(everything, labelled)
    for run in everything:
        if not any(entrant.run is run for entrant in entrants):
            lack = "labels by a person. `bench review` adds them" if labelled else "pairs yet. Finish the run"
            raise BeanproofError(f"{run.path} has no {lack}.")
    study = [entrant for entrant in entrants if not entrant.keyed]
    tables = [scores.headline(study), scores.pooled(study)] if study else []
    if not labelled:
        tables += [doubt.corrected_rates(study), doubt.doubtful(study)]
    tables += [scores.keyed([entrant for entrant in entrants if entrant.keyed]), *scores.repeats(entrants)]
    if against:
        baselines = [entrant for entrant in entrants if entrant.run is against]
        tables.append(scores.comparison([e for e in entrants if e.run is not against], baselines))
    tables.append(scores.classes(entrants))
    if not labelled:
        tables.append(
            scores.classes(gather(everything, True), "labelled", "Classes of the labelled pairs alone")
        )
    if study:
        tables += [scores.published(), scores.by_ratio(study), scores.by_company(study)]
    tables += [
        provenance.faults(entrants),
        provenance.copying(study),
        provenance.tokens(entrants),
        provenance.sources(entrants),
        provenance.agreement(entrants),
    ]
    return Report(everything, entrants, [table for table in tables if table.rows], labelled)
