"""The entries that a person chose, under the words of their notes."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beanproof.history.precedents import Precedents, shape_of, total_of
from beanproof.history.texts import Terms
from beanproof.notes import Note
from beanproof.records import Books, Entry
from beanproof.text.facts import Facts, read_facts
from beanproof.text.terms import telling, terms

_NAMED = 0.7
# Words that would fit any entry. A note with no others says nothing about the next one.
_EMPTY = frozenset(
    terms(
        "a an the my i we it to for on at of in by with from was spent spend paid pay payment bought buy "
        "purchase got received sent money cash card debit credit stuff things something"
    )
)


class _Correction(NamedTuple):
    entry: Entry
    facts: Facts


class Corrections:
    """What a person booked for each wording of a note, oldest first."""

    def __init__(self, books: Books, precedents: Precedents) -> None:
        self._books, self._precedents = books, precedents
        self._by_words: dict[Terms, list[_Correction]] = {}

    def add(self, note: Note, entry: Entry) -> str:
        """Keep a correction. Return the note's words if they say something that the entry's don't."""
        words, facts = self._read(note)
        if set(terms(words)) <= _EMPTY:
            return ""
        if note.row is None:
            self._by_words.setdefault(terms(words), []).append(_Correction(entry, facts))
        return "" if set(telling(terms(words))) - _EMPTY <= set(terms(entry.words)) else words

    def repeat(self, note: Note) -> Entry | None:
        """Return the latest correction of these words, with the new date and amount if that carries over."""
        # A question has the same words as the note that it asks about.
        if not self._by_words or note.row or "?" in note.text:
            return None
        words, facts = self._read(note)
        if not (earlier := self._by_words.get(terms(words))):
            return None
        entry, then = earlier[-1]
        was, now = ([figure.value for figure in each.figures] for each in (then, facts))
        if _marks(then) != _marks(facts) or not all(leg.is_plain for leg in entry.postings):
            return None
        entry = replace(entry, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0)
        if was == now and total_of(entry) in {*was, sum(was)}:
            return entry
        if len(entry.postings) == 2 and was == [total_of(entry)]:
            places = self._books.places.get(entry.postings[0].currency, 2)
            number = now[0] + Decimal(0).scaleb(-places)
            legs = (replace(leg, number=number.copy_sign(leg.number)) for leg in entry.postings)
            return replace(entry, postings=tuple(legs))
        return None

    def rival(self, note: Note, repeat: Entry) -> Entry | None:
        """Return an entry with other accounts that stands against a repeat.

        One gift from the usual grocer is no new rule. Two corrections in a row are.
        """
        earlier = self._by_words[terms(self._read(note)[0])]
        if len(earlier) > 1:
            rivals = [earlier[-2].entry]
        else:
            rivals = [p.entry for p in self._precedents.like(note.text, repeat.date) if p.named >= _NAMED]
        return next((rival for rival in rivals if shape_of(rival) - shape_of(repeat)), None)

    def _read(self, note: Note) -> tuple[str, Facts]:
        """The note without its amounts and its date, and those."""
        text, facts = note.text, read_facts(note.text, note.today, self._books)
        for start, end in reversed(facts.spans):
            text = f"{text[:start]} {text[end:]}"
        return " ".join(text.split()), facts


def _marks(facts: Facts) -> list[tuple[object, ...]]:
    return [(figure.unit, figure.currency, figure.sign) for figure in facts.figures]
