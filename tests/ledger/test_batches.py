"""A batch on a ledger with a foreign plugin, where only a load can judge."""

import pytest

from beanproof.ledger import compiler
from beanproof.ledger.ledger import Refused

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
    household.write_bytes(b'plugin "beancount.plugins.leafonly"\n' + household.read_bytes())
    keeper = keep()
    loads.clear()
    assert keeper.add(note("31.80 at Aldi on the Visa")).written
    assert len(loads) == 1
