"""What a person's rule or earlier correction does for a new note: it proposes an entry, and lifts doubts."""

from dataclasses import replace
from itertools import compress

from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.agent.decide import ARRIVES
from beanproof.agent.rebooking import category, rebooked
from beanproof.agent.rules import rule_for
from beanproof.agent.verdict import PERSON, RULE, Decision, Verdict
from beanproof.findings import Code, Policy
from beanproof.history.identity import are_same, substance
from beanproof.history.precedents import shape_of
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading.proposals import SURE, Proposal, Reading
from beanproof.reading.reader import Reader
from beanproof.records import Books, Rule

CONFIDENCE = 0.97
"""A person's own answer to the same words counts as sure, short of a threshold measured above this."""
_ONCE = Code.UNSURE.finding("This follows your last answer for this payee. A second one settles it.")
_REST_UNSURE = Code.UNCLEAR_NOTE.finding(
    "A rule gives the account, but the rest can be read in several ways."
)


def is_correction(approved: Verdict) -> bool:
    """Whether the person who approved an entry had something to decide about its accounts."""
    return approved.draft.author == PERSON or any(
        found.has(Policy.CORRECTED) or found.code == Code.RIVAL_PRECEDENT for found in approved.findings
    )


def recall(note: Note, reader: Reader, ledger: Ledger) -> tuple[Reading, str] | None:
    """Return the reading that a person's rule or answers call for, and the author of its entries."""
    if (rule := rule_for(note, ledger.books)) and (ruled := _by_rule(rule, note, reader, ledger)):
        return ruled, RULE
    reading = _by_answers(note, reader, ledger) if note.row else _by_words(note, reader, ledger)
    return (reading, BUILTIN) if reading else None


def _by_rule(rule: Rule, note: Note, reader: Reader, ledger: Ledger) -> Reading | None:
    reading = reader.read(note, ledger)
    if not (ruled := _on_account(reading, note, rule.account, ledger.books)):
        return None
    findings = [found for found in ruled.findings if found.code != Code.NO_ACCOUNT]
    if not note.row:
        # The rule settles the account. The amount and the payer are sure if the readings agree on them.
        entries = [rebooked(one.entry, note, rule.account, ledger.books) for one in reading.proposals]
        alike = [one and are_same([one], ruled.proposals[0].entries) for one in entries]
        chances = [proposal.confidence for proposal in reading.proposals]
        if sum(compress(chances, alike)) < SURE * sum(chances):
            findings.append(_REST_UNSURE)
    return replace(ruled, findings=tuple(findings))


def _by_answers(note: Note, reader: Reader, ledger: Ledger) -> Reading | None:
    corrections = reader.history.corrections
    if not note.row or not corrections.may_know(note.text, note.row):
        return None
    if not (reading := reader.read(note, ledger)).proposals:
        return None
    best = reading.proposals[0]
    if not (choice := corrections.choice(note.text, note.row, best.entry.payee)):
        return None
    # One gift from the usual grocer is no new rule.
    is_read = best.confidence >= SURE or category(best.entry, note, ledger.books) == choice.account
    if not choice.is_settled and is_read:
        return None
    chosen = _on_account(reading, note, choice.account, ledger.books)
    if not chosen or choice.is_settled:
        return chosen
    first, *others = chosen.proposals
    return Reading((replace(first, confidence=ARRIVES), *others), (*chosen.findings, _ONCE))


def _on_account(reading: Reading, note: Note, account: str, books: Books) -> Reading | None:
    """Return a reading with its best entry moved to an account, and without its doubts about that."""
    if reading.is_refused or not reading.proposals or reading.proposals[0].further:
        return None
    best = reading.proposals[0]
    if not (entry := rebooked(best.entry, note, account, books)):
        return None
    confidence = max(CONFIDENCE, best.confidence) if entry == best.entry else CONFIDENCE
    others = [other for other in reading.proposals if shape_of(other.entry) != shape_of(entry)]
    findings = tuple(found for found in reading.findings if not found.has(Policy.PAYEE))
    return Reading((Proposal(entry, confidence, "correction"), *others), findings)


def _by_words(note: Note, reader: Reader, ledger: Ledger) -> Reading | None:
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


def excuse(verdict: Verdict, reader: Reader, books: Books) -> Verdict:
    """Drop the guard's doubts about accounts that a person chose for the same words or payee."""
    if verdict.decision is not Decision.REVIEW or len(verdict.transactions) != 1:
        return verdict
    if _is_chosen(verdict, reader, books):
        own = (
            found for found in verdict.findings if found in verdict.draft.doubts or found.code == Code.UNSURE
        )
        lifted = {found for found in verdict.findings if found.has(Policy.PAYEE)} - {*own}
        return replace(verdict, findings=tuple(found for found in verdict.findings if found not in lifted))
    entry = reader.history.corrections.repeat(verdict.note)
    if entry is None or substance([entry]) != substance(verdict.transactions):
        return verdict
    kept = (
        found
        for found in verdict.findings
        if not found.has(Policy.CORRECTED) or found in verdict.draft.doubts or found.code == Code.UNSURE
    )
    return replace(verdict, findings=tuple(kept))


def _is_chosen(verdict: Verdict, reader: Reader, books: Books) -> bool:
    note, entry, corrections = verdict.note, verdict.transactions[0], reader.history.corrections
    if rule := rule_for(note, books):
        return category(entry, note, books) == rule.account
    choice = corrections.choice(note.text, note.row, entry.payee) if note.row else None
    return choice == (category(entry, note, books), True)
