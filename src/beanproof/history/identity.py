"""What entries come to, whatever their wording and the order of their postings."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from beanproof.records import Cost, Entry, Price

Substance = frozenset[tuple[str, str, Cost | None, Price | None, Decimal]]


def substance(entries: Iterable[Entry]) -> Substance:
    """Return what entries do to each account. Two answers agree if this is the same."""
    sums: dict[tuple[str, str, Cost | None, Price | None], Decimal] = defaultdict(Decimal)
    for posting in (posting for entry in entries for posting in entry.postings):
        sums[posting.account, posting.currency, posting.cost, posting.price] += posting.number
    return frozenset((*place, number) for place, number in sums.items() if number)
