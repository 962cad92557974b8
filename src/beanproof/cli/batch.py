"""Input from files and pipes: one note, or JSON Lines of them."""

import datetime
import io
import json
import re
import sys
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from beanproof.cli.options import parse_date
from beanproof.errors import BeanproofError
from beanproof.findings import Code, Finding
from beanproof.notes import BankRow, Note

MOST_BYTES = 32 * 2**20
MOST_ROWS = 100_000

_BANK_FIELDS = "date", "account", "currency", "amount"
_AMOUNT = re.compile(r"[+-]?[0-9]{1,20}(\.[0-9]{1,18})?")


class Row(NamedTuple):
    """A line of a batch: a note, or the reason why it is none."""

    id: str | int
    note: Note | Finding
    entry: str = ""
    """The Beancount text to be checked, in a batch of entries."""


def read_text(source: Path) -> str:
    """Read a file, or standard input for `-`. Bytes that can't be decoded spoil only their own line."""
    name = "Standard input" if str(source) == "-" else str(source)
    try:
        if str(source) != "-":
            with source.expanduser().open("rb") as file:
                content = file.read(MOST_BYTES + 1)
        else:
            content = sys.stdin.buffer.read(MOST_BYTES + 1) if sys.stdin else b""
    except OSError as error:
        raise BeanproofError(f"{name} can't be read: {error.strerror}.") from error
    if len(content) > MOST_BYTES:
        raise BeanproofError(f"{name} is larger than {MOST_BYTES // 2**20} MiB. Split it.")
    encoding = json.detect_encoding(content)
    try:
        return content.decode(encoding, "surrogateescape")
    except UnicodeDecodeError as error:
        raise BeanproofError(f"{name} is damaged {encoding.upper()} text. Save it as UTF-8.") from error


def read_rows(source: Path, today: datetime.date, with_entries: bool = False) -> list[Row]:
    """Return a row for each line that is not blank."""
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    pieces = enumerate(io.StringIO(read_text(source), newline=None), 1)
    filled = ((number, line) for number, piece in pieces if (line := piece.strip("\ufeff\x1a \t\n")))
    lines = list(islice(filled, MOST_ROWS + 1))
    if len(lines) > MOST_ROWS:
        raise BeanproofError(f"The batch has more than {MOST_ROWS:,} rows. Split it.")
    return [_row(number, line, today, with_entries) for number, line in lines]


def _row(number: int, line: str, today: datetime.date, with_entry: bool) -> Row:
    name: str | int = str(number)
    try:
        fields = _fields(line)
        if (given := fields.get("id")) is not None:
            name = given if type(given) is int else str(given)
        if re.search(r"[\ud800-\udfff]", line):
            raise ValueError("it is not UTF-8 text; save the batch as UTF-8")
        if not with_entry:
            return Row(name, _note(fields, today))
        if not isinstance(entry := fields.get("entry"), str):
            raise ValueError('it has no "entry" with Beancount text')
        return Row(name, _note({**fields, "text": _text(fields, "text")}, today), entry)
    except ValueError as error:
        return Row(name, Code.BAD_ROW.finding(f"Line {number} of the batch can't be used: {error}."))


def _fields(line: str) -> dict[str, object]:
    if "\0" in line:
        raise ValueError("it holds NUL bytes, as when UTF-16 is appended to UTF-8; save the batch as UTF-8")
    try:
        fields = json.loads(line, parse_float=str)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        ) from error
    except (ValueError, RecursionError) as error:
        raise ValueError("it holds too long a number, or is nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError('a row is one JSON object on one line, such as {"id": "1", "text": "..."}')
    return fields


def _note(fields: dict[str, object], today: datetime.date) -> Note:
    given = {name: _text(fields, name) for name in ("text", "today", *_BANK_FIELDS)}
    if given["today"]:
        today = parse_date(given["today"])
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
