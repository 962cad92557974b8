import datetime
from decimal import Decimal

import pytest

from beanproof import BankRow, Bookkeeper, Note

TODAY = datetime.date(2026, 3, 18)
CHART = """\
option "operating_currency" "USD"
2020-01-01 open Assets:Checking
2020-01-01 open Assets:Cash
2020-01-01 open Assets:Broker
2020-01-01 open Liabilities:Visa
2020-01-01 open Liabilities:Loan
2020-01-01 open Equity:Opening
2020-01-01 open Income:Dues
2020-01-01 open Income:Gains
2020-01-01 open Expenses:Groceries
2020-01-01 open Expenses:Coffee
2020-01-01 open Expenses:Rent
2020-01-01 open Expenses:Fares
2020-01-01 open Expenses:Veterinary

2025-01-01 * "Opening balances"
  Assets:Cash          50.00 USD
  Liabilities:Loan   -500.00 USD
  Equity:Opening

2025-01-02 * "Shares"
  Assets:Broker    10 HOOL {100.00 USD}
  Assets:Checking

2025-01-03 * "Landlord" "Rent"
  Expenses:Rent   940.00 USD
  Assets:Checking

2025-01-04 * "Goba" "Coffee"
  Expenses:Coffee   4.10 USD
  Liabilities:Visa

2026-03-17 * "Goba" "Coffee"
  Expenses:Coffee   4.50 USD
  Liabilities:Visa
"""


def entry(words, legs, day=TODAY):
    return f"{day} * {words}\n" + "".join(f"  {leg}\n" for leg in legs.split(", ")) + "\n"


def history(days):
    """A fare each day, a shop each week, and three members' dues each month."""
    for back in range(days, 0, -1):
        day = TODAY - datetime.timedelta(back)
        yield entry('"Metro" "Fare"', "Expenses:Fares 2.75 USD, Liabilities:Visa", day)
        if back % 7 == 0:
            legs = f"Expenses:Groceries {25 + back % 45}.{11 + back % 80} USD, Liabilities:Visa"
            yield entry('"Aldi" "Weekly shop"', legs, day)
        for member in ("Ann", "Bo", "Cy") if back % 30 == 1 else ():
            yield entry(f'"{member}" "Dues"', "Assets:Checking 40.00 USD, Income:Dues", day)


def open_books(folder, text, **options):
    (folder / "main.beancount").write_text(text, "utf-8")
    return Bookkeeper.open(folder / "main.beancount", **options)


@pytest.fixture(scope="module")
def keeper(tmp_path_factory):
    return open_books(tmp_path_factory.mktemp("books"), CHART + "".join(history(200)))


def codes(keeper, words, legs, note="", row=None, day=TODAY):
    verdict = keeper.check(entry(words, legs, day), Note(note, TODAY, row))
    return [finding.code for finding in verdict.findings]


@pytest.mark.parametrize(
    ("code", "words", "legs"),
    [
        ("unusual-direction", '"Aldi" ""', "Expenses:Groceries -31.80 USD, Liabilities:Visa"),
        ("unusual-direction", '"Newshop" ""', "Expenses:Groceries -31.80 USD, Liabilities:Visa"),
        ("unusual-amount", '"Aldi" ""', "Expenses:Groceries 3180.00 USD, Liabilities:Visa"),
        ("unusual-amount", '"Newshop" ""', "Expenses:Groceries 3180.00 USD, Liabilities:Visa"),
        ("unusual-amount", '"Aldi" ""', "Expenses:Groceries 0.32 USD, Liabilities:Visa"),
        ("unusual-account", '"Aldi" ""', "Expenses:Rent 31.80 USD, Liabilities:Visa"),
        ("unused-account", '"Newshop" ""', "Expenses:Veterinary 31.80 USD, Liabilities:Visa"),
        ("new-currency", '"Aldi" ""', "Expenses:Groceries 31.80 UDS, Liabilities:Visa"),
        ("new-currency", '"Aldi" ""', "Expenses:Groceries 31.80 EURO, Liabilities:Visa"),
        ("negative-balance", '"Aldi" ""', "Expenses:Groceries 50.01 USD, Assets:Cash"),
        ("overpaid", '"Bank" ""', "Liabilities:Loan 600.00 USD, Assets:Checking"),
        ("no-effect", '"Bank" ""', "Assets:Checking 60.00 USD, Assets:Checking"),
        ("no-effect", '"Bank" ""', "Assets:Checking 0.00 USD, Assets:Cash 0.00 USD"),
        ("no-lot", '"Sale"', "Assets:Broker -5 HOOL @ 120.00 USD, Assets:Checking"),
        ("no-lot", '"Sale"', "Assets:Cash -5 HOOL {100.00 USD}, Assets:Checking"),
        ("double-cost", '"Buy"', "Assets:Broker 10 HOOL {10 # 100 USD}, Assets:Checking"),
        ("duplicate", '"GOBA GOBA #221 NYC"', "Expenses:Coffee 4.50 USD, Liabilities:Visa"),
        ("duplicate", '"GOBA GOBA #221 NYC"', "Expenses:Groceries 4.50 USD, Liabilities:Visa"),
        ("duplicate", '"METRO TRANSIT 0042"', "Expenses:Fares 2.75 USD, Liabilities:Visa"),
        ("duplicate", '"Ann" "Dues"', "Assets:Checking 40.00 USD, Income:Dues"),
        ("syntax-error", '"Aldi" ""', "Expenses:Groceries 0,125 USD, Liabilities:Visa"),
    ],
)
def test_what_compiles_but_goes_against_the_books_is_doubted(keeper, code, words, legs):
    findings = keeper.check(entry(words, legs), Note("", TODAY)).findings
    (finding,) = (finding for finding in findings if finding.code == code)
    assert finding.hint


@pytest.mark.parametrize(
    ("words", "legs"),
    [
        ('"Aldi" ""', "Expenses:Groceries 112.35 USD, Liabilities:Visa"),
        ('"Aldi" ""', "Expenses:Groceries 50.00 USD, Assets:Cash"),
        ('"Aldi" "Refund"', "Expenses:Groceries -31.80 USD, Liabilities:Visa"),
        ('"Aldi" "Coffee"', "Expenses:Coffee 3.80 USD, Liabilities:Visa"),
        ('"Goba" "Coffee"', "Expenses:Coffee 4.60 USD, Liabilities:Visa"),
        ('"Metro" "Fare"', "Expenses:Fares 2.75 USD, Liabilities:Visa"),
        ('"Di" "Dues"', "Assets:Checking 40.00 USD, Income:Dues"),
        ('"Landlord" "Rent"', "Expenses:Rent 940.00 USD, Assets:Checking"),
        ('"Bank" ""', "Liabilities:Loan 500.00 USD, Assets:Checking"),
        ('"Buy"', "Assets:Broker 10 HOOL {100.00 # 9.95 USD}, Assets:Checking"),
        ('"Gains"', "Assets:Broker -5 HOOL {} @ 120.00 USD, Assets:Checking 600.00 USD, Income:Gains"),
    ],
)
def test_ordinary_entries_pass(keeper, words, legs):
    assert codes(keeper, words, legs) == []


@pytest.mark.parametrize(
    ("note", "legs"),
    [
        ("420 for groceries at Aldi on the Visa", "Expenses:Groceries 420.00 USD, Liabilities:Visa"),
        ("Aldi refunded 31.80 to the Visa", "Expenses:Groceries -31.80 USD, Liabilities:Visa"),
        ("31.80 EUR for groceries on the Visa", "Expenses:Groceries 31.80 EUR, Liabilities:Visa"),
        ("Paid a 90 veterinary bill with the Visa", "Expenses:Veterinary 90.00 USD, Liabilities:Visa"),
    ],
)
def test_what_the_words_confirm_needs_no_precedent(keeper, note, legs):
    assert codes(keeper, '"Aldi" ""', legs, note) == []


def test_a_stated_amount_that_lost_its_point_is_doubted(keeper):
    text = entry('"Aldi" ""', "Expenses:Groceries 3180.00 USD, Liabilities:Visa")
    (finding,) = keeper.check(text, Note("3180 at Aldi on the Visa", TODAY)).findings
    assert (finding.code, finding.hint) == ("unusual-amount", "Check the decimal point: was it 31.8?")


@pytest.mark.parametrize(("account", "amount"), [("Assets:Cash", "-3180"), ("Liabilities:Visa", "31.80")])
def test_a_bank_row_vouches_for_its_amount_sign_and_balance(keeper, account, amount):
    row = BankRow(TODAY, account, Decimal(amount), "USD")
    assert codes(keeper, '"Aldi" ""', f"{account} {amount} USD, Expenses:Groceries", row=row) == []


@pytest.mark.parametrize(("day", "expected"), [("2025-01-20", []), ("2025-03-16", ["implausible-date"])])
def test_words_vouch_for_an_old_date_unless_it_is_a_recent_day_of_last_year(keeper, day, expected):
    legs, note = "Expenses:Groceries 31.80 USD, Liabilities:Visa", f"31.80 at Aldi on the Visa on {day}"
    assert codes(keeper, '"Aldi" ""', legs, note, day=day) == expected


@pytest.mark.parametrize(("written", "meant"), [("UDS", "USD"), ("EURO", "EUR")])
def test_a_misspelt_currency_gets_its_code(keeper, written, meant):
    text = entry('"Aldi" ""', f"Expenses:Groceries 31.80 {written}, Liabilities:Visa")
    assert keeper.check(text, Note("", TODAY)).findings[0].hint.endswith(f"write {meant}.")


def test_one_transaction_twice_in_a_text_is_doubted(keeper):
    text = entry('"Aldi" ""', "Expenses:Groceries 31.80 USD, Liabilities:Visa")
    assert [finding.code for finding in keeper.check(text * 2, Note("", TODAY)).findings] == ["duplicate"]


def test_young_books_have_no_habits(tmp_path):
    keeper = open_books(tmp_path, CHART)
    assert codes(keeper, '"Newshop" ""', "Expenses:Veterinary 3180.00 USD, Liabilities:Visa") == []


def test_a_write_is_counted_at_once(keep, note):
    keeper = keep()
    written = keeper.add(note("31.80 groceries at Aldi"))
    (finding,) = (
        found for found in keeper.add(note("31.80 groceries at Aldi")).findings if found.code == "duplicate"
    )
    assert f"main.beancount:{written.line})" in finding.message


@pytest.mark.parametrize("earlier", [["8.45"], ["8.45", "7.90"], ["8.45", "7.90", "8.10"]])
@pytest.mark.parametrize(("number", "is_doubted"), [("845.00", True), ("8,450", True), ("19.20", False)])
def test_a_short_history_is_evidence_against_an_amount(household, earlier, number, is_doubted):
    def entry(day, amount):
        return f'\n2026-03-{day} * "Blue Door" ""\n  Expenses:Groceries  {amount} USD\n  Liabilities:Visa\n'

    added = "".join(entry(10 + day, amount) for day, amount in enumerate(earlier))
    household.write_text(household.read_text("utf-8") + added, "utf-8")
    note = Note("", datetime.date(2026, 3, 20))
    codes = [found.code for found in Bookkeeper.open(household).check(entry(20, number), note).findings]
    assert codes == ["unusual-amount"] * is_doubted
