"""Why the books differ from a bank's balance: what its rows show, and what the amount suggests."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from beanproof.agent.closing.listings import Listing, Row, rows_of
from beanproof.agent.closing.reconciliation import Cause, CauseKind, Reconciliation
from beanproof.agent.closing.starting import is_opening
from beanproof.agent.closing.ticking import REACH, legs_of, tick
from beanproof.agent.verdict import Verdict
from beanproof.display import cite_with_place
from beanproof.history.history import History
from beanproof.history.matching import WINDOW_DAYS, Fit
from beanproof.history.movements import Movement, around
from beanproof.history.recurrence import overdue
from beanproof.ledger.balances import lineage
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.records import Entry, Root

_REVIEW = "`beanproof review` settles it."
_AMEND = "`beanproof amend` corrects it."
_DAY = datetime.timedelta(1)


def causes_of(
    found: Reconciliation, ledger: Ledger, listings: Sequence[Listing], queue: Sequence[Verdict]
) -> tuple[Cause, ...]:
    """Return what would explain a difference, the likeliest first. `listings` are the account's own."""
    search = _Search(found, ledger, listings, queue)
    shown = list(search.shown())
    left = replace(found, causes=tuple(shown)).unexplained
    gaps = dict.fromkeys([found.difference, left]) if left else {}
    guessed = [cause for gap in gaps for cause in search.guessed(gap)]

    def rank(cause: Cause) -> tuple[int, ...]:
        is_whole, is_last_resort = cause.amount == found.difference, cause.kind is CauseKind.OPENING
        is_part = cause.certain or cause.amount == left
        is_proven = cause.certain and (is_whole or not left)
        order = list(CauseKind).index(cause.kind)
        leads = is_proven or cause.kind is CauseKind.BALANCE_SIGN
        return not leads, not is_whole or is_last_resort, not is_part, not cause.certain, order

    # Where there is a statement, an entry from before it is no suspect just for having had no row.
    if search.has_statement:
        shown = [c for c in shown if c.certain or c.kind is not CauseKind.UNMATCHED or c.amount in gaps]
    return tuple(sorted([*shown, *guessed, *(search.opening(left) if left else ())], key=rank))


class _Search:
    """Looks for causes between the last assertion that holds and the statement's day."""

    def __init__(
        self, found: Reconciliation, ledger: Ledger, listings: Sequence[Listing], queue: Sequence[Verdict]
    ) -> None:
        self._found, self._ledger, self._books = found, ledger, ledger.books
        held = (one.date for one in ledger.assertions(found.account, found.currency) if not one.fails)
        self._first = max((day for day in held if day <= found.date), default=datetime.date.min + REACH)
        self._last = found.date
        self._listings = [listing for listing in listings if listing.span[1] >= self._first - REACH]
        self._entries = list(around(self._books, [self._first, self._last], REACH.days))
        self._legs = list(legs_of(self._entries, found.account, found.currency))
        self._queued: dict[Row, list[str]] = defaultdict(list)
        self._notes: dict[Movement, str] = {}
        for verdict in queue:
            self._add_queued(verdict)
        rows = [row for row in rows_of(self._listings) if row.bank.currency == found.currency]
        # A row may wait that no listing has, as it was queued by another way than an import.
        listed = {(row.day, row.bank.amount) for row in rows}
        rows += [
            row
            for row, keys in self._queued.items()
            if (row.day, row.bank.amount) not in listed
            for _ in keys
        ]
        self._history = History(self._books)
        self._ticks = tick([row for row in rows if row.day >= self._first - REACH], self._legs, self._history)
        self._unticked = [
            leg for leg in self._ticks.legs if self._counts(leg) and not is_opening(leg.entry, self._books)
        ]

    @property
    def has_statement(self) -> bool:
        """Whether a statement covers any of the time."""
        return any(one.span[0] <= self._last and one.span[1] >= self._first for one in self._listings)

    def shown(self) -> Iterator[Cause]:
        """Yield what the rows and the queue show, whatever the difference is."""
        for row, found in self._ticks.pairs:
            yield from self._mismatch(row, found.movement, found.fit is Fit.PART)
        waiting = tick(self._ticks.rows, list(self._notes), self._history)
        for row, key in [
            *((row, self._notes[found.movement]) for row, found in waiting.pairs),
            *((r, "") for r in waiting.rows),
        ]:
            if self._first <= row.day <= self._last:
                yield self._unbooked(row, self._key_of(row) or key)
        for leg in waiting.legs:
            if self._counts(leg) and not self._is_covered(leg):
                message = f"{_cite_for(leg.entry, leg.amount)} waits on the queue."
                yield Cause(CauseKind.QUEUED, leg.amount, message, _REVIEW, key=self._notes[leg])
        for leg in self._unticked:
            if self._is_covered(leg) or not leg.mark:
                yield self._extra(leg)

    def guessed(self, gap: Decimal) -> Iterator[Cause]:
        """Yield each slip that would make exactly this gap, in an entry that no row vouches for."""
        found = self._found
        is_debt = self._books.accounts[found.account].root is Root.LIABILITIES and found.books < 0
        if gap == found.difference and (found.statement == -found.books or (is_debt and found.statement > 0)):
            message = f"The books hold {found.books:f}, and the statement's figure has the other sign."
            hint = "Give the balance as the ledger has it, where a debt is negative."
            yield Cause(CauseKind.BALANCE_SIGN, 2 * found.statement, message, hint)
        for leg in (leg for leg in self._unticked if not self._is_covered(leg)):
            if leg.mark and gap == -leg.amount and self._twin(leg):
                yield self._extra(leg)
            elif gap == -2 * leg.amount or leg.amount + gap in _swaps(leg.amount):
                yield _altered(leg, leg.amount + gap, "it may be")
            elif leg.mark and leg.mark.date > self._last and gap == -leg.amount:
                yield _timing(leg, gap, f"the bank posted it on {leg.mark.date}")
        for leg in self._ticks.legs:
            if (
                leg.entry.date > self._last
                and leg.amount == gap
                and (not leg.mark or leg.mark.date <= self._last)
            ):
                yield _timing(leg, gap, "the bank may have posted it earlier")
        yield from self._elsewhere(gap)
        for series in overdue(self._books, self._last + _DAY):
            for leg in legs_of([series.next_entry()], found.account, found.currency):
                if leg.amount == gap and leg.entry.date >= self._first - REACH:
                    message = f"{_cite_for(leg.entry, gap)} was due and is not booked."
                    yield Cause(CauseKind.OVERDUE, gap, message, "`beanproof status --book` offers it.")

    def opening(self, left: Decimal) -> Iterator[Cause]:
        """Yield a cause if the opening balance is missing or wrong. `left` is the unexplained amount."""
        account, currency = self._found.account, self._found.currency
        starts = [one.opening for one in self._listings if one.opening and one.opening.currency == currency]
        start = min((s for s in starts if s.date >= self._first - _DAY), key=lambda s: s.date, default=None)
        began = min((row.bank.date for one in self._listings for row in one.rows), default=self._last)
        if late := [
            leg for leg in self._legs if is_opening(leg.entry, self._books) and leg.entry.date > began
        ]:
            cited = cite_with_place(late[0].entry)
            message = f"{cited} comes after rows from {began} on, and so counts them again."
            hint = "Give it the day and the balance with which the first statement begins."
            yield Cause(CauseKind.OPENING, left, message, f"{hint} {_AMEND}", entry=late[0].entry)
        elif later := self._opened_later():
            message = f"The books of {account} begin later, with {cite_with_place(later)}."
            yield Cause(CauseKind.OPENING, left, message, "Check the date.", entry=later)
        elif not self._ledger.knows_balance(account):
            hint = "Book what it held before its first entry against Equity."
            yield Cause(CauseKind.OPENING, left, f"{account} has no opening balance.", hint)
        elif start and (held := self._ledger.balance(account, start.date).get(currency, 0)) != start.amount:
            message = (
                f"The statement begins with {start.amount:f} on {start.date}, but the books hold {held:f}."
            )
            yield Cause(CauseKind.OPENING, left, message, "Import or reconcile the statement before it.")

    def _opened_later(self) -> Entry | None:
        if self._found.books:
            return None
        legs = legs_of(self._books.entries, self._found.account, self._found.currency)
        first = next((leg.entry for leg in legs), None)
        return first if first and first.date > self._last and is_opening(first, self._books) else None

    def _add_queued(self, verdict: Verdict) -> None:
        row, found = verdict.note.row, self._found
        if row and found.account in lineage(row.account):
            if row.currency == found.currency and not row.deletes:
                self._queued[Row.of(row, verdict.note.text)].append(verdict.key)
        else:
            legs = legs_of(spelled_entries(verdict.entry or ""), found.account, found.currency)
            self._notes |= dict.fromkeys(legs, verdict.key)

    def _key_of(self, row: Row) -> str:
        """Claim the note on the queue that holds a row, which another export may word otherwise."""
        alike = (
            other for other in self._queued if (other.day, other.bank.amount) == (row.day, row.bank.amount)
        )
        return next((keys.pop(0) for other in (row, *alike) if (keys := self._queued.get(other))), "")

    def _counts(self, leg: Movement) -> bool:
        return self._first <= leg.entry.date <= self._last

    def _is_covered(self, leg: Movement) -> bool:
        return any(listing.span[0] <= leg.bank_day <= listing.span[1] for listing in self._listings)

    def _mismatch(self, row: Row, leg: Movement, is_part: bool) -> Iterator[Cause]:
        leg = replace(leg, amount=row.bank.amount) if is_part else leg
        in_books, at_bank = leg.entry.date <= self._last, row.day <= self._last
        if in_books != at_bank:
            amount = row.bank.amount if at_bank else -leg.amount
            yield replace(_timing(leg, amount, f"the bank posted it on {row.day}"), certain=True)
        elif leg.amount != row.bank.amount and (self._counts(leg) or self._first <= row.day <= self._last):
            cause, key = _altered(leg, row.bank.amount, f"the bank's {row} is"), self._key_of(row)
            yield replace(cause, certain=True, key=key, hint=_REVIEW if key else cause.hint)

    def _unbooked(self, row: Row, key: str) -> Cause:
        amount = row.bank.amount
        what = f"The bank's {row}, for {amount:f},"
        if key:
            return Cause(CauseKind.QUEUED, amount, f"{what} waits on the queue.", _REVIEW, True, key=key)
        hint = "Its entry was removed or rejected. Import the statement again, or `beanproof add` it."
        return Cause(CauseKind.MISSING, amount, f"{what} is not in the books.", hint, True)

    def _extra(self, leg: Movement) -> Cause:
        what, certain = _cite_for(leg.entry, leg.amount), self._is_covered(leg)
        if twin := self._twin(leg):
            message = f"{what} {'repeats' if certain else 'may repeat'} {cite_with_place(twin.entry)}."
            hint = "`beanproof amend` takes one back."
            return Cause(CauseKind.DUPLICATE, -leg.amount, message, hint, certain, leg.entry)
        hint = "It may belong to another account, or the bank may post it later."
        message = f"{what} has matched no row of a statement."
        return Cause(CauseKind.UNMATCHED, -leg.amount, message, hint, certain, leg.entry)

    def _twin(self, leg: Movement) -> Movement | None:
        """An earlier entry that is the same again, or the bank's own entry for one that was typed."""
        for other in self._by_amount[leg.amount]:
            if other.entry is leg.entry or abs((other.entry.date - leg.entry.date).days) > WINDOW_DAYS:
                continue
            is_copy = (other.entry.words, other.mark) == (leg.entry.words, leg.mark)
            is_first = other not in self._left or (other.entry.date, other.entry.line) < (
                leg.entry.date,
                leg.entry.line,
            )
            if (is_copy and is_first) or (other.mark and not leg.mark):
                return other
        return None

    @cached_property
    def _by_amount(self) -> dict[Decimal, list[Movement]]:
        found = defaultdict(list)
        for leg in self._legs:
            found[leg.amount].append(leg)
        return found

    @cached_property
    def _left(self) -> set[Movement]:
        return set(self._ticks.legs)

    def _elsewhere(self, gap: Decimal) -> Iterator[Cause]:
        """Yield the typed entries that another bank account or card paid with just this amount."""
        found, accounts = self._found, self._books.accounts
        for entry in self._entries:
            if self._first <= entry.date <= self._last and not any(
                legs_of([entry], found.account, found.currency)
            ):
                for posting in entry.postings:
                    root = accounts[posting.account].root if posting.account in accounts else None
                    is_gap = (posting.number, posting.currency) == (gap, found.currency)
                    if is_gap and not posting.mark and root in (Root.ASSETS, Root.LIABILITIES):
                        message = f"{_cite_for(entry, gap)} is on {posting.account}, and may belong here."
                        yield Cause(CauseKind.OTHER_ACCOUNT, gap, message, _AMEND, entry=entry)


def _cite_for(entry: Entry, amount: Decimal) -> str:
    return f"{cite_with_place(entry)}, for {amount:f},"


def _altered(leg: Movement, right: Decimal, source: str) -> Cause:
    kind, slip = CauseKind.WRONG_AMOUNT, ""
    if right == -leg.amount:
        kind, slip = CauseKind.WRONG_SIGN, ", with the other sign"
    elif leg.amount in _swaps(right) or right in _swaps(leg.amount):
        kind, slip = CauseKind.SWAPPED_DIGITS, ", with two digits swapped"
    message = f"{cite_with_place(leg.entry)} is booked as {leg.amount:f}; {source} {right:f}{slip}."
    return Cause(kind, right - leg.amount, message, _AMEND, entry=leg.entry)


def _swaps(number: Decimal) -> list[Decimal]:
    """Return the other numbers that swapping two digits gives, those of neighbours first."""
    sign, digits, exponent = number.as_tuple()
    digits = (0,) * (1 - int(exponent) - len(digits)) + digits
    found = []
    for one, other in sorted(combinations(range(len(digits)), 2), key=lambda pair: pair[1] - pair[0]):
        swapped = list(digits)
        swapped[one], swapped[other] = swapped[other], swapped[one]
        found.append(Decimal((sign, tuple(swapped), int(exponent))))
    return [other for other in found if other != number]


def _timing(leg: Movement, amount: Decimal, remark: str) -> Cause:
    message = f"{_cite_for(leg.entry, leg.amount)} is booked on that day, but {remark}."
    return Cause(CauseKind.TIMING, amount, message, f"Give it the bank's day. {_AMEND}", entry=leg.entry)
