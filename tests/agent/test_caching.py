"""Whole verdicts, with the cache and without it."""

import itertools
import subprocess
import sys

import pytest

from beanproof import Bookkeeper
from beanproof.cache.slots import Slot
from beanproof.history import texts

NOTES = [
    "31.80 at Aldi on the Visa",
    "31.80 at Aldi on the Visa",
    "28.40 at Aldi on March 8",
    "paid 900 rent from checking on March 1",
    "paid 9000 rent from checking",
    "Fernwood salary 3000",
]
ENTRY = '2026-03-10 * "Aldi"\n  Expenses:Groceries  2840 USD\n  Liabilities:Visa\n'


def test_each_run_answers_as_it_would_with_no_cache(household, note, monkeypatch, tmp_path):
    def answers(text, cache):
        monkeypatch.setenv("BEANPROOF_CACHE", cache)
        keeper = Bookkeeper.open(household)
        verdicts = keeper.propose(note(text)), keeper.check(ENTRY, note(""))
        return keeper, [(each.to_json(), each.draft, each.alternatives) for each in verdicts]

    decisions = set()
    for text in NOTES:
        keeper, kept = answers(text, str(tmp_path / "cache"))
        assert kept == answers(text, "off")[1], text
        monkeypatch.setenv("BEANPROOF_CACHE", str(tmp_path / "cache"))
        decisions.add(keeper.add(note(text)).decision)
    assert decisions >= {"accept", "review"}


def test_a_later_note_makes_few_of_the_booked_entries(household, note):
    lines = (
        f'2026-03-{1 + n % 9:02} * "Aldi"\n  Expenses:Groceries  {n + 1} USD\n  Liabilities:Visa\n'
        for n in range(1000)
    )
    household.write_bytes(household.read_bytes() + "".join(lines).encode())
    Bookkeeper.open(household)
    keeper = Bookkeeper.open(household)
    assert keeper.propose(note(NOTES[0])).decision == "accept"
    assert len(keeper._ledger.books.entries._made) < 300


def test_kept_terms_and_vectors_are_those_that_were_worked_out(household, note, monkeypatch, tmp_path):
    words = ("".join(letters) for letters in itertools.product("bdgkmprt", "aeiou", "lmns", "aeio"))
    entry = '2026-03-05 * "Aldi" "{}"\n  Expenses:Groceries  {} USD\n  Liabilities:Visa\n'
    household.write_bytes(household.read_bytes() + "".join(map(entry.format, words, range(1, 999))).encode())

    def learned(cache):
        monkeypatch.setenv("BEANPROOF_CACHE", cache)
        keeper = Bookkeeper.open(household)
        verdict = keeper.propose(note("12.50 for gune on the Visa"))
        reader = keeper._pipeline.reader
        return verdict.to_json(), reader.precedents.entry_texts.texts, reader.chart.vectors.tobytes()

    first = learned(str(tmp_path / "cache"))
    with monkeypatch.context() as patch:
        patch.setattr(texts, "terms", lambda text: pytest.fail("read again"))
        patch.setattr(Slot, "write", lambda slot, record: pytest.fail("worked out again"))
        assert learned(str(tmp_path / "cache")) == first
    assert learned("off") == first
    assert not any(b"12.50 for" in file.read_bytes() for file in (tmp_path / "cache").glob("*/*"))


def test_a_later_add_imports_nothing_that_it_does_not_use(household):
    words = [sys.executable, "-X", "importtime", "-m", "beanproof", "add", NOTES[0], "-f", household, "--yes"]
    for _ in range(2):
        done = subprocess.run(words, capture_output=True, encoding="utf-8")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in loaded and "Aldi" in done.stdout
    assert not loaded & {
        "rich",
        "pydantic",
        "httpx2",
        "openai",
        "beanproof.agent.llm.repair",
        "beanproof.bench",
    }
