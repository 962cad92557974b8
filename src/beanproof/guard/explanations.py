"""Words the reason why a direction, an amount or an account is unusual for these books."""

from typing import NamedTuple

from beanproof.history.flows import Flow, Profile, amount_of, root_name
from beanproof.history.habits import ANY, Habits


class Sizes(NamedTuple):
    """The amounts of the entries that are most like a flow."""

    entries: int
    low: float
    high: float
    whose: str
    of_payee: bool


def payee_of(profile: Profile) -> str:
    """Return what to call the other party."""
    return f'"{(profile.entry.payee or profile.entry.narration)[:60]}"'


def usual_sizes(habits: Habits, profile: Profile, flow: Flow) -> Sizes:
    """Return the payee's amounts on these accounts; failing those, the accounts' or the ledger's."""
    pair, every = (flow.debit, flow.credit), habits.tally("all", flow.currency)
    sources = (
        (habits.tally("name", flow.currency, profile.name).sizes.get(pair), f"for {payee_of(profile)}"),
        (every.sizes.get(pair), f"from {flow.credit} to {flow.debit}"),
        (habits.tally("debit", flow.currency, flow.debit).sizes.get(ANY), f"to {flow.debit}"),
        (every.sizes.get(ANY), "in the books"),
    )
    for at, (sizes, whose) in enumerate(sources):
        if sizes and (count := sum(sizes.values())) > 1:
            return Sizes(count, amount_of(min(sizes)), amount_of(max(sizes)), whose, at == 0)
    return Sizes(0, 0, 0, "", False)


def odd_amount(habits: Habits, profile: Profile, flow: Flow, power: int) -> str:
    """Say how an amount stands out. `power` is the power of ten that would make it usual."""
    usual = usual_sizes(habits, profile, flow)
    low, high = (f"{float(f'{amount:.2g}'):,f}".rstrip("0").rstrip(".") for amount in (usual.low, usual.high))
    span = f"are about {low}" if low == high else f"run from about {low} to {high}"
    odd = f"{flow.number:,f} {flow.currency} is unusually {'large' if power < 0 else 'small'}"
    return f"{odd}: other amounts {usual.whose} {span}." if usual.entries else f"{odd}."


def reversals(habits: Habits, profile: Profile, flow: Flow) -> tuple[int, int, str]:
    """Count the entries most like a flow that go the other way and its own way, and say which they are."""
    currency, pair, mirror = flow.currency, (flow.debit, flow.credit), (flow.credit, flow.debit)
    for tally, which in (
        (habits.tally("name", currency, profile.name), f"for {payee_of(profile)}"),
        (habits.tally("all", currency), "between these accounts"),
    ):
        if (against := tally.counts.get(mirror, 0)) > 2:
            return against, tally.counts.get(pair, 0), which
    debit, credit = root_name(flow.debit), root_name(flow.credit)
    against, along = (
        habits.tally("roots", currency, *way).total for way in ((credit, debit), (debit, credit))
    )
    return against, along, "on such accounts"


def odd_direction(habits: Habits, profile: Profile, flow: Flow) -> str:
    """Say how often similar entries go the other way."""
    against, along, which = reversals(habits, profile, flow)
    way = f"The money goes from {flow.credit} to {flow.debit}"
    if against <= along:
        return f"{way}, but with such words and amounts it usually goes the other way."
    return f"{way}, but in {against:,} of {against + along:,} other entries {which} it goes the other way."


def usual_account(habits: Habits, profile: Profile, flow: Flow, account: str) -> tuple[str, int, int]:
    """Return the payee's usual account on the side of `account`, how often it has that, and `account`."""
    tally = habits.tally("name", flow.currency, profile.name)
    side = tally.debits if account == flow.debit else tally.credits
    rivals = [name for name in side if (name, flow.currency) not in profile.totals]
    rival = max(rivals, key=lambda name: (side[name], name), default="")
    return rival, side.get(rival, 0), side.get(account, 0)


def odd_account(habits: Habits, profile: Profile, flow: Flow, account: str) -> str:
    """Say how an account is out of place."""
    rival, times, own = usual_account(habits, profile, flow, account)
    if times > own:
        return f"{payee_of(profile)} is usually booked to {rival} ({times:,} times), not to {account}."
    other = flow.credit if account == flow.debit else flow.debit
    if (flow.debit, flow.credit) in habits.tally("all", flow.currency).counts:
        return f"{account} is seldom used with {other} and such words."
    return f"No other entry moves money from {flow.credit} to {flow.debit}."
