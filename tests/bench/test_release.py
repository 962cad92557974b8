"""What release 0.1 stored opens whole.

That release wrote `release_0_1/`. The model was scripted, and so were the labels that stand as a person's.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from beanproof.bench.modes.replies import Recording
from beanproof.bench.runs import Run
from tests.bench.made_runs import bench
from tests.bench.scripted_server import serving

RUNS = "study", "keyed", "imported", "shard-1"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("release_0_1"), tmp_path / "release"))


def lines(path):
    return list(map(json.loads, Path(path).read_bytes().splitlines())) if Path(path).exists() else []


def plain(records):
    return json.loads(json.dumps(list(map(asdict, records)), default=str))


def first_repeats(records):
    """That release had no repeats, so all its records are of the first."""
    return [record for record in records if record.pop("repeat", 1) == 1]


@pytest.mark.parametrize("name", RUNS)
def test_every_field_of_every_record_is_read(name):
    run = Run.open(Path(name))
    read = {
        "chats": run.chats(),
        "items": run.items(),
        "grades": run.grades().values(),
        "labels": run.labels(),
    }
    for file, records in read.items():
        assert first_repeats(plain(records)) == lines(f"{name}/{file}.jsonl")
    exported = map(json.loads, bench("export", name).stdout.splitlines())
    assert first_repeats(exported) == lines(f"{name}.export.jsonl")


def test_a_report_counts_the_labels():
    tables = json.loads(bench("report", *RUNS, "--json").stdout)["tables"]
    assert {row["by"]: row["scenarios"] for row in tables["sources"]["rows"]} == {"grader": 4, "tester": 3}
    assert {row["labels by"] for row in tables["agreement"]["rows"]} == {"tester", "other/m (model)"}


def test_an_unfinished_run_resumes_with_only_its_failed_call():
    options = "--company", "SAP", "--pairs", 2, "--prompts", "prompts.toml", "--out", "study"
    with serving() as server:
        assert bench("run", "--model", "vllm/m", "--base-url", server.url, *options).exit_code == 0
    assert len(server.requests) == 1
    run = Run.open(Path("study"))
    assert not any(chat.failed for chat in run.chats()) and len(run.labels()) == 3


def test_a_finished_keyed_run_is_the_same_run_today():
    with serving() as server:
        bench("run", "--model", "vllm/m", "--base-url", server.url, "--cases", "own", "--out", "keyed")
    assert not server.requests


def test_shards_merge_and_a_log_imports():
    bench("merge", "shard-1", "shard-2", "--out", "whole")
    assert first_repeats(lines("whole/items.jsonl")) == lines("shard-1/items.jsonl") + lines(
        "shard-2/items.jsonl"
    )
    bench("import", "keyed/logs/keyed.eval", "--out", "again")
    assert set(Run.open(Path("again")).chats()) == set(Run.open(Path("keyed")).chats())


def test_the_replies_of_a_comparison_of_modes_are_read():
    kept = plain(Recording(Path("modes/replies.jsonl")).replies.values())
    for now, then in zip(kept, lines("modes/replies.jsonl"), strict=True):
        assert now["reply"].items() >= then["reply"].items() and now | {"reply": 0} == then | {"reply": 0}
