"""A ledger with an error that hides entries takes nothing unseen."""

import datetime

import pytest

import beanproof

ENTRY = '2026-03-16 * "Aldi" "Groceries"\n  Expenses:Groceries  31.80 USD\n  Liabilities:Visa\n'


def checked(household, addition):
    household.write_text(household.read_text("utf-8") + addition, "utf-8")
    keeper = beanproof.Bookkeeper.open(household)
    assert keeper.problems
    return keeper.check(ENTRY, beanproof.Note("", datetime.date(2026, 3, 18)))


@pytest.mark.parametrize(
    "addition",
    [
        '2026-03-16 * Aldi "Groceries"\n  Expenses:Groceries  31.80 USD\n  Liabilities:Visa\n',
        "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n",
        'include "march.beancount"\n',
        'plugin "no_such_plugin"\n',
        '2026-03-16 * "Aldi"\n  Expenses:Groceries  USD\n  Liabilities:Visa  USD\n',
    ],
)
def test_an_error_that_hides_entries_sends_an_entry_to_review_and_is_named(household, addition):
    line = household.read_text("utf-8").count("\n") + 1
    verdict = checked(household, addition)
    (finding,) = verdict.findings
    assert (verdict.decision, finding.code) == ("review", "ledger-incomplete")
    assert any(f"main.beancount:{at}:" in finding.message for at in range(line, line + 3))


@pytest.mark.parametrize(
    "addition",
    [
        "2026-03-10 balance Assets:Checking 1.00 USD\n",
        '2026-03-10 * "Odd"\n  Expenses:Rent  5.00 USD\n  Assets:Checking  -4.00 USD\n',
        'include "main.beancount"\n',
    ],
)
def test_any_other_error_blocks_nothing(household, addition):
    assert checked(household, addition).decision == "accept"
