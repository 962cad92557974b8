"""Finding accounts by what someone would call them."""

import datetime

from rapidfuzz import fuzz

from beanproof.reading.reader import Reader
from beanproof.records import Account
from beanproof.text.terms import telling, terms

_SPELLED_ALIKE = 0.8


def search_accounts(query: str, reader: Reader, today: datetime.date) -> list[Account]:
    """Return the accounts whose name or aliases have a query's words, then those of entries that have."""
    asked, accounts = telling(terms(query)), reader.books.accounts
    scores = {name: _likeness(asked, account) for name, account in sorted(accounts.items())}
    named = sorted((name for name in scores if scores[name]), key=scores.__getitem__, reverse=True)
    used = [leg.account for found in reader.precedents.like(query, today) for leg in found.entry.postings]
    return [accounts[name] for name in dict.fromkeys([*named, *used]) if name in accounts]


def _likeness(asked: tuple[str, ...], account: Account) -> float:
    own = terms(" ".join([*account.name.split(":"), *account.aliases]))
    nearest = (
        max((_SPELLED_ALIKE if term.startswith(word) else 0, fuzz.ratio(word, term) / 100))
        for word in asked
        for term in own
    )
    return sum(likeness for likeness in nearest if likeness >= _SPELLED_ALIKE)
