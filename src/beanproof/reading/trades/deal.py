"""What the roles in a note say about a trade: how many of what, at which price and fee, from which lot."""

import datetime
import re
from dataclasses import dataclass, field
from decimal import Decimal

from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.phrasing import PHRASING, is_called, says
from beanproof.reading.roles.labels import Kind, Role
from beanproof.reading.roles.rule import DOUBTED
from beanproof.reading.roles.spans import CLEAR, Marked
from beanproof.records import Root
from beanproof.text.currencies import money_codes
from beanproof.text.facts import read_facts
from beanproof.text.figure import Figure, Unit, sums
from beanproof.text.words import words

_SYMBOL = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[._-][A-Z0-9]+)*")
_TERMS = Role.PRICE, Role.AMOUNT, Role.FEE, Role.LOT
_ASIDES = Role.ASIDE, Role.REFERENCE, Role.CARD


@dataclass
class Deal:
    """The terms of a trade, as far as they are stated."""

    marked: Marked
    commodity: str
    selling: bool
    day: datetime.date
    is_clear: bool = False
    """Whether the note plainly says which way the trade goes. "10 VTI at 250" is only likely a purchase."""
    units: Decimal | None = None
    share: Decimal | None = None
    """The part of the holding that is sold, where no number is given."""
    stated: dict[Role, Figure] = field(default_factory=dict)
    """The price of a unit, the amount in all, the fee, and the cost of a unit of the lot that is sold."""
    unplaced: list[Figure] = field(default_factory=list)
    lot: str = ""
    """The words that pick the lot."""
    lot_days: tuple[datetime.date, datetime.date] | None = None
    """The first and last day on which that lot may have been bought."""


def read_deal(context: Context, note: Note) -> Deal | None:
    """Return the trade that a note tells of, if it tells of one."""
    if not (commodity := _commodity(context, context.understand(note.text, note.today).marked)):
        return None
    marked = context.marked(note)
    figures, verbs = marked.facts.figures, marked.having(Role.BUY, Role.SELL)
    counts = [figure for figure in figures if figure.currency == commodity] or marked.figures(Role.QUANTITY)
    if not (verbs or (counts and len(figures) > 1 and not marked.having(Role.ITEM))):
        return None
    selling = bool(verbs) and max(verbs, key=lambda verb: verb.chance).role is Role.SELL
    deal = Deal(marked, commodity, selling, marked.facts.date)
    if counts and counts[0].unit in (Unit.FRACTION, Unit.PERCENT):
        deal.share = counts[0].value
    elif counts:
        deal.units = counts[0].value
    elif selling and any(says(span.text, "trades", "everything") for span in marked.having(Role.QUANTITY)):
        deal.share = Decimal(1)
    for figure in figures:
        if figure in counts[:1] or marked.chance(figure, *_ASIDES) >= CLEAR:
            continue
        role = marked.role(figure)
        is_term = role in _TERMS and sums([figure]) and (selling or role is not Role.LOT)
        is_placed = is_term and deal.stated.setdefault(role, figure) is figure
        if not is_placed or marked.chance(figure, role) < CLEAR:
            deal.unplaced.append(figure)
    opposite = marked.tags.kinds[Kind.SPENT if selling else Kind.RECEIVED]
    # "Got 3 VTI for 900" is a purchase, and "got 900 for 3 VTI" a sale.
    total = deal.stated.get(Role.AMOUNT)
    is_turned = total and counts and not selling and "for" in words(marked.text[total.end : counts[0].start])
    deal.is_clear = bool(marked.side) and opposite < DOUBTED and not is_turned
    if selling and marked.having(Role.LOT):
        _read_lot(context, deal, note.today)
    return deal


def _commodity(context: Context, marked: Marked) -> str:
    """One that the ledger holds, or one that is tagged as such in books that can keep it at cost."""
    books, coins = context.books, PHRASING["coins"]
    money = (money_codes() | {books.currency}) - {*coins.values(), *context.at_cost}
    for found in _SYMBOL.finditer(marked.text):
        code = coins.get(found[0].lower().removesuffix("s"), found[0].upper())
        is_tagged = marked.tags.chance(*found.span(), Role.COMMODITY) >= 0.5
        if code in money:
            continue
        if code in books.places or code in context.at_cost:
            if is_tagged or found[0].isupper() or any(f.currency == code for f in marked.facts.figures):
                return str(code)
        elif is_tagged and (found[0].isupper() or code in coins.values()) and _keeps_units(context, marked):
            return str(code)
    return ""


def _keeps_units(context: Context, marked: Marked) -> bool:
    """Books that keep investments at their money value have no use for a commodity."""
    assets = context.open_on(marked.facts.date, Root.ASSETS)
    if context.at_cost or any(is_called(name, "trades", "brokers") for name in assets):
        return True
    has_investments = any(context.kind(name) == "investment" for name in assets)
    return has_investments and not marked.is_prose and not says(marked.text, "figures", "units")


def _read_lot(context: Context, deal: Deal, today: datetime.date) -> None:
    """Tell the day on which the lot was bought from the day of the sale."""
    spans = deal.marked.having(Role.LOT)
    deal.lot = " ".join(span.text for span in spans)
    dates = deal.marked.facts.dates
    of_lot = [date for date in dates if any(span.overlaps(date.start, date.end) for span in spans)]
    deal.day = next((date.date for date in dates if date not in of_lot), today)
    # The parser takes "March" for a month only after a word such as "in".
    said = deal.lot.split()
    for text in deal.lot, *(f"in {' '.join(said[at:])}" for at in range(len(said))):
        for date in read_facts(text, today, context.books).dates[:1]:
            has_day = any(map(str.isdigit, re.sub(r"\d{4}", "", text[date.start : date.end])))
            first = date.date.replace(day=1)
            last = (first + datetime.timedelta(31)).replace(day=1) - datetime.timedelta(1)
            deal.lot_days = (first, last) if date.vague and not has_day else (date.date, date.date)
            return
