"""A run's calls to a model. Their replies are kept, so that resuming the run repeats none."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.model import ChatMessage, GenerateConfig, Model

from beanproof.bench.chats import Turn
from beanproof.bench.items import Fault
from beanproof.bench.lines import append_line, read_lines
from beanproof.bench.provider import MOST_FAILURES
from beanproof.errors import BeanproofError

_MOST_ERROR_CHARACTERS = 500


@dataclass(frozen=True, slots=True)
class _Call:
    key: str
    turn: Turn


class Calls:
    """Each reply is on disk before the next prompt is sent. With no file, nothing is kept."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._failures = 0
        self._turns = {call.key: call.turn for call in read_lines(path, _Call)} if path else {}

    @property
    def given_up(self) -> bool:
        """Whether so many calls in a row have failed, retries and all, that the server must be down."""
        return self._failures >= MOST_FAILURES

    def recall(self, chat: str, before: Sequence[Turn], prompt: str) -> Turn | None:
        return self._turns.get(_key(chat, before, prompt))

    def remember(self, chat: str, before: Sequence[Turn], turn: Turn) -> None:
        failed = turn.fault is Fault.SERVER_FAILURE
        self._failures = self._failures + 1 if failed else 0
        if self._path and not failed:
            append_line(self._path, _Call(_key(chat, before, turn.prompt), turn))


async def ask(model: Model, messages: list[ChatMessage], config: GenerateConfig, calls: Calls) -> Turn:
    """Return the reply to the last message. A failure is a turn with a fault."""
    prompt = messages[-1].text
    if calls.given_up:
        return Turn(prompt, "", Fault.SERVER_FAILURE, "Not asked, as the calls before it all failed.")
    try:
        output = await model.generate(messages, config=config)
    except Exception as error:  # Every provider raises classes of its own.
        return Turn(prompt, "", Fault.SERVER_FAILURE, _cause(error))
    if output.empty or (output.stop_reason == "unknown" and not output.completion):
        return Turn(prompt, "", Fault.SERVER_FAILURE, "The server's answer held no message.")
    if output.stop_reason == "content_filter":
        return Turn(prompt, "", Fault.SERVER_FAILURE, "The server's content filter withheld the reply.")
    if any(getattr(part, "refusal", False) for part in output.message.content_list):
        return Turn(
            prompt, "", Fault.SERVER_FAILURE, f"It refused: {output.completion}"[:_MOST_ERROR_CHARACTERS]
        )
    usage = output.usage
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0) if usage else 0
    tokens = (usage.input_tokens + cached, usage.output_tokens) if usage else (0, 0)
    if output.stop_reason == "model_length" and not tokens[1]:
        # Inspect gives the server's refusal in place of a reply.
        return Turn(prompt, "", Fault.CUT_OFF, "The chat is longer than the model's context.", *tokens)
    cut = output.stop_reason in {"max_tokens", "model_length"}
    return Turn(prompt, output.completion, Fault.CUT_OFF if cut else None, "", *tokens)


def _cause(error: BaseException) -> str:
    """Word the provider's own error, which Inspect wraps in its retries and a copy of the request."""
    while error.__cause__ and type(error).__name__ in {"RetryError", "RuntimeError", "ModelGenerateError"}:
        error = error.__cause__
    kind = "" if isinstance(error, BeanproofError) else f"{type(error).__name__}: "
    return (kind + " ".join(str(error).split()))[:_MOST_ERROR_CHARACTERS]


def _key(chat: str, before: Sequence[Turn], prompt: str) -> str:
    said = [chat, [(turn.prompt, turn.reply) for turn in before], prompt]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()
