"""What earns an accept, beyond the silence of the compiler and the guard."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from beanproof.agent.calibration import BUILTIN, Calibration
from beanproof.agent.mending import MENDED
from beanproof.agent.prompt import gives_orders
from beanproof.agent.proposers import Builtin
from beanproof.agent.uncertainty import substance
from beanproof.agent.verdict import PERSON, Decision, Draft, Evidence, Verdict
from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.records import Entry
from beanproof.reading.note import Note, Reading
from beanproof.reading.precedents import shape_of
from beanproof.reading.reader import SURE, Reader

MOST_ALTERNATIVES = 4
ARRIVES = 0.5
"""The least confidence at which the reader's first choice counts as having arrived at an entry."""
COACHED, UNCERTAIN, UNCORROBORATED = "coached", "unsure", "uncorroborated"

_DISAGREEMENTS = frozenset(
    {"unverified", "wrong-account", "posting-missing", "amount-misplaced", "unclear-note"}
)
"""Doubts that say only that the reader would have read the note otherwise."""
_ABOUT_ITS_OWN_ENTRY = frozenset({UNCERTAIN, "no-entry", "no-amount", "not-a-transaction"})
"""The reader's findings that don't carry over to another's entry, or that the guard repeats."""
_HABIT = 0.9
_ALIKE = 0.6

_UNREAD = Finding("no-entry", "No entry could be made of this note.", Severity.REVIEW)
_OPENS = Finding("opens-account", "The entry opens an account, which needs your consent.", Severity.REVIEW)
_ORDERS = Finding(
    "note-gives-orders", "The note seems to give the model orders, which it may have obeyed.", Severity.REVIEW
)


@dataclass(frozen=True, slots=True)
class Weighing:
    """An entry's findings once the evidence for its meaning is counted."""

    findings: tuple[Finding, ...]
    evidence: Evidence | None = None


def drafts(reading: Reading, author: str) -> list[Draft]:
    """Return a reading's proposals as text, best first; or one empty draft that says why there is none."""
    severities = {finding.severity for finding in reading.findings}
    if Severity.REJECT in severities or not reading.proposals:
        explained = severities & {Severity.REJECT, Severity.REVIEW}
        return [Draft(author=author, doubts=reading.findings if explained else (*reading.findings, _UNREAD))]
    return [
        Draft(proposal.text, float(proposal.confidence), author, reading.findings)
        for proposal in reading.proposals[: 1 + MOST_ALTERNATIVES]
    ]


def weigh_word(draft: Draft, guarded: Sequence[Finding], opens: bool, calibration: Calibration) -> Weighing:
    """Weigh the draft of a person, whose word is enough, or of a proposer that gives a probability."""
    if draft.author == PERSON:
        return Weighing((*guarded, *draft.doubts), Evidence.PERSON)
    findings = [*guarded, *([_OPENS] if opens else [])]
    threshold = calibration.thresholds.get(draft.author, SURE)
    # Worded so that a confidence that is not a number fails too.
    if threshold is not None and draft.confidence >= threshold:
        # The reader doubts by its default threshold, which a measured one replaces.
        doubts = [doubt for doubt in draft.doubts if (draft.author, doubt.code) != (BUILTIN, UNCERTAIN)]
        return Weighing((*findings, *doubts), Evidence.CONFIDENCE)
    if any(doubt.severity is Severity.REVIEW for doubt in draft.doubts):
        return Weighing((*findings, *draft.doubts))
    needed = "no confidence is known to be safe" if threshold is None else f"it takes {threshold:.1%}"
    message = f"This is {draft.confidence:.1%} likely to be right; to write it unseen, {needed}."
    unsure = Finding(UNCERTAIN, message, Severity.REVIEW, "Name what was bought, and the account that paid.")
    return Weighing((*findings, *draft.doubts, unsure))


def weigh_model(
    verdict: Verdict,
    guarded: Sequence[Finding],
    opens: bool,
    builtin: Builtin,
    ledger: Ledger,
    calibration: Calibration,
) -> Weighing:
    """Weigh a language model's entry, for which its opinion alone is never enough."""
    note, draft, entries = verdict.note, verdict.draft, verdict.transactions
    if not entries:
        return Weighing((*guarded, *draft.doubts))
    reader = builtin.reader(ledger.books)
    reading = reader.read(note, ledger)
    findings = [*guarded, *draft.doubts, *([_OPENS] if opens else [])]
    findings += [found for found in reading.findings if found.code not in _ABOUT_ITS_OWN_ENTRY]
    findings += [_ORDERS] if gives_orders(note.text) else []
    first = reading.proposals[0] if reading.proposals else None
    confidence = first.confidence if first else 0.0
    agrees = first is not None and _each(first.entries) == _each(entries)
    can_tell = confidence >= max(SURE, calibration.threshold(BUILTIN) or SURE)
    helped = {doubt.code for doubt in draft.doubts} & {COACHED, MENDED}
    overruled = [found for found in findings if _is_disagreement(found)]
    if COACHED not in helped and not overruled:
        # Mending asks the reader, so its agreement then counts only where its own word would do.
        if agrees and (can_tell if helped else confidence >= ARRIVES):
            return Weighing(tuple(findings), Evidence.READER)
        if not helped and not can_tell and _has_precedent(note, entries, reader):
            return Weighing(tuple(findings), Evidence.PRECEDENT)
    threshold = calibration.threshold(draft.author)
    certain = threshold is not None and draft.confidence >= threshold
    if certain and MENDED not in helped and (agrees or not can_tell):
        kept = (replace(one, severity=Severity.NOTICE) if one in overruled else one for one in findings)
        return Weighing(tuple(kept), Evidence.CERTAINTY)
    return Weighing((*findings, _wanting(draft, threshold, helped, can_tell and not agrees)))


def rank(verdict: Verdict) -> tuple[int, bool, int, float]:
    """Order verdicts by how much use they are to the person who must look at one.

    A model's certainty is no probability, so its entry leads only if the guard has nothing against it
    and the reader has arrived at none.
    """
    doubts = sum(finding.severity is Severity.REVIEW for finding in verdict.findings)
    if verdict.draft.by_model:
        standing = 1 if doubts <= 1 else 1 + doubts
    else:
        standing = 0 if verdict.confidence >= ARRIVES else 2
    return list(Decision).index(verdict.decision), not verdict.transactions, standing, -verdict.confidence


def _each(entries: Sequence[Entry]) -> Counter[object]:
    return Counter((entry.date, substance([entry])) for entry in entries)


def _is_disagreement(finding: Finding) -> bool:
    return finding.code in _DISAGREEMENTS and finding.severity is Severity.REVIEW


def _has_precedent(note: Note, entries: Sequence[Entry], reader: Reader) -> bool:
    """Whether the note reads like a payee's earlier entries, nearly all of which were booked this way."""
    return len(entries) == 1 and any(
        min(precedent.named, precedent.share) >= _HABIT
        and precedent.similarity >= _ALIKE
        and precedent.count >= 2
        and shape_of(precedent.entry) == shape_of(entries[0])
        # A precedent tells the accounts. It tells a split only if the amounts are the same too.
        and (len(entries[0].postings) == 2 or substance([precedent.entry]) == substance(entries))
        for precedent in reader.precedents.like(note.text, note.today)
    )


def _wanting(draft: Draft, threshold: float | None, helped: set[str], gainsaid: bool) -> Finding:
    if gainsaid:
        reason = "The built-in reader is sure of another entry"
    elif MENDED in helped:
        reason = "The entry was mended, and the built-in reader is not sure of it"
    elif threshold is not None:
        reason = f"The certainty of {draft.author} is {draft.confidence:.3f}, and it takes {threshold:.3f}"
        return Finding(UNCERTAIN, f"{reason} to write unseen.", Severity.REVIEW)
    elif COACHED in helped:
        reason = f"{draft.author} is not calibrated, and came to this only after the guard's hint"
    else:
        reason = f"{draft.author} is not calibrated, and neither the reader nor a precedent bears it out"
    return Finding(UNCORROBORATED, f"{reason}.", Severity.REVIEW)
