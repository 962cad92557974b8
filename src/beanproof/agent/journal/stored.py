"""Verdicts as the journal stores them."""

import datetime
from decimal import Decimal
from typing import Any

from beanproof.agent.verdict import Draft, Verdict, finding_to_json
from beanproof.findings import Finding, Severity
from beanproof.notes import BankRow, Note


def store(verdict: Verdict) -> dict[str, object]:
    """Return all that is needed to show a verdict again, and to judge it again."""
    return {
        "note": _store_note(verdict.note),
        "drafts": [_store_draft(draft) for draft in (verdict.draft, *verdict.alternatives)],
        "decision": verdict.decision.value,
        "entry": verdict.entry,
        "findings": [finding_to_json(finding) for finding in verdict.findings],
        "effects": verdict.effects,
    }


def restore(key: str, fields: dict[str, Any]) -> Verdict:
    """Undo `store`."""
    draft, *alternatives = (
        Draft(draft["text"], draft["confidence"], draft["author"], _restore_findings(draft["doubts"]))
        for draft in fields["drafts"]
    )
    return Verdict(
        _restore_note(fields["note"]),
        draft,
        fields["entry"],
        _restore_findings(fields["findings"]),
        tuple(fields["effects"]),
        alternatives=tuple(alternatives),
        key=key,
    )


def _store_draft(draft: Draft) -> dict[str, object]:
    doubts = [finding_to_json(finding) for finding in draft.doubts]
    return {"text": draft.text, "confidence": draft.confidence, "author": draft.author, "doubts": doubts}


def _store_note(note: Note) -> dict[str, str]:
    fields = {"text": note.text, "today": str(note.today)}
    if row := note.row:
        fields.update(date=str(row.date), account=row.account, amount=str(row.amount), currency=row.currency)
    return fields


def _restore_note(fields: dict[str, str]) -> Note:
    day, row = datetime.date.fromisoformat, None
    if "account" in fields:
        row = BankRow(day(fields["date"]), fields["account"], Decimal(fields["amount"]), fields["currency"])
    return Note(fields["text"], day(fields["today"]), row)


def _restore_findings(rows: list[dict[str, str]]) -> tuple[Finding, ...]:
    return tuple(Finding(row["code"], row["message"], Severity(row["severity"]), row["hint"]) for row in rows)
