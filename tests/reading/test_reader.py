import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.errors import BeanproofError
from beanproof.findings import Severity
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.proposals import SURE
from beanproof.reading.reader import Reader
from beanproof.reading.weights import load_weights

TODAY = datetime.date(2026, 5, 20)
HOME = """
option "operating_currency" "USD"
2026-01-01 open Assets:Checking
2026-01-01 open Assets:Savings
2026-01-01 open Assets:Cash
2026-01-01 open Assets:Receivable:Noor
2026-01-01 open Liabilities:Visa
2026-01-01 open Liabilities:Card:X9
  aliases: "bluebird"
2026-01-01 open Liabilities:Discover
2026-01-01 open Liabilities:Mortgage
2026-01-01 open Income:Salary
2026-01-01 open Expenses:Groceries
2026-01-01 open Expenses:Dining
2026-01-01 open Expenses:Clothes
2026-01-01 open Expenses:Interest
2026-01-01 open Expenses:Tax
2026-01-01 open Expenses:Music
2026-01-01 open Expenses:Разное:Дача
2026-03-01 close Liabilities:Discover

2026-03-05 * "Spotify" "Family plan"
  Expenses:Music     16.99 USD
  Liabilities:Visa
2026-04-05 * "Spotify" "Family plan"
  Expenses:Music     16.99 USD
  Liabilities:Visa
2026-04-11 * "Kroger" "Groceries"
  Expenses:Groceries  81.07 USD
  Assets:Checking
2026-04-19 * "Садовод" "Рассада"
  Expenses:Разное:Дача  30.00 USD
  Assets:Cash
2026-04-30 * "Halden Mills" "Payslip"
  Assets:Checking  2100.00 USD
  Expenses:Tax      700.00 USD
  Income:Salary
"""
FIRM = """
2026-01-01 open Assets:Cash
2026-01-01 open Assets:AccountsReceivable
2026-01-01 open Assets:Inventory
2026-01-01 open Assets:Equipment
2026-01-01 open Assets:PrepaidInsurance
2026-01-01 open Assets:AccumulatedDepreciation
2026-01-01 open Liabilities:AccountsPayable
2026-01-01 open Liabilities:NotesPayable
2026-01-01 open Liabilities:InterestPayable
2026-01-01 open Liabilities:SalesTaxPayable
2026-01-01 open Equity:CommonStock
2026-01-01 open Income:Sales
2026-01-01 open Expenses:CostOfGoodsSold
2026-01-01 open Expenses:Interest
2026-01-01 open Expenses:Insurance
2026-01-01 open Expenses:Depreciation
"""


@pytest.fixture(scope="module")
def encoder():
    return Encoder.load()


@pytest.fixture(scope="module")
def ledger():
    return Ledger.from_text(HOME)


@pytest.fixture(scope="module")
def read(ledger, encoder):
    reader = Reader(ledger.books, encoder)
    return lambda text: reader.read(Note(text, TODAY))


def amounts(reading):
    return {leg.account.rpartition(":")[2]: leg.number for leg in reading.proposals[0].entry.postings}


def is_sure(reading):
    return bool(reading.proposals) and reading.proposals[0].confidence >= SURE and not reading.findings


def codes(reading):
    return {finding.code for finding in reading.findings}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("new shoes for forty dollars on the Visa", {"Clothes": "40", "Visa": "-40"}),
        ("transferred $1.2k from checking to savings", {"Savings": "1200", "Checking": "-1200"}),
        ("paid off 310 on the Visa from checking", {"Visa": "310", "Checking": "-310"}),
        ("returned a jacket, 59.90 refunded to the Visa", {"Visa": "59.90", "Clothes": "-59.90"}),
        ("lent Noor 60 in cash", {"Noor": "60", "Cash": "-60"}),
        ("dinner 50 plus a 20% tip on the Visa", {"Dining": "60", "Visa": "-60"}),
        ("lunch 14 with bluebird", {"Dining": "14", "X9": "-14"}),
        ("Kroger 23.45", {"Groceries": "23.45", "Checking": "-23.45"}),
        ("Садовод 12", {"Дача": "12", "Cash": "-12"}),
        (
            "mortgage payment of 1,500 from checking, of which 900 is interest",
            {"Mortgage": "600", "Interest": "900", "Checking": "-1500"},
        ),
    ],
)
def test_household_notes(read, text, expected):
    assert amounts(read(text)) == {account: Decimal(number) for account, number in expected.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bought 30 lamps for resale at $14 each on account.", {"Inventory": 420, "AccountsPayable": -420}),
        (
            "Accrued 3 months of interest on the $20,000, 6% note payable.",
            {"Interest": 300, "InterestPayable": -300},
        ),
        (
            "Sold goods on account for $950; the goods had cost $410.",
            {"AccountsReceivable": 950, "Sales": -950, "CostOfGoodsSold": 410, "Inventory": -410},
        ),
        (
            "Cash sales were $2,000, plus 7% sales tax.",
            {"Cash": 2140, "Sales": -2000, "SalesTaxPayable": -140},
        ),
    ],
)
def test_business_notes(encoder, text, expected):
    assert amounts(Reader(Ledger.from_text(FIRM).books, encoder).read(Note(text, TODAY))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Insurance of $90 for May is still unpaid.",
        "Lund's overdue invoice for $60 was written off.",
        "Bought a $700 lathe with a note payable instead of cash.",
    ],
)
def test_cash_that_the_note_rules_out_is_never_sure(encoder, text):
    reading = Reader(Ledger.from_text(FIRM).books, encoder).read(Note(text, TODAY))
    assert "Cash" not in amounts(reading) or not is_sure(reading)


def test_an_account_named_with_its_root_beats_a_namesake(encoder):
    reader = Reader(Ledger.from_text(FIRM).books, encoder)
    reading = reader.read(Note("Paid $75 of interest expense in cash.", TODAY))
    assert amounts(reading) == {"Interest": 75, "Cash": -75}


def test_a_payee_alone_repeats_a_steady_entry(read):
    reading = read("spotify yesterday")
    assert is_sure(reading)
    assert amounts(reading) == {"Music": Decimal("16.99"), "Visa": Decimal("-16.99")}
    assert reading.proposals[0].entry.date == datetime.date(2026, 5, 19)


@pytest.mark.parametrize("text", ["paid the spotify bill", "Spotify on the Visa as usual"])
def test_small_words_leave_an_entry_the_usual_one(read, text):
    assert is_sure(reading := read(text))
    assert amounts(reading) == {"Music": Decimal("16.99"), "Visa": Decimal("-16.99")}


@pytest.mark.parametrize(
    "text", ["spotify on the debit card", "spotify by paypal", "Spotify came in", "paid Halden Mills 2100"]
)
def test_another_payer_or_direction_is_not_the_usual_entry(read, text):
    assert not is_sure(read(text))


def test_a_usual_amount_brings_the_whole_split(read):
    assert amounts(read("Halden Mills 2100")) == {"Checking": 2100, "Tax": 700, "Salary": -2800}


@pytest.mark.parametrize(
    "text",
    [
        "Kroger",
        "cancelled Spotify",
        "Spotify?",
        "bought some shoes on the Visa",
        "how much of the 500 went on groceries?",
        "I might spend 300 on a coat next month",
        "the Visa was declined for 45 at Kroger",
        "Blorvex 45",
        "groceries 20 on the Visa on 31 February",
        "groceries 1.080 on the Visa",
        "groceries 20 on the Visa tomorrow",
        "shoes 40",
    ],
)
def test_what_is_not_written_unseen(read, text):
    reading = read(text)
    assert not is_sure(reading)
    assert reading.findings


def test_no_amount_is_invented(read):
    reading = read("went out for dinner, paid cash")
    assert not reading.proposals
    assert reading.findings[0].severity is Severity.REJECT


def test_the_default_account_pays_when_none_is_named(encoder, read):
    assert "payer-guessed" in codes(read("shoes 40"))
    books = Ledger.from_text(
        HOME.replace("open Liabilities:Visa", "open Liabilities:Visa\n  default: TRUE")
    ).books
    reading = Reader(books, encoder).read(Note("shoes 40", TODAY))
    assert amounts(reading) == {"Clothes": 40, "Visa": -40}
    assert "payer-guessed" not in codes(reading)


def test_a_closed_card_is_neither_used_nor_replaced_in_silence(read):
    reading = read("shoes 40 on the Discover")
    assert not is_sure(reading)
    assert all("Discover" not in leg.account for p in reading.proposals for leg in p.entry.postings)


def test_a_ledger_with_no_accounts(encoder):
    assert codes(Reader(Ledger.from_text("").books, encoder).read(Note("tea 3", TODAY))) == {"no-entry"}


def test_damaged_weights_are_named(tmp_path):
    (tmp_path / "reader.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(BeanproofError, match="damaged"):
        load_weights(tmp_path / "reader.npz")


WORDS = st.sampled_from(
    [
        "paid",
        "Visa",
        "from",
        "half",
        "0",
        "12.50",
        "$0.001",
        "9" * 30,
        "5%",
        "100%",
        "3 months",
        "x",
        "/",
        ".",
        "Kroger",
        "1 May",
    ]
)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.lists(WORDS | st.text(max_size=8), max_size=14).map(" ".join))
def test_any_text_gives_a_reason_or_entries_that_compile(ledger, read, text):
    reading = read(text)
    assert reading.proposals or reading.findings
    for proposal in reading.proposals:
        assert 0 <= proposal.confidence <= 1
        # A note may be dated before the books begin, which is for the compiler to say.
        assert codes(ledger.attempt(proposal.text)) <= {"account-not-yet-open"}
