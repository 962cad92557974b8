"""The record of one write, from which it can be found again and taken back."""

import re
from dataclasses import dataclass
from typing import Literal

from beanproof.ledger.sources import Source

_CONTINUATION = re.compile(rb"(?:[ \t]+;.*\n)*[ \t]+[^\s;]")


@dataclass(frozen=True, slots=True)
class Receipt:
    """What was added to which file."""

    file: str
    """Relative to the ledger's folder."""
    line: int
    text: str
    """The entry as it stands in the file."""
    sha256_before: str
    sha256_after: str
    """The file's hash after the atomic step, which may have added other entries too."""
    lead: str = ""
    """The line ends that were added before `text`; `trail` has those after it."""
    trail: str = ""
    copies: int = 1
    """How often `text` stood in the file once it was written, so that an older twin is not taken for it."""
    format: Literal[1] = 1

    def find(self, source: Source) -> tuple[int, int] | None:
        """The bytes to cut to take the entry back; None if it is gone or was edited."""
        content = source.content
        text, lead, trail = (part.encode(errors="replace") for part in (self.text, self.lead, self.trail))
        starts = occurrences(content, text)
        if not starts or len(starts) < self.copies or source.sha256 == self.sha256_before:
            return None
        start = min(starts, key=lambda offset: abs(content.count(b"\n", 0, offset) + 1 - self.line))
        end = start + len(text)
        if content.startswith(trail, end):
            end += len(trail)
        if content.endswith(lead, 0, start):
            # The line end that the write gave to the file's last line is needed while anything follows.
            if end < len(content) and lead.count(b"\n") == 2:
                lead = lead[len(lead) // 2 :]
            if end == len(content) or content.endswith(b"\n" + lead, 0, start):
                start -= len(lead)
        return start, end


def occurrences(content: bytes, text: bytes, since: int = 0) -> list[int]:
    """Where `text` stands, from `since` on, as whole lines, with no posting or metadata added to its end."""
    starts = []
    start = content.find(text, since) if text else -1
    while start >= 0:
        if (start == 0 or content[start - 1 : start] == b"\n") and not _CONTINUATION.match(
            content, start + len(text)
        ):
            starts.append(start)
        start = content.find(text, start + 1)
    return starts
