"""From a model's settings to its chat. The agent and the benchmark both connect here."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from threading import Event, Timer

from beanproof.display import tell_user
from beanproof.extras import require
from beanproof.models.chat import Chat, ChatFailed, ContextExceeded, Meter, Reply, Request
from beanproof.models.chat_completion import Trouble, read_completion
from beanproof.models.chat_server import ServerChat
from beanproof.models.chat_settings import Settings
from beanproof.models.local import LocalModel


def connect(settings: Settings, announce: Callable[[str], None] = tell_user) -> "ThinkingChat":
    """Return a model's chat. Nothing is loaded or sent until it is asked.

    `announce` is told before text first leaves this machine.
    """
    return ThinkingChat(ServerChat(settings, announce) if settings.base_url else LocalChat(settings))


class ThinkingChat:
    """Gives a request's `thinking_tokens` to a model that thinks. One that only rambles is stopped early."""

    def __init__(self, plain: Chat) -> None:
        self.plain = plain
        self._thinks = False

    def ask(self, request: Request, meter: Meter) -> Reply:
        """Return the reply, or raise `ChatFailed`."""
        if not (request.max_tokens and request.thinking_tokens):
            return self.plain.ask(request, meter)
        if not self._thinks:
            reply = self.plain.ask(request, meter)
            self._thinks |= reply.thought
            if not (reply.thought and reply.cut_off):
                return reply
        try:
            return self.plain.ask(
                replace(request, max_tokens=request.max_tokens + request.thinking_tokens), meter
            )
        except ContextExceeded:
            # vLLM refuses a limit that its context has no room for, so the context is the tighter limit.
            return self.plain.ask(replace(request, max_tokens=None), meter)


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
        if isinstance(reply, Trouble):
            raise ChatFailed(name, reply.cause)
        return meter.count(reply)
