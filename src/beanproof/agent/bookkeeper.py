"""The Python API, which every front end uses."""

import datetime
import os
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from beanproof.agent import submissions
from beanproof.agent.admission import objections, plain
from beanproof.agent.committing import DECLINED, Committer
from beanproof.agent.journal.approvals import is_drawn, is_intact
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.log import Logged, keys_like, log, logged
from beanproof.agent.journal.stored import Event
from beanproof.agent.journal.undoing import Undoing
from beanproof.agent.journal.writes import Writes
from beanproof.agent.lookup import complete_account, named_account, search_accounts
from beanproof.agent.new_accounts import with_opens
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.proposers import AnyProposer, Builtin, LanguageModel, Proposer, choose
from beanproof.agent.rebooking import changeable, differing_account, rebooked_text, renamed_text
from beanproof.agent.review.amending import find_booked
from beanproof.agent.review.review import Review
from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Code, Finding
from beanproof.history.precedents import Precedent
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.name_vectors import RememberingEncoder
from beanproof.records import Account

if TYPE_CHECKING:
    from beanproof.agent.closing.closing import Closing
    from beanproof.agent.importing import Importer
    from beanproof.guard.audit import Anomaly

_MOST_REMEMBERED = 2000
"""So many of the latest approvals count as corrections. Older ones are precedents like any entry."""
_FOUND_WRONG = Code.FOUND_WRONG.finding("You found this entry wrong in a spot check.")


class Bookkeeper:
    """Keeps one ledger. Use one for each thread; any number may share the ledger."""

    def __init__(
        self,
        ledger: Ledger,
        proposers: Sequence[AnyProposer] = (Builtin(),),
        encoder: Callable[[], Encoder] = RememberingEncoder.load,
    ) -> None:
        self._ledger, self._journal = ledger, Journal(ledger)
        self._writes = Writes(ledger, self._journal)
        approved = partial(self._writes.approved, _MOST_REMEMBERED)
        self._pipeline = Pipeline(ledger, proposers, None, encoder, approved)
        self._undoing = Undoing(self._writes)
        self._committer = Committer(self._pipeline, self._writes)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        models: Iterable[str | Proposer | LanguageModel] = (),
        base_url: str | None = None,
        encoder: Path | None = None,
        progress: bool = False,
    ) -> Self:
        """Load a ledger.

        `models` are tried in order; the default is the user's configured ones, or else the built-in reader.
        `base_url` points their servers elsewhere. `encoder` is a folder that holds the text encoder,
        and `progress` shows a bar if it has to be downloaded.
        """
        proposers = choose(models, base_url)
        return cls(Ledger.open(Path(path)), proposers, partial(RememberingEncoder.load, encoder, progress))

    @cached_property
    def importer(self) -> "Importer":
        """Plans and commits the import of a statement."""
        from beanproof.agent.importing import Importer

        return Importer(self._pipeline, self._writes)

    @cached_property
    def closing(self) -> "Closing":
        """Reconciles accounts with the bank, and tells what is left to do."""
        from beanproof.agent.closing.closing import Closing

        return Closing(self._pipeline, self._writes, self.importer, self.queue)

    @property
    def problems(self) -> Sequence[Finding]:
        """The errors that the ledger has already. One that hides entries sends every entry to review."""
        return self._ledger.problems

    def accounts(self, query: str = "") -> list[Account]:
        """Return every account by name, or those that fit a query, best first."""
        self._ledger.refresh()
        books = self._ledger.books
        if not query.strip():
            return [books.accounts[name] for name in sorted(books.accounts)]
        return search_accounts(query, self._pipeline.reader, datetime.date.today())

    def complete_account(self, typed: str) -> list[str]:
        """Return the accounts that a few letters may stand for, best first. A new name stands as it is."""
        return complete_account(typed, self._ledger.books)

    def precedents(self, note: Note) -> list[Precedent]:
        """Return the ways in which words like a note's have been booked, best first."""
        self._ledger.refresh()
        return self._pipeline.reader.precedents.like(note.text, note.today)

    def propose(self, note: str | Note) -> Verdict:
        """Find and check an entry for a note. Nothing is written, not even to the journal."""
        self._ledger.refresh()
        return self._pipeline.propose(_as_note(note))

    def check(self, entry: str, note: str | Note = "") -> Verdict:
        """Judge Beancount text that anyone wrote, with the words that it should record or without them.

        Nothing is written, not even to the journal.
        """
        self._ledger.refresh()
        return self._pipeline.check(entry, _as_note(note))

    def consider(self, entry: str, note: Note) -> Verdict:
        """Judge an outside assistant's entry for a note, with the evidence for it. Nothing is written."""
        self._ledger.refresh()
        note = plain(note)
        refusals = tuple(objections(note, self._ledger.books))
        # An empty draft means that nobody found an entry; a blank one is compiled, and refused.
        draft = Draft("" if refusals else entry or "\n", author=submissions.ASSISTANT, doubts=refusals)
        verdict = self._committer.judge(Verdict(note, draft))
        if verdict.decision is not Decision.ACCEPT:
            return verdict
        return submissions.backed(verdict, self._pipeline.recall(note) or self._pipeline.ask(Builtin(), note))

    def submit(self, entry: str, note: Note, *, write: bool = False, replaces: str = "") -> Verdict:
        """Queue an outside assistant's entry unless it is refused. With `write`, an accept is written.

        `replaces` is the key of an earlier submission, which then leaves the queue.
        """
        with self._writes.turn():
            verdict, queue = self.consider(entry, note), self._writes.queue()
            earlier = [v for v in queue if (v.key, v.draft.author) == (replaces, submissions.ASSISTANT)]
            if replaces and not earlier:
                verdict = verdict.with_findings(submissions.NOT_ITS_OWN)
            if verdict.decision is Decision.REJECT:
                return self._writes.record(Event.REJECTED, verdict)
            if waiting := submissions.repeated(verdict, queue):
                return waiting
            if verdict.decision is Decision.ACCEPT and not write:
                verdict = submissions.doubted(verdict, submissions.HELD)
            # The same words with another entry are another submission.
            verdict = self.commit(verdict, besides={waiting.key for waiting in queue})
            if earlier and verdict.decision is not Decision.REJECT:
                self._writes.record_all(Event.DECLINED, earlier, withdrawn=True)
            return verdict

    def audit(
        self, since: datetime.date | None = None, today: datetime.date | None = None
    ) -> "list[Anomaly]":
        """Score each booked entry from `since` on against all the others, oddest first."""
        from beanproof.guard.audit import audit

        self._ledger.refresh()
        return audit(self._ledger.books, today or datetime.date.today(), since)

    def add(self, note: str | Note, besides: Container[str] = ()) -> Verdict:
        """Propose, then commit."""
        return self.commit(self.propose(note), besides)

    def commit(self, verdict: Verdict, besides: Container[str] = ()) -> Verdict:
        """Judge again as the ledger now is. Write an accept, queue a review, and journal a reject.

        A note that waits already is not queued again. A batch that may hold the same note twice passes the
        keys of its earlier answers as `besides`.
        """
        with self._writes.turn():
            return self._committer.commit(verdict, besides)

    def approve(self, verdict: Verdict) -> Verdict:
        """Write an entry that a person has seen with its doubts.

        It comes back unwritten if it is refused, or if there is now a doubt that they have not seen.
        """
        with self._writes.turn():
            fresh, is_covered = self._committer.second_look(verdict)
            return self._committer.write(fresh, approved=True) if is_covered else fresh

    def decline(self, verdict: Verdict) -> Verdict:
        """Journal a person's no, which also takes the note off the queue."""
        with self._writes.turn():
            return self._writes.record(Event.DECLINED, verdict.with_findings(DECLINED))

    def defer(self, verdict: Verdict) -> Verdict:
        """Put a note on the queue."""
        with self._writes.turn():
            return self._writes.record(Event.QUEUED, verdict)

    def pick(self, verdict: Verdict, index: int) -> Verdict:
        """Check the alternative that a person chose."""
        self._ledger.refresh()
        chosen = verdict.alternatives[index]
        draft = replace(verdict.draft, replaces=chosen.replaces)
        return self._committer.own(replace(verdict, draft=draft), chosen.text)

    def revise(self, verdict: Verdict, text: str) -> Verdict:
        """Check a person's own entry for the note. It may hold `open` lines. An unchanged text is no edit."""
        if not text.strip() or text.split() == (verdict.entry or "").split():
            return verdict
        self._ledger.refresh()
        return self._committer.own(verdict, text)

    def changeable(self, verdict: Verdict) -> list[str]:
        """Return the accounts that `rebook` can replace in an entry. What it was for comes first."""
        return changeable(verdict, self._ledger.books)

    def differing_account(self, verdict: Verdict, index: int) -> str:
        """Return an alternative's account if nothing else is different, so that it can be shown in short."""
        return differing_account(verdict, verdict.alternatives[index], self._ledger.books)

    def rebook(self, verdict: Verdict, account: str, old: str = "") -> Verdict:
        """Check the entry with another account in place of `old`, by default the first that is `changeable`.

        A narration that came from the old account follows. A name's last part will do if only one has it.
        """
        books = self._ledger.books
        account, old = (
            name if ":" in name or not name else named_account(name, books) for name in (account, old)
        )
        return self.revise(verdict, rebooked_text(verdict, account, old, books))

    def rename(self, verdict: Verdict, payee: str) -> Verdict:
        """Check the entry with another payee."""
        return self.revise(verdict, renamed_text(verdict, payee))

    def open_accounts(self, verdict: Verdict) -> Verdict:
        """Check the entry again with an `open` line for each account in `verdict.unopened`.

        It is dated so that the bank rows on the queue can use the account too.
        """
        days = [waiting.note.row.date for waiting in self._writes.queue() if waiting.note.row]
        return self.revise(verdict, with_opens(verdict.draft.text, verdict.unopened, days))

    def queue(self) -> list[Verdict]:
        """Return the notes that wait for review, oldest first, as they were judged then."""
        with self._writes.glance():
            return self._writes.queue()

    def reconsider(self, verdict: Verdict) -> Verdict:
        """Judge a queued note as the ledger now is, with any correction made since. Nothing is written."""
        self._ledger.refresh()
        return self._committer.reconsider(verdict)

    def review(self) -> Review:
        """Begin a review of the queue, grouped by payee."""
        return Review(self._committer, self._undoing)

    def booked(self, query: str = "", most: int = 20) -> list[Verdict]:
        """Return the latest booked entries with some words, at `FILE:LINE`, or under an id from the log.

        Change one with `rebook` or `revise` and then `approve` it, or `remove` it.
        """
        with self._writes.glance():
            return find_booked(query, self._writes, most)

    def remove(self, booked: Verdict) -> Verdict:
        """Take one of `booked` out of the ledger, so that `undo` restores it. Unwritten, it says why not."""
        if not booked.draft.replaces:
            raise BeanproofError("Only an entry from `booked` can be removed.")
        draft = Draft("", 1.0, PERSON, replaces=booked.draft.replaces)
        removal = Verdict(Note("", booked.note.today), draft, key=booked.key)
        with self._writes.turn():
            return self._committer.write(removal, approved=True)

    def approved(self) -> list[Verdict]:
        """Return the entries that a person approved or confirmed and the ledger still has, oldest first."""
        return self._intact(approved=True)

    def spot_checks(self, share: float) -> list[Verdict]:
        """Draw a share of the entries that were written unseen, less those that were checked already."""
        return (
            [verdict for verdict in self._intact(approved=False) if is_drawn(verdict, share)] if share else []
        )

    def confirm(self, written: Verdict) -> Verdict:
        """Journal that a person found a written entry right."""
        with self._writes.turn():
            return self._writes.record(Event.CONFIRMED, written)

    def reopen(self, written: Verdict) -> tuple[Finding, ...]:
        """Take a written entry back, and queue its note. Findings mean that it was refused, and say why."""
        with self._writes.turn():
            return self._undoing.undo(written.key, _FOUND_WRONG)

    def log(self, most: int | None = 20, words: str = "") -> list[Logged]:
        """Return what was written or rejected, newest first. With `words`, only what has all of them."""
        with self._writes.glance():
            return log(self._writes, most, words)

    def settled(self, key: str) -> Logged | None:
        """Return the write or the no that a verdict's key came to, so that a retry need not repeat it."""
        with self._writes.glance():
            return logged(key, self._writes)

    def last_write(self) -> Verdict | None:
        """Return what `undo` would take back."""
        with self._writes.glance():
            return self._undoing.last()

    def find_write(self, key: str) -> Verdict | None:
        """Return what `undo` would take back under a key from the log, or under the start of one."""
        with self._writes.glance():
            if len(keys := keys_like(key, self._journal.state)) != 1:
                count = "More than one" if keys else "No"
                raise BeanproofError(f"{count} id in the log begins with {key[:40]!r}.")
            return self._undoing.find(keys[0])

    def undo(self, written: Verdict) -> tuple[Finding, ...]:
        """Take back a write, a whole import or a rejection. Findings say why that was refused."""
        with self._writes.turn():
            return self._undoing.undo(written.key)

    def _intact(self, approved: bool) -> list[Verdict]:
        self._ledger.refresh()
        verdicts = (written.verdict for written in self._writes.written() if written.approved == approved)
        return [verdict for verdict in verdicts if is_intact(verdict, self._ledger.books)]


def _as_note(note: str | Note) -> Note:
    return Note(note, datetime.date.today()) if isinstance(note, str) else note
