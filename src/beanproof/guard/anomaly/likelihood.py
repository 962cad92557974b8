"""How likely an entry's accounts and amounts are, given its words, its date and the other entries.

An entry that is merely new is unlikely too, and so is every variant of it. A slip is unlikely while a
variant is likely. So each field is judged by odds: those of the entry with that field changed, against
the entry as it stands.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from beanproof.guard.anomaly.features import (
    EVERY,
    NAME,
    NOWHERE,
    SEASON,
    TEXT,
    WORDS,
    Counts,
    Features,
    Floats,
    FlowTable,
    TallyCounts,
)
from beanproof.history.flows import BINS, BINS_A_DECADE, Flow, Profile
from beanproof.history.habits import Habits
from beanproof.ledger.table import Ints

_SHIFTS = {-3: 0.05, -2: 0.6, -1: 0.15, 1: 0.05, 2: 0.15}
"""The powers of ten that might correct an amount, with priors. Most slips lose a decimal point."""
_RECOMBINED = 0.1
"""The chance that a payee keeps one of its accounts and changes the other, as with a new card."""
_NAMED = 20
"""How many times less likely a slip is where the entry's words name the account."""
_KEPT_CENTS = 0.3
"""The share of hundredfold amounts that come about otherwise than by a lost decimal point."""
_MOST_FOR_DIGITS = 12
_ROOT_PAIRS = 25
_AT_A_TIME = 1000


@cache
def _kernel(*powers: int) -> Floats:
    """For a flow's size and a seen one, the chance of the former, moved by each power of ten.

    Amounts repeat exactly, or vary by a small factor, and now and then by a large one.
    """
    decades = abs(np.subtract.outer(np.arange(BINS), np.arange(BINS))) / BINS_A_DECADE
    parts = (0.25, decades == 0), (0.65, np.exp(-decades / 0.2)), (0.1, np.exp(-decades / 0.35))
    kernel = np.sum([share * part / part.sum(axis=1, keepdims=True) for share, part in parts], axis=0)
    moved = [kernel.T[(np.arange(BINS) + power * BINS_A_DECADE).clip(0, BINS - 1)] for power in powers]
    return np.ascontiguousarray(np.stack(moved, axis=2))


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
    account: Odds
    surprises: Sequence[float]
    """The negative log probabilities of the payee and of the words, given the first flow's accounts."""


class _Mixture:
    """Probabilities for some flows, mixed from their contexts. The narrowest context is trusted first."""

    def __init__(self, counts: Counts, features: Features) -> None:
        self._counts, self._flows, self._features = counts, counts.flows, features
        self._whole = whole = features.account_keys().whole
        self._total, self._novelty = counts.flows(whole), counts.pairs(whole) + 1
        self.accounts = counts.accounts(whole) + 2
        totals, pairs = counts.flows(features.wording), counts.pairs(features.wording)
        # After Witten and Bell: a context that often brought something new is trusted less.
        trusts = _ratio(totals, totals + 1.5 * pairs)
        parts, self._rest = _share_out(_ratio(trusts, pairs), trusts, (TEXT, NAME, WORDS, SEASON))
        self._shares = _ratio(parts, totals)

    def chances(self, mirrored: bool = False) -> tuple[Floats, Floats, Floats]:
        """The chances of the pair of accounts, of the debited one alone, and of the credited one alone."""
        way, total = self._features.account_keys(mirrored), self._total
        roots, sides = self._flows(way.roots), np.hstack([way.debited, way.credited])
        overall = (self.uses(mirrored) + 1) / (total + self.accounts)
        within = (self._flows(way.roots, sides) / (roots + 1) + overall) / 2
        unseen = (roots + 0.3) / (total + 0.3 * _ROOT_PAIRS) * within.prod(axis=1, keepdims=True)
        base = (self._flows(way.whole, way.pair) + self._novelty * unseen) / (total + self._novelty)
        debited, credited = np.hsplit(
            (self._flows(way.whole, sides) + 0.3) / (total + 0.3 * self.accounts), 2
        )
        pair, by_debit, by_credit = (
            _across(self._shares * self._flows(self._features.wording, cell))
            for cell in (way.pair, way.debited, way.credited)
        )
        recombined = by_debit * np.minimum(1, base / debited) + by_credit * np.minimum(1, base / credited)
        return (
            (1 - 2 * _RECOMBINED) * pair + _RECOMBINED * recombined + self._rest * base,
            by_debit + self._rest * debited,
            by_credit + self._rest * credited,
        )

    def uses(self, mirrored: bool = False) -> Ints:
        """How many flows have the debited account, and the credited one, on either side."""
        way, back = self._features.account_keys(mirrored), self._features.account_keys(not mirrored)
        cells = np.hstack([way.debited, way.credited]), np.hstack([back.credited, back.debited])
        return self._flows(way.whole, cells[0]) + self._flows(way.whole, cells[1])

    def sizes(self, kernel: Floats, mirrored: bool = False) -> Floats:
        """The chances of some sizes for the flow's accounts."""
        way, features = self._features.account_keys(mirrored), self._features
        contexts = np.hstack([features.wording, way.whole, way.debits, way.credits, way.whole])
        cells = np.where(np.arange(contexts.shape[1]) <= features.wording.shape[1], way.pair, EVERY)
        levels = TEXT, NAME, WORDS, slice(SEASON.start, -4), slice(-4, -3), slice(-3, -1), slice(-1, None)
        seen, (distinct, sums) = (
            self._flows(contexts, cells),
            self._counts.sizes(contexts, cells, kernel),
        )
        # A rare word, or a rarely used account, says more about the amount than a common one.
        parts, rest = _share_out(_ratio(1, seen) ** 0.5, seen / (seen + 0.5 + 0.5 * distinct), levels)
        chances: Floats = np.einsum("fc,fcs->fs", _ratio(parts, seen), sums) + (rest + 1e-3) / BINS
        return chances

    def size_by_words(self) -> Floats:
        """The chance of the flow's size from the words and the date alone, whatever the accounts."""
        contexts = np.hstack([self._features.wording, self._whole])
        _, sums = self._counts.sizes(contexts, EVERY, _kernel(0))
        return _across(np.hstack([self._shares, self._rest / (self._total + 1)]) * sums[..., 0]) + 1e-3 / BINS

    def lost_point(self) -> Floats:
        """How much likelier the last digits are if the decimal point was lost: 3180 has no cents."""
        shares = np.full(3, 1 / 3)
        for context in self._whole, self._features.account_keys().debits, self._features.wording[:, NAME]:
            counts = self._flows(context, np.arange(3))
            shares = (counts + 4 * shares) / (_across(counts) + 4)
        cents, whole, hundreds = shares.T
        lifts = np.choose(self._features.roundness, [_KEPT_CENTS, cents / whole, 1 + whole / hundreds])
        return np.asarray(np.minimum(lifts, _MOST_FOR_DIGITS))

    def surprises(self) -> Floats:
        """How seldom the accounts have the payee, and the words. Long texts are no odder for their length."""
        pair, said = self._features.account_keys().pair, self._features.wording
        logs = np.log((self._flows(self._whole, pair) + 1) / (self._flows(said, pair) + 1))
        has = (said != NOWHERE).astype(np.int64)
        return np.hstack(
            [_ratio(_across((logs * has)[:, part]), _across(has[:, part])) for part in (NAME, WORDS)]
        )


def _share_out(weights: Floats, trusts: Floats, levels: Sequence[slice]) -> tuple[Floats, Floats]:
    """Return each column's mixture weight, and the rest. A level takes its trust of what is still left."""
    parts, rest = np.zeros(weights.shape), np.ones((len(weights), 1))
    for level in levels:
        parts[:, level] = _ratio(rest, _across(weights[:, level])) * weights[:, level] * trusts[:, level]
        rest -= _across(parts[:, level])
    return parts, rest


def _ratio(above: Floats | Ints | int, below: Floats | Ints) -> Floats:
    """Zero where there is nothing to divide by."""
    return np.asarray(np.divide(above, below, out=np.zeros(below.shape), where=below > 0))


def _across(table: Floats | Ints) -> Floats:
    return np.asarray(table.sum(axis=1, keepdims=True))


def _log_odds(mixture: _Mixture, features: Features) -> Floats:
    """For each flow: against its direction, for each shift of its amount, and against each account."""
    pair, debited, credited = mixture.chances()
    as_it_is, shifted = np.hsplit(mixture.sizes(_kernel(0, *_SHIFTS)), [1])
    # A refund is as large as a purchase, so the size says less about the direction than it seems to.
    by_size = np.sqrt(mixture.sizes(_kernel(0), mirrored=True) / as_it_is)
    direction = by_size * mixture.chances(mirrored=True)[0] / pair
    shifted[:, [*_SHIFTS].index(-2)] *= mixture.lost_point()
    # The rival is a slip that picks any account at all, and leaves the other one standing.
    # An account with one entry was most likely opened for it; slips land on those in use.
    rivals = mixture.accounts ** np.where(mixture.uses(), 1, 2) * _NAMED**features.named
    accounts = np.sqrt(mixture.size_by_words() / as_it_is) * np.hstack([credited, debited]) / pair / rivals
    return np.asarray(np.log(np.hstack([direction, shifted / as_it_is, accounts])))


def oddities(table: FlowTable, counts_for: Callable[[Features], Counts], first: int = 0) -> Iterator[Oddity]:
    """Weigh the entries that move money, from the place `first` on."""
    owners = table.features.owner
    start = int(np.searchsorted(owners, first))
    while start < len(owners):
        end = int(np.searchsorted(owners, owners[start : start + _AT_A_TIME][-1], "right"))
        features = table.features.rows(slice(start, end))
        yield from _pooled(_Mixture(counts_for(features), features), features, table.flows[start:end])
        start = end


def _pooled(mixture: _Mixture, features: Features, flows: Sequence[Flow]) -> Iterator[Oddity]:
    logs, surprises = _log_odds(mixture, features), mixture.surprises().tolist()
    _, starts, sizes = np.unique(features.owner, return_index=True, return_counts=True)
    # The flows of one entry are far from independent, so together they count for less than their sum.
    pooled = np.add.reduceat(logs[:, :-2], starts) / np.sqrt(sizes)[:, None] + np.log([1, *_SHIFTS.values()])
    shifts, powers = pooled[:, 1:].argmax(axis=1) + 1, (0, *_SHIFTS)
    columns = starts, sizes, pooled[:, 0], pooled[:, 1:].max(axis=1), shifts
    for start, size, direction, amount, shift in zip(*map(np.ndarray.tolist, columns), strict=True):
        own, moved = logs[start : start + size], flows[start : start + size]
        worst, (at, side) = own.argmax(axis=0).tolist(), divmod(int(own[:, -2:].argmax()), 2)
        yield Oddity(
            Odds(direction, moved[worst[0]]),
            Odds(amount, moved[worst[shift]], power=powers[shift]),
            Odds(own.item(at, side - 2), moved[at], (moved[at].debit, moved[at].credit)[side]),
            surprises[start],
        )


def oddity(habits: Habits, profile: Profile) -> Oddity | None:
    """Weigh an entry that `habits` does not count. There is nothing to weigh if it moves no money."""
    if not profile.flows:
        return None
    table = FlowTable([profile])
    return next(oddities(table, partial(TallyCounts, habits, table)))
