"""Postings that Beancount accepts although they can hardly be meant."""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.guard.balances import held_before
from beanproof.guard.case import Case
from beanproof.history.flows import Profile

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
