"""From the lines of a table to a statement: find the columns, prove the amounts, and sign them."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from statistics import median_low

from beanproof.findings import Code, Finding
from beanproof.notes import BankRow
from beanproof.records import Account, Books, Root
from beanproof.statements.amounts import NO_AMOUNT, Amounts, ask_for_marker, marked_ways
from beanproof.statements.arithmetic import Arithmetic, Reading, in_cents
from beanproof.statements.columns import Columns
from beanproof.statements.days import find_order
from beanproof.statements.header import Table, find_table
from beanproof.statements.headings import MONEY, parts_of
from beanproof.statements.markers import worded_way
from beanproof.statements.proof import end_balances
from beanproof.statements.rows import Lines, Row, sort_lines
from beanproof.statements.signs import BY_CUSTOM, Signed, ask_for_sign, find_sign
from beanproof.statements.stated import check_totals, stated_balances
from beanproof.statements.statement import (
    Balance,
    Charges,
    Choice,
    Form,
    Item,
    Line,
    Question,
    Statement,
    Unit,
    UnsettledError,
    bad_row,
    no_money,
    pending,
)
from beanproof.statements.sums import read_sum
from beanproof.statements.unbooked import counted_anyway
from beanproof.statements.words import key, phrases

_LARGE, _HUGE, _ROUND = 500, 20_000, 50
"""Whole amounts may be cents if they are mostly large and some are not round, or mostly huge."""


def read_table(lines: Sequence[Line], form: Form, account: Account, currency: str, books: Books) -> Statement:
    """Read a table. `currency` is that of an amount that names none."""
    table = find_table(lines)
    try:
        return _read(table, form, account, currency, books)
    except UnsettledError as error:
        raise UnsettledError(replace(error.question, layout=table.layout)) from None


def _read(table: Table, form: Form, account: Account, currency: str, books: Books) -> Statement:
    columns = Columns(table, form, currency)
    lines = table.around + table.body
    order = form.date_order or find_order(
        table.body, columns.date, lines, table.header, account.opened, currency
    )
    found = sort_lines(table, columns, order)
    skipped = ", ".join(map(str, found.skipped[:10])) + " and more" * (len(found.skipped) > 10)
    remarks = (f"No transaction on line {skipped}.",) if skipped else ()
    if not found.rows:
        return Statement((), remarks)
    statement = _Sheet(found, columns, form, account, currency, books).statement()
    return replace(statement, remarks=statement.remarks + remarks)


class _Sheet:
    """The rows of a table, with the reading that they share."""

    def __init__(
        self, lines: Lines, columns: Columns, form: Form, account: Account, currency: str, books: Books
    ) -> None:
        self._rows, self._stated, self._columns, self._form = lines.rows, lines.stated, columns, form
        self._account, self._currency, self._books = account, currency, books
        self._is_card = account.root is Root.LIABILITIES
        self._arithmetic = Arithmetic(self._rows, self._stated, columns, form, currency, self._is_card)
        self._reading: Reading = self._arithmetic.choose()
        self._proof = self._reading.proof

    def statement(self) -> Statement:
        checks = self._check()
        amounts, scale = self._scaled(self._reading.amounts)
        counted = counted_anyway(self._rows, amounts.values, self._proof, self._columns)
        for row in self._rows:
            row.status = "" if row.line.number in counted else row.status
        items = list(map(self._item, self._rows, amounts.values, amounts.currencies))
        sign, signs = self._sign(items, amounts)
        items = [
            replace(
                item, row=replace(item.row, amount=sign * item.row.amount), doubts=self._doubts(row, sign)
            )
            if isinstance(item.row, BankRow)
            else item
            for item, row in zip(items, self._rows, strict=True)
        ]
        dated = next((row for row in self._rows if row.day), None)
        dates = f"Dates: {str(dated.line.cell(self._columns.date))!r} is {dated.day}." if dated else ""
        remarks = self._describe(), signs, dates, amounts.remark and f"{amounts.remark}.", *checks
        opening, closing = self._balances(items, sign, scale)
        return Statement(tuple(items), tuple(filter(None, remarks)), opening=opening, closing=closing)

    def _check(self) -> list[str]:
        """Stop where the bank's figures show that a row is missing, and else say what they prove."""
        proof, column = self._proof, self._reading.balance
        if self._form.ignore_balances:
            return ["Balances: not checked, as --ignore-balances says."]
        if proof.fits or column is None:
            proof.require()
        said = []
        if proof.breaks:
            said.append(f"Balances: no reading fits them, so every row is for review; {proof.breaks[0]}.")
        elif proof.holds:
            ends = "from the opening to the closing balance"
            said.append(f"Balances: the rows add up {ends if column is None else 'to the running balance'}.")
        if totals := check_totals(self._stated, self._rows, self._reading.amounts):
            said.append(f"Totals: the rows add up to line {', '.join(map(str, totals[:10]))}.")
        return said

    def _scaled(self, amounts: Amounts) -> tuple[Amounts, Decimal]:
        """Return the amounts in whole units, and what the balances must be multiplied by."""
        unit = self._form.unit
        if not unit and not amounts.remark:
            if any(
                "cents" in parts_of(self._columns.header.cell(at), "units") for at in amounts.source.columns
            ):
                unit = Unit.CENTS
            else:
                self._ask_for_unit(amounts)
        if unit is Unit.CENTS:
            return replace(in_cents(amounts), remark="The amounts are in cents"), Decimal("0.01")
        return amounts, Decimal(1)

    def _ask_for_unit(self, amounts: Amounts) -> None:
        places = *amounts.source.columns, self._reading.balance, self._columns.fee
        cells = [cell for row in self._rows for at in places if (cell := row.line.cell(at)) != ""]
        sizes = [abs(value) for value in amounts.values if isinstance(value, Decimal) and value]
        if (
            sizes
            and all(isinstance(cell, str) and cell.lstrip("+-").isdigit() for cell in cells)
            and {key(currency) for currency in amounts.currencies} <= phrases("currencies", "with_cents")
            and median_low(sizes) >= (_LARGE if any(size % _ROUND for size in sizes) else _HUGE)
        ):
            row, value = next(
                each for each in zip(self._rows, amounts.values, strict=True) if isinstance(each[1], Decimal)
            )
            number, currency = Decimal(value), amounts.currencies[0]
            choices = (
                Choice(unit, f"{figure:,.2f} {currency}: {row.text[:40]}")
                for unit, figure in ((Unit.WHOLE, number), (Unit.CENTS, number / 100))
            )
            text = f"No amount has a decimal mark. How much is {number:f} on line {row.line.number}?"
            raise UnsettledError(Question("--unit", text, tuple(choices)))

    def _item(self, row: Row, value: Decimal | str, currency: str) -> Item:
        """Read one row, with its amount signed as the file has it."""
        number, cell = row.line.number, row.line.cell(self._columns.date)
        found: BankRow | Finding
        if row.status:
            found = (
                pending(number) if row.status == "pending" else no_money(number, "was declined or cancelled")
            )
        elif value == NO_AMOUNT and self._is_notice(row):
            found = no_money(number, "has no amount")
        elif not row.day:
            found = bad_row(number, f"{str(cell)[:40]!r} is no date" if cell else "it has no date")
        elif isinstance(value, str):
            found = bad_row(number, value)
        elif value:
            found = BankRow(row.day, self._account.name, value, currency)
        elif (fee := self._fee(row)) and not self._reading.amounts.remark and not self._is_net():
            found = bad_row(number, f"it has a fee of {fee:f}, and no amount")
        else:
            found = no_money(number)
        identity = str(row.line.cell(self._columns.id))
        return Item(number, row.text, found, id=identity, made=row.made, posted=row.posted)

    def _is_notice(self, row: Row) -> bool:
        """Whether a line without an amount lacks none: it adds up, its sums are zero, or it moves shares."""
        proof, columns = self._proof, self._columns
        if proof.holds and not proof.breaks:
            return row.line.number not in proof.moved
        sums = [read_sum(row.line.cell(at), None) for at in columns.headed(*MONEY, "foreign")]
        has_shares = any(read_sum(row.line.cell(at), None) for at in columns.quantities)
        return not any(sums) and (0 in sums or has_shares)

    def _fee(self, row: Row) -> Decimal:
        return abs(read_sum(row.line.cell(self._columns.fee), self._reading.amounts.mark) or Decimal())

    def _is_net(self) -> bool:
        named = self._columns.header.cell(self._reading.amounts.source.amount)
        return key(named).startswith("net") or key(named).endswith("net") or "total" in key(named)

    def _doubts(self, row: Row, sign: int) -> tuple[Finding, ...]:
        proof, amounts, number = self._proof, self._reading.amounts, row.line.number
        if proof.breaks and not self._form.ignore_balances:
            return (Code.UNPROVEN.finding(f"The statement doesn't add up: {proof.breaks[0]}."),)
        if (fee := self._fee(row)) and not self._is_net() and not self._are_fees_proven:
            return (
                Code.FEE.finding(f"Line {number} has a fee of {fee:f}, which its amount may not include."),
            )
        if sign < 0 and proof.sign and number not in proof.proven and self._is_unsigned(amounts):
            message = f"Line {number} has no sign and no balance before it, so it may be money received."
            return (Code.UNPROVEN.finding(message),)
        return ()

    @cached_property
    def _are_fees_proven(self) -> bool:
        return any(self._fee(row) and row.line.number in self._proof.proven for row in self._rows)

    def _is_unsigned(self, amounts: Amounts) -> bool:
        is_open = not self._is_card and not amounts.signed_by and not self._form.charges
        return is_open and all(isinstance(value, str) or value >= 0 for value in amounts.values)

    def _sign(self, items: Sequence[Item], amounts: Amounts) -> tuple[int, str]:
        """Return what makes each amount the account's posting, and say how that was settled."""
        source, by_balance = amounts.source, self._proof.sign
        # In a bookkeeping program's export a debit adds to a bank account, and a loan's balance is a debt.
        is_disputed = bool(amounts.signed_by) and by_balance < 0 and not self._is_card
        if amounts.signed_by and not is_disputed:
            return 1, f"Signs: from {amounts.signed_by}."
        is_buyer = self._is_card or (self._arithmetic.is_buyer and self._is_unsigned(amounts))
        ways = marked_ways(self._rows, self._columns, source, is_buyer)
        rows = [
            Signed(item.line, item.text, item.row, way or self._way_of_kind(row))
            for item, row, way in zip(items, self._rows, ways, strict=True)
            if isinstance(item.row, BankRow)
        ]
        if not rows:
            return 1, ""
        if is_disputed:
            return self._disputed_sign([row._replace(way=0) for row in rows])
        # A card's balance is what is owed, and banks print that with either sign.
        if self._is_card and self._is_mostly_positive():
            by_balance = -by_balance
        if charges := self._form.charges:
            sign, evidence = 1 if charges is Charges.NEGATIVE else -1, "as given"
        elif not self._is_card and not by_balance and self._columns.fee is not None and self._is_net():
            sign, evidence = 1, "as it is a net amount"
        else:
            if self._is_unsigned(amounts) and not by_balance:
                ask_for_marker(self._rows, self._columns)
            found = find_sign(rows, self._account, self._books, by_balance)
            if source.amount is None and (not found or found[1] == BY_CUSTOM):
                raise self._ask_for_debit(amounts)
            if not found:
                raise ask_for_sign(rows[0].line, rows[0].text, rows[0].row.amount)
            sign, evidence = found
        if source.amount is None:
            return (
                sign,
                f"Signs: column {self._columns.name(source.columns[sign < 0])} is money spent, {evidence}.",
            )
        return sign, f"Signs: money spent is {'negative' if sign > 0 else 'positive'}, {evidence}."

    def _disputed_sign(self, rows: Sequence[Signed]) -> tuple[int, str]:
        """The balances rise with each debit, so the words or a person must say which of them is right."""
        found = find_sign(rows, self._account, self._books, 0)
        if charges := self._form.charges:
            found = 1 if charges is Charges.NEGATIVE else -1, "as given"
        if not found or found[1] == BY_CUSTOM:
            raise ask_for_sign(rows[0].line, rows[0].text, rows[0].row.amount)
        return found[0], f"Signs: a debit is money {'spent' if found[0] > 0 else 'received'}, {found[1]}."

    def _way_of_kind(self, row: Row) -> int:
        """On a card, a column that says `Purchase` or `Payment` shows the way."""
        kinds = (str(row.line.cell(at)) for at in self._columns.spare_texts if self._is_card)
        return next(filter(None, (worded_way(kind, True, True) for kind in kinds if " " not in kind)), 0)

    def _ask_for_debit(self, amounts: Amounts) -> UnsettledError:
        choices = []
        for at in amounts.source.columns:
            line = next(row.line for row in self._rows if read_sum(row.line.cell(at)))
            choices.append(Choice(str(at + 1), f"line {line.number} is money spent: {line}"))
        return UnsettledError(Question("--debit-column", "Which column has money spent?", tuple(choices)))

    def _is_mostly_positive(self) -> bool:
        balances = [read_sum(row.line.cell(self._reading.balance)) for row in self._rows]
        return sum(filter(None, [*balances, *self._proof.closing.values()])) > 0

    def _balances(
        self, items: Sequence[Item], sign: int, scale: Decimal
    ) -> tuple[Balance | None, Balance | None]:
        proof, reading = self._proof, self._reading
        turn = proof.sign * sign or int(not self._is_card)
        # A card's balance that is above zero in the ledger's signs is more likely the credit that is left.
        if proof.breaks or not turn or (self._is_card and (turn > 0) == self._is_mostly_positive()):
            return None, None
        closing = {currency: turn * scale * number for currency, number in proof.closing.items()}
        for item, row in zip(items, self._rows, strict=True):
            if row.status and item.line in proof.proven:
                at = self._rows.index(row)
                closing[reading.amounts.currencies[at]] -= sign * scale * Decimal(reading.amounts.values[at])
        found = end_balances(items, closing, self._currency)
        if found[1]:
            return found
        last = max((row.posted or row.day for row in self._rows if row.day), default=None)
        stated = stated_balances(self._stated, self._columns, reading.amounts, None, self._currency)
        for each, step in stated:
            if each.summary.kind != "opening" and last and step.day >= last and step.balance is not None:
                return None, Balance(step.day, turn * scale * step.balance, step.currency)
        return None, None

    def _describe(self) -> str:
        columns, source = self._columns, self._reading.amounts.source
        is_marked = "mark" in self._reading.amounts.signed_by
        roles = {
            "date": columns.date,
            "amount": source.amount,
            "debit": source.debit if source.is_named else None,
            "credit": source.credit if source.is_named else None,
            "marker": columns.marker if is_marked else None,
            "balance": self._reading.balance,
            "currency": columns.currency_of(source),
            "id": columns.id,
        }
        used = [f"{role} {columns.name(at)}" for role, at in roles.items() if at is not None]
        if not source.is_named and source.amount is None:
            used.insert(1, f"amounts {' and '.join(map(columns.name, source.columns))}")
        used.append(f"description {' + '.join(map(columns.name, columns.descriptions)) or 'none'}")
        return f"Columns: {', '.join(used)}."
