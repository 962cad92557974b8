"""The entries added since the last commit: compiled where they stand, and guarded against the rest."""

import datetime
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.findings import Code, Finding
from beanproof.guard.checks import examine
from beanproof.integrations.precommit_directives import added, without
from beanproof.integrations.precommit_git import Comparison, comparison
from beanproof.ledger.compiler import compile_file, compile_sources
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render
from beanproof.ledger.snapshot import Snapshot
from beanproof.notes import Note
from beanproof.records import Entry

MOST_GUARDED = 1000
"""Each new entry is compared with all the other new ones, and a first commit may hold years."""


@dataclass(frozen=True)
class Inspection:
    """What there is to say about a commit."""

    added: int
    errors: Sequence[Finding] = ()
    """Beancount's errors that the ledger does not have without the additions."""
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    """By file and line. The guard speaks only once everything compiles."""
    since: str = "the last commit"

    @property
    def decision(self) -> Decision:
        """The gravest of all."""
        decisions = [Decision.REJECT if self.errors else Decision.ACCEPT]
        decisions += [verdict.decision for verdict in self.verdicts.values()]
        return max(decisions, key=list(Decision).index)


def inspect(main: Path, today: datetime.date) -> Inspection:
    """Judge what a ledger's files have gained since the last commit, or between two. Nothing is written."""
    with comparison(main) as compared:
        since = f"commit {compared.base[:12]}" if compared.last else Inspection.since
        return replace(_inspect(compared, today), since=since)


def _inspect(compared: Comparison, today: datetime.date) -> Inspection:
    whole = Snapshot.of(compile_file(os.path.normpath(compared.main.absolute())))
    sources = whole.sources
    changed = compared.changes(sources.files)
    new = added({file: sources.files[file] for file in changed.files}, changed.committed)
    if not any(new.values()):
        return Inspection(0)
    for file, directives in new.items():
        sources = sources.having(file, without(sources.files[file], directives))
    rest = Snapshot.of(compile_sources(sources))
    heads = {(file, directive.lines.start) for file, directives in new.items() for directive in directives}
    entries = [entry for entry in whole.books.entries if (entry.file, entry.line) in heads]
    old = set(rest.problems)
    if errors := [problem for problem in whole.problems if problem not in old]:
        return Inspection(len(entries), [Code.LEDGER_ERROR.finding(error.message) for error in errors])
    guarded = _guard(entries, Ledger(rest), today)
    return Inspection(len(entries), (), {sources.label(one.file, one.line): said for one, said in guarded})


def _guard(entries: Sequence[Entry], rest: Ledger, today: datetime.date) -> Iterator[tuple[Entry, Verdict]]:
    """The other new entries count towards balances, but are no precedents: a slip can't vouch for itself."""
    unplaced = [replace(entry, file="", line=0) for entry in entries]
    cases = Pipeline(rest).cases(unplaced, None, today, binding=True, last=MOST_GUARDED)
    for entry, case in zip(entries[-MOST_GUARDED:], cases, strict=True):
        # Books that enter git whole are as old as they are, so only a date to come is suspect.
        findings = examine(case if rest.books.entries else replace(case, today=min(today, entry.date)))
        text = render(entry)
        yield entry, Verdict(Note("", today), Draft(text), text, tuple(findings), transactions=(case.entry,))
