"""Booked entries seen as the bank rows that they once were, with the bank's own text where it is kept."""

import datetime
import math
from array import array
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.history.index import TermIndex
from beanproof.history.payees import payee_key
from beanproof.records import Account, Entry, Posting, Root
from beanproof.text.terms import telling, terms

Booking = tuple[str, ...]
"""The accounts that face the bank's posting, sorted: one, or several for a split."""


class Columns(NamedTuple):
    """Past rows. Accounts, bookings and texts are numbers, and `amount` is the logarithm of the size."""

    entry: NDArray[np.float64]
    day: NDArray[np.float64]
    day_of_month: NDArray[np.float64]
    bank: NDArray[np.float64]
    sign: NDArray[np.float64]
    amount: NDArray[np.float64]
    booking: NDArray[np.float64]
    main: NDArray[np.float64]
    """The booking that has only the largest of the facing accounts."""
    text: NDArray[np.float64]
    name: NDArray[np.float64]
    verbatim: NDArray[np.float64]
    topic: NDArray[np.float64]
    # Whether the last row with the same ... was booked alike: 1 or 0, and -1 where there was none.
    kept_text: NDArray[np.float64]
    kept_name: NDArray[np.float64]
    kept_amount: NDArray[np.float64]
    kept_bank: NDArray[np.float64]
    first_use: NDArray[np.float64]


def log_size(number: float) -> float:
    """Return a logarithm that is finite for any amount."""
    return math.log(min(abs(number), 1e15) + 0.01)


def facing(entry: Entry, bank: str) -> list[Posting]:
    """Return the postings that face the bank's."""
    return [leg for leg in entry.postings if leg.account != bank]


class RowHistory:
    """A row for each posting to an asset or a liability. Booking `n` is account `n` alone; splits follow."""

    def __init__(self, accounts: Mapping[str, Account]) -> None:
        self.entries: list[Entry] = []
        self.bookings: list[Booking] = [(name,) for name in accounts]
        self.numbers = {booking: number for number, booking in enumerate(self.bookings)}
        self.uses = [0] * len(accounts)
        self.texts, self.names = TermIndex(), TermIndex()
        self.spellings: list[str] = []
        """The terms of each text, as one string."""
        self.verbatim: dict[str, int] = {}
        self._banks = {name for name, of in accounts.items() if of.root in (Root.ASSETS, Root.LIABILITIES)}
        self._texts: dict[tuple[str, ...], int] = {}
        self._names: dict[tuple[str, ...], int] = {}
        self._last: dict[Hashable, int] = {}
        self._cells = array("d")
        self._table: NDArray[np.float64] | None = None
        self._by_nearness: tuple[datetime.date, int, NDArray[np.int64], NDArray[np.int64]] | None = None
        self._said: dict[tuple[str, str], tuple[int, int, int]] = {}

    def add(self, entry: Entry, topic: int) -> None:
        """Add an entry. `topic` is the account that general knowledge would pick for it, or -1."""
        self.entries.append(entry)
        if any((leg.account,) not in self.numbers for leg in entry.postings):
            return
        for leg in [leg for leg in entry.postings if leg.account in self._banks] or entry.postings:
            if others := facing(entry, leg.account):
                words = (leg.mark.text, "") if leg.mark else (entry.payee, entry.narration)
                if (said := self._said.get(words)) is None:
                    said = self._said[words] = self._index(*words)
                self._add_row(entry, leg, others, (*said, topic))
        for leg in entry.postings:
            self.uses[self.numbers[leg.account,]] += 1
        self._table = None

    def _index(self, payee: str, narration: str) -> tuple[int, int, int]:
        """Return the numbers of a text, of its name and of its very words."""
        words = f"{payee} {narration}".strip()
        found, name = telling(terms(words)), payee_key(payee, narration)
        if found not in self._texts:
            self._texts[found] = self.texts.add(found)
            self.spellings.append(" ".join(found)[:64])
        if name not in self._names:
            self._names[name] = self.names.add(name)
        verbatim = self.verbatim.setdefault(words.casefold(), len(self.verbatim))
        return self._texts[found], self._names[name], verbatim

    def _add_row(self, entry: Entry, leg: Posting, others: list[Posting], words: tuple[int, ...]) -> None:
        largest = max(others, key=lambda other: abs(other.number)) if len(others) > 1 else others[0]
        main = booking = self.numbers[largest.account,]
        if len(others) > 1 and entry.is_plain:
            split = tuple(sorted({other.account for other in others}))
            booking = self.numbers.setdefault(split, len(self.bookings))
            if booking == len(self.bookings):
                self.bookings.append(split)
        bank, sign = self.numbers[leg.account,], -1 if leg.number < 0 else 1
        amount, kept = log_size(float(leg.number)), []
        for key in (0, sign, words[0]), (1, sign, words[1]), (2, sign, bank, amount), (3, sign, bank):
            last = self._last.get(key)
            kept.append(-1 if last is None else last == booking)
            self._last[key] = booking
        when = len(self.entries) - 1, entry.date.toordinal(), entry.date.day
        self._cells.extend((*when, bank, sign, amount, booking, main, *words, *kept, not self.uses[main]))

    def columns(self) -> Columns:
        """Return every row."""
        if self._table is None:
            self._table = np.array(self._cells).reshape(-1, len(Columns._fields)).T.copy()
        return Columns(*self._table)

    def near(self, day: datetime.date, likeness: NDArray[np.float64], most: int) -> Columns:
        """Return the `most` rows nearest to a day and as many of the likest texts, nearest first."""
        every = self.columns()
        # A statement's rows come day by day.
        if not self._by_nearness or self._by_nearness[:2] != (day, len(every.day)):
            order = len(every.day) - 1 - np.argsort(abs(every.day[::-1] - day.toordinal()), kind="stable")
            self._by_nearness = day, len(every.day), order, every.text[order].astype(int)
        _, _, order, texts = self._by_nearness
        if len(order) > most:
            older = order[most:]
            best = np.flatnonzero((likeness != 0)[texts[most:]])
            best = np.sort(best[np.argsort(-likeness[texts[most:][best]], kind="stable")[:most]])
            order = np.concatenate([order[:most], older[best]])
        return Columns(*(column[order] for column in every))
