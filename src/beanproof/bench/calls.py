"""The replies that a run has paid for, so that resuming it repeats no call."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from beanproof.bench.chats import Turn
from beanproof.bench.items import Fault
from beanproof.bench.lines import append_line, read_lines

MOST_FAILURES = 8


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


def _key(chat: str, before: Sequence[Turn], prompt: str) -> str:
    said = [chat, [(turn.prompt, turn.reply) for turn in before], prompt]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()
