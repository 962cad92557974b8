"""What bears out a language model's entry."""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.agent.calibration.thresholds import BUILTIN, Calibration, Kind
from beanproof.agent.decide import ARRIVES, OPENS, Weighing
from beanproof.agent.llm.prompt import gives_orders
from beanproof.agent.verdict import Draft, Evidence, Verdict
from beanproof.findings import Code, Finding, Policy, Severity
from beanproof.history.identity import are_same, substance
from beanproof.history.precedents import shape_of
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading.proposals import SURE
from beanproof.reading.reader import Reader
from beanproof.records import Entry

_HABIT = 0.9
_ALIKE = 0.6

_ORDERS = Code.NOTE_GIVES_ORDERS.finding("The note seems to give the model orders, which it may have obeyed.")


def weigh_model(
    verdict: Verdict, opens: bool, calibration: Calibration, reader: Reader, ledger: Ledger
) -> Weighing:
    """Weigh a language model's entry, for which its opinion alone is never enough."""
    note, draft, entries, guarded = verdict.note, verdict.draft, verdict.transactions, verdict.findings
    if not entries:
        return Weighing((*guarded, *draft.doubts))
    reading = reader.read(note, ledger)
    findings = [*guarded, *draft.doubts, *([OPENS] if opens else [])]
    findings += [found for found in reading.findings if not found.has(Policy.OWN)]
    findings += [_ORDERS] if gives_orders(note.text) else []
    first = reading.proposals[0] if reading.proposals else None
    confidence = first.confidence if first else 0.0
    agrees = first is not None and are_same(first.entries, entries)
    can_tell = confidence >= max(SURE, calibration.threshold(Kind.of(note), BUILTIN) or SURE)
    helped = {doubt.code for doubt in draft.doubts} & {Code.COACHED, Code.MENDED}
    overruled = [found for found in findings if _is_disagreement(found)]
    if Code.COACHED not in helped and not overruled:
        # Mending asks the reader, so its agreement then counts only where its own word would do.
        if agrees and (can_tell if helped else confidence >= ARRIVES):
            return Weighing(tuple(findings), Evidence.READER)
        if not helped and not can_tell and _has_precedent(note, entries, reader):
            return Weighing(tuple(findings), Evidence.PRECEDENT)
    threshold = calibration.threshold(Kind.of(note), draft.author)
    certain = threshold is not None and draft.confidence >= threshold
    if certain and Code.MENDED not in helped and (agrees or not can_tell):
        kept = (replace(one, severity=Severity.NOTICE) if one in overruled else one for one in findings)
        return Weighing(tuple(kept), Evidence.CERTAINTY)
    return Weighing((*findings, _missing_evidence(draft, threshold, helped, can_tell and not agrees)))


def _is_disagreement(finding: Finding) -> bool:
    return finding.has(Policy.OVERRULED) and finding.severity is Severity.REVIEW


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


def _missing_evidence(draft: Draft, threshold: float | None, helped: set[str], contradicted: bool) -> Finding:
    if contradicted:
        reason = "The built-in reader is sure of another entry"
    elif Code.MENDED in helped:
        reason = "The entry was mended, and the built-in reader is not sure of it"
    elif threshold is not None:
        reason = f"The certainty of {draft.author} is {draft.confidence:.3f}, and it takes {threshold:.3f}"
        return Code.UNSURE.finding(f"{reason} to write unseen.")
    elif Code.COACHED in helped:
        reason = f"{draft.author} is not calibrated, and came to this only after the guard's hint"
    else:
        reason = f"{draft.author} is not calibrated, and neither the reader nor a precedent bears it out"
    return Code.UNCORROBORATED.finding(f"{reason}.")
