"""The latest dealings of each account: what moved, with whom, and which account faced it."""

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from beanproof.history.payees import payee_key
from beanproof.ledger.table import EntryTable, members
from beanproof.records import Entry, Posting

KEPT = 20
"""So many of the latest dealings on each side of an account show today's habits."""
_LATEST = 200
_ROUNDING = Decimal("0.011")


class Share(NamedTuple):
    """A posting beside an entry's main one, at a round rate of it: VAT at 0.2, or a friend's half at 1."""

    account: str
    rate: Decimal


class Dealing(NamedTuple):
    """One account's part in a booked entry. A side is 1 for a debit and -1 for a credit."""

    entry: Entry
    account: str
    side: int
    value: Decimal
    facing: str
    """The account of the largest posting on the other side: for groceries, the card that paid."""
    is_main: bool
    """Whether this is the largest posting on its own side."""
    share: Share | None


def main_postings(entry: Entry) -> dict[int, Posting]:
    """Return the largest debit under 1 and the largest credit under -1; nothing if a side is missing."""
    currencies = [leg.currency for leg in entry.postings if leg.is_plain]
    usual = max(currencies, key=currencies.count, default="")
    found = {}
    for leg in sorted(entry.postings, key=lambda leg: (leg.currency == usual, abs(leg.number))):
        if leg.number:
            found[1 if leg.number > 0 else -1] = leg
    return found if len(found) == 2 else {}


def _share(entry: Entry, own: Posting) -> Share | None:
    beside = [leg for leg in entry.postings if leg is not own and leg.number * own.number > 0]
    if len(entry.postings) != 3 or len(beside) != 1 or not all(leg.is_plain for leg in entry.postings):
        return None
    (other,) = beside
    for steps in 100, 200, 400:
        rate = (other.number / own.number * steps).to_integral_value() / steps
        if rate and abs(own.number * rate - other.number) <= _ROUNDING:
            return Share(other.account, rate)
    return None


def name_of(entry: Entry) -> tuple[str, ...]:
    """Return the key of an entry's payee."""
    return payee_key(entry.payee, entry.narration)


class Recent:
    """The latest entries of each account, and the latest of all."""

    def __init__(self, table: EntryTable) -> None:
        self._on: dict[tuple[str, int], list[Dealing]] = defaultdict(list)
        self._with: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        rows = set(range(len(table))[-_LATEST:])
        if len(table) > _LATEST:
            for own in members(np.unique(table.legs.account, return_inverse=True)[1], table.owners):
                rows.update(own[-KEPT:])
        for at in sorted(rows):
            self.add(table[at])

    def add(self, entry: Entry) -> None:
        """Learn from one more entry, of any date."""
        if not (main := main_postings(entry)):
            return
        insort(self._with[name_of(entry)], entry, key=lambda each: each.date)
        legs = {(leg.account, 1 if leg.number > 0 else -1): leg for leg in entry.postings if leg.number}
        for (account, side), leg in legs.items():
            is_main = main[side].account == account
            dealing = Dealing(
                entry, account, side, abs(leg.number), main[-side].account, is_main, _share(entry, leg)
            )
            insort(self._on[account, side], dealing, key=lambda each: each.entry.date)

    def on(self, account: str, side: int) -> Sequence[Dealing]:
        """Return the latest dealings on one side of an account, newest first."""
        return self._on.get((account, side), [])[: -KEPT - 1 : -1]

    def like(self, entry: Entry) -> Sequence[Entry]:
        """Return the latest entries with the payee of one, newest first."""
        return self._with.get(name_of(entry), [])[: -KEPT - 1 : -1]
