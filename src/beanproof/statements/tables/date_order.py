"""Finds the one order of day, month and year that fits a column of dates."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence

from beanproof.statements.dates import Days, column_readings, dates_in, readings
from beanproof.statements.statement import Choice, DateOrder, Line, Question, StatementError, UnsettledError
from beanproof.statements.tables.headings import parts_of
from beanproof.statements.words import key, phrases
from beanproof.text.tokens import vocabulary

_LONGEST_SPAN = datetime.timedelta(days=400)
_DECADE = datetime.timedelta(days=3650)
_POSTING_DAYS = 10
"""The most that a bank takes to post a row."""

ByOrder = Mapping[DateOrder, tuple[datetime.date, ...]]
"""A column's dates as each order reads them."""


def find_order(
    rows: Sequence[Line],
    column: int,
    lines: Sequence[Line],
    header: Line,
    opened: datetime.date,
    currency: str,
) -> DateOrder:
    """Return the order of the dates in a column of `rows`. The file's other `lines` may settle it."""
    dated = [(line, found) for line in rows if (found := column_readings(line.cell(column)))]
    orders = [order for order in DateOrder if all(order in found for _, found in dated)]
    if not orders:
        odd = [next(line for line, found in dated if order not in found) for order in list(DateOrder)[:2]]
        shown = " and ".join(f"{line.cell(column)!r} on line {line.number}" for line in dict.fromkeys(odd))
        raise StatementError(f"no one order of day and month fits {shown}. Mend it, or pass --date-order.")
    days = {order: tuple(found[order] for _, found in dated) for order in orders}
    if len(set(days.values())) == 1:
        return orders[0]
    sample = str(dated[0][0].cell(column))
    tests: list[Callable[[DateOrder], bool]] = [
        lambda order: _year_fits(order, days, sample, opened, currency),
        lambda order: _fits_other_dates(order, lines, sample),
        lambda order: _posts_soon(order, dated),
        lambda order: order is DateOrder.DMY and _is_day_first(header, currency),
        lambda order: _is_usual(order, {other: days[other] for other in orders}, currency),
    ]
    for test in tests:
        orders = list(filter(test, orders)) or orders
        if len({days[order] for order in orders}) == 1:
            return orders[0]
    line, found = next(each for each in dated if len({each[1][order] for order in orders}) > 1)
    text = f"{str(line.cell(column))!r} on line {line.number} can be read in several ways."
    choices = (Choice(order, f"{found[order].day} {found[order]:%B %Y}") for order in orders)
    raise UnsettledError(Question("--date-order", text, tuple(choices)))


def _span(days: Sequence[datetime.date]) -> datetime.timedelta:
    return max(days) - min(days)


def _custom(currency: str) -> DateOrder | None:
    """How the currency's country writes a date in figures, if it has one way."""
    customs = vocabulary("dates")["order"]
    if key(currency) in phrases("currencies", "year_first") or currency in customs["either"].split():
        return None
    return DateOrder.MDY if currency in customs["month_first"].split() else DateOrder.DMY


def _year_fits(order: DateOrder, days: ByOrder, sample: str, opened: datetime.date, currency: str) -> bool:
    """With two digits for the year, the wrong end of the date scatters the rows over decades."""
    if DateOrder.YMD not in days:
        return True
    brief = [o for o in days if _span(days[o]) <= _LONGEST_SPAN and max(days[o]) >= opened]
    year_first = key(currency) in phrases("currencies", "year_first")
    if DateOrder.YMD not in brief or ("." in sample and not year_first):
        return order is not DateOrder.YMD
    if brief == [DateOrder.YMD]:
        # A few years of rows that fall on one day of the month look brief too when read backwards.
        return order is DateOrder.YMD or (not year_first and _span(days[order]) < _DECADE)
    return order is not DateOrder.YMD or year_first or "/" not in sample


def _fits_other_dates(order: DateOrder, lines: Sequence[Line], sample: str) -> bool:
    """A value date or the statement's period may show what the booking dates don't."""
    mark = re.search(r"[./-]|$", sample)
    cells = (str(cell) for line in lines for cell in line.cells if mark and mark[0] in str(cell))
    return all(order in found for cell in cells for found in dates_in(cell))


def _posts_soon(order: DateOrder, dated: Sequence[tuple[Line, Days]]) -> bool:
    """Two dates of one row lie days apart, and months apart if day and month are swapped."""
    return all(
        abs((other[order] - found[order]).days) <= _POSTING_DAYS
        for line, found in dated
        for cell in line.cells
        if order in (other := readings(cell))
    )


def _is_day_first(header: Line, currency: str) -> bool:
    is_foreign = any(parts_of(cell, "languages") for cell in header.cells)
    return is_foreign and _custom(currency) is DateOrder.DMY


def _is_usual(order: DateOrder, days: ByOrder, currency: str) -> bool:
    """Whether two of these hold, and neither of the first two for another order.

    The rows are sorted; they lie close together; it is the custom of the currency's country.
    """
    own, others = days[order], [found for found in days.values() if found != days[order]]

    def is_sorted(found: tuple[datetime.date, ...]) -> bool:
        return list(found) in (sorted(found), sorted(found, reverse=True))

    by_sorting = is_sorted(own) - any(map(is_sorted, others))
    closest = min(map(_span, others))
    by_span = (4 * _span(own) < closest) - (4 * closest < _span(own))
    return min(by_sorting, by_span) >= 0 and by_sorting + by_span + (order is _custom(currency)) >= 2
