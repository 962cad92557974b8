"""The proposers of entries: the built-in reader, language models and the user's own."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.models.chat_settings import Settings, default_models, settings_for
from beanproof.notes import Note
from beanproof.reading.proposals import Reading
from beanproof.records import Books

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
        from beanproof.models.chat_connection import connect

        settings = settings_for(name, base_url)
        return cls(settings, connect(settings))

    @property
    def name(self) -> str:
        """What `--model` and the journal call it."""
        return self.settings.name


@dataclass(frozen=True, slots=True)
class Builtin:
    """Stands for the pipeline's own reader in a list of proposers."""

    name: str = BUILTIN


AnyProposer = Builtin | LanguageModel | Proposer


def choose(models: Iterable[str | AnyProposer], base_url: str | None = None) -> list[AnyProposer]:
    """Turn the names of models into proposers, in the same order. With none, the user's defaults apply."""
    proposers: list[AnyProposer] = []
    for model in list(models) or dict.fromkeys(default_models()):
        if not isinstance(model, str):
            proposers.append(model)
        elif model == BUILTIN:
            proposers.append(Builtin())
        elif all(model != proposer.name for proposer in proposers):
            proposers.append(LanguageModel.named(model, base_url))
    return proposers or [Builtin()]
