"""A user's own cases: JSON Lines of scenarios with their postings, over a ledger."""

import datetime
import json
from decimal import Decimal
from pathlib import Path
from typing import Any

from beanproof.bench.companies import company_from_text
from beanproof.bench.items import Key
from beanproof.bench.keyed.track import Case, Paper
from beanproof.bench.tables import read_text
from beanproof.errors import BeanproofError
from beanproof.ledger.holdings import balance_sheet
from beanproof.ledger.ledger import Ledger
from beanproof.records import Books

_CASES = "cases.jsonl"
_LEDGER = "ledger.beancount"
_MOST_DIGITS = 20


def read_cases(path: Path, ledger_file: Path | None = None) -> Paper:
    """Read a cases file, or a folder's `cases.jsonl`, by default over the `ledger.beancount` beside it.

    A key that no entry could match is refused here, since it would count against the model.
    """
    path = path / _CASES if path.is_dir() else path
    lines = read_text(path).split("\n")
    ledger_file = ledger_file or path.with_name(_LEDGER)
    if not ledger_file.is_file():
        raise BeanproofError(f"The cases in {path} need their ledger, and there is no {ledger_file}.")
    ledger = Ledger.open(ledger_file)
    cases: dict[str, Case] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            case = _case(json.loads(line, parse_float=Decimal), number, ledger.books)
            if cases.setdefault(case.id, case) is not case:
                raise ValueError(f"the id {case.id!r} is used twice")
        except json.JSONDecodeError as error:
            raise BeanproofError(f"{path}, line {number}, is not JSON: {error.msg}.") from error
        except (ValueError, RecursionError) as error:
            raise BeanproofError(f"{path}, line {number}: {error}.") from error
    if not cases:
        raise BeanproofError(f"{path} has no cases.")
    title = path.resolve().parent.name if path.name == _CASES else path.stem
    # Without the history, no balance assertion can refuse a right answer.
    sheet = balance_sheet(ledger, max(case.today for case in cases.values()))
    company = company_from_text(f"{title}-cases", sheet)
    for case in cases.values():
        for account, _ in case.key.postings or ():
            if account not in company.ledger.books.accounts:
                raise BeanproofError(
                    f"{path}: case {case.id} uses {account}, which closes before {company.date}."
                )
    return Paper(company, tuple(cases.values()))


def _case(row: Any, line: int, books: Books) -> Case:
    if not isinstance(row, dict) or "postings" not in row:
        raise ValueError("a case is an object with `text` and `postings`, which is null if no entry is right")
    text, currency, tags = row.get("text"), row.get("currency") or books.currency, row.get("tags") or []
    if not isinstance(text, str) or not text.strip():
        raise ValueError("`text` must be a string that is not empty")
    if not isinstance(tags, list) or not all(isinstance(word, str) for word in [currency, *tags]):
        raise ValueError("`currency` must be a string, and `tags` a list of strings")
    today = _day(row.get("today") or row.get("date"), books)
    postings = None if row["postings"] is None else _postings(row["postings"], today, books)
    return Case(_sound(str(row.get("id", line))), _sound(text), Key(postings, currency, tuple(tags)), today)


def _day(written: object, books: Books) -> datetime.date:
    """The ledger's last day stands in for a missing one, so that a run is the same on any day."""
    if written is None:
        days = [account.opened for account in books.accounts.values()] + [
            entry.date for entry in books.entries
        ]
        if not days:
            raise ValueError("its ledger has no accounts")
        return max(days)
    try:
        return datetime.date.fromisoformat(str(written))
    except ValueError:
        raise ValueError(f"{written!r} is no date of the form 2026-03-18") from None


def _postings(rows: Any, day: datetime.date, books: Books) -> tuple[tuple[str, Decimal], ...]:
    if not isinstance(rows, list) or not all(isinstance(row, list) and len(row) == 2 for row in rows):
        raise ValueError("`postings` must be a list of [account, amount], or null")
    postings = tuple((str(account), _amount(amount)) for account, amount in rows)
    for name, _ in postings:
        if name not in books.accounts or not books.accounts[name].is_open(day):
            raise ValueError(f"the ledger has no account {name!r} that is open on {day}")
    if not any(amount for _, amount in postings):
        raise ValueError("`postings` moves nothing; write null if no entry is right")
    if total := sum(amount for _, amount in postings):
        raise ValueError(f"its postings add up to {total}, not to zero")
    return postings


def _amount(written: object) -> Decimal:
    try:
        amount = Decimal(str(written))
    except ArithmeticError:
        amount = Decimal("NaN")
    if not amount.is_finite() or abs(amount.adjusted()) > _MOST_DIGITS:
        raise ValueError(f"{written!r} is no amount")
    return amount


def _sound(text: str) -> str:
    """JSON can spell half of a surrogate pair, which can't be sent or stored as UTF-8."""
    return text.encode(errors="replace").decode()
