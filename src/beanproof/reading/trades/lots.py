"""Which lots a sale comes out of, and what they cost."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from beanproof.ledger.ledger import Ledger
from beanproof.reading.phrasing import says
from beanproof.reading.roles.labels import Role
from beanproof.reading.trades.deal import Deal
from beanproof.records import Cost, Lot

_LONGEST_COST = 8
"""A cost with more decimals was divided out of a total, and is no way to name a lot."""


class Draw(NamedTuple):
    """Units that leave the account under one cost specification."""

    units: Decimal
    cost: Cost
    basis: Decimal


def named_lots(deal: Deal, lots: Sequence[Lot]) -> list[Lot] | None:
    """Return the lots that the note picks by date, cost, label or age; None if it picks none."""
    labelled = [lot for lot in lots if lot.label and lot.label.casefold() in deal.marked.text.casefold()]
    cost, days = deal.stated.get(Role.LOT), deal.lot_days
    if labelled or cost or days:
        return [
            lot
            for lot in labelled or lots
            if (not cost or abs(lot.cost - cost.value) < Decimal("0.005"))
            and (not days or days[0] <= lot.date <= days[1])
        ]
    for age, pick in ("oldest", min), ("newest", max):
        if says(deal.lot, "trades", age):
            return [pick(lots, key=lambda lot: lot.date)]
    return [] if deal.lot else None


def by_booking_method(ledger: Ledger, deal: Deal, account: str, units: Decimal) -> list[Draw] | None:
    """Let Beancount pick the lots. None where the account's method leaves the choice open."""
    trial = ledger.attempt(f'{deal.day} * ""\n  {account}  -{units:f} {deal.commodity} {{}}\n  {account}\n')
    filled = [posting for entry in trial.entries for posting in entry.postings if posting.is_plain]
    return [Draw(units, Cost(), filled[0].number)] if len(filled) == 1 and filled[0].number > 0 else None


def choices(lots: Sequence[Lot], units: Decimal) -> list[list[Draw]]:
    """Return a way to sell for each lot: that one first, and then the oldest of the others."""
    found: dict[frozenset[Draw], list[Draw]] = {}
    by_age = sorted(lots, key=lambda lot: lot.date)
    for first in by_age:
        draws, left = [], units
        for lot in first, *(other for other in by_age if other is not first):
            if taken := min(left, lot.units):
                draws.append(Draw(taken, _cost(lot), taken * lot.cost))
                left -= taken
        found.setdefault(frozenset(draws), draws)
    return list(found.values())


def _cost(lot: Lot) -> Cost:
    if -int(lot.cost.as_tuple().exponent) > _LONGEST_COST:
        return Cost(date=lot.date, label=lot.label or None)
    return Cost(lot.cost, currency=lot.cost_currency, date=lot.date, label=lot.label or None)
