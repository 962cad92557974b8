"""The heads of the journal's records. They are kept in the cache, so that a run parses only the new lines."""

import re
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec
from xxhash import xxh3_128_hexdigest

from beanproof.agent.journal.state import State
from beanproof.agent.journal.stored import Event, Record
from beanproof.cache.slots import Slot
from beanproof.errors import BeanproofError

VERSION = 1
_DECODER = msgspec.json.Decoder(Record)
_VERSION = re.compile(rb'\{"version": ?(\d{1,9})')
# Python's JSON holds two things that msgspec refuses: bytes that were not UTF-8, and a proposer's NaN.
_LONE_SURROGATE = re.compile(rb"\\ud(?<!\\\\ud)[89a-f][0-9a-f]{2}")
_NO_NUMBER = re.compile(rb'"confidence": (?:NaN|-?Infinity)')
_LINES_WORTH_KEEPING = 500


class JournalError(BeanproofError):
    """The journal can't be read or added to."""

    def __init__(self, path: Path, trouble: str) -> None:
        super().__init__(f"The journal {path} {trouble}.")


class _LastLine(NamedTuple):
    """The last line that was read. The file only grows, so it is the same file while that line stands."""

    start: int = 0
    size: int = 0
    digest: str = xxh3_128_hexdigest(b"")

    def stands_in(self, file: BinaryIO) -> bool:
        file.seek(self.start)
        return xxh3_128_hexdigest(file.read(self.size)) == self.digest


class _Heads(NamedTuple):
    last: _LastLine
    records: list[Record]


class Index:
    """The state of each ledger that has records in one file, by the ledger's name."""

    def __init__(self, path: Path) -> None:
        self._path, self._slot = path, Slot(_Heads, str(path))
        self._last, self._unkept = _LastLine(), 0
        self._records: list[Record] = []
        self.states: dict[str, State] = defaultdict(State)

    def catch_up(self, file: BinaryIO) -> bool:
        """Read the lines that were added since the last call. False if the file is no longer the same."""
        if not self._last.size and (kept := self._slot.read()) and kept.last.stands_in(file):
            self._last = kept.last
            self._take(kept.records)
        if not self._last.stands_in(file):
            return False
        start, last, records = file.tell(), b"", []
        for line in file:
            if record := self._parse(line):
                record.start, record.size = start, len(line)
                records.append(record)
            elif not line.endswith(b"\n"):  # It may still be on its way.
                break
            start, last = start + len(line), line
        if last:
            self._last = _LastLine(start - len(last), len(last), xxh3_128_hexdigest(last))
        self._take(records)
        self._unkept += len(records)
        if self._unkept >= _LINES_WORTH_KEEPING:
            self._slot.write(_Heads(self._last, self._records))
            self._unkept = 0
        return True

    def _take(self, records: list[Record]) -> None:
        self._records += records
        for record in records:
            if record.event is Event.RENAMED:
                self.states[record.ledger] = self.states.pop(record.key, State())
                self.states[record.ledger].former_names.add(record.key)
            self.states[record.ledger].take(record)

    def _parse(self, line: bytes) -> Record | None:
        if (version := _VERSION.match(line)) and int(version[1]) > VERSION:
            raise JournalError(self._path, "was written by a newer beanproof; upgrade to use it")
        try:
            return _DECODER.decode(strict_json(line))
        except (msgspec.DecodeError, UnicodeDecodeError):
            # A torn line: what it announced never began, or is settled by looking at the ledger.
            return None


def strict_json(line: bytes) -> bytes:
    """Return a line as strict JSON."""
    return _NO_NUMBER.sub(b'"confidence": 0', _LONE_SURROGATE.sub(rb"\\ufffd", line))
