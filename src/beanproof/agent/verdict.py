"""The verdict on a note: its draft entry, the findings and the decision."""

from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from secrets import token_hex

from beanproof.findings import Code, Finding, Severity
from beanproof.notes import Note
from beanproof.records import Entry, Excerpt

PERSON = "person"
"""The author of a draft that someone edited or picked."""
RULE = "rule"
"""The author of a draft that follows a rule in the ledger."""
STATEMENT = "statement"
"""The author of what follows from a bank's own balances."""


class Decision(StrEnum):
    """What may be done with an entry, from best to worst."""

    ACCEPT = "accept"
    REVIEW = "review"
    REJECT = "reject"


class Evidence(StrEnum):
    """What speaks for the meaning of an entry."""

    PERSON = "person"
    RULE = "rule"
    """A rule in the ledger, which a person put there."""
    CONFIDENCE = "confidence"
    """The proposer's own calibrated probability."""
    READER = "reader"
    PRECEDENT = "precedent"
    CERTAINTY = "certainty"
    """A language model's certainty, above a threshold that was measured on known answers."""


@dataclass(frozen=True, slots=True)
class Step:
    """One proposer's turn at a note."""

    proposer: str
    decision: Decision
    rounds: int = 0
    """The answers that a language model gave, its repairs included."""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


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
    replaces: Excerpt | None = None
    """The booked entry whose place it takes, if it is no new one."""
    reason: str = ""
    """Which earlier entries supply what the note leaves out."""

    @property
    def by_model(self) -> bool:
        """Whether a language model wrote it. Such an author is named as `provider/model`."""
        return "/" in self.author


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
    evidence: Evidence | None = None
    way: tuple[Step, ...] = ()
    """The proposers that were asked, in order."""

    @property
    def written(self) -> bool:
        """Whether the entry went into the ledger."""
        return bool(self.file)

    @property
    def writable(self) -> bool:
        """Whether there is an entry that a person may approve."""
        return bool(self.entry) and self.decision is not Decision.REJECT

    @property
    def confidence(self) -> float:
        """The author's probability that the entry is right; for a language model, its certainty."""
        return self.draft.confidence

    @property
    def decision(self) -> Decision:
        """The gravest finding decides, unless a person saw the doubts and had the entry written."""
        severities = {finding.severity for finding in self.findings}
        if Severity.REJECT in severities:
            return Decision.REJECT
        return Decision.REVIEW if Severity.REVIEW in severities and not self.written else Decision.ACCEPT

    def with_findings(self, *findings: Finding) -> "Verdict":
        """Return the verdict with more findings, which last until it is judged again."""
        return replace(self, findings=(*self.findings, *findings))

    def with_doubts(self, *doubts: Finding) -> "Verdict":
        """Return the verdict with more findings, which its draft keeps through any later judging."""
        draft = replace(self.draft, doubts=tuple(dict.fromkeys((*self.draft.doubts, *doubts))))
        return replace(self, draft=draft, findings=tuple(dict.fromkeys((*self.findings, *doubts))))

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints, less its `id`."""
        return {
            "decision": self.decision.value,
            "confidence": round(self.confidence, 4),
            "written": self.written,
            "entry": self.entry,
            "findings": [asdict(finding) for finding in self.findings],
            "effects": list(self.effects),
            "alternatives": [
                {"entry": draft.text, "confidence": round(draft.confidence, 4)} for draft in self.alternatives
            ],
            "proposer": self.draft.author or None,
            "evidence": self.evidence,
            "reason": self.draft.reason or None,
            "mended": any(finding.code == Code.MENDED for finding in self.findings),
            "way": [asdict(step) for step in self.way],
            "rounds": sum(step.rounds for step in self.way),
            "tokens": sum(step.input_tokens + step.output_tokens for step in self.way),
            "replaces": self.draft.replaces.text if self.draft.replaces else None,
            "file": self.file or None,
            "line": self.line or None,
        }
