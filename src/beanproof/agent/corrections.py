"""What a person's earlier correction does for a new note: it proposes an entry, and lifts doubts."""

from dataclasses import replace

from beanproof.agent.verdict import PERSON, Decision, Verdict
from beanproof.findings import Code, Policy
from beanproof.history.identity import substance
from beanproof.history.precedents import shape_of
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading.proposals import Proposal, Reading
from beanproof.reading.reader import Reader

CONFIDENCE = 0.97
"""A person's own answer to the same words counts as sure, short of a threshold measured above this."""


def is_correction(approved: Verdict) -> bool:
    """Whether the person who approved an entry had something to decide about its accounts."""
    return approved.draft.author == PERSON or any(
        found.has(Policy.CORRECTED) or found.code == Code.RIVAL_PRECEDENT for found in approved.findings
    )


def recall(note: Note, reader: Reader, ledger: Ledger) -> Reading | None:
    """Return the entry that a person chose for the same words, ahead of the reader's own."""
    corrections = reader.history.corrections
    if (entry := corrections.repeat(note)) is None:
        return None
    reading = reader.read(note, ledger)
    findings = [finding for finding in reading.findings if not finding.has(Policy.CORRECTED)]
    if rival := corrections.rival(note, entry):
        accounts = " and ".join(sorted(account for account, _ in shape_of(rival) - shape_of(entry)))
        message = f"This follows your last correction, but on {rival.date} it was {accounts}."
        findings.append(Code.RIVAL_PRECEDENT.finding(message))
    others = [other for other in reading.proposals if shape_of(other.entry) != shape_of(entry)]
    return Reading((Proposal(entry, CONFIDENCE, "correction"), *others), tuple(findings))


def excuse(verdict: Verdict, reader: Reader) -> Verdict:
    """Drop the guard's doubts about accounts that a person chose for the same words."""
    if verdict.decision is not Decision.REVIEW or len(verdict.transactions) != 1:
        return verdict
    entry = reader.history.corrections.repeat(verdict.note)
    if entry is None or substance([entry]) != substance(verdict.transactions):
        return verdict
    kept = (
        found
        for found in verdict.findings
        if not found.has(Policy.CORRECTED) or found in verdict.draft.doubts or found.code == Code.UNSURE
    )
    return replace(verdict, findings=tuple(kept))
