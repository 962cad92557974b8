"""The options that a request can do without, and which of them a server has refused."""

import re

from beanproof.models.chat import Json
from beanproof.models.chat_completion import Trouble

_OPTIONAL = {
    "logprobs": ("logprobs", "top_logprobs"),
    "response_format": ("response_format", "schema", "grammar"),
    "reasoning_effort": ("reasoning_effort", "reasoning.effort", "reasoning effort", "think"),
    "seed": ("seed",),
    "temperature": ("temperature",),
    "max_tokens": ("max_tokens",),
}
"""Each option, with the words by which a refusal names it."""
_BAD_REQUEST = 400, 422
_REFUSING = *_BAD_REQUEST, 403, 500, 501
"""OpenAI answers 403 to logprobs on some models, and llama-cpp-python 500 to a schema."""
_TOO_LONG = re.compile(r"context|too long", re.IGNORECASE)


def is_too_long(trouble: Trouble) -> bool:
    """Whether the server says that the request does not fit the model's context."""
    return trouble.status in (*_BAD_REQUEST, 413) and bool(_TOO_LONG.search(trouble.cause))


def blamed(trouble: Trouble, body: Json) -> str | None:
    """Return the option that a refusal names; or else, for a bad request, the one that servers most lack."""
    if trouble.status not in _REFUSING:
        return None
    said = trouble.cause.lower()
    named = [option for option, words in _OPTIONAL.items() if any(word in said for word in words)]
    if is_too_long(trouble) and named in ([], ["max_tokens"]):
        return None
    guessed = ("logprobs", "response_format") if trouble.status in _BAD_REQUEST else ()
    return next((option for option in (*named, *guessed) if option in body), None)


def without(body: Json, options: set[str]) -> Json:
    """Return a request less some options. The limit on tokens is kept, under its newer name."""
    if "max_tokens" in options & body.keys():
        body = body | {"max_completion_tokens": body["max_tokens"]}
    dropped = {word for option in options for word in _OPTIONAL[option]}
    return {key: value for key, value in body.items() if key not in dropped}
