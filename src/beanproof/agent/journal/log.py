"""What was written and rejected, by whom and why."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice

from beanproof.agent.journal.state import State
from beanproof.agent.journal.stored import Event, Record, store
from beanproof.agent.journal.views import Views
from beanproof.agent.verdict import PERSON, STATEMENT, Evidence, Verdict
from beanproof.findings import Severity
from beanproof.ledger.marks import posting_lines
from beanproof.ledger.writing.locating import Lost, Span, bare

_GROUNDS = {
    Evidence.READER: "The built-in reader arrived at the same entry.",
    Evidence.PRECEDENT: "Earlier entries bear it out.",
    Evidence.CERTAINTY: "The model's certainty was above its measured threshold.",
    Evidence.RULE: "A rule in the ledger says so.",
}


class Action(StrEnum):
    """What was done."""

    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    REJECTED = "rejected"


class LogState(StrEnum):
    """What has become of it since."""

    STANDS = "stands"
    UNDONE = "undone"
    EDITED = "edited"
    GONE = "gone"
    """It was removed from the ledger, but not by `undo`."""


@dataclass(frozen=True, slots=True)
class Logged:
    """One write, or one no of a person. `Bookkeeper.undo` takes its verdict."""

    at: datetime.datetime
    action: Action
    state: LogState
    verdict: Verdict
    """With the `file` and `line` that the entry has now, if it stands."""
    approved: bool
    """Whether a person saw it."""
    why: str
    batch: str = ""
    """The key of the import or the answer that it was part of."""
    batch_name: str = ""

    @property
    def has_transaction(self) -> bool:
        """Whether it wrote something that can be amended, which a rule or a `balance` line can't."""
        return bool(posting_lines(self.verdict.entry or ""))

    def to_json(self) -> dict[str, object]:
        """Return the object that `log --json` prints."""
        verdict, replaces = self.verdict, self.verdict.draft.replaces
        return {
            "id": verdict.key,
            "at": self.at.isoformat(),
            "action": self.action.value,
            "state": self.state.value,
            "by": verdict.draft.author or None,
            "approved": self.approved,
            "why": self.why,
            "note": store(verdict)["note"],
            "entry": verdict.entry,
            "replaces": replaces.text if replaces else None,
            "file": verdict.file or None,
            "line": verdict.line or None,
            "batch": {"id": self.batch, "name": self.batch_name} if self.batch else None,
        }


def log(views: Views, most: int | None, words: str = "") -> list[Logged]:
    """Return the latest actions whose note or entry has some words, newest first."""
    return _described(dict(islice(_having(words, views, views.journal.state), most)), views)


def logged(key: str, views: Views) -> Logged | None:
    """Return the write or the no that settled a note, unless it was taken back."""
    state = views.journal.state
    record = state.standing.get(key) or state.declined.get(key)
    return _described({record: views.journal.verdict(record)}, views)[0] if record else None


def _described(chosen: dict[Record, Verdict], views: Views) -> list[Logged]:
    state, journal = views.journal.state, views.journal
    standing = [record for record in chosen if record is state.standing.get(record.key)]
    places = dict(zip(standing, views.ledger.locate(list(map(journal.receipt, standing))), strict=True))
    found = []
    for record, verdict in chosen.items():
        place, approved = places.get(record), record.approved or record.key in state.confirmed
        if isinstance(place, Span):
            verdict, now = replace(verdict, file=place.file, line=place.line), LogState.STANDS
        elif place:
            now = LogState.EDITED if place is Lost.EDITED else LogState.GONE
        else:
            now = LogState.STANDS if record is state.declined.get(record.key) else LogState.UNDONE
        at, action, batch = datetime.datetime.fromisoformat(record.at), _action(record, verdict), record.batch
        approved = approved or action is Action.REJECTED
        found.append(Logged(at, action, now, verdict, approved, _why(record, verdict), batch.id, batch.name))
    return found


def keys_like(start: str, state: State) -> list[str]:
    """Return the keys of the notes and batches in the log that begin with some characters."""
    keys = (
        key for record in [*state.done, *state.imported.values()] for key in (record.key, record.batch.id)
    )
    return [key for key in dict.fromkeys(keys) if start and key.startswith(start.lower())]


def _having(words: str, views: Views, state: State) -> Iterator[tuple[Record, Verdict]]:
    wanted = [bare(word) for word in words.casefold().split()]
    for record in reversed(state.done):
        verdict = views.journal.verdict(record)
        old = verdict.draft.replaces.text if verdict.draft.replaces else ""
        text = bare(f"{verdict.note.text} {verdict.entry or ''} {old} {record.batch.name}".casefold())
        if all(word in text for word in wanted):
            yield record, verdict


def _action(record: Record, verdict: Verdict) -> Action:
    if record.event is Event.DECLINED:
        return Action.REJECTED
    if verdict.draft.replaces:
        return Action.CHANGED if verdict.draft.text else Action.REMOVED
    return Action.ADDED


def _why(record: Record, verdict: Verdict) -> str:
    if record.event is Event.DECLINED:
        return "You said no."
    if verdict.draft.author == STATEMENT:
        return "It follows from the bank's own balance."
    if record.approved:
        doubts = [found.message for found in verdict.findings if found.severity is Severity.REVIEW]
        answer = "You chose it" if verdict.draft.author == PERSON else "You approved it"
        return f"{answer}, despite this: {' '.join(doubts)}" if doubts else f"{answer}."
    if verdict.evidence in _GROUNDS:
        return _GROUNDS[verdict.evidence]
    if verdict.draft.replaces and verdict.note.row:
        return "A row of the statement matched it."
    return f"It was {verdict.confidence:.0%} likely to be right, and no check objected."
