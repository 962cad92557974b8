"""The evidence for each way to book a bank row.

Past rows vote for their own bookings. They are polled in several circles (those with the same text, the
same payee and amount, the same bank account...), and in each circle the latest rows count most. The
ranker learns which circle to believe when.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from beanproof.history.history import History
from beanproof.history.index import Floats
from beanproof.history.rows import Booking, Columns, RowHistory, log_size
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow
from beanproof.reading.rows.names import ChartNames
from beanproof.text.terms import is_faint, telling, terms

CANDIDATES = 16

_ROWS = 800
_MOST_TERMS = 10
_FADING = np.log([0.55, 0.95])
"""What is left of a vote for each later one in its circle: a short memory and a long one."""


class Evidence(NamedTuple):
    """The likeliest bookings, a row of features for each, and the past rows that were consulted."""

    bookings: list[Booking]
    features: NDArray[np.float32]
    past: Columns
    likeness: Floats
    """How like the bank row each past row is in its words."""


class Witness:
    """Gathers evidence from a chart of accounts and its history."""

    def __init__(self, history: History, encoder: Encoder) -> None:
        self._history, self._accounts = history, history.books.accounts
        self._names = ChartNames(list(self._accounts.values()), encoder)

    @property
    def history(self) -> RowHistory:
        """The past as bank rows."""
        return self._history.rows(lambda text: self._names.topic(self._names.affinity(text)), _ROWS)

    def evidence(self, text: str, row: BankRow) -> Evidence:
        """Weigh every booking that the row may have, and keep the likeliest."""
        history, found = self.history, telling(terms(text))
        query = history.texts.respell(found)
        asked, held = history.texts.overlap(query)
        past = history.near(row.date, asked * held, _ROWS)
        texts = past.text.astype(int)
        likeness = np.sqrt(asked * held)[texts]
        named = self._names.scores(text, row.date)
        usable = self._usable(row)
        booked = past.booking.astype(int)
        # A row that was booked to this very account, or to one since closed, has no say.
        agrees = (past.sign == (-1 if row.amount < 0 else 1)) * usable[booked]

        circles = self._circles(text, row, past, agrees, likeness, self._names.topic(named[0]))
        votes = _poll(circles, booked, len(usable))
        shares = votes / (votes.sum(axis=-1, keepdims=True) + 0.05)
        rarest = sorted(query, key=history.texts.rarity, reverse=True)
        by_term = self._term_votes(rarest, texts, agrees, booked)
        by_main = _poll(likeness[None] ** 2 * agrees, past.main.astype(int), len(usable))[:, 0]
        by_main /= by_main.sum(axis=-1, keepdims=True) + 0.05
        chart = self._chart_features(named, row, past, likeness, usable)

        # Roots and squares, so that a few votes outrank the faint likeness that every name has to any text.
        promise = np.sqrt(shares[1]).sum(axis=0) + by_term[0] + by_main[1] + chart[-1]
        promise += 3 * (chart[:4] ** 2).sum(axis=0)
        kept = np.flatnonzero(usable)
        kept = kept[np.argsort(-promise[kept], kind="stable")[:CANDIDATES]]
        own = booked == kept[:, None]
        closest = [
            (own * (agrees * measure)).max(axis=1, initial=0)
            for measure in (likeness, asked[texts], held[texts], _closeness(past, row, 0.3))
        ]
        each = np.vstack(
            [
                shares[..., kept].reshape(2 * len(circles), len(kept)),
                np.log1p(votes[1][:, kept]) / 2,
                by_term[:, kept],
                by_main[:, kept],
                chart[:, kept],
                closest,
                [measure - measure.max(initial=0) for measure in closest],
                _ages(own, past, row),
            ]
        )
        whole = [
            *np.log1p(votes[1].sum(axis=-1)) / 2,
            *shares[1].max(axis=-1, initial=0),
            *_steadiness(past, agrees, row),
            min(len(found), 8) / 8,
            float(asked.max(initial=0)),
            # "Check 1042" names nobody, so its likeness to "Check 1043" says little.
            float(is_faint(found)),
        ]
        features = np.hstack([each.T, np.tile(whole, (len(kept), 1))]).astype(np.float32)
        return Evidence([history.bookings[number] for number in kept], features, past, likeness)

    def is_topic(self, text: str, account: str) -> bool:
        """Whether general knowledge picks an account for a text, with no help from history."""
        return self._names.topic(self._names.affinity(text)) == list(self._accounts).index(account)

    def _usable(self, row: BankRow) -> NDArray[np.bool_]:
        """A split may have accounts in other units, as a payslip has hours of leave."""
        live = {
            name: one for name, one in self._accounts.items() if name != row.account and one.is_open(row.date)
        }
        fitting = {name for name, one in live.items() if not one.currencies or row.currency in one.currencies}
        return np.array(
            [
                all(map(live.__contains__, one)) and not fitting.isdisjoint(one)
                for one in self.history.bookings
            ],
            dtype=bool,
        )

    def _circles(
        self, text: str, row: BankRow, past: Columns, agrees: Floats, likeness: Floats, topic: int
    ) -> Floats:
        """Return, for each circle, how far each past row belongs to it."""
        history, found = self.history, telling(terms(text))
        distinct, inverse = np.unique(past.text.astype(int), return_inverse=True)
        spellings = [history.spellings[number] for number in distinct.tolist()]
        spelled = process.cdist([" ".join(found)[:64]], spellings, scorer=fuzz.ratio)[0][inverse] / 100
        same_text = spelled > 0.999
        payee = history.names.overlap(history.names.respell(found))[1][past.name.astype(int)] ** 4
        nearest = (likeness / max((likeness * agrees).max(initial=0), 0.1)).clip(max=1) ** 8
        bank = past.bank == history.numbers.get((row.account,), -1)
        exact, near = _closeness(past, row, 0), _closeness(past, row, 0.3)
        gap = abs(past.day_of_month - row.date.day)
        new_payee = past.kept_name < 0
        alike = [
            past.verbatim == history.verbatim.get(text.strip().casefold(), -1),
            same_text,
            same_text * exact,
            same_text * bank * near,
            likeness**2,
            likeness * exact,
            nearest,
            nearest * near,
            ((spelled - 0.45) / 0.55).clip(min=0) ** 2,
            payee,
            payee * exact,
            payee * near,
            payee * bank,
            exact * bank,
            near * bank,
            _closeness(past, row, 0.1) * (np.minimum(gap, 31 - gap) <= 2),
            bank,
            np.ones(len(bank)),
            new_payee * bank,
            new_payee * near,
            (past.topic == topic) * (topic >= 0),
        ]
        # A refund goes back to where the purchase went.
        opposite = past.sign != (-1 if row.amount < 0 else 1)
        return np.vstack([np.array(alike) * agrees, likeness**2 * opposite, likeness * exact * opposite])

    def _term_votes(
        self, rarest: list[str], texts: NDArray[np.int_], agrees: Floats, booked: NDArray[np.int_]
    ) -> Floats:
        """Let each word vote alone, so that "dues" is heard beside a name never seen before."""
        history, count = self.history, len(self.history.bookings)
        holders = [numbers for term in rarest if len(numbers := history.texts.holders(term))][:_MOST_TERMS]
        if not holders:
            return np.zeros((6, count))
        has = np.zeros((len(holders), len(history.spellings)), dtype=bool)
        for at, numbers in enumerate(holders):
            has[at, numbers] = True
        votes = _poll(has[:, texts] * agrees, booked, count)
        totals = votes.sum(axis=-1, keepdims=True)
        short, long = votes / (totals + np.array([0.3, 1.0])[:, None, None])
        purity = long.max(axis=1, keepdims=True) ** 2
        together = np.log(long + 0.03).sum(axis=0)
        together = np.exp(together - together.max())
        mean = (long * purity).sum(axis=0) / (purity.sum() + 0.01)
        best = long.max(axis=0)
        return np.array(
            [best, best - best.max(), short.max(axis=0), long[0], mean, together / together.sum()]
        )

    def _chart_features(
        self, named: Floats, row: BankRow, past: Columns, likeness: Floats, usable: NDArray[np.bool_]
    ) -> Floats:
        """Return what the chart says of each booking. The last row is the claim that it inherits."""
        count, sign = len(self._accounts), -1 if row.amount < 0 else 1
        unused = np.array(self.history.uses) == 0
        old, new = self._names.heirs
        claims = np.bincount(past.main.astype(int), likeness**2 * (past.sign == sign), count)
        claims = claims / (claims.sum() + 0.05)
        allowed, families = usable[:count], self._names.families
        # Some families get a new account for each project. Such an account is likely, but which one?
        spare = np.bincount(families, unused * allowed)[families]
        kin = families[past.main.astype(int)]
        founded = np.bincount(kin, past.first_use * (past.sign == sign), count)[families]
        rivals = named[:5] * unused * allowed
        single = np.vstack(
            [
                named,
                named[:4] - (named[:4] * allowed).max(axis=1, keepdims=True, initial=0),
                self._names.roots.reshape(count, 5).T * (sign > 0),
                self._names.roots.reshape(count, 5).T * (sign < 0),
                unused,
                np.log1p([spare.clip(max=50), founded]) / 3 * unused,
                np.bincount(families, claims)[families] * unused / spare.clip(min=1) ** 0.5,
                (rivals - rivals.max(axis=1, keepdims=True, initial=0)) * unused,
                named[:5] * unused,
                np.log1p(self.history.uses) / 5,
                np.bincount(old, unused[new] * allowed[new], count).clip(max=1),
                np.bincount(new, claims[old] * (unused[new] | ~allowed[old]), count).clip(max=1),
            ]
        )
        # A split is judged by the best named of its accounts.
        numbers, fit = self.history.numbers, named[:4].sum(axis=0).tolist()
        members = ([numbers[name,] for name in split] for split in self.history.bookings[count:])
        splits = single[:, [max(accounts, key=fit.__getitem__) for accounts in members]]
        is_split = np.arange(len(usable)) >= count
        features = np.hstack([single, splits])
        return np.vstack([features[:-1], is_split, features[-1]])


def _closeness(past: Columns, row: BankRow, width: float) -> Floats:
    """Return how near each past amount is, where `width` is a share of the amount and 0 asks for equality."""
    distance = past.amount - log_size(float(row.amount))
    return 1 / (1 + (distance / width) ** 2) ** 2 if width else (distance == 0).astype(float)


def _poll(circles: Floats, booked: NDArray[np.int_], count: int) -> Floats:
    """Return the votes for each booking, by length of memory and by circle."""
    circle, member = np.nonzero(circles > 0.002)
    weights = circles[circle, member]
    later = np.cumsum(circles, axis=1)[circle, member] - weights
    cells = circle * count + booked[member]
    votes = [np.bincount(cells, weights * np.exp(fading * later), len(circles) * count) for fading in _FADING]
    return np.array(votes, dtype=float).reshape(len(_FADING), len(circles), count)


def _ages(own: NDArray[np.bool_], past: Columns, row: BankRow) -> Floats:
    """Return how long before the latest entry each booking was last used, and first used."""
    ages = abs(past.day - row.date.toordinal())
    ages = ages - ages.min(initial=1e9)
    last = np.where(own, ages, 3000).min(axis=1, initial=3000)
    first = (own * ages).max(axis=1, initial=0)
    scaled: Floats = np.log1p(np.array([last, first]).clip(max=3000) / 10) / 4
    return scaled


def _steadiness(past: Columns, agrees: Floats, row: BankRow) -> list[float]:
    """Return how well each habit has lately held in this ledger, and how stale the ledger is."""
    latest = np.flatnonzero(agrees)[:150]
    rates = []
    for kept in past.kept_text, past.kept_name, past.kept_amount, past.kept_bank:
        held, broken = np.count_nonzero(kept[latest] > 0), np.count_nonzero(kept[latest] == 0)
        rates += [np.log((held + 2) / (broken + 0.5)) / 4, (held + broken) / (len(latest) + 1)]
    stale = abs(past.day[0] - row.date.toordinal()) if len(past.day) else 0
    return [
        *map(float, rates),
        float(past.first_use[latest].sum() + 1) / (len(latest) + 2),
        len(latest) / 150,
        float(np.log1p(min(stale, 1500) / 10)) / 4,
        float(np.clip(log_size(float(row.amount)), 0, 10)) / 8,
        float(row.amount > 0),
    ]
