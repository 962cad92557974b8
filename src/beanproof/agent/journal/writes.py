"""Writing and undoing so that the ledger and the journal agree, wherever a crash falls.

The intent is journalled first, then the ledger is changed, then the outcome is journalled. All of it
happens under the ledger's lock, so only the journal's last change can have intents with no outcome.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from secrets import token_hex

from beanproof.agent.closing.listings import Listing
from beanproof.agent.journal.approvals import Written
from beanproof.agent.journal.file import Journal, JournalError
from beanproof.agent.journal.stored import Batch, Event, Record, store
from beanproof.agent.verdict import Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Code, Finding, Severity
from beanproof.ledger.balances import lineage
from beanproof.ledger.ledger import Change, Directive, Ledger, Receipt, Refused
from beanproof.ledger.writing.locating import Lost, bare
from beanproof.ledger.writing.steps import Item
from beanproof.notes import Note
from beanproof.records import Entry

# The outcome of each intent: if the ledger holds the entry, and if it does not.
_OUTCOMES = {
    Event.WRITING: (Event.WRITTEN, Event.NOT_WRITTEN),
    Event.UNDOING: (Event.NOT_UNDONE, Event.UNDONE),
}


class Writes:
    """A ledger with its journal. Whatever changes either is called inside `turn`."""

    def __init__(self, ledger: Ledger, journal: Journal) -> None:
        self._ledger, self._journal = ledger, journal
        self._batch: Batch | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the lock, with the ledger as it now is and any interrupted write settled."""
        with self._ledger.lock():
            self._ledger.refresh()
            self._ledger.sweep()
            self._reconcile()
            yield

    @contextmanager
    def batch(self, name: str) -> Iterator[None]:
        """Have the writes inside belong to the import of one statement, so that they are undone together."""
        self._batch = Batch(token_hex(8), name)
        try:
            yield
        finally:
            self._batch = None

    def keep_listing(self, listing: Listing) -> None:
        """Journal what a statement lists, unless that is the same as the last time."""
        if self.listings(listing.account)[-1:] != [listing]:
            self._journal.append(Event.LISTED, listing.account, listing=listing)

    def listings(self, account: str = "") -> list[Listing]:
        """Return what the statements of an account and those below it listed, or all; oldest first."""
        records = self._journal.state.listings
        return [record.listing for record in records if not account or account in lineage(record.key)]

    def record(self, event: Event, verdict: Verdict) -> Verdict:
        """Journal a decision that leaves the ledger alone."""
        self._journal.append(event, verdict.key, verdict=store(verdict))
        return verdict

    def write(self, verdict: Verdict, approved: bool) -> Verdict:
        """Write the verdict's entry. The answer says where, or why the ledger refused it."""
        return self._write(verdict, _item(verdict, verdict.draft.text), approved)

    def declare(self, verdict: Verdict, like: Entry, approved: bool = True) -> Verdict:
        """Write a draft that our own code made and that is no transaction, where an entry `like` would go."""
        return self._write(verdict, Directive(verdict.draft.text, like), approved)

    def _write(self, verdict: Verdict, item: Item, approved: bool) -> Verdict:
        def announce(receipt: Receipt) -> None:
            details = {"verdict": store(verdict), "approved": approved, "receipt": receipt}
            details |= {"statement": self._batch} if self._batch else {}
            self._journal.append(Event.WRITING, verdict.key, flush=True, **details)

        try:
            with self._settling(Event.WRITTEN, [verdict.key]):
                receipt = self._ledger.write(item, before=announce)
        except Refused as refusal:
            return self.record(Event.REJECTED, replace(verdict, findings=tuple(refusal.findings)))
        return self._placed(verdict, receipt)

    def write_statement(self, name: str, sure: Sequence[Verdict], unsure: Sequence[Verdict]) -> list[Verdict]:
        """Write a statement's sure rows in one step, and queue the others. Return what became of the sure.

        One that the ledger refuses after those before it is queued too.
        """
        mark = self._batch or Batch(token_hex(8), name)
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
        state = self._journal.state
        receipts = {r.key: r.receipt for r in reversed(state.standing.values()) if key in {r.key, r.batch.id}}
        queued = [record for record in state.waiting.values() if record.batch.id == key]
        if not receipts and not queued:
            return (Code.NOTHING_TO_UNDO.finding("That entry has been taken back already."),)
        for receipt, place in zip(receipts.values(), self._ledger.locate([*receipts.values()]), strict=True):
            if isinstance(place, Lost):
                heading = receipt.sought.strip().splitlines()[0]
                which = "That entry" if key in receipts else f"The imported entry {heading}"
                message = f"{which} was edited or removed after it was written, so the ledger is left alone."
                return (Code.EDITED_SINCE.finding(message),)
        if receipts:
            with self._settling(Event.UNDONE, list(receipts)):
                for own, receipt in receipts.items():
                    self._journal.append(Event.UNDOING, own, flush=False, receipt=receipt)
                self._journal.flush()
                self._ledger.remove(*receipts.values())
        for record in queued:
            self._journal.append(Event.DECLINED, record.key, verdict=store(record.verdict), withdrawn=True)
        return ()

    def last(self) -> Verdict | None:
        """Return the latest write that was not taken back. An import is one write, with its queued rows."""
        state = self._journal.state
        for record in reversed(state.records):
            stands, waits = (record is found.get(record.key) for found in (state.standing, state.waiting))
            if record.batch.id and (stands or waits):
                return self._whole_import(record)
            if stands:
                return self._placed(record.verdict, record.receipt)
        return None

    def declined(self) -> list[Note]:
        """Return the notes to which a person said no. Undoing an import is no such answer."""
        return [record.verdict.note for record in reversed(self._journal.state.declined.values())]

    def written(self, only_approved: bool = False) -> list[Written]:
        """Return the writes that stand, oldest first. It only reads, so it needs no turn."""
        state = self._journal.state
        return [
            Written(self._placed(record.verdict, record.receipt), approved)
            for key, record in state.standing.items()
            if (approved := record.approved or key in state.confirmed) or not only_approved
        ]

    def approved(self) -> list[Written]:
        """Return those of the writes that a person saw."""
        return self.written(only_approved=True)

    def stands(self, key: str) -> bool:
        """Whether an entry was written under a key, and not taken back."""
        return key in self._journal.state.standing

    def queue(self) -> list[Verdict]:
        """Return the notes that wait for a person, oldest first."""
        return [record.verdict for record in self._journal.state.waiting.values()]

    def _write_all(self, verdicts: Sequence[Verdict], mark: Batch) -> dict[str, Verdict]:
        announced: list[str] = []
        # Receipts come file by file, so each finds its verdict by its entry.
        items = [_item(verdict, verdict.entry or "") for verdict in verdicts]
        unclaimed: dict[tuple[bytes, bytes], list[Verdict]] = {}
        for verdict, item in reversed(list(zip(verdicts, items, strict=True))):
            new, old = (item.text, item.old.text) if isinstance(item, Change) else (item, "")
            unclaimed.setdefault((bare(new), bare(old)), []).append(verdict)

        def announce(receipt: Receipt) -> None:
            verdict = unclaimed[bare(receipt.text), bare(receipt.replaced)].pop()
            details = {"verdict": store(verdict), "approved": False, "receipt": receipt}
            self._journal.append(Event.WRITING, verdict.key, flush=False, statement=mark, **details)
            announced.append(verdict.key)

        with self._settling(Event.WRITTEN, announced):
            receipts = self._ledger.write_all(items, before=announce, ready=self._journal.flush)
        return {v.key: self._placed(v, receipt) for v, receipt in zip(verdicts, receipts, strict=True)}

    def _whole_import(self, record: Record) -> Verdict:
        state, batch = self._journal.state, record.batch
        written = [other.receipt for other in state.standing.values() if other.batch == batch]
        counts = f"{len(written):,} written, {sum(r.batch == batch for r in state.waiting.values()):,} queued"
        text = "\n".join(
            [*(receipt.text for receipt in written), f"; The import of {batch.name}: {counts}.\n"]
        )
        note = Note(batch.name, record.verdict.note.today)
        whole = Verdict(note, Draft(), text, key=batch.id, file=str(self._journal.path))
        return self._placed(whole, written[0]) if written else whole

    def _placed(self, verdict: Verdict, receipt: Receipt) -> Verdict:
        return replace(verdict, file=str(self._ledger.path.parent / receipt.file), line=receipt.line)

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
            self._journal.append(outcome, key, flush=count == len(outcomes))

    def _reconcile(self) -> None:
        outcomes = []
        for record in self._journal.state.unfinished.values():
            if_held, if_not = _OUTCOMES[record.event]
            outcomes.append((if_held if self._ledger.holds(record.receipt) else if_not, record.key))
        self._conclude(outcomes)


def _item(verdict: Verdict, text: str) -> str | Change:
    """A replacement is written as it was drafted, so that an amount that its owner left out stays out."""
    return Change(old, verdict.draft.text) if (old := verdict.draft.replaces) else text
