"""The reader and its history, kept in step with a ledger that changes."""

from collections.abc import Callable, Iterable
from functools import cache

from beanproof.agent.corrections import is_correction
from beanproof.agent.journal.approvals import booked
from beanproof.agent.verdict import PERSON, Verdict
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.reading.reader import Reader
from beanproof.records import Books, Entry


class Memory:
    """Builds a reader when one is first needed, and again whenever someone else has changed the ledger."""

    def __init__(
        self, ledger: Ledger, encoder: Callable[[], Encoder], approved: Callable[[], Iterable[Verdict]]
    ) -> None:
        """`approved` lists the written entries that a person has seen, oldest first."""
        self._ledger, self._encoder, self._approved = ledger, cache(encoder), approved
        self._reader: Reader | None = None
        self._books: Books | None = None

    @property
    def reader(self) -> Reader:
        """A reader that knows the books as they now are, and every correction that they still hold."""
        books = self._ledger.books
        if self._reader is None or self._books is not books:
            reader = Reader(books, self._encoder())
            for verdict in self._approved():
                self._correct(reader, verdict)
            self._reader, self._books = reader, books
        return self._reader

    def learn(self, entries: Iterable[Entry], before: Books, approved: Iterable[Verdict] = ()) -> None:
        """Take in our own write to the books `before`, which is quicker than reading them all again."""
        after = self._ledger.books
        if self._reader is not None and self._books is before and after.accounts == before.accounts:
            self._books = after
            for entry in entries:
                self._reader.learn(entry)
            for verdict in approved:
                self._correct(self._reader, verdict)

    def _correct(self, reader: Reader, approved: Verdict) -> None:
        if is_correction(approved) and len(entries := booked(approved, self._ledger.books)) == 1:
            reader.learn(entries[0], corrects=approved.note)
            if row := approved.note.row:
                is_own = approved.draft.author == PERSON
                reader.history.corrections.add_row(approved.note.text, row, entries[0], is_own)
