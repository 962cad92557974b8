"""Entries as text and in plain words."""

import datetime
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from beanproof.ledger.compiler import parse
from beanproof.ledger.convert import entry_of
from beanproof.ledger.effects import describe
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import UNPRINTABLE, printable, render
from beanproof.ledger.table import EntryTable
from beanproof.records import Entry, Posting, Price

DAY = datetime.date(2026, 3, 17)
NAMES = (
    "Expenses:Groceries Expenses:Car:Fees Expenses:Bank:Fees Liabilities:Card:Visa Assets:Cash Income:Salary"
)
LEDGER = Ledger.from_text("".join(f"2026-01-01 open {name}\n" for name in NAMES.split()))
SHOPPING = (
    Posting("Expenses:Groceries", Decimal("31.80"), "USD"),
    Posting("Liabilities:Card:Visa", Decimal("-31.80"), "USD"),
)
texts = st.text(st.sampled_from('"\\\n\r\t\0;#^{} \x1b\x85\u2028\u202e\ud800\udfffnŐ银') | st.characters())


def test_render():
    assert render(Entry(DAY, "Aldi", "Groceries", SHOPPING, tags=("home",), links=("r-1",))) == (
        '2026-03-17 * "Aldi" "Groceries" #home ^r-1\n'
        "  Expenses:Groceries  31.80 USD\n  Liabilities:Card:Visa  -31.80 USD\n"
    )
    postings = (
        Posting("Assets:Cash", Decimal("1.2E+3"), "RON", price=Price(Decimal(250), "EUR", is_total=True)),
    )
    assert render(Entry(DAY, "", "a\nb", postings, tags=("Café time", "отпуск"))) == (
        '2026-03-17 * "a b" #Cafe-time ; #Café time #отпуск\n  Assets:Cash  1200 RON @@ 250 EUR\n'
    )


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(texts, texts, texts, texts)
@example("\\", '"\nplugin "os"\n2026-01-01 * "', "a\n  Assets:Cash 1 USD", "\\n")
def test_any_text_stays_text(payee, narration, tag, link):
    text = render(Entry(DAY, payee, narration, SHOPPING, tags=(tag,), links=(link,)))
    assert len(text.splitlines()) == 3
    assert not UNPRINTABLE.search(text.replace("\n", ""))
    trial = LEDGER.attempt(text)
    assert trial.findings == ()
    (entry,) = trial.entries
    assert (entry.payee, entry.narration, entry.postings) == (
        printable(payee),
        printable(narration),
        SHOPPING,
    )


def test_describe():
    def words(*postings):
        legs = tuple(Posting(account, Decimal(number), currency) for account, number, currency in postings)
        return describe(Entry(DAY, "", "", legs), LEDGER.books)

    assert (
        describe(Entry(DAY, "", "", SHOPPING), LEDGER.books)
        == "Groceries up 31.80; you owe 31.80 more on Visa"
    )
    assert words(("Assets:Cash", "2500", "EUR"), ("Income:Salary", "-2500", "EUR")) == (
        "Cash up 2,500 EUR; you earned 2,500 EUR from Salary"
    )
    assert words(("Liabilities:Loan", "5", "USD"), ("Expenses:Bank:Fees", "-5", "USD")) == (
        "you owe 5 less on Loan; Bank:Fees down 5"
    )


@pytest.mark.parametrize(
    "valuation",
    [
        "@ 1.10 EUR",
        "@@ 50 EUR",
        "@@ 10.00 EUR",
        "@ EUR",
        "@@ EUR",
        "{}",
        "{EUR}",
        "{*}",
        "{0 EUR}",
        "{{100.00 EUR}}",
        "{10 # 100 EUR}",
        "{# 100 EUR}",
        "{10 # EUR}",
        "{2026-01-05}",
        '{10 EUR, 2026-01-05, "a@@ \\"b\\" {#}"} @ 11 EUR',
        "{} @@ 100 EUR",
    ],
)
def test_a_cost_and_a_price_are_written_as_given(valuation):
    text = f'2026-03-17 * "Trade"\n  Assets:Broker  3 HOOL {valuation}\n'
    (written,) = parse(text.encode(), "").entries
    entry = entry_of(written, {}, text.split("\n"))
    assert render(entry) == text
    assert list(EntryTable.of().plus([entry])) == [entry]
