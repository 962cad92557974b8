"""A new ledger."""

import datetime
from decimal import Decimal

import pytest
from beancount import loader

from beanproof import BeanproofError, Bookkeeper, Chart, Note, Setup, create_ledger
from beanproof.agent.closing.amounts import parse_balance
from beanproof.agent.closing.starting import account_under
from beanproof.ledger.ledger import Ledger
from beanproof.records import Books


@pytest.mark.parametrize("chart", Chart)
def test_beancount_accepts_it_with_its_opening_balances(tmp_path, chart):
    balances = {"Assets:Bank:Monzo": Decimal("1200.50"), "Liabilities:Card:Amex": Decimal("-80.00")}
    setup = Setup(chart, "gbp", tuple(balances), balances, datetime.date(2026, 3, 1))
    create_ledger(path := tmp_path / "new" / "books.beancount", setup)
    assert loader.load_string(path.read_text("utf-8"))[1] == []
    ledger = Ledger.open(path)
    assert ledger.balance("Liabilities:Card:Amex", datetime.date(2026, 2, 28)) == {"GBP": Decimal("-80.00")}
    assert ledger.books.currency == "GBP" and ledger.books.accounts["Assets:Bank:Monzo"].default
    assert not path.stat().st_mode & 0o077


def test_a_note_can_be_booked_at_once(tmp_path):
    create_ledger(path := tmp_path / "books.beancount")
    verdict = Bookkeeper.open(path).propose(Note("groceries 31.80 by credit card", datetime.date(2026, 3, 2)))
    accounts = {posting.account for posting in verdict.transactions[0].postings}
    assert accounts == {"Expenses:Food:Groceries", "Liabilities:Card:Credit-Card"}


def test_no_file_is_replaced(household):
    before = household.read_bytes()
    with pytest.raises(BeanproofError, match="exists already"):
        create_ledger(household)
    assert household.read_bytes() == before


@pytest.mark.parametrize("name", ["Bank:Checking", 'Assets:A\nplugin "os"', "Assets:lower"])
def test_what_beancount_refuses_is_not_written(tmp_path, name):
    with pytest.raises(BeanproofError):
        create_ledger(tmp_path / "books.beancount", Setup(accounts=(name,)))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "leaf"),
    [("joint account", "Joint-Account"), ("Sam's ISA", "Sams-ISA"), ("épargne", "Épargne"), ("M&S", "M-S")],
)
def test_an_account_is_named_as_its_owner_calls_it(name, leaf):
    assert account_under("Assets:Bank", name) == f"Assets:Bank:{leaf}"


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("1,200", "1200.00"),
        ("-1.234,5 USD", "-1234.50"),
        ("$80", "80.00"),
        ("-0", "0.00"),
        ("0.125", "0.125"),
    ],
)
def test_a_balance_is_read_as_people_type_it(text, number):
    assert str(parse_balance(text, "USD", Books({}))) == number


@pytest.mark.parametrize("text", ["1.080", "$50", "lots", "", "NaN", "1e5"])
def test_a_balance_in_doubt_is_not_guessed(text):
    with pytest.raises(ValueError, match=r"may mean|is no amount|in USD, not EUR"):
        parse_balance(text, "EUR", Books({}))
