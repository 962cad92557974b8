"""A usual entry named by its payee alone, or with one of its usual amounts: "Netflix", "paycheck 2480"."""

import re
from dataclasses import replace

from beanproof.ledger.records import Root
from beanproof.reading.clues import Clues
from beanproof.reading.figure import Unit
from beanproof.reading.names import stem
from beanproof.reading.note import Proposal
from beanproof.reading.precedents import Precedent, Precedents, total_of
from beanproof.reading.terms import WORDS, telling, terms

_EITHER_WAY = frozenset(terms("the my usual as again monthly month this today same"))
_OUT, _IN = frozenset(terms("paid bill")), frozenset(terms("got came in paid pay"))
_MEANS = frozenset(map(stem, WORDS["means"]))
_NAMED = 0.7


def says_no_more(clues: Clues, precedent: Precedent) -> bool:
    """Any other word ("cancelled", "refund", "on the Amex") may make it another entry."""
    text, legs = _words(clues), precedent.entry.postings
    accounts = [
        account for account in clues.chart.accounts if any(leg.account == account.name for leg in legs)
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


def _words(clues: Clues) -> str:
    text = clues.passage.text
    for start, end in reversed(clues.passage.facts.spans):
        text = f"{text[:start]} {text[end:]}"
    return text


def usual_entries(clues: Clues, precedents: Precedents) -> list[Proposal]:
    """Return the precedents that the note asks to repeat. Their amounts come from the books."""
    facts, found = clues.passage.facts, []
    stated = {figure.value for figure in facts.figures if figure.unit in (Unit.MONEY, Unit.NUMBER)}
    # In "paid the rent", the first word would only find other entries that have it.
    filler = _EITHER_WAY | _OUT | _IN
    subject = " ".join(word for word in _words(clues).split() if not filler.issuperset(terms(word)))
    for precedent in precedents.like(subject, facts.date) if subject else clues.history.precedents:
        entry = precedent.entry
        amounts = {abs(posting.number) for posting in entry.postings} | {total_of(entry)}
        currencies = {posting.currency for posting in entry.postings} | {""}
        if (
            max(precedent.named, precedent.similarity + 0.3) < _NAMED
            or not stated <= amounts
            or any(figure.currency not in currencies for figure in facts.figures)
            or any(posting.valuation for posting in entry.postings)
            or (stated and len(entry.postings) == 2)
        ):
            continue
        # One earlier entry does not show that the amount is fixed.
        steady = bool(stated) or (precedent.repeats >= 2 and precedent.age_days < 400)
        confidence = (0.97 if steady else 0.6) * (1 if says_no_more(clues, precedent) else 0.6)
        repeated = replace(
            entry, date=facts.date, flag="*", tags=facts.tags, links=facts.links, file="", line=0
        )
        found.append(Proposal(repeated, confidence * (0.5 + 0.5 * precedent.share), "usual entry"))
    if len({proposal.entry.postings for proposal in found if proposal.confidence > 0.5}) > 1:
        found = [replace(proposal, confidence=proposal.confidence * 0.7) for proposal in found]
    return sorted(found, key=lambda proposal: -proposal.confidence)
