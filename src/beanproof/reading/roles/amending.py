"""The ranker's entries, made to agree with what the tags say outright."""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.reading.proposals import Proposal
from beanproof.reading.roles.labels import Kind
from beanproof.reading.roles.rule import Rule
from beanproof.reading.roles.spans import CLEAR
from beanproof.reading.roles.understanding import Understanding
from beanproof.reading.tagging.chart import Chart
from beanproof.records import Posting, Root


def amended(proposals: Sequence[Proposal], understood: Understanding, chart: Chart) -> list[Proposal]:
    """Give plain purchases the account and the direction that the note states, and put misfits last.

    Entries that become the same add up their probabilities, each times that of the tag that changed it.
    """
    merged: dict[frozenset[Posting], Proposal] = {}
    for proposal in (_amend(each, understood, chart) for each in proposals):
        if same := merged.get(key := frozenset(proposal.entry.postings)):
            proposal = replace(same, confidence=min(same.confidence + proposal.confidence, 1))
        merged[key] = proposal
    ranked = sorted(merged.values(), key=lambda proposal: -proposal.confidence)
    misfits = [each for each in ranked if Rule(understood, each.entries, chart).misfits()]
    fitting = [each for each in ranked if each not in misfits]
    if not fitting or fitting[0].confidence < ranked[0].confidence / 10:
        return ranked
    # The probability of an entry, given that the right one is none of the misfits.
    rest = 1 - CLEAR * min(_total(misfits), max(1 - _total(fitting), 0))
    shares = ((fitting, 1 / rest), (misfits, (1 - CLEAR) / rest))
    return [replace(each, confidence=each.confidence * share) for group, share in shares for each in group]


def _total(proposals: Sequence[Proposal]) -> float:
    return sum(proposal.confidence for proposal in proposals)


def _amend(proposal: Proposal, understood: Understanding, chart: Chart) -> Proposal:
    def is_purse(name: str) -> bool:
        return chart.kind_of(chart.index[name]) in ("cash", "card")

    legs = sorted(proposal.entry.postings, key=lambda leg: is_purse(leg.account))
    if (
        understood.marked.is_prose
        or understood.marked.is_foreign
        or len(legs) != 2
        or is_purse(legs[0].account)
        or not is_purse(legs[1].account)
    ):
        return proposal
    (category, paying), chance = legs, proposal.confidence
    root = chart.accounts[chart.index[category.account]].root
    if root not in (Root.EXPENSES, Root.INCOME):
        return proposal
    named = [each for each in understood.named if each.accounts and not each.unknown]
    meant = frozenset.intersection(*(each.accounts for each in named)) if named else frozenset()
    if len(meant) == 1 and paying.account not in meant and is_purse(name := min(meant)):
        account = chart.accounts[chart.index[name]]
        if account.is_open(proposal.entry.date) and paying.currency in (
            account.currencies or [paying.currency]
        ):
            paying, chance = replace(paying, account=name), chance * max(each.span.chance for each in named)
    opposite = understood.marked.tags.kinds[Kind.REFUND if paying.number < 0 else Kind.SPENT]
    if root is Root.EXPENSES and opposite >= CLEAR:
        category, paying = (replace(leg, number=-leg.number) for leg in (category, paying))
        chance *= opposite
    postings = tuple(sorted((category, paying), key=lambda leg: leg.number < 0))
    reason = proposal.reason if paying.account == legs[1].account else ""
    return replace(
        proposal, entry=replace(proposal.entry, postings=postings), confidence=chance, reason=reason
    )
