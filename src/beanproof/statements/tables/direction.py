"""Weighs what a table's headings, marks and balances say about the sign of money spent."""

from collections.abc import Sequence

from beanproof.notes import BankRow
from beanproof.records import Account, Books
from beanproof.statements.markers import worded_way
from beanproof.statements.numbers import read_number
from beanproof.statements.signs import BY_CUSTOM, Signed, ask_for_sign, find_sign
from beanproof.statements.statement import Charges, Choice, Item, Question, UnsettledError
from beanproof.statements.tables.amounts import ask_for_marker, marked_ways
from beanproof.statements.tables.arithmetic import Arithmetic, Reading
from beanproof.statements.tables.rows import Row


class Direction:
    """Which way the amounts of one reading point."""

    def __init__(self, arithmetic: Arithmetic, reading: Reading, account: Account, books: Books) -> None:
        self._rows, self._columns, self._reading = arithmetic.rows, arithmetic.columns, reading
        self._amounts, self._account, self._books = reading.amounts, account, books
        self._is_card, self._charges = arithmetic.is_card, arithmetic.form.charges
        is_open = not self._is_card and not self._amounts.signed_by and not self._charges
        self.is_unsigned = is_open and all(isinstance(n, str) or n >= 0 for n in self._amounts.values)
        """Whether a bank account's amounts have neither a minus nor a mark."""
        self._is_buyer = self._is_card or (arithmetic.is_buyer and self.is_unsigned)
        balances = [read_number(row.line.cell(reading.balance)) for row in self._rows]
        self.are_balances_positive = sum(filter(None, [*balances, *reading.proof.closing.values()])) > 0

    def sign(self, items: Sequence[Item]) -> tuple[int, str]:
        """Return what makes each amount the account's posting, and say how that was settled."""
        source, signed_by = self._amounts.source, self._amounts.signed_by
        # In a bookkeeping program's export a debit adds to a bank account, and a loan's balance is a debt.
        if signed_by and (self._reading.proof.sign >= 0 or self._is_card):
            return 1, f"Signs: from {signed_by}."
        ways = marked_ways(self._rows, self._columns, source, self._is_buyer)
        rows = [
            Signed(item.line, item.text, item.row, 0 if signed_by else way or self._way_of_kind(row))
            for item, row, way in zip(items, self._rows, ways, strict=True)
            if isinstance(item.row, BankRow)
        ]
        if not rows:
            return 1, ""
        if self._charges:
            sign, evidence = 1 if self._charges is Charges.NEGATIVE else -1, "as given"
        else:
            sign, evidence = self._disputed(rows) if signed_by else self._found(rows)
        if signed_by:
            said = f"a debit is money {'spent' if sign > 0 else 'received'}"
        elif source.amount is None:
            said = f"column {self._columns.name(source.columns[sign < 0])} is money spent"
        else:
            said = f"money spent is {'negative' if sign > 0 else 'positive'}"
        return sign, f"Signs: {said}, {evidence}."

    def _found(self, rows: Sequence[Signed]) -> tuple[int, str]:
        source, by_balance = self._amounts.source, self._reading.proof.sign
        # A card's balance is what is owed, and banks print that with either sign.
        if self._is_card and self.are_balances_positive:
            by_balance = -by_balance
        if not self._is_card and not by_balance:
            if self._columns.fee is not None and self._columns.sources.is_net(source):
                return 1, "as it is a net amount"
            if self.is_unsigned:
                ask_for_marker(self._rows, self._columns)
        found = find_sign(rows, self._account, self._books, by_balance)
        if source.amount is None and (not found or found[1] == BY_CUSTOM):
            raise self._ask_for_debit()
        if not found:
            raise ask_for_sign(rows[0].line, rows[0].text, rows[0].row.amount)
        return found

    def _disputed(self, rows: Sequence[Signed]) -> tuple[int, str]:
        """Settle the sign where debits raise the balance: by the rows' words, or else by asking."""
        found = find_sign(rows, self._account, self._books, 0)
        if not found or found[1] == BY_CUSTOM:
            raise ask_for_sign(rows[0].line, rows[0].text, rows[0].row.amount)
        return found

    def _way_of_kind(self, row: Row) -> int:
        """On a card, a column that says `Purchase` or `Payment` shows the way."""
        kinds = (str(row.line.cell(at)) for at in self._columns.spare_texts if self._is_card)
        return next(filter(None, (worded_way(kind, True, True) for kind in kinds if " " not in kind)), 0)

    def _ask_for_debit(self) -> UnsettledError:
        choices = [
            Choice(str(at + 1), f"line {line.number} is money spent: {line}")
            for at in self._amounts.source.columns
            if (line := next((row.line for row in self._rows if read_number(row.line.cell(at), None)), None))
        ]
        return UnsettledError(Question("--debit-column", "Which column has money spent?", tuple(choices)))
