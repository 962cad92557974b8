"""Reads a statement of any kind. Its content tells the kind, not its name."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from beanproof.notes import BankRow
from beanproof.records import Account, Books
from beanproof.statements.decoding import decode
from beanproof.statements.delimited import read_delimited
from beanproof.statements.ofx import is_ofx, read_ofx
from beanproof.statements.statement import (
    MOST_BYTES,
    MOST_ROWS,
    Form,
    Item,
    Statement,
    StatementError,
    TooManyRowsError,
)
from beanproof.statements.sums import with_usual_places
from beanproof.statements.table import read_table
from beanproof.statements.workbook import read_workbook

_MOST_CHARACTERS = 500
_CONTROLS = re.compile(r"\x1b\[[0-9;]{0,40}[A-Za-z]|[\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff]")
_OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b": "compressed",
    b"!Type:": "QIF",
    b"<html": "a web page",
    b"<!DOCTYPE": "a web page",
}


def read_statement(path: Path, account: str, books: Books, form: Form | None = None) -> Statement:
    """Return the rows of one account's statement, or raise an error with the cause and the cure."""
    if account not in books.accounts:
        near = get_close_matches(account[:200], books.accounts, 1)
        advice = f" Did you mean {near[0]}?" if near else ""
        raise StatementError(f"The ledger has no account {account[:200]!r}.{advice}")
    try:
        statement = _read(_content(path), books.accounts[account], books, form or Form())
        if len(statement.items) > MOST_ROWS:
            raise TooManyRowsError
    except StatementError as error:
        raise StatementError(f"{path} was not imported: {error}") from error
    return replace(statement, items=tuple(_tidy(item, books) for item in statement.items), name=path.name)


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise StatementError(f"it can't be read ({error.strerror}).") from error
    if len(content) > MOST_BYTES:
        raise StatementError(f"it is larger than {MOST_BYTES // 2**20} MiB. Split it.")
    if not content.strip():
        raise StatementError("it is empty.")
    for start, kind in _OTHER_KINDS.items():
        if content.lstrip().startswith(start):
            raise StatementError(f"it is {kind}. Download or save it as CSV, xlsx or OFX.")
    return content


def _read(content: bytes, account: Account, books: Books, form: Form) -> Statement:
    currency = _usual_currency(account, books)
    if content.startswith(b"PK\x03\x04"):
        return read_table(read_workbook(content, form.sheet), form, account, currency, books)
    text, encoding = decode(content, form.encoding)
    if is_ofx(text):
        statement = read_ofx(text, form, account.name, currency)
    else:
        statement = read_table(read_delimited(text), form, account, currency, books)
    if encoding.startswith("utf"):
        return statement
    return replace(statement, remarks=(*statement.remarks, f"Encoding: {encoding}."))


def _usual_currency(account: Account, books: Books) -> str:
    if len(account.currencies) == 1:
        return account.currencies[0]
    postings = (posting for entry in books.entries for posting in entry.postings)
    held = Counter(posting.currency for posting in postings if posting.account == account.name)
    return held.most_common(1)[0][0] if held else books.currency


def _tidy(item: Item, books: Books) -> Item:
    row = item.row
    if isinstance(row, BankRow):
        row = replace(row, amount=with_usual_places(row.amount, row.currency, books))
    text = unicodedata.normalize("NFC", _CONTROLS.sub(" ", item.text[: 2 * _MOST_CHARACTERS]))
    return replace(item, text=" ".join(text.split())[:_MOST_CHARACTERS], row=row)
