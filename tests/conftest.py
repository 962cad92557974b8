"""Fixtures for the agent, the guard and the command line."""

import datetime
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from decimal import Decimal

import pytest

import beanproof

HOUSEHOLD = """\
option "operating_currency" "USD"

2026-01-01 open Assets:Checking USD
2026-01-01 open Liabilities:Visa USD
2026-01-01 open Income:Salary
2026-01-01 open Expenses:Groceries
2026-01-01 open Expenses:Rent

2026-02-27 * "Fernwood" "Salary"
  Assets:Checking      3000.00 USD
  Income:Salary       -3000.00 USD

2026-03-02 * "Aldi" "Groceries"
  Expenses:Groceries     64.12 USD
  Liabilities:Visa      -64.12 USD

2026-03-09 * "Aldi" "Groceries"
  Expenses:Groceries     28.40 USD
  Liabilities:Visa      -28.40 USD
"""


def pytest_configure(config):
    """No test, and no module that one imports, reads or fills the user's cache."""
    patch, folder = pytest.MonkeyPatch(), tempfile.TemporaryDirectory(prefix="beanproof-cache-")
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(patch.undo)
    patch.setenv("BEANPROOF_CACHE", folder.name)
    # Test workers share the cores, and numpy's threads spin while they wait for one.
    patch.setenv("OPENBLAS_NUM_THREADS", "1")
    for name in "BEANPROOF_MODELS", "BEANPROOF_CALIBRATION":
        patch.delenv(name, raising=False)


@pytest.fixture
def household(tmp_path, monkeypatch):
    """The path of a small ledger, alone in its folder."""
    monkeypatch.delenv("BEANCOUNT_FILE", raising=False)
    path = tmp_path / "books" / "main.beancount"
    path.parent.mkdir()
    path.write_bytes(HOUSEHOLD.encode())
    return path


@pytest.fixture
def journal(household):
    """A function that returns the records of the household's journal."""
    path = household.parent / ".beanproof" / "journal.jsonl"
    return lambda: [json.loads(line) for line in path.read_bytes().splitlines()]


@dataclass
class Scripted:
    """Proposes the amount that a note begins with, on the Visa, for each account in turn."""

    confidence: float = 1.0
    accounts: tuple[str, ...] = ("Expenses:Groceries",)
    findings: tuple = ()
    name: str = "scripted"

    def propose(self, note, books):
        amount = Decimal(note.text.split()[0])
        card = beanproof.Posting("Liabilities:Visa", -amount, "USD")
        entries = [
            beanproof.Entry(note.today, "", note.text, (beanproof.Posting(account, amount, "USD"), card))
            for account in self.accounts
        ]
        proposals = tuple(beanproof.Proposal(entry, self.confidence) for entry in entries)
        return beanproof.Reading(proposals, self.findings)


@pytest.fixture
def scripted():
    """A proposer whose answer and confidence the test sets."""
    return Scripted


@pytest.fixture
def keep(household):
    """A function that opens the household with a scripted proposer."""
    return lambda **script: beanproof.Bookkeeper.open(household, models=[Scripted(**script)])


@pytest.fixture
def note():
    """A function that makes a note on 18 March 2026."""
    return lambda text, row=None: beanproof.Note(text, datetime.date(2026, 3, 18), row)


@pytest.fixture
def command():
    """A function that runs `beanproof` as a process with no terminal."""

    def run(*arguments, stdin=b"", **options):
        words = [sys.executable, "-m", "beanproof", *map(str, arguments)]
        done = subprocess.run(words, input=stdin, capture_output=True, **options)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
