"""The price that a note gives for an amount in another currency. No rate is ever guessed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from beanproof.findings import Code, Finding
from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.phrasing import PHRASING, says
from beanproof.reading.roles.labels import Kind, Role
from beanproof.reading.roles.rule import DOUBTED
from beanproof.reading.roles.spans import CLEAR, Marked
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Price, Root
from beanproof.text.figure import Figure, is_whole, sums
from beanproof.text.tokens import Span

_RATES = Role.RATE, Role.PRICE
_RATE_LEAP = Decimal("1.3")
_PER = re.compile(r"\s*(?:/|per\b)\s*([^\W\d]+)", re.IGNORECASE)


class Conversion(NamedTuple):
    """A foreign amount, and what it came to in the currency of the account that paid."""

    foreign: Figure
    value: Decimal
    currency: str
    price: Price
    said: Span
    """Where the note gives the price."""
    is_by_rate: bool
    findings: tuple[Finding, ...] = ()


def read_conversion(context: Context, note: Note) -> Conversion | None:
    """Return the foreign amount of a note with its rate or its total, and any doubts about them."""
    predictions, marked = context.predictions(note), context.marked(note)
    found = _by_rate(context, predictions, marked) or _by_total(context, predictions, marked)
    return found and found._replace(findings=(*found.findings, *_misgivings(context, marked, found)))


def _paying_currencies(context: Context, predictions: Predictions) -> set[str]:
    named = context.named(predictions, open_purses(context, predictions))
    return {currency for name in named for currency in context.kept_in(name)} or {context.books.currency}


def open_purses(context: Context, predictions: Predictions) -> list[str]:
    """Return the cash, bank and card accounts that are open on the note's day."""
    accounts = context.open_on(predictions.passage.facts.date, Root.ASSETS, Root.LIABILITIES)
    return list(filter(context.is_purse, accounts))


def _by_total(context: Context, predictions: Predictions, marked: Marked) -> Conversion | None:
    text, figures = predictions.passage.text, sums(predictions.passage.facts.figures)
    figures = _with_home_currency(context, marked.figures(Role.AMOUNT)) or figures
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
    adds = says(" ".join(text[early.end : late.start].split()[-2:]), "exchange", "adding")
    things = [span.start for span in marked.having(Role.ITEM)]
    # In "lunch 80 RON and a taxi 12 EUR" the second amount is no price of the first.
    if any(at < early.start for at in things) and any(early.end <= at < late.start for at in things):
        message = f"The amounts seem to be for different things, so the {foreign.currency} has no price."
        findings.append(Code.NO_PRICE.finding(message, "Give each a note of its own."))
    elif adds and not is_exchange(marked):
        findings.append(Code.UNCLEAR_CURRENCY.finding("The second amount may come on top of the first."))
    price = Price(home.value, home.currency, is_total=True)
    return Conversion(foreign, value, home.currency, price, (home.start, home.end), False, tuple(findings))


def _with_home_currency(context: Context, amounts: list[Figure]) -> list[Figure] | None:
    """In "26.40 EUR came to 30.94" the bare amount is in the ledger's currency, if the last rate agrees."""
    if len(amounts) != 2:
        return None
    bare, foreign = sorted(amounts, key=lambda figure: figure.currency)
    home = context.books.currency
    last = None if bare.currency or not foreign.currency else _last_rate(context, foreign.currency, home)
    if not last or not _is_near(bare.value, foreign.value * last):
        return None
    return [replace(bare, currency=home), foreign]


def _is_near(value: Decimal, expected: Decimal) -> bool:
    return expected / _RATE_LEAP <= value <= expected * _RATE_LEAP


def is_exchange(marked: Marked) -> bool:
    """Whether money only changes its currency, with nothing bought and nobody paid."""
    is_moved = marked.tags.kinds[Kind.MOVED] >= CLEAR or bool(marked.having(Role.BUY, Role.SELL))
    return is_moved and not marked.having(Role.ITEM, Role.PERSON)


def _by_rate(context: Context, predictions: Predictions, marked: Marked) -> Conversion | None:
    text, figures = predictions.passage.text, sums(predictions.passage.facts.figures)
    rates = [figure for figure in figures[1:] if marked.chance(figure, *_RATES) >= DOUBTED]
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
    leads = (span.start for span in marked.having(Role.FILLER) if 0 <= rate.start - span.end <= 1)
    said = next(leads, rate.start), per.end() if per else rate.end
    findings = []
    if not rate.currency:
        above_one = _is_dearer(context, foreign.currency, currency)
        inverse = above_one is not None and above_one != (number > 1)
        # A whole number after "at" may also be the time of day.
        if inverse or above_one is None or is_whole(number) or marked.chance(rate, *_RATES) < CLEAR:
            message = (
                f"It isn't clear whether {number:f} is the price of one {foreign.currency} in {currency}."
            )
            findings.append(Code.UNCLEAR_RATE.finding(message, "Put a currency after the rate."))
    value = context.rounded(foreign.value / number if inverse else foreign.value * number, currency)
    exact = not inverse and (value == foreign.value * number or context.books.places.get(currency, 2))
    price = Price(number, currency) if exact else Price(value, currency, is_total=True)
    return Conversion(foreign, value, currency, price, said, True, tuple(findings))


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


def _misgivings(context: Context, marked: Marked, conversion: Conversion) -> Iterator[Finding]:
    foreign, text = conversion.foreign, marked.text
    for figure in marked.facts.figures:
        if figure.alternative is not None and figure.start in (foreign.start, conversion.said[0]):
            written = text[figure.start : figure.end]
            yield Code.UNCLEAR_AMOUNT.finding(f'"{written}" could be {figure.value} or {figure.alternative}.')
    if marked.having(Role.VAGUE):
        yield Code.UNCLEAR_RATE.finding("The price is only a rough one.", "Give the amount that was charged.")
    last = _last_rate(context, foreign.currency, conversion.currency)
    if last and not _is_near(conversion.value, foreign.value * last):
        message = f"The rate is far from the last one, {last:.4f} {conversion.currency} a {foreign.currency}."
        yield Code.UNCLEAR_RATE.finding(message)
