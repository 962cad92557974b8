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
    id: str = ""
    """The bank's own name for the row, such as OFX's FITID."""
    made: datetime.date | None = None
    """The day of purchase, where the bank gives it beside the day of posting. `date` is one of the two."""
    posted: datetime.date | None = None
    corrects: str = ""
    """The id of an earlier row that this one replaces."""
    deletes: bool = False
    """Whether the row that it corrects is withdrawn, and nothing takes its place."""
    copies: int = 0
    """How many rows of its statement are just like it, itself included; 0 if it came without a statement."""

    @property
    def posting_day(self) -> datetime.date:
        """The day on which the row changed the bank's balance, as far as that is known."""
        return self.posted or self.date


@dataclass(frozen=True, slots=True)
class Note:
    """Words to be booked."""

    text: str
    today: datetime.date
    row: BankRow | None = None
