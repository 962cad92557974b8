"""A usual entry named by its payee alone, or with one of its usual amounts: "Netflix", "paycheck 2480"."""

from dataclasses import replace

from beanproof.reading.clues import Clues
from beanproof.reading.figure import Unit
from beanproof.reading.note import Proposal
from beanproof.reading.precedents import Precedent, total_of
from beanproof.reading.terms import telling, terms

_ANY_USUAL_NOTE = frozenset(
    terms("paid pay got the my usual as again monthly month this today bill same in came")
)
_NAMED = 0.7


def says_no_more(clues: Clues, precedent: Precedent) -> bool:
    """Any other word ("cancelled", "refund", "on the Amex") may make it another entry."""
    text = clues.passage.text
    for start, end in reversed(clues.passage.facts.spans):
        text = f"{text[:start]} {text[end:]}"
    accounts = " ".join(posting.account.replace(":", " ") for posting in precedent.entry.postings)
    known = {*terms(precedent.entry.words), *terms(accounts), *_ANY_USUAL_NOTE}
    return "?" not in text and set(telling(terms(text))) <= known


def usual_entries(clues: Clues) -> list[Proposal]:
    """Return the precedents that the note asks to repeat. Their amounts come from the books."""
    facts, found = clues.passage.facts, []
    stated = {figure.value for figure in facts.figures if figure.unit in (Unit.MONEY, Unit.NUMBER)}
    for precedent in clues.history.precedents:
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
