"""What a note says about a trade: how many of what, at which price, with which fee, from which lot."""

import datetime
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

from beanproof.reading.context import Context
from beanproof.reading.phrasing import PHRASING, around, is_called, listed, stems, sums
from beanproof.reading.tagging.passage import Passage
from beanproof.records import Root
from beanproof.text.currencies import money_codes
from beanproof.text.figure import Figure, Unit
from beanproof.text.words import stem

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[._-][A-Z0-9]+)*")
_TICKER = re.compile(r"[A-Z][A-Z0-9.]{1,5}")
_MONTHS = PHRASING["trades"]["months"].split()
_MONTH_LOT = re.compile(rf"\b({'|'.join(_MONTHS)})(?: +(20\d\d))? +lot\b", re.IGNORECASE | re.ASCII)
_CLAUSE_MARKS = frozenset(",;()，") | {"and"}


@dataclass
class Deal:
    """The terms of a trade, as far as they are stated."""

    commodity: str
    selling: bool
    day: datetime.date
    has_verb: bool = True
    """False for "10 VTI at 250", which is only likely to be a purchase."""
    units: Decimal | None = None
    share: Decimal | None = None
    """The part of the holding that is sold, where no number is given."""
    stated: dict[str, Figure] = field(default_factory=dict)
    """By role: `price` (of a unit), `total`, `fee` and `cost` (of a unit of the lot that is sold)."""
    unplaced: list[Figure] = field(default_factory=list)
    lot_days: tuple[datetime.date, datetime.date] | None = None
    """The first and last day on which the lot that is sold may have been bought."""


def read_deal(context: Context, passage: Passage) -> Deal | None:
    """Return the trade that a note tells of, if it tells of one."""
    text, figures = passage.text, passage.facts.figures
    verbs = [word for word in stems(text) if word in listed("trades", "buy") | listed("trades", "sell")]
    is_terse = (
        len(figures) > 1 and figures[0].currency in context.at_cost and not text[: figures[0].start].strip()
    )
    if not (verbs or is_terse) or not (symbol := _symbol(context, passage)):
        return None
    commodity, place = symbol
    deal = Deal(commodity, any(verb in listed("trades", "sell") for verb in verbs[:1]), passage.facts.date)
    deal.has_verb = bool(verbs)
    count = next((f for f in figures if f.currency == commodity), None) or _count(passage, place)
    if count and count.unit in (Unit.FRACTION, Unit.PERCENT):
        deal.share = count.value
    elif count:
        deal.units = count.value
    elif deal.selling and listed("trades", "everything") & set(stems(text[:place])):
        deal.share = Decimal(1)
    for figure in figures:
        if figure is not count:
            role = _role(passage, figure, deal.selling, figure.end <= place)
            if not role or deal.stated.setdefault(role, figure) is not figure:
                deal.unplaced.append(figure)
    if near_lot := deal.stated.pop("lot", None):
        # "From the March lot at 260" gives the sale's price, unless the note has another.
        role = "cost" if deal.stated.keys() & {"price", "total"} else "price"
        if deal.stated.setdefault(role, near_lot) is not near_lot:
            deal.unplaced.append(near_lot)
    return _with_lot_date(deal, passage) if deal.selling else deal


def _symbol(context: Context, passage: Passage) -> tuple[str, int] | None:
    """The commodity, and where it is named. A ticker that the ledger lacks must stand after a count."""
    books, coins = context.books, PHRASING["coins"]
    money = money_codes() - {*coins.values()}
    for found in _WORD.finditer(passage.text):
        written = found[0]
        code = coins.get(written.lower().removesuffix("s"), written.upper())
        if code == books.currency or (code in money and code not in context.at_cost):
            continue
        plainly = written.isupper() or code != written.upper()
        if code in books.places or code in context.at_cost:
            if plainly or _count(passage, found.start()) or any(f.currency == code for f in passage.figures):
                return code, found.start()
        elif plainly and _TICKER.fullmatch(code) and _is_new_ticker(context, passage, found):
            return code, found.start()
    return None


def _is_new_ticker(context: Context, passage: Passage, found: re.Match[str]) -> bool:
    """Books that keep investments at their money value have no use for a commodity."""
    following = stems(passage.text[found.end() :])[:1]
    if following and following[0].isalpha() and following[0] not in listed("trades", "after_symbol"):
        return False
    if not (count := _count(passage, found.start())):
        return False
    assets = context.open_on(passage.facts.date, Root.ASSETS)
    if context.at_cost or any(is_called(name, "trades", "brokers") for name in assets):
        return True
    bare = not passage.text[count.end : found.start()].strip() and following != [stem("shares")]
    return bare and any(context.kind(name) == "investment" for name in assets)


def _count(passage: Passage, place: int) -> Figure | None:
    """The figure that counts the commodity: "10 VTI", "10 shares of VTI", "VTI, 10 shares"."""
    figures, counted = passage.facts.figures, listed("trades", "counted")
    for figure in figures:
        if figure.unit in (Unit.NUMBER, Unit.FRACTION, Unit.PERCENT) and figure.start < place:
            between = stems(passage.text[figure.end : place])
            if set(between) <= counted and not (figure.unit is Unit.NUMBER and between == ["of"]):
                return figure
    nouns = ([stem("share")], [stem("unit")])
    return next(
        (f for f in figures if f.unit is Unit.NUMBER and around(passage.text, f, figures)[1][:1] in nouns),
        None,
    )


def _role(passage: Passage, figure: Figure, selling: bool, leads: bool) -> str:
    if not sums([figure]):
        return ""
    before, after = around(passage.text, figure, passage.facts.figures)
    cut = max((at + 1 for at, word in enumerate(before) if word in _CLAUSE_MARKS), default=0)
    before, last, following = before[cut:], "".join(before[-1:]), "".join(after[:1])
    fees, lot = listed("trades", "fee"), listed("trades", "lot")
    priced = last in listed("trades", "unit_before")
    if selling and (following in lot or listed("trades", "bought") & set(before)):
        return "cost"
    if selling and priced and lot & set(before[-2:]):
        return "lot"
    if priced:
        return "price"
    if last in listed("trades", "total_before") and following not in fees:
        return "price" if following in listed("trades", "unit_after") else "total"
    if following in fees or fees & set(before[-2:]) or (fees & set(after[:2]) and following.isalpha()):
        return "fee"
    if following in listed("trades", "unit_after"):
        return "price"
    return "total" if leads or following in listed("trades", "total_before") else ""


def _with_lot_date(deal: Deal, passage: Passage) -> Deal:
    """Tell the day on which the lot was bought from the day of the sale."""
    text, lot, others = passage.text, listed("trades", "lot") | listed("trades", "bought"), []
    for mention in passage.facts.dates:
        before, after = stems(text[: mention.start])[-3:], stems(text[mention.end :])[:1]
        if deal.lot_days is None and (lot & {*before[-2:], *after} or "from" in before[-2:]):
            day = mention.date
            has_day = any(map(str.isdigit, re.sub(r"\d{4}", "", text[mention.start : mention.end])))
            whole_month = mention.vague and not has_day
            deal.lot_days = (day.replace(day=1), _month_end(day)) if whole_month else (day, day)
        else:
            others.append(mention.date)
    if deal.lot_days is None and (month := _MONTH_LOT.search(text)):
        number = _MONTHS.index(month[1].lower()) + 1
        year = int(month[2] or passage.today.year - (number > passage.today.month))
        deal.lot_days = datetime.date(year, number, 1), _month_end(datetime.date(year, number, 1))
    return replace(deal, day=next(iter(others), passage.today)) if deal.lot_days else deal


def _month_end(day: datetime.date) -> datetime.date:
    return (day.replace(day=28) + datetime.timedelta(4)).replace(day=1) - datetime.timedelta(1)
