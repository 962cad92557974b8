"""Reads a column of dates. One order of day and month must fit them all."""

import datetime
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from beanproof.statements.statement import Cell, DateOrder, Line, StatementError
from beanproof.statements.words import key, table
from beanproof.text.tokens import fold

_CLOCK = re.compile(r"(?:t|\b)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt)? ?(?:[+-][\d:]+)?$")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?: ?\d{6})?")
_SERIALS = range(32874, 73051)
"""A spreadsheet's day numbers from 1990 to 2099."""
_LONGEST_SPAN = datetime.timedelta(days=400)


@lru_cache(maxsize=4096)
def readings(cell: Cell) -> Mapping[DateOrder, datetime.date]:
    """Return the date that a cell is under each order that fits it."""
    text = " ".join(fold(str(cell)).split())
    if not 6 <= len(text) <= 60 or re.search(r"[;|]", text):
        return {}
    text = _CLOCK.sub("", text).strip()
    if compact := _COMPACT.fullmatch(text):
        text = "-".join(compact.groups())
    parts = [part for part in re.findall(r"[0-9]+|[^\W\d]+", text) if key(part) not in table("dates")]
    if len(parts) != 3 or re.search(r"\d,\d", text):
        return {}
    found = {order: day for order in DateOrder if (day := _date(dict(zip(order, parts, strict=True))))}
    if len(found) == 1 and (len(parts[0]) == 4 or not all(map(str.isdigit, parts))):
        return dict.fromkeys(DateOrder, *found.values())
    if re.fullmatch(r"\d+\. ?\d+\. ?\d+", text) and DateOrder.DMY in found:
        # No country writes the month first with dots.
        found.pop(DateOrder.MDY, None)
    return found


def _date(parts: Mapping[str, str]) -> datetime.date | None:
    year, month, day = parts["y"], table("months").get(key(parts["m"]), parts["m"]), parts["d"]
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    try:
        century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
        date = datetime.date(century + int(year), int(month), int(day))
    except ValueError:
        return None
    return date if 1900 <= date.year < 3000 else None


def read_day(cell: Cell, order: DateOrder) -> datetime.date | None:
    """Read a cell of the date column, where a spreadsheet may have left its own number for the day."""
    if (serial := re.fullmatch(r"([0-9]{5})(?:[.,][0-9]+)?", str(cell))) and int(serial[1]) in _SERIALS:
        return datetime.date(1899, 12, 30) + datetime.timedelta(days=int(serial[1]))
    return readings(cell).get(order)


def find_order(lines: Sequence[Line], column: int, opened: datetime.date) -> DateOrder:
    """Return the one order that fits, given the day on which the account was opened."""
    dated = [(line, found) for line in lines if (found := readings(line.cell(column)))]
    orders = [order for order in DateOrder if all(order in found for _, found in dated)]
    if not orders:
        odd = [next(line for line, found in dated if order not in found) for order in list(DateOrder)[:2]]
        shown = " and ".join(f"{line.cell(column)!r} on line {line.number}" for line in dict.fromkeys(odd))
        raise StatementError(f"no one order of day and month fits {shown}. Mend it, or pass --date-order.")
    days = {order: [found[order] for _, found in dated] for order in orders}
    if dated and DateOrder.YMD in orders and len(orders) > 1:
        # With two digits for the year, the wrong end of the date scatters the rows over decades.
        brief = [o for o in orders if max(days[o]) - min(days[o]) <= _LONGEST_SPAN and max(days[o]) >= opened]
        if brief == [DateOrder.YMD] or DateOrder.YMD not in brief:
            orders = [order for order in orders if (order is DateOrder.YMD) == (brief == [DateOrder.YMD])]
    for line, found in dated:
        if len(meanings := sorted({found[order] for order in orders})) > 1:
            if settled := _order_beside(lines, orders):
                return settled
            flags = " or ".join(f"--date-order {order}" for order in orders)
            raise StatementError(
                f"{line.cell(column)!r} on line {line.number} may be {' or '.join(map(str, meanings))}, "
                f"and no other date settles it. Pass {flags}."
            )
    return orders[0]


def _order_beside(lines: Sequence[Line], orders: Sequence[DateOrder]) -> DateOrder | None:
    """A value date in another column may show what the booking dates don't."""
    others = [
        found for line in lines for cell in line.cells if "/" in str(cell) and (found := readings(cell))
    ]
    fitting = [order for order in orders if all(order in found for found in others)]
    return fitting[0] if len(fitting) == 1 else None
