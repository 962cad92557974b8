"""Reads a cell as a date, in each order of day, month and year that fits it."""

import datetime
import re
from collections.abc import Mapping
from functools import lru_cache

from beanproof.statements.statement import Cell, DateOrder
from beanproof.statements.words import key, table
from beanproof.text.tokens import fold

Days = Mapping[DateOrder, datetime.date]

_ZONE_NAME = r"(?:(?:[a-z]+/[a-z_]+|z|utc|gmt|msk|wib|[a-z]{1,2}[sde]?t)\b)?"
_ZONE = rf"{_ZONE_NAME} ?(?:[+-]\d\d?(?::?\d\d)?\b ?{_ZONE_NAME})? ?(?:[\[(].*[\])])?"
_HOUR = r"\d\d?[:h时時]\d\d?(?:[:分](?:\d\d?(?:[.,:]\d+|秒)?)?)?"
_CLOCK = re.compile(rf"(?:[t_]|\b){_HOUR} ?(?:[ap]\.? ?m\b\.?)? ?{_ZONE}")
_DOTTED_CLOCK = re.compile(r"(?<=^\d\d\.\d\d\.\d{4}),? [012]\d\.[0-5]\d(?:\.[0-5]\d)?$")
_AFTER_ISO = re.compile(r"(?<=^\d{4}-\d\d-\d\d)(?:[ t-]\d\d\.\d\d.*|z|[+-]\d\d:\d\d)$")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[ t]?\d{6}(?:\.\d{3})?z?)? ?(?:\[.*\])?")
_ERA = re.compile(
    r"(?:(?P<era>[hr]|平成|令和)|(?=1[01]\d\D))(?P<year>\d{1,3})(?P<rest>([./-])\d\d?\4\d\d?|年.*)"
)
_ERAS = {"h": 1988, "平成": 1988, "r": 2018, "令和": 2018, "": 1911}
"""The year before the first of Japan's eras, and of Taiwan's, whose years have three digits."""
_SERIALS = range(32874, 73051)
"""A spreadsheet's day numbers from 1990 to 2099."""
_BUDDHIST_YEARS, _BUDDHIST_OFFSET = range(2520, 2650), 543


@lru_cache(maxsize=65536)
def readings(cell: Cell) -> Days:
    """Return the date that a cell is under each order that fits it."""
    text = " ".join(fold(str(cell)).split())
    if not 6 <= len(text) <= 60 or re.search(r"[;|]", text):
        return {}
    text = _CLOCK.sub(" ", _AFTER_ISO.sub("", _DOTTED_CLOCK.sub("", text))).strip()
    if era := _ERA.fullmatch(text):
        text = f"{int(era['year']) + _ERAS[era['era'] or '']}{era['rest']}"
    elif compact := _COMPACT.fullmatch(text):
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
    if stamp := re.fullmatch(r"(20\d{6})(?:\d{4}|;\d{6})", str(cell)):
        return readings(stamp[1])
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
