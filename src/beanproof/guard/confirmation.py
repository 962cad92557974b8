"""What the words vouch for, so that the books need no precedent for it."""

from functools import lru_cache

from beanproof.guard.case import Case
from beanproof.guard.vocabulary import places
from beanproof.history.flows import Flow, Profile
from beanproof.records import Root
from beanproof.text.terms import terms

_NAMED = 0.5


def names_account(case: Case, account: str) -> bool:
    """Whether the note or its bank row points to an account; without a note, the entry's own words."""
    if case.note and case.note.row and case.note.row.account == account:
        return True
    if comparison := case.comparison:
        predictions = comparison.analysis.predictions
        at = predictions.chart.index.get(account)
        return comparison.is_evident or at is None or bool(predictions.mentions.strength[at] >= _NAMED)
    return case.profile.names(account)


def names_currency(case: Case, currency: str) -> bool:
    """Whether the note or its bank row has a currency or a commodity."""
    if case.note and case.note.row:
        return case.note.row.currency == currency
    if not (comparison := case.comparison):
        return False
    return any(figure.currency == currency for figure in comparison.analysis.predictions.passage.figures)


def speaks_of_refund(profile: Profile) -> bool:
    """Whether an entry's own words say that money comes back."""
    return _has_refund_word(profile.entry.words)


@lru_cache(maxsize=16384)
def _has_refund_word(text: str) -> bool:
    return bool(list(places("reversal", "words", terms(text))))


def says_refund(case: Case, flow: Flow) -> bool:
    """Whether a flow undoes spending or income, and the entry says so, as the payee's others do not."""
    accounts = case.ledger.books.accounts
    debit, credit = (accounts[name].root if name in accounts else None for name in (flow.debit, flow.credit))
    said = case.habits.tally("text", flow.currency, case.profile.words).counts.get((flow.credit, flow.debit))
    return (credit is Root.EXPENSES or debit is Root.INCOME) and not said and speaks_of_refund(case.profile)
