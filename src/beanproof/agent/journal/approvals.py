"""What people have said of written entries, as the journal tells it."""

import hashlib
from itertools import islice
from typing import NamedTuple

from beanproof.agent.verdict import Verdict
from beanproof.history.identity import substance
from beanproof.history.movements import around
from beanproof.ledger.marks import unmarked
from beanproof.ledger.trial.candidate import spelled_entries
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
    found: list[Entry] = []
    for written in spelled_entries(verdict.entry or ""):
        same_day, wanted = around(books, [written.date], 0), substance([written])
        found += islice((entry for entry in same_day if substance([entry]) == wanted), 1)
    return found


def is_intact(verdict: Verdict, books: Books) -> bool:
    """Whether the ledger still has all of a verdict's transactions, with the same accounts and amounts."""
    return 0 < len(booked(verdict, books)) == len(spelled_entries(verdict.entry or ""))


def is_drawn(verdict: Verdict, share: float) -> bool:
    """Whether an entry is among a share of all. Asking again draws the same ones, whatever they say."""
    return int.from_bytes(hashlib.sha256(verdict.key.encode()).digest()[:6]) < share * 2**48


def as_chat(verdict: Verdict) -> dict[str, object]:
    """Return a note and its entry in the format that fine-tuning tools read."""
    turns = (
        ("system", _INSTRUCTION),
        ("user", _asked(verdict.note)),
        ("assistant", unmarked(verdict.entry or "")),
    )
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


def _asked(note: Note) -> str:
    lines = [f"Today: {note.today}"]
    if row := note.row:
        lines.append(f"Bank row: {row.date} {row.account} {row.amount:f} {row.currency}")
    return "\n".join([*lines, f"Note: {note.text}"])
