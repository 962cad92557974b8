"""Entries with an amount in another currency: a purchase abroad, or an exchange between two accounts."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from beanproof.findings import Code, Finding
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.context import Context
from beanproof.reading.proposals import Proposal, Reading, Restated
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import CLEAR, Edit, edited
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.trades.conversion import Conversion, is_exchange, open_purses, read_conversion
from beanproof.records import Entry, Posting
from beanproof.text.currencies import money_codes
from beanproof.text.words import stem, stems_in, words

EXCHANGE = "exchange"
_DEBRIS = re.compile(r"[()@=]")


def read_exchange(context: Context, note: Note) -> Reading | None:
    """Read "dinner 237.50 RON, 50 EUR on the Visa", "taxi 30 GBP at 1.17", "changed 100 EUR to $108"."""
    predictions = context.predictions(note)
    named = {figure.currency for figure in predictions.passage.figures} - {""}
    if not named or any(code in context.at_cost and code not in money_codes() for code in named):
        return None
    learned = context.read_learned(note)
    if learned.is_refused:
        return None
    if not (conversion := read_conversion(context, note)):
        return _unpriced(context, learned)
    if unpriced := [finding for finding in conversion.findings if finding.code == Code.NO_PRICE]:
        return Reading(findings=tuple(unpriced))
    reading = _between_purses(context, note, conversion) or _converted(context, note, conversion)
    return replace(reading, findings=(*conversion.findings, *reading.findings))


def _keeping(context: Context, predictions: Predictions, currency: str) -> list[str]:
    """The accounts that may have a currency: those that the note names, or else all that have held it."""
    able = [name for name in open_purses(context, predictions) if context.takes(name, currency)]
    kept = [name for name in able if currency in context.kept_in(name) or name.endswith(f":{currency}")]
    return context.named(predictions, kept) or kept or context.named(predictions, able)


def _between_purses(context: Context, note: Note, conversion: Conversion) -> Reading | None:
    """Money that changes its currency on the way from one of the user's accounts to another."""
    predictions, marked, foreign = context.predictions(note), context.marked(note), conversion.foreign
    if not is_exchange(marked) or len(marked.facts.figures) > 2:
        return None
    abroad, home = (_keeping(context, predictions, code) for code in (foreign.currency, conversion.currency))
    # What is named first is given, unless it is bought.
    gives = (foreign.start < conversion.said[0]) != bool(marked.having(Role.BUY))
    sources, targets = (abroad, home) if gives else (home, abroad)
    ends = (
        f"{lead} {' '.join(words(names[0])[1:])}"
        for lead, names in (("from", sources), ("to", targets))
        if len(names) == 1
    )
    plain = f"moved {conversion.value:f} {conversion.currency} {' '.join(ends)} on {marked.facts.date}"
    given, got = (foreign.currency, conversion.currency)[:: 1 if gives else -1]
    sign, proposals = -1 if gives else 1, []
    number = sign * context.padded(foreign.value, foreign.currency)
    for chance, pair in context.choose(replace(note, text=plain), list(itertools.product(targets, sources))):
        there, here = pair[::sign]
        paid = Posting(here, -sign * conversion.value, conversion.currency)
        entry = context.entry(note, [Posting(there, number, foreign.currency, price=conversion.price), paid])
        entry = replace(entry, payee="", narration=f"Exchange {given} for {got}")
        at_value = replace(entry, postings=(Posting(there, -paid.number, paid.currency), paid))
        proposals.append(Proposal(entry, chance, EXCHANGE, restated=(Restated(plain, at_value),)))
    if not proposals:
        return None
    findings = [
        *doubts.about_dates(predictions.passage),
        *_about_exchange(context, note, proposals[0].entry),
    ]
    if (refusal := doubts.refusal(predictions)) and refusal.code == Code.NOT_A_TRANSACTION:
        findings.append(refusal)
    return Reading(tuple(proposals), tuple(findings))


def _about_exchange(context: Context, note: Note, entry: Entry) -> Iterator[Finding]:
    predictions, marked = context.predictions(note), context.marked(note)
    known = stems_in(context.names(leg.account for leg in entry.postings))
    for shop in (
        span for span in marked.having(Role.PAYEE) if {stem(word) for word in words(span.text)} - known
    ):
        yield Code.UNCLEAR_TRADE.finding(f'Did "{shop.text}" change the money, or was it paid?')
    if not marked.side:
        yield Code.UNCLEAR_TRADE.finding("It isn't clear which currency was given for which.")
    # In "moved 100 USD to Wise at 0.92" the dollars come first, and yet they arrive.
    for leg in entry.postings:
        sides = predictions.sides[context.chart.index[leg.account]]
        if sides[DEBIT if leg.number < 0 else CREDIT] >= CLEAR:
            yield Code.UNSURE.finding(
                f"It isn't clear whether the money goes into {leg.account}, or out of it."
            )


def _converted(context: Context, note: Note, conversion: Conversion) -> Reading:
    """Read the note as if it had only the amount that was charged, then put the foreign one back."""
    foreign, marked = conversion.foreign, context.marked(note)
    edits = [Edit(foreign.start, foreign.end)]
    if conversion.is_by_rate:
        charged = f"{conversion.value:f} {conversion.currency}"
        edits = [Edit(foreign.start, foreign.end, charged), Edit(*conversion.said)]
    text = " ".join(_DEBRIS.sub(" ", edited(marked.text, edits)).split())
    reading = context.read_learned(Note(text, note.today))
    restated = (replace(each, restated=(Restated(text, each.entry),)) for each in reading.proposals)
    priced = [found for proposal in restated if (found := _priced(context, proposal, conversion))]
    if not priced and not reading.is_refused:
        return Reading(
            findings=(Code.NO_PRICE.finding(f"It isn't clear which account has the {foreign.currency}."),)
        )
    return replace(reading, proposals=tuple(priced))


def _priced(context: Context, proposal: Proposal, conversion: Conversion) -> Proposal | None:
    foreign, postings = conversion.foreign, list(proposal.entry.postings)
    legs = [leg for leg in postings if abs(leg.number) == conversion.value]
    leg = min(
        legs,
        key=lambda leg: (
            not context.is_category(leg.account),
            foreign.currency not in context.kept_in(leg.account),
            context.is_purse(leg.account),
            leg.number < 0,
        ),
        default=None,
    )
    if leg is None:
        return None
    if context.takes(leg.account, foreign.currency):
        number = context.padded(foreign.value, foreign.currency).copy_sign(leg.number)
        postings[postings.index(leg)] = Posting(leg.account, number, foreign.currency, price=conversion.price)
        entry = replace(proposal.entry, postings=tuple(postings))
    else:
        entry = replace(
            proposal.entry, narration=f"{proposal.entry.narration} ({foreign.value:f} {foreign.currency})"
        )
    fits = all(context.takes(leg.account, leg.currency) for leg in postings)
    return replace(proposal, entry=entry) if fits else None


def _unpriced(context: Context, learned: Reading) -> Reading | None:
    """Ask for the price where the account that pays is kept in another currency."""
    for leg in learned.proposals[0].entry.postings if learned.proposals else ():
        kept = context.kept_in(leg.account) or ({context.books.currency} if context.books.entries else set())
        if context.is_purse(leg.account) and kept and leg.currency not in kept:
            question = Code.NO_PRICE.finding(
                f"{leg.account} is kept in {min(kept)}, and the note gives no price for the {leg.currency}.",
                f"Add what it came to in {min(kept)}, or the rate.",
            )
            as_stated = learned.proposals[:1] if context.takes(leg.account, leg.currency) else ()
            return Reading(as_stated, (question, *learned.findings))
    return None
