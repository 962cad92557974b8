"""An entry that a person approved is a precedent under the note's own words, which the ledger lacks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beanproof.agent.admission import objections
from beanproof.agent.journal.approvals import Written, booked
from beanproof.agent.proposers import Builtin
from beanproof.agent.verdict import PERSON, Decision, Verdict
from beanproof.findings import Code, Finding, Policy
from beanproof.history.precedents import shape_of, total_of
from beanproof.notes import Note
from beanproof.reading.proposals import Proposal, Reading
from beanproof.reading.reader import Reader
from beanproof.records import Books, Entry
from beanproof.text.facts import Facts, read_facts
from beanproof.text.terms import telling, terms

CONFIDENCE = 0.97
"""That of a usual entry, which rests on the same kind of evidence."""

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
    """The notes that a person settled, kept in step with the built-in reader."""

    def __init__(self, builtin: Builtin, approved: Callable[[], list[Written]]) -> None:
        self._builtin, self._approved = builtin, approved
        self._taught: Reader | None = None
        self._by_words: dict[tuple[str, ...], list[_Correction]] = {}

    def _catch_up(self, books: Books) -> None:
        """Teach a reader that is new. Another process's approval changes the ledger, and so the reader."""
        if (reader := self._builtin.reader(books)) is not self._taught:
            self._taught, self._by_words = reader, {}
            for written in self._approved():
                self.learn(written.verdict, books)

    def learn(self, verdict: Verdict, books: Books) -> None:
        """Take in an entry that a person approved, if they had something to decide."""
        reader, note = self._builtin.reader(books), verdict.note
        doubted = any(
            finding.has(Policy.CORRECTED) or finding.code == Code.RIVAL_PRECEDENT
            for finding in verdict.findings
        )
        if reader is not self._taught or not (doubted or verdict.draft.author == PERSON):
            return
        entries, facts = booked(verdict, books), read_facts(note.text, note.today, books)
        words = _words(note, facts)
        if len(entries) != 1 or set(terms(words)) <= _EMPTY:
            return
        if not set(telling(terms(words))) - _EMPTY <= set(terms(entries[0].words)):
            reader.learn(replace(entries[0], payee="", narration=words))
        if note.row is None:
            self._by_words.setdefault(terms(words), []).append(_Correction(entries[0], facts))

    def recall(self, note: Note, books: Books) -> Reading | None:
        """Return the entry that a person chose for the same words, ahead of the reader's own."""
        if any(objections(note, books)) or (entry := self._repeat(note, books)) is None:
            return None
        reading = self._builtin.propose(note, books)
        findings = [finding for finding in reading.findings if not finding.has(Policy.CORRECTED)]
        findings += self._rivals(note, entry, books)
        others = [other for other in reading.proposals if shape_of(other.entry) != shape_of(entry)]
        return Reading((Proposal(entry, CONFIDENCE, "correction"), *others), tuple(findings))

    def excuse(self, verdict: Verdict, books: Books) -> Verdict:
        """Drop the guard's doubts about accounts that a person chose for the same words."""
        if verdict.decision is not Decision.REVIEW or len(verdict.transactions) != 1:
            return verdict
        entry = self._repeat(verdict.note, books)
        if entry is None or set(entry.postings) != set(verdict.transactions[0].postings):
            return verdict
        kept = [
            f
            for f in verdict.findings
            if not f.has(Policy.CORRECTED) or f in verdict.draft.doubts or f.code == Code.UNSURE
        ]
        return replace(verdict, findings=tuple(kept))

    def _earlier(self, note: Note, facts: Facts) -> list[_Correction]:
        return [] if note.row else self._by_words.get(terms(_words(note, facts)), [])

    def _repeat(self, note: Note, books: Books) -> Entry | None:
        """The latest correction of these words, with the new date and amount if that carries over."""
        self._catch_up(books)
        # A question has the same words as the note that it asks about.
        if not self._by_words or "?" in note.text:
            return None
        facts = read_facts(note.text, note.today, books)
        if not (earlier := self._earlier(note, facts)):
            return None
        entry, then = earlier[-1].entry, earlier[-1].facts
        was, now = ([figure.value for figure in each.figures] for each in (then, facts))
        if _marks(then) != _marks(facts) or not all(leg.is_plain for leg in entry.postings):
            return None
        entry = replace(entry, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0)
        if was == now and total_of(entry) in {*was, sum(was)}:
            return entry
        if len(entry.postings) == 2 and was == [total_of(entry)]:
            places = books.places.get(entry.postings[0].currency, 2)
            number = now[0] + Decimal(0).scaleb(-places)
            legs = (replace(leg, number=number.copy_sign(leg.number)) for leg in entry.postings)
            return replace(entry, postings=tuple(legs))
        return None

    def _rivals(self, note: Note, entry: Entry, books: Books) -> Iterable[Finding]:
        """One gift from the usual grocer is no new rule. Two corrections in a row are."""
        facts = read_facts(note.text, note.today, books)
        earlier = [correction.entry for correction in self._earlier(note, facts)]
        if len(earlier) > 1:
            rivals = [earlier[-2]]
        else:
            precedents = self._builtin.reader(books).precedents.like(note.text, facts.date)
            rivals = [precedent.entry for precedent in precedents if precedent.named >= _NAMED]
        for rival in rivals:
            if others := sorted(account for account, _ in shape_of(rival) - shape_of(entry)):
                message = (
                    f"This follows your last correction, but on {rival.date} it was {' and '.join(others)}."
                )
                return [Code.RIVAL_PRECEDENT.finding(message)]
        return []


def _words(note: Note, facts: Facts) -> str:
    """The note without its amounts and its date."""
    text = note.text
    for start, end in reversed(facts.spans):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(text.split())


def _marks(facts: Facts) -> list[tuple[object, ...]]:
    return [(figure.unit, figure.currency, figure.sign) for figure in facts.figures]
