"""What is to be booked: a person's words, or a row of a bank statement."""

import datetime
from dataclasses import dataclass
from decimal import Decimal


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
