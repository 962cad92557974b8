"""The append-only file beside the ledger that holds every decision and write."""

import datetime
import json
import mmap
import os
import re
from collections.abc import Callable, Container, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from beanproof.errors import BeanproofError
from beanproof.ledger.ledger import Ledger

VERSION = 1
_KEY = re.compile(rb'"key": "([^"]*)"')


class Event(StrEnum):
    """What a record says happened to a note."""

    REJECTED = "rejected"
    QUEUED = "queued"
    DECLINED = "declined"
    WRITING = "writing"
    WRITTEN = "written"
    NOT_WRITTEN = "not-written"
    UNDOING = "undoing"
    UNDONE = "undone"
    NOT_UNDONE = "not-undone"
    CONFIRMED = "confirmed"


class Record(NamedTuple):
    """One line of the journal."""

    event: Event
    key: str
    details: dict[str, Any]


class JournalError(BeanproofError):
    """The journal can't be read or added to."""

    def __init__(self, path: Path, trouble: str) -> None:
        super().__init__(f"The journal {path} {trouble}.")


class Journal:
    """The records of one ledger. Ledgers in the same folder share the file."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger.path.resolve()
        self.path = ledger.state_folder / "journal.jsonl"

    def append(self, event: Event, key: str, flush: bool = True, **details: object) -> None:
        """Add a record. A batch may leave the `flush` to its end. The caller holds the ledger's lock."""
        now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        head = {"version": VERSION, "at": now, "ledger": self._ledger.name, "event": event.value, "key": key}
        line = json.dumps(head | details, ensure_ascii=False) + "\n"
        try:
            self.path.parent.mkdir(exist_ok=True)
            with open(self.path, "a+b", opener=self._as_private_as_ledger) as file:
                if file.seek(0, os.SEEK_END):
                    file.seek(-1, os.SEEK_END)
                    # A crash tore the last line. It stays, and must not swallow this one.
                    line = line if file.read(1) == b"\n" else "\n" + line
                # A lone surrogate comes out as its JSON escape.
                file.write(line.encode("utf-8", "backslashreplace"))
        except OSError as error:
            raise JournalError(self.path, f"can't be written: {error.strerror}") from error
        if flush:
            self.flush()

    def flush(self) -> None:
        """Wait until all the records are on the disk."""
        try:
            with self.path.open("ab") as file:
                os.fsync(file.fileno())
        except OSError as error:
            raise JournalError(self.path, f"can't be written: {error.strerror}") from error

    def newest_first(self, keys: Container[str] | None = None) -> Iterator[Record]:
        """Yield the records, or some keys', from the end, so that a write costs the same however many."""
        if keys is None:
            return self._read(None)
        return self._read(lambda line: (key := _KEY.search(line)) and key[1].decode(errors="replace") in keys)

    def seen_by_a_person(self) -> set[str]:
        """Return the keys of what was ever approved or confirmed. Other lines are not even parsed."""
        marked = self._read(lambda line: b'"approved": true' in line or b'"event": "confirmed"' in line)
        return {record.key for record in marked}

    def _read(self, wanted: Callable[[bytes], object] | None) -> Iterator[Record]:
        try:
            for line in filter(wanted, _lines_backwards(self.path)):
                if (record := self._parse(line)) is not None:
                    yield record
        except FileNotFoundError:
            return
        except OSError as error:
            raise JournalError(self.path, f"can't be read: {error.strerror}") from error

    def _parse(self, line: bytes) -> Record | None:
        try:
            fields = json.loads(line)
            if fields["version"] > VERSION:
                raise JournalError(self.path, "was written by a newer beanproof; upgrade to use it")
            if fields["ledger"] == self._ledger.name:
                return Record(Event(fields["event"]), str(fields["key"]), fields)
        except (ValueError, KeyError, TypeError):
            # A torn line: what it announced never began, or is settled by looking at the ledger.
            pass
        return None

    def _as_private_as_ledger(self, path: str, flags: int) -> int:
        return os.open(path, flags, self._ledger.stat().st_mode & 0o666 | 0o600)


def _lines_backwards(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if not (end := file.seek(0, os.SEEK_END)):
            return
        with mmap.mmap(file.fileno(), end, access=mmap.ACCESS_READ) as content:
            while end > 0:
                start = content.rfind(b"\n", 0, end - 1) + 1
                yield content[start:end]
                end = start
