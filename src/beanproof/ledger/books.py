"""A loaded ledger, as the reader and the guard see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from beanproof.ledger.records import Account, Entry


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
