"""What a check is given."""

import datetime
from dataclasses import dataclass
from functools import cached_property

from beanproof.findings import Severity
from beanproof.guard.comparison import Comparison
from beanproof.history.flows import Profile, profile_of
from beanproof.history.habits import Habits
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading.claims import Claims, read_claims
from beanproof.reading.proposals import Reading
from beanproof.reading.reader import Reader
from beanproof.records import Entry


@dataclass(frozen=True)
class Case:
    """An entry that compiles, and all that it can be compared with."""

    entry: Entry
    note: Note | None
    """The words that the entry should record, if there are any."""
    today: datetime.date
    ledger: Ledger
    """The books as they are without the entry."""
    reader: Reader
    binding: bool = False
    """Whether the words have the last say. They don't where a person edits the entry for their own
    note, since the mistake may be in the note."""
    others: tuple[Entry, ...] = ()
    """The other transactions that were written for the same words."""
    replaced: tuple[Entry, ...] = ()
    """The booked entry whose place this takes, which the ledger still has."""

    @property
    def contradiction(self) -> Severity:
        """What it costs the entry to say the opposite of the words."""
        return Severity.REJECT if self.binding else Severity.REVIEW

    @cached_property
    def claims(self) -> Claims:
        """What the words claim about ratios, and the rest of them. A bank's text is no sentence."""
        return read_claims(self.note.text if self.note and not self.note.row else "")

    @cached_property
    def comparison(self) -> Comparison | None:
        """The entry beside its words, if it has any."""
        if self.note is None or self.note.row is not None or not self.note.text.strip():
            return None
        analysis = self.reader.analyse(self.claims.rest or self.note.text, self.note.today)
        return Comparison(analysis, self.reader.precedents, self.entry, self.others, self.working is not None)

    @cached_property
    def working(self) -> Reading | None:
        """How the entry follows from its words by rule, as a trade, an exchange or one of several events."""
        if self.note is None or self.note.row is not None or not self.note.text.strip():
            return None
        return self.reader.works_out(self.note, (self.entry, *self.others), self.ledger)

    @cached_property
    def habits(self) -> Habits:
        """What the booked entries have in common."""
        return self.reader.history.habits

    @cached_property
    def profile(self) -> Profile:
        """The entry as `habits` would count it."""
        return profile_of(self.entry)
