"""Pairs an account's booked movements with the rows of its statements, and lists what is left over."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from beanproof.agent.closing.listings import Listing, Row
from beanproof.agent.verdict import Verdict
from beanproof.history import matching
from beanproof.history.history import History
from beanproof.history.matching import Fit, Match
from beanproof.history.movements import Movement, around, movements
from beanproof.ledger.balances import lineage
from beanproof.records import Books, Entry, Mark

REACH = datetime.timedelta(10)
"""How far an entry's day may be from the bank's."""


@dataclass(frozen=True, slots=True)
class Ticks:
    """Rows and movements, paired and left over."""

    pairs: list[tuple[Row, Match]]
    """Their amounts differ where the entry was altered or mistyped."""
    rows: list[Row]
    legs: list[Movement]


def legs_of(entries: Iterable[Entry], account: str, currency: str) -> Iterator[Movement]:
    """Yield what entries move on an account and those below it."""
    for entry in entries:
        for name in dict.fromkeys(posting.account for posting in entry.postings):
            if account in lineage(name):
                yield from (leg for leg in movements([entry], name) if leg.currency == currency)


def in_force(listing: Listing, books: Books, queue: Iterable[Verdict]) -> bool:
    """Whether any of a statement's rows is booked or queued. If none is, its import was undone."""
    listed = {(row.day, row.bank.amount) for row in listing.rows}
    waiting = (row for verdict in queue if (row := verdict.note.row) and row.account == listing.account)
    if any((row.posting_day, row.amount) in listed for row in waiting):
        return True
    legs = legs_of(around(books, listing.span, REACH.days), listing.account, listing.rows[0].bank.currency)
    return any((leg.bank_day, leg.amount) in listed for leg in legs)


def tick(rows: Sequence[Row], legs: Sequence[Movement], history: History) -> Ticks:
    """Pair as an import does, and then by the mark alone, which an entry keeps when its amount is altered."""
    numbered = {at: matching.Row.of(*row) for at, row in enumerate(rows)}
    found = matching.match(numbered, legs, history)
    altered: dict[Mark | None, list[Movement]] = defaultdict(list)
    for leg in _left(legs, found.values()):
        altered[leg.mark].append(leg)
    for at, row in numbered.items():
        if at not in found and altered[row.mark]:
            found[at] = Match(altered[row.mark].pop(0), Fit.CORRECTED)
    return Ticks(
        [(rows[at], found[at]) for at in sorted(found)],
        [row for at, row in enumerate(rows) if at not in found],
        [leg for leg in _left(legs, found.values()) if leg.amount],
    )


def _left(legs: Iterable[Movement], matches: Iterable[Match]) -> Iterator[Movement]:
    """Yield each posting that no row has claimed once. A sum of postings comes before its parts."""
    taken = {(id(one.movement.entry), at) for one in matches for at in one.movement.postings}
    for leg in legs:
        if taken.isdisjoint(own := [(id(leg.entry), at) for at in leg.postings]):
            taken.update(own)
            yield leg
