"""What a server's chat completion holds: a reply, or the reason that there is none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from beanproof.models.chat import Reply, without_thoughts

_CUT_OFF = "length", "max_tokens", "model_length"
_BROKEN_OFF = "error", "abort", "insufficient_system_resource"
_THOUGHTS = "reasoning", "reasoning_content"


@dataclass(frozen=True, slots=True)
class Trouble:
    """Why a request got no reply."""

    cause: str
    passing: bool = False
    """Whether the same request may succeed later."""
    of_server: bool = True
    """False where the server works, and only this request can't be answered."""
    status: int = 0
    pause: float | None = None
    """The seconds that the server asks us to wait."""


def read_completion(completion: Any) -> Reply | Trouble:
    """Read a chat completion. Servers leave out or null almost any part."""
    try:
        # A gateway has sent its status before the model fails, so the error comes in a 200.
        if error := completion.get("error") or (choice := completion["choices"][0]).get("error"):
            return Trouble(f"the server broke off: {error_message(error)}", passing=True)
        ending, message, usage = choice.get("finish_reason"), choice["message"], completion.get("usage")
        if ending in _BROKEN_OFF:
            return Trouble(f"the server broke off its reply ({ending})", passing=True)
        content = message.get("content") or ""
        parts = [{"text": content}] if isinstance(content, str) else content
        refusal = next(filter(None, (part.get("refusal") for part in (message, *parts))), None)
        if refusal or ending in ("refusal", "content_filter"):
            return Trouble(f"it refused: {refusal or 'a content filter withheld the reply'}", of_server=False)
        text = "".join(part.get("text", "") for part in parts).encode(errors="replace").decode()
        thought = (
            any(map(message.get, _THOUGHTS))
            or _tokens(usage, "completion_tokens_details", "reasoning_tokens") > 0
            or without_thoughts(text) != text
            or (ending in _CUT_OFF and not text)
        )
        tokens = _tokens(usage, "prompt_tokens"), _tokens(usage, "completion_tokens")
        return Reply(text, ending in _CUT_OFF, _logprobs(choice.get("logprobs")), *tokens, thought)
    except (LookupError, TypeError, AttributeError):
        return Trouble("the server sent no chat completion", passing=True)


def error_message(error: object) -> str:
    """Return the words in a server's error object, however deep it has put them."""
    while isinstance(error, Mapping) and (
        inner := error.get("error") or error.get("message") or error.get("detail")
    ):
        error = inner
    return str(error)


def _tokens(found: object, *path: str) -> int:
    for name in path:
        found = found.get(name) if isinstance(found, Mapping) else None
    return max(found, 0) if isinstance(found, int) else 0


def _logprobs(given: Any) -> tuple[tuple[str, float], ...]:
    """Return each token with its logprob, or nothing unless the server measured them all."""
    try:
        tokens = tuple((str(token["token"]), float(token["logprob"])) for token in given["content"])
    except (LookupError, TypeError, ValueError, OverflowError):
        return ()
    logprobs = [logprob for _, logprob in tokens]
    # Rounding can leave a certain token a hair above zero; more than that is no logarithm of a chance.
    senseless = any(math.isnan(logprob) or logprob > 1e-3 for logprob in logprobs)
    # Under speculative decoding a drafted token gets 0.0. So can a sure one, but it has its `top_logprobs`.
    drafted = any(token["logprob"] == 0 and not token.get("top_logprobs") for token in given["content"])
    return () if senseless or drafted or not any(logprobs) else tokens
