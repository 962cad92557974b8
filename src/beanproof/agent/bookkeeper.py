"""The Python API, which every front end uses."""

import datetime
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from beanproof.agent.admission import plain
from beanproof.agent.checking import check
from beanproof.agent.journal import Event, Journal
from beanproof.agent.opening import with_opens
from beanproof.agent.proposers import Builtin, Proposer, choose
from beanproof.agent.stages import judge, settle
from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.agent.writes import Writes
from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.ledger import Ledger
from beanproof.reading.note import Note

_DECLINED = Finding("declined", "You chose not to write this entry.")


class Bookkeeper:
    """Keeps one ledger. Use one for each thread; any number may share the ledger."""

    def __init__(self, ledger: Ledger, proposers: Sequence[Proposer], builtin: Builtin) -> None:
        self._ledger, self._proposers, self._builtin = ledger, proposers, builtin
        self._journal = Journal(ledger)
        self._writes = Writes(ledger, self._journal)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        models: Iterable[str | Proposer] = (),
        encoder: Path | None = None,
        progress: bool = False,
    ) -> Self:
        """Load a ledger.

        `models` are tried in order; the default is the built-in reader. `encoder` is a folder that holds
        the text encoder, and `progress` shows a bar if it has to be downloaded.
        """
        builtin = Builtin(encoder, progress)
        proposers = choose(models, builtin)
        return cls(Ledger.open(Path(path)), proposers, builtin)

    @property
    def problems(self) -> Sequence[Finding]:
        """The errors that the ledger has already. They block nothing."""
        return self._ledger.problems

    def propose(self, note: str | Note) -> Verdict:
        """Find and check an entry for a note. Nothing is written, not even to the journal."""
        if isinstance(note, str):
            note = Note(note, datetime.date.today())
        self._ledger.refresh()
        return settle(plain(note), self._proposers, self._ledger, self._builtin)

    def check(self, entry: str, note: str | Note = "") -> Verdict:
        """Judge Beancount text that anyone wrote, with the words that it should record or without them.

        Nothing is written, not even to the journal.
        """
        if isinstance(note, str):
            note = Note(note, datetime.date.today())
        self._ledger.refresh()
        return check(entry, plain(note), self._ledger, self._builtin)

    def add(self, note: str | Note) -> Verdict:
        """Propose, then commit."""
        return self.commit(self.propose(note))

    def commit(self, verdict: Verdict) -> Verdict:
        """Judge again as the ledger now is. Write an accept, queue a review, and journal a reject."""
        with self._writes.turn():
            verdict = self._judge(verdict)
            if verdict.decision is Decision.ACCEPT:
                return self._write(verdict, approved=False)
            event = Event.QUEUED if verdict.decision is Decision.REVIEW else Event.REJECTED
            return self._writes.record(event, verdict)

    def approve(self, verdict: Verdict) -> Verdict:
        """Write an entry that a person has seen with its doubts.

        It comes back unwritten if it is refused, or if there is now a doubt that they have not seen.
        """
        with self._writes.turn():
            fresh = self._judge(verdict)
            unseen = set(fresh.findings) - set(verdict.findings)
            if any(finding.severity is Severity.REVIEW for finding in unseen):
                return fresh
            if fresh.decision is Decision.REJECT or fresh.entry is None:
                return fresh
            return self._write(fresh, approved=True)

    def decline(self, verdict: Verdict) -> Verdict:
        """Journal a person's no, which also takes the note off the queue."""
        with self._writes.turn():
            return self._writes.record(
                Event.DECLINED, replace(verdict, findings=(*verdict.findings, _DECLINED))
            )

    def defer(self, verdict: Verdict) -> Verdict:
        """Put a note on the queue."""
        with self._writes.turn():
            return self._writes.record(Event.QUEUED, verdict)

    def pick(self, verdict: Verdict, index: int) -> Verdict:
        """Check the alternative that a person chose."""
        return self.revise(verdict, verdict.alternatives[index].text)

    def revise(self, verdict: Verdict, text: str) -> Verdict:
        """Check a person's own entry for the note. It may hold `open` lines."""
        self._ledger.refresh()
        draft = Draft(text, 1.0, PERSON)
        return self._judge(replace(verdict, draft=draft)) if text.strip() else verdict

    def open_accounts(self, verdict: Verdict) -> Verdict:
        """Check the entry again with an `open` line for each account in `verdict.unopened`."""
        return self.revise(verdict, with_opens(verdict.draft.text, verdict.unopened))

    def queue(self) -> list[Verdict]:
        """Return the notes that wait for review, oldest first, as they were judged then."""
        if not self._journal.path.exists():
            return []
        with self._writes.turn():
            return self._writes.queue()

    def last_write(self) -> Verdict | None:
        """Return what `undo` would take back."""
        if not self._journal.path.exists():
            return None
        with self._writes.turn():
            return self._writes.last()

    def undo(self, written: Verdict) -> tuple[Finding, ...]:
        """Remove a written entry. Findings mean that it was refused, and say why."""
        with self._writes.turn():
            return self._writes.undo(written.key)

    def _judge(self, verdict: Verdict) -> Verdict:
        return judge(verdict, self._ledger, self._builtin)

    def _write(self, verdict: Verdict, approved: bool) -> Verdict:
        before = self._ledger.books
        verdict = self._writes.write(verdict, approved)
        if verdict.written:
            self._builtin.learn(verdict.transactions, before, self._ledger.books)
        return verdict
