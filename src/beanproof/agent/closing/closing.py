"""The API for closing a month: reconcile an account, assert its balance, and see what is left."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from beanproof.agent.admission import YEARS
from beanproof.agent.closing.amounts import parse_balance, split_currency, with_places
from beanproof.agent.closing.causes import causes_of
from beanproof.agent.closing.listings import Listing
from beanproof.agent.closing.opening_balance import implied_opening
from beanproof.agent.closing.reconciliation import Cause, CauseKind, Reconciliation
from beanproof.agent.closing.stated import stated_balance
from beanproof.agent.closing.status import Status, late_entries, standings
from beanproof.agent.closing.ticking import in_force
from beanproof.agent.importing import Importer, Plan
from beanproof.agent.journal.writes import Writes
from beanproof.agent.lookup import named_account
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import STATEMENT, Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.findings import Severity
from beanproof.notes import Note
from beanproof.records import Entry, Posting

_DAY, _MONTH = datetime.timedelta(1), datetime.timedelta(31)


@dataclass(frozen=True, slots=True)
class Imported:
    """An import with what its statement's balances led to."""

    plan: Plan
    key: str
    """Names all of it to `Bookkeeper.find_write`."""
    opening: Verdict | None = None
    reconciliation: Reconciliation | None = None
    """None if the statement has no closing balance."""


class Closing:
    """Compares one ledger with its banks. Only `tie` and `commit_import` write."""

    def __init__(
        self, pipeline: Pipeline, writes: Writes, importer: Importer, queue: Callable[[], Sequence[Verdict]]
    ) -> None:
        self._pipeline, self._ledger, self._writes = pipeline, pipeline.ledger, writes
        self._importer, self._queue = importer, queue

    def reconcile(
        self, account: str, balance: Decimal | str, date: datetime.date, currency: str = ""
    ) -> Reconciliation:
        """Compare the books at the end of a day with the bank's balance, which is signed as in the ledger.

        The balance may be text as a person types it, such as "-1,234.50" or "80 EUR".
        """
        self._ledger.refresh()
        books, account = self._ledger.books, named_account(account, self._ledger.books)
        # An assertion in the future would refuse every entry until then. A bank may be a time zone ahead,
        # and books that are kept ahead of the clock may be closed at the end of their own last month.
        today = datetime.date.today()
        ahead = [entry.date for entry in books.entries[-1:] if entry.date > today]
        if date - today > _DAY and not any(date - last <= _MONTH for last in ahead):
            raise BeanproofError(f"{date} is in the future, so no bank knows its balance.")
        if date < (opened := books.accounts[account].opened) or date.year < YEARS[0]:
            raise BeanproofError(f"{account} was not open on {date}; it opens on {opened}.")
        text, named = split_currency(balance) if isinstance(balance, str) else (f"{balance:f}", "")
        currency = self._currency(account, date, named or currency)
        try:
            is_number = isinstance(balance, Decimal) and balance.is_finite()
            number = Decimal(text) if is_number else parse_balance(text, currency, books)
        except ValueError as error:
            raise BeanproofError(f"The balance {error}.") from None
        return self._compare(account, date, with_places(number, currency, books), currency, self._queue())

    def latest(self, account: str) -> Reconciliation | None:
        """Compare the books with the closing balance of the account's latest imported statement."""
        self._ledger.refresh()
        return self._latest(named_account(account, self._ledger.books), self._queue())

    def stated(self, note: Note) -> Reconciliation | None:
        """Compare the books with the balance in a note that was refused with `states-balance`.

        None if the note leaves the account, the figure or the day open, or one of them can't be right.
        """
        self._ledger.refresh()
        understood = self._pipeline.reader.understand(note.text, note.today)
        said = stated_balance(understood, note.today, self._ledger.books)
        try:
            return said and self.reconcile(*said)
        except BeanproofError:
            return None

    def tie(self, found: Reconciliation) -> Reconciliation:
        """Compare again as the ledger now is and, if the books agree, write the `balance` line."""
        with self._writes.turn():
            found = self.reconcile(found.account, found.statement, found.date, found.currency)
            if not found.agrees or found.asserted:
                return found
            if incomplete := self._ledger.incomplete:
                return replace(found, findings=(replace(incomplete, severity=Severity.REJECT),))
            words = f"{found.account} held {found.statement:f} {found.currency} at the end of {found.date}"
            draft = Draft(found.assertion, 1.0, STATEMENT)
            posting = Posting(found.account, found.statement, found.currency)
            like = Entry(found.date + _DAY, "", "", (posting,))
            done = self._writes.declare(Verdict(Note(words, datetime.date.today()), draft, draft.text), like)
            return replace(
                found,
                asserted=done.written,
                findings=done.findings,
                file=done.file,
                line=done.line,
                key=done.key if done.written else "",
            )

    def opening(self, plan: Plan) -> Verdict | None:
        """Return the opening balance that a statement implies, if its account has none."""
        self._ledger.refresh()
        listing = Listing.of(plan.statement)
        return implied_opening(listing, self._ledger, plan.today) if listing else None

    def commit_import(self, plan: Plan, opening: Verdict | None = None, *, tie: bool = True) -> Imported:
        """Commit a plan and the `opening` balance, and reconcile. One undo takes all of it back.

        With `tie`, a balance that agrees is asserted once its day is over and nothing queued would change it.
        """
        with self._writes.turn(), self._writes.batch(plan.statement.name) as key:
            plan = self._importer.commit(plan)
            # Another import of the file may have written it since.
            fresh = self.opening(plan) if opening else None
            is_same = fresh and opening and fresh.entry == opening.entry
            opening = self._writes.write(fresh, approved=False) if fresh and is_same else None
            listing = Listing.of(plan.statement)
            if not listing or not (end := listing.closing):
                return Imported(plan, key, opening)
            number = with_places(end.amount, end.currency, self._ledger.books)
            found = self._compare(listing.account, end.date, number, end.currency, self._queue())
            is_ripe = (
                tie
                and found.agrees
                and not found.waiting
                and end.date < min(plan.today, datetime.date.today())
            )
            return Imported(plan, key, opening, self.tie(found) if is_ripe else found)

    def status(self, today: datetime.date | None = None) -> Status:
        """Return what waits, how far each account is reconciled, and which recurring entries are late."""
        self._ledger.refresh()
        today, queue = today or datetime.date.today(), self._queue()
        names = {listing.account for listing in self._writes.listings()} & self._ledger.books.accounts.keys()
        latest = {name: found for name in names if (found := self._latest(name, queue))}
        return Status(
            len(queue),
            tuple(standings(self._ledger, queue, latest, today)),
            tuple(late_entries(self._ledger, queue, self._writes.declined(), today)),
            tuple(self._ledger.problems),
        )

    def _latest(self, account: str, queue: Sequence[Verdict]) -> Reconciliation | None:
        ends = [listing.closing for listing in self._listings(account, queue) if listing.account == account]
        if not (end := max(filter(None, reversed(ends)), key=lambda end: end.date, default=None)):
            return None
        number = with_places(end.amount, end.currency, self._ledger.books)
        return self._compare(account, end.date, number, end.currency, queue)

    def _compare(
        self, account: str, date: datetime.date, statement: Decimal, currency: str, queue: Sequence[Verdict]
    ) -> Reconciliation:
        held = self._ledger.balance(account, date).get(currency, Decimal())
        # A price can leave the books with a part of a cent, which no bank shows.
        places = -int(statement.as_tuple().exponent)
        held = with_places(round(held, places) if places else held, currency, self._ledger.books)
        found = Reconciliation(account, date, currency, held, statement)
        if found.agrees and not queue:
            causes: tuple[Cause, ...] = ()
        else:
            causes = causes_of(found, self._ledger, list(self._listings(account, queue)), queue)
        if not found.agrees:
            return replace(found, causes=causes)
        own = self._ledger.assertions(account, currency)
        return replace(
            found,
            asserted=any((one.date - date).days == 1 and one.expected == statement for one in own),
            waiting=sum(cause.kind is CauseKind.QUEUED for cause in causes),
        )

    def _listings(self, account: str, queue: Sequence[Verdict]) -> Iterator[Listing]:
        return (
            listing
            for listing in self._writes.listings(account)
            if in_force(listing, self._ledger.books, queue)
        )

    def _currency(self, account: str, date: datetime.date, named: str) -> str:
        books = self._ledger.books
        allowed = books.accounts[account].currencies
        if named and named not in (allowed or {*books.places, books.currency}):
            raise BeanproofError(f"{account} holds no {named[:40]}.")
        own = list(self._ledger.balance(account, date)) or list(allowed) or [books.currency]
        if not named and len(own) > 1 and books.currency not in own:
            raise BeanproofError(f'{account} holds {", ".join(own)}. Name one, as in "100.00 {own[0]}".')
        return named or (own[0] if len(own) == 1 else books.currency)
