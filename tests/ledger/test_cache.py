"""The cache saves a load, and whatever happens to it or to the ledger, it changes nothing else."""

import datetime
import os
import stat
import time
from decimal import Decimal

import pytest

from beanproof.cache import slots
from beanproof.ledger import cache as keeping
from beanproof.ledger.compiler import compile_file
from beanproof.ledger.ledger import Ledger, LedgerError
from beanproof.ledger.snapshot import Snapshot
from beanproof.records import Lot

MAIN = """\
option "documents" "papers"
include "years/*.bean"
2026-01-01 open Assets:Cash
2026-01-01 open Expenses:Food
2026-01-02 document Assets:Cash "receipt.pdf"
"""
YEAR = '2026-01-05 * "Café" "Lunch" #work ^a1\n  Expenses:Food  12.50 USD\n  Assets:Cash\n'
posix = pytest.mark.skipif(os.name != "posix", reason="owners and modes")


@pytest.fixture
def records(tmp_path, monkeypatch):
    monkeypatch.setenv("BEANPROOF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "records"


@pytest.fixture
def main(tmp_path, records):
    """A ledger that has been opened once."""
    for folder in "years", "papers/Assets/Cash":
        (tmp_path / folder).mkdir(parents=True)
    for name, text in ("main.bean", MAIN), ("years/2026.bean", YEAR), ("receipt.pdf", ""):
        (tmp_path / name).write_bytes(text.encode())
    Ledger.open(tmp_path / "main.bean")
    return tmp_path / "main.bean"


@pytest.fixture
def loads(main, monkeypatch):
    """The loads since then."""
    done = []
    monkeypatch.setattr(keeping, "compile_file", lambda file: done.append(file) or compile_file(file))
    return done


def opens_truly(main):
    kept, true = Ledger.open(main), Ledger(Snapshot.of(compile_file(str(main))))
    views = [(each.books, each.problems, each.balance("Assets", datetime.date.max)) for each in (kept, true)]
    return views[0] == views[1]


def test_neither_a_second_opening_nor_our_own_write_needs_a_load(main, loads):
    other = Ledger.open(main)
    Ledger.open(main).write(YEAR.replace("05", "03"))
    other.refresh()
    assert opens_truly(main) and len(other.books.entries) == 2
    assert not loads


def edit_in_disguise(folder):
    file = folder / "years/2026.bean"
    before = file.stat()
    file.write_bytes(YEAR.replace("12.50", "99.50").encode())
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        edit_in_disguise,
        lambda folder: (folder / "years/2027.bean").write_bytes(YEAR.encode()),
        lambda folder: (folder / "years/2026.bean").unlink(),
        lambda folder: (folder / "years/2026.bean").rename(folder / "years/old.bean"),
        lambda folder: (folder / "years/2026.bean").write_bytes(YEAR.encode("utf-8-sig")),
        lambda folder: (folder / "receipt.pdf").unlink(),
        lambda folder: (folder / "papers/Assets/Cash/2026-13-45.slip.pdf").touch(),
    ],
)
def test_any_change_that_a_load_would_see_is_seen(main, loads, change):
    change(main.parent)
    assert opens_truly(main)
    assert len(loads) == 1


def test_a_file_that_became_unreadable_is_reported(main):
    (main.parent / "years/2026.bean").write_bytes(YEAR.encode("utf-16"))
    with pytest.raises(LedgerError, match="UTF-16"):
        Ledger.open(main)


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored.replace(b"12.50", b"12.51"),
        lambda stored: stored[:-1] + b"\x01",
        lambda stored: bytes(len(stored)),
    ],
)
def test_a_damaged_record_costs_one_load(main, records, loads, damage):
    (file,) = records.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert opens_truly(main) and opens_truly(main)
    assert len(loads) == 1


def test_other_code_does_not_trust_the_record(main, loads, monkeypatch):
    monkeypatch.setattr(slots, "_code", lambda: "edited")
    assert opens_truly(main) and loads


@pytest.mark.parametrize("folder", ["off", "{main}/under-a-file"])
def test_a_ledger_is_kept_without_a_cache(main, loads, monkeypatch, folder):
    monkeypatch.setenv("BEANPROOF_CACHE", folder.format(main=main))
    Ledger.open(main).write(YEAR)
    assert opens_truly(main)
    assert len(loads) == 2


def test_a_record_that_can_not_be_replaced_leaves_no_draft(main, records):
    (file,) = records.iterdir()
    file.unlink()
    file.mkdir()
    Ledger.open(main).write(YEAR)
    assert opens_truly(main)
    assert list(records.iterdir()) == [file]


@pytest.mark.parametrize(("cost", "day"), [(None, datetime.date.min), (Decimal(1), None), (object, object)])
def test_a_record_that_does_not_fit_its_types_is_not_kept(records, cost, day):
    slot = slots.Slot(Lot)
    slot.write(Lot(Decimal(1), "HOOL", cost, "USD", day))
    assert slot.read() is None


def test_a_ledger_with_a_foreign_plugin_is_always_loaded(main, loads):
    main.write_bytes(f'plugin "beancount.plugins.check_closing"\n{MAIN}'.encode())
    assert opens_truly(main) and opens_truly(main)
    assert len(loads) == 2


@posix
def test_records_are_private_and_another_user_s_is_not_read(main, records, loads, monkeypatch):
    assert [stat.S_IMODE(path.stat().st_mode) for path in (records, *records.iterdir())] == [0o700, 0o600]
    monkeypatch.setattr(os, "geteuid", lambda: records.stat().st_uid + 1)
    assert opens_truly(main) and loads


def test_old_records_and_dead_drafts_are_swept(main, records):
    ages = {"gone.cache": 61 * 24, "kept.cache": 59 * 24, "a.beanproof-tmp": 2, "b.beanproof-tmp": 0}
    for name, hours in ages.items():
        (records / name).touch()
        os.utime(records / name, (time.time() - 3600 * hours,) * 2)
    Ledger.open(main).write(YEAR)
    assert [name for name in ages if (records / name).exists()] == ["kept.cache", "b.beanproof-tmp"]
