"""The built-in reader: a note in, the likeliest entries out."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from beanproof.findings import Code, Policy, Severity
from beanproof.history.identity import are_same
from beanproof.ledger.ledger import Ledger
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.context import Context
from beanproof.reading.missing_accounts import about_absent, with_new_account
from beanproof.reading.name_vectors import remembering
from beanproof.reading.owed import read_owed
from beanproof.reading.proposals import MOST_PROPOSALS, SURE, Reading
from beanproof.reading.roles.rule import refusal
from beanproof.reading.rules.languages import read_other_language
from beanproof.reading.rules.several import read_several
from beanproof.reading.trades.exchange import read_exchange
from beanproof.reading.trades.reader import read_trade
from beanproof.records import Books, Entry

if TYPE_CHECKING:
    from beanproof.reading.rows.reader import RowReader


_NO_ENTRY = Code.NO_ENTRY.finding(
    "No entry on this ledger's accounts fits the note.", severity=Severity.REJECT
)


class Reader(Context):
    """Reads notes against one ledger's accounts and history."""

    def __init__(self, books: Books, encoder: Encoder) -> None:
        super().__init__(books, encoder)
        self.worked_out = lru_cache(maxsize=8)(self._work_out)
        """The reading of a note that one of the rules answers for."""

    @cached_property
    def _rows(self) -> "RowReader":
        from beanproof.reading.rows.reader import RowReader

        with remembering(self.encoder, self.books, "rows"):
            return RowReader(self.history, self.encoder)

    def learn(self, entry: Entry, corrects: Note | None = None) -> None:
        super().learn(entry, corrects)
        self.worked_out.cache_clear()

    def read(self, note: Note, ledger: Ledger | None = None) -> Reading:
        """Return the likeliest entries. A sale needs the `ledger`, which knows the lots."""
        if len(self.books.accounts) < 2:
            return Reading(findings=(_NO_ENTRY,))
        if note.row:
            reading = Reading(tuple(self._rows.read(note)))
        elif refused := refusal(self.understand(note.text, note.today)):
            return Reading(findings=(refused,))
        else:
            reading = self.worked_out(note, ledger) or self._read_plain(note)
            if ledger and not any(proposal.confidence >= SURE for proposal in reading.proposals):
                reading = read_owed(self, note, ledger) or reading
        proposals, findings = reading.proposals, list(reading.findings)
        if reading.is_refused:
            return Reading(findings=reading.findings)
        if not note.row:
            findings += about_absent(self, note)
            findings += self.rule(note, proposals[0].entries).doubts(self.books) if proposals else ()
        if not proposals:
            asks = any(finding.has(Policy.QUESTION) for finding in findings)
            return Reading(findings=tuple(findings) if asks else (*findings, _NO_ENTRY))
        best = proposals[0]
        explained = any(f.severity is Severity.REVIEW for f in findings) and (best.restated or best.opens)
        if best.confidence < SURE and not explained:
            findings.append(doubts.about_rivals(proposals))
        return Reading(proposals[:MOST_PROPOSALS], tuple(dict.fromkeys(findings)))

    def works_out(self, note: Note, entries: Sequence[Entry], ledger: Ledger) -> Reading | None:
        """Return the reading by which these very entries follow from the note by arithmetic or precedent."""
        reading = self.worked_out(note, ledger) or Reading()
        for proposal in reading.proposals:
            if proposal.restated and are_same(proposal.entries, entries):
                return Reading((proposal,), reading.findings)
        return None

    def _work_out(self, note: Note, ledger: Ledger | None) -> Reading | None:
        def read_priced(part: Note) -> Reading | None:
            return read_trade(self, part, ledger) or read_exchange(self, part)

        def read_english(part: Note) -> Reading:
            return read_priced(part) or self._read_plain(part)

        def read_part(part: Note) -> Reading:
            return read_other_language(self, part, read_english) or read_english(part)

        several = read_several(self, note, read_part)
        return several or read_other_language(self, note, read_english) or read_priced(note)

    def _read_plain(self, note: Note) -> Reading:
        return with_new_account(self, note, self.read_learned(note))
