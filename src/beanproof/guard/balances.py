"""Would the entry leave a balance that can't be?"""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.guard.case import Case
from beanproof.guard.vocabulary import listed
from beanproof.records import Root


def impossible_balance(case: Case) -> Iterator[Finding]:
    """Doubt an entry that takes more than an account holds, or repays more than is owed."""
    accounts, totals = case.ledger.books.accounts, case.profile.totals
    roots = {key: accounts[key[0]].root for key in totals if key[0] in accounts}
    # A refund can put a card in credit; a payment should not.
    is_payment = any(root is Root.ASSETS and totals[key] < 0 for key, root in roots.items())
    on_statement = case.note.row.account if case.note and case.note.row else ""
    for (name, currency), root in roots.items():
        change = totals[name, currency]
        drawn = (root is Root.ASSETS and change < 0) or (
            root is Root.LIABILITIES and change > 0 and is_payment
        )
        if not drawn or name == on_statement or not case.ledger.knows_balance(name):
            continue
        room = held_before(case, name, currency) * (1 if root is Root.ASSETS else -1)
        # An account that is on the wrong side already has an overdraft, or is behind the real one.
        if not 0 <= room < abs(change) or _is_contra(case, name):
            continue
        has, takes = f"{room:,f} {currency}", f"{abs(change):,f}"
        hint = "Check the amount, the signs and the account, or first book what is missing."
        if root is Root.ASSETS:
            message = f"{name} holds {has} on {case.entry.date}, and this takes {takes} from it."
            yield Code.NEGATIVE_BALANCE.finding(message, hint)
        else:
            message = f"Only {has} is owed on {name} on {case.entry.date}, and this repays {takes}."
            yield Code.OVERPAID.finding(message, hint)


def held_before(case: Case, account: str, currency: str) -> Decimal:
    """Return what an account holds at the end of the entry's day, with all but the entry itself."""
    ledger, day = case.ledger, case.entry.date
    beside = (
        sign * posting.number
        for sign, others in ((1, case.others), (-1, case.replaced))
        for other in others
        for posting in other.postings
        if other.date <= case.entry.date and (posting.account, posting.currency) == (account, currency)
    )
    return sum(beside, ledger.balance(account, day).get(currency, Decimal()))


def _is_contra(case: Case, account: str) -> bool:
    chart = case.reader.chart
    return chart.kind_of(chart.index[account]) in listed("movement", "contra")
