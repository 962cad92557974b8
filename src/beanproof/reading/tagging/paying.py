"""Which account the owner would use for a dealing, going by the latest ones like it.

Past dealings are polled in circles, from the widest to the narrowest. In each the latest count most, and
a narrow circle with few votes leans on the wider ones.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from beanproof.history.recent import KEPT, Dealing, Recent, main_postings, name_of
from beanproof.history.rows import log_size
from beanproof.reading.tagging.chart import Chart
from beanproof.reading.tagging.network import Floats
from beanproof.records import Entry, Root

CIRCLES = ("anything", "manner", "size", "parent", "account", "payee")
"""Dealings under the same root; those paid in the same manner (as a bill, or in a shop); those that are
also of a like size; those of the account's siblings; the account's own; the payee's."""
_FADING = np.array([0.96, 0.93, 0.9, 0.9, 0.75, 0.7])
"""What is left of a vote for each later one in its circle."""
_DOUBT = np.array([0.5, 1.5, 3.0, 2.5, 0.6, 0.7])
"""How many votes the wider circles have in each."""
_WIDEST, _EACH_PAYEE = 60, 2
_SIZE_SPREAD = 0.7
_USUAL_SIDE = {Root.EXPENSES: 1, Root.INCOME: -1}


class Habit(NamedTuple):
    """The accounts that have faced dealings like one. Arrays have a column for each account of the chart."""

    chances: Floats
    """From all the circles together."""
    shares: Floats
    """A row for each of `CIRCLES`."""
    votes: Floats
    """The weight of each circle."""
    own: tuple[int, ...]
    """The accounts that faced the payee's dealings, or else the account's, newest first."""
    by_payee: bool

    def run(self, account: int) -> int:
        """Return how many of the latest in a row an account has faced."""
        return sum(1 for _ in takewhile(account.__eq__, self.own))


class _Pool(NamedTuple):
    """Dealings of several accounts, newest first, with few of any one payee."""

    account: np.ndarray
    facing: np.ndarray
    size: Floats


class PayingHabits:
    """The habits that some entries show. Make a new one when there are more entries."""

    def __init__(self, chart: Chart, recent: Recent, in_use: np.ndarray) -> None:
        self._chart, self._recent, self._in_use = chart, recent, in_use
        self._pool = lru_cache(maxsize=None)(self._gather)
        self.habit = lru_cache(maxsize=256)(self._habit)
        self.steadiness = self._steadiness()
        """How often an expense was paid like the last on its account, and like most in its manner."""

    def _facing(self, names: Sequence[str]) -> list[int]:
        """A closed account has no vote."""
        index = self._chart.index
        return [index[name] for name in names if name in index and self._in_use[index[name]]]

    def _gather(self, root: Root, side: int) -> _Pool:
        accounts = (account.name for account in self._chart.accounts if account.root is root)
        found = [each for name in accounts for each in self._recent.on(name, side) if each.is_main]
        kept: list[Dealing] = []
        met = Counter[object]()
        for each in sorted(found, key=lambda each: each.entry.date, reverse=True):
            met[key := (each.account, name_of(each.entry))] += 1
            if met[key] <= _EACH_PAYEE and self._facing([each.facing]):
                kept.append(each)
            if len(kept) == 4 * _WIDEST:
                break
        index = self._chart.index
        return _Pool(
            np.array([index[each.account] for each in kept], int),
            np.array([index[each.facing] for each in kept], int),
            np.array([log_size(float(each.value)) for each in kept]),
        )

    def _habit(self, account: int, side: int, value: float, payee: Entry | None) -> Habit:
        """Poll who faces `account` on a side (1 or -1), for an amount (0 if unknown) and an entry's payee."""
        chart, subject = self._chart, self._chart.accounts[account]
        # A refund goes back the way that the purchase went.
        side = _USUAL_SIDE.get(subject.root, side)
        pool = self._pool(subject.root, side)
        dealings = self._recent.on(subject.name, side) or self._recent.on(subject.name, -side)
        own = self._facing([each.facing for each in dealings])
        mains = map(main_postings, (self._recent.like(payee) or [payee]) if payee else ())
        payees = self._facing([main[-side].account for main in mains if main])
        payees = [at for at in payees if at != account and chart.accounts[at].root not in _USUAL_SIDE]
        manner = (chart.billed[pool.account] > 0.5) == (chart.billed[account] > 0.5)
        alike = np.exp(-(((pool.size - log_size(value)) / _SIZE_SPREAD) ** 2)) * bool(value)
        siblings = (chart.families[pool.account] == chart.families[account]) & (pool.account != account)
        circles = [
            (pool.facing, np.ones(len(manner))),
            (pool.facing, manner),
            (pool.facing, manner * alike),
            (pool.facing, siblings * np.where(manner, 1, 0.3) * (subject.name.count(":") > 1)),
            *((np.array(each, int), np.ones(len(each))) for each in (own, payees)),
        ]
        votes = np.array(
            [
                np.bincount(facing, weights * fading ** (np.cumsum(weights) - weights), len(chart.accounts))
                for (facing, weights), fading in zip(circles, _FADING, strict=True)
            ],
            float,
        )
        totals, chances = votes.sum(axis=1), np.zeros(len(chart.accounts))
        for row, total, doubt in zip(votes, totals, _DOUBT, strict=True):
            chances = (row + doubt * chances) / (total + doubt)
        shares = votes / totals[:, None].clip(1e-6)
        return Habit(chances, shares, totals, tuple(payees or own), bool(payees))

    def _steadiness(self) -> tuple[float, float]:
        kept = pairs = 0
        for account in self._chart.accounts:
            dealings = self._recent.on(account.name, 1) if account.root is Root.EXPENSES else ()
            payers = [each.facing for each in dealings[: KEPT // 2] if each.is_main]
            kept += sum(map(str.__eq__, payers, payers[1:]))
            pairs += len(payers[1:])
        pool = self._pool(Root.EXPENSES, 1)
        billed, facing = self._chart.billed[pool.account[:_WIDEST]] > 0.5, pool.facing[:_WIDEST]
        usual = sum(np.bincount(facing[billed == way], minlength=1).max() for way in (True, False))
        return (kept + 1.5) / (pairs + 2), float(usual) / (len(facing) + 1)
