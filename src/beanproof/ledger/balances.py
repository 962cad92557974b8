"""What the ledger asserts about its accounts, as plain records."""

import datetime
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import attrgetter

from beancount.core import data
from beancount.ops.balance import get_balance_tolerance

from beanproof.ledger.compiler import Compiled, position
from beanproof.ledger.convert import units_of
from beanproof.records import Entry


@dataclass(frozen=True, slots=True)
class Assertion:
    """A `balance` directive, with what the account and those below it hold on that morning."""

    account: str
    date: datetime.date
    currency: str
    expected: Decimal
    tolerance: Decimal
    actual: Decimal
    file: str
    line: int

    @property
    def fails(self) -> bool:
        """Whether Beancount reports it."""
        return abs(self.actual - self.expected) > self.tolerance

    @property
    def may_be_rounded(self) -> bool:
        """Beancount's sums keep 28 digits, so a long one depends on the order of its postings."""
        _, digits, exponent = self.actual.as_tuple()
        return len(digits) > 20 or int(exponent) < -10


def is_failed_assertion(error: data.BeancountError) -> bool:
    """Whether an error says that an account holds something else than was asserted."""
    return isinstance(error.entry, data.Balance) and str(error.message).startswith("Balance failed")


def lineage(account: str) -> Iterator[str]:
    """The account and each one above it."""
    while account:
        yield account
        account = account.rpartition(":")[0]


def assertions_of(compiled: Compiled) -> list[Assertion]:
    """Every assertion, in date order."""
    asserted = {entry.account for entry in compiled.entries if isinstance(entry, data.Balance)}
    above: dict[str, set[str]] = {}
    held: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    assertions = []
    for entry in compiled.entries if asserted else ():
        if isinstance(entry, data.Transaction):
            for posting in entry.postings:
                if posting.account not in above:
                    above[posting.account] = asserted.intersection(lineage(posting.account))
                if above[posting.account] and (units := units_of(posting)):
                    for account in above[posting.account]:
                        held[account, units[1]] += units[0]
        elif isinstance(entry, data.Balance):
            expected, currency = entry.amount.number or Decimal(), entry.amount.currency
            tolerance = get_balance_tolerance(entry, compiled.options)  # type: ignore[no-untyped-call]
            figures = expected, tolerance, held[entry.account, currency]
            assertions.append(Assertion(entry.account, entry.date, currency, *figures, *position(entry.meta)))
    # Beancount orders a day's by line across files, which an entry above a marker would change.
    return sorted(assertions, key=attrgetter("date", "file", "line", "currency"))


def first_reached(assertions: Sequence[Assertion], entries: Sequence[Entry]) -> int:
    """The place of the first assertion that is late enough to count any of `entries`."""
    return bisect_right(
        assertions, min(entry.date for entry in entries), key=lambda assertion: assertion.date
    )


def assertions_after(assertions: Sequence[Assertion], entries: Sequence[Entry]) -> list[Assertion]:
    """The same assertions, in the same order, once `entries` are booked too."""
    first = first_reached(assertions, entries)
    changes = defaultdict(list)
    for entry in entries:
        for posting in entry.postings:
            for account in lineage(posting.account):
                changes[account, posting.currency].append((entry.date, posting.number))

    def moved(assertion: Assertion) -> Assertion:
        own = changes.get((assertion.account, assertion.currency), ())
        earlier = [number for date, number in own if date < assertion.date]
        return replace(assertion, actual=sum(earlier, assertion.actual)) if earlier else assertion

    return [*assertions[:first], *map(moved, assertions[first:])]
