"""Options and exit statuses that the verbs share."""

import datetime
import re
from pathlib import Path
from typing import Annotated

import typer

from beanproof.errors import BeanproofError

FAILED = 2
STATUS = {"accept": 0, "reject": 1, "review": 3}


def parse_date(text: str) -> datetime.date:
    """Read a date that puts the year first, as no other order is free of doubt."""
    if match := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text.strip()):
        try:
            return datetime.date(*map(int, match.groups()))
        except ValueError:
            pass
    raise ValueError(f"{text[:40]!r} is no date of the form 2026-03-17")


def _today(text: str) -> datetime.date:
    try:
        return parse_date(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error


def required(ledger: Path | None) -> Path:
    """Return the ledger's path, or say how to give one."""
    if ledger is None:
        raise BeanproofError("No ledger is named. Pass -f LEDGER, or set BEANCOUNT_FILE.")
    return ledger.expanduser()


LedgerFile = Annotated[
    Path | None,
    typer.Option(
        "--file",
        "-f",
        envvar="BEANCOUNT_FILE",
        metavar="LEDGER",
        readable=False,
        help="The ledger's main file.",
    ),
]
Today = Annotated[
    datetime.date | None,
    typer.Option(parser=_today, metavar="DATE", help='The day that "today" means, as 2026-03-17.'),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")]
