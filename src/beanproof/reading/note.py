"""What goes into the reader, and what comes out."""

import datetime
from dataclasses import dataclass
from decimal import Decimal

from beanproof.ledger.findings import Finding
from beanproof.ledger.records import Entry


@dataclass(frozen=True, slots=True)
class BankRow:
    """What a statement knows for certain. It outranks the text."""

    date: datetime.date
    account: str
    amount: Decimal
    """Signed as that account's posting."""
    currency: str


@dataclass(frozen=True, slots=True)
class Note:
    """Words to be booked."""

    text: str
    today: datetime.date
    row: BankRow | None = None


@dataclass(frozen=True, slots=True)
class Proposal:
    """One way to book a note."""

    entry: Entry
    confidence: float
    """The calibrated probability that the accounts and amounts are all right."""
    event: str = ""


@dataclass(frozen=True, slots=True)
class Reading:
    """The likeliest entries for a note, best first, and the reasons for any doubt or refusal."""

    proposals: tuple[Proposal, ...] = ()
    findings: tuple[Finding, ...] = ()
