"""What a check is given."""

import datetime
from dataclasses import dataclass

from beanproof.ledger.ledger import Ledger
from beanproof.ledger.records import Entry
from beanproof.reading.note import Note
from beanproof.reading.reader import Reader


@dataclass(frozen=True, slots=True)
class Case:
    """An entry that compiles, and all that it can be compared with."""

    entry: Entry
    note: Note | None
    """The words that the entry should record, if there are any."""
    today: datetime.date
    ledger: Ledger
    """The books as they are without the entry."""
    reader: Reader
