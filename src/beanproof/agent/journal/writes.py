"""Writing so that the ledger and the journal agree, wherever a crash falls.

The intent is journalled first, then the ledger is changed, then the outcome is journalled. All of it
happens under the ledger's lock, so only the journal's last change can have intents with no outcome.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from secrets import token_hex

from beanproof.agent.closing.listings import Listing
from beanproof.agent.journal.index import JournalError
from beanproof.agent.journal.stored import ALONE, Batch, Event, store
from beanproof.agent.journal.views import Views
from beanproof.agent.verdict import Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Severity
from beanproof.ledger.ledger import Change, Directive, Receipt, Refused
from beanproof.ledger.writing.locating import Span, bare
from beanproof.ledger.writing.steps import Item
from beanproof.records import Entry

# The outcome of each intent: if the ledger holds the entry, and if it does not.
_OUTCOMES = {
    Event.WRITING: (Event.WRITTEN, Event.NOT_WRITTEN),
    Event.UNDOING: (Event.NOT_UNDONE, Event.UNDONE),
}


class Writes(Views):
    """Changes a ledger and its journal together. Call the methods that write inside `turn`."""

    _batch = ALONE

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the lock, with the ledger as it now is and any interrupted write settled."""
        with self.ledger.lock():
            self.ledger.refresh()
            self.ledger.sweep()
            self.journal.follow_ledger()
            self._recover()
            yield

    @contextmanager
    def glance(self) -> Iterator[None]:
        """Take a turn for reading. Where there is no journal, or it can't be written, nothing is touched."""
        if all(os.access(path, os.W_OK) for path in (self.journal.path, self.journal.path.parent)):
            with self.turn():
                yield
        else:
            self.ledger.refresh()
            yield

    @contextmanager
    def batch(self, name: str, kind: str = "import") -> Iterator[str]:
        """Have all that happens inside be undone together, under the key that this yields."""
        outer, self._batch = self._batch, self._batch if self._batch.id else Batch(token_hex(8), name, kind)
        try:
            yield self._batch.id
        finally:
            self._batch = outer

    def keep_listing(self, listing: Listing) -> None:
        """Journal what a statement lists, unless that is the same as the last time."""
        if self.listings(listing.account)[-1:] != [listing]:
            self.journal.append(Event.LISTED, listing.account, listing=listing)

    def record(self, event: Event, verdict: Verdict) -> Verdict:
        """Journal a decision that leaves the ledger alone."""
        self.journal.append(event, verdict.key, verdict=store(verdict))
        return verdict

    def record_all(self, event: Event, verdicts: Sequence[Verdict], **more: bool) -> None:
        """Journal one decision for several notes."""
        for count, verdict in enumerate(verdicts, 1):
            details = {"verdict": store(verdict), **_batch_field(self._batch), **more}
            self.journal.append(event, verdict.key, flush=count == len(verdicts), **details)

    def write(self, verdict: Verdict, approved: bool) -> Verdict:
        """Write the verdict's entry. The answer says where, or why the ledger refused it."""
        return self._write_one(verdict, _item(verdict, verdict.draft.text), approved)

    def declare(self, verdict: Verdict, like: Entry, approved: bool = True) -> Verdict:
        """Write a draft that our own code made and that is no transaction, where an entry `like` would go."""
        return self._write_one(verdict, Directive(verdict.draft.text, like), approved)

    def write_statement(self, name: str, sure: Sequence[Verdict], unsure: Sequence[Verdict]) -> list[Verdict]:
        """Write a statement's sure rows in one step, and queue the others. Return what became of the sure.

        One that the ledger refuses after those before it is queued too.
        """
        with self.batch(name):
            answers = self.write_together(sure, approved=False)
            self.record_all(Event.QUEUED, [*unsure, *(one for one in answers if not one.written)])
        return answers

    def write_together(
        self,
        verdicts: Sequence[Verdict],
        approved: bool,
        directives: Sequence[tuple[Verdict, Directive]] = (),
    ) -> list[Verdict]:
        """Write entries in one step. One that the ledger refuses comes back unwritten, with the reasons."""
        left = [*((verdict, _item(verdict, verdict.entry or "")) for verdict in verdicts), *directives]
        answers: dict[str, Verdict] = {}
        while left:
            try:
                answers |= {verdict.key: verdict for verdict in self._write_all(left, approved)}
                break
            except Refused as refusal:
                verdict, _ = left.pop(refusal.index)
                doubts = (replace(finding, severity=Severity.REVIEW) for finding in refusal.findings)
                answers[verdict.key] = verdict.with_findings(*doubts)
        return [answers[verdict.key] for verdict in verdicts]

    @contextmanager
    def settling(self, outcome: Event, keys: Sequence[str]) -> Iterator[None]:
        """Journal how a change ended. If the journal can't take that now, the next turn adds it."""
        try:
            yield
        except BeanproofError:
            with suppress(BeanproofError):
                self._recover()
            raise
        with suppress(JournalError):
            self._conclude([(outcome, key) for key in keys])

    def _write_one(self, verdict: Verdict, item: Item, approved: bool) -> Verdict:
        try:
            return self._write_all([(verdict, item)], approved)[0]
        except Refused as refusal:
            return self.record(Event.REJECTED, replace(verdict, findings=tuple(refusal.findings)))

    def _write_all(self, pairs: Sequence[tuple[Verdict, Item]], approved: bool) -> list[Verdict]:
        announced: list[str] = []
        # Receipts come file by file, so each of several finds its verdict by its texts.
        unclaimed: dict[tuple[bytes, bytes], list[Verdict]] = {}
        for verdict, item in reversed(pairs):
            new, old = item if isinstance(item, str) else item.text, verdict.draft.replaces
            unclaimed.setdefault((bare(new), bare(old.text if old else "")), []).append(verdict)

        def announce(receipt: Receipt) -> None:
            texts = bare(receipt.text), bare(receipt.replaced)
            verdict = unclaimed[texts].pop() if len(pairs) > 1 else pairs[0][0]
            details = {
                "verdict": store(verdict),
                "approved": approved,
                "receipt": receipt,
                **_batch_field(self._batch),
            }
            self.journal.append(Event.WRITING, verdict.key, flush=False, **details)
            announced.append(verdict.key)

        with self.settling(Event.WRITTEN, announced):
            receipts = self.ledger.write_all([item for _, item in pairs], announce, self.journal.flush)
        return [self.placed(verdict, receipt) for (verdict, _), receipt in zip(pairs, receipts, strict=True)]

    def _conclude(self, outcomes: Sequence[tuple[Event, str]]) -> None:
        for count, (outcome, key) in enumerate(outcomes, 1):
            self.journal.append(outcome, key, flush=count == len(outcomes))

    def _recover(self) -> None:
        """Journal the outcome of each unfinished intent, by whether the ledger has its entry."""
        outcomes = []
        if intents := list(self.journal.state.unfinished.values()):
            places = self.ledger.locate(list(map(self.journal.receipt, intents)))
            for record, place in zip(intents, places, strict=True):
                if_held, if_not = _OUTCOMES[record.event]
                outcomes.append((if_held if isinstance(place, Span) else if_not, record.key))
        self._conclude(outcomes)


def _item(verdict: Verdict, text: str) -> str | Change:
    """Return what the ledger writes. A replacement stays as drafted, so an omitted amount stays out."""
    return Change(old, verdict.draft.text) if (old := verdict.draft.replaces) else text


def _batch_field(batch: Batch) -> dict[str, Batch]:
    return {"statement": batch} if batch.id else {}
