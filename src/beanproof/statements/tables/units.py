"""Finds out whether a table's amounts count whole units or cents."""

from collections.abc import Sequence
from decimal import Decimal
from statistics import median_low

from beanproof.statements.statement import Choice, Question, Unit, UnsettledError
from beanproof.statements.tables.amounts import Amounts
from beanproof.statements.tables.arithmetic import Reading, in_cents
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.headings import parts_of
from beanproof.statements.tables.rows import Row
from beanproof.statements.words import key, phrases

_LARGE, _HUGE, _ROUND = 500, 20_000, 50
"""Whole amounts may be cents if they are mostly large and some are not round, or mostly huge."""


def in_units(
    rows: Sequence[Row], columns: Columns, reading: Reading, unit: Unit | None
) -> tuple[Amounts, Decimal]:
    """Return the amounts in whole units, and what the balances must be multiplied by."""
    amounts = reading.amounts
    if not unit and not amounts.remark:
        if any("cents" in parts_of(columns.header.cell(at), "units") for at in amounts.source.columns):
            unit = Unit.CENTS
        elif _may_be_cents(rows, columns, reading):
            raise _ask_for_unit(rows, amounts)
    return (in_cents(amounts), Decimal("0.01")) if unit is Unit.CENTS else (amounts, Decimal(1))


def _may_be_cents(rows: Sequence[Row], columns: Columns, reading: Reading) -> bool:
    amounts = reading.amounts
    places = *amounts.source.columns, reading.balance, columns.fee
    cells = [cell for row in rows for at in places if (cell := row.line.cell(at)) != ""]
    sizes = [abs(value) for value in amounts.values if isinstance(value, Decimal) and value]
    return (
        bool(sizes)
        and all(isinstance(cell, str) and cell.lstrip("+-").isdigit() for cell in cells)
        and {key(currency) for currency in amounts.currencies} <= phrases("currencies", "with_cents")
        and median_low(sizes) >= (_LARGE if any(size % _ROUND for size in sizes) else _HUGE)
    )


def _ask_for_unit(rows: Sequence[Row], amounts: Amounts) -> UnsettledError:
    figures = zip(rows, amounts.values, amounts.currencies, strict=True)
    row, number, currency = next((row, n, code) for row, n, code in figures if isinstance(n, Decimal) and n)
    choices = (
        Choice(unit, f"{figure:,.2f} {currency}: {row.text[:40]}")
        for unit, figure in ((Unit.WHOLE, number), (Unit.CENTS, number / 100))
    )
    text = f"No amount has a decimal mark. How much is {number:f} on line {row.line.number}?"
    return UnsettledError(Question("--unit", text, tuple(choices)))
