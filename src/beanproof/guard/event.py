"""Checks that the note tells of a real event, and that the entry has its date and currency."""

from collections.abc import Iterator
from dataclasses import replace

from beanproof.findings import Code, Finding, Severity
from beanproof.guard.case import Case
from beanproof.history.identity import are_same
from beanproof.reading.doubts import refusal
from beanproof.reading.proposals import SURE
from beanproof.reading.roles.rule import FAINT
from beanproof.reading.trades.reader import TRADE

SUSPECTED = 0.1
"""The chance of no event from which an entry is doubted, unless the words plainly give that entry."""
_ONLY_IF_REAL = "Book it only if it really happened."
_NO_EVENT = ("question", "plan", "failed", "chatter")


def is_event(case: Case) -> Iterator[Finding]:
    """Doubt an entry whose note is a question, a plan or a failed payment, or is unclear or too long."""
    if not (comparison := case.comparison) or comparison.is_usual:
        return
    predictions = comparison.analysis.predictions
    suspicion = sum(predictions.refusals[reason] for reason in _NO_EVENT)
    if (doubt := refusal(predictions)) and doubt.code == Code.NOT_A_TRANSACTION:
        severity = case.contradiction if doubt.severity is Severity.REJECT else doubt.severity
        yield replace(doubt, severity=severity, hint=_ONLY_IF_REAL)
    elif suspicion > SUSPECTED and not comparison.is_evident and not _is_tagged_as_event(case):
        yield Code.NOT_A_TRANSACTION.finding(
            "The words may be a question, a plan or a failed payment, not something that has happened.",
            _ONLY_IF_REAL,
        )
    elif doubt and doubt.code == Code.UNCLEAR_NOTE and not comparison.is_evident:
        yield Code.UNVERIFIED.finding(
            "The words say too little about what happened to bear the entry out.",
            "Ask what it was for, and how it was paid.",
        )
    if not predictions.passage.whole:
        yield Code.UNVERIFIED.finding(
            "The words are too long to be read whole, so the entry was checked against a part only.",
            "Give only the words for this entry.",
        )


def _is_tagged_as_event(case: Case) -> bool:
    """The tagger weighs words in their context, so in a short note its certainty outweighs a suspicion."""
    if not case.note or case.reader.understand(case.note.text, case.note.today).marked.is_prose:
        return False
    return case.reader.rule(case.note, (case.entry, *case.others)).chance > 1 - FAINT


def roles_hold(case: Case) -> Iterator[Finding]:
    """Doubt an entry that leaves a figure, a date, a currency or an account word of its note unexplained."""
    if case.note and case.comparison:
        note = replace(case.note, text=case.claims.rest or case.note.text)
        yield from case.reader.rule(note, (case.entry, *case.others)).doubts(case.ledger.books)


def working_holds(case: Case) -> Iterator[Finding]:
    """Pass on the reader's doubts if it derives the same entry; object if it is sure of another trade."""
    if case.working:
        yield from case.working.findings
    elif case.note and case.comparison and (reading := case.reader.worked_out(case.note, case.ledger)):
        # Units and prices are both figures of the note, so tracing can't tell when they change places.
        for proposal in reading.proposals[:1]:
            if proposal.event == TRADE and proposal.confidence >= SURE:
                legs = (f"{leg.account} {leg.number:f} {leg.currency}" for leg in proposal.entry.postings)
                message = f"The words lead to another trade: {', '.join(legs)}, on {proposal.entry.date}."
                yield Code.WRONG_AMOUNT.finding(message, "Check the units, price and lot.")


def recorded_once(case: Case) -> Iterator[Finding]:
    """Doubt an entry whose amounts are all zero, or that stands twice for one note."""
    if not (comparison := case.comparison):
        return
    if not comparison.lines:
        yield Code.WRONG_AMOUNT.finding("Every amount of the entry is zero.", "Use the stated amounts.")
    if any(are_same([other], [case.entry]) for other in case.others):
        yield Code.DUPLICATE.finding(
            "The same transaction stands twice for these words.",
            "Keep both only if it really happened twice.",
        )


def date_fits(case: Case) -> Iterator[Finding]:
    """Doubt a date other than the one that the words give."""
    if not (comparison := case.comparison):
        return
    facts, date = comparison.analysis.predictions.passage.facts, case.entry.date
    named = {day for mention in facts.dates for day in (mention.date, mention.alternative)}
    if not facts.date_stated or date in named:
        return
    if facts.date_vague and abs((date - facts.date).days) <= 31:
        return
    yield Code.WRONG_DATE.finding(
        f"The entry is dated {date}, but the words point to {facts.date}.", f"Date it {facts.date}."
    )


def currency_fits(case: Case) -> Iterator[Finding]:
    """Object to an amount that the words give in another currency."""
    if not (comparison := case.comparison):
        return
    figures = comparison.analysis.predictions.passage.figures
    named = {figure.currency for figure in figures if figure.currency}
    for posting in comparison.entry.postings:
        same = {figure.currency for figure in figures if figure.value == abs(posting.number)}
        said = same or named
        converted = not all(other.is_plain for other in comparison.entry.postings) and not same
        if said and not said & {"", posting.currency} and not converted:
            yield Code.WRONG_CURRENCY.finding(
                f"The entry is in {posting.currency}, but the words speak of {' and '.join(sorted(said))}.",
                f"Post it in {min(said)}, or give the exchange with @@.",
            )
            return
