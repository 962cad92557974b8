"""A `local/...` model as a chat."""

from functools import cached_property
from threading import Event, Timer
from typing import TYPE_CHECKING

from beanproof.extras import require
from beanproof.models.chat import ChatFailed, Meter, Reply, Request, read_completion
from beanproof.models.chat_settings import Settings

if TYPE_CHECKING:
    from beanproof.models.local import LocalModel


class LocalChat:
    """Loads its model at the first request, which a cascade may never make."""

    def __init__(self, settings: Settings) -> None:
        require("local", "xllamacpp", "gguf")
        self._settings = settings

    @cached_property
    def _model(self) -> "LocalModel":
        from beanproof.models.local import LocalModel

        return LocalModel(self._settings.name)

    def ask(self, request: Request, meter: Meter) -> Reply:
        """Return the reply, or raise `ChatFailed`."""
        from beanproof.models.local import RequestFailed

        name, model, late = self._settings.name, self._model, Event()
        meter.charge(name)
        timer = Timer(self._settings.timeout, late.set)
        timer.start()
        try:
            reply = read_completion(model.chat(request.body(), late))
        except RequestFailed as error:
            said = str(error).partition("gave no answer: ")[2].rstrip(".")
            raise ChatFailed(name, self._settings.lateness if late.is_set() else said) from error
        finally:
            timer.cancel()
        if reply is None:
            raise ChatFailed(name, "its reply is no chat completion")
        return meter.count(reply)
