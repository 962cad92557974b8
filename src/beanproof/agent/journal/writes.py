"""Writing and undoing so that the ledger and the journal agree, wherever a crash falls.

The intent is journalled first, then the ledger is changed, then the outcome is journalled. All of it
happens under the ledger's lock, so only the journal's last change can have intents with no outcome.
A change of many entries has all its intents, then all its outcomes. Each record but its first and its
last is marked `amid`, which tells a reader going backwards that the change is unfinished.
"""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from secrets import token_hex

from beanproof.agent.journal.approvals import Written
from beanproof.agent.journal.file import Event, Journal, JournalError, Record
from beanproof.agent.journal.runs import joined, runs
from beanproof.agent.journal.stored import restore, store
from beanproof.agent.verdict import Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Code, Finding, Severity
from beanproof.ledger.ledger import Ledger, Receipt, Refused
from beanproof.notes import Note

# The outcome of each intent: if the ledger holds the entry, and if it does not.
_OUTCOMES = {
    Event.WRITING: (Event.WRITTEN, Event.NOT_WRITTEN),
    Event.UNDOING: (Event.NOT_UNDONE, Event.UNDONE),
}


class Writes:
    """A ledger with its journal. Whatever changes either is called inside `turn`."""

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
            self._journal.append(Event.WRITING, verdict.key, flush=True, **details)

        try:
            with self._settling(Event.WRITTEN, [verdict.key]):
                receipt = self._ledger.write(verdict.draft.text, before=announce)
        except Refused as refusal:
            return self.record(Event.REJECTED, replace(verdict, findings=tuple(refusal.findings)))
        return self._placed(verdict, receipt)

    def write_statement(self, name: str, sure: Sequence[Verdict], unsure: Sequence[Verdict]) -> list[Verdict]:
        """Write a statement's sure rows in one step, and queue the others. Return what became of the sure.

        One that the ledger refuses after those before it is queued too.
        """
        mark = {"id": token_hex(8), "name": name}
        answers: dict[str, Verdict] = {}
        left, refused = list(sure), []
        while left and not answers:
            try:
                answers = self._write_all(left, mark)
            except Refused as refusal:
                verdict = left.pop(refusal.index)
                doubts = (replace(finding, severity=Severity.REVIEW) for finding in refusal.findings)
                refused.append(replace(verdict, findings=(*verdict.findings, *doubts)))
        waiting = [*unsure, *refused]
        for count, verdict in enumerate(waiting, 1):
            is_last = count == len(waiting)
            self._journal.append(
                Event.QUEUED, verdict.key, flush=is_last, verdict=store(verdict), statement=mark
            )
        answers |= {verdict.key: verdict for verdict in refused}
        return [answers[verdict.key] for verdict in sure]

    def undo(self, key: str) -> tuple[Finding, ...]:
        """Take back the entry or the import that has a key, or return the reasons why not."""
        receipts = {r.key: _receipt(r) for r in self._standing() if key in {r.key, _statement(r)}}
        queued = self._queued_by(key)
        if not receipts and not queued:
            return (Code.NOTHING_TO_UNDO.finding("That entry has been taken back already."),)
        found = []
        for run, held in runs(receipts, self._ledger.holds):
            if not held:
                heading = run[0][1].text.splitlines()[0]
                which = "That entry" if key in receipts else f"The imported entry {heading}"
                message = f"{which} was edited or removed after it was written, so the ledger is left alone."
                return (Code.EDITED_SINCE.finding(message),)
            found.append(run)
        if found:
            with self._settling(Event.UNDONE, list(receipts)):
                for at, (own, receipt) in enumerate(receipts.items()):
                    self._journal.append(
                        Event.UNDOING, own, flush=False, receipt=receipt.to_json(), **_amid(at > 0)
                    )
                self._journal.flush()
                self._ledger.remove(*map(joined, found))
        for verdict in queued:
            self._journal.append(Event.DECLINED, verdict.key, verdict=store(verdict), withdrawn=True)
        return ()

    def last(self) -> Verdict | None:
        """Return the latest write that was not taken back. An import is one write, with its queued rows."""
        latest, settled = next(self._standing(), None), set()
        for record in self._journal.newest_first():
            waits = record.event is Event.QUEUED and record.key not in settled
            if _statement(record) and (waits or record == latest):
                return self._whole_import(record)
            if record == latest:
                return self._placed(restore(record.key, record.details["verdict"]), _receipt(record))
            if record.event in {Event.WRITTEN, Event.DECLINED}:
                settled.add(record.key)
        return None

    def declined(self) -> list[Note]:
        """Return the notes to which a person said no. Undoing an import is no such answer."""
        return [
            restore(record.key, record.details["verdict"]).note
            for record in self._journal.newest_first()
            if record.event is Event.DECLINED and not record.details.get("withdrawn")
        ]

    def written(self, keys: Container[str] | None = None) -> list[Written]:
        """Return the writes that stand, or some keys', oldest first. It only reads, so it needs no turn."""
        confirmed = {r.key for r in self._journal.newest_first(keys) if r.event is Event.CONFIRMED}
        return [
            Written(
                self._placed(restore(record.key, record.details["verdict"]), _receipt(record)),
                record.details["approved"] or record.key in confirmed,
            )
            for record in self._standing(keys)
        ][::-1]

    def approved(self) -> list[Written]:
        """Return those of the writes that a person saw. Every start asks, however many were imported."""
        keys = self._journal.seen_by_a_person()
        return [written for written in self.written(keys) if written.approved] if keys else []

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

    def _write_all(self, verdicts: Sequence[Verdict], mark: Mapping[str, str]) -> dict[str, Verdict]:
        announced: list[str] = []
        # Receipts come file by file, so each finds its verdict by its entry.
        unclaimed: dict[str, list[Verdict]] = {}
        for verdict in reversed(verdicts):
            unclaimed.setdefault("".join((verdict.entry or "").split()), []).append(verdict)

        def announce(receipt: Receipt) -> None:
            verdict = unclaimed["".join(receipt.text.split())].pop()
            details = {"verdict": store(verdict), "approved": False, "receipt": receipt.to_json()}
            self._journal.append(
                Event.WRITING, verdict.key, flush=False, statement=mark, **details, **_amid(bool(announced))
            )
            announced.append(verdict.key)

        texts = [verdict.entry or "" for verdict in verdicts]
        with self._settling(Event.WRITTEN, announced):
            receipts = self._ledger.write_all(texts, before=announce, ready=self._journal.flush)
        return {v.key: self._placed(v, receipt) for v, receipt in zip(verdicts, receipts, strict=True)}

    def _queued_by(self, statement: str) -> list[Verdict]:
        keys = {record.key for record in self._journal.newest_first() if _statement(record) == statement}
        return [verdict for verdict in self.queue() if verdict.key in keys] if keys else []

    def _whole_import(self, record: Record) -> Verdict:
        key, name = _statement(record), record.details["statement"]["name"]
        written = [_receipt(other) for other in self._standing() if _statement(other) == key][::-1]
        counts = f"{len(written):,} written, {len(self._queued_by(key)):,} queued"
        text = "\n".join([*(receipt.text for receipt in written), f"; The import of {name}: {counts}.\n"])
        today = restore(key, record.details["verdict"]).note.today
        whole = Verdict(Note(name, today), Draft(), text, key=key, file=str(self._journal.path))
        return self._placed(whole, written[0]) if written else whole

    def _placed(self, verdict: Verdict, receipt: Receipt) -> Verdict:
        return replace(verdict, file=str(self._ledger.path.parent / receipt.file), line=receipt.line)

    def _standing(self, keys: Container[str] | None = None) -> Iterator[Record]:
        """Yield the intents of the writes that happened and were not undone, newest first."""
        # Read backwards, each `undone` cancels the `written` of its key that comes next.
        net: Counter[str] = Counter()
        for record in self._journal.newest_first(keys):
            net[record.key] += (record.event is Event.WRITTEN) - (record.event is Event.UNDONE)
            if record.event is Event.WRITING and net[record.key] > 0:
                net[record.key] -= 1
                yield record

    @contextmanager
    def _settling(self, outcome: Event, keys: Sequence[str]) -> Iterator[None]:
        """Journal how a change ended. If the journal can't take that now, the next turn adds it."""
        try:
            yield
        except BeanproofError:
            with suppress(BeanproofError):
                self._reconcile()
            raise
        with suppress(JournalError):
            self._conclude([(outcome, key) for key in keys])

    def _conclude(self, outcomes: Sequence[tuple[Event, str]]) -> None:
        for count, (outcome, key) in enumerate(outcomes, 1):
            # The last record says that all are there, so the others reach the disk before it.
            self._journal.append(
                outcome, key, flush=count >= len(outcomes) - 1, **_amid(count < len(outcomes))
            )

    def _reconcile(self) -> None:
        outcomes, concluded = [], set()
        for record in self._journal.newest_first():
            if record.event in _OUTCOMES and record.key not in concluded:
                if_held, if_not = _OUTCOMES[record.event]
                outcomes.append((if_held if self._ledger.holds(_receipt(record)) else if_not, record.key))
            concluded.add(record.key)
            if not record.details.get("amid"):
                break
        self._conclude(outcomes[::-1])


def _amid(is_amid: bool) -> dict[str, bool]:
    return {"amid": True} if is_amid else {}


def _statement(record: Record) -> str:
    """The id of the import that made a record, if one did."""
    return str(record.details.get("statement", {}).get("id", ""))


def _receipt(record: Record) -> Receipt:
    return Receipt.from_json(record.details["receipt"])
