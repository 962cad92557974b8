import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import kills_books as books


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_twenty_kills_at_random_moments_lose_nothing():
    script = [sys.executable, Path(books.__file__).with_name("kills.py"), "--kills", "20"]
    tally = json.loads(subprocess.check_output(script))
    assert tally["kills"] == 20
    assert tally["changes acknowledged"] and tally["after the disk was touched"]


def test_the_check_after_a_fault_notices_a_lost_entry(prepare, tmp_path):
    path, _, _ = prepare(tmp_path, "add", tmp_path)
    books.make_ledger(tmp_path)
    with pytest.raises(AssertionError, match=r"Only journalled.*20\.02"):
        books.restart(path)


@pytest.mark.parametrize("tail", [b"", bytes(512)], ids=["cut short", "zeroed by a power cut"])
@pytest.mark.parametrize("change", ["import", "undo"])
def test_a_torn_outcome_of_a_change_to_many_entries_is_made_good(prepare, tmp_path, change, tail):
    path, make, after = prepare(tmp_path, change, tmp_path)
    make()
    journal = tmp_path / ".beanproof" / "journal.jsonl"
    whole = journal.read_bytes()
    journal.write_bytes(whole[: whole.rindex(b'"undone"' if change == "undo" else b'"written"')] + tail)
    assert books.unsettled(path) == 1
    assert books.restart(path) == after
