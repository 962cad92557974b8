import datetime
import json
from decimal import Decimal

import pytest
from click.testing import CliRunner

from beanproof import BankRow, Bookkeeper
from beanproof.cli import app


@pytest.fixture
def amend(household):
    return lambda *words, **more: CliRunner().invoke(app, ["amend", *words, "-f", str(household)], **more)


def test_an_entry_is_found_by_words_place_or_id(household, keep, note):
    written = keep().add(note("5.00 milk"))
    keeper = keep()
    assert [len(keeper.booked(query)) for query in ("ALDI", "aldi 64.12", "2026-03", "lidl")] == [2, 1, 3, 0]
    for query in written.key[:8], f"main.beancount:{written.line + 1}", "milk":
        (found,) = keeper.booked(query)
        assert (found.transactions[0].line, found.note.text) == (written.line, "5.00 milk")


def test_only_the_entrys_own_bytes_change_and_undo_restores_them(household, amend):
    household.write_bytes(
        before := household.read_bytes().replace(b"64.12 USD\n", b"64.12 USD ; till 4\r\n", 1)
    )
    assert amend("64.12", "--account", "Liabilities:Visa=Assets:Checking").exit_code == 3
    assert amend("64.12", "--account", "Liabilities:Visa=Assets:Checking", "--yes").exit_code == 0
    changed = before.replace(b"Liabilities:Visa      -64", b"Assets:Checking       -64")
    assert household.read_bytes() == changed
    assert json.loads(amend("salary", "--remove", "--yes", "--json").stdout)["written"]
    assert b"Fernwood" not in household.read_bytes() and b"\n\n\n" not in household.read_bytes()
    keeper = Bookkeeper.open(household)
    assert [logged.action for logged in keeper.log()] == ["removed", "changed"]
    for state in changed, before:
        assert (keeper.undo(keeper.last_write()), household.read_bytes()) == ((), state)


@pytest.mark.parametrize(
    ("words", "text", "status"),
    [
        (["aldi", "--remove"], "", 2),
        (["lidl", "--remove"], "", 2),
        (["28.40", "--remove"], "", 1),
        (["28.40", "--entry", "-"], "\n", 2),
        (["28.40", "--account", "Expenses:Fod"], "", 1),
        (["28.40", "--account", 'Expenses:Rent\nplugin "os"'], "", 1),
        (["28.40", "--account", "Expenses:Rent=Expenses:Groceries"], "", 2),
        (
            ["28.40", "--entry", "-"],
            '2026-03-09 * "Aldi"\n  Expenses:Groceries 2.84 USD\n  Liabilities:Visa\n',
            1,
        ),
        (["salary", "--entry", "-"], '2062-02-27 * "Pay"\n  Assets:Checking 3000 USD\n  Income:Salary\n', 3),
    ],
)
def test_what_fails_the_checks_changes_nothing(household, amend, words, text, status):
    household.write_bytes(
        before := household.read_bytes() + b"2026-03-10 balance Liabilities:Visa -92.52 USD\n"
    )
    done = amend(*words, "--yes", input=text)
    assert (done.exit_code if isinstance(done.exception, SystemExit) else 2) == status, done.output
    assert household.read_bytes() == before


def test_an_amended_account_is_learned_for_the_notes_words(household, note):
    keeper = Bookkeeper.open(household)
    written = keeper.approve(keeper.rebook(keeper.propose(note("12.00 zorblat, Visa")), "Expenses:Groceries"))
    assert keeper.approve(keeper.rebook(*keeper.booked(written.key), "Expenses:Rent")).written
    assert "Expenses:Rent" in keeper.propose(note("13.00 zorblat, Visa")).entry


def test_undoing_a_change_to_a_booked_row_does_not_queue_the_row(household, note):
    keeper = Bookkeeper.open(household)
    row = BankRow(datetime.date(2026, 3, 17), "Liabilities:Visa", Decimal("-12.00"), "USD")
    written = keeper.approve(keeper.propose(note("ALDI 71", row)))
    before = household.read_bytes()
    changed = keeper.approve(keeper.rebook(*keeper.booked(written.key), "Expenses:Rent"))
    assert changed.written and keeper.undo(changed) == ()
    assert (keeper.queue(), household.read_bytes()) == ([], before)
