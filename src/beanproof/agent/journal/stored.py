"""The journal's records, and verdicts as they are stored in them."""

from enum import StrEnum
from typing import Any

import msgspec

from beanproof.agent.closing.listings import Listing
from beanproof.agent.verdict import Verdict
from beanproof.ledger.writing.receipt import Receipt


class Event(StrEnum):
    """What a record says happened to a note."""

    REJECTED = "rejected"
    QUEUED = "queued"
    DECLINED = "declined"
    WRITING = "writing"
    WRITTEN = "written"
    NOT_WRITTEN = "not-written"
    UNDOING = "undoing"
    UNDONE = "undone"
    NOT_UNDONE = "not-undone"
    PASSED_OVER = "passed-over"
    CONFIRMED = "confirmed"
    LISTED = "listed"
    """A statement was imported. The key is its account."""
    RENAMED = "renamed"


class Batch(msgspec.Struct, frozen=True, gc=False):
    """Marks the records that one `undo` takes back: those of an import, or of one answer for many notes."""

    id: str = ""
    name: str = ""
    kind: str = "import"


ALONE = Batch()


class Record(msgspec.Struct, eq=False, gc=False, omit_defaults=True):
    """The head of a line of the journal, and where the whole line stands."""

    version: int
    at: str
    ledger: str
    event: Event
    key: str
    batch: Batch = msgspec.field(default=ALONE, name="statement")
    approved: bool = False
    withdrawn: bool = False
    """Whether a note left the queue without a person's no."""
    requeues: bool = False
    """Whether the verdict of an undo goes on the queue once the entry is out."""
    start: int = 0
    size: int = 0


class _WithVerdict(msgspec.Struct):
    key: str
    verdict: dict[str, Any]


class _WithReceipt(msgspec.Struct):
    receipt: Receipt


class _WithListing(msgspec.Struct):
    listing: Listing


def store(verdict: Verdict) -> dict[str, Any]:
    """Return all that is needed to show a verdict again, and to judge it again."""
    note = msgspec.to_builtins(verdict.note)
    row = note.pop("row") or {}
    fields = {"note": note | row, "drafts": (verdict.draft, *verdict.alternatives)}
    names = "decision", "entry", "findings", "effects", "evidence"
    return fields | {name: getattr(verdict, name) for name in names}


def verdict_in(line: bytes) -> Verdict:
    """Undo `store`."""
    whole = msgspec.json.decode(line, type=_WithVerdict)
    note, (draft, *others) = whole.verdict["note"], whole.verdict["drafts"]
    note |= {"row": {**note} if "account" in note else None}
    return msgspec.convert(
        whole.verdict | {"draft": draft, "alternatives": others, "key": whole.key}, Verdict
    )


def receipt_in(line: bytes) -> Receipt:
    """Return what a line says was put into which file."""
    return msgspec.json.decode(line, type=_WithReceipt).receipt


def listing_in(line: bytes) -> Listing:
    """Return the rows and balances of a statement."""
    return msgspec.json.decode(line, type=_WithListing).listing
