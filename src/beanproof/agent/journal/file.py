"""The append-only file beside the ledger that holds every decision and write."""

import datetime
import json
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from beanproof.agent.journal.index import VERSION, Index, JournalError, strict_json
from beanproof.agent.journal.state import State
from beanproof.agent.journal.stored import Event, Record, receipt_in, verdict_in
from beanproof.agent.verdict import Verdict
from beanproof.errors import BeanproofError
from beanproof.ledger.ledger import Ledger, Receipt
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.ledger.writing.locating import Span

T = TypeVar("T")

_SAMPLED = 20


class Journal:
    """The records of one ledger. Ledgers in the same folder share the file."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._main = ledger, ledger.path.resolve()
        self.path = ledger.state_folder / "journal.jsonl"
        self._index = Index(self.path)

    def append(self, event: Event, key: str, flush: bool = True, **details: object) -> None:
        """Add a record. A batch may leave the `flush` to its end. The caller holds the ledger's lock."""
        now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        head = {"version": VERSION, "at": now, "ledger": self._main.name, "event": event, "key": key}
        # A proposer's confidence may be one of numpy's floats.
        line = json.dumps(msgspec.to_builtins(head | details, enc_hook=float), ensure_ascii=False) + "\n"
        try:
            self.path.parent.mkdir(exist_ok=True)
            with open(self.path, "a+b", opener=self._open_privately) as file:
                if file.seek(0, os.SEEK_END):
                    file.seek(-1, os.SEEK_END)
                    # A crash tore the last line. It stays, and must not swallow this one.
                    line = line if file.read(1) == b"\n" else "\n" + line
                file.write(line.encode("utf-8", "backslashreplace"))
        except OSError as error:
            raise JournalError(self.path, f"can't be written: {error.strerror}") from error
        if flush:
            self.flush()

    def flush(self) -> None:
        """Wait until all the records are on the disk."""
        try:
            with open(self.path, "ab", opener=self._open_privately) as file:
                os.fsync(file.fileno())
        except OSError as error:
            raise JournalError(self.path, f"can't be written: {error.strerror}") from error

    def follow_ledger(self) -> None:
        """Take on the ledger's name and permissions, if they have changed. The caller holds the lock."""
        with suppress(OSError):  # There is no journal yet, or it is someone else's.
            status = self.path.stat()
            if stat.S_IMODE(status.st_mode) & ~(allowed := self._allowed(status.st_gid)):
                self.path.chmod(stat.S_IMODE(status.st_mode) & (allowed | 0o700))
        self._catch_up()
        if (name := self._name()) != self._main.name:
            self.append(Event.RENAMED, name)

    @property
    def state(self) -> State:
        """What the records come to now. Only the lines added since the last call are read."""
        self._catch_up()
        return self._index.states[self._name()]

    def verdict(self, record: Record) -> Verdict:
        """Read the verdict of a record."""
        return self.read(record, verdict_in)

    def receipt(self, record: Record) -> Receipt:
        """Read the receipt of a record."""
        return self.read(record, receipt_in)

    def read(self, record: Record, decode: Callable[[bytes], T]) -> T:
        """Read a record's whole line, and decode what is wanted of it."""
        try:
            with self.path.open("rb", buffering=0) as file:
                file.seek(record.start)
                line = file.read(record.size)
        except OSError as error:
            raise JournalError(self.path, f"can't be read: {error.strerror}") from error
        try:
            return decode(strict_json(line))
        except (msgspec.DecodeError, LookupError, TypeError, ValueError) as error:
            raise BeanproofError(f"The journal's record {record.key} is damaged: {error}.") from error

    def _catch_up(self) -> None:
        try:
            with self.path.open("rb") as file:
                while not self._index.catch_up(file):
                    self._index = Index(self.path)
        except FileNotFoundError:
            self._index = Index(self.path)
        except OSError as error:
            raise JournalError(self.path, f"can't be read: {error.strerror}") from error

    def _name(self) -> str:
        """Return the name on this ledger's records. If it has none, it may be a ledger that was renamed."""
        states, own = self._index.states, self._main.name
        if states[own].records:
            return own
        orphans = (name for name, state in states.items() if state.records and not self._exists(name))
        fitting = (name for name in orphans if self._fits(states[name]))
        return max(fitting, key=lambda name: states[name].records[-1].start, default=own)

    def _exists(self, name: str) -> bool:
        # A link that was left under the old name, or a name that differs only in case, is this very ledger.
        return (other := self._main.parent / name).exists() and not other.samefile(self._main)

    def _fits(self, state: State) -> bool:
        """Whether the ledger has any of the latest writes, or else the accounts of what waits."""
        if writes := list(state.standing.values())[::-1][:_SAMPLED]:
            return any(isinstance(at, Span) for at in self._ledger.locate([*map(self.receipt, writes)]))
        texts = (self.verdict(record).entry or "" for record in list(state.waiting.values())[:_SAMPLED])
        entries = [entry for text in texts for entry in spelled_entries(text)]
        accounts = self._ledger.books.accounts
        return not entries or any(all(leg.account in accounts for leg in one.postings) for one in entries)

    def _allowed(self, group: int) -> int:
        """Return the permissions that every file of the ledger gives to the journal's group, and to all."""
        allowed = 0o666
        for status in (file.stat() for file in self._ledger.files):
            everyone = status.st_mode & 0o007
            allowed &= status.st_mode if status.st_gid == group else everyone << 3 | everyone
        return allowed | 0o600

    def _open_privately(self, path: str, flags: int) -> int:
        if self.path.exists():
            return os.open(path, flags, 0o600)
        # A new file gets the group that its folder got.
        return os.open(path, flags, self._allowed(self.path.parent.stat().st_gid))
