"""The embedded engine, with the real SmolLM2-135M-Instruct."""

import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from beanproof.errors import BeanproofError
from beanproof.models.local import ContextExceeded, LocalModel, ModelUnavailable, RequestFailed, Resources

SMOL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = "What is the capital of France?"


@pytest.fixture(scope="module")
def model():
    return LocalModel(SMOL, Resources(threads=1))


def ask(text, **options):
    return {"messages": [{"role": "user", "content": text}], "temperature": 0, "max_tokens": 12, **options}


def said(reply):
    return reply["choices"][0]["message"]["content"]


def test_the_converted_model_knows_things_and_logs_nothing(model, capfd):
    reply = model.chat(ask(FRANCE))
    assert "Paris" in said(reply)
    assert reply["model"] == SMOL
    assert capfd.readouterr() == ("", "")


def test_a_reply_that_is_cut_off_says_so(model):
    reply = model.chat(ask(FRANCE, max_tokens=2))
    assert reply["choices"][0]["finish_reason"] == "length"
    assert reply["usage"]["completion_tokens"] == 2


def test_a_schema_binds_the_reply_and_logprobs_spell_it(model):
    accounts = ["Assets:Cash", "Expenses:Rent"]
    schema = {
        "type": "object",
        "properties": {"account": {"enum": accounts}},
        "required": ["account"],
        "additionalProperties": False,
    }
    shape = {"type": "json_schema", "json_schema": {"name": "choice", "schema": schema}}
    reply = model.chat(ask("Paid the rent.", response_format=shape, logprobs=True, max_tokens=40))
    assert json.loads(said(reply))["account"] in accounts
    assert reply["choices"][0]["finish_reason"] == "stop"
    tokens = reply["choices"][0]["logprobs"]["content"]
    assert said(reply) in "".join(token["token"] for token in tokens)
    assert all(0 <= math.exp(token["logprob"]) <= 1 for token in tokens)


def test_the_next_turn_reads_only_what_is_new(model):
    request = ask("Name a kind of asset.")
    first = model.chat(request)
    request["messages"] += [first["choices"][0]["message"], {"role": "user", "content": "Another."}]
    reused = model.chat(request)["usage"]["prompt_tokens_details"]["cached_tokens"]
    assert reused >= first["usage"]["prompt_tokens"]


def test_a_prompt_past_the_trained_length_is_refused_not_cut(model):
    with pytest.raises(ContextExceeded, match="the context 8192"):
        model.chat(ask("1" * 9000))


@pytest.mark.parametrize(
    "options",
    [
        {"messages": 3},
        {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": "ledger"}}}},
        {"tools": [{"type": "function"}]},
        {"n": 2},
    ],
)
def test_a_bad_request_is_an_error_and_the_model_lives_on(model, options):
    with pytest.raises(RequestFailed):
        model.chat(ask(FRANCE, **options))
    assert said(model.chat(ask(FRANCE, max_tokens=1)))


def test_any_text_can_be_sent(model):
    assert model.chat(ask("银行 \ud800 \0 Ő", max_tokens=1))["usage"]["completion_tokens"] == 1


def test_a_request_can_be_abandoned(model):
    stop = threading.Event()
    stop.set()
    with pytest.raises(RequestFailed, match="abandoned"):
        model.chat(ask(FRANCE, max_tokens=5000, ignore_eos=True), stop)
    assert "Paris" in said(model.chat(ask(FRANCE)))


def test_it_listens_on_loopback_only(model):
    assert model.address.startswith("http://127.0.0.1:")


def test_a_file_runs_as_it_is_in_several_slots(model):
    shared = LocalModel(f"local/{model.file}", Resources(threads=1, slots=2, context=256))
    requests = [ask(f"What is the capital of {country}?") for country in ("France", "Italy", "Japan")]
    with ThreadPoolExecutor(3) as pool:
        answers = [said(reply) for reply in pool.map(shared.chat, requests)]
    assert all(city in answer for city, answer in zip(("Paris", "Rome", "Tokyo"), answers, strict=True))


@pytest.mark.parametrize(("content", "cause"), [(b"", "not a GGUF"), (b"GGUF\3\0\0\0\7", "damaged")])
def test_a_broken_file_is_named(tmp_path, content, cause):
    (path := tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(ModelUnavailable, match=cause):
        LocalModel(f"local/{path}")


def test_the_environment_sets_the_resources(monkeypatch):
    for variable, value in {"THREADS": "3", "SLOTS": "2", "CONTEXT": "4096"}.items():
        monkeypatch.setenv(f"BEANPROOF_{variable}", value)
    assert Resources.from_environment() == Resources(3, 2, 4096)


@pytest.mark.parametrize("value", ["0", "-1", "two", "1.5", "9" * 5000], ids=lambda value: value[:4])
def test_a_bad_setting_names_its_variable(monkeypatch, value):
    monkeypatch.setenv("BEANPROOF_THREADS", value)
    with pytest.raises(BeanproofError, match="BEANPROOF_THREADS"):
        Resources.from_environment()
