"""What people have said of written entries, as the journal tells it."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from beanproof.agent.verdict import Verdict
from beanproof.notes import Note
from beanproof.records import Books, Entry

_INSTRUCTION = "Write the Beancount entry that records the note, and nothing else."


class Written(NamedTuple):
    """A write that was not taken back."""

    verdict: Verdict
    approved: bool
    """Whether a person saw the entry, before it was written or in a spot check."""


def booked(verdict: Verdict, books: Books) -> list[Entry]:
    """Return the ledger's transactions for a written verdict. One that was changed by hand is not found."""
    return [
        entry for day, postings in _transactions(verdict.entry or "") for entry in _find(day, postings, books)
    ]


def is_intact(verdict: Verdict, books: Books) -> bool:
    """Whether the ledger still has all of a verdict's transactions, with the same accounts and amounts."""
    return 0 < len(booked(verdict, books)) == len(_transactions(verdict.entry or ""))


def is_drawn(verdict: Verdict, share: float) -> bool:
    """Whether an entry is among a share of all. Asking again draws the same ones, whatever they say."""
    return int.from_bytes(hashlib.sha256(verdict.key.encode()).digest()[:6]) < share * 2**48


def as_chat(verdict: Verdict) -> dict[str, object]:
    """Return a note and its entry in the format that fine-tuning tools read."""
    turns = ("system", _INSTRUCTION), ("user", _asked(verdict.note)), ("assistant", verdict.entry)
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


def _asked(note: Note) -> str:
    lines = [f"Today: {note.today}"]
    if row := note.row:
        lines.append(f"Bank row: {row.date} {row.account} {row.amount:f} {row.currency}")
    return "\n".join([*lines, f"Note: {note.text}"])


def _transactions(text: str) -> list[tuple[str, Counter[str]]]:
    """Split a compiled entry, whose amounts are all spelled out. Compiling it again could cost a load."""
    found: list[tuple[str, Counter[str]]] = []
    for line in text.split("\n"):
        words = [word for word in line.split() if word not in {"*", "!"}]
        if line[:1].isdigit():
            found.append((words[0].replace("/", "-"), Counter()))
        elif found and len(words) > 2 and ":" in words[0].rstrip(":") and words[0][0] != ";":
            found[-1][1][f"{words[0]} {words[1].replace(',', '')} {words[2].rstrip(';')}"] += 1
    return [(day, postings) for day, postings in found if postings]


def _find(day: str, postings: Counter[str], books: Books) -> Iterator[Entry]:
    start, end = (
        search(books.entries, day, key=lambda e: str(e.date)) for search in (bisect_left, bisect_right)
    )
    for entry in books.entries[start:end]:
        if postings == Counter(f"{leg.account} {leg.number:f} {leg.currency}" for leg in entry.postings):
            yield entry
            return
