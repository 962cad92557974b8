"""Reads OFX and QFX. Version 1 is SGML with optional end tags and version 2 is XML; one scan reads both."""

import datetime
import html
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from beanproof.findings import Finding
from beanproof.notes import BankRow
from beanproof.statements.dates import readings
from beanproof.statements.formats.pages import Page, joined, pages_of_one_account
from beanproof.statements.numbers import read_number
from beanproof.statements.proof import Step, end_balances, follow
from beanproof.statements.signs import ask_for_sign
from beanproof.statements.statement import (
    MOST_ROWS,
    Balance,
    Charges,
    DateOrder,
    DecimalMark,
    Form,
    Item,
    Statement,
    StatementError,
    TooManyRowsError,
    UnsettledError,
    bad_row,
    no_money,
    pending,
)
from beanproof.statements.summaries import BALANCES, label

# A bracket that begins none of these is a bank's unescaped text.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)"
    r"|<(?P<end>/?)(?P<tag>[A-Za-z][\w.]{0,40})(?:\s+xmlns[^<>]{0,200})?\s?/?>",
    re.DOTALL,
)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_CHARSET = re.compile(rb"\bCHARSET: ?(?:(?:WINDOWS-|CP)?(125[0-8])|(?:ISO-)?8859-(15|[1259]))\b")
_ROWS = {"STMTTRN", "STMTTRNP"}
_STATEMENTS = {"STMTRS", "CCSTMTRS", "INVSTMTRS"}
_SPENDING = {"DEBIT", "FEE", "SRVCHG", "CHECK", "DIRECTDEBIT", "REPEATPMT", "POS"}
_WAYS = dict.fromkeys((*_SPENDING, "CASH"), -1) | dict.fromkeys(("CREDIT", "DEP", "DIRECTDEP", "DIV"), 1)
_LONGEST_FIELD = 1000

Fields = dict[str, str]
"""The values of an aggregate by their tags. What the scan adds is in lower case."""


def is_ofx(text: str) -> bool:
    """Whether a text is OFX, whatever its file is called."""
    return bool(re.search(r"(?i)<OFX[\s>]", text[:65536]))


def declared_charsets(content: bytes) -> list[str]:
    """Return the code page that an OFX 1 header declares, if any, and UTF-8, which many send anyway."""
    if not (found := _CHARSET.search(content[:1024])):
        return []
    return [f"cp{found[1].decode()}" if found[1] else f"iso8859-{found[2].decode()}", "utf-8", "utf-8-sig"]


def read_ofx(text: str, form: Form, account: str, currency: str) -> Statement:
    """Read the transactions of the one account that the file has, or that `form.sheet` names."""
    found = _scan(text)
    numbers = [fields["owner"] for fields in found["rows"]]
    errors = [fields for fields in found["STATUS"] if fields.get("SEVERITY", "").upper() == "ERROR"]
    if errors and not (form.sheet and form.sheet in numbers):
        said = joined(errors[0].get("CODE"), errors[0].get("MESSAGE"))[:200]
        raise StatementError(f"the bank reports an error on line {errors[0]['line']}: {said!r}.")
    pages = [Page(fields["owner"], [Item(0, _text(fields), pending(0))]) for fields in found["rows"]]
    pages += [Page(fields["owner"]) for fields in found["LEDGERBAL"]]
    number = next((page.number for page in pages_of_one_account(pages, form)), None)
    rows = [fields for fields in found["rows"] if fields["owner"] == number]
    listed = [fields for fields in rows if not _balance_kind(fields)]
    signs, remark = _signs(listed, form)
    items = tuple(
        _item(fields, sign, form, account, currency) for fields, sign in zip(listed, signs, strict=True)
    )
    stated = ", ".join(fields["line"] for fields in rows if _balance_kind(fields))
    remarks = "Format: OFX.", remark, stated and f"No transaction, but a balance, on line {stated}."
    statement = Statement(items, tuple(filter(None, remarks)))
    if len(listed) < len(rows) and not form.ignore_balances:
        statement = _with_listed_balances(statement, rows, form, currency)
    for fields in found["LEDGERBAL"]:
        day, amount = _day(fields.get("DTASOF", "")), _amount(fields.get("BALAMT", ""), form)
        if (
            number in {None, fields["owner"]}
            and day
            and amount is not None
            and form.charges is not Charges.POSITIVE
        ):
            statement = replace(statement, closing=Balance(day, amount, _currency(fields, form, currency)))
    return statement


def _text(fields: Fields) -> str:
    text = joined(fields.get("NAME"), fields.get("EXTDNAME"), fields.get("MEMO"))
    number = fields.get("CHECKNUM", "").lstrip("0")
    is_check = fields.get("TRNTYPE", "").upper() == "CHECK" or not text
    return f"{text} Check {number}".strip() if is_check and number and number not in text else text


def _day(written: str) -> datetime.date | None:
    # The day is the bank's own; turning its time into another zone would move some rows by one.
    found = readings(written[:8]) if written[:8].isdigit() else readings(written)
    return found.get(DateOrder.YMD) or (next(iter(found.values())) if len(set(found.values())) == 1 else None)


def _amount(written: str, form: Form) -> Decimal | None:
    # OFX has no thousands separator, so a lone mark is the decimal one.
    return read_number(written, form.decimal or (DecimalMark.POINT if "." in written else DecimalMark.COMMA))


def _currency(fields: Fields, form: Form, usual: str) -> str:
    return form.currency or fields["currency"].upper() or usual


def _balance_kind(fields: Fields) -> str:
    """Return the kind of balance that a row states, if any. Some banks list balances as transactions."""
    kind, may_be_shop = label(fields.get("NAME") or fields.get("MEMO", ""))
    return kind if kind in BALANCES and not may_be_shop else ""


def _signs(rows: list[Fields], form: Form) -> tuple[list[int], str]:
    """Return what to multiply each amount by, and a remark. Some banks leave the sign to TRNTYPE."""
    kinds = [fields.get("TRNTYPE", "").upper() for fields in rows]
    amounts = [_amount(fields.get("TRNAMT", ""), form) or Decimal() for fields in rows]
    spent = [at for at, kind in enumerate(kinds) if kind in _SPENDING and amounts[at]]
    if spent and all(amounts[at] > 0 for at in spent):
        if (
            min(amounts) >= 0
            and any(kinds[at] != "POS" for at in spent)
            and form.charges is not Charges.NEGATIVE
        ):
            rest = -1 if form.charges else 0
            return [_WAYS.get(kind, rest) for kind in kinds], "Signs: from TRNTYPE, as no amount has one."
        # One refund may well have the type of its purchase.
        is_refund = len(spent) == 1 and any(
            a < 0 and kind not in _WAYS for a, kind in zip(amounts, kinds, strict=True)
        )
        if not form.charges and not is_refund:
            error = ask_for_sign(int(rows[spent[0]]["line"]), _text(rows[spent[0]]), amounts[spent[0]])
            raise UnsettledError(replace(error.question, layout="OFX"))
    return [-1 if form.charges is Charges.POSITIVE else 1] * len(rows), ""


def _item(fields: Fields, sign: int, form: Form, account: str, currency: str) -> Item:
    line, day = int(fields["line"]), _day(fields.get("DTPOSTED", ""))
    made, amount = _day(fields.get("DTUSER", "")), _amount(fields.get("TRNAMT", ""), form)
    row: BankRow | Finding
    if fields["kind"] == "STMTTRNP" or fields.get("TRNTYPE", "").upper() == "HOLD":
        row = pending(line)
    elif not (dated := day or made) or amount is None:
        row = bad_row(line, f"its {'TRNAMT' if dated else 'DTPOSTED'} can't be read")
    elif not amount:
        row = no_money(line)
    elif not sign:
        row = bad_row(line, "nothing says whether it is money spent or received")
    else:
        row = BankRow(dated, account, sign * amount, _currency(fields, form, currency))
    corrects = fields.get("CORRECTFITID", "")
    deletes = bool(corrects) and fields.get("CORRECTACTION", "").upper() == "DELETE"
    return Item(line, _text(fields), row, (), fields.get("FITID", ""), corrects, deletes, made, day)


def _with_listed_balances(statement: Statement, rows: list[Fields], form: Form, currency: str) -> Statement:
    steps = [
        Step(item.line, row.date, row.amount, None, row.currency)
        for item in statement.items
        if isinstance(row := item.row, BankRow)
    ]
    ends: dict[str, list[Step]] = {"opening": [], "closing": [], "balance": steps}
    for fields in rows:
        day, amount = _day(fields.get("DTPOSTED", "")), _amount(fields.get("TRNAMT", ""), form)
        if (kind := _balance_kind(fields)) and day and amount is not None:
            ends[kind].append(
                Step(int(fields["line"]), day, Decimal(), amount, _currency(fields, form, currency))
            )
    proof = follow(sorted(steps, key=lambda step: step.line), ends["opening"][:1], ends["closing"][-1:])
    if statement.unread or not (proof.holds or proof.breaks):
        return statement
    proof.require()
    opening, closing = (
        end_balances(statement.items, proof.closing, currency) if proof.sign > 0 else (None, None)
    )
    remarks = *statement.remarks, "Balances: the rows add up to those that are listed among them."
    return replace(statement, remarks=remarks, opening=opening, closing=closing)


def _elements(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each tag with its line and the text that follows it. An end tag keeps its slash."""
    line, counted, at = 1, 0, 0
    tag, pieces = "", list[str]()
    for found in _MARKUP.finditer(text):
        pieces.append(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text[at : found.start()]))
        pieces.append(found["data"] or "")
        at = found.end()
        if found["tag"]:
            yield line, tag, " ".join("".join(pieces).split())[:_LONGEST_FIELD]
            line, counted = line + text.count("\n", counted, at), at
            tag, pieces = found["end"] + found["tag"].upper(), []
    yield line, tag, ""


def _scan(text: str) -> dict[str, list[Fields]]:
    """Return the `rows`, and the STATUS and LEDGERBAL aggregates."""
    found: dict[str, list[Fields]] = {"rows": [], "STATUS": [], "LEDGERBAL": []}
    outside: Fields = {}
    fields, is_complete = outside, False
    for line, tag, value in _elements(text):
        if tag in _STATEMENTS:
            fields = outside = {}
        elif tag in _ROWS or tag in found:
            if len(found["rows"]) == MOST_ROWS and tag in _ROWS:
                raise TooManyRowsError
            owner, currency = (outside.get(name, "") for name in ("ACCTID", "CURDEF"))
            fields = {"kind": tag, "line": str(line), "owner": owner, "currency": currency}
            found["rows" if tag in _ROWS else tag].append(fields)
        elif tag == "INVTRAN":
            raise StatementError(f"line {line} is a securities trade, which can't be imported.")
        elif tag in {f"/{fields.get('kind')}", "/BANKTRANLIST", "AVAILBAL", "/OFX"}:
            fields, is_complete = outside, is_complete or tag == "/OFX"
        elif tag == "/CURRENCY" and "CURSYM" in fields:
            # Unlike ORIGCURRENCY, this says that the amount was not converted.
            fields["currency"] = fields["CURSYM"]
        elif value and not tag.startswith("/"):
            earlier = fields.get(tag, "") if tag in {"NAME", "MEMO"} else ""
            fields[tag] = f"{earlier} {value}".strip()[:_LONGEST_FIELD]
    if not is_complete:
        raise StatementError("it ends before </OFX>, so rows may be missing. Download it again.")
    return found
