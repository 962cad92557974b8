"""Whether the sides that a scenario names are enough for an entry, and make a real event."""

from collections.abc import Iterator

from beanproof.bench.grading.sides import Side, Told
from beanproof.bench.grading.vocabulary import CREDIT, DEBIT, EVENTS
from beanproof.records import Root


def spoken(side: Side) -> str:
    """A side for a person to read."""
    return side.headings[0].account or side.nature.replace("_", " ")


def is_absent(side: Side) -> bool:
    """Whether the side needs an asset or a liability that the balance sheet does not have."""
    return not side.headings[0].account and side.headings[0].root in (Root.ASSETS, Root.LIABILITIES)


def gaps(told: Told) -> Iterator[str]:
    """Why the words don't tell which accounts change."""
    if told.vague and not any(side.nature == "debt" for side in told.sides):
        yield "It names a class of accounts, such as debt, and not the account."
    if not told.sides:
        yield "It names no account of the balance sheet."
    if len(told.sides) == 1:
        yield f"It names {spoken(told.sides[0])}, but not the other side of the entry."


def absurdities(told: Told) -> Iterator[str]:
    """Why no company could book this."""
    if told.traded_debt:
        yield "A company can't buy or sell what it owes."
    for side in filter(is_absent, told.sides):
        yield f"This balance sheet has no such account: {spoken(side)}."
    if len({side.sign for side in told.sides}) == 1:
        verb = "debited" if told.sides[0].sign == DEBIT else "credited"
        yield f"{' and '.join(map(spoken, told.sides))} would all be {verb}, so no entry could balance."
    for party in told.parties if len(told.parties) == 1 else ():
        for side in told.sides:
            if all(heading.nature not in party.natures for heading in side.headings):
                yield f"Dealings with a {party.name} don't change {spoken(side)}."
    for side in told.sides:
        pairs = [(side, other)[:: side.sign] for other in told.sides if other.sign != side.sign]
        if pairs and not any(_event(told, *pair) for pair in pairs):
            yield f"No real event debits {spoken(pairs[0][0])} and credits {spoken(pairs[0][1])}."


def event_of(told: Told) -> str:
    """The kind of event, for sides that make one."""
    debits, credits = ([side for side in told.sides if side.sign == sign] for sign in (DEBIT, CREDIT))
    return next(name for debit in debits for credit in credits if (name := _event(told, debit, credit)))


def _event(told: Told, debit: Side, credit: Side) -> str:
    if len(debit.headings) == 1 and debit.headings == credit.headings:
        return ""
    acts = {act.name for act in told.acts}
    for event in EVENTS:
        if (
            (not event.acts or event.acts & acts)
            and any(heading.nature in event.debits for heading in debit.headings)
            and any(heading.nature in event.credits for heading in credit.headings)
        ):
            return event.name
    return ""
