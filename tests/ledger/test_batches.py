"""A batch on a ledger with a foreign plugin, where only a load can judge."""

import datetime
import random

import pytest

from beanproof import Bookkeeper
from beanproof.ledger import compiler
from beanproof.ledger.ledger import Refused
from beanproof.ledger.snapshot import Snapshot
from tests.agent.test_importing import Grocer

LEDGER = """\
    plugin "beancount.plugins.noduplicates"
    2026-01-01 custom "fava-option" "insert-entry" "Expenses:Food"

    2026-01-02 * "An old error"
      Expenses:Rent  5 USD
      Assets:Cash   -4 USD
    2026-01-03 balance Assets:Cash -4 USD
    """


@pytest.fixture
def texts(ledger_of, lunch):
    spell = ledger_of().attempt
    accounts = ["Expenses:Food", "Expenses:Rent"]
    return [spell(lunch(amount=f"{n + 1}.00 USD", spent=accounts[n % 2])).text for n in range(16)]


@pytest.fixture
def loads(monkeypatch):
    done, real = [], compiler._compile
    monkeypatch.setattr(compiler, "_compile", lambda *ways: done.append(1) or real(*ways))
    return done


def test_one_load_writes_what_a_load_for_each_would(texts, ledger_of, loads):
    singly = ledger_of(LEDGER)
    for text in texts:
        singly.write(text)
    expected = singly.path.read_bytes()
    ledger = ledger_of(LEDGER)
    loads.clear()
    receipts = ledger.write_all(texts)
    assert len(loads) == 1
    assert (ledger.path.read_bytes(), ledger.books) == (expected, singly.books)
    lines = expected.decode().splitlines()
    assert [lines[receipt.line] for receipt in receipts] == [r.text.splitlines()[1] for r in receipts]


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda texts: texts[2], "ledger-error"),
        (lambda texts: texts[11].replace("2026-03-17", "2026-01-02"), "breaks-assertion"),
        (lambda texts: texts[11].replace("Rent", "Rant"), "unknown-account"),
        (lambda texts: texts[11].replace("-12.00", "-13.00"), "unbalanced"),
    ],
)
def test_the_text_at_fault_is_found_and_nothing_is_written(texts, ledger_of, spoil, code):
    ledger = ledger_of(LEDGER)
    before = ledger.path.read_bytes()
    with pytest.raises(Refused) as refusal:
        ledger.write_all([*texts[:11], spoil(texts), *texts[12:]])
    assert (refusal.value.index, refusal.value.findings[0].code) == (11, code)
    assert ledger.path.read_bytes() == before


def test_a_note_costs_one_load_from_its_proposal_to_its_write(household, keep, note, loads):
    household.write_bytes(b'plugin "beancount.plugins.check_closing"\n' + household.read_bytes())
    keeper = keep()
    loads.clear()
    assert keeper.add(note("31.80 at Aldi on the Visa")).written
    assert len(loads) == 1


def test_routine_entries_need_no_load_under_stock_checks(household, keep, note, loads):
    plugins = "".join(f'plugin "beancount.plugins.{name}"\n' for name in ("leafonly", "noduplicates"))
    household.write_bytes(plugins.encode() + household.read_bytes())
    keep()
    loads.clear()
    first = keep().add(note("31.80 at Aldi on the Visa"))
    assert first.written and not loads
    assert [finding.code for finding in keep().check(first.entry).findings] == ["ledger-error"]


PICKY = """\
import collections
__plugins__ = ["refuse"]
Error = collections.namedtuple("Error", "source message entry")

def refuse(entries, options):
    bets = [entry for entry in entries if getattr(entry, "narration", "") == "Casino"]
    return entries, [Error(entry.meta, "No casinos", entry) for entry in bets]
"""


@pytest.mark.parametrize(("odd", "fate", "most"), [("Shop", "sure", 2), ("Casino", "left-out", 14)])
def test_an_import_asks_a_foreign_plugin_about_all_rows_at_once(household, loads, odd, fate, most):
    (household.parent / "picky_plugin.py").write_text(PICKY, "utf-8")
    household.write_bytes(
        b'option "insert_pythonpath" "TRUE"\nplugin "picky_plugin"\n' + household.read_bytes()
    )
    rows = "".join(f"2026-03-15,{odd if n == 20 else 'Shop'},{30 + n}.10\n" for n in range(32))
    (statement := household.parent / "visa.csv").write_text(f"Date,Text,Debit\n{rows}", "utf-8")
    importer = Bookkeeper.open(household, models=[Grocer()]).importer
    loads.clear()
    done = importer.commit(
        importer.plan(importer.read(statement, "Liabilities:Visa"), datetime.date(2026, 3, 31))
    )
    assert [answer.fate for answer in done.answers] == ["sure"] * 20 + [fate] + ["sure"] * 11
    assert len(loads) <= most
    assert not Bookkeeper.open(household).problems


@pytest.mark.parametrize("plugin", ["", 'plugin "beancount.plugins.check_closing"\n'])
def test_a_batch_among_several_markers_knows_its_lines_and_is_removed_in_one_load(
    ledger_of, lunch, loads, plugin
):
    marker = '2026-01-01 custom "fava-option" "insert-entry" "Expenses:{}"\n'
    old = [lunch(f"2026-01-0{day}") for day in (2, 3, 4)]
    ledger = ledger_of(plugin + marker.format("Rent").join(old[:2]) + marker.format("Food") + old[2])
    before, rng = ledger.path.read_bytes(), random.Random(0)
    accounts = rng.choices(["Expenses:Food", "Expenses:Rent", "Income:Gains"], k=30)
    texts = [
        ledger.attempt(lunch(amount=f"{n + 1}.00 USD", spent=name)).text for n, name in enumerate(accounts)
    ]
    receipts = ledger.write_all(texts)
    true = Snapshot.of(compiler.compile_file(str(ledger.path))).books
    assert ledger.books == true
    by_amount = sorted(true.entries[3:], key=lambda entry: entry.postings[0].number)
    assert [receipt.line for receipt in receipts] == [entry.line for entry in by_amount]
    loads.clear()
    ledger.remove(*reversed(receipts))
    assert (ledger.path.read_bytes(), len(loads)) == (before, 1)
