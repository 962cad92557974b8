"""The opening balance that a statement implies for an account that has none."""

import datetime

from beanproof.agent.closing.listings import Listing
from beanproof.agent.closing.starting import OPENING_BALANCES, holds_openings, opening_entry
from beanproof.agent.closing.ticking import legs_of
from beanproof.agent.decide import OPENS
from beanproof.agent.new_accounts import with_opens
from beanproof.agent.verdict import STATEMENT, Draft, Verdict
from beanproof.history.movements import around
from beanproof.ledger.effects import describe
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render
from beanproof.notes import Note
from beanproof.records import Books, Posting, Root


def implied_opening(listing: Listing, ledger: Ledger, today: datetime.date) -> Verdict | None:
    """Return the entry, which Beancount has accepted; None if the account has a past or began empty."""
    start, name, books = listing.opening, listing.account, ledger.books
    if not start or not start.amount or ledger.knows_balance(name) or ledger.incomplete:
        return None
    earlier = legs_of(around(books, [datetime.date.min, start.date], 0), name, start.currency)
    if any(leg.bank_day <= start.date for leg in earlier):
        return None
    day = max(min(start.date, *(row.bank.date for row in listing.rows)), books.accounts[name].opened)
    equity = _equity(books, day)
    text = render(opening_entry(day, [Posting(name, start.amount, start.currency)], equity))
    trial = ledger.attempt(text := text if equity in books.accounts else with_opens(text, [equity]))
    if not trial.passes:
        return None
    return Verdict(
        Note(f"The balance with which {listing.name} begins", today),
        Draft(text, 1.0, STATEMENT),
        trial.text,
        (*trial.findings, *[OPENS] * bool(trial.opens)),
        tuple(describe(entry, books) for entry in trial.entries),
        trial.entries,
    )


def _equity(books: Books, day: datetime.date) -> str:
    """The ledger's account for opening balances, or a new one under whatever it calls equity."""
    accounts = [account for account in books.accounts.values() if account.root is Root.EQUITY]
    if own := [account.name for account in accounts if holds_openings(account) and account.is_open(day)]:
        return own[0]
    root, _, leaf = OPENING_BALANCES.partition(":")
    return f"{accounts[0].name.partition(':')[0] if accounts else root}:{leaf}"
