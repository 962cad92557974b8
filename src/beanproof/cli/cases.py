"""Files of notes with their answers, for `calibrate`."""

import datetime
import json
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from beanproof.agent.calibration.replay import Known
from beanproof.agent.pipeline import Pipeline
from beanproof.cli.batch import read_text
from beanproof.cli.options import parse_date
from beanproof.errors import BeanproofError
from beanproof.history.identity import substance
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow, Note
from beanproof.records import Entry, Posting

_AMOUNT = re.compile(r"[+-]?[0-9]{1,20}(\.[0-9]{1,18})?")


def read_cases(
    sources: Iterable[Path], ledger: Ledger, today: datetime.date, encoder: Callable[[], Encoder]
) -> list[Known]:
    """Return the cases of all the files. A note that is asked twice is no more evidence than once."""
    cases: dict[tuple[Path, str, BankRow | None], Known] = {}
    for source in sources:
        for case in _read(source, ledger, today, encoder):
            cases.setdefault(
                (case.pipeline.ledger.path, " ".join(case.note.text.split()), case.note.row), case
            )
    return list(cases.values())


def _read(source: Path, ledger: Ledger, today: datetime.date, encoder: Callable[[], Encoder]) -> list[Known]:
    """Read a file of cases over `ledger`, or a folder's `cases.jsonl` over its own `ledger.beancount`.

    One bad line refuses the file, since a threshold from the rest would promise something else.
    """
    if source.expanduser().is_dir():
        source, ledger = source / "cases.jsonl", Ledger.open(source.expanduser() / "ledger.beancount")
    cases, pipeline = [], Pipeline(ledger, encoder=encoder)
    for number, line in enumerate(re.split(r"\r\n|\r|\n", read_text(source)), 1):
        try:
            if line.strip():
                cases.append(_case(json.loads(line, parse_float=str, parse_int=str), pipeline, today))
        except (ValueError, RecursionError) as error:
            cause = "it is not JSON" if isinstance(error, json.JSONDecodeError | RecursionError) else error
            raise BeanproofError(f"Line {number} of {source} can't be used: {cause}.") from error
    if not cases:
        raise BeanproofError(f"{source} has no cases.")
    return cases


def _case(fields: Any, pipeline: Pipeline, today: datetime.date) -> Known:
    if not isinstance(fields, dict) or not isinstance(fields.get("text"), str) or "postings" not in fields:
        raise ValueError('a case has a "text", and "postings" that are a list or null')
    ledger = pipeline.ledger
    currency = str(fields.get("currency") or ledger.books.currency)
    date = parse_date(str(fields["date"])) if fields.get("date") else None
    today = parse_date(str(fields["today"])) if fields.get("today") else today
    pairs = fields["postings"] or []
    if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise ValueError('each posting is a pair such as ["Assets:Cash", "-12.50"]')
    postings = tuple(_posting(account, amount, currency, ledger) for account, amount in pairs)
    row = None
    if fields.get("account"):
        bank = _posting(fields["account"], fields.get("amount"), currency, ledger)
        row = BankRow(date or today, bank.account, bank.number, currency)
    return Known(
        Note(fields["text"], today, row), pipeline, substance([Entry(today, "", "", postings)]), date
    )


def _posting(account: object, amount: object, currency: str, ledger: Ledger) -> Posting:
    if str(account) not in ledger.books.accounts:
        raise ValueError(f"{ledger.path.name} has no account {str(account)[:200]!r}")
    if not _AMOUNT.fullmatch(str(amount)):
        raise ValueError(f"the amount {str(amount)[:40]!r} is not of the form -1234.56")
    return Posting(str(account), Decimal(str(amount)), currency)
