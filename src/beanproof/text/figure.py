"""A number found in a text."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum


class Unit(StrEnum):
    """What a figure counts, as far as its spelling tells."""

    MONEY = "money"
    """It has a currency sign, code or word: `$40`, `forty bucks`, `12,50 €`."""
    NUMBER = "number"
    """Bare, so either money or a count: `31.80`, `three`, `2,000`."""
    PERCENT = "percent"
    """The value is the share: `6%` is 0.06. So is the discount in the terms `2/10, n/30`."""
    FRACTION = "fraction"
    """`half`, `a third`, `three quarters`, `2/3 of`."""
    DAYS = "days"
    WEEKS = "weeks"
    MONTHS = "months"
    YEARS = "years"


A_YEAR = {Unit.DAYS: 366, Unit.WEEKS: 52, Unit.MONTHS: 12, Unit.YEARS: 1}


@dataclass(frozen=True, slots=True)
class Figure:
    """A number with its place in the text. Parts of dates, times and identifiers are no figures."""

    value: Decimal
    """Never negative."""
    unit: Unit
    start: int
    end: int
    """The span takes in the currency sign or word, a multiplier and `%`, but not a unit of time."""
    currency: str = ""
    """The currency that the text names, as the ledger spells it."""
    spelled: bool = False
    """Written in words."""
    sign: int = 0
    """-1 or 1 where the text puts a sign before the number."""
    alternative: Decimal | None = None
    """The other reading of a number such as `1.080`, where nothing settles it."""


def sums(figures: Iterable[Figure]) -> list[Figure]:
    """Return the figures that may be money."""
    return [figure for figure in figures if figure.unit in (Unit.MONEY, Unit.NUMBER)]


def is_whole(number: Decimal) -> bool:
    """`number % 1` would raise for one of more digits than Decimal keeps, as a scale or a product makes."""
    return number == number.to_integral_value()
