"""Sorts a table's lines into transactions, summaries and the rest, and reads all of a row but its money."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from beanproof.statements import words
from beanproof.statements.dates import column_readings, dates_in, readings
from beanproof.statements.numbers import is_blank, read_number
from beanproof.statements.statement import SHEET_LINES, Cell, DateOrder, DecimalMark, Line
from beanproof.statements.summaries import Summary, figure_in, summaries_of
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.header import Table, is_transaction
from beanproof.statements.words import key, leading_phrase

Sums = dict[tuple[int, DecimalMark], Decimal]
"""The sum of the rows so far, for each column of money under each decimal mark."""

_DAY_THEN_SUM = re.compile(r"\W*\d{1,4}([./-])\d\d?\1\d{2,4}\b.*(?<![\d./])\d+[.,]\d\d(?![\d./])")


@dataclass(slots=True)
class Row:
    """A line that is meant as a transaction."""

    line: Line
    text: str
    day: datetime.date | None
    made: datetime.date | None
    posted: datetime.date | None
    status: str
    """`pending`, `cancelled` or nothing."""
    is_odd: bool = False
    """Whether it is so unlike the other rows that it may be a balance."""


class Stated(NamedTuple):
    """A balance or a total that the bank states on a line of its own."""

    line: Line
    summary: Summary
    day: datetime.date | None
    is_in_table: bool

    @property
    def figures(self) -> list[Cell]:
        """The numbers after the label."""
        cells = [figure_in(str(self.line.cell(self.summary.column)))]
        after = [*cells, *self.line.cells[self.summary.column + 1 :]]
        return [cell for cell in after if read_number(cell) is not None and not readings(cell)]


@dataclass
class Lines:
    """The lines of a file, by what they are."""

    rows: list[Row] = field(default_factory=list)
    stated: list[Stated] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)


def sort_lines(table: Table, columns: Columns, order: DateOrder) -> Lines:
    """Return the rows and the summaries. A line that is neither is skipped only if it can't be a row."""
    found = Lines()
    sources = columns.sources.named[:1] or columns.sources.unnamed
    money = {at for source in sources for at in source.columns}
    dated = [line.number for line in table.body if column_readings(line.cell(columns.date))] or [0]
    sums: Sums = {(at, mark): Decimal() for at in money for mark in DecimalMark}
    for line in table.around:
        found.stated += (Stated(line, each, _day_in(line, order), False) for each in summaries_of(line))
    for line in table.body:
        has_day = bool(column_readings(line.cell(columns.date)))
        has_sum = any(read_number(line.cell(at)) is not None for at in money)
        is_inside = dated[0] <= line.number <= dated[-1]
        is_like_row = has_day and has_sum and not (len(found.rows) > 1 and _is_total(line, sums))
        if summaries := _summaries(line, columns, is_like_row):
            day = column_readings(line.cell(columns.date)).get(order) or _day_in(line, order)
            found.stated += (Stated(line, each, day, True) for each in summaries)
            found.skipped += [line.number] if has_day and has_sum else []
        elif not is_inside and _is_footing(line, columns):
            found.skipped.append(line.number)
        elif _is_row(line, columns, money, has_day, is_inside):
            found.rows.append(_row(line, columns, order, found.rows[-1] if found.rows else None))
            for at, mark in sums:
                sums[at, mark] += read_number(line.cell(at), mark) or 0
        elif found.rows and _continues(line, found.rows[-1], columns, is_inside):
            found.rows[-1].text += f" {_joined(line, columns.descriptions)}"
        else:
            found.skipped.append(line.number)
    for lines in _pending_sections(table):
        for row in (row for row in found.rows if row.line.number in lines):
            row.status = row.status or "pending"
    if not table.header.cells and len(found.rows) > 2:
        for row, others in (found.rows[0], found.rows[1:]), (found.rows[-1], found.rows[:-1]):
            row.is_odd = _is_odd(row, others, columns)
    return found


def _pending_sections(table: Table) -> Iterator[range]:
    """Yield the lines under each title such as `Pending transactions`, unless that would be all of them."""
    titles = sorted(
        (line.number, kind)
        for line in table.around + table.body
        if not any(line.cells[1:]) and (kind := words.table("sections").get(key(line.cell(0))))
    )
    first = next((line.number for line in table.body if is_transaction(line)), 0)
    for (start, kind), (stop, _) in pairwise([*titles, (SHEET_LINES, "")]):
        if kind == "pending" and (start > first or stop < SHEET_LINES):
            yield range(start, stop)


def _is_odd(row: Row, others: Sequence[Row], columns: Columns) -> bool:
    """Whether the first or last line differs from the other rows, as a balance with no label does."""

    def is_year_first(each: Row) -> bool:
        return bool(re.match(r"\d{4}", str(each.line.cell(columns.date))))

    is_bare = not any(map(str.isalpha, row.text)) and all(other.text for other in others)
    return all(is_year_first(other) != is_year_first(row) for other in others) or (
        is_bare and all(len(other.line.cells) > len(row.line.cells) for other in others)
    )


def _is_total(line: Line, sums: Sums) -> bool:
    """Whether a line's amount is the sum of the rows above it, so that its `Total` is no shop."""
    return bool(summaries_of(line)) and any(
        total and total == read_number(line.cell(at), mark) for (at, mark), total in sums.items()
    )


def _summaries(line: Line, columns: Columns, is_like_row: bool) -> list[Summary]:
    found = summaries_of(line)
    if not is_like_row:
        return found
    # A label is all that the line says, and a shop's name or a row's category is none.
    said = [at for at in columns.descriptions if line.cell(at) != ""]
    return [each for each in found if not each.may_be_shop and (each.column in said or not said)][:1]


def _is_footing(line: Line, columns: Columns) -> bool:
    """Whether a line has no date and a label of its own, such as `Total card transactions`."""
    return (
        not any(map(readings, line.cells))
        and (
            is_blank(day := line.cell(columns.date))
            or (read_number(day) is not None and not column_readings(day))
        )
        and any(leading_phrase("summaries", cell) for cell in line.cells)
    )


def _is_row(line: Line, columns: Columns, money: set[int], has_day: bool, is_inside: bool) -> bool:
    filled = [at for at, cell in enumerate(line.cells) if not is_blank(cell)]
    if has_day:
        return any(not readings(line.cell(at)) for at in filled if at != columns.date)
    if not any(read_number(line.cell(at)) for at in money):
        # Its cells may have slipped into other columns, or have another separator.
        is_wide = is_transaction(line) and 2 * len(filled) > len(columns.header.cells) + 2
        return (is_wide and is_inside) or bool(_DAY_THEN_SUM.match(str(line)))
    if is_inside or is_transaction(line) or leading_phrase("status", line.cell(columns.date)):
        return True
    # Above and below the rows, a count or a sum has a label where the date belongs, or nothing at all.
    day = str(line.cell(columns.date))
    has_text = any(line.cell(at) != "" for at in columns.descriptions if at != columns.date)
    return bool(re.search(r"\d\W+\w+\W+\d|\d[./-]\d", day)) or (has_text and len(filled) > 1 + bool(day))


def _continues(line: Line, row: Row, columns: Columns, is_inside: bool) -> bool:
    """Whether a line holds more of the description above it, and nothing else."""
    filled = {at for at, cell in enumerate(line.cells) if cell != ""}
    is_near = is_inside or (line.number == row.line.number + 1 and 0 not in filled)
    return is_near and filled <= set(columns.descriptions)


def _joined(line: Line, columns: list[int]) -> str:
    texts = (" ".join(str(cell).split()) for at in columns if not is_blank(cell := line.cell(at)))
    return " ".join(dict.fromkeys(texts))


def _row(line: Line, columns: Columns, order: DateOrder, above: Row | None) -> Row:
    day, made, posted = (
        column_readings(line.cell(at)).get(order) for at in (columns.date, columns.made, columns.posted)
    )
    text = _joined(line, columns.descriptions) or _joined(line, columns.spare_texts)
    said = [line.cell(at) for at in (*columns.statuses, columns.date, columns.posted)]
    statuses = {leading_phrase("status", cell) for cell in (*said, *re.findall(r"(?i)^pending\b", text))}
    status = next((each for each in ("cancelled", "pending") if each in statuses), "")
    if is_blank(line.cell(columns.date)):
        has_balance = any(read_number(line.cell(at)) is not None for at in columns.balances)
        if columns.date == columns.posted and any(map(readings, line.cells)) and not has_balance:
            status = status or "pending"
        elif posted:
            day = posted
        elif above and has_balance:
            # Some banks print a date only where it changes. The balance will bear the row out.
            day = above.day
    return Row(line, text, day, made, posted, status)


def _day_in(line: Line, order: DateOrder) -> datetime.date | None:
    found = (days for cell in line.cells for days in (readings(cell), *dates_in(str(cell))))
    return next((days[order] for days in found if order in days), None)
