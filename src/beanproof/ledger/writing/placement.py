"""Where a new entry goes, by Fava's `insert-entry` and `default-file` options."""

import datetime
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from beancount.core import data

from beanproof.ledger.balances import Assertion
from beanproof.ledger.compiler import Compiled, position
from beanproof.ledger.sources import Source, Sources
from beanproof.ledger.writing.layout import Layout
from beanproof.records import Entry

_SAMPLE_BYTES = 8192
_layout_of = lru_cache(maxsize=16)(Layout.of)


@dataclass(frozen=True, slots=True)
class Marker:
    """An `insert-entry` option: later entries on matching accounts go above its line."""

    date: datetime.date
    pattern: str
    file: str
    line: int
    offset: int


@dataclass(frozen=True, slots=True)
class Insertion:
    """An entry as it will stand in its file, with the line ends that set it apart."""

    file: str
    offset: int
    line: int
    """Where `body` begins."""
    lead: str
    body: str
    trail: str
    cut: bytes = b""
    """The entry that it replaces. Only a trial has such an insertion."""

    @property
    def stored(self) -> bytes:
        """All the bytes that are added."""
        return (self.lead + self.body + self.trail).encode()

    def into(self, sources: Sources) -> Sources:
        """The ledger with the entry in it."""
        end = self.offset + len(self.cut)
        return sources.having(self.file, sources.files[self.file].spliced(self.offset, end, self.stored))

    def covers(self, file: str, line: int) -> bool:
        """Whether a line of the new ledger belongs to the entry."""
        return file == self.file and self.line <= line < self.line + self.body.count("\n")

    def moved(self, file: str, line: int) -> int:
        """Where a line of the old ledger stands in the new one."""
        return line + self.growth if file == self.file and line >= self.line else line

    def renumbered(self, records: list[Assertion]) -> list[Assertion]:
        """Assertions of the old ledger, with their lines in the new one. Only a marker has lines below it."""
        if not self.trail:
            return records
        return [
            record
            if (line := self.moved(record.file, record.line)) == record.line
            else replace(record, line=line)
            for record in records
        ]

    def unmoved(self, file: str, line: int) -> int:
        """Where a line of the new ledger stood in the old one."""
        return line - self.growth if file == self.file and line >= self.line else line

    @property
    def growth(self) -> int:
        """How far the lines below the entry move down."""
        return self.body.count("\n") + self.trail.count("\n") - self.cut.count(b"\n")


@dataclass(frozen=True)
class Placement:
    """A ledger's rules for new entries."""

    default_file: str
    markers: Sequence[Marker]
    """The latest first."""
    faults: Sequence[tuple[str, int, str]]
    """The file, line and fault of each option that can't be followed."""

    @classmethod
    def of(cls, compiled: Compiled) -> "Placement":
        """Read the rules from a ledger's `fava-option` directives."""
        files = compiled.sources.files
        default_file, markers, faults = compiled.sources.main, [], []
        for entry in compiled.booked:
            if not (isinstance(entry, data.Custom) and entry.type == "fava-option" and entry.values):
                continue
            file, line = position(entry.meta)
            name = str(entry.values[0].value).replace("_", "-")
            value = str(entry.values[1].value) if len(entry.values) > 1 else ""
            if name == "default-file":
                named = os.path.normpath(Path(file).parent / value) if value else file
                if named in files:
                    default_file = named
                else:
                    faults.append(
                        (file, line, f'The default-file "{value}" is not included, so it is not used')
                    )
            elif name == "insert-entry" and file in files:
                try:
                    re.compile(value)
                except re.error as error:
                    faults.append((file, line, f'The insert-entry pattern "{value}" is not valid: {error}'))
                else:
                    content = files[file].content
                    offset = len(content) - len(content.split(b"\n", line - 1)[-1])
                    markers.append(Marker(entry.date, value, file, line, offset))
        return cls(default_file, sorted(markers, key=lambda marker: marker.date, reverse=True), faults)

    def place(self, text: str, first: Entry, sources: Sources) -> Insertion:
        """Find the place of a candidate by its first transaction, and lay it out like what is there."""
        marker = next(
            (
                marker
                for posting in reversed(first.postings)
                for marker in self.markers
                if marker.date < first.date and re.match(marker.pattern, posting.account)
            ),
            None,
        )
        file = marker.file if marker else self.default_file
        source = sources.files[file]
        offset = marker.offset if marker else len(source.content)
        newline = source.newline if source.content else sources.files[sources.main].newline
        body = _layout_near(source, offset).apply(text, newline)
        if marker:
            return Insertion(file, offset, marker.line, "", body, newline)
        ending = source.content[-4:].replace(b"\r", b"")
        lead = newline * (0 if not ending or ending.endswith(b"\n\n") else 1 if ending.endswith(b"\n") else 2)
        return Insertion(file, offset, source.count(b"\n") + lead.count("\n") + 1, lead, body, "")

    def after(self, insertion: Insertion) -> "Placement":
        """The same rules, with their lines moved down by a new entry."""
        markers = [
            replace(marker, line=line, offset=marker.offset + len(insertion.stored))
            if (line := insertion.moved(marker.file, marker.line)) != marker.line
            else marker
            for marker in self.markers
        ]
        faults = [(file, insertion.moved(file, line), fault) for file, line, fault in self.faults]
        return replace(self, markers=markers, faults=faults)


def _layout_near(source: Source, offset: int) -> Layout:
    """The habit of the nearest postings. A file may end in a long run of prices, so the search widens."""
    reach = _SAMPLE_BYTES
    while True:
        start = source.content.rfind(b"\n", 0, max(0, offset - reach)) + 1
        sample = source.content[start : offset + reach]
        if reach >= len(source.content) or re.search(rb"\n[ \t]+[^\sa-z;]+[^\s:]*:\S+[ \t]+-?\d", sample):
            return _layout_of(sample.decode(errors="ignore"))
        reach *= 4
