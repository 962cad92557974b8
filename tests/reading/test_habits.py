"""What a note leaves out comes from the owner's habits and the state of the books."""

import datetime
from decimal import Decimal

import pytest

import beanproof
from beanproof.ledger.ledger import Ledger

TODAY = datetime.date(2026, 5, 20)
ACCOUNTS = """
Assets:Checking Assets:Savings Assets:Wallet Assets:Receivable:Bill Assets:Receivable:Julie Equity:Opening
Liabilities:Visa Liabilities:Amex Income:Salary Expenses:Food:Groceries Expenses:Food:Restaurants
Expenses:Food:Coffee Expenses:Gym Expenses:Rent Expenses:Electricity Expenses:Fuel Expenses:Clothes
Expenses:Pets Expenses:Charity Expenses:Repairs
""".split()  # noqa: SIM905


def opened(names):
    return "".join(f"2024-01-01 open {name}\n" for name in names)


def paid(payee, account, payer, amounts, every=7, last=3):
    """Entries `every` few days, up to `last` days ago."""
    days = (TODAY - datetime.timedelta(last + every * at) for at in reversed(range(len(amounts))))
    return "".join(
        f'{day} * "{payee}" ""\n  {account}  {amount:.2f} USD\n  {payer}\n'
        for day, amount in zip(days, amounts, strict=True)
    )


def around(typical, count):
    return [typical * (0.7 + 0.13 * (at * 3 % 5)) + at / 100 for at in range(count)]


HOME = (
    'option "operating_currency" "USD"\n'
    + opened(ACCOUNTS)
    + '2024-01-02 * "Opening"\n  Assets:Checking  40000.00 USD\n'
    + "  Assets:Wallet  400.00 USD\n  Equity:Opening\n"
    + paid("Safeway", "Expenses:Food:Groceries", "Liabilities:Visa", around(80, 8), last=52)
    + paid("Safeway", "Expenses:Food:Groceries", "Assets:Checking", [61.15], last=45)
    + paid("Safeway", "Expenses:Food:Groceries", "Liabilities:Visa", around(75, 6))
    + paid("Jewel of Morroco", "Expenses:Food:Restaurants", "Liabilities:Visa", around(60, 8), every=20)
    + paid("Shell", "Expenses:Fuel", "Liabilities:Amex", around(45, 8), every=14)
    + paid("Iron Works", "Expenses:Gym", "Liabilities:Visa", [35] * 8, every=30, last=149)
    + paid("Iron Works", "Expenses:Gym", "Liabilities:Amex", [35] * 4, every=30, last=29)
    + paid("Elm Court", "Expenses:Rent", "Assets:Checking", [1400] * 6, every=30, last=29)
    + paid("City Power", "Expenses:Electricity", "Assets:Checking", around(90, 5), every=30, last=25)
    + paid("Julie", "Assets:Receivable:Julie", "Assets:Checking", around(30, 3), every=30)
    + paid("Bill", "Assets:Receivable:Bill", "Assets:Checking", [45.5])
    + paid("Check 1042", "Expenses:Repairs", "Assets:Checking", [180])
)


@pytest.fixture(scope="module")
def home(books_of):
    return books_of(HOME)


def row(books, text, amount, account="Liabilities:Visa"):
    bank = beanproof.BankRow(TODAY, account, Decimal(amount), "USD")
    return books.keeper.propose(beanproof.Note(text, TODAY, bank))


def accounts(verdict):
    return {leg.account for leg in verdict.transactions[0].postings}


HABITUAL = [
    ("safeway 64.20", "Expenses:Food:Groceries", "Liabilities:Visa"),
    ("groceries 31.75", "Expenses:Food:Groceries", "Liabilities:Visa"),
    ("chevron 41.10", "Expenses:Fuel", "Liabilities:Amex"),
    ("gym 35", "Expenses:Gym", "Liabilities:Amex"),
    ("electric bill 84.12", "Expenses:Electricity", "Assets:Checking"),
    ("safeway 12.30 cash", "Expenses:Food:Groceries", "Assets:Wallet"),
]


@pytest.mark.parametrize(("text", "category", "payer"), HABITUAL)
def test_the_latest_habit_pays_unless_the_note_says_otherwise(home, text, category, payer):
    verdict = home.ask(text)
    assert accounts(verdict) == {category, payer}
    assert verdict.confidence > 0.75
    assert home.codes(text) <= {"unsure"}


@pytest.mark.parametrize("text", ["safeway 64.20", "shell 41.10"])
def test_a_known_shop_needs_no_payer(home, text):
    assert home.ask(text).decision == "accept"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("safeway 64.20", "Liabilities:Visa, as for 14 of your last 15 entries with Safeway."),
        ("gym 35", "Liabilities:Amex, as for your last 4 entries on Expenses:Gym."),
        ("safeway 12.30 cash", None),
    ],
)
def test_an_accept_says_which_habit_it_follows(home, text, reason):
    assert home.ask(text).to_json()["reason"] == reason


def test_unused_accounts_take_no_accept_away(books_of, home):
    spare = [f"Expenses:Projects:Site{at}" for at in range(150)]
    spare += [f"Income:Grants:Fund{at}" for at in range(50)]
    crowded = books_of(HOME + opened(spare))
    for text, *_ in HABITUAL:
        assert crowded.ask(text).confidence == pytest.approx(home.ask(text).confidence, abs=0.05)
    assert row(crowded, "SAFEWAY #1182", "-88.10").decision == "accept"


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Chewy 48.10", "Expenses:Pets"),
        ("Pak'nSave 52.80", "Expenses:Food:Groceries"),
        ("Zudio 19", "Expenses:Clothes"),
    ],
)
def test_a_brand_is_known_the_first_time(home, text, category):
    assert accounts(home.ask(text)) == {category, "Liabilities:Visa"}


@pytest.mark.parametrize("text", ["Zorblax quux 77 from checking", "new jeans returned, 40 back to the Visa"])
def test_an_expense_with_no_ground_is_never_written_unseen(home, text):
    assert home.ask(text).decision == "review"


def test_one_kind_of_insurance_is_not_another(books_of):
    books = books_of(opened(["Assets:Checking", "Expenses:Car:Insurance", "Expenses:Food", "Income:Salary"]))
    assert books.ask("travel insurance 61 from checking").decision == "review"
    assert books.ask("car insurance 61 from checking").confidence > 0.5


def test_a_near_name_is_another_shop(home):
    assert accounts(home.ask("Jewel Osco 54.30")) == {"Expenses:Food:Groceries", "Liabilities:Visa"}
    verdict = row(home, "JEWEL OSCO 3344", "-54.30")
    assert verdict.decision != "accept" or "Expenses:Food:Groceries" in accounts(verdict)


def test_one_cheque_says_nothing_of_the_next(home):
    assert row(home, "Check 1043", "-75.00", "Assets:Checking").decision == "review"


def test_a_share_goes_to_the_friend_who_is_named(home):
    assert home.postings("dinner 60 on the visa, Bill owes me half") == {
        "Expenses:Food:Restaurants 30.00 USD",
        "Assets:Receivable:Bill 30.00 USD",
        "Liabilities:Visa -60.00 USD",
    }


def test_a_steady_bill_needs_no_amount(home):
    verdict = home.ask("rent")
    assert verdict.decision == "accept"
    assert home.postings("rent") == {"Expenses:Rent 1400.00 USD", "Assets:Checking -1400.00 USD"}
    assert "last 6 such entries" in verdict.draft.reason
    assert home.ask("City Power").decision != "accept"


@pytest.mark.parametrize(
    ("text", "debt"),
    [("Bill paid me back", "Assets:Receivable:Bill"), ("paid off the amex", "Liabilities:Amex")],
)
def test_a_debt_is_settled_at_its_balance_once_a_person_agrees(home, text, debt):
    held = Ledger.open(home.path).balance(debt, TODAY)["USD"]
    verdict = home.ask(text)
    assert home.postings(text) == {f"{debt} {-held} USD", f"Assets:Checking {held} USD"}
    assert verdict.decision == "review"
    assert "amount-from-books" in home.codes(text)
    assert verdict.draft.reason == f"{abs(held)} USD is what is owed on {debt} on 2026-05-20."


def test_the_card_may_be_either_of_two(home):
    verdict = home.ask("pay off the card")
    offered = " ".join(draft.text for draft in (verdict.draft, *verdict.alternatives))
    assert verdict.decision == "review"
    assert "Liabilities:Visa" in offered
    assert "Liabilities:Amex" in offered


def test_tax_is_kept_apart_as_the_books_keep_it(books_of):
    names = ["Assets:Bank", "Assets:VAT:Input", "Expenses:Materials", "Expenses:Fuel", "Income:Sales"]
    receipts = "".join(
        f'2026-0{month}-09 * "Timber Yard" ""\n  Expenses:Materials  {net}.00 GBP\n'
        f"  Assets:VAT:Input  {net // 5}.00 GBP\n  Assets:Bank\n"
        for month, net in enumerate([50, 120, 85, 40], 1)
    )
    firm = books_of(opened(names) + receipts)
    assert firm.postings("timber yard 72") == {
        "Expenses:Materials 60.00 GBP",
        "Assets:VAT:Input 12.00 GBP",
        "Assets:Bank -72.00 GBP",
    }
    assert "Assets:VAT:Input at 20%" in firm.ask("timber yard 72").draft.reason
    assert firm.postings("timber yard 72 no vat") == {
        "Expenses:Materials 72.00 GBP",
        "Assets:Bank -72.00 GBP",
    }


@pytest.mark.parametrize(
    ("text", "payer", "is_doubted"),
    [
        ("new jeans 40", "Liabilities:Visa", False),
        ("new jeans 40", "Liabilities:Amex", False),
        ("new jeans 40", "Assets:Savings", True),
        ("new jeans 40 cash", "Liabilities:Visa", True),
        ("new jeans 40 from savings", "Assets:Savings", False),
    ],
)
def test_the_guard_doubts_a_payer_only_against_words_or_a_firm_habit(home, text, payer, is_doubted):
    entry = f'2026-05-20 * "Jeans"\n  Expenses:Clothes  40.00 USD\n  {payer}\n'
    findings = home.keeper.check(entry, home.note(text)).findings
    assert ("wrong-account" in {finding.code for finding in findings}) == is_doubted


@pytest.mark.parametrize("text", ["Julie 25", "visa 25"])
def test_a_bare_name_with_an_amount_is_asked_about(home, text):
    assert home.ask(text).decision != "accept"


def test_cash_is_the_account_that_the_cash_machine_fills(books_of):
    drawn = paid("ATM withdrawal", "Assets:Sporran", "Assets:Checking", [60, 80, 60], every=20)
    books = books_of(HOME.replace("Assets:Wallet", "Assets:Sporran") + drawn)
    assert accounts(books.ask("coffee 3.40 cash")) == {"Expenses:Food:Coffee", "Assets:Sporran"}


@pytest.mark.parametrize("text", ["rent has gone out", "Elm Court came out", "rent taken as usual"])
def test_a_usual_bill_may_be_said_to_have_left(home, text):
    assert home.ask(text).decision == "accept"
    assert "Expenses:Rent 1400.00 USD" in home.postings(text)
