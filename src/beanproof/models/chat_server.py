"""A model behind any server that speaks OpenAI's chat completions."""

import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Thread

import httpx2

from beanproof.display import tell_user
from beanproof.errors import BeanproofError
from beanproof.models.chat import ChatFailed, ContextExceeded, Json, Meter, Reply, Request, read_completion
from beanproof.models.chat_settings import Settings, host_of, is_this_machine

FIRST_PAUSE = 0.5
"""Seconds before the first retry, unless the server names a time. Each later pause is four times as long."""
LONGEST_PAUSE = 20.0
MOST_BYTES = 16 * 2**20
"""Of one response, with its thoughts and logprobs."""
REST = 60.0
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

    @property
    def too_long(self) -> bool:
        return self.status in {400, 413, 422} and bool(_TOO_LONG.search(self.cause))


class ServerChat:
    """Asks one model on one server, within bounds of time and requests."""

    def __init__(self, settings: Settings, announce: Callable[[str], None] = tell_user) -> None:
        self._settings, self._announce = settings, announce
        self._host = host_of(settings.base_url)
        self._remote = self._unannounced = not is_this_machine(self._host)
        self._key = os.environ.get(settings.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BeanproofError(f"{settings.key_variable} has characters that no key has.")
        if not self._key and settings.needs_key:
            raise BeanproofError(f"{settings.name} needs a key: set {settings.key_variable}.")
        self._headers = {"Authorization": f"Bearer {self._key or 'none'}"} | _openai_headers(settings)
        self._tls = httpx2.create_ssl_context(trust_env=self._remote)
        self._refused: set[str] = set()
        self._failures, self._failed_at, self._last_cause = 0, 0.0, ""

    def ask(self, request: Request, meter: Meter) -> Reply:
        """Return the reply, or raise `ChatFailed`."""
        name, retries = self._settings.name, 0
        if self._failures >= self._settings.most_failures and time.monotonic() < self._failed_at + REST:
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
            elif outcome.passing and retries < self._settings.retries:
                pause = FIRST_PAUSE * 4**retries if outcome.pause is None else outcome.pause
                time.sleep(min(pause, LONGEST_PAUSE))
                retries += 1
            else:
                cause = " ".join(self._redacted(outcome.cause).split())[:300].rstrip(".")
                if outcome.too_long:
                    raise ContextExceeded(name, cause)
                self._failures, self._failed_at, self._last_cause = (
                    self._failures + 1,
                    time.monotonic(),
                    cause,
                )
                raise ChatFailed(name, cause)

    def _within_time(self, body: Json) -> Reply | _Trouble:
        """The client's own time-out starts again with each byte, so a trickle would never reach it."""
        outcomes, timeout = SimpleQueue[Reply | _Trouble](), self._settings.timeout
        # A proxy for a server on this machine would take the ledger to an unnamed host, as a redirect would.
        with httpx2.Client(verify=self._tls, trust_env=self._remote, timeout=timeout) as client:
            Thread(target=lambda: outcomes.put(self._post(client, body)), daemon=True).start()
            try:
                return outcomes.get(timeout=timeout)
            except Empty:
                return _Trouble(self._settings.lateness)

    def _post(self, client: httpx2.Client, body: Json) -> Reply | _Trouble:
        try:
            base, content = httpx2.URL(self._settings.base_url), bytearray()
            url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
            headers = {"Content-Type": "application/json", **self._headers}
            with client.stream("POST", url, headers=headers, content=json.dumps(body)) as response:
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MOST_BYTES:
                        return _Trouble(f"the reply from {self._host} is over {MOST_BYTES // 2**20} MiB")
            if not response.is_success:
                return self._refusal(response, content.decode(errors="replace"))
            completion = json.loads(content)
        except httpx2.TimeoutException:
            return _Trouble(self._settings.lateness)
        except httpx2.TransportError:
            return _Trouble(f"the connection to {self._host} failed; check the server and its address", True)
        except Exception as error:  # Whatever ends this thread must reach the one that waits for it.
            return _Trouble(f"the reply from {self._host} can't be read ({type(error).__name__})", True)
        return read_completion(completion) or _Trouble(f"{self._host} sent no chat completion", True)

    def _refusal(self, response: httpx2.Response, text: str) -> _Trouble:
        status, wait = response.status_code, response.headers.get("retry-after", "")
        pause = float(wait) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", wait) else None
        # A server that refuses a key often quotes a part of it.
        said = f"check {self._settings.key_variable}" if status in {401, 403} else _said(text)
        return _Trouble(
            f"{self._host} answered {status}: {said}", status in _PASSING or status >= 500, status, pause
        )

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


def _openai_headers(settings: Settings) -> dict[str, str]:
    """The headers that OpenAI's own variables ask for. No other provider is sent them."""
    if not settings.name.startswith("openai/"):
        return {}
    lines = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    named = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
    headers = {header: value for header, variable in named.items() if (value := os.environ.get(variable))}
    return headers | {header.strip(): value.strip() for header, colon, value in lines if colon}


def _said(text: str) -> str:
    """The message in an error's body, or else all of the body."""
    try:
        body = json.loads(text)
        error = body.get("error") or body
        return str(error.get("message") or error.get("detail") or error)
    except (ValueError, AttributeError):
        return text


def _blamed(trouble: _Trouble, body: Json) -> str | None:
    """The option to drop after a refusal: the one that it names, or else the one that servers most lack."""
    if trouble.status not in {400, 422}:
        return None
    named = [option for option, words in _OPTIONAL.items() if any(word in trouble.cause for word in words)]
    if trouble.too_long and named in ([], ["max_tokens"]):
        return None
    return next((option for option in (*named, "logprobs", "response_format") if option in body), None)


def _without(body: Json, options: set[str]) -> Json:
    if "max_tokens" in options:
        body["max_completion_tokens"] = body["max_tokens"]
    dropped = {word for option in options for word in _OPTIONAL[option]}
    return {key: value for key, value in body.items() if key not in dropped}
