"""What a check is given."""

import datetime
from dataclasses import dataclass
from functools import cached_property

from beanproof.findings import Severity
from beanproof.guard.comparison import Comparison
from beanproof.history.flows import Profile, profile_of
from beanproof.history.habits import Habits
from beanproof.history.identity import are_same
from beanproof.ledger.ledger import Ledger
from beanproof.notes import BankRow, Note
from beanproof.reading.claims import Claims, read_claims
from beanproof.reading.proposals import Reading
from beanproof.reading.reader import Reader
from beanproof.records import Entry

_NAMED = 0.5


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
    """Whether contradicting the words rejects the entry. It doesn't where a person edits the entry
    for their own note, since the mistake may be in the note."""
    others: tuple[Entry, ...] = ()
    """The other transactions that were written for the same words."""
    replaced: tuple[Entry, ...] = ()
    """The booked entry whose place this takes, which the ledger still has."""

    @property
    def row(self) -> BankRow | None:
        """The bank row that the entry should book, if there is one."""
        return self.note.row if self.note else None

    @property
    def contradiction(self) -> Severity:
        """The severity of a finding that the entry says the opposite of the words."""
        return Severity.REJECT if self.binding else Severity.REVIEW

    @cached_property
    def claims(self) -> Claims:
        """What the words claim about ratios, and the text that is left. A bank row claims nothing."""
        return read_claims(self.note.text if self.note and not self.note.row else "")

    @cached_property
    def comparison(self) -> Comparison | None:
        """The entry beside its words, if it has any. What a rule works out is compared as it is restated."""
        if self.note is None or self.note.row is not None or not self.note.text.strip():
            return None
        text, entry, others = self.claims.rest or self.note.text, self.entry, self.others
        if self.working:
            proposal = self.working.proposals[0]
            at = next(at for at, own in enumerate(proposal.entries) if are_same([own], [self.entry]))
            (text, entry), others = proposal.restated[at], ()
        return Comparison(self.reader.analyse(text, self.note.today), entry, others)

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

    def names_account(self, account: str) -> bool:
        """Whether the note or its bank row points to an account; without a note, the entry's own words."""
        if self.row and self.row.account == account:
            return True
        if comparison := self.comparison:
            predictions = comparison.analysis.predictions
            at = predictions.chart.index.get(account)
            return comparison.is_evident or at is None or bool(predictions.mentions.strength[at] >= _NAMED)
        return self.profile.names(account)

    def names_currency(self, currency: str) -> bool:
        """Whether the note or its bank row has a currency or a commodity."""
        if self.row:
            return self.row.currency == currency
        figures = self.comparison.analysis.predictions.passage.figures if self.comparison else ()
        return any(figure.currency == currency for figure in figures)
