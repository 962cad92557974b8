"""From a model's answer to Beancount text. The signs, the date, the currency and the wording are ours."""

import datetime
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal

from beanproof.agent.llm.replies import Answer, Movement
from beanproof.guard.fit import grows_on
from beanproof.ledger.render import render
from beanproof.notes import Note
from beanproof.reading.narration import word_note, word_row
from beanproof.reading.reader import Reader
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.records import Books, Entry, Posting
from beanproof.text.facts import Facts, read_facts
from beanproof.text.figure import is_whole

_HEADING_DATE = re.compile(r"^\d{4}[-/]\d\d?[-/]\d\d?(?=\s+(?:[*!\"]|txn\b))", re.MULTILINE)


def facts_of(note: Note, reader: Reader) -> Facts:
    """Return what parsing finds in a note."""
    text = note.text if note.row else reader.understand(note.text, note.today).plain
    return read_facts(text, note.today, reader.books)


def date_of(note: Note, facts: Facts) -> datetime.date:
    """Return the day of a note's event."""
    return note.row.date if note.row else facts.date


def currency_of(note: Note, facts: Facts, accounts: Iterable[str], reader: Reader) -> str:
    """Return the row's or the note's currency; else the only one that an account takes, or the ledger's."""
    chart = reader.books.accounts
    choices = [note.row.currency] if note.row else [figure.currency for figure in facts.figures]
    allowed = (chart[name].currencies for name in accounts if name in chart)
    choices += [currencies[0] for currencies in allowed if len(currencies) == 1]
    return next(filter(None, choices), reader.books.currency)


def transcribe(answer: Answer, note: Note, reader: Reader) -> str:
    """Return the text to compile for an answer; nothing if it has no entry."""
    facts, books = facts_of(note, reader), reader.books
    day = date_of(note, facts)
    if not answer.movements:
        # A model does not know what day it is. Where the words give one, the guard compares them.
        stated = facts.date_stated and not note.row
        return answer.beancount if stated else _HEADING_DATE.sub(str(day), answer.beancount)
    currency = currency_of(note, facts, (movement.account for movement in answer.movements), reader)
    postings = _postings(answer.movements, currency, facts, books)
    known = [posting for posting in postings if posting.account in books.accounts]
    if note.row:
        payee, narration = word_row(note.text, known, reader.history, day, reader.encoder)
    else:
        marked = reader.understand(note.text, note.today).marked
        payee, narration = word_note(marked, known, reader.history, day)
    return render(Entry(day, payee, narration, postings, tags=facts.tags, links=facts.links))


def _postings(
    movements: Sequence[Movement], currency: str, facts: Facts, books: Books
) -> tuple[Posting, ...]:
    stated, usual = {figure.value for figure in facts.figures}, books.places.get(currency, 2)
    postings = []
    for movement in movements:
        number = movement.amount
        if number not in stated:
            number = number.quantize(Decimal(10) ** -(usual or (0 if is_whole(number) else 2)), ROUND_HALF_UP)
        sign = SIGNS[grows_on(books.root_of(movement.account))] * (1 if movement.up else -1)
        postings.append(Posting(movement.account, books.with_usual_places(sign * number, currency), currency))
    return tuple(sorted(postings, key=lambda posting: posting.number < 0))
