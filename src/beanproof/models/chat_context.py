"""Whether a server cut a chat to fit its context and did not say so, as Ollama does."""

import re
from collections.abc import Sequence
from contextlib import suppress

import httpx2

from beanproof.models.chat import Json, Reply, without_thoughts
from beanproof.models.chat_completion import Trouble

_SMALLEST_CONTEXT = 256
"""A count that never reached this many tokens is a server's placeholder, and says nothing of a cut."""
_TEMPLATE_TOKENS = 32
"""What two counts of one text may differ by, since a gateway's providers each have their own template."""


class PromptCounts:
    """The tokens that a server says it read, held against the least that it was sent."""

    def __init__(self) -> None:
        self._read: dict[int, int] = {}

    def cut(self, messages: Sequence[Json], read: int) -> Trouble | None:
        """A word is at least one token, so each turn adds at least its words to the turn before."""
        before = self._read.get(_key(messages[:-2]), 0)
        added = messages[-2:] if before else messages
        least = before + sum(len(re.findall(r"\w+", without_thoughts(one["content"]))) for one in added)
        if max(read, before) >= _SMALLEST_CONTEXT and 0 < read < least - _TEMPLATE_TOKENS:
            cause = f"the server read only {read:,} tokens of a chat that has over {least:,}"
            return Trouble(f"{cause}; raise its context (for Ollama, OLLAMA_CONTEXT_LENGTH)", of_server=False)
        self._read[_key(messages)] = read
        return None


def cut_by_ollama(client: httpx2.Client, base: httpx2.URL, body: Json, reply: Reply) -> Trouble | None:
    """Ask Ollama's own interface, which tells exactly. An Ollama too old to tell is left to the counts."""
    root, name = base.path.rstrip("/").removesuffix("/v1"), body["model"].lower()
    with suppress(httpx2.HTTPError, LookupError, TypeError, ValueError, AttributeError):
        loaded = client.get(base.copy_with(path=f"{root}/api/ps")).json()["models"]
        (context,) = (
            one["context_length"] for one in loaded if one["name"].lower() in (name, f"{name}:latest")
        )
        cut = Trouble(
            f"Ollama cut the chat to fit its context of {context:,} tokens; raise OLLAMA_CONTEXT_LENGTH",
            of_server=False,
        )
        # It forgets the prompt's start when the reply outgrows the context.
        if reply.input_tokens + reply.output_tokens > context:
            return cut
        # It drops whole messages, and none that would have fitted. Only `truncate: false` makes it say so.
        longest = max(len(one["content"].encode()) for one in body["messages"]) // 2
        if reply.input_tokens + longest + _TEMPLATE_TOKENS > context:
            whole = {"model": body["model"], "messages": body["messages"], "truncate": False, "stream": False}
            answer = client.post(
                base.copy_with(path=f"{root}/api/chat"), json=whole | {"options": {"num_predict": 1}}
            )
            if answer.is_error and "context length" in answer.text:
                return cut
    return None


def _key(messages: Sequence[Json]) -> int:
    return hash(tuple(one["content"] for one in messages))
