"""Finding booked entries, whoever wrote them, in order to change or remove them."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from beanproof.agent.journal.approvals import booked
from beanproof.agent.journal.log import keys_like
from beanproof.agent.journal.stored import Record
from beanproof.agent.journal.views import Views
from beanproof.agent.verdict import PERSON, Draft, Verdict
from beanproof.ledger.render import render
from beanproof.ledger.writing.locating import Span, bare
from beanproof.notes import Note
from beanproof.records import Entry

_PLACE = re.compile(r"(.+\.\w+):(\d+)")
_KEY = re.compile(r"[0-9a-f]{6,}")
_WRITES_SEARCHED = 5000
_MOST_LINES = 200


def find_booked(query: str, views: Views, most: int) -> list[Verdict]:
    """Return the latest entries that fit a query, each as a draft that replaces it, as yet unchanged."""
    entries, today = list(islice(_fitting(query.strip(), views), most)), datetime.date.today()
    excerpts = views.ledger.excerpts(entries)
    notes = _notes({bare(excerpt.text) for excerpt in excerpts}, views)
    return [
        Verdict(
            replace(notes.get(bare(excerpt.text), Note("", today)), today=today),
            Draft(excerpt.text, 1.0, PERSON, replaces=excerpt),
            excerpt.text,
            transactions=(entry,),
        )
        for entry, excerpt in zip(entries, excerpts, strict=True)
    ]


def _fitting(query: str, views: Views) -> Iterator[Entry]:
    """A query is a place such as `main.beancount:12`, an id from the log, or words of the entry."""
    entries, state = views.ledger.books.entries, views.journal.state
    if place := _PLACE.fullmatch(query):
        yield from _covering(place[1], int(place[2]), views)
    elif _KEY.fullmatch(query) and (keys := keys_like(query, state)):
        for record in reversed(state.standing.values()):
            if record.key in keys or record.batch.id in keys:
                yield from _written(record, views)
    else:
        words = query.casefold().split()
        for entry in reversed(entries):
            text = f"{render(entry)} {entry.words}".casefold()
            if all(word in text for word in words):
                yield entry


def _written(record: Record, views: Views) -> list[Entry]:
    """Return the entries of a write: those in its place, or if it was edited, those of its substance."""
    receipt, books = views.journal.receipt(record), views.ledger.books
    if not isinstance(at := views.ledger.locate([receipt])[0], Span):
        return booked(views.journal.verdict(record), books)
    lines = range(at.line, at.line + len(receipt.text.splitlines()))
    return [entry for entry in books.entries if entry.line in lines and entry.file == at.file]


def _covering(name: str, line: int, views: Views) -> list[Entry]:
    """Return the entry that has a line of a file, which is named by the end of its path."""
    parts = PurePath(name).parts
    above = [
        entry
        for entry in views.ledger.books.entries
        if line - _MOST_LINES <= entry.line <= line and PurePath(entry.file).parts[-len(parts) :] == parts
    ]
    pairs = zip(above, views.ledger.excerpts(above), strict=True)
    return [entry for entry, excerpt in pairs if line < entry.line + len(excerpt.text.splitlines())]


def _notes(texts: set[bytes], views: Views) -> dict[bytes, Note]:
    """Return the notes that some entries were written for, so that their words learn the correction."""
    notes: dict[bytes, Note] = {}
    for record in islice(reversed(views.journal.state.standing.values()), _WRITES_SEARCHED):
        if len(notes) == len(texts):
            break
        if (text := bare(views.journal.receipt(record).text)) in texts and text not in notes:
            notes[text] = views.journal.verdict(record).note
    return notes
