"""The append-only file beside the ledger that holds every decision and write."""

import datetime
import json
import os
import re
from pathlib import Path

import msgspec

from beanproof.agent.journal.state import State
from beanproof.agent.journal.stored import Event, Record
from beanproof.errors import BeanproofError
from beanproof.ledger.ledger import Ledger

VERSION = 1
_DECODER = msgspec.json.Decoder(Record)
_VERSION = re.compile(rb'\{"version": ?(\d{1,9})')
# Python's JSON holds two things that msgspec refuses: bytes that were not UTF-8, and a proposer's NaN.
_LONE_SURROGATE = re.compile(rb"\\ud(?<!\\\\ud)[89a-f][0-9a-f]{2}")
_NO_NUMBER = re.compile(rb'"confidence": (?:NaN|-?Infinity)')


class JournalError(BeanproofError):
    """The journal can't be read or added to."""

    def __init__(self, path: Path, trouble: str) -> None:
        super().__init__(f"The journal {path} {trouble}.")


class Journal:
    """The records of one ledger. Ledgers in the same folder share the file."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger.path.resolve()
        self.path = ledger.state_folder / "journal.jsonl"
        self._state, self._offset, self._last_line = State(), 0, b""

    def append(self, event: Event, key: str, flush: bool = True, **details: object) -> None:
        """Add a record. A batch may leave the `flush` to its end. The caller holds the ledger's lock."""
        now = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        head = {"version": VERSION, "at": now, "ledger": self._ledger.name, "event": event, "key": key}
        # A proposer's confidence may be one of numpy's floats.
        line = json.dumps(msgspec.to_builtins(head | details, enc_hook=float), ensure_ascii=False) + "\n"
        try:
            self.path.parent.mkdir(exist_ok=True)
            with open(self.path, "a+b", opener=self._as_private_as_ledger) as file:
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
            with self.path.open("ab") as file:
                os.fsync(file.fileno())
        except OSError as error:
            raise JournalError(self.path, f"can't be written: {error.strerror}") from error

    @property
    def state(self) -> State:
        """What the records come to now. Only the lines added since the last call are read."""
        try:
            with self.path.open("rb") as file:
                file.seek(self._offset - len(self._last_line))
                if file.read(len(self._last_line)) != self._last_line:  # The file was replaced.
                    self._state, self._offset, self._last_line = State(), file.seek(0), b""
                for line in file:
                    record = self._parse(line)
                    if not record and not line.endswith(b"\n"):  # It may still be on its way.
                        break
                    self._offset, self._last_line = self._offset + len(line), line
                    if record and record.ledger == self._ledger.name:
                        self._state.take(record)
        except FileNotFoundError:
            self._state, self._offset, self._last_line = State(), 0, b""
        except OSError as error:
            raise JournalError(self.path, f"can't be read: {error.strerror}") from error
        return self._state

    def _parse(self, line: bytes) -> Record | None:
        if (version := _VERSION.match(line)) and int(version[1]) > VERSION:
            raise JournalError(self.path, "was written by a newer beanproof; upgrade to use it")
        try:
            return _DECODER.decode(_NO_NUMBER.sub(b'"confidence": 0', _LONE_SURROGATE.sub(rb"\\ufffd", line)))
        except (msgspec.DecodeError, UnicodeDecodeError):
            # A torn line: what it announced never began, or is settled by looking at the ledger.
            return None

    def _as_private_as_ledger(self, path: str, flags: int) -> int:
        return os.open(path, flags, self._ledger.stat().st_mode & 0o666 | 0o600)
