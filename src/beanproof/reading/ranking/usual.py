"""A usual entry named by its payee alone, or with one of its usual amounts: "Netflix", "paycheck 2480"."""

import re
from collections.abc import Sequence

from beanproof.history.precedents import Precedent, total_of
from beanproof.history.recent import main_postings
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.tagging.recall import MEANS_TERMS, NAMED
from beanproof.records import Root
from beanproof.text.figure import Unit
from beanproof.text.terms import telling, terms

_EITHER_WAY = frozenset(terms("the my usual as again monthly month this today same last has went through"))
_OUT = frozenset(terms("paid pd bill out gone taken drafted debited renewed autopay dd sub"))
_IN = frozenset(terms("got came in paid pay landed arrived received"))
_CAME_OUT = re.compile(r"(?i)\bc[ao]me (out|off)\b")
_STALE_DAYS = 400
_WHOLE = 0.9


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
    said = {*telling(terms(text)), *MEANS_TERMS.intersection(terms(text))}
    return "?" not in text and said <= known


def is_steady(predictions: Predictions, precedent: Precedent) -> bool:
    """Whether the note bears out a precedent's amounts, or they have lately come at least twice in a row."""
    is_stated = any(figure.unit in (Unit.MONEY, Unit.NUMBER) for figure in predictions.passage.facts.figures)
    return is_stated or (precedent.repeats >= 2 and precedent.age_days < _STALE_DAYS)


def _words(predictions: Predictions) -> str:
    text = predictions.passage.text
    for start, end in reversed(predictions.passage.facts.spans):
        text = f"{text[:start]} {text[end:]}"
    return _CAME_OUT.sub("gone", text)


def _is_meant(precedent: Precedent) -> bool:
    return max(precedent.named, precedent.similarity + 0.3) >= NAMED


def usual_precedents(predictions: Predictions) -> list[Precedent]:
    """Return the precedents that the note may ask to repeat, with the amounts that the books give them."""
    facts, chart, found = predictions.passage.facts, predictions.chart, []
    stated = {figure.value for figure in facts.figures if figure.unit in (Unit.MONEY, Unit.NUMBER)}
    precedents: Sequence[Precedent] = predictions.history.precedents
    if stated and all(len(each.entry.postings) == 2 for each in precedents):
        return []
    # In "paid the rent", the first word would only find other entries that have it.
    filler = _EITHER_WAY | _OUT | _IN
    if subject := " ".join(
        word for word in _words(predictions).split() if not filler.issuperset(terms(word))
    ):
        precedents = predictions.history.background.precedents.like(subject, facts.date)
    if not stated and not any(map(_is_meant, precedents)):
        # "Rent" may be in no entry's words, but in the name of its account.
        background, named = (
            predictions.history.background,
            (predictions.mentions.leaf_cover >= _WHOLE).nonzero()[0],
        )
        latest = [
            side[0].entry for at in named if chart.pays[at] <= 0.5 for side in background.dealings[at] if side
        ]
        alike = (each for entry in latest for each in background.precedents.like(entry.words, facts.date))
        precedents = [each for each in alike if each.entry in latest and says_no_more(predictions, each)]
    for precedent in precedents:
        entry = precedent.entry
        amounts = {abs(posting.number) for posting in entry.postings} | {total_of(entry)}
        currencies = {posting.currency for posting in entry.postings} | {""}
        if (
            _is_meant(precedent)
            and stated <= amounts
            and all(figure.currency in currencies for figure in facts.figures)
            and all(posting.is_plain and posting.account in chart.index for posting in entry.postings)
            and not (stated and len(entry.postings) == 2)
            and main_postings(entry)
        ):
            found.append(precedent)
    return found
