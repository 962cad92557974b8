"""Notes with known roles. `python -m training.tagger.markup FILE...` checks files of them.

A file has one note a line, with `#` before a comment. `[words|role]` gives some words one of the roles
in `reading/roles/labels.py`, and all other words are filler:

    [Lidl|payee] [23.10|retracted] [sorry|correction] [32.10|amount] on the [Visa|account]

A file with "alerts" in its name holds the messages of banks.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from beanproof.reading.roles.inputs import Known
from beanproof.reading.roles.labels import Kind, Role

TAGGED = Path(__file__).parents[1] / "tagged"
BOOKED = frozenset({Kind.SPENT, Kind.RECEIVED, Kind.MOVED})
_SPAN = re.compile(r"\[([^\[\]|]*)\|(\w+)\]")
_OWING = re.compile(r"(?i)\b(due|ow(e|es|ed|ing)|unpaid|bill|invoice|yet|outstanding|overdue|later|pay)")


class Piece(NamedTuple):
    """Some words, and the roles that would be right for them."""

    text: str
    roles: frozenset[Role]


class Labelled(NamedTuple):
    """A note to learn from. Where several roles or kinds are given, any of them counts as right."""

    pieces: tuple[Piece, ...]
    kinds: frozenset[Kind]
    is_alert: bool | None = False
    known: Known = Known()
    is_fresh: bool = False
    """Whether it is generated, and has not been learned from yet."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


def pieces_of(line: str) -> tuple[Piece, ...]:
    """Read a line of markup."""
    parts = [*_SPAN.split(line), Role.FILLER]
    pieces = []
    for at in range(0, len(parts), 3):
        if "|" in parts[at] and "]" in parts[at]:
            raise ValueError(f"broken markup in {line!r}")
        pieces.append(Piece(parts[at], frozenset({Role.FILLER})))
        if at + 2 < len(parts):
            pieces.append(Piece(parts[at + 1], frozenset({Role(parts[at + 2])})))
    return tuple(piece for piece in pieces if piece.text)


def kinds_of(pieces: tuple[Piece, ...]) -> frozenset[Kind]:
    """The kinds of note that some roles allow."""
    roles = {role for piece in pieces for role in piece.roles}
    sums = sum(Role.AMOUNT in piece.roles for piece in pieces)
    kinds: set[Kind] = set()
    if Role.INSTRUCTION in roles:
        kinds |= {Kind.INSTRUCTION, Kind.UNHAPPENED}
    if Role.UNHAPPENED in roles:
        kinds |= {Kind.UNHAPPENED} if sums else {Kind.UNHAPPENED, Kind.STATEMENT}
        kinds |= {Kind.OWED} if _OWING.search("".join(piece.text for piece in pieces)) else set()
    if Role.OTHERPAYER in roles:
        kinds.add(Kind.OTHERPAYER)
    if Role.VAGUE in roles:
        kinds.add(Kind.VAGUE)
    if not roles & {Role.AMOUNT, Role.PRICE} and roles & {Role.STATEMENT, Role.ASIDE}:
        kinds |= {Kind.STATEMENT, Kind.OWED}
    # With two amounts, one of them may well have been paid.
    if not kinds or sums > 1:
        kinds |= {Kind.REFUND, Kind.RECEIVED} if Role.REFUND in roles else BOOKED
    if not sums and Role.PRICE not in roles:
        kinds |= {Kind.VAGUE} if Role.UNKNOWN in roles else set()
    return frozenset(kinds)


def read_tagged(path: Path) -> Iterator[Labelled]:
    """Yield the notes of one file."""
    for line in path.read_text("utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            pieces = pieces_of(line.strip())
            yield Labelled(pieces, kinds_of(pieces), "alerts" in path.name)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        try:
            print(f"{argument}: {len(list(read_tagged(Path(argument))))} notes")
        except ValueError as error:
            sys.exit(f"{argument}: {error}")
