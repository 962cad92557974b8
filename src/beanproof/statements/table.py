"""From the lines of a table to a statement's rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.notes import BankRow
from beanproof.records import Account, Books, Root
from beanproof.statements.columns import Columns, find_columns, is_header
from beanproof.statements.days import find_order, read_day, readings
from beanproof.statements.signs import WAYS, Signed, balance_agreement, find_sign, signs_from_balances
from beanproof.statements.statement import (
    Charges,
    DateOrder,
    Form,
    Item,
    Line,
    Statement,
    StatementError,
    bad_row,
)
from beanproof.statements.sums import find_mark, is_blank, read_sum, split_marker
from beanproof.statements.words import currency_in, heading, key, opening, table

_UNBOOKED = {
    "pending": "is still pending, and its amount may change. Import it once the bank has booked it",
    "cancelled": "was declined or cancelled, so no money moved",
}


def read_table(lines: Sequence[Line], form: Form, account: Account, currency: str, books: Books) -> Statement:
    """Read a table. `currency` is that of an amount that names none."""
    columns = find_columns(lines, form, currency)
    rows, skipped = [], []
    for line in (line for line in lines if line.number > columns.header.number):
        if _is_row(line, columns):
            rows.append(line)
        elif is_header(line) and list(map(key, line.cells)) != list(map(key, columns.header.cells)):
            raise StatementError(f"line {line.number} begins a table with other columns. Split the file.")
        else:
            skipped.append(str(line.number))
    sheet = _Sheet(rows, columns, form, account, currency)
    items, signs = sheet.signed([sheet.item(line) for line in rows], books)
    remarks = [columns.describe(), signs]
    dated = zip(rows, items, strict=True)
    if sample := next(((line, item.row) for line, item in dated if isinstance(item.row, BankRow)), None):
        remarks.append(f"Dates: {str(sample[0].cell(columns.roles['date']))!r} is {sample[1].date}.")
    if skipped:
        remarks.append(
            f"No transaction on line {', '.join(skipped[:10])}{' and more' * (len(skipped) > 10)}."
        )
    return Statement(tuple(items), tuple(filter(None, remarks)))


def _is_row(line: Line, columns: Columns) -> bool:
    """Whether a line is meant as a transaction, as titles, totals and balances are not."""
    day = line.cell(columns.roles["date"])
    summaries = {opening("summaries", cell) for cell in line.cells}
    has_sum = any(read_sum(line.cell(column)) is not None for column in columns.money)
    if readings(day) or read_day(day, DateOrder.YMD):
        # "New Balance" is also a shop, so a line with an amount must say no more than that.
        said = [re.sub(r"\d", "", key(line.cell(column))) for column in columns.descriptions]
        exact = any(table("summaries").get(text) == "balances" and text != "newbalance" for text in said)
        return not (exact if has_sum else "balances" in summaries)
    return has_sum and not any(summaries)


class _Sheet:
    """The rows of a table, with the notation that they share."""

    def __init__(
        self, lines: list[Line], columns: Columns, form: Form, account: Account, currency: str
    ) -> None:
        self._lines, self._columns, self._form, self._account = lines, columns, form, account
        self._at = columns.roles.get
        self._order = form.date_order or find_order(lines, columns.roles["date"], account.opened)
        self._mark = form.decimal or find_mark(lines, columns.money, self._at("balance"))
        headed = (currency_in(columns.header.cell(column), currency) for column in columns.money)
        self._currency = form.currency or next(filter(None, headed), currency)
        self._sides = {"debit": -self._polarity("debit"), "credit": self._polarity("credit"), "amount": 1}
        widths = sorted(len(line.cells) for line in lines) or [0]
        self._usual_width = widths[(len(widths) - 1) // 2]
        self._width = len(columns.header.cells) or self._usual_width

    def _sum(self, line: Line, role: str) -> Decimal | None:
        return read_sum(line.cell(self._at(role)), self._mark)

    def _polarity(self, role: str) -> int:
        """Some banks write a whole side with minus signs. A few among the rest are reversals."""
        numbers = [number for line in self._lines if (number := self._sum(line, role))]
        return -1 if 2 * sum(number < 0 for number in numbers) > len(numbers) else 1

    def item(self, line: Line) -> Item:
        """Read one line, with its amount signed as the file has it."""
        texts = (" ".join(str(line.cell(column)).split()) for column in self._columns.descriptions)
        text = " ".join(dict.fromkeys(filter(None, texts)))
        said = (
            line.cell(self._at("status")),
            line.cell(self._at("date")),
            *re.findall(r"(?i)^pending\b", text),
        )
        if status := next(filter(None, (opening("status", cell) for cell in said)), ""):
            return Item(line.number, text, Code(status).finding(f"Line {line.number} {_UNBOOKED[status]}."))
        try:
            return Item(line.number, text, self._row(line), self._doubts(line))
        except ValueError as cause:
            return Item(line.number, text, bad_row(line.number, str(cause)))

    def _is_shifted(self, line: Line) -> bool:
        """Whether a surplus of cells may have put another number, or none, in the amount's place."""
        is_longer = len(line.cells) > max(self._width, self._usual_width)
        if not is_longer and not any(line.cells[self._width :]):
            return False
        beside = str(line.cell(max(self._columns.money) + 1))
        return any(map(str.isdigit, beside)) or (is_longer and self._at("amount") is None)

    def _row(self, line: Line) -> BankRow:
        if line.is_cut and self._is_shifted(line):
            raise ValueError("it has more cells than the others; quote a cell that holds the separator")
        if not (day := read_day(cell := line.cell(self._at("date")), self._order)):
            raise ValueError(f"{str(cell)[:40]!r} is no date" if cell else "it has no date")
        cells = {role: cell for role in self._sides if not is_blank(cell := line.cell(self._at(role)))}
        amounts = []
        for role, cell in cells.items():
            if (number := self._sum(line, role)) is None:
                raise ValueError(f"{str(cell)[:40]!r} is no amount")
            amounts += [number * self._sides[role]] if number else []
        if len(amounts) != 1:
            raise ValueError("it has both a debit and a credit" if amounts else "it has no amount")
        named = line.cell(self._at("currency"))
        found = [currency_in(cell, self._currency) for cell in (named, *cells.values())]
        currency = self._form.currency or found[0] or str(named).upper() or max(found) or self._currency
        return BankRow(day, self._account.name, amounts[0], currency)

    def _doubts(self, line: Line) -> tuple[Finding, ...]:
        named = key(self._columns.header.cell(self._at("amount")))
        if (fee := self._sum(line, "fee")) and not (named.startswith("net") and heading(named)):
            message = f"Line {line.number} has a fee of {abs(fee):f}, which its amount may not include."
            return (Code.FEE.finding(message),)
        return ()

    def signed(self, items: list[Item], books: Books) -> tuple[list[Item], str]:
        """Sign each amount as the account's posting, and say how that was settled."""
        rows = [
            Signed(line.number, item.text, item.row, self._way(line), self._sum(line, "balance"))
            for line, item in zip(self._lines, items, strict=True)
            if isinstance(item.row, BankRow)
        ]
        if not rows:
            return items, ""
        signs, remark = self._signs(rows, books)
        changed = {
            each.line: replace(each.row, amount=each.row.amount * sign)
            if sign
            else bad_row(each.line, "nothing says whether it is money spent or received")
            for each, sign in zip(rows, signs, strict=True)
        }
        return [replace(item, row=changed.get(item.line, item.row)) for item in items], remark

    def _way(self, line: Line) -> int:
        marker = table("markers").get(key(line.cell(self._at("marker"))), "")
        return WAYS.get(marker or split_marker(line.cell(self._at("amount")))[1], 0)

    def _signs(self, rows: list[Signed], books: Books) -> tuple[list[int], str]:
        if self._at("amount") is None:
            # In an export from a bookkeeping program, a debit adds to a bank account.
            agreement = balance_agreement([row.row.amount for row in rows], [row.balance for row in rows])
            if agreement < 0 and self._account.root is Root.ASSETS:
                return [-1] * len(rows), "Signs: a debit is money received, as the balance column shows."
            return [1] * len(rows), ""
        if all(row.row.amount > 0 for row in rows) and (unsigned := self._unsigned(rows)):
            return unsigned
        if charges := self._form.charges:
            sign, evidence = 1 if charges is Charges.NEGATIVE else -1, "as --charges says"
        else:
            sign, evidence = find_sign(rows, self._account, books)
        return [sign] * len(
            rows
        ), f"Signs: money spent is {'negative' if sign > 0 else 'positive'}, {evidence}."

    def _unsigned(self, rows: list[Signed]) -> tuple[list[int], str] | None:
        lines = {line.number: line for line in self._lines}
        if ways := {row.way for row in rows} - {0}:
            # Where only the credits are marked, the rest are debits.
            rest = -ways.pop() if len(ways) == 1 else 0
            signs = [row.way or (0 if lines[row.line].cell(self._at("marker")) else rest) for row in rows]
            return signs, "Signs: from the debit and credit marks."
        if self._form.charges:
            return None
        plus = [str(lines[row.line].cell(self._at("amount"))).startswith("+") for row in rows]
        if any(plus) and not all(plus):
            return [1 if marked else -1 for marked in plus], "Signs: money received has a plus."
        if self._account.root is Root.ASSETS and (moves := signs_from_balances(rows)):
            return moves, "Signs: from the balance column."
        return None
