"""Reads every row's amount from one source of a table, signed as far as the cells themselves say."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from beanproof.statements.markers import WAYS, marker_way, worded_way
from beanproof.statements.numbers import is_blank, read_number, split_marker
from beanproof.statements.statement import Choice, DecimalMark, Form, Line, Question, UnsettledError
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.rows import Row
from beanproof.statements.tables.sources import Source
from beanproof.statements.words import currency_in, key

NO_AMOUNT = "it has no amount"
NO_DIRECTION = "nothing says whether it is money spent or received"

Amount = Decimal | str
"""A number, or the reason why there is none."""


@dataclass(frozen=True)
class Amounts:
    """One way to read a table's money."""

    source: Source
    mark: DecimalMark
    values: Sequence[Amount]
    currencies: Sequence[str]
    signed_by: str = ""
    """What made money spent negative. Empty if the sign of the whole column is still open."""
    remark: str = ""
    """What else was done to the cells."""


def read_amounts(
    rows: Sequence[Row], columns: Columns, source: Source, mark: DecimalMark, form: Form, currency: str
) -> Amounts:
    """Read the rows' cells. `currency` is that of an amount that names none."""
    lines = [row.line for row in rows]
    usual, column = columns.sources.named_currency(source) or currency, columns.sources.currency_of(source)
    currencies = [form.currency or _currency(line, source, column, usual) for line in lines]
    sides = {at: _polarity(lines, at, mark) for at in (source.debit, source.credit) if at is not None}
    # Of two unnamed columns, one with minus signs is the debit.
    is_sided = source.amount is None and (source.is_named or len(set(sides.values())) == 2)
    if source.amount is not None:
        sides = {source.amount: 1}
    elif is_sided and not source.is_named:
        sides = dict.fromkeys(sides, 1)
    elif source.debit is not None:
        sides[source.debit] *= -1
    widths = sorted(len(line.cells) for line in lines) or [0]
    usual_width = widths[(len(widths) - 1) // 2]
    width = len(columns.header.cells) or usual_width
    values = [
        "it has more cells than the others; quote a cell that holds the separator"
        if _is_shifted(row.line, source, width, usual_width)
        else "it is unlike the other rows, and may be a balance; delete it if so"
        if row.is_odd
        else _amount(row.line, sides, mark)
        for row in rows
    ]
    return Amounts(source, mark, values, currencies, "the debit and credit columns" if is_sided else "")


def _currency(line: Line, source: Source, column: int | None, usual: str) -> str:
    if not is_blank(named := line.cell(column)) or currency_in(named, usual):
        return currency_in(named, usual) or str(named).upper()
    return max(currency_in(split_marker(line.cell(at))[0], usual) for at in source.columns) or usual


def _polarity(lines: Sequence[Line], column: int, mark: DecimalMark) -> int:
    """Some banks write a whole side with minus signs. A few among the rest are reversals."""
    numbers = [number for line in lines if (number := read_number(line.cell(column), mark))]
    return -1 if 2 * sum(number < 0 for number in numbers) > len(numbers) else 1


def _is_shifted(line: Line, source: Source, width: int, usual_width: int) -> bool:
    """Whether a surplus of cells may have put another number, or none, in the amount's place."""
    is_longer = len(line.cells) > max(width, usual_width)
    if not line.is_cut or not (is_longer or any(line.cells[width:])):
        return False
    beside = str(line.cell(max(source.columns) + 1))
    if not is_longer and max(source.columns) + 1 < width:
        return False
    return read_number(beside) is not None or (is_longer and source.amount is None)


def _amount(line: Line, sides: dict[int, int], mark: DecimalMark) -> Amount:
    numbers = []
    for column, sign in sides.items():
        if not is_blank(cell := line.cell(column)):
            if (number := read_number(cell, mark)) is None:
                return f"{str(cell)[:40]!r} is no amount"
            numbers.append(number * sign)
    if sum(map(bool, numbers)) > 1:
        return "it has both a debit and a credit"
    return sum(numbers, Decimal()) if numbers else NO_AMOUNT


def marked_ways(rows: Sequence[Row], columns: Columns, source: Source, is_buyer: bool) -> list[int]:
    """Return what each row's marker says, in its own column or after the number."""
    return [
        WAYS.get(split_marker(row.line.cell(source.amount))[1], 0)
        or marker_way(row.line.cell(columns.marker), is_buyer)
        for row in rows
    ]


def signs_from_marks(
    rows: Sequence[Row], columns: Columns, amounts: Amounts, form: Form, is_buyer: bool, is_card: bool
) -> tuple[list[Amount], str] | None:
    """Sign a column of unsigned amounts by its markers or its plus signs, and say which it was."""
    marks = [row.line.cell(columns.marker) for row in rows]
    ways = marked_ways(rows, columns, amounts.source, is_buyer)
    if form.spent_marker:
        ways = [-1 if key(mark) == key(form.spent_marker) else int(mark != "") for mark in marks]
    numbers = [(value, way) for value, way in zip(amounts.values, ways, strict=True) if _is_number(value)]
    if any(value < 0 for value, _ in numbers if isinstance(value, Decimal)):
        # A few minus signs among unsigned amounts are reversals.
        trends = [sum(_sign(value) for value, way in numbers if way == side) for side in (1, -1)]
        if min(trends) <= 0 or not all(way for _, way in numbers):
            return None
    if not (seen := {way for _, way in numbers} - {0}):
        plus = ["+" in str(row.line.cell(amounts.source.amount))[:5].replace("E+", "") for row in rows]
        if form.charges or not any(plus) or (is_card and all(plus)):
            return None
        ways, how = [1 if marked else -1 for marked in plus], "the plus signs"
    elif is_card and seen == {1} and all(way for _, way in numbers) and len(numbers) > 3:
        return None  # "Credit" on every row is the kind of card.
    else:
        # Where only the credits are marked, the rest are debits.
        rest, how = -seen.pop() if len(seen) == 1 else 0, "the debit and credit marks"
        ways = [
            way
            or (rest if mark == "" else 0)
            or worded_way(f"{mark} {_said(row, columns)}", is_buyer, is_card)
            for way, mark, row in zip(ways, marks, rows, strict=True)
        ]
    return signed(amounts.values, ways), how


def signed(values: Sequence[Amount], ways: Sequence[int]) -> list[Amount]:
    """Multiply each amount by its way, and refuse one that has none."""
    return [
        value if isinstance(value, str) or not value else value * way if way else NO_DIRECTION
        for value, way in zip(values, ways, strict=True)
    ]


def ask_for_marker(rows: Sequence[Row], columns: Columns) -> None:
    """Ask which of a marker column's two unknown words means money spent."""
    samples = {str(row.line.cell(columns.marker)): row.line for row in reversed(rows)}
    if len(samples) == 2 and "" not in samples:
        choices = (
            Choice(mark, f"line {line.number} is money spent: {line}") for mark, line in samples.items()
        )
        raise UnsettledError(Question("--spent-marker", "Which mark means money spent?", tuple(choices)))


def _said(row: Row, columns: Columns) -> str:
    return " ".join((*(str(row.line.cell(at)) for at in (*columns.spare_texts, *columns.statuses)), row.text))


def _is_number(value: Amount) -> bool:
    return isinstance(value, Decimal) and bool(value)


def _sign(value: Amount) -> int:
    return 0 if isinstance(value, str) else (value > 0) - (value < 0)
