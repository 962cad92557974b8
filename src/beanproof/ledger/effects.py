"""What an entry does, in words for someone who does not think in debits and credits."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from beanproof.records import Books, Entry, Root

_WORDING = {
    # For a debit, then for a credit.
    Root.ASSETS: ("{name} up {amount}", "{name} down {amount}"),
    Root.EXPENSES: ("{name} up {amount}", "{name} down {amount}"),
    Root.LIABILITIES: ("you owe {amount} less on {name}", "you owe {amount} more on {name}"),
    Root.INCOME: ("income from {name} down {amount}", "you earned {amount} from {name}"),
    Root.EQUITY: ("{name} down {amount}", "{name} up {amount}"),
}


def describe(entry: Entry, books: Books) -> str:
    """For example "Groceries up 31.80; you owe 31.80 more on Visa"."""
    # Debits and credits stay apart, so that money that goes in and out of one account shows.
    totals: dict[tuple[str, str, bool], Decimal] = defaultdict(Decimal)
    for posting in entry.postings:
        totals[posting.account, posting.currency, posting.number < 0] += abs(posting.number)
    names = {*books.accounts, *(posting.account for posting in entry.postings)}
    clauses = [
        _WORDING[books.root_of(account)][credit].format(
            name=short_name(account, names),
            amount=f"{number:,f}" if currency == books.currency else f"{number:,f} {currency}",
        )
        for (account, currency, credit), number in totals.items()
        if number
    ]
    return "; ".join(clauses) or "nothing changes"


def short_name(account: str, names: Iterable[str]) -> str:
    """The fewest last parts of `account` that no other of `names` ends in."""
    parts = account.split(":")
    others = [name for name in names if name != account and name.endswith(parts[-1])]
    for start in range(len(parts) - 1, 0, -1):
        ending = ":".join(parts[start:])
        if not any(name.endswith(f":{ending}") for name in others):
            return ending
    return account
