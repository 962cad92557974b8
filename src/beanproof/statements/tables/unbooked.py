"""Finds the rows whose status says that no money moved, though the statement shows that it did."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from beanproof.statements.markers import is_refund
from beanproof.statements.proof import Proof
from beanproof.statements.tables.amounts import Amount
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.rows import Row


def counted_anyway(rows: Sequence[Row], values: Sequence[Amount], proof: Proof, columns: Columns) -> set[int]:
    """Return the lines of the pending and cancelled rows that are to be booked."""
    numbered = [(row, value) for row, value in zip(rows, values, strict=True) if isinstance(value, Decimal)]
    if not any(row.status for row in rows):
        return set()
    return _in_the_balance(numbered, proof) | _refunded(numbered, columns)


def _in_the_balance(rows: Sequence[tuple[Row, Decimal]], proof: Proof) -> set[int]:
    """Return the lines that the balances count, such as the "pending" money that funds a wallet's payment.

    A pending purchase at the end, which lowers only the available balance, stays pending.
    """
    if not proof.fits:
        return set()
    moved = [(row, value) for row, value in rows if row.status and row.line.number in proof.proven]
    booked = {(row.day, value) for row, value in rows if not row.status}
    last = max((row.day for row, _ in rows if row.day and not row.status), default=None)
    funding = [
        row
        for row, value in rows
        if row.status == "pending" and value > 0 and (row.day, -value) in booked
        if row.line.number in proof.proven or row.line.number in proof.leading
    ]
    settled = [row for row, _ in moved if row.day and last and row.day < last]
    return {row.line.number for row in funding + settled}


def _refunded(rows: Sequence[tuple[Row, Decimal]], columns: Columns) -> set[int]:
    """A payment that was refunded in full may be listed as cancelled, with the refund as a row of its own."""

    def party(row: Row) -> object:
        return row.line.cell(next(iter(columns.descriptions), None))

    booked = Counter((party(row), value) for row, value in rows if not row.status)
    refunds = Counter(
        (party(row), -value)
        for row, value in rows
        if not row.status and is_refund(" ".join(map(str, row.line.cells)))
    )
    unpaid, found = refunds - booked, set()
    for row, value in rows:
        if row.status == "cancelled" and unpaid[party(row), value] > 0:
            unpaid[party(row), value] -= 1
            found.add(row.line.number)
    return found
