"""The page that walks through a first month, followed at a real terminal."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pexpect
import pytest
from beancount import loader

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "first-month.md").read_text("utf-8")
CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
QUESTION = r"\[(?P<key>[yYa])\](?:es|pprove)[^:]*:"

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")


def follow(line, folder, **variables):
    """Run a command, agree to all that it asks, and return what it showed."""
    environment = {**os.environ, "TERM": "dumb", **variables}
    words = ["-m", "beanproof", *shlex.split(line)]
    child = pexpect.spawn(sys.executable, words, cwd=folder, env=environment, encoding="utf-8", timeout=60)
    shown = ""
    while child.expect([pexpect.EOF, QUESTION]):
        shown += child.before + child.after
        child.sendline(child.match["key"].lower())
    child.close()
    return CONTROL.sub("", shown + child.before)


def test_the_walk_ends_with_a_tied_balance(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (ledger,) = re.findall(r"export BEANCOUNT_FILE=(\S+)", PAGE)
    session = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", PAGE))
    for step in re.split(r"(?m)^\$ beanproof ", session)[1:]:
        line, _, expected = step.partition("\n")
        shown = " ".join(follow(line, tmp_path, BEANCOUNT_FILE=ledger).split())
        parts = (re.escape(" ".join(part.split())) for part in expected.split("..."))
        assert re.fullmatch(".*".join(parts), shown), f"{line}\n{shown}"
    entries, errors, _ = loader.load_string((tmp_path / ledger).read_text("utf-8"))
    assert not errors and type(entries[-1]).__name__ == "Balance"
