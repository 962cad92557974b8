"""A company's notes, on a chart that has a current and a non-current form of its accounts."""

import pytest

from beanproof.agent.pipeline import Pipeline
from beanproof.ledger.ledger import Ledger

CASH, PLANT = "Assets:Current:Cash", "Assets:NonCurrent:PropertyPlantAndEquipment"
SHORT, LONG = "Liabilities:Current:FinancialLiabilities", "Liabilities:NonCurrent:FinancialLiabilities"
ACCOUNTS = [
    *(CASH, PLANT, SHORT, LONG),
    "Liabilities:Current:ContractLiabilities",
    "Equity:RetainedEarnings",
    "Income:Revenue",
    "Expenses:LossOnDisposals",
    "Expenses:Interest",
]


@pytest.fixture(scope="module")
def firm(books_of):
    return books_of("".join(f"2024-01-01 open {account} EUR\n" for account in ACCOUNTS))


@pytest.mark.parametrize(("length", "account"), [("4 months", SHORT), ("9 years", LONG)])
def test_the_length_of_a_loan_leaves_no_doubt_about_its_term(firm, length, account):
    verdict = firm.ask(f"The company borrows 700 EUR from a bank for {length}.")
    assert {posting.account for posting in verdict.transactions[0].postings} == {CASH, account}
    assert not any("FinancialLiabilities" in finding.message for finding in verdict.findings)


def test_a_loan_of_no_stated_length_keeps_both_terms_on_offer(firm):
    reader = Pipeline(Ledger.open(firm.path)).reader
    offered = reader.read(firm.note("The company borrows 700 EUR from a bank.")).proposals
    assert {posting.account for each in offered for posting in each.entry.postings} >= {SHORT, LONG}


@pytest.mark.parametrize(
    "note",
    [
        "A client pays 500 EUR in advance for work that we will carry out in six months.",
        "An old press with a carrying amount of 800 EUR is sold for only 300 EUR, paid at once.",
    ],
)
def test_an_advance_is_no_unpaid_bill_and_a_disposal_no_purchase(firm, note):
    assert CASH in {posting.account for posting in firm.ask(note).transactions[0].postings}
    assert not {"not-a-transaction", "wrong-direction"} & set(firm.codes(note))


def test_credit_terms_are_no_division(firm):
    reader, note = Pipeline(Ledger.open(firm.path)).reader, firm.note("Sold goods for 900, terms 3/15, n/45")
    assert "3/15" in reader.understand(note.text, note.today).plain
