"""What a candidate takes from the books, in words."""

from beanproof.reading.proposals import as_before
from beanproof.reading.ranking.candidates import Candidate
from beanproof.reading.ranking.payers import Paying
from beanproof.reading.tagging.predictions import Predictions


def reason_for(predictions: Predictions, candidate: Candidate) -> str:
    """Say which earlier entries supply what the note leaves out; nothing where none do."""
    if usual := candidate.repeats:
        latest = f"last {usual.repeats} such entries" if usual.repeats > 1 else "last such entry"
        return f"The amounts are those of your {latest}, up to {usual.entry.date}."
    paying = candidate.paying(predictions)
    reasons = [_payer_reason(predictions, paying) if paying else ""]
    if candidate.core and (sharing := candidate.sharing):
        name, latest = predictions.chart.accounts[sharing.account].name, str(sharing.agreeing[0].entry.date)
        reasons.append(f"{name} at {(100 * sharing.rate).normalize():f}% of the rest, as on {latest}.")
    return " ".join(filter(None, reasons))


def _payer_reason(predictions: Predictions, paying: Paying) -> str:
    """Say which habit chose a payer that the note leaves out: "Visa, as for 14 of your last 15 ..."."""
    chart, habit, payee = predictions.chart, paying.habit, predictions.history.payee
    payer, subject = (chart.accounts[at].name for at in (paying.payer, paying.subject))
    if predictions.mentions.strength[paying.payer] >= 0.5 or paying.payer != habit.chances.argmax():
        return ""
    whose = f"with {payee.payee or payee.narration}" if payee and habit.by_payee else f"on {subject}"
    general = f"{payer}, as for most of your latest entries of this kind." if paying.chance > 0.5 else ""
    return as_before(payer, [each == paying.payer for each in habit.own], whose) or general
