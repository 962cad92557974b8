"""The items of a comparison of modes, with their right answers where those are known."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from beanproof.bench.items import Result, TransactionClass
from beanproof.bench.keyed.track import CaseSet, answer_books
from beanproof.bench.runs import GRADER, Run
from beanproof.history.identity import Substance, substance
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.records import Entry


@dataclass(frozen=True, slots=True)
class Task:
    """A note on some books. The guard helps to make the entries, so only a key or a person grades them."""

    id: str
    company: str
    ledger: Ledger
    note: Note
    right: Substance | None = None
    """Empty where no entry is right, and None where nobody has said what is."""
    wrong: Substance | None = None
    """An answer that a person has marked wrong."""
    opening: str | None = None
    """An imported output, which stands as the first answer."""

    @property
    def answerable(self) -> bool:
        return self.right is None or bool(self.right)

    def is_right(self, entries: Sequence[Entry]) -> bool | None:
        """Whether entries, or their absence, are the right answer; None if that is not known."""
        if self.right is not None:
            return substance(entries) == self.right and bool(entries) == bool(self.right)
        return False if entries and substance(entries) == self.wrong else None


def keyed_tasks(case_sets: Sequence[CaseSet]) -> list[Task]:
    """Return a task for each case of the keyed track."""
    return [
        Task(f"{name}-{case.id}", name, books, Note(case.text, case.today), substance([case.key.entry]))
        for case_set in case_sets
        for name, books in [(case_set.company.name, answer_books(case_set.company))]
        for case in case_set.cases
    ]


def imported_tasks(path: Path) -> list[Task]:
    """Return a run's pairs that have both a scenario and a transaction."""
    run = Run.open(path)
    company, tasks = cache(run.company), []
    for result in sorted(run.results(), key=lambda result: result.item.company):
        item = result.item
        if item.transaction.strip() and not item.fault:
            sheet = company(item.company)
            ledger = answer_books(sheet) if item.key else sheet.ledger
            note = Note(item.scenario, _day(item.transaction, sheet.date))
            tasks.append(Task(item.id, item.company, ledger, note, *_known(result, ledger), item.transaction))
    return tasks


def _known(result: Result, ledger: Ledger) -> tuple[Substance | None, Substance | None]:
    if result.item.key:
        return substance([result.item.key.entry]), None
    if result.transaction_by == GRADER or not (
        result.transaction_class and result.transaction_class.compiles
    ):
        return None, None
    labelled = substance(ledger.attempt(result.item.transaction).entries) or None
    return (
        (labelled, None)
        if result.transaction_class is TransactionClass.CORRECT_COMPILES
        else (None, labelled)
    )


def _day(transaction: str, otherwise: datetime.date) -> datetime.date:
    """The study left the day to its models, so an output's own date stands for today."""
    with suppress(ValueError):
        if found := re.search(r"\d{4}-\d\d-\d\d", transaction):
            return datetime.date.fromisoformat(found[0])
    return otherwise
