"""From the lines of a table to a statement: find the columns, prove the amounts, and sign them."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from beanproof.findings import Code, Finding
from beanproof.notes import BankRow
from beanproof.records import Account, Books, Root
from beanproof.statements.numbers import read_number
from beanproof.statements.proof import end_balances
from beanproof.statements.statement import (
    Balance,
    Form,
    Item,
    Line,
    Statement,
    UnsettledError,
    bad_row,
    no_money,
    pending,
)
from beanproof.statements.tables.amounts import NO_AMOUNT
from beanproof.statements.tables.arithmetic import Arithmetic, Reading
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.date_order import find_order
from beanproof.statements.tables.direction import Direction
from beanproof.statements.tables.header import Table, find_table
from beanproof.statements.tables.headings import MONEY
from beanproof.statements.tables.rows import Lines, Row, sort_lines
from beanproof.statements.tables.stated import check_totals, stated_balances
from beanproof.statements.tables.unbooked import counted_anyway
from beanproof.statements.tables.units import in_units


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
        self._account, self._currency = account, currency
        self._is_card = account.root is Root.LIABILITIES
        arithmetic = Arithmetic(self._rows, self._stated, columns, form, currency, self._is_card)
        self._reading: Reading = arithmetic.choose()
        self._proof = self._reading.proof
        self._is_net = columns.sources.is_net(self._reading.amounts.source)
        self._direction = Direction(arithmetic, self._reading, account, books)

    def statement(self) -> Statement:
        checks = self._check()
        amounts, scale = in_units(self._rows, self._columns, self._reading, self._form.unit)
        counted = counted_anyway(self._rows, amounts.values, self._proof, self._columns)
        for row in self._rows:
            row.status = "" if row.line.number in counted else row.status
        items = list(map(self._item, self._rows, amounts.values, amounts.currencies))
        sign, signs = self._direction.sign(items)
        items = [self._signed(item, row, sign) for item, row in zip(items, self._rows, strict=True)]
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
        elif (fee := self._fee(row)) and not self._reading.amounts.remark and not self._is_net:
            found = bad_row(number, f"it has a fee of {fee:f}, and no amount")
        else:
            found = (
                no_money(number, "leaves the balance as it was") if self._proof.holds else no_money(number)
            )
        identity = str(row.line.cell(self._columns.id))
        return Item(number, row.text, found, id=identity, made=row.made, posted=row.posted)

    def _signed(self, item: Item, row: Row, sign: int) -> Item:
        if not isinstance(item.row, BankRow):
            return item
        posting = replace(item.row, amount=sign * item.row.amount)
        return replace(item, row=posting, doubts=self._doubts(row, sign))

    def _is_notice(self, row: Row) -> bool:
        """Whether a line rightly has no amount: the balance stays, its sums are zero, or it moves shares."""
        proof, columns = self._proof, self._columns
        if proof.holds and not proof.breaks:
            return row.line.number not in proof.moved
        sums = [read_number(row.line.cell(at), None) for at in columns.headed(*MONEY, "foreign")]
        has_shares = any(read_number(row.line.cell(at), None) for at in columns.quantities)
        return not any(sums) and (0 in sums or has_shares)

    def _fee(self, row: Row) -> Decimal:
        return abs(read_number(row.line.cell(self._columns.fee), self._reading.amounts.mark) or Decimal())

    def _doubts(self, row: Row, sign: int) -> tuple[Finding, ...]:
        proof, number = self._proof, row.line.number
        if proof.breaks and not self._form.ignore_balances:
            return (Code.UNPROVEN.finding(f"The statement doesn't add up: {proof.breaks[0]}."),)
        if (fee := self._fee(row)) and not self._is_net and not self._are_fees_proven:
            return (
                Code.FEE.finding(f"Line {number} has a fee of {fee:f}, which its amount may not include."),
            )
        if sign < 0 and proof.sign and number not in proof.proven and self._direction.is_unsigned:
            message = f"Line {number} has no sign and no balance before it, so it may be money received."
            return (Code.UNPROVEN.finding(message),)
        return ()

    @cached_property
    def _are_fees_proven(self) -> bool:
        return any(self._fee(row) and row.line.number in self._proof.proven for row in self._rows)

    def _balances(
        self, items: Sequence[Item], sign: int, scale: Decimal
    ) -> tuple[Balance | None, Balance | None]:
        proof, reading = self._proof, self._reading
        turn = proof.sign * sign or int(not self._is_card)
        # A card's balance that is above zero in the ledger's signs is more likely the credit that is left.
        if (
            proof.breaks
            or not turn
            or (self._is_card and (turn > 0) == self._direction.are_balances_positive)
        ):
            return None, None
        closing = {currency: turn * scale * number for currency, number in proof.closing.items()}
        for at, row in enumerate(self._rows):
            if row.status and row.line.number in proof.proven:
                closing[reading.amounts.currencies[at]] -= sign * scale * Decimal(reading.amounts.values[at])
        start, end = end_balances(items, closing, self._currency)
        last = max((row.posted or row.day for row in self._rows if row.day), default=None)
        stated = stated_balances(self._stated, self._columns, reading.amounts, None, self._currency)
        for each, step in stated:
            if each.summary.kind != "opening" and last and step.day >= last and step.balance is not None:
                own = Balance(step.day, turn * scale * step.balance, step.currency)
                # The statement's period may end days after its last row.
                if not end or (own.amount, own.currency) == (end.amount, end.currency):
                    return start, own
        return start, end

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
            "currency": columns.sources.currency_of(source),
            "id": columns.id,
        }
        used = [f"{role} {columns.name(at)}" for role, at in roles.items() if at is not None]
        if not source.is_named and source.amount is None:
            used.insert(1, f"amounts {' and '.join(map(columns.name, source.columns))}")
        used.append(f"description {' + '.join(map(columns.name, columns.descriptions)) or 'none'}")
        return f"Columns: {', '.join(used)}."
