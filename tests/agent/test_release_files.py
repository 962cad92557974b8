"""A ledger, a journal and a calibration that release 66675ff wrote."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from beanproof import Bookkeeper
from beanproof.agent.calibration.thresholds import Calibration, Kind
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.stored import store
from beanproof.ledger.ledger import Ledger
from beanproof.reading.shipped import fingerprint

RELEASED = Path(__file__).with_name("release-66675ff")


@pytest.fixture
def books(tmp_path):
    shutil.copytree(RELEASED, tmp_path / ".beanproof")
    return (tmp_path / ".beanproof" / "main.beancount").rename(tmp_path / "main.beancount")


def holds(new, old):
    """Whether everything in `old` is in `new`, which may have more fields."""
    if isinstance(old, dict):
        return all(holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (old.replace("\udce9", "\ufffd") if isinstance(old, str) else old)


def test_every_record_is_read_whole(books):
    lines = [json.loads(line) for line in (RELEASED / "journal.jsonl").read_bytes().splitlines()]
    assert len({line["event"] for line in lines}) == 10
    journal = Journal(Ledger.open(books))
    for record, line in zip(journal.state.records, lines, strict=True):
        assert (record.event, record.key) == (line["event"], line["key"])
        assert "verdict" not in line or holds(
            msgspec.to_builtins(store(journal.verdict(record))), line["verdict"]
        )
        assert "receipt" not in line or holds(msgspec.to_builtins(journal.receipt(record)), line["receipt"])


def test_the_queue_and_the_approvals_are_there(books):
    keeper = Bookkeeper.open(books)
    waiting = ["12.00 frobnitz on the Visa", "11.50 lunch on the Visa", "QX VORTLE 88"]
    assert [verdict.note.text for verdict in keeper.queue()] == waiting
    assert [verdict.note.text.split()[1] for verdict in keeper.approved()] == ["at", "4", "237.50", "zorblat"]
    assert "Expenses:Gifts  21.00 USD" in keeper.propose("21.00 zorblat on the Visa").entry


def test_the_import_and_every_write_can_be_undone(books):
    keeper, undone = Bookkeeper.open(books), []
    while last := keeper.last_write():
        assert keeper.undo(last) == ()
        undone.append(last.note.text)
    assert (undone[0], undone[-1]) == ("march.csv", "31.80 at Aldi on the Visa")
    assert books.read_bytes() == (RELEASED / "main.beancount").read_bytes().partition(b"\n2026-03")[0]


def test_the_calibration_is_read_and_its_grounds_are_kept(books):
    ledger = Ledger.open(books)
    assert Calibration.load(ledger).threshold(Kind.NOTES, "builtin") == 0.989099
    Calibration.store(ledger, Kind.ROWS, "builtin", {"threshold": 0.5})
    old, new = (json.loads(p.read_bytes()) for p in (RELEASED / "calibration.json", Calibration.path(ledger)))
    assert new == old | {"row_proposers": {"builtin": {"threshold": 0.5, "weights": fingerprint()}}}
