"""The entries that a person chose, under the words of their notes."""

from collections.abc import Hashable
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from beanproof.history.payees import payee_key, row_words
from beanproof.history.precedents import Precedents, shape_of, total_of
from beanproof.history.rows import facing
from beanproof.history.texts import Terms
from beanproof.notes import BankRow, Note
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


class _Answer(NamedTuple):
    entry: Entry
    account: str
    """Empty for a split."""
    is_own: bool


class ChosenAccount(NamedTuple):
    """The account that a person last chose for a payee's bank rows."""

    account: str
    is_settled: bool
    """Whether they did so twice in a row, and nothing speaks against it."""


class Corrections:
    """What a person booked for each wording of a note, oldest first."""

    def __init__(self, books: Books, precedents: Precedents) -> None:
        self._books, self._precedents = books, precedents
        self._by_words: dict[Terms, list[_Correction]] = {}
        self._by_row: dict[Hashable, list[_Answer]] = {}
        self._heads: set[Hashable] = set()

    def add(self, note: Note, entry: Entry) -> str:
        """Keep a correction. Return the note's words if they say something that the entry's don't."""
        words, facts = self._read(note)
        if set(terms(words)) <= _EMPTY:
            return ""
        if note.row is None:
            self._by_words.setdefault(terms(words), []).append(_Correction(entry, facts))
        return "" if set(telling(terms(words))) - _EMPTY <= set(terms(entry.words)) else words

    def add_row(self, text: str, row: BankRow, entry: Entry, is_own: bool) -> None:
        """Keep the answer for a bank row: the person's own entry, or a proposal that they approved."""
        others = facing(entry, row.account)
        answer = _Answer(entry, others[0].account if len(others) == 1 and others[0].is_plain else "", is_own)
        self._heads.add(_head(text, row))
        for key in _keys(text, row, entry.payee):
            self._by_row.setdefault(key, []).append(answer)

    def may_know(self, text: str, row: BankRow) -> bool:
        """Whether any answered row begins like this one. Unlike `choice`, it needs no payee."""
        return _head(text, row) in self._heads

    def choice(self, text: str, row: BankRow, payee: str) -> ChosenAccount | None:
        """Return the account that a person last chose for such rows, unless a later entry has another."""
        answers = max((self._by_row.get(key, []) for key in _keys(text, row, payee)), key=len, default=[])
        if not answers or not (account := answers[-1].account):
            return None
        alike = self.named_precedents(text, row)
        rivals = [entry for entry in alike if all(leg.account != account for leg in entry.postings)]
        run = list(takewhile(lambda answer: answer.account == account, reversed(answers)))
        latest = max(answer.entry.date for answer in answers)
        if any(rival.date > latest for rival in rivals):
            return None
        is_settled = len(run) > 1 and (not rivals or sum(answer.is_own for answer in run) > 1)
        return ChosenAccount(account, is_settled)

    def named_precedents(self, text: str, row: BankRow) -> list[Entry]:
        """Return the latest entry for each way in which the payee of a row was booked."""
        return [found.entry for found in self._precedents.like(text, row.date) if found.named >= _NAMED]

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
        if _marks(then) != _marks(facts) or not entry.is_plain:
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
        """Return the note's words without its amounts and date, and the facts that were read from it."""
        text, facts = note.text, read_facts(note.text, note.today, self._books)
        for start, end in reversed(facts.spans):
            text = f"{text[:start]} {text[end:]}"
        return " ".join(text.split()), facts


def _head(text: str, row: BankRow) -> Hashable:
    return row.amount > 0, terms(" ".join(row_words(text).head))


def _keys(text: str, row: BankRow, payee: str) -> list[Hashable]:
    """Rows are alike if all their words are, or if they begin alike and have one payee."""
    if not (name := row_words(text)).key:
        return []
    by_payee = [(_head(text, row), payee_key(payee), name.cards)] if payee else []
    return [(row.amount > 0, name.key), *by_payee]


def _marks(facts: Facts) -> list[tuple[object, ...]]:
    return [(figure.unit, figure.currency, figure.sign) for figure in facts.figures]
