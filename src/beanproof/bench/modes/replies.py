"""Replies kept by their request, so that modes share them and a table can be worked out again."""

import hashlib
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from beanproof.bench.lines import append_line, read_lines
from beanproof.models.chat import Chat, ChatFailed, Meter, Reply, Request


@dataclass(frozen=True, slots=True)
class Time:
    """Seconds on the clock, and those that this process spent computing."""

    wall: float = 0.0
    cpu: float = 0.0

    @classmethod
    def now(cls) -> "Time":
        return cls(time.perf_counter(), time.process_time())

    def __add__(self, other: "Time") -> "Time":
        return Time(self.wall + other.wall, self.cpu + other.cpu)

    def __sub__(self, other: "Time") -> "Time":
        return Time(self.wall - other.wall, self.cpu - other.cpu)


@dataclass(frozen=True, slots=True)
class _Recorded:
    version: Literal[1]
    key: str
    model: str
    asked: str
    reply: Reply
    took: Time


class Recording:
    """A run's replies. Each keeps the tokens and the time that it took when it was first asked for."""

    def __init__(self, path: Path, replay: bool = False) -> None:
        self._path, self._replay = path, replay
        self.replies = {one.key: one for one in read_lines(path, _Recorded)}
        self.saved = Time()
        """The time that replies took at first, added up over each later use."""
        self.failures = 0
        """Requests that got no reply."""

    def ask(self, name: str, chat: Chat, request: Request, meter: Meter) -> Reply:
        """Return the recorded reply, or else ask and record."""
        key = hashlib.sha256(json.dumps([name, request.body()], sort_keys=True).encode()).hexdigest()
        if known := self.replies.get(key):
            meter.charge(name)
            self.saved += known.took
            return meter.count(known.reply)
        start = Time.now()
        try:
            if self._replay:
                raise ChatFailed(name, "no reply to this request is recorded")
            reply = chat.ask(request, meter)
        except ChatFailed:
            self.failures += 1
            raise
        self.replies[key] = _Recorded(1, key, name, request.messages[-1][1], reply, Time.now() - start)
        append_line(self._path, self.replies[key])
        return reply


@dataclass(frozen=True, slots=True)
class RecordedChat:
    """A chat that is asked nothing twice."""

    name: str
    chat: Chat
    recording: Recording

    def ask(self, request: Request, meter: Meter) -> Reply:
        return self.recording.ask(self.name, self.chat, request, meter)
