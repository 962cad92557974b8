"""What messages share: text made safe to show, and the way to name an entry and its place."""

import re
import sys
from pathlib import Path
from typing import Protocol

from beanproof.records import Entry

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}[A-Za-z]")

# Control characters drive a terminal, direction marks can show an amount backwards, and a lone surrogate
# can't be encoded at all.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Placed(Protocol):
    """Something that stands in a ledger's file, such as an entry or a written verdict."""

    @property
    def file(self) -> str: ...

    @property
    def line(self) -> int: ...


def place(placed: Placed) -> str:
    """Return a file's name and a line, as `main.beancount:12`."""
    return f"{Path(placed.file).name}:{placed.line}"


def cite(entry: Entry) -> str:
    """Return an entry's words and date, as `"Aldi Groceries" on 2026-03-17`."""
    return f'"{entry.words}" on {entry.date}'


def cite_with_place(entry: Entry) -> str:
    """Return an entry's words and date, and its place if it is booked."""
    return f"{cite(entry)} ({place(entry)})" if entry.file else cite(entry)


def visible(text: str) -> str:
    """Spell out the characters that could hide or disguise text."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def tell_user(notice: str) -> None:
    """Print a notice where it can't be mistaken for output."""
    print(notice, file=sys.stderr, flush=True)
