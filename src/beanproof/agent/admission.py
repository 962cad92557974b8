"""Cleans a note, and refuses one that is empty, too long or malformed before any proposer sees it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from beanproof.display import COLOUR_CODE
from beanproof.findings import Code, Finding, Severity
from beanproof.notes import BankRow, Note
from beanproof.records import Books

MOST_NOTE_CHARACTERS = 2000
YEARS = range(1900, 3000)

_CURRENCY = re.compile(r"/?[A-Z0-9][A-Z0-9'._-]{0,31}")
# Python turns bytes that it can't decode into lone surrogates; UTF-16 read as UTF-8 is full of NULs.
_UNDECODED = re.compile(r"[\x00\ud800-\udfff]")


def plain(note: Note) -> Note:
    """Drop what programs leave around a text: padding, and colour codes, whose digits pass for amounts."""
    return replace(note, text=COLOUR_CODE.sub("", note.text).rstrip("\0"))


def objections(note: Note, books: Books) -> Iterator[Finding]:
    """Yield the reasons why a note can't be read at all."""
    if len(note.text) > MOST_NOTE_CHARACTERS:
        yield Code.NOTE_TOO_LONG.finding(f"The note is longer than {MOST_NOTE_CHARACTERS:,} characters.")
    elif _UNDECODED.search(note.text):
        yield Code.BAD_ENCODING.finding("The note is not UTF-8 text.")
    elif note.row is None and not note.text.strip():
        yield Code.EMPTY_NOTE.finding('The note is empty. Say what happened, as in "12.50 for lunch, cash".')
    for day in {note.today, note.row.date if note.row else note.today}:
        if day.year not in YEARS:
            yield Code.IMPLAUSIBLE_DATE.finding(
                f"The date {day} is not between {YEARS[0]} and {YEARS[-1]}.", severity=Severity.REJECT
            )
    if note.row is not None:
        yield from _row_objections(note.row, books)


def _row_objections(row: BankRow, books: Books) -> Iterator[Finding]:
    if row.account not in books.accounts:
        yield Code.UNKNOWN_ACCOUNT.finding(f"The row's account {row.account[:200]!r} is not in the ledger.")
    if not _CURRENCY.fullmatch(row.currency):
        yield Code.BAD_ROW.finding(f"The row's currency {row.currency[:40]!r} is no code such as USD.")
    if not row.amount.is_finite() or not row.amount:
        yield Code.BAD_ROW.finding(f"The row's amount is {row.amount}, so there is nothing to book.")
