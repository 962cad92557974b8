"""Reads a statement of any kind. Its content tells the kind, not its name."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from beanproof.display import COLOUR_CODE
from beanproof.inputs import DecodingError, decode, encoding_of
from beanproof.notes import BankRow
from beanproof.records import Account, Books
from beanproof.statements.formats.camt import is_camt, read_camt
from beanproof.statements.formats.delimited import read_delimited
from beanproof.statements.formats.markup import is_markup, read_markup
from beanproof.statements.formats.mt940 import is_mt940, read_mt940
from beanproof.statements.formats.ofx import declared_charsets, is_ofx, read_ofx
from beanproof.statements.formats.qif import is_qif, read_qif
from beanproof.statements.formats.workbook import is_workbook, read_workbook
from beanproof.statements.remembered import Remembered
from beanproof.statements.statement import (
    MOST_BYTES,
    MOST_ROWS,
    Charges,
    Form,
    Item,
    Statement,
    StatementError,
    TooManyRowsError,
    Unit,
    UnsettledError,
)
from beanproof.statements.tables.table import read_table

_MOST_CHARACTERS = 500
_CONTROLS = re.compile(rf"{COLOUR_CODE.pattern}|[\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff]")
_OTHER_KINDS = {b"%PDF": "a PDF", b"\x1f\x8b": "compressed", b'{"': "JSON", b'[{"': "JSON"}


def read_statement(
    path: Path,
    account: str,
    books: Books,
    form: Form | None = None,
    remembered: Remembered | None = None,
    content: bytes | None = None,
) -> Statement:
    """Return the rows of one account's statement, or raise an error with the cause and the cure.

    Where the file leaves a question open and no answer is `remembered`, the error is an `UnsettledError`.
    The account must be in the books. With `content`, as of an upload, `path` is only the file's name.
    """
    try:
        content = _admitted(_content(path) if content is None else content)
        statement = _with_answers(content, books.accounts[account], books, form or Form(), remembered)
        if len(statement.items) > MOST_ROWS:
            raise TooManyRowsError
    except UnsettledError as error:
        raise UnsettledError(error.question, f"{path} was not imported: ") from error
    except (StatementError, DecodingError) as error:
        raise StatementError(f"{path} was not imported: {error}") from error
    return replace(statement, items=tuple(_tidy(item, books) for item in statement.items), name=path.name)


def _with_answers(
    content: bytes, account: Account, books: Books, form: Form, remembered: Remembered | None
) -> Statement:
    """Read a file, with a remembered answer for each question that it leaves open."""
    try:
        return _read(content, account, books, form)
    except UnsettledError as error:
        question = error.question
        choice = remembered.choice(account.name, question) if remembered else None
        if not remembered or not choice or question.answer(choice, form) == form:
            raise
    statement = _with_answers(content, account, books, question.answer(choice, form), remembered)
    remark = f"Read with {question.flag} {choice.value}, as you answered before ({remembered.path})."
    return replace(statement, remarks=(*statement.remarks, remark))


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise StatementError(f"it can't be read ({error.strerror}).") from error


def _admitted(content: bytes) -> bytes:
    if len(content) > MOST_BYTES:
        raise StatementError(f"it is larger than {MOST_BYTES // 2**20} MiB. Split it.")
    if not content.strip():
        raise StatementError("it is empty.")
    for start, kind in _OTHER_KINDS.items():
        if content.lstrip().startswith(start):
            raise StatementError(f"it is {kind}. Download or save it as CSV, OFX or CAMT.")
    return content


def _read(content: bytes, account: Account, books: Books, form: Form) -> Statement:
    currency = _usual_currency(account, books)
    if is_workbook(content):
        return read_table(read_workbook(content, form.sheet), form, account, currency, books)
    encoding = form.encoding or encoding_of(content, declared_charsets(content))
    text = decode(content, encoding)
    if is_ofx(text):
        statement = read_ofx(text, form, account.name, currency)
    elif is_camt(text):
        statement = read_camt(text, form, account.name, currency)
    elif is_mt940(text):
        statement = read_mt940(text, form, account.name, currency)
    elif is_qif(text):
        signed = replace(form, charges=form.charges or Charges.NEGATIVE, unit=form.unit or Unit.WHOLE)
        statement = read_table(read_qif(text, form.sheet), signed, account, currency, books)
    else:
        lines = read_markup(text) if is_markup(text) else read_delimited(text)
        statement = read_table(lines, form, account, currency, books)
    if content.isascii() or encoding.lower().startswith("utf"):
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
        row = replace(row, amount=books.with_usual_places(row.amount, row.currency))
    ids: dict[str, Any] = {name: _CONTROLS.sub("", getattr(item, name))[:255] for name in ("id", "corrects")}
    text = unicodedata.normalize("NFC", _CONTROLS.sub(" ", item.text[: 2 * _MOST_CHARACTERS]))
    return replace(item, text=" ".join(text.split())[:_MOST_CHARACTERS], row=row, **ids)
