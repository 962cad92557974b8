"""Accounts and transactions as plain records, free of Beancount's own types."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum


class Root(StrEnum):
    """The five kinds of account, whatever a ledger calls them."""

    ASSETS = "assets"
    LIABILITIES = "liabilities"
    EQUITY = "equity"
    INCOME = "income"
    EXPENSES = "expenses"


@dataclass(frozen=True, slots=True)
class Account:
    """An account, with the hints from the metadata of its `open` line."""

    name: str
    root: Root
    opened: datetime.date = datetime.date.min
    closed: datetime.date | None = None
    currencies: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    default: bool = False
    """Whether this account pays when a note names none."""
    liquidity: str = ""
    numbers: tuple[str, ...] = ()
    """The runs of digits in the metadata, such as a card's last four."""

    def is_open(self, day: datetime.date) -> bool:
        """Whether a posting dated `day` may use the account."""
        return self.opened <= day and (self.closed is None or day <= self.closed)


@dataclass(frozen=True, slots=True)
class Cost:
    """What stands in a posting's braces. Beancount fills in what is left out, so `Cost()` is `{}`."""

    each: Decimal | None = None
    """For one unit: `{10 USD}`."""
    total: Decimal | None = None
    """For all the units: `{{100 USD}}`."""
    currency: str = ""
    date: datetime.date | None = None
    label: str | None = None
    compound: bool = False
    """Whether `total` comes on top of `each`: `{10 # 5 USD}`."""
    merge: bool = False
    """Whether the lots are averaged: `{*}`."""


@dataclass(frozen=True, slots=True)
class Price:
    """What a posting's units were exchanged for: `@ 1.10 EUR`, or as a total `@@ 50 EUR`."""

    number: Decimal | None
    """None where it is left for Beancount to fill in."""
    currency: str
    is_total: bool = False


@dataclass(frozen=True, slots=True)
class Mark:
    """The bank row that a posting books."""

    text: str
    date: datetime.date
    """The day on which the bank posted it."""
    id: str = ""
    replaces: str = ""
    """The id of an earlier row that the bank has corrected by this one."""


@dataclass(frozen=True, slots=True)
class Posting:
    """One leg of an entry. A debit is positive."""

    account: str
    number: Decimal
    currency: str
    cost: Cost | None = None
    price: Price | None = None
    mark: Mark | None = field(default=None, compare=False)
    """Read from the ledger's metadata. It is never rendered, so a copy of an entry has none."""

    @property
    def is_plain(self) -> bool:
        """Whether it has neither a cost nor a price."""
        return self.cost is None and self.price is None


@dataclass(frozen=True, slots=True)
class Entry:
    """A transaction with every amount spelled out."""

    date: datetime.date
    payee: str
    narration: str
    postings: tuple[Posting, ...]
    flag: str = "*"
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    file: str = ""
    """Where a booked entry stands; empty for a candidate."""
    line: int = 0

    @property
    def words(self) -> str:
        """The payee and the narration as one text."""
        return f"{self.payee} {self.narration}".strip()

    @property
    def is_plain(self) -> bool:
        """Whether no posting has a cost or a price. Each currency then balances by itself."""
        return all(posting.is_plain for posting in self.postings)


@dataclass(frozen=True, slots=True)
class Lot:
    """Units of a commodity that are held at one cost."""

    units: Decimal
    commodity: str
    cost: Decimal
    """For one unit."""
    cost_currency: str
    date: datetime.date
    label: str | None = None


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A booked entry as it stands in its file. It is found again by its text, whatever its spacing."""

    text: str
    """With Unix line ends, whatever the file's are."""
    file: str = ""
    """With `line`, this only chooses among equal copies."""
    line: int = 0


@dataclass(frozen=True, slots=True)
class Rule:
    """A person's standing order, from the ledger: what has these words is booked to this account."""

    words: str
    account: str


@dataclass(frozen=True)
class Books:
    """The chart of accounts and the history. It needs no file, so examples can be made in memory."""

    accounts: Mapping[str, Account]
    entries: Sequence[Entry] = ()
    """The transactions that people wrote, in date order; none that a pad or a plugin made."""
    currency: str = "USD"
    """The currency of an amount that names none: the first operating currency, or else the most used."""
    places: Mapping[str, int] = field(default_factory=dict)
    """Each currency or commodity that the ledger knows, with its usual number of decimal places."""
    rules: Sequence[Rule] = ()
    """In date order."""

    def root_of(self, account: str) -> Root:
        """Return the kind of an account. One that is yet to be opened has that of its relatives."""
        if account in self.accounts:
            return self.accounts[account].root
        top = account.partition(":")[0]
        kin = (known.root for name, known in self.accounts.items() if name.startswith(f"{top}:"))
        return next(kin, None) or next((root for root in Root if root == top.lower()), Root.ASSETS)

    def with_usual_places(self, amount: Decimal, currency: str) -> Decimal:
        """Return 4.5 and 4.500 as 4.50 if the currency usually has two places. Nothing is rounded."""
        places = max(self.places.get(currency, 2), len(f"{amount:f}".partition(".")[2].rstrip("0")))
        return Decimal(f"{amount:.{places}f}")
