"""A paycheck, an instalment or another habitual split, of which the note gives only a new total."""

from dataclasses import replace
from decimal import Decimal

from beanproof.ledger.records import Entry, Posting, Root
from beanproof.reading.clues import Clues
from beanproof.reading.desk import Desk
from beanproof.reading.note import SURE, Note, Proposal, Reading, doubt
from beanproof.reading.phrasing import says, sums
from beanproof.reading.precedents import shape_of
from beanproof.reading.usual import says_no_more

_NAMED = 0.7
_LATEST = 3
_LEAP = 2
"""An amount this many times the precedent's, or this fraction of it, is another kind of event."""


def read_split(desk: Desk, note: Note) -> Reading | None:
    """Share out a new amount as the last such entry did. The shares are estimates, so a person must look."""
    clues = desk.clues(note)
    figures = clues.passage.facts.figures
    if len(figures) != 1 or not sums(figures) or not desk.precedents.entries:
        return None
    learned = desk.read_learned(note)
    if not learned.proposals or (
        learned.proposals[0].event == "usual entry" and learned.proposals[0].confidence >= SURE / 2
    ):
        return None
    best, figure = learned.proposals[0].entry, figures[0]
    last = _habit(desk, clues, best)
    if not last or not (anchor := _anchor(desk, last, note.text, figure.value)):
        return None
    if (
        figure.currency not in ("", anchor.currency)
        or not Decimal(1) / _LEAP <= figure.value / abs(anchor.number) <= _LEAP
    ):
        return None
    facts, stated = clues.passage.facts, desk.padded(figure.value, anchor.currency).copy_sign(anchor.number)
    blank = replace(last, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0)
    # Deductions grow with pay, but a loan's interest does not grow with the payment.
    scales = [stated / anchor.number, Decimal(1)]
    if not any(desk.books.accounts[leg.account].root is Root.INCOME for leg in last.postings):
        scales.reverse()
    ways = dict.fromkeys(_shared_out(desk, last, anchor, stated, scale) for scale in scales)
    proposals = [
        Proposal(replace(blank, postings=postings), confidence, "split", worked=True)
        for postings, confidence in zip(ways, (0.5, 0.25), strict=False)
    ]
    others = [replace(proposal, confidence=min(proposal.confidence, 0.2)) for proposal in learned.proposals]
    estimate = doubt(
        "split-estimated",
        f"The note gives only {figure.value:f}. The rest is estimated from the entry of {last.date}.",
        "Check them against the slip, or give each amount.",
    )
    return Reading(
        (*proposals, *others), (estimate, *(f for f in learned.findings if f.code != "payer-guessed"))
    )


def _habit(desk: Desk, clues: Clues, best: Entry) -> Entry | None:
    """The latest entry of a payee, or of an account, whose entries are split as a rule."""
    day = clues.passage.facts.date
    wanted = {leg for leg in shape_of(best) if not desk.is_purse(leg[0])}
    named = [found for found in clues.history.precedents if found.named >= _NAMED and found.entry.payee]
    if named:
        habit = max(named, key=lambda found: found.share)
        fits = habit.share > 0.6 and (wanted & shape_of(habit.entry) or says_no_more(clues, habit))
        latest = [habit.entry] * min(habit.count, _LATEST) if fits else []
    else:
        earlier = desk.precedents.latest_on(account for account, _ in wanted) if wanted else ()
        alike = (entry for entry in earlier if entry.date <= day and wanted <= shape_of(entry))
        latest = [entry for _, entry in zip(range(_LATEST), alike, strict=False)]
    if not latest or any(len(shape_of(entry)) <= 2 for entry in latest):
        return None
    last = latest[0]
    accounts = [desk.books.accounts.get(leg.account) for leg in last.postings]
    if any(leg.valuation for leg in last.postings) or not all(a and a.is_open(day) for a in accounts):
        return None
    # One mixed receipt makes no habit, but one payslip or instalment does.
    settled = any(desk.kind(leg.account) in ("salary", "loan") for leg in last.postings)
    repeated = len(latest) > 1 and all(shape_of(entry) == shape_of(last) for entry in latest)
    return last if settled or repeated else None


def _anchor(desk: Desk, last: Entry, text: str, value: Decimal) -> Posting | None:
    """The posting whose new amount the note gives: what reached or left the bank, unless it says gross."""
    legs = [leg for leg in last.postings if leg.number]
    pay = [leg for leg in legs if desk.books.accounts[leg.account].root is Root.INCOME]
    purses = [leg for leg in legs if desk.is_purse(leg.account)]
    found = pay if says(text, "splits", "gross") else purses
    return min(found, key=lambda leg: abs(abs(leg.number) - value), default=None)


def _shared_out(
    desk: Desk, last: Entry, anchor: Posting, stated: Decimal, scale: Decimal
) -> tuple[Posting, ...]:
    """Scale the postings in the anchor's currency. The largest opposite one takes what is left."""
    currency = anchor.currency
    own = [at for at, leg in enumerate(last.postings) if leg.currency == currency]
    numbers = {at: desk.rounded(last.postings[at].number * scale, currency) for at in own}
    numbers[last.postings.index(anchor)] = stated
    opposite = [at for at in own if last.postings[at].number * stated < 0] or own
    rest = max(opposite, key=lambda at: (desk.kind(last.postings[at].account) == "loan", abs(numbers[at])))
    numbers[rest] -= sum(numbers.values())
    return tuple(replace(leg, number=numbers.get(at, leg.number)) for at, leg in enumerate(last.postings))
