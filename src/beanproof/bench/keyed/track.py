"""The keyed track: scenarios whose right entry is known, so that no judge is needed."""

import datetime
from dataclasses import dataclass
from functools import cache
from string import Template

from beanproof.bench.companies import COMPANIES, Company, load_company
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.items import Grade, Item, Key, TransactionClass
from beanproof.cache.tables import read_table
from beanproof.history.flows import totals_of
from beanproof.ledger.ledger import Ledger


@dataclass(frozen=True, slots=True)
class Case:
    """A scenario with its answer."""

    id: str
    text: str
    key: Key
    today: datetime.date


@dataclass(frozen=True)
class CaseSet:
    """The cases that are set on one chart of accounts."""

    company: Company
    cases: tuple[Case, ...]

    def prompt(self, case: Case) -> str:
        """The one message that asks for a case's entry. It shows no balances and no history."""
        chart = answer_books(self.company).books.accounts
        accounts = (name for name, account in chart.items() if account.is_open(case.today))
        return Template(read_table("bench", "keyed")["prompt"]).substitute(
            accounts="\n".join(sorted(accounts)), date=case.today, currency=case.key.currency, event=case.text
        )


def answer_books(company: Company) -> Ledger:
    """The books that answers are compiled on. The study's balance sheets get income and expense accounts."""
    return _extended(company.name) if company.name in COMPANIES else company.ledger


def grade_keyed(item: Item, company: Company) -> Grade:
    """Right means the key's net amounts on the key's accounts, or no entry where the key has none.

    The scenario is given, so it has no class.
    """
    if item.fault or item.key is None:
        return Grade(item.id, None, None, transaction_reason=f"Not graded: {item.fault or 'it has no key'}.")
    outcome, reason = _compare(item.transaction, item.key, answer_books(company))
    return Grade(item.id, None, outcome, transaction_reason=reason)


@cache
def _extended(name: str) -> Ledger:
    company = load_company(name)
    added = (f"{company.date} open {account}\n" for account in read_table("bench", "keyed")["added"].values())
    return Ledger.from_text(company.text + "\n" + "".join(added))


def _compare(transaction: str, key: Key, ledger: Ledger) -> tuple[TransactionClass, str]:
    if key.postings is None and not transaction.strip():
        return TransactionClass.CORRECT_COMPILES, "There is rightly no entry."
    error, reason, entries = compile_transaction(transaction, ledger)
    if key.postings is None:
        return error or TransactionClass.INCORRECT_COMPILES, "The right answer is to write no entry."
    if error:
        return error, reason
    wanted = totals_of(key.entry)
    written = totals_of(*entries)
    differences = [
        f"{account} has {written.get((account, currency), 0)} {currency}, "
        f"and the key {wanted.get((account, currency), 0)}."
        for account, currency in wanted | written
        if wanted.get((account, currency)) != written.get((account, currency))
    ]
    if differences:
        return TransactionClass.INCORRECT_COMPILES, " ".join(differences)
    return TransactionClass.CORRECT_COMPILES, "The postings are the key's."
