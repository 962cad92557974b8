import datetime
from pathlib import Path

import pytest

from beanproof.guard import ODD_SCORE
from beanproof.guard.audit import audit
from beanproof.ledger.ledger import Ledger

TODAY = datetime.date(2026, 12, 31)
CHART = "".join(
    f"2000-01-01 open {name}\n"
    for name in ("Assets:Checking", "Liabilities:Visa", "Income:Salary", "Expenses:Food", "Expenses:Rent")
)


def entry(day, payee, debit, amount, credit):
    return f'{day} * "{payee}" ""\n  {debit}  {amount}\n  {credit}\n'


def year():
    for month in range(1, 13):
        yield entry(f"2026-{month:02}-01", "Landlord", "Expenses:Rent", "940.00 USD", "Assets:Checking")
        yield entry(f"2026-{month:02}-25", "Fernwood", "Assets:Checking", "3000.00 USD", "Income:Salary")
        for day in 3, 10, 17, 24:
            amount = f"{20 + day + month}.{10 + day * month % 89} USD"
            yield entry(f"2026-{month:02}-{day:02}", "Aldi", "Expenses:Food", amount, "Liabilities:Visa")


BOOKS = CHART + "".join(year())


def ranked(text, since=None):
    return audit(Ledger.from_text(text).books, TODAY, since)


@pytest.mark.parametrize(
    ("field", "said", "slip"),
    [
        ("direction", "other way", ("2026-06-06", "Aldi", "Liabilities:Visa", "31.80 USD", "Expenses:Food")),
        ("amount", "3,180 USD", ("2026-06-06", "Aldi", "Expenses:Food", "3180 USD", "Liabilities:Visa")),
        (
            "account",
            "Expenses:Food",
            ("2026-06-06", "Aldi", "Expenses:Rent", "31.80 USD", "Liabilities:Visa"),
        ),
        ("account", "nothing", ("2026-06-06", "Aldi", "Expenses:Food", "31.80 USD", "Expenses:Food")),
        ("currency", "UDS", ("2026-06-06", "Aldi", "Expenses:Food", "31.80 UDS", "Liabilities:Visa")),
        ("date", "2062", ("2062-06-06", "Aldi", "Expenses:Food", "31.80 USD", "Liabilities:Visa")),
        ("date", "2016", ("2016-06-06", "Aldi", "Expenses:Food", "31.80 USD", "Liabilities:Visa")),
        ("duplicate", "06-01", ("2026-06-01", "Landlord", "Expenses:Rent", "940.00 USD", "Assets:Checking")),
    ],
)
def test_a_slip_comes_first_with_its_field_in_words(field, said, slip):
    first, second, *_ = ranked(BOOKS + entry(*slip))
    assert (first.entry.line, first.field) == (BOOKS.count("\n") + 1, field)
    assert said in first.reason
    assert first.score >= 3.5 > second.score


def test_opening_balances_a_loan_paid_back_and_a_refund_are_not_odd():
    example = Path(__file__).parents[2] / "examples" / "household.beancount"
    assert ranked(example.read_text("utf-8"))[0].score < ODD_SCORE


def test_an_entry_does_not_vouch_for_itself():
    slips = [
        entry(f"2026-06-{day}", "Aldi", "Expenses:Food", "3180 USD", "Liabilities:Visa") for day in (11, 21)
    ]
    assert ranked(BOOKS + slips[0])[0].score > ranked(BOOKS + "".join(slips))[0].score + 2


def test_a_new_payee_with_a_long_name_is_no_slip():
    name = "Little corner bakery and delicatessen down by the old harbour"
    assert (
        ranked(BOOKS + entry("2026-06-06", name, "Expenses:Food", "31.80 USD", "Liabilities:Visa"))[0].score
        < 2
    )


def test_since_narrows_what_is_judged_but_not_the_evidence():
    since = datetime.date(2026, 12, 1)
    assert ranked(BOOKS, since) == [anomaly for anomaly in ranked(BOOKS) if anomaly.entry.date >= since]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ('2026-01-01 * ""\n', 1),
        ('2026-01-01 * ""\n  Assets:Unknown 5 USD\n  Expenses:Food 5 USD\n', 1),
        (entry("2026-01-01", "", "Expenses:Food", f"{10**30} USD", "Assets:Checking"), 1),
        (entry("2026-01-01", "银行", "Assets:Checking", "0.00000001 BTC @ 9 USD", "Liabilities:Visa"), 1),
    ],
)
def test_bare_or_broken_books_are_scored(text, count):
    assert len(ranked(CHART + text)) == count
