"""Replies kept by their request, so that modes share them and a table can be worked out again."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from beanproof.bench.lines import append_line, read_lines
from beanproof.bench.stored import Fields
from beanproof.models.chat import Chat, ChatFailed, Meter, Reply, Request

VERSION = 1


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


class Recording:
    """A run's replies. Each keeps the tokens and the time that it took when it was first asked for."""

    def __init__(self, path: Path, replay: bool = False) -> None:
        self._path, self._replay = path, replay
        self._replies = dict(read_lines(path, _restore))
        self.saved = Time()
        """The time that replies took at first, added up over each later use."""
        self.failures = 0
        """Requests that got no reply."""

    def ask(self, name: str, chat: Chat, request: Request, meter: Meter) -> Reply:
        """Return the recorded reply, or else ask and record."""
        key = hashlib.sha256(json.dumps([name, request.body()], sort_keys=True).encode()).hexdigest()
        if key in self._replies:
            reply, took = self._replies[key]
            meter.charge(name)
            self.saved += took
            return meter.count(reply)
        start = Time.now()
        try:
            if self._replay:
                raise ChatFailed(name, "no reply to this request is recorded")
            reply = chat.ask(request, meter)
        except ChatFailed:
            self.failures += 1
            raise
        took = Time.now() - start
        self._replies[key] = reply, took
        head = {"version": VERSION, "key": key, "model": name, "asked": request.messages[-1][1]}
        append_line(self._path, head | {"reply": asdict(reply), "took": asdict(took)})
        return reply


@dataclass(frozen=True, slots=True)
class RecordedChat:
    """A chat that is asked nothing twice."""

    name: str
    chat: Chat
    recording: Recording

    def ask(self, request: Request, meter: Meter) -> Reply:
        return self.recording.ask(self.name, self.chat, request, meter)


def _restore(fields: Fields) -> tuple[str, tuple[Reply, Time]]:
    if fields["version"] != VERSION:
        raise ValueError(f"this beanproof reads version {VERSION}")
    logprobs = tuple((token, logprob) for token, logprob in fields["reply"]["logprobs"])
    return fields["key"], (Reply(**fields["reply"] | {"logprobs": logprobs}), Time(**fields["took"]))
