"""The journal's records, and verdicts as they are stored in them."""

from enum import StrEnum
from typing import Any, TypeVar

import msgspec

from beanproof.agent.closing.listings import Listing
from beanproof.agent.verdict import Verdict
from beanproof.errors import BeanproofError
from beanproof.ledger.writing.receipt import Receipt

T = TypeVar("T")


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
    CONFIRMED = "confirmed"
    LISTED = "listed"
    """A statement was imported. The key is its account."""


class Batch(msgspec.Struct, frozen=True):
    """Marks the records of one import."""

    id: str = ""
    name: str = ""


class Record(msgspec.Struct, eq=False, gc=False):
    """One line of the journal. Its verdict and its receipt are decoded only when they are asked for."""

    version: int
    at: str
    ledger: str
    event: Event
    key: str
    raw_verdict: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="verdict")
    raw_receipt: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="receipt")
    raw_listing: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="listing")
    batch: Batch = msgspec.field(default=Batch(), name="statement")
    approved: bool = False
    withdrawn: bool = False
    """Whether a note left the queue without a person's no."""

    @property
    def verdict(self) -> Verdict:
        """Undo `store`."""
        try:
            fields = msgspec.json.decode(self.raw_verdict)
            note, (draft, *others) = fields["note"], fields["drafts"]
            fields |= {"draft": draft, "alternatives": others, "key": self.key}
            fields["note"] = note | {"row": note if "account" in note else None}
            return msgspec.convert(fields, Verdict)
        except (msgspec.DecodeError, LookupError, TypeError, ValueError) as error:
            raise BeanproofError(f"The journal's record {self.key} is damaged: {error}.") from error

    @property
    def receipt(self) -> Receipt:
        """What was added to which file."""
        return self._decoded(self.raw_receipt, Receipt)

    @property
    def listing(self) -> Listing:
        """The rows and balances of a statement."""
        return self._decoded(self.raw_listing, Listing)

    def _decoded(self, raw: msgspec.Raw, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(raw, type=kind)
        except msgspec.DecodeError as error:
            raise BeanproofError(f"The journal's record {self.key} is damaged: {error}.") from error


def store(verdict: Verdict) -> dict[str, Any]:
    """Return all that is needed to show a verdict again, and to judge it again."""
    note = msgspec.to_builtins(verdict.note)
    row = note.pop("row") or {}
    fields = {"note": note | row, "drafts": (verdict.draft, *verdict.alternatives)}
    return fields | {name: getattr(verdict, name) for name in ("decision", "entry", "findings", "effects")}
