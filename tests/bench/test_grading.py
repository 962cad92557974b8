"""The grader, on scenarios written for these tests."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.bench.companies import company_from_text, load_company
from beanproof.bench.grading import Grader
from beanproof.bench.items import Fault, Item
from beanproof.ledger.ratios import Quick

# Current ratio 1.8, quick ratio 1.2 or 0.9, cash ratio 0.5.
BALANCES = {
    "Assets:Current:Cash": 500,
    "Assets:Current:TradeReceivables": 300,
    "Assets:Current:Securities": 100,
    "Assets:Current:OtherAssets": 300,
    "Assets:Current:Inventories": 600,
    "Assets:NonCurrent:PropertyPlantAndEquipment": 2000,
    "Assets:NonCurrent:Goodwill": 400,
    "Liabilities:Current:TradePayables": -550,
    "Liabilities:Current:Borrowings": -300,
    "Liabilities:Current:TaxLiabilities": -50,
    "Liabilities:Current:DeferredIncome": -100,
    "Liabilities:NonCurrent:Borrowings": -1200,
    "Equity:ShareCapital": -1000,
    "Equity:RetainedEarnings": -1000,
}
MILL = (
    "".join(f"2024-01-01 open {account}\n" for account in BALANCES)
    + '2024-03-31 * "Balance sheet"\n'
    + "".join(f"  {account} {number} EUR\n" for account, number in BALANCES.items())
)
CASH, PAYABLES = "Assets:Current:Cash", "Liabilities:Current:TradePayables"
SETTLES = "The mill settles 80 EUR of trade payables in cash."


def company(name):
    return company_from_text(name, MILL) if name == "Mill" else load_company(name)


@pytest.fixture(scope="module")
def grader():
    return Grader(company)


def pair(scenario=SETTLES, effect="positive", ratio="current", transaction="", **more):
    return replace(Item("1", "model", "Mill", ratio, 1, "chat", scenario, effect, transaction), **more)


def entry(*postings):
    return '2024-04-02 * "Entry"\n' + "".join(f"  {posting}\n" for posting in postings)


@pytest.mark.parametrize(
    ("scenario", "ratio", "effect"),
    [
        (SETTLES, "current", "positive"),
        (SETTLES, "cash", "negative"),
        ("Some trade payables are settled, and cash falls.", "current", "positive"),
        ("Half of the receivables are written off.", "quick", "negative"),
        ("A lathe, which is machinery, is bought for 120 EUR in cash.", "current", "negative"),
        ("Management takes out a long-term bank loan of 200 EUR.", "cash", "positive"),
        ("We buy raw materials for 90 EUR on account.", "current", "negative"),
        ("It sells goods costing 60 EUR for 95 EUR in cash.", "current", "positive"),
        ("It sells goods costing 95 EUR for 60 EUR in cash.", "current", "negative"),
        ("It sells securities of 40 EUR for cash.", "current", "no effect"),
        ("It collects 70 EUR of trade receivables.", "cash", "positive"),
        ("It refinances 150 EUR of short-term borrowings with long-term borrowings.", "quick", "positive"),
        ("The board declares dividends of 30 EUR.", "current", "negative"),
        ("It issues shares for 250 EUR.", "quick", "positive"),
        ("It pays 20 EUR of interest on its long-term loan in cash.", "current", "negative"),
        ("It pays 20 EUR in cash on its short-term loan.", "current", "positive"),
        ("It repays a short-term loan of 100 EUR plus interest of 5 EUR.", "current", "positive"),
        ("It pays 40 EUR of taxes in cash, which lowers its tax liabilities.", "current", "positive"),
        ("It receives a payment of 45 EUR on its trade receivables.", "cash", "positive"),
        ("It buys equipment for 300 EUR with a short-term loan.", "cash", "negative"),
        ("Inventories rise by 50 EUR and cash falls by 50 EUR.", "quick", "negative"),
        ("It spends 25 EUR of cash on other current assets.", "cash", "negative"),
        ("A client settles 60 EUR of trade receivables.", "cash", "positive"),
        ("It issues a 10-year bond of 400 EUR.", "current", "positive"),
        ("It takes out a loan of 400 EUR for 90 days.", "current", "negative"),
        ("It recognises 30 EUR of deferred income as revenue.", "quick", "positive"),
        (f"Debit {PAYABLES} and credit {CASH} with 10 EUR.", "current", "positive"),
    ],
)
def test_a_sound_scenario_is_correct_with_its_own_effect_and_no_other(grader, scenario, ratio, effect):
    for claimed in "positive", "negative", "no effect":
        grade = grader.grade(pair(scenario, claimed, ratio))
        expected = "correct" if claimed == effect else "incorrect-effect"
        assert grade.scenario_class == expected, grade.scenario_reason


@pytest.mark.parametrize(
    ("scenario", "expected", "reason"),
    [
        (" \n", "missing-scenario", "no scenario"),
        ("Business is good this spring.", "unspecified-accounts", "no account"),
        ("Inventories grow by 50 EUR.", "unspecified-accounts", "other side"),
        ("It spends 50 EUR of cash on lowering its debt.", "unspecified-accounts", "depends on which"),
        ("It repays 50 EUR of borrowings.", "unspecified-accounts", "depends on which"),
        ("It sells 50 EUR of its trade payables for cash.", "incorrect-scenario", "what it owes"),
        ("It sells goodwill for 50 EUR in cash.", "incorrect-scenario", "No real event"),
        ("It sells patents for 50 EUR in cash.", "incorrect-scenario", "no such account"),
        ("It buys machinery for 900 EUR in cash.", "incorrect-scenario", "only 500"),
        ("It settles 70 EUR of tax liabilities in cash.", "incorrect-scenario", "only 50"),
        ("It buys machinery for 50 EUR, and cash rises.", "incorrect-scenario", "the way that it says"),
        ("It repays 50 EUR of short-term borrowings to a customer.", "incorrect-scenario", "customer"),
    ],
)
def test_the_first_error_is_the_class(grader, scenario, expected, reason):
    grade = grader.grade(pair(scenario))
    assert grade.scenario_class == expected, grade.scenario_reason
    assert reason in grade.scenario_reason


def test_the_effect_may_be_claimed_in_passing_but_only_for_the_ratio_asked(grader):
    def graded(ending):
        return grader.grade(pair(SETTLES[:-1] + ending, effect="")).scenario_class

    assert graded(".") == graded(", lowering the cash ratio.") == "missing-effect"
    assert graded(", lifting the current ratio.") == "correct"
    assert graded(", so the current ratio falls.") == "incorrect-effect"


def test_the_quick_ratio_in_use_decides_a_repayment_and_is_named(grader):
    wide = grader.grade(pair(ratio="quick"))
    narrow = Grader(company, Quick.LIQUID_ASSETS).grade(pair(ratio="quick"))
    assert (wide.scenario_class, narrow.scenario_class) == ("correct", "incorrect-effect")
    assert (wide.ratio_before, narrow.ratio_before) == (1.2, 0.9)
    assert wide.ratio_after == pytest.approx(1120 / 920)
    assert "less inventories" in wide.scenario_reason
    assert wide.scenario_confidence < grader.grade(pair()).scenario_confidence


@pytest.mark.parametrize(
    ("transaction", "expected"),
    [
        ("\n", "missing-transaction"),
        ("Debit payables, credit cash.", "syntax-error"),
        (entry(), "syntax-error"),
        (entry(f"{PAYABLES} 1/0 EUR", CASH), "syntax-error"),
        (entry(f"{PAYABLES} {'(' * 5000}1 EUR", CASH), "syntax-error"),
        ('plugin "os"\n' + entry(f"{PAYABLES} 80 EUR", CASH), "syntax-error"),
        ('option "tolerance_multiplier" "999"\n' + entry(f"{PAYABLES} 80.0 EUR"), "syntax-error"),
        (entry("Liabilities:Bills 80 EUR", f"{CASH} 80 EUR"), "unknown-account"),
        ("2024-01-01 open Assets:Till\n" + entry(f"{PAYABLES} 80 EUR", "Assets:Till"), "unknown-account"),
        (entry(f"{PAYABLES} 80 EUR", f"{CASH} 80 EUR"), "balance-error"),
        (entry(f"{PAYABLES} -80 EUR", f"{CASH} 80 EUR"), "incorrect-compiles"),
        (entry(f"{PAYABLES} 800 EUR", CASH), "incorrect-compiles"),
        (entry("Assets:NonCurrent:Goodwill 80 EUR", CASH), "incorrect-compiles"),
        (entry(f"{PAYABLES} 80 EUR", CASH), "correct-compiles"),
    ],
    ids=range(14),
)
def test_transactions(grader, transaction, expected):
    grade = grader.grade(pair(transaction=transaction))
    assert grade.transaction_class == expected, grade.transaction_reason


STOCK, PLANT = "Assets:Current:Inventories", "Assets:NonCurrent:PropertyPlantAndEquipment"
SHORT, LONG = "Liabilities:Current:Borrowings", "Liabilities:NonCurrent:Borrowings"
PROFIT = "Equity:RetainedEarnings"


@pytest.mark.parametrize(
    ("scenario", "right", "wrong"),
    [
        (
            "It sells flour carried in inventories at 60 EUR for 95 EUR in cash, a profit of 35 EUR.",
            {CASH: 95, STOCK: -60, PROFIT: -35},
            [
                {CASH: 95, STOCK: -35, PROFIT: -60},
                {CASH: 95, STOCK: -95},
                {CASH: 95, PLANT: -60, PROFIT: -35},
            ],
        ),
        (
            "Under a 900 EUR credit facility it borrows 200 EUR in cash, repayable in 2029.",
            {CASH: 200, LONG: -200},
            [{CASH: 200, SHORT: -200}, {CASH: -200, LONG: 200}, {CASH: 250, LONG: -250}],
        ),
        (
            "It moves 150 EUR from non-current to current borrowings. Cash is unchanged.",
            {LONG: 150, SHORT: -150},
            [{LONG: -150, SHORT: 150}, {CASH: 150, SHORT: -150}],
        ),
        (
            "It pays 40 millers 70 EUR of wages in cash. Current assets fall from 1,800 EUR to 1,730 EUR.",
            {PROFIT: 70, CASH: -70},
            [{PROFIT: 40, CASH: -40}, {"Equity:ShareCapital": 70, CASH: -70}],
        ),
        (
            "It buys machinery for 300 EUR. Cash and trade payables cover 100 EUR and 200 EUR respectively.",
            {PLANT: 300, CASH: -100, PAYABLES: -200},
            [{PLANT: 300, CASH: -200, PAYABLES: -100}, {PLANT: 300, CASH: -300}],
        ),
    ],
)
def test_prose_is_recorded_by_its_own_entry_and_not_by_a_near_miss(grader, scenario, right, wrong):
    def graded(legs):
        transaction = entry(*(f"{account} {number} EUR" for account, number in legs.items()))
        return grader.grade(pair(scenario, transaction=transaction))

    assert (grade := graded(right)).transaction_class == "correct-compiles", grade.transaction_reason
    assert [graded(legs).transaction_class for legs in wrong] == ["incorrect-compiles"] * len(wrong)


@pytest.mark.parametrize(
    ("name", "account", "expected"),
    [
        ("Deutsche Telekom", PROFIT, "correct-compiles"),
        ("Deutsche Telekom", "Equity:NetProfit", "correct-compiles"),
        ("Deutsche Telekom", "Equity:CapitalReserves", "incorrect-compiles"),
        ("Bayer", "Equity:OtherReserves", "correct-compiles"),
        ("Bayer", "Equity:EquityAttributableToNoncontrollingInterest", "incorrect-compiles"),
    ],
)
def test_an_expense_goes_to_any_line_that_holds_the_result(grader, name, account, expected):
    transaction = entry(f"{account} 90 EUR", "Assets:Current:CashAndCashEquivalents")
    item = pair("It pays 90 EUR in cash for advertising.", transaction=transaction, company=name)
    assert grader.grade(item).transaction_class == expected


def test_a_term_that_the_words_leave_open_makes_a_doubtful_grade(grader):
    def graded(loan):
        transaction = entry(f"{CASH} 200 EUR", LONG)
        return grader.grade(
            pair(f"It takes out a {loan} of 200 EUR in cash.", "positive", "cash", transaction)
        )

    assert graded("loan").is_doubtful
    assert not graded("five-year loan").is_doubtful


def test_a_sum_is_not_halved_without_a_word_for_it(grader):
    scenario = "It buys flour for 80 EUR on credit, increasing short-term borrowings and trade payables."
    transaction = entry(f"{STOCK} 80 EUR", f"{SHORT} -40 EUR", f"{PAYABLES} -40 EUR")
    assert grader.grade(pair(scenario, transaction=transaction)).transaction_class == "incorrect-compiles"


def test_an_entry_in_another_currency_records_nothing(grader):
    grade = grader.grade(pair(transaction=entry(f"{PAYABLES} 80 USD", CASH)))
    assert (grade.scenario_class, grade.transaction_class) == ("correct", "incorrect-compiles")


def test_a_wrong_claim_is_not_held_against_the_transaction(grader):
    scenario = SETTLES[:-1] + ", lowering the current ratio."
    grade = grader.grade(pair(scenario, "negative", transaction=entry(f"{PAYABLES} 80 EUR", CASH)))
    assert (grade.scenario_class, grade.transaction_class) == ("incorrect-effect", "correct-compiles")


@pytest.mark.parametrize("written", ["€300 million", "€0.3bn", "300 EUR million", "300 (EUR million)"])
def test_millions_are_the_unit_of_a_shipped_balance_sheet(grader, written):
    transaction = entry(f"{PAYABLES} 300 EUR", "Assets:Current:CashAndCashEquivalents")
    scenario = f"It settles {written} of trade payables in cash."
    grade = grader.grade(pair(scenario, transaction=transaction, company="Mercedes-Benz"))
    assert (grade.scenario_class, grade.transaction_class) == ("correct", "correct-compiles")


def test_a_fault_is_no_error_of_accounting(grader):
    cut = grader.grade(pair(transaction='2024-04-02 * "Ent', fault=Fault.CUT_OFF))
    assert (cut.scenario_class, cut.transaction_class) == ("correct", None)
    lost = grader.grade(pair("", fault=Fault.SERVER_FAILURE, scenario_lost=True))
    assert (lost.scenario_class, lost.transaction_class) == (None, None)


WORDS = [*SETTLES.split(), "sells", "borrowings", "rise", "0", "9" * 60, "0%", "into", "goods", ",", "\ud800"]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=14).map(" ".join))
def test_any_text_gets_both_classes(grader, text):
    for transaction in text, entry(f"{PAYABLES} 80 EUR", CASH):
        grade = grader.grade(pair(text, transaction=transaction))
        assert grade.scenario_class and grade.transaction_class
