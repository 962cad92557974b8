"""Whether the sides that a scenario names are enough for an entry, and make a real event."""

from collections.abc import Iterator

from beanproof.bench.grading.sides import Narrative, Side
from beanproof.bench.grading.vocabulary import CREDIT, DEBIT, EVENTS
from beanproof.records import Root


def spoken(side: Side) -> str:
    """A side for a person to read."""
    return side.headings[0].account or side.nature.replace("_", " ")


def is_absent(side: Side) -> bool:
    """Whether the side needs an asset or a liability that the balance sheet does not have."""
    return not side.headings[0].account and side.headings[0].root in (Root.ASSETS, Root.LIABILITIES)


def gaps(narrative: Narrative) -> Iterator[str]:
    """Why the words don't tell which accounts change."""
    if narrative.vague and not any(side.nature == "debt" for side in narrative.sides):
        yield "It names a class of accounts, such as debt, and not the account."
    if not narrative.sides:
        yield "It names no account of the balance sheet."
    if len(narrative.sides) == 1:
        yield f"It names {spoken(narrative.sides[0])}, but not the other side of the entry."


def absurdities(narrative: Narrative) -> Iterator[str]:
    """Why no company could book this."""
    if narrative.traded_debt:
        yield "A company can't buy or sell what it owes."
    for side in filter(is_absent, narrative.sides):
        yield f"This balance sheet has no such account: {spoken(side)}."
    if len({side.sign for side in narrative.sides}) == 1:
        verb = "debited" if narrative.sides[0].sign == DEBIT else "credited"
        yield f"{' and '.join(map(spoken, narrative.sides))} would all be {verb}, so no entry could balance."
    for party in narrative.parties if len(narrative.parties) == 1 else ():
        for side in narrative.sides:
            if all(heading.nature not in party.natures for heading in side.headings):
                yield f"Dealings with a {party.name} don't change {spoken(side)}."
    for side in narrative.sides:
        pairs = [(side, other)[:: side.sign] for other in narrative.sides if other.sign != side.sign]
        if pairs and not any(_event(narrative, *pair) for pair in pairs):
            yield f"No real event debits {spoken(pairs[0][0])} and credits {spoken(pairs[0][1])}."


def event_of(narrative: Narrative) -> str:
    """The kind of event, for sides that make one."""
    debits, credits = ([side for side in narrative.sides if side.sign == sign] for sign in (DEBIT, CREDIT))
    return next(name for debit in debits for credit in credits if (name := _event(narrative, debit, credit)))


def _event(narrative: Narrative, debit: Side, credit: Side) -> str:
    if len(debit.headings) == 1 and debit.headings == credit.headings:
        return ""
    acts = {act.name for act in narrative.acts}
    for event in EVENTS:
        if (
            (not event.acts or event.acts & acts)
            and any(heading.nature in event.debits for heading in debit.headings)
            and any(heading.nature in event.credits for heading in credit.headings)
        ):
            return event.name
    return ""
