"""What the agent answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from secrets import token_hex

from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.records import Entry
from beanproof.reading.note import Note

PERSON = "person"
"""The author of a draft that someone edited or picked."""


class Decision(StrEnum):
    """What may be done with an entry, from best to worst."""

    ACCEPT = "accept"
    REVIEW = "review"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Draft:
    """Beancount text that nothing has checked yet."""

    text: str = ""
    """Empty where the author found no entry."""
    confidence: float = 0.0
    author: str = ""
    """The name of a proposer, or `person`."""
    doubts: tuple[Finding, ...] = ()
    """What the author had to say about the note."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """A draft after the compiler and the guard have seen it."""

    note: Note
    draft: Draft
    entry: str | None = None
    """The draft with every amount spelled out."""
    findings: tuple[Finding, ...] = ()
    effects: tuple[str, ...] = ()
    """What the entry does, in plain words."""
    transactions: tuple[Entry, ...] = ()
    """The entry as records, if it compiles."""
    unopened: tuple[str, ...] = ()
    """Accounts that the entry uses and the ledger lacks."""
    alternatives: tuple[Draft, ...] = ()
    key: str = field(default_factory=lambda: token_hex(8))
    """Ties together the journal's records of one note."""
    file: str = ""
    """Where the entry was written; empty until then."""
    line: int = 0

    @property
    def written(self) -> bool:
        """Whether the entry went into the ledger."""
        return bool(self.file)

    @property
    def confidence(self) -> float:
        """The author's probability that the entry is right."""
        return self.draft.confidence

    @property
    def decision(self) -> Decision:
        """The gravest finding decides, unless a person saw the doubts and had the entry written."""
        severities = {finding.severity for finding in self.findings}
        if Severity.REJECT in severities:
            return Decision.REJECT
        return Decision.REVIEW if Severity.REVIEW in severities and not self.written else Decision.ACCEPT

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints, less its `id`."""
        return {
            "decision": self.decision.value,
            "confidence": round(self.confidence, 4),
            "written": self.written,
            "entry": self.entry,
            "findings": [finding_to_json(finding) for finding in self.findings],
            "effects": list(self.effects),
            "alternatives": [
                {"entry": draft.text, "confidence": round(draft.confidence, 4)} for draft in self.alternatives
            ],
            "proposer": self.draft.author or None,
            "file": self.file or None,
            "line": self.line or None,
        }


def finding_to_json(finding: Finding) -> dict[str, str]:
    """Return a finding as it is printed and stored."""
    return {
        "code": finding.code,
        "message": finding.message,
        "severity": finding.severity.value,
        "hint": finding.hint,
    }
