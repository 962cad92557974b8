"""Reads ISO 20022 statements: CAMT.053, and CAMT.052 and 054, which list their entries alike."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from beanproof.findings import Finding
from beanproof.notes import BankRow
from beanproof.statements.dates import readings
from beanproof.statements.formats.pages import Page, join_pages, joined
from beanproof.statements.numbers import read_number
from beanproof.statements.proof import Step
from beanproof.statements.statement import (
    DateOrder,
    Form,
    Item,
    Statement,
    StatementError,
    bad_row,
    no_money,
    pending,
)

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_WAYS = {"CRDT": 1, "DBIT": -1}
_NO_ID = {"", "NOTPROVIDED", "NONREF"}
_MOST_DETAILS = 20


def is_camt(text: str) -> bool:
    """Whether a text is a CAMT document."""
    return bool(re.search(r"<(?:\w+:)?BkToCstmr(?:Stmt|AcctRpt|DbtCdtNtfctn)\b", text[:8192]))


def read_camt(text: str, form: Form, account: str, currency: str) -> Statement:
    """Read the entries of one account. A batch is one row, as it is on the bank's balance."""
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(text.lstrip())
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise StatementError(f"it is damaged XML ({str(error)[:100]}). Download it again.") from error
    entries, balances = _lines(text, "Ntry"), _lines(text, "Bal")
    pages = []
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    for part in (element for element in root.iter() if element.tag in {"Stmt", "Rpt", "Ntfctn"}):
        usual = form.currency or _text(part, "Acct/Ccy") or currency
        page = Page(_text(part, "Acct/Id/IBAN") or _text(part, "Acct/Id/Othr/Id"))
        page.items = [_item(entry, next(entries, 1), account, form, usual) for entry in part.findall("Ntry")]
        for balance in part.findall("Bal"):
            line, kind = next(balances, 1), _text(balance, "Tp/CdOrPrtry/Cd")
            if (day := _day(balance, "Dt")) and (amount := _amount(balance)) is not None:
                step = Step(line, day, Decimal(), amount, _currency(balance, form, usual))
                page.opening = (
                    step if kind == "OPBD" or (kind == "PRCD" and not page.opening) else page.opening
                )
                page.closing = step if kind == "CLBD" else page.closing
        pages.append(page)
    return join_pages(pages, form, "CAMT", currency)


def _lines(text: str, tag: str) -> Iterator[int]:
    line, counted = 1, 0
    for found in re.finditer(rf"<(?:\w{{1,20}}:)?{tag}[\s>]", text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        yield line


def _text(element: "Element", path: str) -> str:
    return (element.findtext(path) or "").strip()


def _day(element: "Element", path: str) -> datetime.date | None:
    return readings((_text(element, f"{path}/*") or _text(element, path))[:10]).get(DateOrder.YMD)


def _amount(element: "Element") -> Decimal | None:
    number, way = read_number(_text(element, "Amt")), _WAYS.get(_text(element, "CdtDbtInd"))
    return None if number is None or way is None else way * abs(number)


def _currency(element: "Element", form: Form, usual: str) -> str:
    amount = element.find("Amt")
    return form.currency or (usual if amount is None else amount.get("Ccy", usual))


def _item(entry: "Element", line: int, account: str, form: Form, usual: str) -> Item:
    posted, amount = _day(entry, "BookgDt"), _amount(entry)
    status = _text(entry, "Sts/*") or _text(entry, "Sts")
    row: BankRow | Finding
    if status in {"PDNG", "FUTR"}:
        row = pending(line)
    elif status == "INFO":
        row = no_money(line, "is for information only")
    elif not (day := posted or _day(entry, "ValDt")) or amount is None:
        row = bad_row(line, f"its {'Amt or CdtDbtInd' if day else 'BookgDt'} can't be read")
    else:
        row = BankRow(day, account, amount, _currency(entry, form, usual)) if amount else no_money(line)
    # A reversal keeps the parties of the payment that it takes back.
    is_paid = (_text(entry, "CdtDbtInd") == "DBIT") != (_text(entry, "RvslInd") in {"true", "1"})
    party, texts = "Cdtr" if is_paid else "Dbtr", []
    details = entry.findall("NtryDtls/TxDtls")
    for detail in details[:_MOST_DETAILS]:
        texts.append(_text(detail, f"RltdPties/Ultmt{party}//Nm") or _text(detail, f"RltdPties/{party}//Nm"))
        purposes = [found.text or "" for found in detail.findall("RmtInf/Ustrd")[:_MOST_DETAILS]]
        texts += purposes or [_text(detail, "RmtInf/Strd/AddtlRmtInf"), _text(detail, "AddtlTxInf")]
    identity = _text(entry, "AcctSvcrRef") or (
        _text(details[0], "Refs/AcctSvcrRef") if len(details) == 1 else ""
    )
    made = _day(details[0], "RltdDts/AccptncDtTm") if len(details) == 1 else None
    text = joined(*texts, _text(entry, "AddtlNtryInf"))
    return Item(line, text, row, id="" if identity in _NO_ID else identity, made=made, posted=posted)
