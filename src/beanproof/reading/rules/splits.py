"""A paycheck, an instalment or another habitual split, of which the note gives only a new total."""

from dataclasses import replace
from decimal import Decimal

from beanproof.findings import Code
from beanproof.history.precedents import shape_of
from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.phrasing import says, sums
from beanproof.reading.proposals import SURE, Proposal, Reading, Restated
from beanproof.reading.rules.usual import says_no_more
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Entry, Posting, Root

_NAMED = 0.7
_LATEST = 3
_LEAP = 2
"""An amount this many times the precedent's, or this fraction of it, is another kind of event."""


def read_split(context: Context, note: Note) -> Reading | None:
    """Share out a new amount as the last such entry did. The shares are estimates, so a person must look."""
    predictions = context.predictions(note)
    figures = predictions.passage.facts.figures
    if len(figures) != 1 or not sums(figures) or not context.precedents.entries:
        return None
    learned = context.read_learned(note)
    if not learned.proposals or (
        learned.proposals[0].event == "usual entry" and learned.proposals[0].confidence >= SURE / 2
    ):
        return None
    best, figure = learned.proposals[0].entry, figures[0]
    last = _habit(context, predictions, best)
    if not last or not (anchor := _anchor(context, last, note.text, figure.value)):
        return None
    if (
        figure.currency not in ("", anchor.currency)
        or not Decimal(1) / _LEAP <= figure.value / abs(anchor.number) <= _LEAP
    ):
        return None
    facts, stated = (
        predictions.passage.facts,
        context.padded(figure.value, anchor.currency).copy_sign(anchor.number),
    )
    blank = replace(last, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0)
    # Deductions grow with pay, but a loan's interest does not grow with the payment.
    scales = [stated / anchor.number, Decimal(1)]
    if not any(context.books.accounts[leg.account].root is Root.INCOME for leg in last.postings):
        scales.reverse()
    ways = dict.fromkeys(_shared_out(context, last, anchor, stated, scale) for scale in scales)
    proposals = [
        Proposal(
            replace(blank, postings=postings), confidence, "split", restated=(Restated(note.text, best),)
        )
        for postings, confidence in zip(ways, (0.5, 0.25), strict=False)
    ]
    others = [replace(proposal, confidence=min(proposal.confidence, 0.2)) for proposal in learned.proposals]
    estimate = Code.SPLIT_ESTIMATED.finding(
        f"The note gives only {figure.value:f}. The rest is estimated from the entry of {last.date}.",
        "Check them against the slip, or give each amount.",
    )
    return Reading(
        (*proposals, *others), (estimate, *(f for f in learned.findings if f.code != Code.PAYER_GUESSED))
    )


def _habit(context: Context, predictions: Predictions, best: Entry) -> Entry | None:
    """The latest entry of a payee, or of an account, whose entries are split as a rule."""
    day = predictions.passage.facts.date
    wanted = {leg for leg in shape_of(best) if not context.is_purse(leg[0])}
    named = [found for found in predictions.history.precedents if found.named >= _NAMED and found.entry.payee]
    if named:
        habit = max(named, key=lambda found: found.share)
        fits = habit.share > 0.6 and (wanted & shape_of(habit.entry) or says_no_more(predictions, habit))
        latest = [habit.entry] * min(habit.count, _LATEST) if fits else []
    else:
        earlier = context.precedents.latest_on(account for account, _ in wanted) if wanted else ()
        alike = (entry for entry in earlier if entry.date <= day and wanted <= shape_of(entry))
        latest = [entry for _, entry in zip(range(_LATEST), alike, strict=False)]
    if not latest or any(len(shape_of(entry)) <= 2 for entry in latest):
        return None
    last = latest[0]
    accounts = [context.books.accounts.get(leg.account) for leg in last.postings]
    if not all(leg.is_plain for leg in last.postings) or not all(a and a.is_open(day) for a in accounts):
        return None
    # One mixed receipt makes no habit, but one payslip or instalment does.
    settled = any(context.kind(leg.account) in ("salary", "loan") for leg in last.postings)
    repeated = len(latest) > 1 and all(shape_of(entry) == shape_of(last) for entry in latest)
    return last if settled or repeated else None


def _anchor(context: Context, last: Entry, text: str, value: Decimal) -> Posting | None:
    """The posting whose new amount the note gives: what reached or left the bank, unless it says gross."""
    legs = [leg for leg in last.postings if leg.number]
    pay = [leg for leg in legs if context.books.accounts[leg.account].root is Root.INCOME]
    purses = [leg for leg in legs if context.is_purse(leg.account)]
    found = pay if says(text, "splits", "gross") else purses
    return min(found, key=lambda leg: abs(abs(leg.number) - value), default=None)


def _shared_out(
    context: Context, last: Entry, anchor: Posting, stated: Decimal, scale: Decimal
) -> tuple[Posting, ...]:
    """Scale the postings in the anchor's currency. The largest opposite one takes what is left."""
    currency = anchor.currency
    own = [at for at, leg in enumerate(last.postings) if leg.currency == currency]
    numbers = {at: context.rounded(last.postings[at].number * scale, currency) for at in own}
    numbers[last.postings.index(anchor)] = stated
    opposite = [at for at in own if last.postings[at].number * stated < 0] or own
    rest = max(opposite, key=lambda at: (context.kind(last.postings[at].account) == "loan", abs(numbers[at])))
    numbers[rest] -= sum(numbers.values())
    return tuple(replace(leg, number=numbers.get(at, leg.number)) for at, leg in enumerate(last.postings))
