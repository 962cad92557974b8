import errno
import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from beanproof import BeanproofError, Bookkeeper
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.index import Index
from beanproof.agent.journal.stored import Event
from beanproof.cli import app
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.writing.storage import Replacement

# Dies without cleaning up, just before or just after the journal takes a given record.
CRASH = """
import datetime, os, sys
from beanproof import Bookkeeper, Draft, Note, Verdict
from beanproof.agent.journal.file import Journal

path, fatal, when = sys.argv[1:]
append = Journal.append

def dying(self, event, key, **details):
    if (event, when) == (fatal, "before"):
        os._exit(9)
    append(self, event, key, **details)
    if event == fatal:
        os._exit(9)

Journal.append = dying
keeper = Bookkeeper.open(path)
draft = Draft('2026-03-18 * "milk"\\n  Expenses:Groceries 5.00 USD\\n  Liabilities:Visa\\n', 1.0, "test")
keeper.undo(keeper.commit(Verdict(Note("5.00 milk", datetime.date(2026, 3, 18)), draft)))
"""


@pytest.mark.parametrize(
    ("event", "when", "booked", "outcome"),
    [
        ("writing", "after", False, "not-written"),
        ("written", "before", True, "written"),
        ("undoing", "after", True, "not-undone"),
        ("undone", "before", False, "undone"),
    ],
)
def test_the_next_start_settles_a_crash(household, journal, event, when, booked, outcome):
    assert subprocess.call([sys.executable, "-c", CRASH, household, event, when]) == 9
    assert ("milk" in household.read_text("utf-8")) == booked
    assert (Bookkeeper.open(household).last_write() is not None) == booked
    assert journal()[-1]["event"] == outcome


def test_a_torn_last_line_is_kept_and_harms_nothing(household, keep, note):
    keeper, path = keep(), Journal(Ledger.open(household)).path
    keeper.add(note("1.00 milk at Ő"))
    torn = path.read_bytes()[:-20]
    path.write_bytes(torn)
    keeper.add(note("2.00 eggs"))
    assert path.read_bytes().startswith(torn)
    keeper.undo(keeper.last_write())
    assert keeper.last_write().note.text == "1.00 milk at Ő"


def test_a_journal_from_a_newer_version_stops_the_write(household, keep, note):
    before, path = household.read_bytes(), Journal(Ledger.open(household)).path
    path.parent.mkdir()
    path.write_text(json.dumps({"version": 2}) + "\n", "utf-8")
    with pytest.raises(BeanproofError, match="newer beanproof"):
        keep().add(note("1.00 milk"))
    assert household.read_bytes() == before


def test_a_full_disk_leaves_the_ledger_alone(household, keep, note, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = household.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(BeanproofError, match="disk is full"):
        patch.setattr(os, "fsync", full)
        keep().add(note("1.00 milk"))
    assert household.read_bytes() == before
    assert keep().last_write() is None


def test_nothing_is_written_that_the_journal_cannot_take(household, keep, note):
    before = household.read_bytes()
    Journal(Ledger.open(household)).path.mkdir(parents=True)
    with pytest.raises(BeanproofError, match="The journal"):
        keep().add(note("1.00 milk"))
    assert household.read_bytes() == before


def test_ledgers_in_one_folder_keep_their_records_apart(household, keep, note):
    other = shutil.copy(household, household.with_name("other.beancount"))
    keep().add(note("1.00 milk"))
    assert Bookkeeper.open(other).last_write() is None


def test_undo_in_a_copied_folder_changes_only_the_copy(household, keep, note, tmp_path):
    keep().add(note("1.00 milk"))
    copy = shutil.copytree(household.parent, tmp_path / "copy") / household.name
    keeper = Bookkeeper.open(copy)
    assert keeper.undo(keeper.last_write()) == ()
    assert "milk" in household.read_text("utf-8")
    assert "milk" not in copy.read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_journal_is_as_private_as_the_most_private_file(household, keep, note):
    (included := household.with_name("pay.beancount")).write_bytes(b"")
    household.write_bytes(b'include "pay.beancount"\n' + household.read_bytes())
    household.chmod(0o644)
    path = Journal(Ledger.open(household)).path
    for mode in 0o640, 0o600:
        included.chmod(mode)
        keep(confidence=0.1).add(note(f"{mode} milk"))
        assert path.stat().st_mode & 0o777 & ~mode == 0


def test_git_does_not_see_the_folder(household, keep, note):
    keep().add(note("1.00 milk"))
    subprocess.run(["git", "init", "-q"], cwd=household.parent, check=True)
    listed = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=household.parent)
    assert listed == b"?? main.beancount\n"


@pytest.mark.parametrize("written", [True, False])
def test_a_renamed_ledger_keeps_its_records_and_a_stranger_gets_none(household, keep, note, written):
    before = household.read_bytes()
    keep(confidence=float(written)).add(note("1.00 milk"))
    keep(confidence=0.1).add(note("2.00 eggs"))
    waiting, renamed = keep().queue(), household.rename(household.with_name("2026.beancount"))
    (stranger := household.with_name("club.beancount")).write_bytes(b"2026-01-01 open Assets:Till\n")
    assert Bookkeeper.open(stranger).queue() == []
    assert (keeper := Bookkeeper.open(renamed)).queue() == waiting
    household.write_bytes(before)
    assert (keep().queue(), Bookkeeper.open(renamed).queue()) == ([], waiting)
    if written:
        assert keeper.undo(keeper.last_write()) == ()
    assert renamed.read_bytes() == before


def test_a_second_run_parses_only_the_new_lines(household, keep, note, monkeypatch):
    keep(confidence=0.1).add(note("2.00 eggs"))
    journal = Journal(Ledger.open(household))
    for number in range(600):
        journal.append(Event.REJECTED, str(number), flush=False)
    keep().queue()
    parsed, parse = [], Index._parse
    monkeypatch.setattr(Index, "_parse", lambda index, line: parsed.append(line) or parse(index, line))
    keeper = keep()
    assert keeper.approve(*keeper.queue()).written and keeper.queue() == []
    assert len(parsed) == 2
    journal.path.write_bytes(b"".join(journal.path.read_bytes().splitlines(keepends=True)[:2]))
    assert len(keeper.queue()) == len(keep().queue()) == 1


def test_a_draft_that_a_kill_left_is_swept(household, keep, note):
    keep().add(note("1.00 milk"))
    Replacement(str(household), b"", b"left behind")
    keep().queue()
    assert sorted(path.name for path in household.parent.iterdir()) == [".beanproof", household.name]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="needs permissions that bind")
def test_the_queue_and_the_log_are_listed_in_a_read_only_folder(household, keep, note):
    keep().add(note("1.00 milk"))
    keep(confidence=0.1).add(note("2.00 eggs"))
    paths = [household.parent, *household.parent.rglob("*")]
    for path in paths:
        path.chmod(0o500)
    try:
        assert (len(keep().queue()), len(keep().log())) == (1, 1)
    finally:
        for path in paths:
            path.chmod(0o700)


def test_a_batch_that_is_run_again_queues_nothing_twice(household, keep, tmp_path):
    (batch := tmp_path / "notes.jsonl").write_bytes(b'{"text": "spent 75"}\n' * 2 + b'{"text": "spent 9"}\n')
    for _ in range(2):
        words = ["add", "--batch", str(batch), "-f", str(household), "--today", "2026-03-18", "--yes"]
        assert CliRunner().invoke(app, words).exit_code == 0
        assert [verdict.note.text for verdict in keep().queue()] == ["spent 75", "spent 75", "spent 9"]


def test_a_waiting_note_that_is_now_sure_leaves_the_queue(keep, note):
    keep(confidence=0.1).add(note("2.00 eggs"))
    assert keep().add(note("2.00 eggs")).written and keep().queue() == []


@pytest.mark.parametrize(("old", "new"), [('"format": 1', '"format": 9'), ('"drafts"', '"lost"')])
def test_a_damaged_record_is_named(household, keep, note, old, new):
    key, path = keep().add(note("1.00 milk")).key, Journal(Ledger.open(household)).path
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(BeanproofError, match=f"record {key} is damaged"):
        keep().last_write()
