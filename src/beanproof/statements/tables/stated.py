"""Reads the balances and totals that a table states on lines of their own, and checks the totals."""

import datetime
from collections.abc import Iterator, Sequence
from decimal import Decimal

from beanproof.statements.markers import marker_way
from beanproof.statements.numbers import read_balance, read_number
from beanproof.statements.proof import Step, unbalanced
from beanproof.statements.summaries import BALANCES
from beanproof.statements.tables.amounts import Amounts
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.rows import Row, Stated
from beanproof.statements.words import currency_in, is_currency

_ZERO = Decimal()


def stated_balances(
    stated: Sequence[Stated], columns: Columns, amounts: Amounts, column: int | None, currency: str
) -> Iterator[tuple[Stated, Step]]:
    """Yield each stated balance as a step. `column` has the running balances."""
    currencies = set(amounts.currencies)
    usual = currencies.pop() if len(currencies) == 1 else currency
    for each in (each for each in stated if each.summary.kind in BALANCES):
        line, source = each.line, amounts.source
        places = [column, *columns.balances, *source.columns] if each.is_in_table else []
        places = [at for at in places if read_number(line.cell(at)) is not None]
        at = next((at for at in places if at not in source.columns or read_number(line.cell(at))), None)
        cell = line.cell(at) if at is not None else next(iter(each.figures), "")
        if (number := read_balance(cell, amounts.mark)) is None:
            continue
        is_debit = at is not None and at == source.debit
        if is_debit or (at is not None and at == source.amount and marker_way(line.cell(columns.marker)) < 0):
            number = -abs(number)
        named = (currency_in(other, usual) for other in line.cells if other == cell or is_currency(other))
        day = each.day or datetime.date.min
        yield each, Step(line.number, day, _ZERO, number, next(filter(None, named), usual))


def stated_steps(
    stated: Sequence[Stated], columns: Columns, amounts: Amounts, column: int | None, currency: str
) -> tuple[list[Step], list[Step], list[Step]]:
    """Return each currency's first opening balance, the balances among the rows, and its last closing."""
    found = list(stated_balances(stated, columns, amounts, column, currency))
    by_day = sorted(found, key=lambda each: each[1].day)
    openings = {step.currency: step for each, step in by_day[::-1] if each.summary.kind == "opening"}
    closings = {step.currency: step for each, step in by_day if each.summary.kind == "closing"}
    # A balance with no date in the column of dates may be of any moment.
    between = [
        step
        for each, step in found
        if each.summary.kind == "balance" and each.is_in_table and each.day and each.line.cell(columns.date)
        if each.summary.column != columns.date
    ]
    return (
        [step._replace(day=datetime.date.min) for step in openings.values()],
        between,
        [step._replace(day=datetime.date.max) for step in closings.values()],
    )


def check_totals(stated: Sequence[Stated], rows: Sequence[Row], amounts: Amounts) -> list[int]:
    """Return the lines whose totals the rows add up to, or raise an error that names one that they don't."""
    numbers = [
        (row, value) for row, value in zip(rows, amounts.values, strict=True) if isinstance(value, Decimal)
    ]
    if not numbers or len(numbers) < len(rows) or len(set(amounts.currencies)) > 1 or amounts.remark:
        return []
    checked, last = [], 0
    whole = _sums(numbers, amounts)
    for each in stated:
        if each.summary.kind in {"spent", "received"}:
            groups = [each.figures]
        elif each.summary.kind == "total" and each.is_in_table:
            groups = [[each.line.cell(at)] for at in amounts.source.columns]
        else:
            continue
        number = each.line.number
        # A page or a section may have a total of its own.
        sums = whole | _sums([pair for pair in numbers if last < pair[0].line.number < number], amounts)
        for cells in groups:
            figures = [abs(figure) for cell in cells if (figure := read_number(cell, amounts.mark))]
            if figures and sums.isdisjoint(figures):
                raise unbalanced(f"the rows don't add up to the total of {figures[-1]:,f} on line {number}")
            checked += [number] if figures else []
        last = number if each.is_in_table else last
    return list(dict.fromkeys(checked))


def _sums(numbers: Sequence[tuple[Row, Decimal]], amounts: Amounts) -> set[Decimal]:
    """What a total may be: of either direction, of both or of a column, with or without unbooked rows."""
    sums = set()
    for part in numbers, [pair for pair in numbers if not pair[0].status]:
        received = sum((value for _, value in part if value > 0), _ZERO)
        spent = -sum((value for _, value in part if value < 0), _ZERO)
        sums |= {received, spent, abs(received - spent), received + spent}
        for at in amounts.source.columns:
            sums.add(
                abs(sum((read_number(row.line.cell(at), amounts.mark) or _ZERO for row, _ in part), _ZERO))
            )
    return sums
