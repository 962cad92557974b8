"""The way of a note: read, propose, compile, guard, decide. Nothing here writes."""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.agent.admission import objections
from beanproof.agent.evidence import drafts, lacking_evidence, rank
from beanproof.agent.opening import unopened
from beanproof.agent.proposers import Builtin, Proposer
from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.guard.case import Case
from beanproof.guard.checks import examine
from beanproof.ledger.effects import describe
from beanproof.ledger.ledger import Ledger
from beanproof.reading.note import Note


def settle(note: Note, proposers: Sequence[Proposer], ledger: Ledger, builtin: Builtin) -> Verdict:
    """Ask each proposer in turn until one earns an accept; else keep the best for a person."""
    if findings := tuple(objections(note, ledger.books)):
        return Verdict(note, Draft(doubts=findings), findings=findings)
    verdicts = []
    for proposer in proposers:
        best, *others = drafts(proposer.propose(note, ledger.books), proposer.name)
        verdict = judge(Verdict(note, best, alternatives=tuple(others)), ledger, builtin)
        if verdict.decision is Decision.ACCEPT:
            return verdict
        verdicts.append(verdict)
    return min(verdicts, key=rank)


def judge(verdict: Verdict, ledger: Ledger, builtin: Builtin) -> Verdict:
    """Compile a verdict's draft in its place, guard it, and weigh the evidence for it."""
    note, draft, books = verdict.note, verdict.draft, ledger.books
    blank = Verdict(note, draft, findings=draft.doubts, alternatives=verdict.alternatives, key=verdict.key)
    if not draft.text:
        return blank
    trial = ledger.attempt(draft.text)
    entries = trial.entries if trial.passes else ()
    cases = [Case(entry, note, note.today, ledger, builtin.reader(books)) for entry in entries]
    guarded = [finding for case in cases for finding in examine(case)]
    return replace(
        blank,
        entry=trial.text or draft.text,
        findings=(*trial.findings, *guarded, *draft.doubts, *lacking_evidence(draft, trial)),
        effects=tuple(describe(entry, books) for entry in entries),
        transactions=entries,
        unopened=unopened(draft.text, trial.findings, books),
    )
