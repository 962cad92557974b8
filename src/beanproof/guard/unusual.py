"""Is the entry like those that the books have for its payee, or for its accounts?

What a note or a bank row confirms is no ground for doubt merely because the past was different.
"""

import math
from collections.abc import Iterator

from beanproof.findings import Code, Finding
from beanproof.guard import explanations
from beanproof.guard.anomaly.likelihood import Odds, oddity
from beanproof.guard.case import Case
from beanproof.guard.vocabulary import speaks_of_refund
from beanproof.history.flows import Flow, Profile, amount_of
from beanproof.history.habits import ANY, Habits
from beanproof.records import Books, Root
from beanproof.text.figure import Unit

DIRECTION_ODDS = math.log(6)
AMOUNT_ODDS = math.log(4)
PRECEDENTS = 3
"""Fewer entries than this make no habit."""
LOYAL = 5
"""A payee with this many entries on one account, and none on the entry's, belongs there."""
TYPO = 20
"""How many times beyond all precedent a stated amount must be before the words themselves are doubted."""
_BARE = 4
"""The same for a number that may be no money."""
_FROM_ONE = 50
"""The same, where the payee has a single entry."""
_ACCOUNT_PRECEDENTS = 10
_VAST = 10**20


def unusual(case: Case) -> Iterator[Finding]:
    """Doubt a direction, an amount or an account that goes against the habits of the books."""
    flows = case.profile.flows
    if any(abs(posting.number) >= _VAST for posting in case.entry.postings):
        message = "An amount has more than 20 digits, so sums with it may be rounded."
        yield Code.UNUSUAL_AMOUNT.finding(message, "Check that it is no reference number.")
    elif case.comparison:
        # The checks against the words answer for the direction, and trace each amount to the note.
        yield from [finding for flow in flows for finding in _typo(case, flow)][:1]
    elif not case.row and (odd := oddity(case.habits, case.profile)):
        yield from _direction(case, odd.direction)
        yield from _amount(case, odd.amount)
    yield from dict.fromkeys(finding for flow in flows for finding in _accounts(case, flow))


def _direction(case: Case, odds: Odds) -> Iterator[Finding]:
    against, _, _ = explanations.reversals(case.habits, case.profile, odds.flow)
    is_odd = odds.log > DIRECTION_ODDS and against >= PRECEDENTS
    if is_odd and not says_refund(case.habits, case.profile, odds.flow, case.ledger.books):
        message = explanations.odd_direction(case.habits, case.profile, odds.flow)
        hint = "Swap the signs, unless this is a refund or a reversal; then say so in the narration."
        yield Code.UNUSUAL_DIRECTION.finding(message, hint)


def _amount(case: Case, odds: Odds) -> Iterator[Finding]:
    usual = explanations.usual_sizes(case.habits, case.profile, odds.flow)
    # A trade or an exchange is no measure for everyday amounts, nor they for it.
    comparable = usual.of_payee or all(posting.is_plain for posting in case.entry.postings)
    if odds.log > AMOUNT_ODDS and usual.entries >= PRECEDENTS and comparable:
        yield _unusual_amount(case, odds.flow, odds.power)
    else:
        yield from [finding for flow in case.profile.flows for finding in _beyond_payee(case, flow)][:1]


def _beyond_payee(case: Case, flow: Flow) -> Iterator[Finding]:
    """A history too short for the odds is still evidence, against an amount far beyond all of it."""
    seen = case.habits.tally("name", flow.currency, case.profile.name) if case.profile.name else None
    if seen and seen.total and (flow.debit in seen.debits or flow.credit in seen.credits):
        times = float(flow.number) / amount_of(max(seen.sizes[ANY]))
        if times > (TYPO if seen.total > 1 else _FROM_ONE):
            yield _unusual_amount(case, flow, -2 if times < 300 else -3)


def _typo(case: Case, flow: Flow) -> Iterator[Finding]:
    """Doubt a stated amount far beyond all precedent, as the note may have a typo: "3180 at Aldi"."""
    usual, number = explanations.usual_sizes(case.habits, case.profile, flow), float(flow.number)
    pair = case.habits.tally("all", flow.currency).counts.get((flow.debit, flow.credit), 0)
    if usual.entries < PRECEDENTS or not (usual.of_payee or pair >= _ACCOUNT_PRECEDENTS):
        return
    if number > TYPO * usual.high and (usual.of_payee or number.is_integer()):
        yield _unusual_amount(case, flow, -2 if number / 100 < 3 * usual.high else -3)
    elif number * TYPO * 3 < usual.low:
        yield _unusual_amount(case, flow, 2)
    elif usual.of_payee and not usual.low / _BARE <= number <= usual.high * _BARE and _is_bare(case, flow):
        message = f'Is "{flow.number:.0f}" what it cost? It is unlike the other amounts for this payee.'
        yield Code.UNCLEAR_AMOUNT.finding(message, "Write the amount with its decimals or its currency.")


def _is_bare(case: Case, flow: Flow) -> bool:
    """Whether the note's only sum is a whole number with no currency, after a word: a pump, or a size."""
    figures = case.comparison.analysis.predictions.passage.figures if case.comparison else ()
    return [(f.unit, str(f.value)) for f in figures if f.start] == [
        (Unit.NUMBER, f"{flow.number:.0f}")
    ] and len(figures) == 1


def _unusual_amount(case: Case, flow: Flow, power: int) -> Finding:
    message = explanations.odd_amount(case.habits, case.profile, flow, power)
    hint = f"Check the decimal point: was it {flow.number.scaleb(power).normalize():,f}?"
    return Code.UNUSUAL_AMOUNT.finding(message, hint)


def _accounts(case: Case, flow: Flow) -> Iterator[Finding]:
    """Doubt another category than the payee's usual one. Another paying account is no ground for doubt."""
    accounts, day = case.ledger.books.accounts, case.entry.date
    for name in flow.debit, flow.credit:
        rival, times, own = explanations.usual_account(case.habits, case.profile, flow, name)
        if own or times < LOYAL or name not in accounts or rival not in accounts:
            continue
        total = case.habits.tally("name", flow.currency, case.profile.name).total
        paying = {accounts[name].root, accounts[rival].root} <= {Root.ASSETS, Root.LIABILITIES}
        if times < 0.9 * total or paying or not accounts[rival].is_open(day):
            continue
        if not _is_reversal(case, flow) and not case.names_account(name):
            message = explanations.odd_account(case.habits, case.profile, flow, name)
            yield Code.UNUSUAL_ACCOUNT.finding(message, f"Use {rival}, or say what it was for.")


def _is_reversal(case: Case, flow: Flow) -> bool:
    """Whether the payee has had one of the accounts on the other side, which is a matter of direction."""
    tally = case.habits.tally("name", flow.currency, case.profile.name)
    return flow.debit in tally.credits or flow.credit in tally.debits


def says_refund(habits: Habits, profile: Profile, flow: Flow, books: Books) -> bool:
    """Whether a flow undoes spending or income, and the entry says so in new words."""
    accounts = books.accounts
    debit, credit = (accounts[name].root if name in accounts else None for name in (flow.debit, flow.credit))
    said = habits.tally("text", flow.currency, profile.words).counts.get((flow.credit, flow.debit))
    undoes = credit is Root.EXPENSES or debit is Root.INCOME
    return undoes and not said and speaks_of_refund(profile.entry.words)
