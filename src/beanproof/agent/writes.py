"""Writing and undoing so that the ledger and the journal agree, wherever a crash falls.

The intent is journalled first, then the ledger is changed, then the outcome is journalled. All of it
happens under the ledger's lock, so only the journal's last record can be an intent with no outcome.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from beanproof.agent.approvals import Written
from beanproof.agent.journal import Event, Journal, JournalError, Record
from beanproof.agent.stored import restore, store
from beanproof.agent.verdict import Verdict
from beanproof.errors import BeanproofError
from beanproof.ledger.findings import Finding
from beanproof.ledger.ledger import Ledger, Receipt, Refused

# The outcome of each intent: if the ledger holds the entry, and if it does not.
_OUTCOMES = {
    Event.WRITING: (Event.WRITTEN, Event.NOT_WRITTEN),
    Event.UNDOING: (Event.NOT_UNDONE, Event.UNDONE),
}


class Writes:
    """A ledger with its journal. Every other method is called inside `turn`."""

    def __init__(self, ledger: Ledger, journal: Journal) -> None:
        self._ledger, self._journal = ledger, journal

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the lock, with the ledger as it now is and any interrupted write settled."""
        with self._ledger.lock():
            self._ledger.refresh()
            self._reconcile()
            yield

    def record(self, event: Event, verdict: Verdict) -> Verdict:
        """Journal a decision that leaves the ledger alone."""
        self._journal.append(event, verdict.key, verdict=store(verdict))
        return verdict

    def write(self, verdict: Verdict, approved: bool) -> Verdict:
        """Write the verdict's entry. The answer says where, or why the ledger refused it."""

        def announce(receipt: Receipt) -> None:
            details = {"verdict": store(verdict), "approved": approved, "receipt": receipt.to_json()}
            self._journal.append(Event.WRITING, verdict.key, **details)

        try:
            with self._settling(Event.WRITTEN, verdict.key):
                receipt = self._ledger.write(verdict.draft.text, before=announce)
        except Refused as refusal:
            return self.record(Event.REJECTED, replace(verdict, findings=tuple(refusal.findings)))
        return self._placed(verdict, receipt)

    def undo(self, key: str) -> tuple[Finding, ...]:
        """Remove the entry that was written under a key, or return the reasons why not."""
        record = next((record for record in self._standing() if record.key == key), None)
        if record is None:
            return (Finding("nothing-to-undo", "That entry has been taken back already."),)
        receipt = _receipt(record)
        if not self._ledger.holds(receipt):
            message = "That entry was edited or removed after it was written, so the ledger is left alone."
            return (Finding("edited-since", message),)
        self._journal.append(Event.UNDOING, key, receipt=receipt.to_json())
        with self._settling(Event.UNDONE, key):
            self._ledger.remove(receipt)
        return ()

    def last(self) -> Verdict | None:
        """Return the latest write that was not taken back."""
        for record in self._standing():
            return self._placed(restore(record.key, record.details["verdict"]), _receipt(record))
        return None

    def written(self) -> list[Written]:
        """Return the writes that stand, oldest first. It only reads, so it needs no turn."""
        confirmed = {record.key for record in self._journal.newest_first() if record.event is Event.CONFIRMED}
        return [
            Written(
                self._placed(restore(record.key, record.details["verdict"]), _receipt(record)),
                record.details["approved"] or record.key in confirmed,
            )
            for record in self._standing()
        ][::-1]

    def stands(self, key: str) -> bool:
        """Whether an entry was written under a key, and not taken back."""
        return any(record.key == key for record in self._standing())

    def queue(self) -> list[Verdict]:
        """Return the notes that wait for a person, oldest first."""
        waiting, seen = [], set()
        for record in self._journal.newest_first():
            if record.event in {Event.QUEUED, Event.WRITTEN, Event.DECLINED} and record.key not in seen:
                seen.add(record.key)
                if record.event is Event.QUEUED:
                    waiting.append(restore(record.key, record.details["verdict"]))
        return waiting[::-1]

    def _placed(self, verdict: Verdict, receipt: Receipt) -> Verdict:
        return replace(verdict, file=str(self._ledger.path.parent / receipt.file), line=receipt.line)

    def _standing(self) -> Iterator[Record]:
        """Yield the intents of the writes that happened and were not undone, newest first."""
        # Read backwards, each `undone` cancels the `written` of its key that comes next.
        net: Counter[str] = Counter()
        for record in self._journal.newest_first():
            net[record.key] += (record.event is Event.WRITTEN) - (record.event is Event.UNDONE)
            if record.event is Event.WRITING and net[record.key] > 0:
                net[record.key] -= 1
                yield record

    @contextmanager
    def _settling(self, outcome: Event, key: str) -> Iterator[None]:
        """Journal how a change ended. If the journal can't take that now, the next turn adds it."""
        try:
            yield
        except BeanproofError:
            with suppress(BeanproofError):
                self._reconcile()
            raise
        with suppress(JournalError):
            self._journal.append(outcome, key)

    def _reconcile(self) -> None:
        last = next(self._journal.newest_first(), None)
        if last is not None and last.event in _OUTCOMES:
            if_held, if_not = _OUTCOMES[last.event]
            self._journal.append(if_held if self._ledger.holds(_receipt(last)) else if_not, last.key)


def _receipt(record: Record) -> Receipt:
    return Receipt.from_json(record.details["receipt"])
