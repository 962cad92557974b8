"""Why a note is not booked, or why its best entry needs a look."""

from collections.abc import Iterator, Sequence

from beanproof.findings import Code, Finding, Severity
from beanproof.reading.proposals import Proposal
from beanproof.reading.ranking.candidates import Candidate
from beanproof.reading.ranking.filling import USUAL
from beanproof.reading.ranking.legs import TOLD
from beanproof.reading.ranking.usual import is_steady, says_no_more
from beanproof.reading.tagging.catalogue import CREDIT
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.predictions import Predictions

_REFUSALS = {
    "question": (Code.NOT_A_TRANSACTION, "a question"),
    "plan": (Code.NOT_A_TRANSACTION, "a plan, not something that has happened"),
    "failed": (Code.NOT_A_TRANSACTION, "a payment that did not go through"),
    "chatter": (Code.NOT_A_TRANSACTION, "a remark in which no money moves"),
    "vague": (Code.UNCLEAR_NOTE, "a note with a part missing"),
    "several": (Code.SEVERAL_EVENTS, "more than one event; give each a note of its own"),
}
_DOUBTED, _REFUSED = 0.4, 0.93
_MAY_HAVE_CHANGED = Code.AMOUNT_FROM_BOOKS.finding(
    "The amounts are those of the last such entry, and may have changed.", "Check them, or say how much."
)


def refusal(predictions: Predictions) -> Finding | None:
    """Return why the note may be no single event. Only a clear non-event is refused outright."""
    reason, chance = max(predictions.refusals.items(), key=lambda pair: pair[1])
    code, words = _REFUSALS[reason]
    if code is Code.NOT_A_TRANSACTION:
        chance = sum(p for name, p in predictions.refusals.items() if _REFUSALS[name][0] == code)
        if chance >= _REFUSED:
            return code.finding(f"This reads as {words}.", "Book nothing.", Severity.REJECT)
    return code.finding(f"This may be {words}.") if chance >= _DOUBTED else None


def about_dates(passage: Passage) -> Iterator[Finding]:
    facts = passage.facts
    for text in facts.unreadable:
        yield Code.UNCLEAR_DATE.finding(f'"{text}" is not a day of the calendar.')
    if facts.date_alternative:
        yield Code.UNCLEAR_DATE.finding(f"The date could be {facts.date} or {facts.date_alternative}.")
    elif facts.date_vague:
        yield Code.UNCLEAR_DATE.finding(f"The note names no day, so {facts.date} is a guess.")
    if facts.date > passage.today:
        yield Code.FUTURE_DATE.finding(f"The note is dated {facts.date}, which is still to come.")


def about_amounts(predictions: Predictions, best: Candidate) -> Iterator[Finding]:
    passage = predictions.passage
    if not passage.whole:
        yield Code.UNCLEAR_NOTE.finding("The note is too long to be read whole.")
    used = [passage.figures[at] for at in sorted(best.figures_used(predictions))]
    for figure in used:
        if figure.alternative is not None:
            written = passage.text[figure.start : figure.end]
            yield Code.UNCLEAR_AMOUNT.finding(f'"{written}" could be {figure.value} or {figure.alternative}.')
    if len(named := {figure.currency for figure in passage.figures if figure.currency}) > 1:
        yield Code.UNCLEAR_CURRENCY.finding(f"The note has amounts in {' and '.join(sorted(named))}.")


def about_payer(predictions: Predictions, best: Candidate) -> Iterator[Finding]:
    """Where people pay in several ways, a note that names none must have a habit or a default to go by."""
    chart, paying = predictions.chart, best.paying(predictions)
    if not paying or paying.side != CREDIT or sum(chart.pays[leg.account] > 0.5 for leg in best.legs) != 1:
        return
    at = paying.payer
    if predictions.payer_evidence[at] >= TOLD or chart.accounts[at].default:
        return
    others = [int(other) for other in predictions.payers_said.nonzero()[0] if other != at]
    if paying.habit.votes.any():
        in_doubt = paying.habit.chances[others].sum() > paying.chance
    else:
        in_doubt = any(chart.kind_of(other) == "card" for other in others)
    if in_doubt:
        name = chart.accounts[at].name
        hint = "Name the account, or put `default: TRUE` on the open line of the one that usually pays."
        yield Code.PAYER_GUESSED.finding(
            f"The note doesn't say how this was paid, so {name} is a guess.", hint
        )


def about_source(predictions: Predictions, best: Candidate) -> Iterator[Finding]:
    """Amounts that are adapted from another entry's are estimates, and only a steady one is taken unsaid."""
    if best.core and best.estimate:
        yield Code.SPLIT_ESTIMATED.finding(
            f"The note gives only {predictions.passage.facts.figures[0].value:f}. "
            f"The rest is estimated from the entry of {best.estimate.entry.date}.",
            "Check them against the slip, or give each amount.",
        )
    if (usual := best.repeats) and not (says_no_more(predictions, usual) and is_steady(predictions, usual)):
        yield _MAY_HAVE_CHANGED


def about_rivals(proposals: Sequence[Proposal]) -> Finding:
    """Say what sets the runner-up apart from a best entry that is not sure enough."""
    best, *others = proposals
    if best.event == USUAL:
        return _MAY_HAVE_CHANGED
    if not others or others[0].confidence < 0.03:
        return Code.UNSURE.finding("No entry fits the note well; an account for it may be missing.")
    own, rival = ({posting.account for posting in p.entry.postings} for p in (best, others[0]))
    first, second = (" and ".join(sorted(names)) for names in (own - rival, rival - own))
    if first and second:
        return Code.UNSURE.finding(f"This could belong to {second} instead of {first}.")
    if first or second:
        return Code.UNSURE.finding(f"It isn't clear whether {first or second} has a part in this.")
    signs = [{(leg.account, leg.number > 0) for leg in p.entry.postings} for p in (best, others[0])]
    what = "the amounts work out" if signs[0] == signs[1] else "the money moves"
    return Code.UNSURE.finding(f"It isn't clear how {what}.")
