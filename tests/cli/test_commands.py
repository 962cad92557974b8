"""Real processes, with the built-in reader."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from beancount import loader

NOTE = "31.80 at Aldi on the Visa"
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def add(household, command):
    return lambda *words, **options: command(
        "add", "-f", household, "--today", "2026-03-18", *words, **options
    )


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def batch(*rows):
    return "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows).encode()


def test_add_then_undo(household, add, command):
    before = household.read_bytes()
    done = add("--yes", "--json", stdin=f"{NOTE} yesterday\n".encode())
    (answer,) = answers(done)
    assert (done.returncode, answer["decision"], answer["written"]) == (0, "accept", True)
    assert answer["entry"].startswith('2026-03-17 * "Aldi"')
    assert " ".join(answer["entry"].split()).endswith("Groceries 31.80 USD Liabilities:Visa -31.80 USD")
    environment = {**os.environ, "BEANCOUNT_FILE": str(household)}
    assert command("undo", env=environment).returncode == 3
    assert b"31.80" in household.read_bytes()
    assert answers(command("undo", "--yes", "--json", env=environment))[0]["undone"]
    assert household.read_bytes() == before
    assert command("undo", "--yes", env=environment).returncode == 1


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ([NOTE, "--dry-run"], 0),
        ([NOTE], 0),
        (["28.40 at Aldi on the Visa on 9 March"], 3),
        (["Should I spend 31.80 at Aldi?"], 1),
        ([""], 1),
    ],
)
def test_without_yes_or_a_terminal_nothing_at_all_is_written(household, add, words, status):
    before = household.read_bytes()
    done = add(*words)
    assert done.returncode == status
    assert "Nothing was written" in done.stdout
    assert (list(household.parent.iterdir()), household.read_bytes()) == ([household], before)


@pytest.mark.parametrize(
    ("flag", "decisions", "written"),
    [
        ("--dry-run", ["accept", "reject", "accept", "accept"], 0),
        ("--yes", ["accept", "reject", "review", "accept"], 2),
    ],
)
def test_rows_see_those_before_them_only_when_writing(household, add, flag, decisions, written):
    bank = {"date": "2026-03-16", "account": "Liabilities:Visa", "currency": "USD", "amount": "-44.10"}
    rows = batch({"id": 7, "text": NOTE}, "{", {"id": "b", "text": NOTE}, {"id": "c", "text": "Aldi", **bank})
    done = add("--batch", "-", "--json", flag, stdin=rows)
    assert done.returncode == 0
    assert [answer["id"] for answer in answers(done)] == [7, "2", "b", "c"]
    assert [answer["decision"] for answer in answers(done)] == decisions
    assert household.read_text("utf-8").count(" * ") == 3 + written


def test_eight_processes_at_once_lose_nothing_and_book_no_duplicate(household, add, journal):
    amounts = [f"3{number}.15" for number in range(8)] + ["30.15"] * 2
    with ThreadPoolExecutor(len(amounts)) as pool:
        runs = list(pool.map(lambda amount: add("--yes", f"{amount} at Aldi on the Visa"), amounts))
    text = household.read_text("utf-8")
    assert sorted(done.returncode for done in runs) == [0] * 8 + [3] * 2
    assert [text.count(f"-{amount} USD") for amount in amounts] == [1] * 10
    assert loader.load_string(text)[1] == []
    written = {record["key"] for record in journal() if record["event"] == "written"}
    intents = [record for record in journal() if record["event"] == "writing" and record["key"] in written]
    assert sorted(record["verdict"]["note"]["text"][:5] for record in intents) == amounts[:8]
    # The third copy finds the second on the queue, and is not queued again.
    assert sum(record["event"] == "queued" for record in journal()) == 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["add", NOTE], "BEANCOUNT_FILE"),
        (["add", NOTE, "-f", "absent.beancount"], "absent.beancount"),
        (["add", NOTE, "--yes", "--dry-run"], "only one"),
        (["add", NOTE, "--batch", "x"], "either TEXT or --batch"),
        (["add", NOTE, "--today", "03/04/2026"], "no date"),
        (["add", NOTE, "-f", "main.beancount", "--model", "gpt"], "no model called"),
        (["add", "-f", "main.beancount", "--batch", "absent.jsonl"], "absent.jsonl"),
    ],
)
def test_wrong_usage_names_its_cause(household, command, words, cause):
    done = command(*words, "--json", cwd=household.parent)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_missing_encoder_says_how_to_supply_it(add, tmp_path):
    done = add(NOTE, env={**os.environ, "BEANPROOF_ENCODER": str(tmp_path)})
    assert done.returncode == 2
    assert "set BEANPROOF_ENCODER" in done.stderr


def test_old_errors_are_reported_and_block_nothing(household, add):
    with household.open("a", encoding="utf-8") as file:
        file.write('\n2026-03-10 * "Lopsided"\n  Expenses:Rent  1.00 USD\n')
    done = add(NOTE, "--yes", "--json")
    assert answers(done)[0]["written"]
    assert "already has 1 error" in done.stderr


def test_text_is_neither_markup_nor_an_escape_in_any_locale(add):
    row = {"id": "\x1b]0;x\x07", "text": "[/red] :smile: \x1b[2J \u202e Ő"}
    done = add("--batch", "-", stdin=batch(row), env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert r"[/red] :smile: \x1b[2J \u202e \u0150" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_help_loads_nothing_heavy():
    words = [sys.executable, "-X", "importtime", "-m", "beanproof", "add", "--help"]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded and "--dry-run" in done.stdout
    assert not loaded & {"beancount", "numpy", "onnxruntime", "tokenizers", "huggingface_hub"}


def test_completion(command):
    asked = {"_BEANPROOF_COMPLETE": "bash_complete", "COMP_WORDS": "beanproof add --dr", "COMP_CWORD": "2"}
    assert command(env={**os.environ, **asked}).stdout.split() == ["plain,--dry-run"]


def test_installed_completion_works_in_bash(command, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    home = {**os.environ, "HOME": str(tmp_path), "XDG_DATA_HOME": "", "SHELL": "/bin/bash", "PATH": path}
    (tmp_path / ".bashrc").write_bytes(b"# caf\xe9")
    for _ in range(2):
        assert command("--install-completion", env=home).returncode == 0
    assert (tmp_path / ".bashrc").read_bytes().count(b"source") == 1
    ask = "COMP_WORDS=(beanproof au); COMP_CWORD=1; _beanproof_completion beanproof; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", f". ~/.bashrc; {ask}"], env=home).split() == [b"audit"]
    assert "complete" in command("--show-completion", "fish").stdout
    assert "Name your shell" in command("--show-completion", env={**home, "SHELL": "/bin/csh"}).stderr


def test_a_misspelt_verb_gets_a_suggestion(command):
    assert "'audit'" in command("adit").stderr


def test_the_shipped_examples(command, tmp_path):
    ledger = shutil.copy(EXAMPLES / "household.beancount", tmp_path)
    done = command(
        "add", "-f", ledger, "--batch", EXAMPLES / "notes.jsonl", "--today", "2026-03-18", "--json"
    )
    assert "error" not in done.stderr
    assert answers(done)[0]["decision"] == "accept"
    assert [answer["entry"] is not None for answer in answers(done)] == [True, True, True, False, True]
