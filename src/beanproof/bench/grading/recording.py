"""Whether a transaction that compiles records its scenario. The guard's checks decide."""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.agent.pipeline import Pipeline
from beanproof.bench.companies import Company
from beanproof.bench.grading.sums import in_units, money
from beanproof.findings import Finding, Severity
from beanproof.guard.checks import WORD_CHECKS, examine
from beanproof.notes import Note
from beanproof.records import Entry


def objections(entries: Sequence[Entry], words: str, company: Company, pipeline: Pipeline) -> list[Finding]:
    """What the guard has against the entries as a record of `words`, the gravest first."""
    passage = pipeline.reader.analyse(words, company.date).predictions.passage
    postings = tuple(posting for entry in entries for posting in entry.postings)
    # The task sets no date, so none is wrong.
    entry = replace(entries[0], date=passage.facts.date, postings=postings)
    if all(abs(posting.number) < company.unit for posting in postings):
        # The entry is in the sheet's own unit, so "500 million" is rightly booked as 500.
        for figure in reversed(money(passage.facts.figures)):
            if (value := in_units(figure.value, company.unit)) != figure.value:
                words = f"{words[: figure.start]}{value:f} {figure.currency}{words[figure.end :]}"
    (case,) = pipeline.cases([entry], Note(words, company.date), company.date, binding=False)
    findings = [finding for finding in examine(case, WORD_CHECKS) if finding.severity is not Severity.NOTICE]
    return sorted(findings, key=lambda finding: finding.severity is not Severity.REJECT)
