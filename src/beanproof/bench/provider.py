"""Inspect's client for a model. It goes through the agent's own chat wherever that knows the name."""

import math
import os
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import anyio.to_thread
from inspect_ai import model as inspect
from inspect_ai.tool import ToolChoice, ToolInfo

from beanproof.bench.calls import MOST_FAILURES
from beanproof.errors import BeanproofError
from beanproof.models.chat import ChatFailed, ContextExceeded, Meter, Reply, Request
from beanproof.models.chat_connection import LocalChat
from beanproof.models.chat_server import ServerChat
from beanproof.models.chat_settings import LOCAL, PROVIDERS, UnknownModelError, settings_for

CONCURRENCY, RETRIES, TIMEOUT = 16, 3, 1800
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


def connect(name: str, serving: Serving) -> inspect.Model:
    """Return the client for one of the agent's names, or for any other that Inspect has a provider for."""
    provider, _, rest = name.partition("/")
    config = inspect.GenerateConfig(max_connections=serving.concurrency)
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
        return inspect.get_model(name, config=config, base_url=serving.base_url, memoize=False)
    except Exception as error:  # Every provider raises classes of its own.
        cause = " ".join(str(error).replace("[bold]", "").replace("[/bold]", "").split())
        raise BeanproofError(f"{name} can't be used: {cause}") from error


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
        self._chat = ServerChat(settings, lambda notice: None) if settings.base_url else LocalChat(settings)
        # More chats than an embedded model has slots would push each other's prefixes out between turns.
        self._slots = self._chat.model.resources.slots if isinstance(self._chat, LocalChat) else CONCURRENCY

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
        return self._output(reply)

    def _output(self, reply: Reply) -> inspect.ModelOutput:
        output = inspect.ModelOutput.from_content(
            self.model_name, reply.text, "max_tokens" if reply.cut_off else "stop"
        )
        if tokens := [inspect.Logprob(token=token, logprob=logprob) for token, logprob in reply.logprobs]:
            output.choices[0].logprobs = inspect.Logprobs(content=tokens)
        read, written = reply.input_tokens, reply.output_tokens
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
