"""Reads a column of dates. One order of day and month must fit them all."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from beanproof.statements.headings import parts_of
from beanproof.statements.statement import (
    Cell,
    Choice,
    DateOrder,
    Line,
    Question,
    StatementError,
    UnsettledError,
)
from beanproof.statements.words import key, phrases, table
from beanproof.text.tokens import fold, vocabulary

Days = Mapping[DateOrder, datetime.date]

_ZONE = r"(?:(?:z|utc|gmt|msk|[a-z]{1,2}[sde]?t)\b)? ?(?:[+-]\d\d?(?::?\d\d)?\b)? ?(?:[\[(].*[\])])?"
_CLOCK = re.compile(rf"(?:t|\b)\d\d?[:h]\d\d(?::\d\d(?:[.,:]\d+)?)? ?(?:[ap]\.?m\b\.?)? ?{_ZONE}")
_AFTER_ISO = re.compile(r"(?<=^\d{4}-\d\d-\d\d)(?:[ t-]\d\d\.\d\d.*|z|[+-]\d\d:\d\d)$")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[ t]?\d{6}(?:\.\d{3})?z?)? ?(?:\[.*\])?")
_SERIALS = range(32874, 73051)
"""A spreadsheet's day numbers from 1990 to 2099."""
_BUDDHIST_YEARS, _BUDDHIST_OFFSET = range(2520, 2650), 543
_LONGEST_SPAN = datetime.timedelta(days=400)
_DECADE = datetime.timedelta(days=3650)
_POSTING_DAYS = 10
"""The most that a bank takes to post a row."""


@lru_cache(maxsize=65536)
def readings(cell: Cell) -> Days:
    """Return the date that a cell is under each order that fits it."""
    text = " ".join(fold(str(cell)).split())
    if not 6 <= len(text) <= 60 or re.search(r"[;|]", text):
        return {}
    text = _CLOCK.sub(" ", _AFTER_ISO.sub("", text)).strip()
    if compact := _COMPACT.fullmatch(text):
        text = "-".join(compact.groups())
    parts = [part for part in re.findall(r"[0-9]+|[^\W\d]+", text) if key(part) not in table("dates")]
    # The groups of 1 020.05 and 1.020,05 are no day, month and year.
    if len(parts) != 3 or re.search(r"\d,\d|^[-+($€£]|^\d+ \d+\.\d+$", text):
        return {}
    found = {order: day for order in DateOrder if (day := _date(dict(zip(order, parts, strict=True))))}
    if len(found) == 1 and (len(parts[0]) == 4 or not all(map(str.isdigit, parts))):
        return dict.fromkeys(DateOrder, *found.values())
    if re.fullmatch(r"\d+\. ?\d+\. ?\d+\.?", text) and DateOrder.DMY in found:
        # No country writes the month first with dots.
        found.pop(DateOrder.MDY, None)
    if parts[1].isalpha() and DateOrder.DMY in found:
        return dict.fromkeys(DateOrder, found[DateOrder.DMY])
    return found


def _date(parts: Mapping[str, str]) -> datetime.date | None:
    year, month, day = parts["y"], table("months").get(key(parts["m"]), parts["m"]), parts["d"]
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    try:
        number = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
        date = datetime.date(number - _BUDDHIST_OFFSET * (number in _BUDDHIST_YEARS), int(month), int(day))
    except ValueError:
        return None
    return date if 1900 <= date.year < 3000 else None


def column_readings(cell: Cell) -> Days:
    """Read a cell of a date column, where bare digits are a date too: 46098, 170326, 17032026, Unix time."""
    if found := readings(cell):
        return found
    if both := re.fullmatch(r"([\d./-]{6,10}) \(?[^\W\d][^\d]{1,12}[\d./-]{6,10}\)?", str(cell)):
        return readings(both[1])  # "03/22/2021 as of 03/19/2021"
    if not (number := re.fullmatch(r"([0-9]{5,13})(?:[.,][0-9]+)?", str(cell))):
        return {}
    digits = number[1]
    if int(digits) in _SERIALS and len(digits) == 5:
        return dict.fromkeys(DateOrder, datetime.date(1899, 12, 30) + datetime.timedelta(days=int(digits)))
    if len(digits) in (10, 13) and digits[0] == "1":
        return dict.fromkeys(
            DateOrder, datetime.datetime.fromtimestamp(int(digits[:10]), datetime.UTC).date()
        )
    return readings(f"{digits[:2]}-{digits[2:4]}-{digits[4:]}") if len(digits) in (6, 8) else {}


def dates_in(text: str) -> list[Days]:
    """Return the readings of each date in figures that stands in a text."""
    spans = re.finditer(r"(?<![\d./-])\d{1,4}([./-])\d\d?\1\d{2,4}(?![\d/-])", text[:300])
    return [found for span in spans if (found := readings(span[0]))]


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


Columns = Mapping[DateOrder, tuple[datetime.date, ...]]


def _span(days: Sequence[datetime.date]) -> datetime.timedelta:
    return max(days) - min(days)


def _custom(currency: str) -> DateOrder | None:
    """How the currency's country writes a date in figures, if it has one way."""
    customs = vocabulary("dates")["order"]
    if key(currency) in phrases("currencies", "year_first") or currency in customs["either"].split():
        return None
    return DateOrder.MDY if currency in customs["month_first"].split() else DateOrder.DMY


def _year_fits(order: DateOrder, days: Columns, sample: str, opened: datetime.date, currency: str) -> bool:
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


def _is_usual(order: DateOrder, days: Columns, currency: str) -> bool:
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
