"""Notes whose answers are known from a user's files of cases."""

import datetime
from collections.abc import Callable, Iterable
from pathlib import Path

from beanproof.agent.calibration.replay import Known
from beanproof.agent.cases import CASES, LEDGER, CaseLine, read_case_lines
from beanproof.agent.pipeline import Pipeline
from beanproof.history.identity import substance
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow, Note
from beanproof.records import Entry, Posting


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


def _read(
    source: Path, ledger: Ledger, today: datetime.date, encoder: Callable[[], Encoder]
) -> Iterable[Known]:
    """Read a file of cases over `ledger`, or a folder's over its own ledger."""
    if source.expanduser().is_dir():
        source, ledger = source / CASES, Ledger.open(source.expanduser() / LEDGER)
    pipeline = Pipeline(ledger, encoder=encoder)

    def known(line: CaseLine, _: int) -> Known:
        currency, day, row = line.currency or ledger.books.currency, line.today or today, None
        if line.account and line.amount is not None:
            row = BankRow(line.date or day, line.account, line.amount, currency)
        postings = tuple(Posting(account, amount, currency) for account, amount in line.postings or ())
        return Known(
            Note(line.text, day, row), pipeline, substance([Entry(day, "", "", postings)]), line.date
        )

    return read_case_lines(source, ledger.books, known)
