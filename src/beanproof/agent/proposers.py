"""Who may suggest entries."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from beanproof.errors import BeanproofError
from beanproof.ledger.books import Books
from beanproof.ledger.records import Entry
from beanproof.models.encoder import Encoder
from beanproof.reading.note import Note, Reading
from beanproof.reading.reader import Reader


class Proposer(Protocol):
    """Anything that suggests entries for a note. What it suggests is compiled and guarded."""

    @property
    def name(self) -> str:
        """What `--model` and the journal call it."""

    def propose(self, note: Note, books: Books) -> Reading:
        """Return the likeliest entries, best first."""


class UnknownModelError(BeanproofError):
    """`--model` names no proposer."""

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no model called {name!r}. The only one is {Builtin.name!r}.")


class Builtin:
    """The built-in reader: loaded when first needed, and kept in step with the books."""

    name = "builtin"

    def __init__(self, encoder_folder: Path | None = None, progress: bool = False) -> None:
        self._folder, self._progress = encoder_folder, progress
        self._encoder: Encoder | None = None
        self._reader: Reader | None = None
        self._books: Books | None = None

    def propose(self, note: Note, books: Books) -> Reading:
        """Read the note."""
        return self.reader(books).read(note)

    def reader(self, books: Books) -> Reader:
        """Return a reader that knows these books."""
        if self._reader is None or self._books is not books:
            self._encoder = self._encoder or Encoder.load(self._folder, self._progress)
            self._reader, self._books = Reader(books, self._encoder), books
        return self._reader

    def learn(self, entries: Iterable[Entry], before: Books, after: Books) -> None:
        """Take in our own write, which is quicker than reading the whole history again."""
        if self._reader is not None and self._books is before and after.accounts == before.accounts:
            for entry in entries:
                self._reader.learn(entry)
            self._books = after


def choose(models: Iterable[str | Proposer], builtin: Builtin) -> list[Proposer]:
    """Turn the names of models into proposers, in the same order."""
    proposers: list[Proposer] = []
    for model in models:
        if not isinstance(model, str):
            proposers.append(model)
        elif model == builtin.name:
            proposers.append(builtin)
        else:
            raise UnknownModelError(model)
    return proposers or [builtin]
