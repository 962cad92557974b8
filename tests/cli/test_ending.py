"""How the process ends: with its plugins finished and its answer written, or as a failure."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

BUFFERED = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
PLUGIN = """
import atexit, threading

__plugins__ = ["nothing"]
threading.Timer(1, print, ["thread"]).start()
atexit.register(print, "handler")


def nothing(entries, options):
    return entries, []
"""


def add(ledger, note, **options):
    words = ["add", "-f", ledger, "--today", "2026-03-18", "--yes", "--json", note]
    return subprocess.run([sys.executable, "-m", "beanproof", *words], env=BUFFERED, text=True, **options)


@pytest.mark.parametrize(("note", "status"), [("31.80 at Aldi on the Visa", 0), ("Aldi on the Visa", 3)])
def test_threads_and_exit_handlers_finish_and_buffered_output_arrives(household, note, status):
    (household.parent / "lingering.py").write_text(PLUGIN, "utf-8")
    lines = 'option "insert_pythonpath" "TRUE"\nplugin "lingering"\n'
    household.write_bytes(lines.encode() + household.read_bytes())
    done = add(household, note, capture_output=True)
    *others, answer = sorted(done.stdout.splitlines())
    assert (done.returncode, others) == (status, ["handler", "thread"])
    assert json.loads(answer)["written"] is (status == 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_an_answer_that_cannot_be_written_is_a_failure(household):
    with Path("/dev/full").open("wb") as full:
        done = add(household, "31.80 at Aldi on the Visa", stdout=full, stderr=subprocess.PIPE)
    assert done.returncode not in (0, 1, 3) and "No space left" in done.stderr
