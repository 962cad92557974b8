import datetime
from decimal import Decimal

import pytest

from beanproof import BankRow, Note, Severity
from beanproof.guard.case import Case
from beanproof.guard.checks import examine
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.reading.reader import Reader

LEDGER = """\
2020-01-01 open Liabilities:Visa
2020-01-01 open Assets:Cash
2020-01-01 open Expenses:Coffee

2026-03-10 * "Goba" "Coffee"
  Expenses:Coffee    4.50 USD
  Liabilities:Visa  -4.50 USD
"""


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    path = tmp_path_factory.mktemp("guard") / "main.beancount"
    path.write_text(LEDGER, "utf-8")
    ledger = Ledger.open(path)
    reader = Reader(ledger.books, Encoder.load())

    def check(date, legs="Expenses:Coffee 3.00 USD, Assets:Cash", today="2026-03-18", note=None):
        text = f'{date} * "GOBA GOBA #221 NYC"\n' + "".join(f"  {leg}\n" for leg in legs.split(", "))
        (entry,) = ledger.attempt(text).entries
        return examine(Case(entry, note, datetime.date.fromisoformat(today), ledger, reader))

    return check


@pytest.mark.parametrize(
    ("date", "legs"),
    [
        ("2026-03-10", "Expenses:Coffee 4.50 USD, Liabilities:Visa"),
        ("2026-03-13", "Liabilities:Visa -4.5 USD, Expenses:Coffee"),
        ("2026-03-07", "Expenses:Coffee 4.00 USD, Expenses:Coffee 0.50 USD, Liabilities:Visa"),
    ],
)
def test_the_same_amounts_within_days_are_doubted_whatever_the_words(findings, date, legs):
    (finding,) = findings(date, legs)
    assert (finding.code, finding.severity) == ("duplicate", Severity.REVIEW)
    assert "main.beancount:5" in finding.message


@pytest.mark.parametrize(
    ("date", "legs"),
    [
        ("2026-03-14", "Expenses:Coffee 4.50 USD, Liabilities:Visa"),
        ("2026-03-06", "Expenses:Coffee 4.50 USD, Liabilities:Visa"),
        ("2026-03-10", "Expenses:Coffee 4.60 USD, Liabilities:Visa"),
        ("2026-03-10", "Expenses:Coffee 4.50 EUR, Liabilities:Visa"),
        ("2026-03-10", "Expenses:Coffee 4.50 USD, Assets:Cash"),
        ("2026-03-10", "Expenses:Coffee -4.50 USD, Liabilities:Visa"),
    ],
)
def test_another_week_amount_currency_account_or_a_refund_is_no_duplicate(findings, date, legs):
    assert "duplicate" not in [finding.code for finding in findings(date, legs)]


@pytest.mark.parametrize("date", ["2999-03-18", "2062-03-18", "2026-03-20", "2025-03-18"])
def test_a_date_in_the_future_or_a_year_back_is_doubted(findings, date):
    assert [finding.code for finding in findings(date)] == ["implausible-date"]


@pytest.mark.parametrize("date", ["2026-03-19", "2025-12-30"])
def test_a_date_nearby_passes(findings, date):
    assert findings(date) == []


def test_catching_up_on_old_books_passes(findings):
    assert findings("2026-03-20", today="2031-01-01") == []


def test_a_statement_vouches_for_an_old_date(findings):
    row = BankRow(datetime.date(2021, 5, 4), "Assets:Cash", Decimal("-3.00"), "USD")
    assert findings("2021-05-04", note=Note("", datetime.date(2026, 3, 18), row)) == []
