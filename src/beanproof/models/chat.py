"""One way to ask any chat model, embedded or behind a server."""

import re
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Protocol

from beanproof.errors import BeanproofError

Json = dict[str, Any]

MOST_REQUESTS = 12
_TAG = "(?:think|thinking|reasoning)>"
_THOUGHT = re.compile(rf"\A.*</{_TAG}|<{_TAG}.*", re.IGNORECASE | re.DOTALL)


class ChatFailed(BeanproofError):
    """A model gave no reply. The message holds no key."""

    def __init__(self, model: str, cause: str) -> None:
        super().__init__(f"{model} gave no answer: {cause}.")


class ContextExceeded(ChatFailed):
    """The prompt alone is longer than the model's context. A prompt is never cut to fit."""


@dataclass(frozen=True, slots=True)
class Request:
    """A conversation that awaits its next reply."""

    messages: tuple[tuple[str, str], ...]
    """Each one's role and text."""
    schema: Json | None = None
    max_tokens: int | None = 256
    """None leaves the reply whatever room the context has."""
    temperature: float = 0.0
    seed: int = 0
    options: Json = field(default_factory=lambda: {"logprobs": True, "top_logprobs": 1})
    """Further fields of the request. One that is None is left to the server."""
    reasoning_effort: str | None = None
    thinking_tokens: int = 0
    """Room beyond `max_tokens`, which only a model that is seen to think is given."""
    abandoned: Event | None = None
    """Setting it stops an embedded model, which an interrupt of another thread would not."""

    def body(self) -> Json:
        """Return it as a chat completion request, less the model's name."""
        body: Json = {
            "messages": [{"role": role, "content": text} for role, text in self.messages],
            "max_tokens": self.max_tokens,
            "temperature": self.temperature,
            "seed": self.seed,
            "reasoning_effort": self.reasoning_effort,
            **self.options,
        }
        if self.schema is not None:
            named = {"name": "entry", "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return {name: value for name, value in body.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model said, and what that cost."""

    text: str
    cut_off: bool = False
    logprobs: tuple[tuple[str, float], ...] = ()
    """Each token with the logarithm of its chance; empty unless the server measured them all."""
    input_tokens: int = 0
    output_tokens: int = 0
    thought: bool = False
    """Whether the model spent tokens on reasoning, shown or hidden."""


@dataclass(slots=True)
class Meter:
    """What one note has cost one model. Retries and samples count."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    most_requests: float = MOST_REQUESTS

    def charge(self, model: str) -> None:
        """Count a request that is about to be made, or refuse it."""
        if self.requests >= self.most_requests:
            raise ChatFailed(model, f"the note has used its {self.most_requests} requests")
        self.requests += 1

    def count(self, reply: Reply) -> Reply:
        """Add a reply's tokens."""
        self.input_tokens += reply.input_tokens
        self.output_tokens += reply.output_tokens
        return reply


class Chat(Protocol):
    """A model that can be asked."""

    def ask(self, request: Request, meter: Meter) -> Reply:
        """Return the reply, or raise `ChatFailed`."""


def without_thoughts(text: str) -> str:
    """Return a reply less the reasoning that some models write between tags such as `<think>`."""
    return _THOUGHT.sub("", text)
