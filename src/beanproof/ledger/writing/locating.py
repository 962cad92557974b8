"""Finding a written text in a ledger by its content, whatever has happened to its spacing or its place."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from enum import Enum, auto
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.findings import Code
from beanproof.ledger.sources import Sources
from beanproof.ledger.writing.receipt import Receipt
from beanproof.records import Excerpt

GONE = Code.EDITED_SINCE.finding("The entry that this would replace was edited or removed in the meantime.")

_FILLED = re.compile(rb"^[ \t\r]*\S.*\n?", re.MULTILINE)
_MORE = rb"(?:(?:[ \t]*;|[#*:]).*\n)*[ \t]+[^\s;].*\n?"
"""A posting or metadata, after any lines that Beancount skips."""
_CONTINUATION = re.compile(_MORE)
_DIRECTIVE = re.compile(rb".*\n?(?:" + _MORE + rb")*(?:[ \t]+;.*\n?)*")
_LINES_ABOVE = 2


class Span(NamedTuple):
    """Whole lines of a file, in bytes."""

    file: str
    start: int
    end: int
    line: int


class Lost(Enum):
    """Why a text is not found."""

    REMOVED = auto()
    EDITED = auto()
    """Something like it is there, or copies that can't be told apart."""


class Locator:
    """An index of the directives on the days of some texts."""

    def __init__(self, sources: Sources, texts: Iterable[str] = ()) -> None:
        self._sources = sources
        self._breaks: dict[str, NDArray[np.intp]] = {}
        self._on_day: dict[bytes, list[tuple[str, int]]] = defaultdict(list)
        self._headed: dict[bytes, list[tuple[str, int]]] = defaultdict(list)
        self._copies: dict[str, list[Span]] = {}
        days = {_day(text) for text in texts}
        # The search is far quicker with the start that all the days share.
        shared = bytes(
            chars[0] for chars in takewhile(lambda chars: len({*chars}) == 1, zip(*days, strict=False))
        )
        heads = re.compile(b"\n(" + re.escape(shared) + b".*)")
        for file, source in sources.files.items() if days else ():
            for head in heads.finditer(b"\n" + source.content):
                if (day := b"".join(head[1].split(None, 1)[:1])) in days:
                    self._on_day[day].append((file, head.start()))
                    self._headed[bare(head[1])].append((file, head.start()))

    def find(self, receipt: Receipt, taken: Container[Span] = ()) -> Span | Lost:
        """Return where a receipt's text stands. The `taken` spans are those of other receipts."""
        file = os.path.normpath(Path(self._sources.main).parent / receipt.file)
        source = self._sources.files.get(file)
        if not receipt.text:
            return self._gap(receipt, file if source else self._sources.main)
        # A receipt without `above` counted only the exact copies in its own file.
        if not receipt.above and source and source.sha256 == receipt.sha256_before:
            return Lost.REMOVED

        def is_in_place(span: Span) -> bool:
            if receipt.above:
                return self.above(span) == receipt.above
            return (span.file, span.line) == (file, receipt.line)

        def distance(span: Span) -> tuple[bool, int]:
            return span.file != file, abs(span.line - receipt.line)

        copies = self.copies(receipt.text)
        free = [span for span in copies if span not in taken] if len(copies) >= receipt.copies else []
        if placed := list(filter(is_in_place, free)):
            return min(placed, key=distance)
        alike = [span for span in self._alike(receipt.text, copies) if span not in taken]
        if not free:
            return Lost.EDITED if alike else Lost.REMOVED
        nearest = min(free, key=distance)
        if any(map(is_in_place, alike)) or (len(free) > receipt.copies and any(distance(nearest))):
            return Lost.EDITED
        return nearest

    def place_of(self, excerpt: Excerpt, taken: Container[Span] = ()) -> Span | None:
        """Return where an excerpt stands now, if it does."""
        free = (span for span in self.copies(excerpt.text) if span not in taken)
        return min(free, key=lambda at: (at.file != excerpt.file, abs(at.line - excerpt.line)), default=None)

    def copies(self, text: str) -> list[Span]:
        """Return each place that has a text, but for white space, with no posting or metadata added to it."""
        if text not in self._copies:
            self._copies[text] = self._search(text)
        return self._copies[text]

    def _search(self, text: str) -> list[Span]:
        lines = _lines(text)
        head = next((at for at, line in enumerate(lines) if line[:1].isdigit()), 0)
        found = []
        for file, offset in self._headed.get(lines[head], ()) if lines else ():
            content = self._sources.files[file].content
            before = list(islice(_backwards(content, offset), head))[::-1]
            rest = list(islice(_FILLED.finditer(content, offset), len(lines) - head))
            is_same = [*(line for _, line in before), *(bare(line[0]) for line in rest)] == lines
            if is_same and not _CONTINUATION.match(content, rest[-1].end()):
                found.append(self._span(file, before[0][0] if before else offset, rest[-1].end()))
        return found

    def directive(self, file: str, line: int) -> Span:
        """Return the lines of the directive that begins on a line."""
        ends = self._line_ends(file)
        if line - 2 >= len(ends):
            return self._directive_at(file, len(self._sources.files[file].content))
        return self._directive_at(file, int(ends[line - 2]) + 1 if line > 1 else 0)

    def above(self, span: Span) -> str:
        """Return a checksum of the filled lines above a span."""
        lines = islice(_backwards(self._sources.files[span.file].content, span.start), _LINES_ABOVE)
        return f"{zlib.crc32(b''.join(line for _, line in lines)):08x}"

    def text(self, span: Span) -> str:
        """Return what stands in a span."""
        return self._sources.files[span.file].content[span.start : span.end].decode()

    def _gap(self, receipt: Receipt, file: str) -> Span | Lost:
        """Return where a removed text goes back: its old place if that is as it was, or the file's end."""
        if len(self.copies(receipt.replaced)) > receipt.copies:
            return Lost.REMOVED
        place, content = self.directive(file, receipt.line), self._sources.files[file].content
        is_between = not _CONTINUATION.match(content, place.start)
        start = place.start if is_between and self.above(place) == receipt.above else len(content)
        return self._span(file, start, start)

    def _alike(self, text: str, copies: list[Span]) -> Iterator[Span]:
        """Yield the day's other directives that have a line in common with a text."""
        lines = set(_lines(text))
        for file, offset in self._on_day.get(_day(text), ()):
            span = self._directive_at(file, offset)
            is_copy = any(copy.file == file and copy.start <= offset < copy.end for copy in copies)
            if not is_copy and not lines.isdisjoint(_lines(self.text(span))):
                yield span

    def _directive_at(self, file: str, offset: int) -> Span:
        found = _DIRECTIVE.match(self._sources.files[file].content, offset)
        return self._span(file, offset, found.end() if found else offset)

    def _span(self, file: str, start: int, end: int) -> Span:
        return Span(file, start, end, int(np.searchsorted(self._line_ends(file), start)) + 1)

    def _line_ends(self, file: str) -> NDArray[np.intp]:
        if file not in self._breaks:
            content = np.frombuffer(self._sources.files[file].content, np.uint8)
            self._breaks[file] = np.flatnonzero(content == ord("\n"))
        return self._breaks[file]


def bare(text: bytes | str) -> bytes:
    """Return a text without its white space, which is all that a formatter changes."""
    return b"".join((text.encode(errors="replace") if isinstance(text, str) else text).split())


def _lines(text: str) -> list[bytes]:
    return list(filter(None, map(bare, text.split("\n"))))


def _day(text: str) -> bytes:
    return next((line.split()[0].encode() for line in text.split("\n") if line.lstrip()[:1].isdigit()), b"")


def _backwards(content: bytes, end: int) -> Iterator[tuple[int, bytes]]:
    """Yield the filled lines above an offset, nearest first, each with its start."""
    while end > 0:
        start = content.rfind(b"\n", 0, end - 1) + 1
        if line := bare(content[start:end]):
            yield start, line
        end = start
