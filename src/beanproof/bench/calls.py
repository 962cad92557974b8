"""The replies that a run has paid for, so that resuming it repeats no call."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from beanproof.bench import stored
from beanproof.bench.chats import Turn
from beanproof.bench.items import Fault
from beanproof.bench.lines import append_line, read_lines

MOST_FAILURES = 8


class Calls:
    """Each reply is on disk before the next prompt is sent. With no file, nothing is kept."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._failures = 0
        rows = read_lines(path, lambda row: (row["key"], stored.restore_turn(row["turn"]))) if path else []
        self._turns = dict(rows)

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
            append_line(self._path, {"key": _key(chat, before, turn.prompt), "turn": stored.store(turn)})


def _key(chat: str, before: Sequence[Turn], prompt: str) -> str:
    said = [chat, [(turn.prompt, turn.reply) for turn in before], prompt]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()
