"""An amount in another currency, with the price that the note gives for it. No rate is ever guessed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beanproof.findings import Code, Finding
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.context import Context
from beanproof.reading.phrasing import (
    PHRASING,
    around,
    listed,
    reach_back,
    says,
    strange_words,
    sums,
    without,
)
from beanproof.reading.proposals import Proposal, Reading, Restated
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Posting, Price, Root
from beanproof.text.currencies import money_codes
from beanproof.text.figure import Figure, is_whole
from beanproof.text.tokens import Span
from beanproof.text.words import words

_RATE_LEAP = Decimal("1.3")
_PER = re.compile(r"\s*(?:/|per\b)\s*([^\W\d]+)", re.IGNORECASE)


class _Conversion(NamedTuple):
    """A foreign amount, and what it came to in the currency of the account that paid."""

    foreign: Figure
    value: Decimal
    currency: str
    price: Price
    said: Span
    """Where the note gives the price."""
    findings: tuple[Finding, ...] = ()


def read_exchange(context: Context, note: Note) -> Reading | None:
    """Read "dinner 237.50 RON, 50 EUR on the Visa", "taxi 30 GBP at 1.17", "changed 100 EUR to $108"."""
    predictions = context.predictions(note)
    named = {figure.currency for figure in predictions.passage.figures} - {""}
    if not named or any(code in context.at_cost and code not in money_codes() for code in named):
        return None
    learned = context.read_learned(note)
    if learned.is_refused:
        return None
    conversion = _by_rate(context, predictions) or _by_total(context, predictions)
    if not conversion:
        return _unpriced(context, learned)
    findings = (*conversion.findings, *_misgivings(context, predictions, conversion))
    if conversion.findings and conversion.findings[0].code == Code.NO_PRICE:
        return Reading(findings=conversion.findings)
    reading = _between_purses(context, note, conversion) or _converted(context, note, conversion)
    return replace(reading, findings=(*findings, *reading.findings))


def _paying_currencies(context: Context, predictions: Predictions) -> set[str]:
    named = context.named(predictions, _purses(context, predictions))
    return {currency for name in named for currency in context.kept_in(name)} or {context.books.currency}


def _purses(context: Context, predictions: Predictions) -> list[str]:
    return list(
        filter(
            context.is_purse, context.open_on(predictions.passage.facts.date, Root.ASSETS, Root.LIABILITIES)
        )
    )


def _by_total(context: Context, predictions: Predictions) -> _Conversion | None:
    text, figures = predictions.passage.text, sums(predictions.passage.facts.figures)
    first = {figure.currency: figure for figure in reversed(figures) if figure.currency}
    if len(first) != 2 or not all(figure.value for figure in first.values()):
        return None
    paying = _paying_currencies(context, predictions)
    home, foreign = sorted(
        first.values(), key=lambda f: (f.currency not in paying, f.currency != context.books.currency)
    )
    if sum(figure.currency == foreign.currency for figure in figures) > 1:
        return None
    value = context.padded(home.value, home.currency)
    findings = []
    early, late = sorted((home, foreign), key=lambda figure: figure.start)
    adds = set(around(text, late, figures)[0][-2:]) & listed("exchange", "adding")
    # In "lunch 80 RON and a taxi 12 EUR" the second amount is no price of the first.
    if _names_a_thing(context, predictions, 0, early.start) and _names_a_thing(
        context, predictions, early.end, late.start
    ):
        message = f"The amounts seem to be for different things, so the {foreign.currency} has no price."
        findings.append(Code.NO_PRICE.finding(message, "Give each a note of its own."))
    elif adds and not says(text, "exchange", "trading"):
        findings.append(Code.UNCLEAR_CURRENCY.finding("The second amount may come on top of the first."))
    price = Price(home.value, home.currency, is_total=True)
    return _Conversion(foreign, value, home.currency, price, (home.start, home.end), tuple(findings))


def _names_a_thing(context: Context, predictions: Predictions, start: int, end: int) -> bool:
    within = (predictions.passage.starts >= start) & (predictions.passage.starts < end)
    rows = [at for name, at in context.chart.index.items() if context.is_category(name)]
    return bool(predictions.mentions.topical[rows][:, within].max(initial=0) > 0.5)


def _by_rate(context: Context, predictions: Predictions) -> _Conversion | None:
    text, figures = predictions.passage.text, sums(predictions.passage.facts.figures)
    rates = [f for f in figures[1:] if listed("exchange", "rate") & set(around(text, f, figures)[0][-2:])]
    rates = [figure for figure in rates if not text[: figure.start].rstrip().endswith("@@")]
    amounts = [figure for figure in figures if figure.currency and figure not in rates]
    if len(rates) != 1 or len(amounts) != 1 or not rates[0].value:
        return None
    (rate,), (foreign,) = rates, amounts
    per = _PER.match(text, rate.end)
    inverse = bool(per) and rate.currency == foreign.currency
    others = _paying_currencies(context, predictions) - {foreign.currency}
    spoken = {word.upper() for word in re.findall(r"\b[A-Za-z]{3}\b", text)} & context.books.places.keys()
    others = spoken - {foreign.currency} or others
    currency = rate.currency if rate.currency and not inverse else min(others, default="")
    if currency in ("", foreign.currency):
        return None
    # A rate such as 1.085 is never a thousand and more.
    number = min(rate.value, rate.alternative or rate.value)
    said = reach_back(text, rate.start, listed("exchange", "before_rate")), per.end() if per else rate.end
    findings = []
    if not rate.currency:
        above_one = _is_dearer(context, foreign.currency, currency)
        inverse = above_one is not None and above_one != (number > 1)
        # A whole number after "at" may also be the time of day.
        if inverse or above_one is None or is_whole(number):
            message = (
                f"It isn't clear whether {number:f} is the price of one {foreign.currency} in {currency}."
            )
            findings.append(Code.UNCLEAR_RATE.finding(message, "Put a currency after the rate."))
    value = context.rounded(foreign.value / number if inverse else foreign.value * number, currency)
    exact = not inverse and (value == foreign.value * number or context.books.places.get(currency, 2))
    price = Price(number, currency) if exact else Price(value, currency, is_total=True)
    return _Conversion(foreign, value, currency, price, said, tuple(findings))


def _is_dearer(context: Context, foreign: str, home: str) -> bool | None:
    """Whether one unit of the foreign currency is worth more than one of the other; None if nothing tells."""
    if last := _last_rate(context, foreign, home):
        return last > 1
    ranked = [code for code in PHRASING["exchange"]["dearest"].split() if code in (foreign, home)]
    return ranked[0] == foreign if ranked else None


def _last_rate(context: Context, foreign: str, home: str) -> Decimal | None:
    for entry in context.precedents.latest_on(currency=foreign):
        for leg in entry.postings:
            price = None if leg.cost else leg.price
            if leg.currency == foreign and leg.number and price and price.number and price.currency == home:
                return price.number / (abs(leg.number) if price.is_total else 1)
    return None


def _misgivings(context: Context, predictions: Predictions, conversion: _Conversion) -> Iterator[Finding]:
    foreign, text = conversion.foreign, predictions.passage.text
    for figure in predictions.passage.facts.figures:
        if figure.alternative is not None and (figure is foreign or figure.start == conversion.said[0]):
            written = text[figure.start : figure.end]
            yield Code.UNCLEAR_AMOUNT.finding(f'"{written}" could be {figure.value} or {figure.alternative}.')
    if says(text, "exchange", "rough"):
        yield Code.UNCLEAR_RATE.finding("The price is only a rough one.", "Give the amount that was charged.")
    last = _last_rate(context, foreign.currency, conversion.currency)
    if (
        last
        and not foreign.value * last / _RATE_LEAP <= conversion.value <= foreign.value * last * _RATE_LEAP
    ):
        message = f"The rate is far from the last one, {last:.4f} {conversion.currency} a {foreign.currency}."
        yield Code.UNCLEAR_RATE.finding(message)


def _between_purses(context: Context, note: Note, conversion: _Conversion) -> Reading | None:
    """Money that changes its currency on the way from one of the user's accounts to another."""
    predictions = context.predictions(note)
    passage, foreign, purses = predictions.passage, conversion.foreign, _purses(context, predictions)
    text = passage.text
    strange = strange_words(
        passage, "exchange", [*context.names(purses), foreign.currency, conversion.currency]
    )
    # A transfer at a rate doesn't say which way it goes, as one with both amounts does.
    moves = says(text, "exchange", "moving") and conversion.price.is_total
    if strange or not (moves or says(text, "exchange", "trading")):
        return None
    findings = list(doubts.about_dates(passage))
    if refusal := doubts.refusal(predictions):
        findings += [refusal] * (refusal.code == Code.NOT_A_TRANSACTION)
    if len(passage.facts.figures) > 2:
        return None
    accounts = []
    for currency in foreign.currency, conversion.currency:
        able = [name for name in purses if context.takes(name, currency)]
        kept = [name for name in able if currency in context.kept_in(name) or name.endswith(f":{currency}")]
        if not (found := context.named(predictions, kept) or kept or context.named(predictions, able)):
            return None
        accounts.append(max(found, key=context.precedents.count))
        if len(found) > 1:
            findings.append(Code.UNSURE.finding(f"The {currency} could be in {found[0]} or in {found[1]}."))
    # What is named first is given, unless it is bought.
    gives = (foreign.start < conversion.said[0]) != says(
        text[: min(foreign.start, conversion.said[0])], "exchange", "buying"
    )
    sign = -1 if gives else 1
    postings = [
        Posting(
            accounts[0],
            sign * context.padded(foreign.value, foreign.currency),
            foreign.currency,
            price=conversion.price,
        ),
        Posting(accounts[1], -sign * conversion.value, conversion.currency),
    ]
    given, got = (leg.currency for leg in sorted(postings, key=lambda leg: leg.number))
    entry = context.entry(note, postings)
    if text.isascii():
        entry = replace(entry, payee="", narration=f"Exchange {given} for {got}")
    source, target = (
        " ".join(words(leg.account)[1:]) for leg in sorted(postings, key=lambda leg: leg.number)
    )
    at_value = Posting(accounts[0], sign * conversion.value, conversion.currency), postings[1]
    plain = Restated(
        f"moved {conversion.value:f} {conversion.currency} from {source} to {target} on {entry.date}",
        replace(entry, postings=at_value),
    )
    return Reading(
        (Proposal(entry, context.rule(note, [entry]).chance, "exchange", restated=(plain,)),), tuple(findings)
    )


def _converted(context: Context, note: Note, conversion: _Conversion) -> Reading:
    """Read the note as if it had only the amount that was charged, then put the foreign one back."""
    foreign, text = conversion.foreign, context.predictions(note).passage.text
    first, (start, end) = sorted([(foreign.start, foreign.end), conversion.said])
    start = max(reach_back(text, start, listed("exchange", "ties")), first[1])
    end += "(" in text[start:end] and text[end : end + 1] == ")"
    text = without(text, [(start, end)])
    text = f"{text[: first[0]]}{conversion.value:f} {conversion.currency}{text[first[1] :]}"
    text = " ".join(text.split())
    reading = context.read_learned(Note(text, note.today))
    restated = (replace(each, restated=(Restated(text, each.entry),)) for each in reading.proposals)
    priced = [found for proposal in restated if (found := _priced(context, proposal, conversion))]
    if not priced and not reading.is_refused:
        return Reading(
            findings=(Code.NO_PRICE.finding(f"It isn't clear which account has the {foreign.currency}."),)
        )
    return replace(reading, proposals=tuple(priced))


def _priced(context: Context, proposal: Proposal, conversion: _Conversion) -> Proposal | None:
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
