"""A model behind any server that speaks OpenAI's chat completions."""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, Any

from beanproof.errors import BeanproofError
from beanproof.extras import require
from beanproof.models.chat import ChatFailed, Json, Meter, Reply, Request, read_completion
from beanproof.models.chat_settings import Settings, host_of, is_this_machine

if TYPE_CHECKING:
    from openai import OpenAI

PAUSES = 0.5, 2.0
"""Seconds before each retry of a request, unless the server names a time."""
LONGEST_PAUSE = 20.0
MOST_BYTES = 16 * 2**20
"""Of one response, with its thoughts and logprobs."""
FAILURES_BEFORE_REST, REST = 3, 60.0
"""A server that keeps failing is left alone for a while, or a batch would wait for it on every row."""

_PASSING = frozenset({408, 409, 425, 429})
_OPTIONAL = {
    "logprobs": ("logprobs", "top_logprobs"),
    "response_format": ("response_format", "schema", "grammar"),
    "seed": ("seed",),
    "temperature": ("temperature",),
    "max_tokens": ("max_tokens",),
}
"""What a request can do without, and the words by which a server's refusal names each."""
_TOO_LONG = re.compile(r"context|too long", re.IGNORECASE)
_SHORTEST_KEY = 8


@dataclass(frozen=True, slots=True)
class _Trouble:
    cause: str
    passing: bool = False
    """Whether the same request may succeed later."""
    status: int = 0
    pause: float | None = None


def tell_user(notice: str) -> None:
    """Print a notice where it can't be mistaken for output."""
    print(notice, file=sys.stderr, flush=True)


class ServerChat:
    """Asks one model on one server, within bounds of time and requests."""

    def __init__(self, settings: Settings, announce: Callable[[str], None] = tell_user) -> None:
        require("llm", "openai")
        self._settings, self._announce = settings, announce
        self._host = host_of(settings.base_url)
        self._remote = self._unannounced = not is_this_machine(self._host)
        self._key = os.environ.get(settings.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BeanproofError(f"{settings.key_variable} has characters that no key has.")
        if not self._key and settings.needs_key:
            raise BeanproofError(f"{settings.name} needs a key: set {settings.key_variable}.")
        self._refused: set[str] = set()
        self._failures, self._failed_at, self._last_cause = 0, 0.0, ""

    def ask(self, request: Request, meter: Meter) -> Reply:
        """Return the reply, or raise `ChatFailed`."""
        name, pauses = self._settings.name, iter(PAUSES)
        if self._failures >= FAILURES_BEFORE_REST and time.monotonic() < self._failed_at + REST:
            raise ChatFailed(name, f"it was not asked, having failed again and again ({self._last_cause})")
        if self._unannounced:
            self._announce(
                f"Sending to {self._host} for {name}: your notes, account names and similar earlier entries."
            )
            self._unannounced = False
        refused = set(self._refused)
        while True:
            meter.charge(name)
            body = _without(request.body(), refused) | {"model": self._settings.served_as}
            outcome = self._within_time(body)
            if isinstance(outcome, Reply):
                self._refused, self._failures = refused, 0
                return meter.count(replace(outcome, text=self._redacted(outcome.text)))
            if option := _blamed(outcome, body):
                refused.add(option)
            elif outcome.passing and (pause := next(pauses, None)) is not None:
                time.sleep(pause if outcome.pause is None else outcome.pause)
            else:
                self._last_cause = " ".join(self._redacted(outcome.cause).split())[:300].rstrip(".")
                self._failures, self._failed_at = self._failures + 1, time.monotonic()
                raise ChatFailed(name, self._last_cause)

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        # A redirect, or a proxy for a server on this machine, would take the ledger to an unnamed host.
        transport = openai.DefaultHttpxClient(follow_redirects=False, trust_env=self._remote)
        return openai.OpenAI(
            api_key=self._key or "none",
            base_url=self._settings.base_url,
            timeout=self._settings.timeout,
            max_retries=0,
            http_client=transport,
        )

    def _within_time(self, body: Json) -> Reply | _Trouble:
        """The client's own time-out starts again with each byte, so a trickle would never reach it."""
        client, outcomes = self._client, SimpleQueue[Reply | _Trouble]()
        Thread(target=lambda: outcomes.put(self._post(client, body)), daemon=True).start()
        try:
            return outcomes.get(timeout=self._settings.timeout)
        except Empty:
            del self._client
            client.close()
            return _Trouble(self._settings.lateness)

    def _post(self, client: "OpenAI", body: Json) -> Reply | _Trouble:
        import openai

        try:
            content = bytearray()
            with client.chat.completions.with_streaming_response.create(**body) as response:
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MOST_BYTES:
                        return _Trouble(f"the reply from {self._host} is over {MOST_BYTES // 2**20} MiB")
            completion = json.loads(content)
        except openai.APITimeoutError:
            return _Trouble(self._settings.lateness)
        except openai.APIConnectionError:
            return _Trouble(f"the connection to {self._host} failed; check the server and its address", True)
        except openai.APIStatusError as error:
            status, wait = error.status_code, error.response.headers.get("retry-after", "")
            pause = min(float(wait), LONGEST_PAUSE) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", wait) else None
            # A server that refuses a key often quotes a part of it.
            said = f"check {self._settings.key_variable}" if status in {401, 403} else _said(error.body)
            passing = status in _PASSING or status >= 500
            return _Trouble(f"{self._host} answered {status}: {said}", passing, status, pause)
        except Exception as error:  # Whatever ends this thread must reach the one that waits for it.
            return _Trouble(f"the reply from {self._host} can't be read ({type(error).__name__})", True)
        return read_completion(completion) or _Trouble(f"{self._host} sent no chat completion", True)

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


def _said(body: Any) -> str:
    return str((body.get("message") or body.get("detail") or body) if isinstance(body, dict) else body)


def _blamed(trouble: _Trouble, body: Json) -> str | None:
    """The option to drop after a refusal: the one that it names, or else the one that servers most lack."""
    if trouble.status not in {400, 422}:
        return None
    named = [option for option, words in _OPTIONAL.items() if any(word in trouble.cause for word in words)]
    if _TOO_LONG.search(trouble.cause) and named in ([], ["max_tokens"]):
        return None
    return next((option for option in (*named, "logprobs", "response_format") if option in body), None)


def _without(body: Json, options: set[str]) -> Json:
    if "max_tokens" in options:
        body["max_completion_tokens"] = body["max_tokens"]
    dropped = {word for option in options for word in _OPTIONAL[option]}
    return {key: value for key, value in body.items() if key not in dropped}
