"""A batch: JSON Lines of notes or entries, each answered in turn."""

import datetime
import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Code, Finding
from beanproof.inputs import numbered_lines, parse_date, parse_object
from beanproof.notes import BankRow, Note

MOST_ROWS = 100_000

_BANK_FIELDS = "date", "account", "currency", "amount"
_AMOUNT = re.compile(r"[+-]?[0-9]{1,20}(\.[0-9]{1,18})?")


class Row(NamedTuple):
    """A line of a batch: a note, or the reason why it is none."""

    id: str | int
    note: Note | Finding
    entry: str = ""
    """The Beancount text to be checked, in a batch of entries."""

    def answer(self, decide: Callable[[Note], Verdict]) -> Verdict:
        """Return the verdict on the note, or the refusal of a line that holds none."""
        if isinstance(self.note, Finding):
            return Verdict(Note("", datetime.date.today()), Draft(), findings=(self.note,))
        return decide(self.note)


def summary(tally: Counter[Decision]) -> str:
    """Say how many rows got each decision."""
    return (
        f"Rows: {tally.total():,} ({', '.join(f'{tally[decision]:,} {decision}' for decision in Decision)})."
    )


def read_rows(
    source: Path, today: datetime.date, with_entries: bool = False, encoding: str = ""
) -> list[Row]:
    """Return a row for each line that is not blank."""
    lines = list(islice(numbered_lines(source, encoding), MOST_ROWS + 1))
    if len(lines) > MOST_ROWS:
        raise BeanproofError(f"The batch has more than {MOST_ROWS:,} rows. Split it.")
    return [_row(number, line, today, with_entries) for number, line in lines]


def _row(number: int, line: str, today: datetime.date, with_entry: bool) -> Row:
    name: str | int = str(number)
    try:
        fields = parse_object(line)
        if (given := fields.get("id")) is not None:
            name = given if type(given) is int else str(given)
        if re.search(r"[\ud800-\udfff]", line):
            raise ValueError("it is not UTF-8 text; save the batch as UTF-8, or pass --encoding")
        if not with_entry:
            return Row(name, _note(fields, today))
        if not isinstance(entry := fields.get("entry"), str):
            raise ValueError('it has no "entry" with Beancount text')
        return Row(name, _note({**fields, "text": _text(fields, "text")}, today), entry)
    except ValueError as error:
        return Row(name, Code.BAD_ROW.finding(f"Line {number} of the batch can't be used: {error}."))


def _note(fields: dict[str, object], today: datetime.date) -> Note:
    given = {name: _text(fields, name) for name in ("text", "today", *_BANK_FIELDS)}
    today = parse_date(given["today"]) if given["today"] else today
    missing = [name for name in _BANK_FIELDS if not given[name]]
    if len(missing) == len(_BANK_FIELDS):
        if fields.get("text") is None:
            raise ValueError('it has no "text"')
        return Note(given["text"], today)
    if missing:
        raise ValueError(
            f"a bank row needs date, account, currency and amount; it lacks {', '.join(missing)}"
        )
    if not _AMOUNT.fullmatch(given["amount"]):
        raise ValueError(f"the amount {given['amount'][:40]!r} is not of the form -1234.56")
    row = BankRow(parse_date(given["date"]), given["account"], Decimal(given["amount"]), given["currency"])
    return Note(given["text"], today, row)


def _text(fields: dict[str, object], name: str) -> str:
    value = fields.get(name)
    if value is None:
        return ""
    if isinstance(value, str) or type(value) is int:
        return str(value).strip()
    raise ValueError(f'"{name}" is not a string')
