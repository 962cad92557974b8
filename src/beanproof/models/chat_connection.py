"""From a model's settings to its chat. The agent and the benchmark both connect here."""

from functools import cached_property
from threading import Event, Timer

from beanproof.extras import require
from beanproof.models.chat import Chat, ChatFailed, Meter, Reply, Request, read_completion
from beanproof.models.chat_server import ServerChat
from beanproof.models.chat_settings import Settings
from beanproof.models.local import LocalModel


def connect(settings: Settings) -> Chat:
    """Return a model's chat. Nothing is loaded or sent until it is asked."""
    return ServerChat(settings) if settings.base_url else LocalChat(settings)


class LocalChat:
    """A `local/...` model, loaded at the first request, which a cascade may never make."""

    def __init__(self, settings: Settings) -> None:
        require("local", "xllamacpp", "gguf")
        self._settings = settings

    @cached_property
    def model(self) -> LocalModel:
        return LocalModel(self._settings.name)

    def ask(self, request: Request, meter: Meter) -> Reply:
        """Return the reply, or raise `ChatFailed`."""
        name, model = self._settings.name, self.model
        meter.charge(name)
        stop = request.abandoned or Event()
        timer = Timer(self._settings.timeout, stop.set)
        timer.start()
        try:
            reply = read_completion(model.chat(request.body(), stop))
        except ChatFailed as error:
            if stop.is_set():
                raise ChatFailed(name, self._settings.lateness) from error
            raise
        finally:
            timer.cancel()
        if reply is None:
            raise ChatFailed(name, "its reply is no chat completion")
        return meter.count(reply)
