"""The way of an entry that someone else wrote: compile, guard, decide."""

from beanproof.agent.admission import objections
from beanproof.agent.opening import unopened
from beanproof.agent.proposers import Builtin
from beanproof.agent.verdict import Draft, Verdict
from beanproof.findings import Code
from beanproof.guard.case import Case
from beanproof.guard.checks import examine
from beanproof.ledger.effects import describe
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note


def check(text: str, note: Note, ledger: Ledger, builtin: Builtin) -> Verdict:
    """Judge Beancount text against the books, and against the note unless that is blank."""
    books = ledger.books
    if findings := tuple(found for found in objections(note, books) if found.code != Code.EMPTY_NOTE):
        return Verdict(note, Draft(text, doubts=findings), findings=findings)
    trial = ledger.attempt(text)
    entries = trial.entries if trial.passes else ()
    said = note if note.row or note.text.strip() else None
    cases = [
        Case(
            entry, said, note.today, ledger, builtin.reader(books), True, (*entries[:at], *entries[at + 1 :])
        )
        for at, entry in enumerate(entries)
    ]
    guarded = dict.fromkeys(finding for case in cases for finding in examine(case))
    confidence = min((case.comparison.chance for case in cases if case.comparison), default=0.0)
    return Verdict(
        note,
        Draft(text, confidence),
        entry=trial.text if trial.text.strip() else None,
        findings=(*trial.findings, *guarded),
        effects=tuple(describe(entry, books) for entry in entries),
        transactions=entries,
        unopened=unopened(text, trial.findings, books),
    )
