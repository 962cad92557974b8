"""Foreign amounts, habitual splits, missing accounts and several events."""

import pytest

HOME = """
option "operating_currency" "EUR"
2026-01-01 open Assets:Checking EUR
  default: TRUE
2026-01-01 open Assets:Cash
2026-01-01 open Assets:Wise:USD USD
2026-01-01 open Liabilities:Visa EUR
2026-01-01 open Liabilities:Discover EUR
2026-01-01 open Liabilities:Mortgage EUR
2026-01-01 open Income:Salary
2026-01-01 open Expenses:Groceries EUR
2026-01-01 open Expenses:Eating-Out
2026-01-01 open Expenses:Coffee
2026-01-01 open Expenses:Transport:Taxi
2026-01-01 open Expenses:Household
2026-01-01 open Expenses:Interest
2026-01-01 open Expenses:Income-Tax
2026-03-01 close Liabilities:Discover

2026-04-02 * "Northbank" "Mortgage"
  Assets:Checking    -1500.00 EUR
  Expenses:Interest    600.00 EUR
  Liabilities:Mortgage
2026-04-30 * "Halden Mills" "Payslip"
  Assets:Checking     2100.00 EUR
  Expenses:Income-Tax  700.00 EUR
  Income:Salary
"""


@pytest.fixture(scope="module")
def books(books_of):
    return books_of(HOME)


@pytest.mark.parametrize(
    ("note", "foreign", "paid"),
    [
        ("dinner 237.50 RON, 50 EUR on the Visa", "Eating-Out 237.50 RON @@ 50 EUR", "-50.00"),
        ("dinner €50 (237.50 RON) on the Visa", "Eating-Out 237.50 RON @@ 50 EUR", "-50.00"),
        ("taxi 30 GBP at 1.17 on the Visa", "Transport:Taxi 30.00 GBP @ 1.17 EUR", "-35.10"),
        ("taxi 100 RON at 5 RON per EUR on the Visa", "Transport:Taxi 100.00 RON @@ 20.00 EUR", "-20.00"),
        ("groceries 100 RON, 21 EUR on the Visa", "Groceries 21.00 EUR", "-21.00"),
    ],
)
def test_a_foreign_amount_has_its_price(books, note, foreign, paid):
    assert books.postings(note) == {f"Expenses:{foreign}", f"Liabilities:Visa {paid} EUR"}
    assert books.codes(note) <= {"unsure", "uncertain"}


@pytest.mark.parametrize(
    ("note", "dollars", "euros"),
    [
        ("changed 100 EUR from checking to 108 USD", "108.00 USD @@ 100 EUR", "-100.00"),
        ("changed 108 USD to 100 EUR in checking", "-108.00 USD @@ 100 EUR", "100.00"),
        ("got 108 USD for 100 EUR from checking", "108.00 USD @@ 100 EUR", "-100.00"),
        ("bought 100 USD at 0.92 from checking", "100.00 USD @ 0.92 EUR", "-92.00"),
    ],
)
def test_an_exchange_between_two_accounts(books, note, dollars, euros):
    assert books.postings(note) == {f"Assets:Wise:USD {dollars}", f"Assets:Checking {euros} EUR"}
    assert books.ask(note).decision == "accept"


@pytest.mark.parametrize("note", ["dinner 237.50 RON on the Visa", "dinner 80 RON and a taxi 12 EUR"])
def test_no_rate_is_invented(books, note):
    verdict = books.ask(note)
    assert (verdict.decision, verdict.entry) == ("review", None)
    assert "no-price" in books.codes(note)


@pytest.mark.parametrize("note", ["taxi 30 USD at 1.08 on the Visa", "coffee 4 GBP at 2 on the Visa"])
def test_a_rate_that_may_be_something_else_is_doubted(books, note):
    assert "unclear-rate" in books.codes(note)


def test_a_bare_price_is_in_the_home_currency_if_the_last_rate_agrees(books_of):
    earlier = '2026-05-01 * "Taxi"\n  Expenses:Transport:Taxi  10 GBP @ 1.17 EUR\n  Liabilities:Visa\n'
    books = books_of(HOME + earlier)
    assert "Expenses:Eating-Out 30 GBP @@ 35.40 EUR" in books.postings(
        "dinner 30 GBP came to 35.40 on the Visa"
    )
    assert "no-price" in books.codes("dinner 30 GBP came to 3.54 on the Visa")


def test_a_thing_bought_abroad_is_no_exchange(books):
    verdict = books.ask("bought a zither for 108 USD, 100 EUR from checking")
    assert verdict.decision != "accept" or "Wise" not in verdict.entry


@pytest.mark.parametrize(
    ("note", "postings"),
    [
        ("Halden Mills 2250", {"Expenses:Income-Tax 750.00 EUR", "Income:Salary -3000.00 EUR"}),
        ("Halden Mills payslip 3000 gross", {"Assets:Checking 2250.00 EUR"}),
        ("Northbank mortgage 1600", {"Expenses:Interest 600.00 EUR", "Liabilities:Mortgage 1000.00 EUR"}),
    ],
)
def test_a_split_follows_its_precedent_for_review(books, note, postings):
    assert postings <= books.postings(note)
    assert "split-estimated" in books.codes(note)
    assert books.keeper.check(books.ask(note).entry, books.note(note)).decision == "review"


def test_tags_and_links_stay(books):
    assert "#trip ^bill-7" in books.ask("dinner 237.50 RON, 50 EUR on the Visa #trip ^bill-7").entry


@pytest.mark.parametrize(
    ("note", "account"),
    [("vet 120 on the Visa", "Expenses:Vet"), ("car insurance 90 on the Visa", "Expenses:Car-Insurance")],
)
def test_a_new_account_is_offered_and_never_written(books_of, note, account):
    books = books_of(HOME)
    verdict = books.keeper.add(books.note(note))
    assert any(f"open {account}\n" in draft.text for draft in (verdict.draft, *verdict.alternatives))
    assert books.path.read_text("utf-8") == HOME
    assert not any(f"calls for {account}" in finding.message for finding in verdict.findings)


def test_a_closed_or_missing_card_is_named(books):
    assert "closed-account" in books.codes("coffee 4 on the Discover")
    assert "unknown-card" in books.codes("coffee 4 on the Amex")
    assert not books.codes("coffee 4 on the Visa") & {"closed-account", "unknown-card"}


@pytest.mark.parametrize(
    ("note", "days"),
    [
        ("coffee 4 cash, and got paid 2000", [20, 20]),
        ("groceries 30 on Monday, taxi 12 yesterday", [18, 19]),
        ("groceries 30 on Monday and 45 on Tuesday", [18, 19]),
        ("moved 200 from checking to cash and sent 145 from checking to the Visa", [20, 20]),
        ("yesterday coffee 4 cash and taxi 12 on the Visa", [19, 19]),
        ("coffee 4 at Starbucks and groceries 30 at Aldi", [20, 20]),
        ("groceries 40 and detergent 12 at Target on the Visa", [20]),
        ("dinner 50, 20 cash and 30 on the Visa", [20]),
        ("Salary was 3000. Income tax of 700 was withheld, and the rest went to checking.", [20]),
    ],
)
def test_each_event_gets_one_entry(books, note, days):
    assert [entry.date.day for entry in books.ask(note).transactions] == days


def test_a_card_named_once_may_have_paid_for_both(books):
    assert "payer-guessed" in books.codes("groceries 30 at Aldi and coffee 4 at Luna on the Visa")


def test_the_guard_misses_the_second_event(books):
    note = books.note("coffee 4 cash and taxi 12 on the Visa")
    half = '2026-05-20 * "Coffee"\n  Expenses:Coffee 4 EUR\n  Assets:Cash\n'
    assert books.keeper.check(half, note).decision != "accept"
