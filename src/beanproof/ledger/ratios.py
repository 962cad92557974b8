"""The current, quick and cash ratios of a ledger, and what some postings do to them."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from beanproof.ledger.holdings import Holdings, holdings
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.liquidity import Basis, Classed, Liquidity, classify
from beanproof.records import Posting, Root


class Ratio(StrEnum):
    """Each is some of the current assets over all current liabilities."""

    CURRENT = "current"
    QUICK = "quick"
    CASH = "cash"


class Quick(StrEnum):
    """The two usual quick ratios. They can fall on opposite sides of 1, which flips a repayment's effect."""

    LESS_INVENTORIES = "less-inventories"
    LIQUID_ASSETS = "liquid-assets"

    @property
    def formula(self) -> str:
        """The numerator in words."""
        if self is Quick.LESS_INVENTORIES:
            return "current assets less inventories"
        return "cash, securities and receivables"


class Direction(StrEnum):
    """Which way a ratio moves."""

    UP = "up"
    DOWN = "down"
    UNCHANGED = "unchanged"


DEFAULT_QUICK = Quick.LESS_INVENTORIES


def counted(ratio: Ratio, quick: Quick = DEFAULT_QUICK) -> frozenset[Liquidity]:
    """The classes of asset in a ratio's numerator."""
    current = frozenset(Liquidity) - {Liquidity.NONCURRENT}
    if ratio is Ratio.CASH:
        return frozenset({Liquidity.CASH})
    if ratio is Ratio.CURRENT:
        return current
    if quick is Quick.LESS_INVENTORIES:
        return current - {Liquidity.INVENTORY}
    return frozenset({Liquidity.CASH, Liquidity.SECURITIES, Liquidity.RECEIVABLE})


class Line(NamedTuple):
    """An asset or a liability in one currency. What is owned and what is owed are both positive."""

    account: str
    root: Root
    liquidity: Liquidity
    basis: Basis
    amount: Decimal
    currency: str


class Quotient(NamedTuple):
    """A ratio with the accounts behind it."""

    assets: tuple[Line, ...]
    liabilities: tuple[Line, ...]

    @property
    def numerator(self) -> Decimal:
        return sum((line.amount for line in self.assets), Decimal())

    @property
    def denominator(self) -> Decimal:
        return sum((line.amount for line in self.liabilities), Decimal())

    @property
    def value(self) -> Decimal | None:
        """None where nothing is owed, as the ratio then does not exist."""
        return self.numerator / self.denominator if self.denominator > 0 else None


class Shift(NamedTuple):
    """A ratio before and after some postings."""

    before: Decimal | None
    after: Decimal | None
    direction: Direction | None
    """None where the ratio does not exist on one side."""


@dataclass(frozen=True)
class Position:
    """The assets and liabilities at book value. No exchange rate is guessed: see `left_out`."""

    currency: str
    held: Holdings
    classes: Mapping[str, tuple[Root, Classed]]

    @classmethod
    def of(cls, ledger: Ledger, day: datetime.date, currency: str = "") -> "Position":
        """The position at the end of `day`, in the ledger's own currency unless another is given."""
        chart = ledger.books.accounts
        classes = {
            name: (account.root, classify(account, chart))
            for name, account in chart.items()
            if account.root in (Root.ASSETS, Root.LIABILITIES)
        }
        return cls(currency or ledger.books.currency, holdings(ledger, day), classes)

    @property
    def lines(self) -> list[Line]:
        """Every asset and liability that is not zero, in any currency."""
        lines = []
        for (account, currency), number in self.held.items():
            if number and account in self.classes:
                root, classed = self.classes[account]
                amount = number if root is Root.ASSETS else -number
                lines.append(Line(account, root, *classed, amount, currency))
        return lines

    @property
    def left_out(self) -> list[Line]:
        """The current holdings in other currencies, which no ratio counts."""
        foreign = (line for line in self.lines if line.currency != self.currency)
        return [line for line in foreign if line.liquidity is not Liquidity.NONCURRENT]

    def ratio(self, ratio: Ratio, quick: Quick = DEFAULT_QUICK) -> Quotient:
        """One ratio."""
        classes, own = counted(ratio, quick), [line for line in self.lines if line.currency == self.currency]
        return Quotient(
            tuple(line for line in own if line.root is Root.ASSETS and line.liquidity in classes),
            tuple(
                line for line in own if line.root is Root.LIABILITIES and line.liquidity is Liquidity.CURRENT
            ),
        )

    def after(self, postings: Iterable[Posting]) -> "Position":
        """The position once `postings` are booked too."""
        held = dict(self.held)
        for posting in postings:
            number, currency = _book_value(posting)
            held[posting.account, currency] = held.get((posting.account, currency), Decimal()) + number
        return replace(self, held=held)

    def shift(self, postings: Iterable[Posting], ratio: Ratio, quick: Quick = DEFAULT_QUICK) -> Shift:
        """A ratio before and after `postings`. The direction is exact, however small the change."""
        after = self.after(postings)
        old, new = self.ratio(ratio, quick), after.ratio(ratio, quick)
        if old.value is None or new.value is None:
            return Shift(old.value, new.value, None)
        if set(after.left_out) != set(self.left_out):
            # Part of the change is in a currency that has no value here.
            return Shift(old.value, new.value, None)
        change = _exact(new) - _exact(old)
        direction = Direction.UP if change > 0 else Direction.DOWN if change < 0 else Direction.UNCHANGED
        return Shift(old.value, new.value, direction)


def _exact(quotient: Quotient) -> Fraction:
    return Fraction(quotient.numerator) / Fraction(quotient.denominator)


def _book_value(posting: Posting) -> tuple[Decimal, str]:
    if (cost := posting.cost) and cost.currency and not cost.compound:
        if cost.total is not None:
            return cost.total.copy_sign(posting.number), cost.currency
        if cost.each is not None:
            return cost.each * posting.number, cost.currency
    return posting.number, posting.currency
