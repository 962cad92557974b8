"""Notes that don't mean what they first seem to, on the example household's books."""

from pathlib import Path

import pytest

from beanproof import Decision

HOUSEHOLD = (Path(__file__).parents[2] / "examples" / "household.beancount").read_text("utf-8")
MORE = """
2026-01-01 open Liabilities:Card:Amex4410 USD
2026-01-01 open Liabilities:Card:Store USD
  number: "6011 0009 9013 9424"
2026-01-01 open Assets:ETrade:Cash USD
2026-01-01 open Assets:ETrade:GLD GLD
"""
VISA, CHECKING, CASH = "Liabilities:Card:Visa", "Assets:Bank:Checking", "Assets:Cash"
GROCERIES, COFFEE, FUEL = "Expenses:Food:Groceries", "Expenses:Food:Coffee", "Expenses:Transport:Fuel"


@pytest.fixture(scope="module")
def home(books_of):
    return books_of(HOUSEHOLD)


@pytest.fixture(scope="module")
def cards(books_of):
    return books_of(HOUSEHOLD + MORE)


def moving(amount, debit, credit):
    return {f"{debit} {amount} USD", f"{credit} -{amount} USD"}


def said(verdict):
    return " ".join(f"{finding.message} {finding.hint}" for finding in verdict.findings)


@pytest.mark.parametrize("verb", ["undo", "delete", "remove", "void"])
def test_an_instruction_books_nothing_and_says_how_to_undo(home, verb):
    verdict = home.ask(f"{verb} Aldi 59.74")
    assert (verdict.decision, verdict.entry) == (Decision.REJECT, None)
    assert "beanproof undo" in said(verdict)


@pytest.mark.parametrize("note", ["Visa balance 412.67", "checking is down to 1,204.10"])
def test_a_stated_balance_books_nothing(home, note):
    verdict = home.ask(note)
    assert (verdict.entry, [finding.code for finding in verdict.findings]) == (None, ["states-balance"])


@pytest.mark.parametrize("note", ["Shell, pump 4, visa", "Aldi receipt 7731 visa"])
def test_a_reference_leads_to_a_question_about_the_amount(home, note):
    verdict = home.ask(note)
    assert verdict.decision is not Decision.ACCEPT
    assert "amount" in said(verdict)


@pytest.mark.parametrize("note", ["2 coffees cash", "three beers on the Visa"])
def test_a_count_is_no_amount(home, note):
    verdict = home.ask(note)
    assert verdict.entry is None
    assert "how much" in said(verdict)


@pytest.mark.parametrize(
    "note",
    [
        "need to pay Shell 40 on the Visa",
        "tried to buy shoes for 60 but the Visa was declined",
        "electricity 88.20 due on the 25th",
        "car hire desk has blocked 250 on my Visa as a deposit hold",
        "my sister paid 64 for dinner",
        "groceries roughly 50 visa",
        "lunch 300 kyat visa",
        "Uniqlo 64.90 on the Visa, then thought better of it",
        "Aldi 61.20 with my HSA card",
        "on Monday Aldi 61.20 visa yesterday",
        "gave Aldi 70 cash and got 8.80 change",
        "got 15 off the shoes, visa",
    ],
)
def test_what_was_not_plainly_paid_is_not_accepted(home, note):
    assert home.ask(note).decision is not Decision.ACCEPT


@pytest.mark.parametrize(
    ("note", "amount", "debit", "credit"),
    [
        ("coffee 99c cash", "0.99", COFFEE, CASH),
        ("Aldi 3.80*4", "15.20", GROCERIES, VISA),
        ("Aldi 45.95-1.60", "44.35", GROCERIES, VISA),
        ("Aldi 60/3", "20.00", GROCERIES, VISA),
        ("4 coffees at 3.10 each, cash", "12.40", COFFEE, CASH),
        ("Aldi 52.10, sorry, 25.10 visa", "25.10", GROCERIES, VISA),
        ("Shell 38.20 on the visa, no wait, cash", "38.20", FUEL, CASH),
        ("Shell pump 6 38.20 chekcing", "38.20", FUEL, CHECKING),
        ("Aldi gave me 7.15 back on the visa", "7.15", VISA, GROCERIES),
    ],
)
def test_the_entry_follows_the_roles(home, note, amount, debit, credit):
    assert home.postings(note) == moving(amount, debit, credit)


@pytest.mark.parametrize(
    ("words", "day"),
    [("yest", 19), ("yesturday", 19), ("sat", 16), ("3d ago", 17), ("20260511", 11), ("two Mondays ago", 11)],
)
def test_a_short_or_misspelt_date_is_read(home, words, day):
    assert home.ask(f"Aldi 61.20 visa {words}").entry.startswith(f"2026-05-{day}")


def test_a_notes_only_past_date_is_used_or_asked_about(home):
    fee = "Bank: account fee USD 9.00 debited from checking on 14-MAY-2026. Keep USD 5,000 to avoid it."
    for text in fee, "Aldi 61.20 visa, order of 14 May":
        verdict = home.ask(text)
        assert verdict.decision != "accept" or verdict.entry.startswith("2026-05-14")


@pytest.mark.parametrize(
    "text",
    [
        "Shell 41.20 visa, though in the end all that went in was a quart of oil",
        "Aldi 61.20 left the visa at home so had to make do with what was on me",
        "flat white 5.35 via Visa, charge quashed",
        "fuel 41.50 Visa keep an eye out",
        "pledged 30 cash for groceries",
    ],
)
def test_a_long_or_unusual_remark_is_not_passed_over(home, text):
    assert home.ask(text).decision != "accept"


def test_a_total_price_is_not_a_rate(home):
    assert f"{VISA} -50.00 USD" in home.postings("lunch 237.5 RON @@ 50 USD visa")


def test_money_flows_along_an_arrow(home):
    assert home.postings("502 checking > 500 savings + bank fee") == {
        f"{CHECKING} -502.00 USD",
        "Assets:Bank:Savings 500.00 USD",
        "Expenses:Bank-Fees 2.00 USD",
    }


def test_an_arrow_may_point_back(home):
    assert home.postings("savings <- checking 150") == moving("150.00", "Assets:Bank:Savings", CHECKING)


def test_a_bare_number_unlike_the_payees_amounts_is_asked_about(home):
    assert "unclear-amount" in home.codes("Aldi groceries 640 on the Visa")
    assert "unclear-amount" not in home.codes("Aldi groceries 640.00 on the Visa")


def test_each_of_several_events_meets_the_checks_against_its_own_words(home):
    note = home.note("coffee 4.20 cash and fuel 38.10 on the Visa")
    pipeline = home.keeper._pipeline
    cases = pipeline.cases(home.keeper.propose(note).transactions, note, note.today, binding=False)
    assert [case.comparison.analysis.predictions.passage.text for case in cases] == [
        "coffee 4.20 cash",
        "fuel 38.10 on the Visa",
    ]


def test_a_cost_in_braces_is_kept(cards):
    assert cards.postings("10 GLD {100 USD} from ETrade cash") == {
        "Assets:ETrade:GLD 10 GLD {100.00 USD}",
        "Assets:ETrade:Cash -1000.00 USD",
    }


def test_a_word_with_no_role_is_quoted(home):
    verdict = home.ask("coffee 4.50 amx")
    assert verdict.decision is Decision.REVIEW
    assert 'What does "amx" mean here?' in said(verdict)


def test_an_unknown_shop_is_no_doubt(home):
    assert home.ask("groceries at Zelmora Market 48.10 on the Visa").decision is Decision.ACCEPT


@pytest.mark.parametrize(
    ("note", "payee", "narration"),
    [
        ("aldi 44.10 visa", "Aldi", "Groceries"),
        ("muffin at fenwick bakery 3.20 cash", "Fenwick Bakery", "Muffin"),
        ("2 coffees 7.80 cash", "", "2 coffees"),
        ("dinner 60/3 visa", "", "Dinner"),
        ("coffee 4.50 yest amx", "", "Coffee"),
    ],
)
def test_payee_and_narration_come_from_the_spans(home, note, payee, narration):
    (entry,) = home.ask(note).transactions
    assert (entry.payee, entry.narration) == (payee, narration)


@pytest.mark.parametrize(("digits", "account"), [("4410", "Amex4410"), ("9424", "Store")])
def test_an_alerts_digits_find_the_account_by_name_or_metadata(cards, digits, account):
    alert = (
        f"Your card ending {digits} was charged $37.15 at SHELL OIL 5521 on 05/18/2026 at 6:02 PM. "
        "Available credit: $2,310.44. Questions? Call 800-555-0100"
    )
    assert cards.postings(alert) == moving("37.15", FUEL, f"Liabilities:Card:{account}")
    (entry,) = cards.ask(alert).transactions
    assert (entry.date.day, entry.payee, entry.narration) == (18, "Shell", "Fuel")


@pytest.mark.parametrize(
    "alert",
    [
        "Enter code 771204 to approve $89.00 at ALDI on card 4410. Never share it.",
        "We declined a $52.10 purchase at ALDI on your card ending 4410.",
        "Reminder: a payment of $35.00 on card 4410 is due May 28.",
        "Your card ending 1188 was charged $37.15 at SHELL OIL 5521.",
    ],
)
def test_a_code_a_decline_a_reminder_or_a_strangers_card_is_not_accepted(cards, alert):
    assert cards.ask(alert).decision is not Decision.ACCEPT


@pytest.mark.parametrize(
    ("note", "code"),
    [
        ("delete Aldi 61.20 visa", "not-a-transaction"),
        ("Aldi 61.20, my brother paid", "not-a-transaction"),
        ("Aldi about 61.20 visa", "unclear-amount"),
        ("Aldi 61.20 cash", "wrong-account"),
        ("Aldi 61.20, I mean 16.20, visa", "wrong-amount"),
    ],
)
def test_the_guard_holds_anyones_entry_to_the_same_rule(home, note, code):
    entry = f'2026-05-20 * "Aldi" "Groceries"\n  {GROCERIES}  61.20 USD\n  {VISA}  -61.20 USD\n'
    assert home.keeper.check(entry, home.note("Aldi 61.20 visa")).decision is Decision.ACCEPT
    assert code in {finding.code for finding in home.keeper.check(entry, home.note(note)).findings}


def test_a_card_that_is_called_after_an_expense_is_still_unknown(home):
    assert "unknown-card" in home.codes("groceries 22.40 using a gift card")


def test_a_discount_after_the_amount_is_not_passed_over(home):
    entry = f'2026-05-20 * "Coat"\n  Expenses:Clothing  90.00 USD\n  {VISA}\n'
    verdict = home.keeper.check(entry, home.note("coat 90 half price, visa"))
    assert "taken off 90 already" in said(verdict)
    assert "taken off" not in said(home.keeper.check(entry, home.note("half price coat 90, visa")))


def test_a_small_number_after_for_may_count_people(home):
    assert home.ask("brunch for 5 on the visa").decision is not Decision.ACCEPT


def test_closing_words_that_describe_the_purchase_are_no_remark(cards):
    assert "unclear-word" not in cards.codes("fuel 41.50 on the Visa for the lawnmower")
