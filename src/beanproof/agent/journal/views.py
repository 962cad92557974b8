"""What the journal says of the queue and of the writes. Nothing here changes a file."""

from dataclasses import replace

from beanproof.agent.closing.listings import Listing
from beanproof.agent.journal.approvals import Written
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.state import State
from beanproof.agent.journal.stored import Record, listing_in
from beanproof.agent.verdict import Verdict
from beanproof.ledger.balances import lineage
from beanproof.ledger.ledger import Ledger, Receipt
from beanproof.notes import Note


class Views:
    """A ledger with its journal."""

    def __init__(self, ledger: Ledger, journal: Journal) -> None:
        self.ledger, self.journal = ledger, journal
        self._waiting: dict[Record, Verdict] = {}

    def queue(self) -> list[Verdict]:
        """Return the notes that wait for a person, oldest first. Each is read from the file once."""
        known, records = self._waiting, self.journal.state.waiting.values()
        self._waiting = {record: known.get(record) or self.journal.verdict(record) for record in records}
        return list(self._waiting.values())

    def declined(self) -> list[Note]:
        """Return the notes to which a person said no. Undoing an import is no such answer."""
        return [
            self.journal.verdict(record).note for record in reversed(self.journal.state.declined.values())
        ]

    def written(self) -> list[Written]:
        """Return the writes that stand, oldest first."""
        state = self.journal.state
        return [
            Written(
                self.placed(self.journal.verdict(record), self.journal.receipt(record), state),
                record.approved or key in state.confirmed,
            )
            for key, record in state.standing.items()
        ]

    def approved(self, most: int) -> list[Verdict]:
        """Return the latest of the writes that a person saw, oldest first and without their places."""
        state = self.journal.state
        seen = [record for key, record in state.standing.items() if record.approved or key in state.confirmed]
        return list(map(self.journal.verdict, seen[-most:]))

    def listings(self, account: str = "") -> list[Listing]:
        """Return what the statements of an account and those below it listed, or all; oldest first."""
        records = (one for one in self.journal.state.listings if not account or account in lineage(one.key))
        return [self.journal.read(record, listing_in) for record in records]

    def stands(self, key: str) -> bool:
        """Whether an entry was written under a key, and not taken back."""
        return key in self.journal.state.standing

    def placed(self, verdict: Verdict, receipt: Receipt, state: State | None = None) -> Verdict:
        """Return a verdict with the place where it was written. The `state` knows of a renamed main file."""
        main = self.ledger.path
        file = main if state and receipt.file in state.former_names else main.parent / receipt.file
        return replace(verdict, file=str(file), line=receipt.line)
