"""The verdicts that pages are showing, and what a person's answer does to one.

A verdict never leaves the server. The page gets a ticket for it, so it can neither change a decision nor
claim to have shown a doubt.
"""

import datetime
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from secrets import token_urlsafe
from threading import Lock

from beanproof import Anomaly, BeanproofError, Bookkeeper, Draft, Entry, Note, Verdict
from beanproof.agent.verdict import PERSON
from beanproof.ledger.render import render

MOST_TICKETS = 1000


class StaleTicketError(BeanproofError):
    """The page shows a note that can't be answered any more."""

    def __init__(self) -> None:
        super().__init__("This note was settled elsewhere, or the page is too old. Reload the page.")


@dataclass(frozen=True, slots=True)
class Card:
    """A verdict as a page shows it."""

    verdict: Verdict
    first: Verdict
    """The verdict before any edit."""
    queued: bool
    remark: str = ""
    ticket: str = field(init=False, default_factory=token_urlsafe)

    @property
    def text(self) -> str:
        """The entry, or else a first line for the person to complete."""
        note = self.verdict.note
        day = note.row.date if note.row else note.today
        return (self.verdict.entry or render(Entry(day, "", note.text, ()))).rstrip()

    @property
    def edited(self) -> bool:
        """Whether there is an earlier entry to go back to."""
        return self.verdict.draft != self.first.draft

    @property
    def alternatives(self) -> tuple[Draft, ...]:
        """The other readings, until the person has made a choice."""
        return () if self.verdict.draft.author == PERSON else self.verdict.alternatives


class CardStore:
    """The cards that are on show, over one Bookkeeper. A lock lets Fava's threads use it one at a time."""

    def __init__(self, path: str, saving: AbstractContextManager[object]) -> None:
        """`saving` is held during a write, to keep Fava's own writer out."""
        self._path, self._saving, self._turn = path, saving, Lock()
        self._cards: dict[str, Card] = {}

    @cached_property
    def _keeper(self) -> Bookkeeper:
        return Bookkeeper.open(self._path)

    def propose(self, note: Note) -> Card:
        """Find an entry for a note."""
        with self._turn:
            verdict = self._keeper.propose(note)
            return self._issue(Card(verdict, verdict, queued=False))

    def queue(self, most: int) -> tuple[list[Card], int]:
        """Return the oldest notes that wait, judged as the ledger now is, and how many wait in all."""
        with self._turn:
            waiting = self._keeper.queue()
            verdicts = map(self._keeper.reconsider, waiting[:most])
            return [self._issue(Card(verdict, verdict, queued=True)) for verdict in verdicts], len(waiting)

    def audit(self, today: datetime.date) -> list[Anomaly]:
        """Score the booked entries, oddest first."""
        with self._turn:
            return self._keeper.audit(today=today)

    def card(self, ticket: str) -> Card:
        """Return what was shown under a ticket."""
        with self._holding(ticket) as card:
            return card

    def revise(self, ticket: str, text: str) -> Card:
        """Check the person's own entry."""
        with self._holding(ticket) as card:
            remark = "" if text.strip() else "An empty entry can't be checked, so the last one is back."
            return self._follow(card, self._keeper.revise(card.verdict, text), remark)

    def pick(self, ticket: str, index: int) -> Card:
        """Check one of the alternatives."""
        with self._holding(ticket) as card:
            if index not in range(len(card.alternatives)):
                raise StaleTicketError
            return self._follow(card, self._keeper.pick(card.verdict, index))

    def open_accounts(self, ticket: str) -> Card:
        """Check the entry with `open` lines for the accounts that the ledger lacks."""
        with self._holding(ticket) as card:
            return self._follow(card, self._keeper.open_accounts(card.verdict))

    def back(self, ticket: str) -> Card:
        """Drop the edits."""
        with self._holding(ticket) as card:
            return self._follow(card, card.first)

    def approve(self, ticket: str) -> Card:
        """Write the entry, unless it is refused or there is a doubt that the card did not show."""
        with self._holding(ticket) as card, self._saving:
            verdict = self._keeper.approve(card.verdict)
            if not verdict.written:
                return self._follow(card, verdict, "Not written. The entry was checked again; have a look.")
            self._settle(card)
            return replace(card, verdict=verdict)

    def dismiss(self, ticket: str, queue: bool) -> None:
        """Put the note on the queue, or else journal the person's no."""
        with self._holding(ticket) as card:
            (self._keeper.defer if queue else self._keeper.decline)(card.verdict)
            self._settle(card)

    @contextmanager
    def _holding(self, ticket: str) -> Iterator[Card]:
        with self._turn:
            card = self._cards.get(ticket)
            if card is None:
                raise StaleTicketError
            if card.queued and all(waiting.key != card.verdict.key for waiting in self._keeper.queue()):
                raise StaleTicketError
            yield card

    def _follow(self, card: Card, verdict: Verdict, remark: str = "") -> Card:
        return self._issue(replace(card, verdict=verdict, remark=remark))

    def _issue(self, card: Card) -> Card:
        self._cards[card.ticket] = card
        if len(self._cards) > MOST_TICKETS:
            del self._cards[next(iter(self._cards))]
        return card

    def _settle(self, settled: Card) -> None:
        key = settled.verdict.key
        self._cards = {ticket: card for ticket, card in self._cards.items() if card.verdict.key != key}
