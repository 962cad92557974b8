"""A Beancount ledger that entries can be tried on, written to and taken back from."""

import datetime
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from contextvars import ContextVar
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from beanproof.findings import Finding
from beanproof.ledger.balances import Assertion
from beanproof.ledger.cache import keep, load
from beanproof.ledger.compiler import compile_sources
from beanproof.ledger.failures import Edited, LedgerError, Refused
from beanproof.ledger.register import UNUSED, balance
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.sources import Source, Sources
from beanproof.ledger.trial.candidate import Trial
from beanproof.ledger.writing.batches import suspects
from beanproof.ledger.writing.editing import Edit, edited
from beanproof.ledger.writing.locating import Locator, Lost, Span
from beanproof.ledger.writing.receipt import Receipt
from beanproof.ledger.writing.steps import Change, Directive, Item, prepare
from beanproof.ledger.writing.storage import Replacement, locked, sweep
from beanproof.records import Books, Entry, Excerpt, Lot

__all__ = ["Change", "Directive", "Ledger", "LedgerError", "Lot", "Receipt", "Refused", "Trial"]

T = TypeVar("T")
U = TypeVar("U")
Each = Callable[[Callable[[T], U], Sequence[T]], Iterable[U]]
"""`map`, or something like it that shows progress."""
Announce = Callable[[Receipt], None]

_IN_MEMORY = "<ledger>"
_PRESUMED: ContextVar[list[str] | None] = ContextVar("presumed", default=None)
_TRIES = 3


class Ledger:
    """One ledger with its included files. Threads may share it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.path = Path(snapshot.sources.main)

    @classmethod
    def open(cls, path: Path) -> "Ledger":
        """Load a ledger as Beancount does, with its includes and plugins."""
        return cls(load(os.path.normpath(Path(path).absolute())))

    @classmethod
    def from_text(cls, text: str) -> "Ledger":
        """A ledger in memory, which can't be written. Its plugins run, so `text` must be trusted."""
        source = Source(text.removeprefix("\ufeff").encode())
        return cls(Snapshot.of(compile_sources(Sources(_IN_MEMORY, {_IN_MEMORY: source}))))

    @property
    def books(self) -> Books:
        """The chart and the history. It is a new object after each write or reload."""
        return self._snapshot.books

    @property
    def problems(self) -> Sequence[Finding]:
        """The errors that the ledger has already. See `incomplete` for those that matter to a write."""
        return self._snapshot.problems

    @property
    def incomplete(self) -> Finding | None:
        """Why entries may be missing from the books. While there is a reason, nothing is written unseen."""
        return self._snapshot.incomplete

    @property
    def state_folder(self) -> Path:
        """The `.beanproof` folder, beside the real file so that every link to it shares one lock."""
        return self.path.resolve().parent / ".beanproof"

    @property
    def files(self) -> list[Path]:
        """The main file and those that it includes."""
        return [Path(file) for file in self._snapshot.sources.files]

    def is_stale(self) -> bool:
        """Whether an included file, or what a glob matches, has changed since the load."""
        return str(self.path) != _IN_MEMORY and self._snapshot.sources.differ_from_disk()

    def refresh(self) -> None:
        """Load the ledger again if it is stale."""
        self._current()

    def balance(self, account: str, day: datetime.date) -> Mapping[str, Decimal]:
        """What an account and those below it hold at the end of `day`, by currency, without zeros."""
        return balance(self._snapshot.outline.registers, account, day)

    def knows_balance(self, account: str) -> bool:
        """Whether an opening balance, a pad or an assertion ties the account to the real one."""
        return account in self._snapshot.anchored

    def assertions(self, account: str, currency: str) -> list[Assertion]:
        """The account's own `balance` lines in a currency, in date order."""
        every = self._snapshot.outline.assertions
        return [one for one in every if (one.account, one.currency) == (account, currency)]

    def lots(self, account: str, day: datetime.date) -> tuple[Lot, ...]:
        """The lots that the account itself holds at the end of `day`."""
        return self._snapshot.outline.registers.get(account, UNUSED).lots(day)

    def excerpts(self, entries: Iterable[Entry]) -> list[Excerpt]:
        """Return entries of the present `books` as they stand in their files."""
        locator = Locator(self._snapshot.sources)
        spans = (locator.directive(entry.file, entry.line) for entry in entries)
        return [Excerpt(locator.text(span).replace("\r\n", "\n"), span.file, span.line) for span in spans]

    def attempt(self, text: str, replaces: Excerpt | None = None) -> Trial:
        """Try untrusted text where it would be written, or in a booked entry's place. No file is touched."""
        if replaces:
            return self._snapshot.try_instead(text, replaces)
        if (presumed := _PRESUMED.get()) is not None and (trial := self._snapshot.presume(text)):
            presumed.append(text)
            return trial
        return self._snapshot.rehearse(text).trial

    def assume(self, text: str) -> tuple[Entry, ...]:
        """Add a text to a ledger that is only in memory, and return its entries; none if it is refused."""
        rehearsal = self._snapshot.rehearse(text)
        if not (rehearsal.trial.passes and rehearsal.outcome):
            return ()
        self._snapshot = rehearsal.outcome()
        return rehearsal.trial.entries

    def with_few_loads(self, work: Callable[[T], U], jobs: Sequence[T], each: Each[T, U] = map) -> list[U]:
        """Do jobs that `attempt` entries which are to be written together, with one load for all.

        The attempts presume that no plugin or pad objects. A job is done again if the load shows otherwise.
        """
        attempted: list[list[str]] = []

        def presuming(job: T) -> U:
            attempted.append([])
            token = _PRESUMED.set(attempted[-1])
            try:
                return work(job)
            finally:
                _PRESUMED.reset(token)

        results = list(each(presuming, jobs))
        doubted = set(suspects(self._snapshot, [text for own in attempted for text in dict.fromkeys(own)]))
        return [
            result if doubted.isdisjoint(own) else work(job)
            for job, result, own in zip(jobs, results, attempted, strict=True)
        ]

    def lock(self, patience: float = 60) -> AbstractContextManager[None]:
        """Keep other writers out, waiting up to `patience` seconds for them. It is re-entrant."""
        if str(self.path) == _IN_MEMORY:
            raise LedgerError("A ledger that was made from text has no file to write to.")
        return locked(self.state_folder, patience)

    def write(self, item: Item, before: Announce | None = None) -> Receipt:
        """Try an item against the ledger as it is now, and write it; raises `Refused` if it does not pass."""
        return self.write_all([item], before)[0]

    def write_all(
        self, items: Iterable[Item], before: Announce | None = None, ready: Callable[[], None] | None = None
    ) -> list[Receipt]:
        """Write several items in one atomic step for each file: first the changes, with one load for all.

        Each text is tried after those before it. If an item is refused, none is written. `before` gets each
        receipt just ahead of its file's step, and `ready` is called once it has had all of that file's.
        """
        items = list(items)
        with self.lock():
            for _ in range(_TRIES):
                old = self._current()
                new, receipts = prepare(old, items)
                if self._store(old, new, receipts, before, ready):
                    return receipts
        raise Edited(self.path)

    def locate(self, receipts: Sequence[Receipt]) -> list[Span | Lost]:
        """Return where each receipt's text now stands, or why it doesn't. Give the latest first."""
        return self._spans(self._current(), receipts)

    def holds(self, receipt: Receipt) -> bool:
        """Whether a write stands in the ledger on disk, as it was made but for white space."""
        return isinstance(self.locate([receipt])[0], Span)

    def remove(self, *receipts: Receipt) -> None:
        """Take writes back, unless one was edited or the rest of the ledger now needs it. Then none is."""
        with self.lock():
            old, edits = self._current(), []
            for receipt, span in zip(receipts, self._spans(old, receipts), strict=True):
                if isinstance(span, Lost):
                    where = f"{receipt.file}:{receipt.line}"
                    raise LedgerError(
                        f"Nothing was undone: the entry at {where} was edited or removed since."
                    )
                edits.append(Edit(span, receipt.replaced, receipt.lead, receipt.trail))
            try:
                new = edited(old, edits)
            except Refused as refusal:
                raise LedgerError(f"Nothing was undone, because {refusal.findings[0].message}") from None
            if not self._store(old, new, [], None):
                raise Edited(self.path)

    def sweep(self) -> None:
        """Delete the drafts that killed writers left beside the files. The caller holds the lock."""
        sweep(self.files, self.state_folder)

    def _current(self) -> Snapshot:
        if self.is_stale():
            self._snapshot = load(str(self.path))
        return self._snapshot

    def _spans(self, snapshot: Snapshot, receipts: Sequence[Receipt]) -> list[Span | Lost]:
        locator, found, taken = Locator(snapshot.sources, (one.sought for one in receipts)), [], set[Span]()
        for receipt in receipts:
            found.append(span := locator.find(receipt, taken))
            if isinstance(span, Span):
                taken.add(span)
        return found

    def _file_of(self, receipt: Receipt) -> str:
        return os.path.normpath(self.path.parent / receipt.file)

    def _store(
        self,
        old: Snapshot,
        new: Snapshot,
        receipts: Sequence[Receipt],
        before: Announce | None,
        ready: Callable[[], None] | None = None,
    ) -> bool:
        """Bring the disk from `old` to `new`. False if an editor, which takes no lock, got in first."""
        changed = (file for file, source in new.sources.files.items() if source != old.sources.files[file])
        by_file: dict[str, list[Receipt]] = {file: [] for file in changed}
        for receipt in receipts:
            by_file.setdefault(self._file_of(receipt), []).append(receipt)
        self.sweep()
        with ExitStack() as cleanup:
            # Every draft is on disk before any file changes, so a full disk changes none.
            drafts = {}
            for file in by_file:
                drafts[file] = Replacement(
                    file, old.sources.files[file].stored, new.sources.files[file].stored
                )
                cleanup.callback(drafts[file].discard)
            expected = old.sources
            if expected.differ_from_disk():
                return False
            for file, draft in drafts.items():
                if before:
                    for receipt in by_file[file]:
                        before(receipt)
                if ready:
                    ready()
                if (before or len(drafts) > 1) and expected.differ_from_disk():
                    raise Edited(file)
                draft.commit()
                expected = expected.having(file, new.sources.files[file])
        self._snapshot = new
        keep(new)
        return True
