"""The record of one write, from which it can be found again and taken back."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Receipt:
    """What was put into which file."""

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
    """How often `text` stood in the ledger once it was written, so that an older twin is not taken for it."""
    above: str = ""
    """A checksum of the lines above `text`, so that a pasted copy is not taken for it."""
    replaced: str = ""
    """The text that stood in its place before."""
    format: Literal[1, 2] = 1
    """2 where something was replaced, so that a release that would only cut `text` refuses the receipt."""

    @property
    def sought(self) -> str:
        """The text that tells whether the write stands. A removal has only the one that it took out."""
        return self.text or self.replaced
