from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.history.precedents import Precedents
from beanproof.records import Entry, Posting

TODAY = date(2026, 3, 18)


def entry(age, payee, narration, debit, amount="10", credit="Assets:Bank"):
    legs = Posting(debit, Decimal(amount), "USD"), Posting(credit, -Decimal(amount), "USD")
    return Entry(TODAY - timedelta(age), payee, narration, legs)


HISTORY = [
    entry(900, "Trader Joe's", "Wine", "Expenses:Drink"),
    entry(800, "Trader Joe's", "Wine", "Expenses:Drink"),
    entry(90, "Netflix", "", "Expenses:Streaming", "12.99"),
    entry(60, "Netflix", "", "Expenses:Streaming", "15.49"),
    entry(30, "Netflix", "", "Expenses:Streaming", "15.49"),
    entry(20, "Trader Joe's", "Food", "Expenses:Groceries", credit="Liabilities:Visa"),
    entry(9, "Walmart Inc.", "Towels", "Expenses:Home"),
    entry(8, "City Water", "", "Expenses:Water"),
    entry(7, "City Parking", "", "Expenses:Parking"),
    entry(6, "Hertz Car Rental", "", "Expenses:Travel"),
    entry(5, "星巴克", "咖啡", "Expenses:Coffee"),
    entry(4, "Пятёрочка", "продукты", "Expenses:Groceries"),
    entry(3, "", "Window cleaner", "Expenses:Home"),
]


@pytest.mark.parametrize(
    ("text", "payee"),
    [
        ("12 at trader joes", "Trader Joe's"),
        ("POS DEBIT TRADERJOES #552 PORTLAND OR", "Trader Joe's"),
        ("netflx", "Netflix"),
        ("NETFLIX.COM 866-579", "Netflix"),
        ("WAL-MART 0042", "Walmart Inc."),
        ("hertz 80", "Hertz Car Rental"),
        ("今天在星巴克花了35元", "星巴克"),
        ("500 в пятерочке", "Пятёрочка"),
    ],
)
def test_a_payee_is_found_however_it_is_typed(text, payee):
    best = Precedents(HISTORY).like(text, TODAY)[0]
    assert best.entry.payee == payee
    assert best.named >= 0.7


def test_a_word_that_payees_share_names_none_of_them():
    assert max(found.named for found in Precedents(HISTORY).like("city tour", TODAY)) < 0.5


def test_small_words_and_numbers_match_nothing():
    assert Precedents(HISTORY).like("15.49 at the zoo", TODAY) == []


def test_a_narration_stands_in_for_a_missing_payee():
    assert Precedents(HISTORY).like("paid the window cleaner", TODAY)[0].named == 1


def test_recent_beats_old():
    new, old = Precedents(HISTORY).like("Trader Joe's", TODAY)
    assert (new.entry.narration, new.count, old.count) == ("Food", 1, 2)
    assert new.share > 0.8
    assert new.share + old.share == pytest.approx(1)


def test_amounts_and_their_run_ignore_the_order_of_adding():
    (found,) = Precedents(reversed(HISTORY)).like("netflix", TODAY)
    assert (found.repeats, found.age_days) == (2, 30)
    assert found.amounts == (Decimal("15.49"), Decimal("15.49"), Decimal("12.99"))


def test_usage_follows_added_entries():
    precedents = Precedents([entry(0, "A", "", "Expenses:Food")])
    assert precedents.usage("Expenses:Food", 1, TODAY) == 1
    precedents.add(entry(0, "Shell", "", "Expenses:Fuel"))
    assert precedents.usage("Expenses:Food", 1, TODAY) == 0.5
    assert precedents.usage("Expenses:Food", -1, TODAY) == 0
    assert (precedents.count("Assets:Bank"), precedents.count("Assets:Other")) == (2, 0)
    assert precedents.like("shell", TODAY)[0].entry.payee == "Shell"


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text(st.characters(exclude_categories=())), st.text(), st.dates())
def test_any_text_and_day_give_shares(text, payee, day):
    assert Precedents().like(text, day) == []
    for found in Precedents([*HISTORY, entry(1, payee, text, "Expenses:Odd")]).like(text, day):
        assert all(0 <= value <= 1 for value in (found.similarity, found.named, found.share))
