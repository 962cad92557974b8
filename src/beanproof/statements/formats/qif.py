"""Turns QIF into a table. The format fixes neither the order of a date nor the decimal mark."""

import re

from beanproof.statements.statement import MOST_ROWS, Line, StatementError, TooManyRowsError, choose_part

_HEADER = Line(0, ("Date", "Amount", "Payee", "Memo", "Category"), is_cut=False)
_REGISTERS = {"bank", "cash", "ccard", "oth a", "oth l"}
_LISTS = {"account", "cat", "class", "tag", "memorized", "security", "prices", "budget", "template"}


def is_qif(text: str) -> bool:
    """Whether a text is QIF."""
    return bool(re.match(r"(?i)\s*(?:!(?:type:|account\b|option:)|D[ \d].*\n(?:[A-Z$].*\n)+\^)", text[:4096]))


def read_qif(text: str, wanted: str) -> list[Line]:
    """Return a header and the transactions of the only account, or of the `wanted` one."""
    accounts: dict[str, list[Line]] = {}
    trades: dict[str, int] = {}
    section, name, first, count = "", "", 0, 0
    fields: dict[str, str] = {}
    for number, line in enumerate([*map(str.strip, text.split("\n")), "^"], 1):
        if header := re.fullmatch(r"(?i)!(?:type: ?(.*)|(account))", line):
            section = (header[1] or header[2] or "").lower()
        elif line.startswith("^") and fields:
            if section == "account":
                name = fields.get("N", "")
            elif section == "invst":
                trades.setdefault(name, first)
            elif section not in _LISTS:
                accounts.setdefault(name, []).append(_line(fields, first))
                if (count := count + 1) > MOST_ROWS:
                    raise TooManyRowsError
            fields = {}
        elif line and line[0] not in "!^":
            if line[0] in "DT" and line[0] in fields and section in _REGISTERS:
                raise StatementError(
                    f"line {number} begins a transaction, but no ^ has ended the one before."
                )
            first = first if fields else number
            fields.setdefault(line[0], line[1:].strip())
    samples = dict.fromkeys(trades, "securities") | {name: str(rows[0]) for name, rows in accounts.items()}
    if (name := choose_part(samples, wanted, "accounts")) in trades:
        raise StatementError(f"line {trades[name]} is a securities trade, which can't be imported.")
    return [_HEADER, *accounts.get(name, [])]


def _line(fields: dict[str, str], number: int) -> Line:
    # Quicken writes 2 January 2005 as 1/ 2' 5.
    day = re.sub(r"' ?(\d\d?)$", lambda year: f"/20{year[1]:0>2}", fields.get("D", "")).replace("/ ", "/")
    memo = fields.get("M", "") or (f"Check {fields['N']}" if fields.get("N", "").isdigit() else "")
    cells = day, fields.get("T") or fields.get("U", ""), fields.get("P", ""), memo, fields.get("L", "")
    return Line(number, cells, is_cut=False)
