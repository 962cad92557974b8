"""An entry as the page shows it, and where it came from, so that it can be made again after a restart."""

import datetime
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated

import msgspec

from beanproof import BeanproofError, Bookkeeper, Entry, Note, Verdict
from beanproof.agent.review.groups import Group
from beanproof.agent.verdict import PERSON
from beanproof.ledger.render import render


class GoneError(BeanproofError):
    """The page shows something that can't be answered any more."""

    def __init__(self) -> None:
        super().__init__("This was settled or changed elsewhere, so nothing was written.")


class Kind(StrEnum):
    """What a card is about."""

    NOTE = "note"
    QUEUED = "queued"
    OVERDUE = "overdue"
    BOOKED = "booked"


class Origin(msgspec.Struct, frozen=True):
    """What a card is made from. The page may hold this, as it has no decision in it."""

    kind: Kind
    today: datetime.date
    """The browser's day, since the server may be in another time zone."""
    words: str = ""
    """The note, the overdue entry, or what `Bookkeeper.booked` is asked."""
    key: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{0,32}$")] = ""
    """The verdict's key, once there is one."""
    booked: str = ""
    """A booked entry's text, once it was found, so that no other is taken for it."""

    def to_json(self) -> dict[str, str]:
        """Return the fields as the page sends them back."""
        return {name: str(value) for name, value in msgspec.structs.asdict(self).items()}


@dataclass(frozen=True, slots=True)
class Card:
    """One entry that waits for an answer, with the notes that would follow it."""

    origin: Origin
    group: Group
    first: Group
    """The group before any change."""
    remark: str = ""

    @classmethod
    def of(cls, origin: Origin, group: Group) -> "Card":
        """Return an unchanged card."""
        booked = group.verdict.draft.text if origin.kind is Kind.BOOKED else ""
        return cls(msgspec.structs.replace(origin, key=group.verdict.key, booked=booked), group, group)

    @property
    def verdict(self) -> Verdict:
        """The entry that the person answers for."""
        return self.group.verdict

    @property
    def text(self) -> str:
        """The entry, or else a first line for the person to complete."""
        note, draft = self.verdict.note, self.verdict.draft
        heading = Entry(note.row.date if note.row else note.today, "", note.text, ())
        return (draft.text if draft.replaces else self.verdict.entry or render(heading)).rstrip()

    @property
    def is_changed(self) -> bool:
        """Whether there is an earlier entry to go back to."""
        return self.verdict.draft != self.first.verdict.draft

    @property
    def is_alone(self) -> bool:
        """Whether the person has taken its note out of a group."""
        return len(self.group.others) < len(self.first.others)

    @property
    def choices(self) -> int:
        """How many other readings are offered, which is none once the person has made a choice."""
        return 0 if self.verdict.draft.author == PERSON else len(self.verdict.alternatives)

    def having(self, verdict: Verdict, remark: str = "") -> "Card":
        """Return the card with another entry."""
        return replace(self, group=self.group.having(verdict), remark=remark)


def make_card(origin: Origin, keeper: Bookkeeper) -> Card:
    """Judge what an origin stands for, as the ledger now is."""
    if origin.kind is Kind.QUEUED:
        review = keeper.review()
        for group in review.groups():
            if group.verdict.key == origin.key:
                return Card.of(origin, review.reconsider(group))
        raise GoneError
    verdict = _unqueued(origin, keeper)
    return Card.of(origin, Group(replace(verdict, key=origin.key or verdict.key)))


def _unqueued(origin: Origin, keeper: Bookkeeper) -> Verdict:
    if origin.kind is Kind.NOTE:
        return keeper.propose(Note(origin.words, origin.today))
    if origin.kind is Kind.OVERDUE:
        late = (one.verdict for one in keeper.closing.status(origin.today).overdue)
        found = [keeper.reconsider(verdict) for verdict in late if verdict.entry == origin.words]
    else:
        booked = keeper.booked(origin.words) if origin.words.strip() else []
        found = [verdict for verdict in booked if origin.booked in ("", verdict.draft.text)]
    if not found:
        raise GoneError
    return found[0]
