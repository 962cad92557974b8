"""How much each side of a scenario moves."""

from collections.abc import Sequence
from decimal import Decimal

from beanproof.bench.grading.sides import Side
from beanproof.bench.grading.vocabulary import CREDIT, DEBIT, Heading
from beanproof.records import Root
from beanproof.text.figure import Figure, Unit

_TOKEN_SHARE = Decimal("0.01")


def money(figures: Sequence[Figure]) -> list[Figure]:
    """The sums of money. Bare numbers are counts unless nothing has a currency."""
    by_unit = ([f for f in figures if f.unit is unit and f.value] for unit in (Unit.MONEY, Unit.NUMBER))
    return next(filter(None, by_unit), [])


def in_units(value: Decimal, unit: int) -> Decimal:
    """On a sheet kept in millions, "500 million" and "500" are the same sum."""
    return value / unit if value >= unit else value


def available(heading: Heading, sign: int) -> Decimal | None:
    """The most that can be taken from an asset or paid off a liability; None for any other move."""
    reduces = (heading.root, sign) in ((Root.ASSETS, CREDIT), (Root.LIABILITIES, DEBIT))
    return -sign * heading.balance if reduces else None


def amounts(sides: Sequence[Side], figures: Sequence[Figure], unit: int) -> list[Decimal]:
    """An amount for each side. Where debits and credits differ, the rest is a gain or a loss."""
    sums = money(figures)
    if len({figure.value for figure in sums}) > 1:
        return [in_units(value, unit) for value in _shared_out(sides, sums)]
    if sums:
        total = in_units(sums[0].value, unit)
    else:
        # With no sum there is still a direction, which a small share of what there is will show.
        shares = [figure.value for figure in figures if figure.unit in (Unit.PERCENT, Unit.FRACTION)]
        limits = [limit for side in sides if (limit := available(side.headings[0], side.sign))]
        total = (limits[0] * shares[0] if shares else min(limits) * _TOKEN_SHARE) if limits else Decimal(1)
    return [total / sum(other.sign == side.sign for other in sides) for side in sides]


def _shared_out(sides: Sequence[Side], sums: Sequence[Figure]) -> list[Decimal]:
    """Where each part has its sum and the whole has none, as with principal and interest, add them up."""
    for whole in sides:
        parts = [side for side in sides if side.sign != whole.sign]
        if len(parts) == len(sums) == len(sides) - 1:
            values = iter(figure.value for figure in _nearest(parts, sums))
            total = sum((figure.value for figure in sums), Decimal())
            return [total if side is whole else next(values) for side in sides]
    return [figure.value for figure in _nearest(sides, sums)]


def _nearest(sides: Sequence[Side], sums: Sequence[Figure]) -> list[Figure]:
    """Pair the sides with the sums, the closest first, and use no sum twice while another is free."""

    def distance(pair: tuple[int, Figure]) -> tuple[bool, int]:
        offset, figure = sides[pair[0]].offset, pair[1]
        return offset < 0, min(abs(offset - figure.start), abs(offset - figure.end))

    if len(sides) == len(sums) and all(side.offset >= 0 for side in sides):
        return list(sums)
    pairs = sorted(((at, figure) for at in range(len(sides)) for figure in sums), key=distance)
    chosen: dict[int, Figure] = {}
    for at, figure in pairs:
        if figure not in chosen.values():
            chosen.setdefault(at, figure)
    for at, figure in pairs:
        chosen.setdefault(at, figure)
    return [chosen[at] for at in range(len(sides))]
