"""How likely an entry's accounts and amounts are, given its words, its date and the other entries.

An entry that is merely new is unlikely too, and so is every variant of it. A slip is unlikely while a
variant is likely. So each field is judged by odds: those of the entry with that field changed, against
the entry as it stands.
"""

import math
import struct
from collections.abc import Sequence
from functools import cache
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.guard.flows import BINS, BINS_A_DECADE, Flow, Profile, root_name
from beanproof.guard.habits import ANY, Habits, Tally, wording

Density = NDArray[np.float64]

_SHIFTS = {-3: 0.05, -2: 0.6, -1: 0.15, 1: 0.05, 2: 0.15}
"""The powers of ten that would put an amount right, with their shares. Most slips lose a decimal point."""
_RECOMBINED = 0.1
"""The chance that a payee keeps one of its accounts and changes the other, as with a new card."""
_NAMED = 20
"""How many times less likely a slip is where the entry's words name the account."""
_KEPT_CENTS = 0.3
"""The share of hundredfold amounts that come about otherwise than by a lost decimal point."""
_MOST_FOR_DIGITS = 12
_ROOT_PAIRS = 25


def _kernel() -> Density:
    """Amounts repeat exactly, or vary by a small factor, and now and then by a large one."""
    decades = abs(np.subtract.outer(np.arange(BINS), np.arange(BINS))) / BINS_A_DECADE
    parts = (0.25, decades == 0), (0.65, np.exp(-decades / 0.2)), (0.1, np.exp(-decades / 0.35))
    kernel: Density = np.sum(
        [share * part / part.sum(axis=1, keepdims=True) for share, part in parts], axis=0
    )
    return kernel


_KERNEL = _kernel()
_AS_BYTES = struct.Struct(f"{BINS}d").pack
"""Several times quicker than numpy at reading a short list."""
_KERNEL_ROWS: list[list[float]] = _KERNEL.T.tolist()


@cache
def _kernel_rows(sizes: tuple[int, ...]) -> Density:
    return _KERNEL.T[list(sizes)]


@cache
def _shifted(size: int) -> tuple[int, ...]:
    """A size, and what each of the shifts makes of it."""
    return size, *(min(max(size + power * BINS_A_DECADE, 0), BINS - 1) for power in _SHIFTS)


class Odds(NamedTuple):
    """The logarithm of the odds that one field is a slip, and the flow that shows it best."""

    log: float
    flow: Flow
    account: str = ""
    """The account in doubt."""
    power: int = 0
    """The power of ten that would make the amount usual."""


class Oddity(NamedTuple):
    """The odds against each field of an entry."""

    direction: Odds
    amount: Odds
    accounts: tuple[Odds, ...]


class _Evidence:
    """The tallies that bear on one entry in one currency. Each has a share, and narrow ones come first."""

    def __init__(self, habits: Habits, profile: Profile, currency: str) -> None:
        self._habits, self._currency = habits, currency
        self._all = habits.tally("all", currency)
        self.accounts = len(self._all.debits) + len(self._all.credits) + 2
        self._levels = [
            [tally for context in level if (tally := habits.tally(*context)).total]
            for level in reversed(wording(profile, currency))
        ]
        self._named = habits.tally("name", currency, profile.name)
        self._shares: list[tuple[float, Tally]] = []
        self._rest = 1.0
        for level in filter(None, self._levels):
            # After Witten and Bell: a context that often brought something new is trusted less.
            trusts = [tally.total / (tally.total + 1.5 * len(tally.counts)) for tally in level]
            weights = [trust / len(tally.counts) for trust, tally in zip(trusts, level, strict=True)]
            scale = self._rest / sum(weights)
            for tally, trust, weight in zip(level, trusts, weights, strict=True):
                self._shares.append((scale * weight * trust / tally.total, tally))
                self._rest -= scale * weight * trust

    def chances(self, flow: Flow) -> tuple[float, float, float]:
        """The chances of the pair of accounts, of the debited one alone, and of the credited one alone."""
        debit, credit, every = flow.debit, flow.credit, self._all
        roots = self._habits.tally("roots", self._currency, root_name(debit), root_name(credit))
        unseen = (roots.total + 0.3) / (every.total + 0.3 * _ROOT_PAIRS)
        debited = (every.debits.get(debit, 0) + 0.3) / (every.total + 0.3 * self.accounts)
        credited = (every.credits.get(credit, 0) + 0.3) / (every.total + 0.3 * self.accounts)
        for account, within in (debit, roots.debits), (credit, roots.credits):
            uses = every.debits.get(account, 0) + every.credits.get(account, 0)
            overall = (uses + 1) / (every.total + self.accounts)
            unseen *= (within.get(account, 0) / (roots.total + 1) + overall) / 2
        novelty = len(every.counts) + 1
        base = (every.counts.get((debit, credit), 0) + novelty * unseen) / (every.total + novelty)
        pair = by_debit = by_credit = 0.0
        for share, tally in self._shares:
            pair += share * tally.counts.get((debit, credit), 0)
            by_debit += share * tally.debits.get(debit, 0)
            by_credit += share * tally.credits.get(credit, 0)
        recombined = by_debit * min(1, base / debited) + by_credit * min(1, base / credited)
        return (
            (1 - 2 * _RECOMBINED) * pair + _RECOMBINED * recombined + self._rest * base,
            by_debit + self._rest * debited,
            by_credit + self._rest * credited,
        )

    def sizes(self, flow: Flow, asked: tuple[int, ...]) -> list[float]:
        """The chances of some sizes for the flow's accounts."""
        pair = flow.debit, flow.credit
        sides = [
            self._habits.tally("debit", self._currency, flow.debit),
            self._habits.tally("credit", self._currency, flow.credit),
        ]
        levels = [
            [(tally.sizes[pair], tally.counts[pair]) for tally in level if pair in tally.counts]
            for level in ((*self._levels, [self._all]) if pair in self._all.counts else ())
        ]
        levels += [
            [(tally.sizes[ANY], tally.total) for tally in level if tally.total]
            for level in (sides, [self._all])
        ]
        mixed, rest = [0.0] * BINS, 1.0
        for seen in filter(None, levels):
            # A rare word, or a rarely used account, says more about the amount than a common one.
            scale = rest / sum([count**-0.5 for _, count in seen])
            for sizes, count in seen:
                each = scale * count**-0.5 / (count + 0.5 + 0.5 * len(sizes))
                rest -= each * count
                for size, times in sizes.items():
                    mixed[size] += each * times
        floor = (rest + 1e-3) / BINS
        return [
            chance + floor for chance in _kernel_rows(asked).dot(np.frombuffer(_AS_BYTES(*mixed))).tolist()
        ]

    def size_by_words(self, flow: Flow) -> float:
        """The chance of the flow's size from the words and the date alone, whatever the accounts."""
        row, chance = _KERNEL_ROWS[flow.size], 0.0
        for share, tally in (*self._shares, (self._rest / (self._all.total + 1), self._all)):
            sizes = tally.sizes.get(ANY, {})
            chance += share * sum(map(mul, map(row.__getitem__, sizes), sizes.values()))
        return chance + 1e-3 / BINS

    def lost_point(self, flow: Flow) -> float:
        """How much likelier the last digits are if the decimal point was lost: 3180 has no cents."""
        if not flow.roundness:
            return _KEPT_CENTS
        shares = [1 / 3] * 3
        for tally in self._all, self._habits.tally("debit", self._currency, flow.debit), self._named:
            counts = zip(tally.roundness, shares, strict=True)
            shares = [(count + 4 * share) / (tally.total + 4) for count, share in counts]
        cents, whole, hundreds = shares
        return min(cents / whole if flow.roundness == 1 else 1 + whole / hundreds, _MOST_FOR_DIGITS)

    def is_new(self, account: str) -> bool:
        """Whether no other entry has the account."""
        return account not in self._all.debits and account not in self._all.credits


def oddity(habits: Habits, profile: Profile) -> Oddity | None:
    """Weigh an entry that `habits` does not count. There is nothing to weigh if it moves no money."""
    if not (flows := profile.flows):
        return None
    evidence = {currency: _Evidence(habits, profile, currency) for currency in {f.currency for f in flows}}
    mirrors, accounts = [], []
    shifts: dict[int, list[float]] = {power: [] for power in _SHIFTS}
    for flow in flows:
        known = evidence[flow.currency]
        pair, debited, credited = known.chances(flow)
        as_it_is, *shifted = known.sizes(flow, _shifted(flow.size))
        # A refund is as large as a purchase, so the size says less about the direction than it seems to.
        mirrored = flow.mirrored
        by_size = math.sqrt(known.sizes(mirrored, (flow.size,))[0] / as_it_is)
        mirrors.append(math.log(by_size * known.chances(mirrored)[0] / pair))
        for (power, logs), chance in zip(shifts.items(), shifted, strict=True):
            digits = known.lost_point(flow) if power == -2 else 1
            logs.append(math.log(digits * chance / as_it_is))
        misfit = math.sqrt(known.size_by_words(flow) / as_it_is)
        # The rival is a slip that picks any account at all, and leaves the other one standing.
        for account, other in (flow.debit, credited), (flow.credit, debited):
            # An account with one entry was most likely opened for it; slips land on those in use.
            rivals = known.accounts ** (2 if known.is_new(account) else 1)
            rivals *= _NAMED if profile.names(account) else 1
            accounts.append(Odds(math.log(misfit * other / pair / rivals), flow, account))
    amounts = [_pooled(logs, flows, power, _SHIFTS[power]) for power, logs in shifts.items()]
    return Oddity(_pooled(mirrors, flows), max(amounts, key=lambda odds: odds.log), tuple(accounts))


def _pooled(logs: Sequence[float], flows: Sequence[Flow], power: int = 0, share: float = 1) -> Odds:
    """The flows of one entry are far from independent, so together they count for less than their sum."""
    log = sum(logs) / math.sqrt(len(logs)) + math.log(share)
    return Odds(log, flows[logs.index(max(logs))], power=power)
