"""An entry reduced to what is counted about it: who, which words, when, and how much went where."""

import math
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.history.payees import key_of_terms
from beanproof.history.texts import Terms
from beanproof.records import Entry
from beanproof.text.terms import telling, terms
from beanproof.text.words import words

BINS_A_DECADE = 8
BINS = 16 * BINS_A_DECADE
"""Sizes run from a ten-thousandth to a million million."""
SEASON_DAYS = 120
_SMALLEST_POWER = -4
MOST_WORDS = 8

Totals = dict[tuple[str, str], Decimal]
"""By account and currency. A debit is positive."""


class Flow(NamedTuple):
    """Money that goes from the credited account to the debited one."""

    debit: str
    credit: str
    currency: str
    number: Decimal
    size: int
    """The bin of `number`."""
    roundness: int
    """0 for an amount with cents, 1 for a whole one, and 2 for whole hundreds."""

    @classmethod
    def of(cls, debit: str, credit: str, currency: str, number: Decimal) -> "Flow":
        """Measure a flow."""
        whole = int(number)
        roundness = 0 if whole != number else 1 if whole % 100 else 2
        return cls(debit, credit, currency, number, size_of(number), roundness)


@dataclass(frozen=True, slots=True, eq=False)
class Profile:
    """An entry as it is counted."""

    entry: Entry
    name: tuple[str, ...]
    """Its `payee_key`."""
    words: tuple[str, ...]
    totals: Totals
    flows: tuple[Flow, ...]

    def names(self, account: str) -> bool:
        """Whether the entry's own words have one from the last part of an account's name."""
        return not _leaf_terms(account).isdisjoint(self.words)


@lru_cache(maxsize=4096)
def _leaf_terms(account: str) -> frozenset[str]:
    return frozenset(terms(" ".join(words(account.rpartition(":")[2]))))


def profile_of(entry: Entry) -> Profile:
    """Reduce an entry."""
    totals = totals_of(entry)
    return Profile(entry, *name_and_words(terms(entry.payee), terms(entry.narration)), totals, _flows(totals))


def name_and_words(payee: Terms, narration: Terms) -> tuple[Terms, Terms]:
    """Return what a profile keeps of an entry's terms."""
    said = tuple(dict.fromkeys(telling(payee + narration)))[:MOST_WORDS]
    return key_of_terms(payee, narration), said


def root_name(account: str) -> str:
    """Return the first part of an account's name."""
    return account.partition(":")[0]


def totals_of(*entries: Entry) -> Totals:
    """Return the net change of each account, without zeros."""
    totals: Totals = defaultdict(Decimal)
    for entry in entries:
        for posting in entry.postings:
            totals[posting.account, posting.currency] += posting.number
    return {key: number for key, number in totals.items() if number}


def size_of(number: Decimal) -> int:
    """Return the bin of a positive amount."""
    power = math.log10(min(max(float(number), 1e-9), 1e99))
    return min(max(round((power - _SMALLEST_POWER) * BINS_A_DECADE), 0), BINS - 1)


def sizes_of(amounts: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return `size_of` each amount."""
    powers = np.log10(amounts.clip(1e-9, 1e99))
    return np.asarray(np.rint((powers - _SMALLEST_POWER) * BINS_A_DECADE).clip(0, BINS - 1), dtype=np.int64)


def amount_of(size: int) -> float:
    """Return the amount in the middle of a bin."""
    return float(10 ** (size / BINS_A_DECADE + _SMALLEST_POWER))


def _flows(totals: Totals) -> tuple[Flow, ...]:
    """Pair each posting with the largest one opposite, so that a split is several plain entries."""
    debits = sorted([(number, *key) for key, number in totals.items() if number > 0], reverse=True)
    credits_ = sorted([(-number, *key) for key, number in totals.items() if number < 0], reverse=True)
    if not debits or not credits_:
        return ()
    pairs = [(debit, credits_[0]) for debit in debits] + [(debits[0], credit) for credit in credits_[1:]]
    flows = []
    for debit, credit in pairs:
        # Units of two commodities can't be compared. The price paid is usually the larger number.
        number, _, currency = min(debit, credit) if debit[2] == credit[2] else max(debit, credit)
        flows.append(Flow.of(debit[1], credit[1], currency, number))
    return tuple(flows)
