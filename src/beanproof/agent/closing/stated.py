"""The balance that a note states, as "Visa balance 412.67" does."""

import datetime
from decimal import Decimal
from typing import NamedTuple

from beanproof.ledger.balances import lineage
from beanproof.reading.phrasing import listed
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.understanding import Understanding
from beanproof.records import Books, Root
from beanproof.text.figure import Unit
from beanproof.text.words import stem, words


class Stated(NamedTuple):
    """What to reconcile."""

    account: str
    balance: Decimal
    """Signed as in the ledger."""
    date: datetime.date
    currency: str


def stated_balance(understood: Understanding, today: datetime.date, books: Books) -> Stated | None:
    """Return a note's balance, unless it leaves a choice of accounts, figures or days."""
    facts, named = understood.marked.facts, [each.accounts for each in understood.named if each.accounts]
    accounts = frozenset.intersection(*named) if named else frozenset()
    accounts -= {parent for name in accounts for parent in lineage(name) if parent != name}
    figures = [
        figure for figure in understood.marked.figures(Role.ASIDE) if figure.unit in (Unit.MONEY, Unit.NUMBER)
    ]
    is_unclear = facts.unreadable or any(day.vague or day.alternative for day in facts.dates)
    if len(accounts) != 1 or len(figures) != 1 or len(facts.dates) > 1 or is_unclear:
        return None
    (account,), (figure,) = accounts, figures
    if figure.alternative is not None or any(each.unknown for each in understood.named):
        return None
    # People give a debt with no sign.
    is_overdrawn = not listed("balances", "overdrawn").isdisjoint(map(stem, words(understood.marked.text)))
    sign = figure.sign or (-1 if is_overdrawn or books.accounts[account].root is Root.LIABILITIES else 1)
    return Stated(
        account, sign * figure.value, facts.dates[0].date if facts.dates else today, figure.currency
    )
