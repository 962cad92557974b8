"""A usual entry named by its payee alone, or with one of its usual amounts: "Netflix", "paycheck 2480"."""

import re
from dataclasses import replace

from beanproof.history.precedents import Precedent, Precedents, total_of
from beanproof.reading.proposals import Proposal
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Root
from beanproof.text.figure import Unit
from beanproof.text.terms import WORDS, telling, terms
from beanproof.text.words import stem

_EITHER_WAY = frozenset(terms("the my usual as again monthly month this today same"))
_OUT, _IN = frozenset(terms("paid bill")), frozenset(terms("got came in paid pay"))
_MEANS = frozenset(map(stem, WORDS["means"]))
_NAMED = 0.7


def says_no_more(predictions: Predictions, precedent: Precedent) -> bool:
    """Any other word ("cancelled", "refund", "on the Amex") may make it another entry."""
    text, legs = _words(predictions), precedent.entry.postings
    accounts = [
        account for account in predictions.chart.accounts if any(leg.account == account.name for leg in legs)
    ]
    for alias in (alias for account in accounts for alias in account.aliases):
        text = re.sub(rf"(?i)\b{re.escape(alias)}\b", " ", text)
    names = " ".join(leg.account.replace(":", " ") for leg in legs)
    known = {*terms(precedent.entry.words), *terms(names), *_EITHER_WAY}
    roots = {account.root for account in accounts}
    if Root.INCOME in roots:
        # "Acme paid" and "got paid" are income, but "paid Acme" is none.
        known |= _IN - ({*terms(text)[:1]} & {*terms("paid")})
    elif roots & {Root.EXPENSES, Root.LIABILITIES}:
        known |= _OUT
    # "Visa" and "debit" are noise in a bank's text, but a person means them.
    said = {*telling(terms(text)), *_MEANS.intersection(terms(text))}
    return "?" not in text and said <= known


def _words(predictions: Predictions) -> str:
    text = predictions.passage.text
    for start, end in reversed(predictions.passage.facts.spans):
        text = f"{text[:start]} {text[end:]}"
    return text


def usual_entries(predictions: Predictions, precedents: Precedents) -> list[Proposal]:
    """Return the precedents that the note asks to repeat. Their amounts come from the books."""
    facts, found = predictions.passage.facts, []
    stated = {figure.value for figure in facts.figures if figure.unit in (Unit.MONEY, Unit.NUMBER)}
    # In "paid the rent", the first word would only find other entries that have it.
    filler = _EITHER_WAY | _OUT | _IN
    subject = " ".join(word for word in _words(predictions).split() if not filler.issuperset(terms(word)))
    for precedent in precedents.like(subject, facts.date) if subject else predictions.history.precedents:
        entry = precedent.entry
        amounts = {abs(posting.number) for posting in entry.postings} | {total_of(entry)}
        currencies = {posting.currency for posting in entry.postings} | {""}
        if (
            max(precedent.named, precedent.similarity + 0.3) < _NAMED
            or not stated <= amounts
            or any(figure.currency not in currencies for figure in facts.figures)
            or not all(posting.is_plain for posting in entry.postings)
            or (stated and len(entry.postings) == 2)
        ):
            continue
        # One earlier entry does not show that the amount is fixed.
        steady = bool(stated) or (precedent.repeats >= 2 and precedent.age_days < 400)
        confidence = (0.97 if steady else 0.6) * (1 if says_no_more(predictions, precedent) else 0.6)
        repeated = replace(
            entry, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0
        )
        found.append(Proposal(repeated, confidence * (0.5 + 0.5 * precedent.share), "usual entry"))
    if len({proposal.entry.postings for proposal in found if proposal.confidence > 0.5}) > 1:
        found = [replace(proposal, confidence=proposal.confidence * 0.7) for proposal in found]
    return sorted(found, key=lambda proposal: -proposal.confidence)
