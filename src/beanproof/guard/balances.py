"""Checks what an entry does to balances and lots: an impossible balance, no change, a missing cost."""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.guard.case import Case
from beanproof.guard.vocabulary import listed
from beanproof.history.flows import Profile
from beanproof.records import Root


def impossible_balance(case: Case) -> Iterator[Finding]:
    """Doubt an entry that takes more than an account holds, or repays more than is owed."""
    accounts, totals = case.ledger.books.accounts, case.profile.totals
    roots = {key: accounts[key[0]].root for key in totals if key[0] in accounts}
    # A refund can put a card in credit; a payment should not.
    is_payment = any(root is Root.ASSETS and totals[key] < 0 for key, root in roots.items())
    on_statement = case.row.account if case.row else ""
    for (name, currency), root in roots.items():
        change = totals[name, currency]
        drawn = (root is Root.ASSETS and change < 0) or (
            root is Root.LIABILITIES and change > 0 and is_payment
        )
        if not drawn or name == on_statement or not case.ledger.knows_balance(name):
            continue
        legs = [leg for old in case.replaced for leg in old.postings]
        if change == sum(leg.number for leg in legs if (leg.account, leg.currency) == (name, currency)):
            continue  # The entry is changed in some other way, and took this much before.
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


COMMISSION = Decimal("0.1")
"""A lump sum beside a unit cost is a broker's fee only while it is below this share of the whole."""
NO_EFFECT = "The entry changes nothing: its amounts are zero, or go in and out of the same account."


def no_effect(case: Case) -> Iterator[Finding]:
    """Doubt an entry that leaves every account as it was."""
    # With words, an entry of zeros has been doubted already.
    if changes_nothing(case.profile) and not (case.comparison and not case.comparison.lines):
        hint = "Name the account that the money comes from, and another that it goes to."
        yield Code.NO_EFFECT.finding(NO_EFFECT, hint)


def changes_nothing(profile: Profile) -> bool:
    """Whether every account ends as it began. Moving units between lots is a change."""
    return not profile.totals and len({(leg.cost, leg.price) for leg in profile.entry.postings}) < 2


def lots_fit(case: Case) -> Iterator[Finding]:
    """Doubt shares that move without their cost, a sale of more than is held, and a cost given twice."""
    for posting in case.entry.postings:
        account, commodity, units = posting.account, posting.currency, abs(posting.number)
        if not posting.cost:
            if any(lot.commodity == commodity for lot in case.ledger.lots(account, case.entry.date)):
                yield Code.NO_LOT.finding(
                    f"{account} keeps {commodity} with what it cost, and this posting gives no cost.",
                    "Give the cost in braces, as {100.00 USD}; in a sale, {} picks the lot.",
                )
            continue
        if (
            posting.number < 0
            and held_before(case, account, commodity) <= 0
            and not _rebought(case, commodity)
        ):
            yield Code.NO_LOT.finding(
                f"{account} holds no {commodity} on {case.entry.date}, so there is none to sell.",
                "Check the account and the date, or first book the purchase.",
            )
        each, lump = posting.cost.each, posting.cost.total
        if each and lump is not None and lump >= COMMISSION * each * units:
            yield Code.DOUBLE_COST.finding(
                f"The two costs add up: {units:,f} {commodity} at {each:,f} each, and {lump:,f} on top, "
                f"make {units * each + lump:,f}.",
                "Give either the cost of one unit in {}, or the whole cost in {{}}.",
            )


def _rebought(case: Case, commodity: str) -> bool:
    return any(posting.currency == commodity and posting.number > 0 for posting in case.entry.postings)
