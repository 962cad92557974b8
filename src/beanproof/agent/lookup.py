"""Finding accounts by what someone would call them."""

import datetime
import re

from rapidfuzz import fuzz

from beanproof.errors import BeanproofError
from beanproof.ledger.trial.objections import nearest_accounts
from beanproof.reading.reader import Reader
from beanproof.records import Account, Books
from beanproof.text.terms import telling, terms

_SPELLED_ALIKE = 0.8


def search_accounts(query: str, reader: Reader, today: datetime.date) -> list[Account]:
    """Return the accounts whose name or aliases have a query's words, then those of entries that have."""
    asked, accounts = telling(terms(query)), reader.books.accounts
    scores = {name: _likeness(asked, account) for name, account in sorted(accounts.items())}
    named = sorted((name for name in scores if scores[name]), key=scores.__getitem__, reverse=True)
    used = [leg.account for found in reader.precedents.like(query, today) for leg in found.entry.postings]
    return [accounts[name] for name in dict.fromkeys([*named, *used]) if name in accounts]


def named_account(name: str, books: Books) -> str:
    """Return the account with a name, or with an ending that only it has, such as "credit card"."""
    if name in books.accounts:
        return name
    ending = f":{'-'.join(name.casefold().split())}"
    found = [one for one in books.accounts if f":{one.casefold()}".endswith(ending)]
    if len(found) > 1:
        raise BeanproofError(f"More than one account ends in {name!r}: {', '.join(found)}.")
    if not found:
        nearest = ", ".join(nearest_accounts(name, books.accounts))
        advice = f" The nearest are {nearest}." if nearest else ""
        raise BeanproofError(f"The ledger has no account {name[:200]!r}.{advice}")
    return found[0]


def complete_account(typed: str, books: Books) -> list[str]:
    """Return the accounts whose name or alias has some letters: as a word's start, in a row, or in order.

    A whole name that the ledger lacks comes first, as it may be meant for a new account.
    """
    typed, ranks = typed.strip(), {}
    asked = typed.casefold()
    in_order = re.compile(
        "".join(f"[^{re.escape(char)}]*{re.escape(char)}" for char in "".join(asked.split()))
    )
    by_parts = re.compile("(?:^|:)" + ".*?:".join(map(re.escape, asked.replace(":", " ").split()[:4])))
    for name, account in books.accounts.items():
        whole = name.casefold()
        parts = [whole.rpartition(":")[2], *map(str.casefold, account.aliases)]
        tests = (
            asked == whole,
            asked in parts,
            any(part.startswith(asked) for part in parts),
            bool(by_parts.search(whole)),
            any(asked in text for text in (whole, *parts)),
            any(map(in_order.match, parts)),
            _likeness(terms(asked), account) > 0 and ":" not in asked,
            bool(in_order.match(whole)),
        )
        if any(tests):
            ranks[name] = (not tests[0] and bool(account.closed), tests.index(True), name)
    found = sorted(ranks, key=ranks.__getitem__)
    root, _, leaf = typed.rpartition(":")
    is_name = (
        any(name.startswith(f"{root.partition(':')[0]}:") for name in books.accounts) and leaf[:1].isupper()
    )
    is_new = is_name and " " not in typed and not any(name.casefold().startswith(asked) for name in found)
    return [typed, *found] if is_new else found


def _likeness(asked: tuple[str, ...], account: Account) -> float:
    own = terms(" ".join([*account.name.split(":"), *account.aliases]))
    nearest = (
        max((_SPELLED_ALIKE if term.startswith(word) else 0, fuzz.ratio(word, term) / 100))
        for word in asked
        for term in own
    )
    return sum(likeness for likeness in nearest if likeness >= _SPELLED_ALIKE)
