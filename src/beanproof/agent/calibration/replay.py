"""Notes whose answers are known: a ledger's own past, put to the proposers again as bank rows."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Verdict
from beanproof.history.identity import Substance, substance
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.marks import marked
from beanproof.ledger.render import render, render_chart
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow, Note
from beanproof.records import Books, Entry, Posting, Root

ENOUGH_BANK_TEXTS = 30
"""With so many entries that keep their bank's text, the others are not replayed."""


@dataclass(frozen=True, slots=True)
class Known:
    """A note, the pipeline of the books to judge it against, and its answer."""

    note: Note
    pipeline: Pipeline
    answer: Substance
    """Empty where nothing may be accepted."""
    date: datetime.date | None = None
    is_tidied: bool = False
    """Whether the text is a bookkeeper's, which is easier than the bank's that it stands for."""

    def is_met_by(self, verdict: Verdict) -> bool:
        """Whether an entry has the answer's accounts and amounts, and its date if that is known."""
        on_the_day = all(self.date in {None, entry.date} for entry in verdict.transactions)
        return bool(self.answer) and on_the_day and substance(verdict.transactions) == self.answer


class Replay:
    """The latest entries that a bank row could have led to. Each sees only the entries before it."""

    def __init__(self, books: Books, most: int, encoder: Callable[[], Encoder]) -> None:
        self._books, self._encoder = books, encoder
        uses = Counter(posting.account for entry in books.entries for posting in entry.postings)
        legs = [(at, leg) for at, entry in enumerate(books.entries) if (leg := _listed(entry, books, uses))]
        with_marks = [(at, leg) for at, leg in legs if leg.mark]
        self._rows = dict((with_marks if len(with_marks) >= ENOUGH_BANK_TEXTS else legs)[-most:])

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Known]:
        entries = self._books.entries
        first = min(self._rows, default=len(entries))
        chart = render_chart(self._books.accounts.values(), self._books.currency)
        ledger = Ledger.from_text("\n".join([chart, *map(_with_marks, entries[:first])]))
        past = Pipeline(ledger, encoder=self._encoder)
        for at in range(first, max(self._rows, default=-1) + 1):
            entry = entries[at]
            if leg := self._rows.get(at):
                # A bank knows the payee. A narration beside it is the bookkeeper's, and may name the account.
                text = leg.mark.text if leg.mark else entry.payee or entry.narration
                note = Note(text, entry.date, BankRow(entry.date, leg.account, leg.number, leg.currency))
                yield Known(note, past, substance([entry]), entry.date, is_tidied=not leg.mark)
            before = past.ledger.books
            past.memory.learn(past.ledger.assume(_with_marks(entry)), before)


def _with_marks(entry: Entry) -> str:
    marks = {at: leg.mark for at, leg in enumerate(entry.postings) if leg.mark}
    return marked(render(entry), marks) if marks else render(entry)


def _listed(entry: Entry, books: Books, uses: Counter[str]) -> Posting | None:
    """The posting that a statement has shown, or else that of the busiest asset or liability."""
    roots = {leg: books.accounts[leg.account].root for leg in entry.postings if leg.account in books.accounts}
    held = [leg for leg, root in roots.items() if root in {Root.ASSETS, Root.LIABILITIES}]
    held = [leg for leg in held if leg.number and leg.is_plain]
    if not held or Root.EQUITY in roots.values():
        return None
    return max(held, key=lambda leg: (bool(leg.mark), uses[leg.account]))
