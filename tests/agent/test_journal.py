import errno
import json
import os
import shutil
import subprocess
import sys

import pytest

from beanproof import BeanproofError, Bookkeeper
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.stored import Event
from beanproof.ledger.ledger import Ledger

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
def test_the_journal_is_as_private_as_the_ledger(household):
    household.chmod(0o600)
    journal = Journal(Ledger.open(household))
    journal.append(Event.REJECTED, "key")
    assert journal.path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("old", "new"), [('"format": 1', '"format": 9'), ('"drafts"', '"lost"')])
def test_a_damaged_record_is_named(household, keep, note, old, new):
    key, path = keep().add(note("1.00 milk")).key, Journal(Ledger.open(household)).path
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(BeanproofError, match=f"record {key} is damaged"):
        keep().last_write()
