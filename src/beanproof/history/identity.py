"""Whether two entries are the same, whatever their wording and the order of their postings."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from decimal import Decimal

from beanproof.records import Entry, Posting

Substance = frozenset[tuple[str, str, Hashable, Decimal]]
"""Net changes: each an account, a currency, a lot if it is held at cost, and a number."""


def substance(entries: Iterable[Entry]) -> Substance:
    """Return what entries do to each account. As they balance, that settles costs and prices too."""
    sums: dict[tuple[str, str, Hashable], Decimal] = defaultdict(Decimal)
    for posting in (posting for entry in entries for posting in entry.postings):
        sums[posting.account, posting.currency, _lot(posting)] += posting.number
    return frozenset((*place, number) for place, number in sums.items() if number)


def are_same(ones: Iterable[Entry], others: Iterable[Entry]) -> bool:
    """Whether two sets of entries pair off, each with one of the same date and substance."""
    first, second = (Counter((entry.date, substance([entry])) for entry in each) for each in (ones, others))
    return first == second


def _lot(posting: Posting) -> Hashable:
    """A purchase names its lot. A sale may pick one in many ways, and its gain tells which it was."""
    if posting.cost is None:
        return None
    return (posting.cost.date, posting.cost.label) if posting.number > 0 else "sold"
