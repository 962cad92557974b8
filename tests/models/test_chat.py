"""Chat servers and their settings, against a scripted server on this machine."""

import logging
import threading
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from email.utils import formatdate

import pytest

from beanproof.errors import BeanproofError
from beanproof.models import chat_server
from beanproof.models.chat import MOST_REQUESTS, ChatFailed, Meter, Request
from beanproof.models.chat_completion import read_completion
from beanproof.models.chat_connection import connect
from beanproof.models.chat_server import ServerChat
from beanproof.models.chat_settings import default_models, is_this_machine, settings_for
from tests.bench.scripted_server import completion, serving, thinking

HELLO = Request((("user", "Hello"),), schema={"type": "object"})
KEY = "sk-not-a-real-key-0123456789"


@pytest.fixture(autouse=True)
def configuration(tmp_path, monkeypatch):
    path = tmp_path / "config.toml"
    path.touch()
    monkeypatch.setenv("BEANPROOF_CONFIG", str(path))
    for variable in "BEANPROOF_MODELS", "BEANPROOF_TIMEOUT", "OLLAMA_BASE_URL", "OPENAI_BASE_URL":
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(chat_server, "FIRST_PAUSE", 0)
    return path


def chat(server, timeout=30, **options):
    return ServerChat(replace(settings_for("openai/m", server.url), timeout=timeout), **options)


def refusal(status, message):
    return status, {"error": {"message": message}}


def answering(server, respond):
    """Let `respond(handler)` write the whole response."""

    class Handler(server.RequestHandlerClass):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.requests.append(self.path)
            with suppress(OSError):
                respond(self)

    server.RequestHandlerClass = Handler


def test_passing_trouble_is_retried_and_counted():
    answers = iter([refusal(429, "slow down"), refusal(500, "oops"), "Hi"])
    with serving(lambda _: next(answers)) as server:
        assert chat(server).ask(HELLO, meter := Meter()).text == "Hi"
    assert meter == Meter(requests=3, input_tokens=10, output_tokens=3)


def test_no_request_is_made_beyond_a_notes_allowance():
    with serving(lambda _: refusal(429, "no")) as server, pytest.raises(ChatFailed, match="12 requests"):
        chat(server).ask(HELLO, Meter(requests=MOST_REQUESTS - 1))
    assert len(server.requests) == 1


def test_a_server_that_keeps_failing_is_left_alone():
    with serving(lambda _: refusal(404, "no such model")) as server:
        model = chat(server)
        for _ in range(6):
            with pytest.raises(ChatFailed, match="no such model"):
                model.ask(HELLO, Meter())
    assert len(server.requests) == 3


def test_options_that_a_server_refuses_are_dropped_for_good():
    def fussy(request):
        unknown = [option for option in ("max_tokens", "logprobs", "response_format") if option in request]
        return refusal(400, f"Unsupported parameter: {unknown[0]}") if unknown else "Hi"

    with serving(fussy) as server:
        model = chat(server)
        model.ask(HELLO, first := Meter())
        model.ask(HELLO, second := Meter())
    assert (first.requests, second.requests) == (4, 1)
    assert server.requests[-1]["max_completion_tokens"] == HELLO.max_tokens


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("logprobs", 403, "You are not allowed to request logprobs from this model"),
        ("response_format", 500, "1 validation error: {'loc': ('body', 'response_format', 'type')}"),
        ("reasoning_effort", 400, '"m" does not support thinking'),
    ],
)
def test_only_the_option_that_a_refusal_names_is_dropped(option, status, words, capsys):
    with serving(lambda request: refusal(status, words) if option in request else "Hi") as server:
        assert chat(server).ask(replace(HELLO, reasoning_effort="low"), Meter()).text == "Hi"
    first, second = server.requests
    assert first.keys() - second.keys() - {"top_logprobs"} == {option}
    assert ("refuses the reasoning effort" in capsys.readouterr().err) == (option == "reasoning_effort")


def test_a_403_that_names_no_option_is_about_the_key():
    with serving(lambda _: refusal(403, "no")) as server, pytest.raises(ChatFailed, match="OPENAI_API_KEY"):
        chat(server).ask(HELLO, Meter())
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("retry_after", "pauses"),
    [("45", [45, 45]), (formatdate(1_000_030, usegmt=True), [30, 30]), ("3600", [])],
)
def test_a_server_is_left_for_as_long_as_it_asks(retry_after, pauses, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000)
    monkeypatch.setattr(time, "sleep", (slept := []).append)
    with serving(lambda _: (429, {}, ("Retry-After", retry_after))) as server, pytest.raises(ChatFailed):
        chat(server).ask(HELLO, Meter())
    assert slept == pauses


@pytest.mark.parametrize(
    ("body", "words", "requests"),
    [
        (completion("2026-03-18 * ", "error"), "broke off", 3),
        (completion("2026-03-18 * ", "abort"), "broke off", 3),
        ({"error": {"code": 502, "message": "Provider down"}}, "Provider down", 3),
        ({"choices": [{"message": {"content": "Hi"}, "error": {"message": "Lost"}}]}, "Lost", 3),
        (completion(None, refusal="I can't help."), "refused: I can't help", 1),
        (completion([{"type": "refusal", "refusal": "No."}]), "refused: No", 1),
        (completion("Half", "content_filter"), "content filter", 1),
    ],
)
def test_a_failure_in_a_200_is_no_reply(body, words, requests):
    with serving(lambda _: (200, body)) as server, pytest.raises(ChatFailed, match=words):
        chat(server).ask(HELLO, Meter())
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("tokens", "kept"),
    [
        ([(-0.2, True), (0.0, False)], False),
        ([(0.0, True), (0.0, True)], False),
        ([(-0.2, True), (0.0, True)], True),
        ([(-0.2, False), (-1e-7, False)], True),
    ],
    ids=["drafted", "all zero", "sure", "no alternatives"],
)
def test_a_logprob_of_zero_counts_only_if_it_was_measured(tokens, kept):
    body, content = completion("aa"), []
    for logprob, measured in tokens:
        token = {"token": "a", "logprob": logprob}
        content.append(token | {"top_logprobs": [token] * measured})
    body["choices"][0]["logprobs"] = {"content": content}
    assert bool(read_completion(body).logprobs) == kept


@pytest.mark.parametrize(
    ("counts", "cut"),
    [
        ([400, 800], False),
        ([10, 10], False),
        ([400, 0], False),
        ([400, 512], True),
        ([400, 90], True),
        ([256], True),
    ],
)
def test_a_chat_that_was_read_only_in_part_is_a_failure(counts, cut):
    turn = ("assistant", "Yes."), ("user", "word " * 350)
    with serving(lambda _: (200, completion("Yes.", read=counts[len(server.requests) - 1]))) as server:
        model, request = chat(server), Request(turn[1:])
        for _ in counts[1:]:
            model.ask(request, Meter())
            request = Request(request.messages + turn)
        with pytest.raises(ChatFailed, match="raise its context") if cut else nullcontext():
            assert model.ask(request, Meter()).text == "Yes."


@pytest.mark.parametrize(
    ("read", "whole", "requests", "cut"),
    [(300, True, 1, False), (480, True, 2, False), (480, False, 2, True), (510, True, 1, True)],
    ids=["far within", "just within", "a message dropped", "outgrown by the reply"],
)
def test_ollama_is_asked_whether_it_cut_a_chat(read, whole, requests, cut):
    def ollama(request):
        if request.get("truncate") is False:
            return (200, {}) if whole else (400, {"error": "the input length exceeds the context length"})
        return 200, completion("Hi", read=read) | {"system_fingerprint": "fp_ollama"}

    with serving(ollama) as server:

        class Handler(server.RequestHandlerClass):
            def do_GET(self):
                self.wfile.write(
                    b'HTTP/1.0 200 OK\r\n\r\n{"models":[{"name":"m:latest","context_length":512}]}'
                )

        server.RequestHandlerClass = Handler
        with pytest.raises(ChatFailed, match="context of 512 tokens") if cut else nullcontext():
            chat(server).ask(HELLO, Meter())
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    ("cut_off", "thinks"),
    [
        ((200, completion("", "length", reasoning_content="Hmm")), True),
        ((200, completion("<think>Hmm", "length")), True),
        ((200, completion(None, "length")), True),
        (
            refusal(400, "Could not finish the message because max_tokens or model output limit was reached"),
            True,
        ),
        ((200, completion("and so on and so on", "length")), False),
    ],
)
def test_only_a_model_that_thinks_gets_more_room_and_keeps_it(cut_off, thinks):
    with serving(lambda request: cut_off if request["max_tokens"] == 256 else "Hi") as server:
        model = connect(settings_for("ollama/m", server.url))
        for _ in range(2):
            assert model.ask(replace(HELLO, thinking_tokens=1000), Meter()).cut_off != thinks
    assert [request["max_tokens"] for request in server.requests] == (
        [256, 1256, 1256] if thinks else [256, 256]
    )


def test_room_that_the_context_lacks_is_left_to_the_server():
    def small(request):
        too_much = request.get("max_tokens", 0) > 8192
        return (
            refusal(400, "maximum context length is 8192") if too_much else thinking(lambda _: "Hi")(request)
        )

    with serving(small) as server:
        model = connect(settings_for("vllm/m", server.url))
        assert model.ask(replace(HELLO, thinking_tokens=16384), Meter()).text == "Hi"


def test_a_prompt_that_is_too_long_is_not_sent_again():
    with serving(lambda _: refusal(400, "exceeds the context length")) as server:
        with pytest.raises(ChatFailed, match="context length"):
            chat(server).ask(HELLO, Meter())
        assert len(server.requests) == 1


def test_a_trickle_does_not_outlast_the_time_out():
    over = threading.Event()

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not over.wait(0.02):
            handler.wfile.write(b" ")

    with serving() as server:
        answering(server, trickle)
        with pytest.raises(ChatFailed, match=r"more than 0\.3 seconds"):
            chat(server, timeout=0.3).ask(HELLO, Meter())
        over.set()


def test_a_redirect_is_not_followed():
    with serving() as server, serving() as elsewhere:
        head = f"HTTP/1.0 307 Moved\r\nLocation: {elsewhere.url}/chat/completions\r\n\r\n"
        answering(server, lambda handler: handler.wfile.write(head.encode()))
        with pytest.raises(ChatFailed, match="307"):
            chat(server).ask(HELLO, Meter())
    assert not elsewhere.requests


@pytest.mark.parametrize("body", [b"<html>", b"[]", b'{"choices": []}', b'{"choices": [{"message": 1}]}'])
def test_what_is_no_completion_is_a_failure(body):
    with serving() as server:
        answering(server, lambda handler: handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body))
        with pytest.raises(ChatFailed):
            chat(server).ask(HELLO, Meter())


@pytest.mark.parametrize("logprob", [None, "high", float("nan"), 3.0])
def test_logprobs_that_make_no_sense_are_none(logprob):
    body = completion("Hi")
    body["choices"][0]["logprobs"] = {"content": [{"token": "Hi", "logprob": logprob}]}
    assert read_completion(body).logprobs == ()


@pytest.mark.parametrize("status", [400, 401, 500])
def test_a_key_that_a_server_quotes_reaches_no_message_or_log(status, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with serving(lambda _: refusal(status, f"Bad key {KEY}")) as server, pytest.raises(ChatFailed) as error:
        chat(server).ask(HELLO, Meter())
    assert KEY not in f"{error.value} {caplog.text}"


def test_a_key_goes_only_to_its_own_provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    sent = []
    with serving() as server:
        answering(server, lambda handler: sent.append(str(handler.headers)))
        with pytest.raises(ChatFailed):
            ServerChat(settings_for("ollama/m", server.url)).ask(HELLO, Meter())
    assert sent and KEY not in "".join(sent)


@pytest.mark.parametrize("remote", [True, False])
def test_the_user_is_told_once_before_text_first_goes_to_a_remote_host(remote, monkeypatch):
    monkeypatch.setattr(chat_server, "is_this_machine", lambda _: not remote)
    monkeypatch.setenv("no_proxy", "*")
    told = []
    with serving(lambda _: "Hi") as server:
        model = chat(server, announce=lambda notice: told.append((notice, len(server.requests))))
        assert not told
        model.ask(HELLO, Meter())
        model.ask(HELLO, Meter())
    assert [("127.0.0.1" in notice, sent) for notice, sent in told] == [(True, 0)] * remote


def test_only_loopback_is_this_machine():
    assert all(map(is_this_machine, ["localhost", "127.0.0.1", "::1", "0.0.0.0"]))
    assert not any(map(is_this_machine, ["localhost.example", "127.0.0.1.example", "192.0.2.1"]))


def test_a_hosted_model_without_its_key_is_refused_before_anything_is_sent():
    with pytest.raises(BeanproofError, match="set OPENAI_API_KEY"):
        ServerChat(settings_for("openai/gpt-5"))


def test_the_flag_outranks_the_environment_which_outranks_the_file(configuration, monkeypatch):
    configuration.write_text(
        'models = ["builtin", "ollama/q:8b"]\n[model."ollama/q:8b"]\nbase_url = "http://localhost:1/v1"\n'
        "timeout = 5\n"
    )
    settings = settings_for("ollama/q:8b")
    assert (settings.served_as, settings.base_url, settings.timeout) == ("q:8b", "http://localhost:1/v1", 5)
    assert default_models() == ["builtin", "ollama/q:8b"]
    monkeypatch.setenv("OLLAMA_BASE_URL", "http://localhost:2/v1")
    monkeypatch.setenv("BEANPROOF_MODELS", "ollama/other")
    assert settings_for("ollama/q:8b").base_url == "http://localhost:2/v1"
    assert settings_for("ollama/q:8b", "http://localhost:3/v1").base_url == "http://localhost:3/v1"
    assert default_models() == ["ollama/other"]


@pytest.mark.parametrize(
    "text",
    [
        "models = [",
        'models = "builtin"',
        "version = 2",
        '[model."ollama/m"]\nbaseurl = "x"',
        '[model."ollama/m"]\ntimeout = inf',
        '[model."ollama/m"]\nreasoning_effort = "lots"',
        f'[model."ollama/m"]\nkey_variable = "{KEY}"',
    ],
)
def test_a_bad_configuration_is_named(configuration, text):
    configuration.write_text(text)
    with pytest.raises(BeanproofError, match=r"config\.toml") as error:
        settings_for("ollama/m")
    assert KEY not in str(error.value)


@pytest.mark.parametrize("address", ["localhost:8000", "ftp://localhost", "http://[", "http://localhost:x"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(BeanproofError, match="must have the form"):
        settings_for("ollama/m", address)
