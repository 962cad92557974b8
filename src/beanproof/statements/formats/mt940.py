"""Reads SWIFT MT940 and MT942 statements through the `mt-940` library."""

import datetime
import logging
import re
from decimal import Decimal
from itertools import pairwise
from typing import Any

from beanproof.notes import BankRow
from beanproof.statements.formats.pages import Page, join_pages, joined
from beanproof.statements.proof import Step
from beanproof.statements.statement import (
    MOST_ROWS,
    Form,
    Item,
    Statement,
    StatementError,
    TooManyRowsError,
    no_money,
)

_TEXTS = "applicant_name", "recipient_name", "purpose", "additional_purpose", "transaction_details"
_SPARE_TEXTS = "posting_text", "extra_details", "customer_reference"
# The keywords of a structured :86: field, and of those the ones whose values a person reads.
_KEYWORD = re.compile(
    r"/(TRTP|IBAN|BIC|NAME|REMI|EREF|MARF|CSID|ORDP|BENM|CNTP|PURP|ULTC|ULTD|RTRN|ADDR|ID)/"
)
_READABLE = "NAME", "CNTP", "REMI"


def is_mt940(text: str) -> bool:
    """Whether a text has the fields of a SWIFT statement."""
    return all(re.search(rf"(?m)(?:^|\{{4:):{tag}:", text[:8192]) for tag in ("20", "(?:25|60[FM]|61)"))


def read_mt940(text: str, form: Form, account: str, currency: str) -> Statement:
    """Read the statements of one account."""
    if text.count(":61:") > MOST_ROWS:
        raise TooManyRowsError
    # The envelope of a SWIFT message holds no part of the statement.
    lines = [re.sub(r"^.*\{4:|^-\}.*|[\x01\x03]", "", line[:2000]) for line in text.split("\n")]
    starts = [at for at, line in enumerate(lines) if line.startswith(":20:")]
    pages = [
        _page(lines[start:stop], start + 1, account, form, currency)
        for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    for before, page in pairwise(pages):
        page.number = page.number or before.number
    if pages and pages[-1].opening and not pages[-1].closing and not form.ignore_balances:
        raise StatementError(
            "it ends before its closing balance (:62F:), so rows may be missing. Download it again."
        )
    return join_pages(pages, form, "MT940", currency)


def _page(lines: list[str], first: int, account: str, form: Form, currency: str) -> Page:
    import mt940

    def numbers(tag: str) -> list[int]:
        return [first + at for at, line in enumerate(lines) if re.match(rf":{tag}[FM]?:", line)]

    # The library logs each field that it refuses, which the error below says better.
    logging.getLogger("mt940").setLevel(logging.CRITICAL)
    parsed = mt940.models.Transactions(options=mt940.Options.all())
    try:
        parsed.parse("\n".join(lines))
    except Exception as error:  # It raises whatever its patterns, dates and numbers do.
        cause = str(error.args[0] if error.args else error)[:120]
        raise StatementError(f"the statement that begins on line {first} is damaged: {cause!r}.") from error
    rows = [each.data for each in parsed.transactions if "amount" in each.data]
    if len(rows) != len(numbers("61")):
        raise StatementError(
            f"the statement that begins on line {first} has a :61: field that can't be read."
        )
    usual = form.currency or parsed.currency or currency
    page = Page(str(parsed.data.get("account_identification") or ""))
    page.items = [_item(row, line, account, usual) for row, line in zip(rows, numbers("61"), strict=True)]
    for end, tag in (("opening", "60"), ("closing", "62")):
        found = (parsed.data.get(f"{kind}{end}_balance") for kind in ("final_", "intermediate_", ""))
        if balance := next(filter(None, found), None):
            line = next(iter(numbers(tag)), first)
            setattr(page, end, Step(line, _plain(balance.date), Decimal(), balance.amount.amount, usual))
    return page


def _plain(day: datetime.date) -> datetime.date:
    return datetime.date(day.year, day.month, day.day)


def _item(fields: dict[str, Any], line: int, account: str, currency: str) -> Item:
    posted = _plain(fields["entry_date"]) if fields.get("entry_date") else None
    amount = fields["amount"].amount
    row = BankRow(posted or _plain(fields["date"]), account, amount, currency) if amount else no_money(line)
    text = joined(*(_readable(fields.get(name) or "") for name in _TEXTS))
    identity = str(fields.get("bank_reference") or "").strip()
    return Item(
        line,
        text or joined(*map(fields.get, _SPARE_TEXTS)),
        row,
        id=identity if re.search(r"[1-9]", identity) else "",
        posted=posted,
    )


def _readable(details: str) -> str:
    pieces = _KEYWORD.split(details.replace("\n", ""))
    values = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    return joined(*(values.get(name, "").replace("/", " ") for name in _READABLE)) or details
