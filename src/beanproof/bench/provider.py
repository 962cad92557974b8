"""Lets Inspect reach `local/...` models, through the embedded engine."""

from threading import Event
from typing import Any

import anyio.to_thread
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    Logprobs,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolChoice, ToolInfo

from beanproof.models.local import ContextExceeded, LocalModel, RequestFailed

_PASSED_ON = (
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "max_tokens",
    "frequency_penalty",
    "presence_penalty",
    "logprobs",
    "top_logprobs",
)


class LocalAPI(ModelAPI):
    """Text in, text out: no tools and no images."""

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        self._model = LocalModel(f"local/{model_name}")

    def max_connections(self) -> int:
        # More chats than slots would push each other's prefixes out between turns.
        return self._model.resources.slots

    def connection_key(self) -> str:
        return self._model.name

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        if tools:
            raise RequestFailed(self._model.name, "`tools` is not supported")
        stop = Event()
        try:
            reply = await anyio.to_thread.run_sync(
                self._model.chat, _request(input, config), stop, abandon_on_cancel=True
            )
        except ContextExceeded as error:
            return ModelOutput.from_content(self.model_name, "", "model_length", error=str(error))
        finally:
            stop.set()
        return self._output(reply)

    def _output(self, reply: dict[str, Any]) -> ModelOutput:
        choice, usage = reply["choices"][0], reply["usage"]
        output = ModelOutput.from_content(
            self.model_name,
            choice["message"]["content"],
            "max_tokens" if choice["finish_reason"] == "length" else "stop",
        )
        if choice["logprobs"]:
            output.choices[0].logprobs = Logprobs.model_validate(choice["logprobs"])
        reused = usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
        output.usage = ModelUsage(
            input_tokens=usage["prompt_tokens"] - reused,
            input_tokens_cache_read=reused,
            output_tokens=usage["completion_tokens"],
            total_tokens=usage["total_tokens"],
        )
        return output


@modelapi(name="local")
def local() -> type[ModelAPI]:
    """Register the provider."""
    return LocalAPI


def _request(messages: list[ChatMessage], config: GenerateConfig) -> dict[str, Any]:
    request = {name: value for name in _PASSED_ON if (value := getattr(config, name)) is not None}
    request["messages"] = [{"role": message.role, "content": message.text} for message in messages]
    if config.stop_seqs:
        request["stop"] = config.stop_seqs
    if shape := config.response_schema:
        schema = shape.json_schema.model_dump(exclude_none=True)
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": shape.name, "schema": schema},
        }
    return request | (config.extra_body or {})
