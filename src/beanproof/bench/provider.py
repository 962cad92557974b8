"""Inspect's client for a model. It goes through the agent's own chat wherever that knows the name."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Event
from typing import Any
from urllib.request import getproxies

import anyio.to_thread
from inspect_ai import model as inspect
from inspect_ai.tool import ToolChoice, ToolInfo

from beanproof.errors import BeanproofError
from beanproof.models import chat_connection
from beanproof.models.chat import ChatFailed, ContextExceeded, Meter, Reply, Request
from beanproof.models.chat_server import OPENAI_VARIABLES
from beanproof.models.chat_settings import (
    LOCAL,
    PROVIDERS,
    THINKING_TOKENS,
    Effort,
    UnknownModelError,
    settings_for,
)

CONCURRENCY, RETRIES, TIMEOUT = 16, 3, 1800
MOST_FAILURES = 8
_PASSED_ON = "temperature top_p top_k seed frequency_penalty presence_penalty logprobs top_logprobs"
_CLOUDS = "azure", "bedrock", "vertex"
"""As in `anthropic/bedrock/MODEL`, which only Inspect's own client can sign in to."""


@dataclass(frozen=True, slots=True)
class Serving:
    """How the models are reached. None of it shapes a reply, so it may change when a run is resumed."""

    base_url: str | None = None
    concurrency: int | None = None
    retries: int = RETRIES
    timeout: int | None = None


def connect(name: str, serving: Serving, reasoning_effort: Effort | None = None) -> inspect.Model:
    """Return the client for one of the agent's names, or for any other that Inspect has a provider for."""
    provider, _, rest = name.partition("/")
    config = inspect.GenerateConfig(max_connections=serving.concurrency, reasoning_effort=reasoning_effort)
    if provider in PROVIDERS and rest.partition("/")[0] not in _CLOUDS:
        limits: dict[str, Any] = {"retries": serving.retries, "timeout": serving.timeout}
        return inspect.get_model(
            f"beanproof/{name}", config=config, base_url=serving.base_url, memoize=False, **limits
        )
    if not rest:
        raise UnknownModelError(name)
    # Given no address, this provider would start a server on every interface.
    if provider == "vllm-completions" and not (serving.base_url or os.environ.get("VLLM_BASE_URL")):
        raise BeanproofError(f"{name} needs a running server: pass --base-url, or set VLLM_BASE_URL.")
    config.max_retries, config.attempt_timeout = serving.retries, serving.timeout or TIMEOUT
    try:
        with _environment_for(provider):
            return inspect.get_model(name, config=config, base_url=serving.base_url, memoize=False)
    except Exception as error:  # Every provider raises classes of its own.
        cause = " ".join(str(error).replace("[bold]", "").replace("[/bold]", "").split())
        raise BeanproofError(f"{name} can't be used: {cause}") from error


@contextmanager
def _environment_for(provider: str) -> Iterator[None]:
    """Most of Inspect's clients are OpenAI's SDK, which reads its headers and proxies as it is made."""
    before = dict(os.environ)
    if provider != "openai":
        for variable in OPENAI_VARIABLES:
            os.environ.pop(variable, None)
    if (proxies := getproxies()) and proxies.get("no") != "*":
        # Once one such variable is set, the system's own proxy settings are no longer read.
        os.environ |= {f"{scheme}_proxy": address for scheme, address in proxies.items()}
        os.environ["no_proxy"] = f"{proxies.get('no', '')},localhost,127.0.0.1,0.0.0.0,::1".lstrip(",")
    try:
        yield
    finally:
        for variable in os.environ.keys() - before.keys():
            del os.environ[variable]
        os.environ |= before


def limited(model: inspect.Model, tokens: int, room_to_think: bool) -> inspect.GenerateConfig:
    """Return the limit for one reply. Inspect's own `--max-tokens` outranks it.

    Only our own chat sees whether a model thinks. Under Inspect's clients, a reasoning effort says so.
    """
    if model.config.max_tokens:
        return inspect.GenerateConfig(max_tokens=model.config.max_tokens)
    room = (model.config.reasoning_tokens or THINKING_TOKENS) if room_to_think else 0
    if isinstance(model.api, ChatAPI):
        return inspect.GenerateConfig(max_tokens=tokens, reasoning_tokens=room)
    thinks = model.config.reasoning_effort not in (None, "none") or model.config.reasoning_tokens
    return inspect.GenerateConfig(max_tokens=tokens + (room if thinks else 0))


class ChatAPI(inspect.ModelAPI):
    """`beanproof/NAME` is the agent's model NAME. Text in, text out: no tools and no images."""

    prefix = ""

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        retries: int = RETRIES,
        timeout: int | None = None,
        **_: Any,
    ) -> None:
        super().__init__(model_name)
        settings = settings_for(
            self.prefix + model_name, base_url, timeout=TIMEOUT, most_failures=MOST_FAILURES
        )
        self._settings = settings = replace(settings, retries=retries, timeout=timeout or settings.timeout)
        # The notice speaks of notes and ledgers, which a benchmark does not send.
        self._chat = chat_connection.connect(settings, announce=lambda notice: None)
        self._slots = CONCURRENCY
        if isinstance(self._chat.plain, chat_connection.LocalChat):
            # More chats than it has slots would push each other's prefixes out between turns.
            self._slots = self._chat.plain.model.resources.slots

    def max_connections(self) -> int:
        return self._slots

    def connection_key(self) -> str:
        return self._settings.name

    async def generate(
        self,
        input: list[inspect.ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: inspect.GenerateConfig,
    ) -> inspect.ModelOutput:
        if tools:
            raise ChatFailed(self._settings.name, "`tools` is not supported")
        options = {name: getattr(config, name) for name in _PASSED_ON.split()} | {"stop": config.stop_seqs}
        request = Request(
            tuple((message.role, message.text) for message in input),
            config.response_schema.json_schema.model_dump(exclude_none=True)
            if config.response_schema
            else None,
            config.max_tokens or self._settings.max_tokens,
            options=options | (config.extra_body or {}),
            reasoning_effort=config.reasoning_effort or self._settings.reasoning_effort,
            thinking_tokens=config.reasoning_tokens
            or (0 if config.max_tokens else self._settings.thinking_tokens),
            abandoned=(abandoned := Event()),
        )
        # Inspect bounds the requests in flight, so the threads need no limit of their own.
        unlimited, meter = anyio.CapacityLimiter(math.inf), Meter(most_requests=math.inf)
        try:
            reply = await anyio.to_thread.run_sync(
                self._chat.ask, request, meter, abandon_on_cancel=True, limiter=unlimited
            )
        except ContextExceeded as error:
            return inspect.ModelOutput.from_content(self.model_name, "", "model_length", error=str(error))
        finally:
            abandoned.set()
        return self._output(reply, meter)

    def _output(self, reply: Reply, meter: Meter) -> inspect.ModelOutput:
        output = inspect.ModelOutput.from_content(
            self.model_name, reply.text, "max_tokens" if reply.cut_off else "stop"
        )
        if tokens := [inspect.Logprob(token=token, logprob=logprob) for token, logprob in reply.logprobs]:
            output.choices[0].logprobs = inspect.Logprobs(content=tokens)
        read, written = meter.input_tokens, meter.output_tokens
        output.usage = inspect.ModelUsage(
            input_tokens=read, output_tokens=written, total_tokens=read + written
        )
        return output


@inspect.modelapi(name="beanproof")
def own() -> type[inspect.ModelAPI]:
    """Register `beanproof/...`."""
    return ChatAPI


@inspect.modelapi(name=LOCAL)
def local() -> type[inspect.ModelAPI]:
    """Register `local/...` under its own name too, since Inspect has no such provider."""
    return type("LocalAPI", (ChatAPI,), {"prefix": f"{LOCAL}/"})
