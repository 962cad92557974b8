"""Taking back a write, a batch of them, or a person's no."""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.agent.journal.state import State
from beanproof.agent.journal.stored import Batch, Event, Record, store
from beanproof.agent.journal.writes import Writes
from beanproof.agent.verdict import Draft, Verdict
from beanproof.findings import Code, Finding
from beanproof.ledger.ledger import Receipt
from beanproof.ledger.writing.locating import Lost, Span
from beanproof.notes import Note

TAKEN_BACK = Code.TAKEN_BACK.finding("You took back your answer to this.")
_NOTHING = Code.NOTHING_TO_UNDO.finding("That entry has been taken back already.")
_GONE = Code.ALREADY_GONE.finding("The ledger no longer has this, so undoing it changes no file.")


class Undoing:
    """Call its methods inside `Writes.turn`. A key is that of one note, or of a batch."""

    def __init__(self, writes: Writes) -> None:
        self._writes, self._journal, self._ledger = writes, writes.journal, writes.ledger

    def last(self) -> Verdict | None:
        """Return the latest write that was not taken back. An edited one is offered only once."""
        state, seen = self._journal.state, set[str]()
        for record in reversed(state.records):
            key = record.batch.id or record.key
            if key not in seen and (record is state.standing.get(record.key) or _waits(record, state)):
                seen.add(key)
                if key not in state.passed_over or Lost.EDITED not in self._places(_standing(key, state))[1]:
                    return self.find(key)
        return None

    def find(self, key: str) -> Verdict | None:
        """Return what `undo` would take back under a key, as one verdict."""
        state = self._journal.state
        written, others = _standing(key, state), [*_imported(key, state), *_declined(key, state)]
        if not written and not others:
            return None
        receipts, places = self._places(written)
        first = next(iter(written[-1:] or others))
        verdict = self._journal.verdict(first)
        if first.key != key:
            texts = [receipt.text for receipt in reversed(receipts)]
            text = "\n".join([*texts, _summary(first.batch, len(written), len(others))])
            verdict = Verdict(Note(first.batch.name, verdict.note.today), Draft(), text, key=key)
        if not written:
            return replace(verdict, file=str(self._journal.path)) if _waits(first, state) else verdict
        if isinstance(place := places[-1], Span):
            return replace(verdict, file=place.file, line=place.line)
        verdict = self._writes.placed(verdict, receipts[-1], state)
        return verdict.with_findings(_GONE) if {*places} == {Lost.REMOVED} else verdict

    def undo(self, key: str, doubt: Finding | None = None) -> tuple[Finding, ...]:
        """Take back what has a key, or return the reasons why not.

        What came from the queue goes back there. With a `doubt`, anything does.
        """
        state = self._journal.state
        written, waiting, declined = _standing(key, state), _imported(key, state), _declined(key, state)
        if not (written or waiting or declined):
            return (_NOTHING,)
        receipts, places = self._places(written)
        if Lost.EDITED in places:
            self._journal.append(Event.PASSED_OVER, key)
            heading = receipts[places.index(Lost.EDITED)].sought.strip().splitlines()[0]
            message = f"The entry {heading} was edited after it was written, so the ledger is left alone."
            hint = "`beanproof amend` changes or removes it. The next undo goes on to the write before."
            return (Code.EDITED_SINCE.finding(message, hint),)
        if written:
            with self._writes.settling(Event.UNDONE, [record.key for record in written]):
                for record, receipt in zip(written, receipts, strict=True):
                    again = self._again(record, state, record.key == key, doubt)
                    details = {"verdict": store(again), "requeues": True} if again else {}
                    self._journal.append(Event.UNDOING, record.key, flush=False, receipt=receipt, **details)
                self._journal.flush()
                if held := [one for one, at in zip(receipts, places, strict=True) if isinstance(at, Span)]:
                    self._ledger.remove(*held)
        self._writes.record_all(Event.DECLINED, list(map(self._journal.verdict, waiting)), withdrawn=True)
        self._writes.record_all(
            Event.QUEUED, [_doubted(self._journal.verdict(record)) for record in declined]
        )
        return ()

    def _places(self, written: Sequence[Record]) -> tuple[list[Receipt], list[Span | Lost]]:
        receipts = list(map(self._journal.receipt, written))
        places = self._ledger.locate(receipts)
        if self._ledger.incomplete:  # The entry may be in a file that did not load.
            places = [place if isinstance(place, Span) else Lost.EDITED for place in places]
        return receipts, places

    def _again(self, record: Record, state: State, is_named: bool, doubt: Finding | None) -> Verdict | None:
        """Return the verdict that goes on the queue when a write is taken back, if one does."""
        queued = state.queued.get(record.key)
        if not (queued or record.approved or is_named):
            return None
        written = self._journal.verdict(record)
        if doubt:
            return _doubted(written, doubt)
        if not queued:
            # A bank's row has happened, so it must not vanish. A change leaves its entry in the books,
            # and a whole import can be run again.
            return _doubted(written) if written.note.row and not written.draft.replaces else None
        waiting = self._journal.verdict(queued)
        if written.draft.text != waiting.draft.text:
            others = (other for other in waiting.alternatives if other.text != written.draft.text)
            waiting = replace(waiting, alternatives=(written.draft, *others))
        return _doubted(waiting)


def _standing(key: str, state: State) -> list[Record]:
    """Return the writes under a key, latest first."""
    return [record for record in reversed(state.standing.values()) if key in (record.key, record.batch.id)]


def _imported(key: str, state: State) -> list[Record]:
    """Return the rows that an import queued, and that still wait."""
    return [record for record in state.imported.values() if record.batch.id == key and _waits(record, state)]


def _waits(record: Record, state: State) -> bool:
    return record is state.imported.get(record.key) and record.key in state.waiting


def _declined(key: str, state: State) -> list[Record]:
    return [record for record in state.declined.values() if key in (record.key, record.batch.id)]


def _summary(batch: Batch, written: int, others: int) -> str:
    if batch.kind == "import":
        return f"; The import of {batch.name}: {written:,} written, {others:,} queued.\n"
    counts = f"{written:,} written" if written else f"{others:,} rejected"
    return f"; The {batch.kind} of {batch.name}: {counts}.\n"


def _doubted(verdict: Verdict, doubt: Finding = TAKEN_BACK) -> Verdict:
    """Return a verdict as it goes back on the queue, with a doubt that stops it being written unasked."""
    findings = tuple(found for found in verdict.findings if found.code != Code.DECLINED)
    return replace(verdict, findings=findings, evidence=None).with_doubts(doubt)
