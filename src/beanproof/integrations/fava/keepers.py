"""What Fava's threads share: the Bookkeepers, and the records that a page holds a ticket for."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from secrets import token_urlsafe
from threading import Lock
from typing import Generic, TypeVar

from beanproof import BeanproofError, Bookkeeper
from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.models.chat_settings import default_models

T = TypeVar("T")

_PATIENCE_SECONDS = 2


class Keepers:
    """Language models get a Bookkeeper of their own, so that one that hangs holds up nothing else."""

    def __init__(self, path: str) -> None:
        self._path, self._turn, self._models_turn = path, Lock(), Lock()

    @cached_property
    def models(self) -> list[str]:
        """The user's language models."""
        return [name for name in default_models() if name != BUILTIN]

    @cached_property
    def _quick(self) -> Bookkeeper:
        return Bookkeeper.open(self._path, models=[BUILTIN])

    @cached_property
    def _slow(self) -> Bookkeeper:
        return Bookkeeper.open(self._path)

    @contextmanager
    def turn(self, with_models: bool = False) -> Iterator[Bookkeeper]:
        """Lend a Bookkeeper to one thread. Nobody waits long for a model, since Fava has few threads."""
        if not (with_models and self.models):
            with self._turn:
                yield self._quick
            return
        if not self._models_turn.acquire(timeout=_PATIENCE_SECONDS):
            raise BeanproofError("The model is still busy with an earlier request. Wait, or go without it.")
        try:
            yield self._slow
        finally:
            self._models_turn.release()


class Tickets(Generic[T]):
    """Records stay on the server, so a page can neither change a decision nor claim to have shown a doubt."""

    def __init__(self, most: int) -> None:
        self._most, self._records, self._lock = most, dict[str, T](), Lock()

    def issue(self, record: T) -> str:
        """Keep a record, and let the oldest lapse if there are too many."""
        with self._lock:
            self._records[ticket := token_urlsafe()] = record
            if len(self._records) > self._most:
                del self._records[next(iter(self._records))]
        return ticket

    def get(self, ticket: str) -> T | None:
        """Return a record, unless its ticket has lapsed or is from before a restart."""
        return self._records.get(ticket)
