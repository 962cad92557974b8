"""Does the entry bring in a currency or an account that the books have never had?"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

from rapidfuzz.distance import OSA

from beanproof.findings import Code, Finding
from beanproof.guard.case import Case
from beanproof.records import Books, Posting, Root
from beanproof.text.currencies import currency_group
from beanproof.text.tokens import vocabulary

SETTLED_ENTRIES = 200
"""A chart has settled when at most `SETTLED_FIRSTS` of so many latest entries first used an account."""
SETTLED_FIRSTS = 2
FRESH_DAYS = 90
"""An account that was opened this recently was opened to be used."""
ONE_CURRENCY = 10
"""After this many postings in one currency, a bank account or a card is taken to hold no other."""


def new_currency(case: Case) -> Iterator[Finding]:
    """Doubt a currency that the ledger, or one of its bank accounts, has never had."""
    doubts = {p.currency: doubt for p in case.entry.postings if (doubt := _doubt_currency(case, p))}
    for currency, message in doubts.items():
        hint = f"If it is a slip, write {_meant(currency, case.ledger.books)}."
        yield Code.NEW_CURRENCY.finding(message, hint)


@cache
def _money_codes() -> frozenset[str]:
    named = (key for table in ("signs", "home_signs", "names") for key in vocabulary("amounts")[table])
    return currency_group("codes").union(*(key.split() for key in named))


def _meant(written: str, books: Books) -> str:
    """A currency that is one slip away, as USD is from UDS and EUR from EURO; or else the ledger's own."""
    codes = _money_codes()
    names = books.currency, *books.places, *(() if written in codes else sorted(codes))
    return next((name for name in names if OSA.distance(name, written) == 1), books.currency)


def _doubt_currency(case: Case, posting: Posting) -> str:
    books, currency = case.ledger.books, posting.currency
    is_code, account = currency in _money_codes(), books.accounts.get(posting.account)
    if currency not in books.places:
        ticker = not posting.is_plain and case.note and currency in case.note.text.upper()
        if ticker or (is_code and (not books.places or case.names_currency(currency))):
            return ""
        return f"The ledger has never had anything in {currency}."
    used = case.reader.history.holdings.uses.get(posting.account)
    if not account or account.currencies or account.root not in (Root.ASSETS, Root.LIABILITIES):
        return ""
    if not used or len(used) > 1 or currency in used or used.total() < ONE_CURRENCY:
        return ""
    if not posting.is_plain or case.names_currency(currency):
        return ""
    return f"{posting.account} has only ever held {min(used)}, not {currency}."


def new_account(case: Case) -> Iterator[Finding]:
    """Doubt an account that has lain unused in books whose chart has long settled."""
    habits, accounts = case.habits, case.ledger.books.accounts
    since = len(habits.profiles) - SETTLED_ENTRIES
    if since < 0 or len(habits.first_uses) - bisect_left(habits.first_uses, since) > SETTLED_FIRSTS:
        return
    for name in dict.fromkeys(posting.account for posting in case.entry.postings):
        if name in habits.accounts or name not in accounts:
            continue
        if (case.entry.date - accounts[name].opened).days > FRESH_DAYS and not case.names_account(name):
            yield Code.UNUSED_ACCOUNT.finding(
                f"None of the {len(habits.profiles):,} entries in the books uses {name}.",
                "Use the account that such entries usually have, or name this one in the words.",
            )
