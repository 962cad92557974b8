import datetime
from decimal import Decimal

import pytest

from beanproof import BankRow, Bookkeeper, Draft, Note, Verdict

TODAY = datetime.date(2026, 3, 18)

HOME = """\
option "operating_currency" "USD"
2026-01-01 open Assets:Checking
2026-01-01 open Assets:Savings
2026-01-01 open Assets:Broker
2026-01-01 open Liabilities:Visa
2026-01-01 open Liabilities:CarLoan
2026-01-01 open Income:Salary
2026-01-01 open Expenses:Groceries
2026-01-01 open Expenses:Restaurants
2026-01-01 open Expenses:Rent
2026-01-01 open Expenses:Interest
2026-01-01 open Expenses:Taxes

2026-01-02 * "Quillon" "Rent"
  Expenses:Rent      940.00 USD
  Assets:Checking

2026-02-02 * "Quillon" "Rent"
  Expenses:Rent      940.00 USD
  Assets:Checking

2026-02-20 * "Aldi" "Groceries"
  Expenses:Groceries  64.12 USD
  Liabilities:Visa
"""

FIRM = """\
option "operating_currency" "EUR"
2026-01-01 open Assets:Current:Cash
2026-01-01 open Assets:Current:TradeReceivables
2026-01-01 open Assets:Current:Inventories
2026-01-01 open Assets:Current:PrepaidExpenses
2026-01-01 open Assets:NonCurrent:Equipment
2026-01-01 open Liabilities:Current:TradePayables
2026-01-01 open Liabilities:Current:BankLoans
2026-01-01 open Liabilities:NonCurrent:BankLoans
2026-01-01 open Equity:ShareCapital

2026-01-01 * "Opening"
  Assets:Current:Cash                 5000 EUR
  Assets:Current:TradeReceivables     3000 EUR
  Assets:Current:Inventories          8000 EUR
  Assets:Current:PrepaidExpenses      4000 EUR
  Liabilities:Current:TradePayables  -7000 EUR
  Liabilities:Current:BankLoans      -3000 EUR
  Liabilities:NonCurrent:BankLoans   -6000 EUR
  Equity:ShareCapital
"""


def entry(legs, date=TODAY):
    return f'{date} * "Entry"\n' + "".join(f"  {leg}\n" for leg in legs.split(", "))


def keeper_of(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("words") / "main.beancount"
    path.write_text(text, "utf-8")
    return Bookkeeper.open(path)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return keeper_of(tmp_path_factory, HOME)


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    return keeper_of(tmp_path_factory, FIRM)


def codes(keeper, text, legs, date=TODAY, row=None):
    return {finding.code for finding in keeper.check(entry(legs, date), Note(text, TODAY, row)).findings}


GROCERIES = "Expenses:Groceries 31.80 USD, Liabilities:Visa"
LOAN = "Paid 400 on the car loan from checking, 35 of it interest"


@pytest.mark.parametrize(
    ("text", "legs"),
    [
        ("31.80 at Aldi on the Visa", GROCERIES),
        ("Aldi 31.80", GROCERIES),
        ("Quillon", "Expenses:Rent 940.00 USD, Assets:Checking"),
        ("Aldi refunded 12.00 to the Visa", "Liabilities:Visa 12.00 USD, Expenses:Groceries"),
        ("dinner out, 50 plus a 20% tip, on the Visa", "Expenses:Restaurants 60.00 USD, Liabilities:Visa"),
        (LOAN, "Liabilities:CarLoan 365.00 USD, Expenses:Interest 35.00 USD, Assets:Checking"),
        ("paid off the Visa from checking", "Liabilities:Visa 64.12 USD, Assets:Checking"),
        (
            "groceries on the Visa, 10.00 and 4.50",
            "Expenses:Groceries 10.00 USD, Expenses:Groceries 4.50 USD, Liabilities:Visa",
        ),
        ("lunch out for 20 EUR on the Visa", "Expenses:Restaurants 20.00 EUR, Liabilities:Visa"),
    ],
)
def test_a_right_entry_passes(home, text, legs):
    assert not codes(home, text, legs) - {"unusual-amount", "unseen-currency"}


@pytest.mark.parametrize(
    ("code", "text", "legs"),
    [
        ("wrong-direction", "31.80 at Aldi on the Visa", "Expenses:Groceries -31.80 USD, Liabilities:Visa"),
        ("wrong-direction", "Aldi refunded 31.80 to the Visa", GROCERIES),
        ("wrong-direction", "moved 200 from checking to savings", "Assets:Checking 200 USD, Assets:Savings"),
        (
            "wrong-account",
            "31.80 for dinner at a restaurant, Visa",
            "Expenses:Rent 31.80 USD, Liabilities:Visa",
        ),
        ("wrong-account", "31.80 at Aldi from checking", GROCERIES),
        ("wrong-amount", "3.18 at Aldi on the Visa", GROCERIES),
        ("wrong-amount", "38.10 at Aldi on the Visa", GROCERIES),
        ("wrong-amount", "Quillon rent, 990 this time", "Expenses:Rent 940.00 USD, Assets:Checking"),
        ("amount-unstated", "Quillon", "Expenses:Rent 9400.00 USD, Assets:Checking"),
        ("amount-unstated", "groceries on the Visa", GROCERIES),
        ("amount-dropped", LOAN, "Liabilities:CarLoan 400.00 USD, Assets:Checking"),
        ("amount-misplaced", LOAN, "Liabilities:CarLoan 35 USD, Expenses:Interest 365 USD, Assets:Checking"),
        ("amount-misplaced", "63.60 at Aldi on the Visa", GROCERIES),
        ("wrong-date", "31.80 at Aldi on the Visa yesterday", GROCERIES),
        ("wrong-currency", "31.80 EUR at Aldi on the Visa", GROCERIES),
        ("not-a-transaction", "Should I spend 31.80 at Aldi?", GROCERIES),
        ("not-a-transaction", "I am going to spend 31.80 at Aldi next week", GROCERIES),
        ("not-a-transaction", "The Visa was declined for 31.80 at Aldi", GROCERIES),
        ("unverified", "zxqv brml 31.80", GROCERIES),
        ("unverified", "31.80", GROCERIES),
        ("unverified", "31.80 at Aldi on the Visa" + " and so on" * 100, GROCERIES),
    ],
)
def test_a_wrong_entry_is_caught(home, code, text, legs):
    verdict = home.check(entry(legs), Note(text, TODAY))
    assert code in {finding.code for finding in verdict.findings}
    assert verdict.decision != "accept"
    assert all(finding.hint and finding.message.endswith((".", "?")) for finding in verdict.findings)


def test_a_hint_says_how_to_repair(home):
    verdict = home.check(
        entry("Expenses:Rent 31.80 USD, Liabilities:Visa"), Note("31.80 at Aldi, Visa", TODAY)
    )
    assert "Post to Expenses:Groceries instead of Expenses:Rent." in [f.hint for f in verdict.findings]


def test_an_account_that_the_entry_opens_is_unverified(home):
    text = "2026-01-01 open Expenses:Pets\n" + entry("Expenses:Pets 9.00 USD, Liabilities:Visa")
    assert "unverified" in {f.code for f in home.check(text, Note("9.00 dog food, Visa", TODAY)).findings}


def test_a_contradiction_rejects_but_a_person_may_overrule_their_own_note(tmp_path_factory):
    keeper, note = keeper_of(tmp_path_factory, HOME), Note("38.10 at Aldi on the Visa", TODAY)
    assert keeper.check(entry(GROCERIES), note).decision == "reject"
    edited = keeper.revise(Verdict(note, Draft()), entry(GROCERIES))
    assert edited.decision == "review"
    assert keeper.approve(edited).written


def test_transactions_for_one_note_share_its_amounts(home):
    note = Note("On the Visa: 31.80 for groceries and 18.00 for lunch at a restaurant", TODAY)
    lunch = entry("Expenses:Restaurants 18.00 USD, Liabilities:Visa")
    assert "amount-dropped" in {f.code for f in home.check(lunch, note).findings}
    assert not home.check(entry(GROCERIES) + lunch, note).findings


def test_one_event_is_not_recorded_twice(home):
    verdict = home.check(entry(GROCERIES) * 2, Note("31.80 at Aldi on the Visa", TODAY))
    assert [finding.code for finding in verdict.findings] == ["duplicate"]


@pytest.mark.parametrize(
    ("found", "legs", "date"),
    [
        (set(), GROCERIES, TODAY),
        ({"row-date"}, GROCERIES, "2026-03-17"),
        ({"row-account"}, "Expenses:Groceries 31.80 USD, Assets:Checking", TODAY),
        ({"row-amount"}, "Expenses:Groceries -31.80 USD, Liabilities:Visa", TODAY),
        ({"row-amount"}, "Expenses:Groceries 31.80 EUR, Liabilities:Visa", TODAY),
        ({"wrong-account"}, "Expenses:Rent 31.80 USD, Liabilities:Visa", TODAY),
    ],
)
def test_a_bank_row_outranks_its_text(home, found, legs, date):
    row = BankRow(TODAY, "Liabilities:Visa", Decimal("-31.80"), "USD")
    got = codes(home, "ALDI 0457 03/02", legs, date, row)
    assert found <= got if found else not got


BORROWED = "Assets:Current:Cash 900 EUR, Liabilities:{}:BankLoans"
REPAID = "Liabilities:Current:TradePayables 1000 EUR, Assets:Current:Cash"


@pytest.mark.parametrize(
    ("words", "right", "wrong"),
    [
        ("a long-term", "NonCurrent", "Current"),
        ("a non-current", "NonCurrent", "Current"),
        ("a seven-year", "NonCurrent", "Current"),
        ("a short-term", "Current", "NonCurrent"),
        ("a 90-day", "Current", "NonCurrent"),
    ],
)
def test_current_is_told_from_noncurrent(firm, words, right, wrong):
    text = f"We borrowed 900 EUR in cash on {words} bank loan."
    assert not codes(firm, text, BORROWED.format(right))
    assert "wrong-term" in codes(firm, text, BORROWED.format(wrong))


def test_a_term_that_the_reader_has_to_guess_is_asked_about(firm):
    verdict = firm.propose(Note("The company borrows 700 EUR from a bank.", TODAY))
    assert "wrong-term" in {finding.code for finding in verdict.findings}


def test_an_unknown_account_leads_to_the_one_whose_name_it_begins(firm):
    (found,) = firm.check(entry("Assets:Trade 5 EUR, Assets:Current:Cash", TODAY)).findings
    assert found.hint.startswith("The nearest accounts are Assets:Current:TradeReceivables")


def test_a_stated_movement_is_binding(firm):
    text = "A payment of 1000 EUR comes in, increasing trade receivables."
    assert "wrong-direction" in codes(
        firm, text, "Assets:Current:Cash 1000 EUR, Assets:Current:TradeReceivables"
    )


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        # From 20000/10000 to 19000/9000, and from 5000/10000 to 4000/9000.
        ("which raises the current ratio", True),
        ("which lowers the current ratio", False),
        ("leaving the current ratio unchanged", False),
        ("lifting the current ratio to 2.11", True),
        ("lifting the current ratio to 2.5", False),
        ("which lowers the cash ratio", True),
        ("which improves the cash ratio", False),
        # One quick ratio is 1.2 and the other 0.8, so they move apart.
        ("which raises the quick ratio", True),
        ("which lowers the quick ratio", True),
    ],
)
def test_a_claimed_effect_is_computed(firm, claim, holds):
    text = f"We paid suppliers 1000 EUR of trade payables in cash, {claim}."
    verdict = firm.check(entry(REPAID), Note(text, TODAY))
    assert [finding.code for finding in verdict.findings] == ([] if holds else ["wrong-effect"])
    assert verdict.decision == ("accept" if holds else "reject")


def test_a_ratio_that_does_not_exist_is_unverified(home):
    text = "Paid 64.12 off the Visa from checking, which raises the current ratio"
    assert "unverified" in codes(home, text, "Liabilities:Visa 64.12 USD, Assets:Checking")


@pytest.mark.parametrize(
    "text", ["?", "0", "1/0 at Aldi", "9" * 400, "食料品 31.80", "0% of 0 " * 40, "cash ratio up"]
)
@pytest.mark.parametrize(
    "legs",
    [
        GROCERIES,
        "Expenses:Groceries 0 USD, Liabilities:Visa 0 USD",
        "Liabilities:Visa 5 USD, Liabilities:Visa -5 USD",
        "Assets:Broker 3 HOOL {10.00 USD}, Assets:Checking",
    ],
)
def test_nonsense_is_never_passed(home, text, legs):
    assert home.check(entry(legs), Note(text, TODAY)).decision != "accept"
