"""A user's own cases: JSON Lines of scenarios with their postings, over a ledger."""

import datetime
from pathlib import Path

from beanproof.agent.cases import CASES, LEDGER, CaseLine, read_case_lines
from beanproof.bench.companies import company_from_text
from beanproof.bench.items import Key
from beanproof.bench.keyed.track import Case, CaseSet
from beanproof.errors import BeanproofError
from beanproof.ledger.holdings import balance_sheet
from beanproof.ledger.ledger import Ledger
from beanproof.records import Books


def read_cases(path: Path, ledger_file: Path | None = None) -> CaseSet:
    """Read a cases file, or a folder's `cases.jsonl`, by default over the `ledger.beancount` beside it.

    A key that no entry could match is refused here, since it would count against the model.
    """
    path = path / CASES if path.is_dir() else path
    ledger_file = ledger_file or path.with_name(LEDGER)
    if not ledger_file.is_file():
        raise BeanproofError(f"The cases in {path} need their ledger, and there is no {ledger_file}.")
    ledger = Ledger.open(ledger_file)
    cases: dict[str, Case] = {}

    def add(line: CaseLine, number: int) -> Case:
        case = _case(line, number, ledger.books)
        if cases.setdefault(case.id, case) is not case:
            raise ValueError(f"the id {case.id!r} is used twice")
        return case

    today = max(case.today for case in read_case_lines(path, ledger.books, add))
    title = path.resolve().parent.name if path.name == CASES else path.stem
    # Without the history, no balance assertion can refuse a right answer.
    company = company_from_text(f"{title}-cases", balance_sheet(ledger, today))
    for case in cases.values():
        for account, _ in case.key.postings or ():
            if account not in company.ledger.books.accounts:
                raise BeanproofError(
                    f"{path}: case {case.id} uses {account}, which closes before {company.date}."
                )
    return CaseSet(company, tuple(cases.values()))


def _case(line: CaseLine, number: int, books: Books) -> Case:
    today, postings = line.today or line.date or _last_day(books), line.postings
    if not line.text.strip():
        raise ValueError("`text` is empty")
    for name, _ in postings or ():
        if not books.accounts[name].is_open(today):
            raise ValueError(f"the ledger has no account {name!r} that is open on {today}")
    if postings is not None and not any(amount for _, amount in postings):
        raise ValueError("`postings` moves nothing; write null if no entry is right")
    if total := sum(amount for _, amount in postings or ()):
        raise ValueError(f"its postings add up to {total}, not to zero")
    name = str(number if line.id is None else line.id).encode(errors="replace").decode()
    return Case(name, line.text, Key(postings, line.currency or books.currency, line.tags or ()), today)


def _last_day(books: Books) -> datetime.date:
    """It stands in for a case's missing day, so that a run is the same on any day."""
    if not books.accounts:
        raise ValueError("its ledger has no accounts")
    return max([account.opened for account in books.accounts.values()] + [one.date for one in books.entries])
