"""A chat model inside this process, run by llama.cpp. It takes and gives OpenAI's chat objects."""

import json
import os
import re
import secrets
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any, Self

from beanproof.errors import BeanproofError
from beanproof.extras import require
from beanproof.models.chat import ChatFailed as RequestFailed
from beanproof.models.chat import ContextExceeded, Json
from beanproof.models.local_files import ModelUnavailable, model_file

__all__ = ["ContextExceeded", "LocalModel", "ModelUnavailable", "RequestFailed", "Resources"]

PREFIX = "local/"

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSUPPORTED = "tools", "stream"


@dataclass(frozen=True, slots=True)
class Resources:
    """What the engine may use. Each field has a variable: `threads` is `BEANPROOF_THREADS`."""

    threads: int = 0
    """0 leaves the choice to llama.cpp, which takes one for each physical core."""
    slots: int = 1
    """Requests that are decoded together. The others wait."""
    context: int = 16384
    """Tokens of prompt and reply in one slot. The length that the model was trained for caps it."""

    @classmethod
    def from_environment(cls) -> Self:
        """Return the defaults, overridden by the environment's variables."""
        bounds = {"threads": (1, 512), "slots": (1, 256), "context": (256, 2**20)}
        chosen = {}
        for name, (least, most) in bounds.items():
            variable = f"BEANPROOF_{name.upper()}"
            if text := os.environ.get(variable, "").strip():
                if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
                    raise BeanproofError(f"{variable} must be a number from {least} to {most}, not {text!r}.")
                chosen[name] = int(text)
        return cls(**chosen)


class LocalModel:
    """One loaded model. Threads may share it; a request re-reads only what follows a known prefix."""

    def __init__(self, name: str, resources: Resources | None = None) -> None:
        """Load `local/<file, folder or hub repository>`, fetching and converting it the first time."""
        require("local", "xllamacpp", "gguf")
        source = name.removeprefix(PREFIX)
        self.name = PREFIX + source
        self.resources = resources or Resources.from_environment()
        self.file = model_file(source)
        self._server = _start(source, self.file, self.resources)

    @property
    def address(self) -> str:
        """The port that llama.cpp insists on opening: on loopback, behind a key that nobody is given."""
        return str(self._server.listening_address)

    def chat(self, request: Mapping[str, Any], stop: Event | None = None) -> Json:
        """Answer a chat completion request, with `response_format` and `logprobs` if it has them.

        Setting `stop`, or an interrupt, abandons the request at its next token.
        """
        if asked := [key for key in _UNSUPPORTED if request.get(key)] + ["n"] * (request.get("n", 1) != 1):
            raise RequestFailed(self.name, f"`{asked[0]}` is not supported")
        # Only a streamed request can be abandoned, and progress makes it so while the prompt is read.
        streamed = {"stream": True, "stream_options": {"include_usage": True}, "return_progress": True}
        body = _LONE_SURROGATE.sub("\ufffd", json.dumps({**request, **streamed}, ensure_ascii=False))
        chunks: list[Json] = []
        left = Event()

        def receive(chunk: Json | list[Json]) -> bool:
            chunks.extend(chunk if isinstance(chunk, list) else [chunk])
            return left.is_set() or bool(stop and stop.is_set())

        # Native code does not see Ctrl-C, so the caller's thread only waits.
        with ThreadPoolExecutor(1) as worker:
            try:
                worker.submit(self._server.handle_chat_completions, json.loads(body), receive).result()
            except (ValueError, RuntimeError) as error:
                raise RequestFailed(self.name, str(error)) from error
            finally:
                left.set()
        return self._joined(chunks)

    def _joined(self, chunks: Sequence[Json]) -> Json:
        for chunk in chunks:
            if error := chunk.get("error"):
                if error.get("type") == "exceed_context_size_error":
                    raise ContextExceeded(
                        self.name,
                        f"the prompt has {error['n_prompt_tokens']} tokens and the context {error['n_ctx']} "
                        "(BEANPROOF_CONTEXT raises it, up to the model's own limit)",
                    )
                raise RequestFailed(self.name, error.get("message", "llama.cpp named no cause"))
        steps = [choice for chunk in chunks for choice in chunk.get("choices", ())]
        if not steps or not steps[-1]["finish_reason"]:
            raise RequestFailed(self.name, "the request was abandoned")
        message = {"role": "assistant", "content": ""}
        for step in steps:
            for part in "content", "reasoning_content":
                if text := step["delta"].get(part):
                    message[part] = message.get(part, "") + text
        tokens = [token for step in steps for token in (step.get("logprobs") or {}).get("content", ())]
        choice = {
            "index": 0,
            "message": message,
            "finish_reason": steps[-1]["finish_reason"],
            "logprobs": {"content": tokens} if tokens else None,
        }
        last = chunks[-1]
        return {
            "object": "chat.completion",
            "id": last["id"],
            "created": last["created"],
            "model": self.name,
            "choices": [choice],
            "usage": last["usage"],
        }


def _start(name: str, file: Path, resources: Resources) -> Any:
    try:
        with file.open("rb") as stream:
            if stream.read(4) != b"GGUF":
                raise ModelUnavailable(name, f"{file} is not a GGUF file")
    except OSError as error:
        raise ModelUnavailable(name, str(error)) from error

    # Read once, on import. Threads that spin while they wait are several times slower on shared cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import xllamacpp

    options = xllamacpp.CommonParams()
    options.model.path = str(file)
    options.verbosity = -1
    options.hostnames, options.port = ["127.0.0.1"], 0
    options.api_keys = [secrets.token_urlsafe()]
    options.ui = options.endpoint_slots = options.warmup = False
    options.n_parallel = resources.slots
    options.n_ctx = resources.context * resources.slots
    options.n_batch = options.n_ubatch
    options.cache_ram_mib = 2048
    if resources.threads:
        options.cpuparams.n_threads = options.cpuparams_batch.n_threads = resources.threads
    if all(device["name"] == "CPU" for device in xllamacpp.get_device_info()):
        # On a processor, flash attention reads faster but writes slower, and writing takes most of the time.
        options.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    try:
        return xllamacpp.Server(options)
    except RuntimeError as error:
        cause = (
            f"llama.cpp could not load {file}, which is damaged, of an unknown kind or too large for memory"
        )
        raise ModelUnavailable(name, cause) from error
