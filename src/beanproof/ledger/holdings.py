"""What each account is worth on one day, at book value."""

import datetime
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

from beanproof.ledger.balances import lineage
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render_chart
from beanproof.records import Root

Holdings = dict[tuple[str, str], Decimal]
"""By account and currency. A debit is positive."""


def holdings(ledger: Ledger, day: datetime.date) -> Holdings:
    """What each account itself holds at the end of `day`, with lots at their cost and no zeros."""
    held: Holdings = defaultdict(Decimal)
    accounts = ledger.books.accounts
    for name in accounts:
        # A balance takes in the accounts below, so each one is taken off the nearest account above it.
        parent = next((above for above in lineage(name) if above != name and above in accounts), None)
        for currency, number in ledger.balance(name, day).items():
            held[name, currency] += number
            if parent:
                held[parent, currency] -= number
        for lot in ledger.lots(name, day):
            held[name, lot.commodity] -= lot.units
            held[name, lot.cost_currency] += lot.units * lot.cost
    return {key: number for key, number in held.items() if number}


def balance_sheet(ledger: Ledger, day: datetime.date) -> str:
    """A ledger of its own: the accounts that are open on `day`, and one entry with all that they hold."""
    books = ledger.books
    accounts = {name: account for name, account in books.accounts.items() if account.is_open(day)}
    # Lots become amounts at cost, which a list of currencies might not allow.
    plain = [replace(account, currencies=(), closed=None, default=False) for account in accounts.values()]
    lines = [render_chart(plain, books.currency)]
    held = {key: number for key, number in holdings(ledger, day).items() if key[0] in accounts}
    # Exchanges between currencies, and what closed accounts were left with, need a home.
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for (_, currency), number in held.items():
        totals[currency] += number
    equity = next((one.name.partition(":")[0] for one in plain if one.root is Root.EQUITY), "Equity")
    rest = f"{equity}:Conversions"
    for currency, number in totals.items():
        if number:
            held[rest, currency] = held.get((rest, currency), Decimal()) - number
    if rest not in accounts and any(totals.values()):
        lines.append(f"{day} open {rest}")
    lines += ["", f'{day} * "Balance sheet"']
    lines += [f"  {name}  {number:f} {currency}" for (name, currency), number in held.items()]
    return "\n".join(lines) + "\n"
