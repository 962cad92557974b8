"""A paycheck, an instalment or another habitual split, of which the note gives only a new total."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from beanproof.history.precedents import shape_of
from beanproof.reading.phrasing import says
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Entry, Posting, Root
from beanproof.text.figure import sums

_LATEST = 3
_LEAP = 2
"""An amount this many times the precedent's, or this fraction of it, is another kind of event."""


class Estimate(NamedTuple):
    """A booked entry with its amounts adapted to a new total."""

    entry: Entry
    is_expected: bool
    """Whether they are adapted in the usual way: deductions grow with pay, but interest stays as it was."""


def estimates(predictions: Predictions, subject: int, side: int, places: int) -> Iterator[Estimate]:
    """Share out the note's one amount as the last entry did, if entries on an account are split as a rule."""
    figures = predictions.passage.facts.figures
    if len(figures) != 1 or not sums(figures) or not (last := _habit(predictions, subject, side)):
        return
    chart, (figure,) = predictions.chart, figures
    pay = [leg for leg in last.postings if chart.accounts[chart.index[leg.account]].root is Root.INCOME]
    purses = [leg for leg in last.postings if chart.pays[chart.index[leg.account]] > 0.5]
    # The note gives what reached or left the bank, unless it says gross.
    stated = pay if says(predictions.passage.text, "splits", "gross") else purses
    anchor = min(stated, key=lambda leg: abs(abs(leg.number) - figure.value), default=None)
    if not anchor or not anchor.number or figure.currency not in ("", anchor.currency):
        return
    if Decimal(1) / _LEAP <= figure.value / abs(anchor.number) <= _LEAP:
        loans = [leg for leg in last.postings if chart.kind_of(chart.index[leg.account]) == "loan"]
        for grows in True, False:
            postings = adapted(last.postings, anchor, figure.value, grows, places, loans)
            yield Estimate(replace(last, postings=postings), grows == bool(pay))


def _habit(predictions: Predictions, subject: int, side: int) -> Entry | None:
    """The latest entry on an account, of the payee if the note names one, where such entries are split."""
    chart, history, day = predictions.chart, predictions.history, predictions.passage.facts.date
    dealings = history.background.dealings[subject][side]
    entries = [each.entry for each in dealings if each.is_main and each.entry.date <= day]
    if history.payee and history.payee.payee:
        entries = [entry for entry in entries if entry.payee == history.payee.payee]
    latest = entries[:_LATEST]
    if not latest or any(len(shape_of(entry)) <= 2 for entry in latest):
        return None
    last = latest[0]
    if not all(leg.is_plain and leg.account in chart.index for leg in last.postings):
        return None
    # One mixed receipt makes no habit, but one payslip or instalment does.
    settled = any(chart.kind_of(chart.index[leg.account]) in ("salary", "loan") for leg in last.postings)
    repeated = len(latest) > 1 and all(shape_of(entry) == shape_of(last) for entry in latest)
    return last if settled or repeated else None


def adapted(
    postings: Sequence[Posting],
    anchor: Posting,
    value: Decimal,
    grows: bool,
    places: int,
    loans: Sequence[Posting] = (),
) -> tuple[Posting, ...]:
    """Give one posting a new value. The others grow with it or stay.

    One of the `loans`, or else the largest opposite posting, takes what is left.
    """
    unit, scale = Decimal(1).scaleb(-places), value / abs(anchor.number) if grows else 1
    own = [at for at, leg in enumerate(postings) if leg.currency == anchor.currency]
    numbers = {at: (postings[at].number * scale / unit).to_integral_value(ROUND_HALF_UP) * unit for at in own}
    numbers[postings.index(anchor)] = (value + 0 * unit).copy_sign(anchor.number)
    opposite = [at for at in own if postings[at].number * anchor.number < 0] or own
    rest = max(opposite, key=lambda at: (postings[at] in loans, abs(numbers[at])))
    numbers[rest] -= sum(numbers.values())
    return tuple(replace(leg, number=numbers.get(at, leg.number)) for at, leg in enumerate(postings))
