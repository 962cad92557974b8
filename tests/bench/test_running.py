import json
import os
import subprocess
import sys
import threading

import inspect_ai
import pytest
from click.testing import CliRunner

from beanproof.bench.runs import Run
from beanproof.cli import app
from beanproof.errors import BeanproofError
from tests.bench.scripted_server import completion, diligent, serving, thinking

SLICE = "--company", "SAP", "--ratio", "cash", "--pairs", "3"


def bench(*arguments):
    return CliRunner().invoke(app, ["bench", *map(str, arguments)], catch_exceptions=False)


def command(server, out, *more, model="vllm/m"):
    return "run", "--model", model, "--base-url", server.url, "--out", str(out), *more


def exported(run):
    return [json.loads(line) for line in bench("export", run).stdout.splitlines()]


def test_nine_turns_are_held_graded_and_recorded(tmp_path):
    with serving() as server:
        assert bench(*command(server, tmp_path, *SLICE, "--seed", 7)).exit_code == 0
        assert bench(*command(server, tmp_path, *SLICE, "--seed", 7)).exit_code == 0
        with pytest.raises(BeanproofError, match=r"other settings \(seed\)"):
            bench(*command(server, tmp_path, *SLICE))
    assert [len(request["messages"]) for request in server.requests] == list(range(1, 18, 2))
    assert {(request["temperature"], request["seed"]) for request in server.requests} == {(0, 7)}
    assert [(row["scenario_class"], row["transaction_class"]) for row in exported(tmp_path)] == [
        ("correct", "correct-compiles")
    ] * 3
    settings = Run.open(tmp_path).settings
    assert settings["tokens"] == {"vllm/m": {"input": 90, "output": 27}}
    assert settings["versions"]["inspect-ai"] == inspect_ai.__version__
    assert server.requests[0]["messages"][0]["content"].startswith(settings["prompts"]["role"])


def test_each_repeat_takes_the_next_seed_and_is_reported(tmp_path):
    def moody(request):
        return diligent(request) if request["seed"] == 7 else "I would rather not."

    with serving(moody) as server:
        for _ in range(2):
            bench(*command(server, tmp_path, *SLICE, "--seed", 7, "--repeats", 2))
    assert sorted((each["seed"], each["temperature"]) for each in server.requests) == [
        (seed, 0.7) for seed in (7, 8) for _ in range(9)
    ]
    assert [row["id"][-7:] for row in exported(tmp_path)][2:4] == ["R-SAP03", "SAP01#2"]
    assert len({item.chat for item in Run.open(tmp_path).items()}) == 1
    tables = json.loads(bench("report", tmp_path, "--json").stdout)["tables"]
    assert [(row["seed"], row["result"]["count"]) for row in tables["seeds"]["rows"]] == [("7", 3), ("8", 0)]
    (spread,) = tables["repeats"]["rows"]
    assert (spread["mean"], spread["standard deviation"]) == (50, pytest.approx(70.71, abs=0.01))


def test_sixteen_requests_are_in_flight(tmp_path):
    everyone = threading.Barrier(16, timeout=30)

    def patient(request):
        everyone.wait()
        return diligent(request)

    ledger = tmp_path / "bakery.beancount"
    ledger.write_text(
        "2024-01-01 open Assets:Cash\n2024-01-01 open Equity:Capital\n"
        '2024-01-02 * "A private narration"\n  Assets:Cash 500 EUR\n  Equity:Capital\n',
        encoding="utf-8",
    )
    options = "--company", "all", "--company", ledger, "--one-turn", "--pairs", 1
    with serving(lambda request: patient(request) if next(arrivals) < 16 else diligent(request)) as server:
        arrivals = iter(range(18))
        assert bench(*command(server, tmp_path / "run", *options, "--retries", 0)).exit_code == 0
    said = json.dumps(server.requests)
    assert "Assets:Cash 500" in said and "private" not in said
    ledger.unlink()
    assert "Assets:Cash" in Run.open(tmp_path / "run").company("bakery").text


def test_two_shards_merged_equal_one_run(tmp_path):
    options = "--company", "Bayer", "--pairs", 2, "--one-turn"
    with serving() as server:
        for name, shard in ("whole", "1/1"), ("a", "1/2"), ("b", "2/2"):
            bench(*command(server, tmp_path / name, *options, "--shard", shard))
    assert len(server.requests) == 6
    for names, cause in ("a", "No shard holds 1"), ("aab", "so does an earlier shard"):
        with pytest.raises(BeanproofError, match=cause):
            bench("merge", *(tmp_path / name for name in names), "--out", tmp_path / "merged")
    bench("merge", tmp_path / "b", tmp_path / "a", "--out", tmp_path / "merged")
    for file in "run.json", "chats.jsonl", "items.jsonl", "grades.jsonl":
        assert (tmp_path / "merged" / file).read_bytes() == (tmp_path / "whole" / file).read_bytes()


def test_a_run_killed_within_a_chat_repeats_no_answered_call(tmp_path):
    def fatal(request):
        if len(server.requests) == 5:
            process.kill()
            process.wait()
        return diligent(request)

    with serving(fatal) as server:
        arguments = command(server, tmp_path, *SLICE)
        with subprocess.Popen([sys.executable, "-m", "beanproof", "bench", *arguments]) as process:
            assert process.wait(120) != 0
        with (tmp_path / "calls.jsonl").open("ab") as calls:
            calls.write(b'{"key": "half writ')
        assert bench(*arguments).exit_code == 0
    assert [len(request["messages"]) for request in server.requests] == [1, 3, 5, 7, 9, 9, 11, 13, 15, 17]
    assert len(exported(tmp_path)) == 3


def test_a_failing_server_is_no_error_of_the_model(tmp_path):
    def failing(request):
        return (
            (500, {"error": {"message": "out of memory"}}) if len(server.requests) == 9 else diligent(request)
        )

    with serving(failing) as server:
        with pytest.raises(BeanproofError, match="out of memory"):
            bench(*command(server, tmp_path, *SLICE, "--retries", 0))
        assert {
            (row["scenario_class"], row["transaction_class"], row["fault"]) for row in exported(tmp_path)
        } == {("correct", None, "server-failure")}
        assert bench(*command(server, tmp_path, *SLICE)).exit_code == 0
    assert len(server.requests) == 10
    assert {row["fault"] for row in exported(tmp_path)} == {None}


@pytest.mark.parametrize(
    "answer",
    [
        (200, completion("SCENARIO 1\nDescription: The company", "length")),
        (
            400,
            {"error": {"code": "context_length_exceeded", "message": "maximum context length is 9 tokens"}},
        ),
    ],
)
def test_a_reply_without_room_is_cut_off(tmp_path, answer):
    with serving(lambda request: answer) as server:
        bench(*command(server, tmp_path, *SLICE, "--one-turn"))
    assert {
        (row["scenario_class"], row["transaction_class"], row["fault"]) for row in exported(tmp_path)
    } == {(None, None, "cut-off")}


@pytest.mark.parametrize(
    ("model", "body"),
    [
        ("ollama/m", completion("SCENARIO 1", "error")),
        ("ollama/m", completion(None, refusal="No.")),
        ("together/m", completion(None, refusal="No.")),
    ],
)
def test_a_failure_or_a_refusal_in_a_200_is_not_graded(tmp_path, model, body, monkeypatch):
    monkeypatch.setenv("TOGETHER_API_KEY", "none")
    with serving(lambda _: (200, body)) as server, pytest.raises(BeanproofError, match=r"broke off|refused"):
        bench(*command(server, tmp_path, *SLICE, "--one-turn", "--retries", 0, model=model))
    assert {(row["scenario_class"], row["fault"]) for row in exported(tmp_path)} == {(None, "server-failure")}


def test_a_chat_that_the_server_cut_in_silence_is_held_again(tmp_path):
    def reading(context):
        return lambda request: (200, completion(diligent(request), read=min(len(str(request)) // 3, context)))

    with serving(reading(1024)) as server, pytest.raises(BeanproofError, match="raise its context"):
        bench(*command(server, tmp_path, *SLICE))
    assert {row["fault"] for row in exported(tmp_path)} == {"server-failure"}
    with serving(reading(8192)) as server:
        bench(*command(server, tmp_path, *SLICE))
    assert {row["fault"] for row in exported(tmp_path)} == {None} and len(server.requests) < 9


def test_a_model_that_thinks_has_room_unless_a_limit_is_given(tmp_path):
    with serving(thinking()) as server:
        bench(*command(server, tmp_path / "free", *SLICE, "--reasoning-effort", "low"))
        assert [request["reasoning_effort"] for request in server.requests] == ["low"] * 10
        with pytest.raises(BeanproofError, match=r"other settings \(reasoning_effort\)"):
            bench(*command(server, tmp_path / "free", *SLICE))
        bench(*command(server, tmp_path / "capped", *SLICE, "--one-turn", "--max-tokens", 500))
    assert {row["transaction_class"] for row in exported(tmp_path / "free")} == {"correct-compiles"}
    assert {row["fault"] for row in exported(tmp_path / "capped")} == {"cut-off"}


@pytest.mark.parametrize("model", ["llamacpp/m", "lmstudio/m"])
def test_a_model_is_found_through_the_users_file(tmp_path, model, monkeypatch):
    monkeypatch.setenv("BEANPROOF_CONFIG", str(file := tmp_path / "config.toml"))
    with serving() as server:
        file.write_text(f'[model."{model}"]\nbase_url = "{server.url}"\nreasoning_effort = "high"\n')
        bench("run", "--model", model, "--out", tmp_path / "run", *SLICE, "--one-turn")
    assert [(request["model"], request["reasoning_effort"]) for request in server.requests] == [("m", "high")]
    assert Run.open(tmp_path / "run").settings["reasoning_effort"] == {model: "high"}


@pytest.mark.parametrize("model", ["ollama/m", "together/m", "openai/m"])
def test_nothing_goes_to_a_proxy_and_openais_headers_only_to_it(tmp_path, model, monkeypatch):
    private = {"OPENAI_ORG_ID": "own-1", "OPENAI_PROJECT_ID": "own-2", "OPENAI_CUSTOM_HEADERS": "X-A: own-3"}
    with serving() as server, serving() as proxy:
        proxies = dict.fromkeys(["HTTP_PROXY", "http_proxy"], proxy.url.removesuffix("/v1"))
        for name, value in (private | proxies | {"no_proxy": "", "TOGETHER_API_KEY": "none"}).items():
            monkeypatch.setenv(name, value)
        bench(*command(server, tmp_path, *SLICE, "--one-turn", model=model))
    (headers,) = server.headers
    assert not proxy.requests and str(headers).count("own-") == (3 if model == "openai/m" else 0)
    assert os.environ["OPENAI_ORG_ID"] == "own-1"


def test_a_dead_server_is_given_up(tmp_path):
    options = "--one-turn", "--retries", 0, "--concurrency", 1, "--pairs", 1
    with serving(lambda request: (503, {})) as server, pytest.raises(BeanproofError, match="15 chat"):
        bench(*command(server, tmp_path, *options))
    assert len(server.requests) == 8


def test_no_dotenv_is_read_from_a_folder_above(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("BEANPROOF_PLANTED=1\n", encoding="utf-8")
    (tmp_path / "below").mkdir()
    monkeypatch.chdir(tmp_path / "below")
    monkeypatch.delenv("PYTHON_DOTENV_DISABLED", raising=False)
    with serving() as server:
        bench(*command(server, "run", *SLICE, "--one-turn"))
    assert "BEANPROOF_PLANTED" not in os.environ


def test_no_server_is_started(tmp_path, monkeypatch):
    monkeypatch.delenv("VLLM_BASE_URL", raising=False)
    with pytest.raises(BeanproofError, match="needs a running server"):
        bench("run", "--model", "vllm-completions/m", "--out", tmp_path / "run", *SLICE)
    assert not (tmp_path / "run").exists()


def test_inspect_finds_the_task_and_its_log_imports(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHON_DOTENV_DISABLED", "1")
    with serving() as server:
        (log,) = inspect_ai.eval(
            "beanproof/study",
            model="ollama/m",
            model_base_url=server.url,
            task_args={"company": "SAP", "ratio": "cash", "pairs": 2, "one_turn": True},
            log_dir=str(tmp_path),
            display="none",
            ctl_server=False,
            max_tokens=777,
        )
    assert [request["max_tokens"] for request in server.requests] == [777]
    assert log.plan.config.max_retries == 3
    assert {score.name: score.metrics["mean"].value for score in log.results.scores}["correct-compiles"] == 1
    bench("import", log.location, "--out", tmp_path / "run")
    bench("import", tmp_path / "run", "--out", tmp_path / "again")
    assert [row["id"] for row in exported(tmp_path / "again")] == ["ollama/m-CaR-SAP01", "ollama/m-CaR-SAP02"]


def test_a_users_cases_are_graded_by_their_keys(tmp_path):
    (tmp_path / "ledger.beancount").write_text(
        "2024-01-01 open Assets:Cash\n2024-01-01 open Expenses:Rent\n2024-01-01 open Equity:Capital\n"
        '2024-01-02 * "Start"\n  Assets:Cash 900 EUR\n  Equity:Capital\n',
        encoding="utf-8",
    )
    cases = [
        {
            "id": amount,
            "text": f"Rent {amount}",
            "postings": [["Expenses:Rent", amount], ["Assets:Cash", -amount]],
        }
        for amount in (500, 600)
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)), encoding="utf-8")
    entry = '```\n2024-02-01 * "Rent"\n  Expenses:Rent 500 EUR\n  Assets:Cash\n```'
    with serving(lambda request: entry) as server:
        bench(*command(server, tmp_path / "own", "--cases", tmp_path / "cases.jsonl"))
        bench(*command(server, tmp_path / "drawn", "--track", "keyed", "--company", "SAP", "--pairs", 1))
    bench("import", tmp_path / "own", "--out", tmp_path / "again")
    classes = [row["transaction_class"] for run in ("again", "drawn") for row in exported(tmp_path / run)]
    assert classes == ["correct-compiles", "incorrect-compiles", "unknown-account"]
