"""The one object that the reader, the guard and the importer ask about the past."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from beanproof.history.corrections import Corrections
from beanproof.history.habits import Habits
from beanproof.history.holdings import Holdings
from beanproof.history.parties import MOST_ENTRIES, Parties
from beanproof.history.precedents import Precedents
from beanproof.history.recent import Recent
from beanproof.history.rows import RowHistory
from beanproof.notes import Note
from beanproof.records import Books, Entry


class History:
    """What one set of books has done, under several indexes that all follow `add`."""

    def __init__(self, books: Books) -> None:
        self.books = books
        """As they were at the start: the chart holds, but later entries are only in the indexes."""
        self.precedents = Precedents(books.entries)
        self.holdings = Holdings(books.entries)
        self.corrections = Corrections(books, self.precedents)
        self._booked: list[Entry] = [] if self.precedents.table else list(books.entries)
        """The entries that are not in the table."""
        self._in_recent = 0

    def add(self, entry: Entry) -> None:
        """Learn from a newly booked entry."""
        self._booked.append(entry)
        self.precedents.add(entry)
        self.holdings.add(entry)

    def correct(self, note: Note, entry: Entry) -> None:
        """Learn that a person chose a booked entry for a note, whose words the entry may lack."""
        if words := self.corrections.add(note, entry):
            self.precedents.add(replace(entry, payee="", narration=words))

    @property
    def habits(self) -> Habits:
        """The counts of booked entries. A correction's words are no second entry here."""
        habits = self._habits
        for entry in self._booked[len(habits.profiles) - len(self.precedents.table) :]:
            habits.add(entry)
        return habits

    @property
    def recent(self) -> Recent:
        """The latest booked entries of each account and payee."""
        for entry in self._booked[self._in_recent :]:
            self._recent.add(entry)
        self._in_recent = len(self._booked)
        return self._recent

    def rows(self, topic: Callable[[str], int], recent: int) -> RowHistory:
        """Return the precedents as bank rows. `topic` picks an account for the words of the `recent` ones."""
        rows, entries = self._rows, self.precedents.entries
        for at in range(len(rows.entries), len(entries)):
            rows.add(entries[at], topic(entries[at].words) if at >= len(entries) - recent else -1)
        return rows

    @property
    def parties(self) -> Parties:
        """Who stood behind the banks' texts in the latest entries."""
        parties, entries = self._parties, self.precedents.entries
        for entry in entries[max(parties.seen, len(entries) - MOST_ENTRIES) :]:
            parties.add(entry)
        parties.seen = len(entries)
        return parties

    @cached_property
    def _parties(self) -> Parties:
        return Parties(self.books)

    @cached_property
    def _habits(self) -> Habits:
        return Habits(self.precedents.table, self.precedents.entry_texts)

    @cached_property
    def _recent(self) -> Recent:
        return Recent(self.precedents.table)

    @cached_property
    def _rows(self) -> RowHistory:
        return RowHistory(self.books.accounts)
