"""Who may suggest entries."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.ledger.ledger import Ledger
from beanproof.models.chat_settings import Settings, default_models, settings_for
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.name_vectors import RememberingEncoder
from beanproof.reading.proposals import Reading
from beanproof.reading.reader import Reader
from beanproof.records import Books, Entry

if TYPE_CHECKING:
    from beanproof.models.chat import Chat


class Proposer(Protocol):
    """Anything that suggests entries for a note. What it suggests is compiled and guarded."""

    @property
    def name(self) -> str:
        """What `--model` and the journal call it."""

    def propose(self, note: Note, books: Books) -> Reading:
        """Return the likeliest entries, best first."""


@dataclass(frozen=True, slots=True)
class LanguageModel:
    """A chat model, whose answers go through the repair loop."""

    settings: Settings
    chat: "Chat"

    @classmethod
    def named(cls, name: str, base_url: str | None = None) -> "LanguageModel":
        """Find a model by its name. Nothing is loaded or sent until it is asked."""
        settings = settings_for(name, base_url)
        if not settings.base_url:
            from beanproof.models.chat_local import LocalChat

            return cls(settings, LocalChat(settings))
        from beanproof.models.chat_server import ServerChat

        return cls(settings, ServerChat(settings))

    @property
    def name(self) -> str:
        """What `--model` and the journal call it."""
        return self.settings.name


class Builtin:
    """The built-in reader: loaded when first needed, and kept in step with the books."""

    name = BUILTIN

    def __init__(self, encoder_folder: Path | None = None, progress: bool = False) -> None:
        self._folder, self._progress = encoder_folder, progress
        self._encoder: Encoder | None = None
        self._reader: Reader | None = None
        self._books: Books | None = None
        self.ledger: Ledger | None = None
        """Where the lots of a sale are looked up."""

    def propose(self, note: Note, books: Books) -> Reading:
        """Read the note."""
        return self.reader(books).read(note, self.ledger)

    def reader(self, books: Books) -> Reader:
        """Return a reader that knows these books."""
        if self._reader is None or self._books is not books:
            self._encoder = self._encoder or RememberingEncoder.load(self._folder, self._progress)
            self._reader, self._books = Reader(books, self._encoder), books
        return self._reader

    def learn(self, entries: Iterable[Entry], before: Books, after: Books) -> None:
        """Take in our own write, which is quicker than reading the whole history again."""
        if self._reader is not None and self._books is before and after.accounts == before.accounts:
            for entry in entries:
                self._reader.learn(entry)
            self._books = after


def choose(
    models: Iterable[str | Proposer | LanguageModel], builtin: Builtin, base_url: str | None = None
) -> list[Proposer | LanguageModel]:
    """Turn the names of models into proposers, in the same order. With none, the user's defaults apply."""
    proposers: list[Proposer | LanguageModel] = []
    for model in list(models) or dict.fromkeys(default_models()):
        if not isinstance(model, str):
            proposers.append(model)
        elif model == builtin.name:
            proposers.append(builtin)
        elif all(model != proposer.name for proposer in proposers):
            proposers.append(LanguageModel.named(model, base_url))
    return proposers or [builtin]
