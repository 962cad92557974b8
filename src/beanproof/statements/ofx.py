"""Reads OFX and QFX. Version 1 is SGML with optional end tags, so the lenient HTML parser reads both."""

import re
from html import escape
from html.parser import HTMLParser

from beanproof.findings import Code
from beanproof.notes import BankRow
from beanproof.statements.days import read_day
from beanproof.statements.statement import (
    MOST_ROWS,
    Charges,
    DateOrder,
    DecimalMark,
    Form,
    Item,
    Statement,
    StatementError,
    TooManyRowsError,
    bad_row,
)
from beanproof.statements.sums import read_sum

_CDATA = re.compile(r"<!\[CDATA\[(.{0,300}?)\]\]>")
_STRAY = re.compile(r"<(?!/?[A-Za-z][\w.]{0,40}(?: xmlns[^<>]{0,200})? ?/?>)")
# No character has so long a number, and Python refuses to read one of thousands of digits.
_NO_CHARACTER = re.compile(r"&(?=#[0-9]{10})")
_SPENDING = {"DEBIT", "POS", "FEE", "SRVCHG", "CHECK", "DIRECTDEBIT"}
_LONGEST_FIELD = 1000
"""More than a row keeps. Joining the pieces of a longer one would take quadratic time."""

Fields = dict[str, str]


def is_ofx(text: str) -> bool:
    """Whether a text is OFX, whatever its file is called."""
    return bool(re.search(r"(?i)<OFX[\s>]", text[:4096]))


def read_ofx(text: str, form: Form, account: str, currency: str) -> Statement:
    """Read the transactions of the one account that the file has, or that `form.sheet` names."""
    parser = _Parser()
    text = _CDATA.sub(lambda section: escape(section[1]), text)
    # A bracket that begins no plain tag is a bank's unescaped text, and the HTML parser would choke on it.
    parser.feed(_STRAY.sub("&lt;", _NO_CHARACTER.sub("&amp;", text)))
    if not parser.complete:
        raise StatementError("it ends before </OFX>, so rows may be missing. Download it again.")
    numbers = list(dict.fromkeys(fields["owner"] for fields in parser.rows))
    if form.sheet not in numbers if form.sheet else len(numbers) > 1:
        raise StatementError(f"it has the accounts {', '.join(map(repr, numbers))}. Pass one with --sheet.")
    rows = [fields for fields in parser.rows if form.sheet in {"", fields["owner"]}]
    spent = [fields for fields in rows if fields.get("trntype", "").upper() in _SPENDING]
    if not form.charges and spent and not any("-" in fields.get("trnamt", "") for fields in spent):
        raise StatementError(
            f"the debit on line {spent[0]['line']} is positive, which OFX uses for money received. "
            "Pass --charges positive or --charges negative for the sign of money spent."
        )
    return Statement(tuple(_item(fields, form, account, currency) for fields in rows), ("Format: OFX.",))


def _item(fields: Fields, form: Form, account: str, currency: str) -> Item:
    line, name, memo = int(fields["line"]), fields.get("name", ""), fields.get("memo", "")
    # A name is cut at 32 characters, and the memo often repeats it in full.
    text = memo if memo.startswith(name) else name if memo in name else f"{name} {memo}"
    if fields["kind"] == "stmttrnp":
        return Item(line, text, Code.PENDING.finding(f"Line {line} is still pending."))
    # The day is the bank's own; turning its time into another zone would move some rows by one.
    day = read_day(fields.get("dtposted", "")[:8], DateOrder.YMD)
    written = fields.get("trnamt", "")
    # OFX has no thousands separator, so a lone mark is the decimal one.
    mark = DecimalMark.POINT if "." in written else DecimalMark.COMMA
    if day is None or (amount := read_sum(written, form.decimal or mark)) is None:
        return Item(line, text, bad_row(line, f"its {'TRNAMT' if day else 'DTPOSTED'} can't be read"))
    amount = -amount if form.charges is Charges.POSITIVE else amount
    return Item(line, text, BankRow(day, account, amount, form.currency or fields["currency"] or currency))


class _Parser(HTMLParser):
    """Collects the fields of each transaction."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Fields] = []
        self.complete = False
        self._outside: Fields = {}
        self._fields = self._outside
        self._tag = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._tag = tag
        if tag in {"stmttrn", "stmttrnp"}:
            if len(self.rows) == MOST_ROWS:
                raise TooManyRowsError
            owner, currency = (self._outside.get(name, "") for name in ("acctid", "curdef"))
            self._fields = {"kind": tag, "line": str(self.getpos()[0]), "owner": owner, "currency": currency}
            self.rows.append(self._fields)
        elif tag == "invtran":
            raise StatementError(f"line {self.getpos()[0]} is a securities trade, which can't be imported.")

    def handle_endtag(self, tag: str) -> None:
        self._tag = ""
        self.complete |= tag == "ofx"
        if tag in {"stmttrn", "stmttrnp", "banktranlist"}:
            self._fields = self._outside
        elif tag == "currency" and "cursym" in self._fields:
            # Unlike ORIGCURRENCY, this says that the amount was not converted.
            self._fields["currency"] = self._fields["cursym"]

    def handle_data(self, data: str) -> None:
        if (value := " ".join(data.split())) and self._tag not in {"", "kind", "line", "owner", "currency"}:
            earlier = self._fields.get(self._tag, "") if self._tag in {"name", "memo"} else ""
            self._fields[self._tag] = f"{earlier} {value}".strip()[:_LONGEST_FIELD]
