"""A model behind any server that speaks OpenAI's chat completions."""

import json
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from queue import Empty, SimpleQueue
from threading import Thread

import httpx2

from beanproof.display import tell_user
from beanproof.errors import BeanproofError
from beanproof.models.chat import ChatFailed, ContextExceeded, Json, Meter, Reply, Request
from beanproof.models.chat_completion import Trouble, error_message, read_completion
from beanproof.models.chat_context import PromptCounts, cut_by_ollama
from beanproof.models.chat_options import blamed, is_too_long, without
from beanproof.models.chat_settings import Settings, host_of, is_this_machine

FIRST_PAUSE = 0.5
"""Seconds before the first retry, unless the server names a time. Each later pause is four times as long."""
LONGEST_PAUSE = 20.0
LONGEST_ASKED_PAUSE = 120.0
"""A server that asks for a longer one is not tried again."""
MOST_BYTES = 16 * 2**20
"""Of one response, with its thoughts and logprobs."""
REST = 60.0
"""A server that keeps failing is left alone for a while, or a batch would wait for it on every row."""

_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
OPENAI_VARIABLES = *_OPENAI_HEADERS.values(), "OPENAI_CUSTOM_HEADERS"

_PASSING = frozenset({408, 409, 425, 429})
_OUT_OF_TOKENS = "max_tokens or model output limit was reached"
"""OpenAI's 400 where a model's thoughts have used up the limit."""
_SHORTEST_KEY = 8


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
        self._counts = PromptCounts()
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
            body = without(request.body(), refused) | {"model": self._settings.served_as}
            outcome = self._within_time(body)
            if isinstance(outcome, Reply):
                if "reasoning_effort" in refused - self._refused:
                    tell_user(
                        f"{name} refuses the reasoning effort {request.reasoning_effort}, so none is sent."
                    )
                self._refused, self._failures = self._refused | refused, 0
                return meter.count(replace(outcome, text=self._redacted(outcome.text)))
            if option := blamed(outcome, body):
                refused.add(option)
            elif outcome.passing and retries < self._settings.retries:
                usual = min(FIRST_PAUSE * 4**retries, LONGEST_PAUSE)
                time.sleep(usual if outcome.pause is None else outcome.pause)
                retries += 1
            else:
                raise self._failure(outcome)

    def _failure(self, trouble: Trouble) -> ChatFailed:
        name, cause = self._settings.name, " ".join(self._redacted(trouble.cause).split())[:300].rstrip(".")
        if trouble.status in {401, 403}:
            # A server that refuses a key often quotes a part of it.
            cause = f"{self._host} answered {trouble.status}: check {self._settings.key_variable}"
        if is_too_long(trouble):
            return ContextExceeded(name, cause)
        if trouble.of_server:
            self._failures, self._failed_at, self._last_cause = self._failures + 1, time.monotonic(), cause
        return ChatFailed(name, cause)

    def _within_time(self, body: Json) -> Reply | Trouble:
        """The client's own time-out starts again with each byte, so a trickle would never reach it."""
        outcomes, timeout = SimpleQueue[Reply | Trouble](), self._settings.timeout
        # A proxy for a server on this machine would take the ledger to an unnamed host, as a redirect would.
        with httpx2.Client(
            headers=self._headers, verify=self._tls, trust_env=self._remote, timeout=timeout
        ) as client:
            Thread(target=lambda: outcomes.put(self._post(client, body)), daemon=True).start()
            try:
                return outcomes.get(timeout=timeout)
            except Empty:
                return Trouble(self._settings.lateness)

    def _post(self, client: httpx2.Client, body: Json) -> Reply | Trouble:
        try:
            base, content = httpx2.URL(self._settings.base_url), bytearray()
            url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
            headers = {"Content-Type": "application/json"}
            with client.stream("POST", url, headers=headers, content=json.dumps(body)) as response:
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > MOST_BYTES:
                        return Trouble(f"the reply from {self._host} is over {MOST_BYTES // 2**20} MiB")
            if not response.is_success:
                return self._refusal(response, content.decode(errors="replace"))
            completion = json.loads(content)
            if isinstance(reply := read_completion(completion), Trouble):
                return reply
            is_ollama = completion.get("system_fingerprint") == "fp_ollama"
            cut = cut_by_ollama(client, base, body, reply) if is_ollama else None
            return cut or self._counts.cut(body["messages"], reply.input_tokens) or reply
        except httpx2.TimeoutException:
            return Trouble(self._settings.lateness)
        except httpx2.TransportError:
            return Trouble(f"the connection to {self._host} failed; check the server and its address", True)
        except Exception as error:  # Whatever ends this thread must reach the one that waits for it.
            return Trouble(f"the reply from {self._host} can't be read ({type(error).__name__})", True)

    def _refusal(self, response: httpx2.Response, text: str) -> Reply | Trouble:
        status, pause = response.status_code, _asked_pause(response.headers.get("retry-after", ""))
        with suppress(ValueError):
            text = error_message(json.loads(text))
        if _OUT_OF_TOKENS in text:
            return Reply("", cut_off=True, thought=True)
        passing = (status in _PASSING or status >= 500) and (pause or 0) <= LONGEST_ASKED_PAUSE
        return Trouble(f"{self._host} answered {status}: {text}", passing, status=status, pause=pause)

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_KEY else text


def _openai_headers(settings: Settings) -> dict[str, str]:
    """The headers that OpenAI's own variables ask for. No other provider is sent them."""
    if not settings.name.startswith("openai/"):
        return {}
    lines = (line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
    headers = {
        header: value for header, variable in _OPENAI_HEADERS.items() if (value := os.environ.get(variable))
    }
    return headers | {header.strip(): value.strip() for header, colon, value in lines if colon}


def _asked_pause(retry_after: str) -> float | None:
    """The seconds in a `Retry-After` header, which gives either them or a date."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
