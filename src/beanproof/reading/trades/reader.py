"""Buying a commodity at cost, and selling it against its lots."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.context import Context
from beanproof.reading.phrasing import listed, says
from beanproof.reading.proposals import Proposal, Reading, Restated
from beanproof.reading.roles.labels import Role
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.trades.accounts import TradeAccounts
from beanproof.reading.trades.deal import Deal, read_deal
from beanproof.reading.trades.lots import Draw, by_booking_method, choices, named_lots
from beanproof.records import Cost, Entry, Posting, Price, Root
from beanproof.text.words import stems_in, tokens, words

TRADE = "trade"
_NO_PART = Role.ITEM, Role.PAYEE, Role.PERSON, Role.OTHERPAYER, Role.DISCOUNT, Role.REFUND, Role.OTHERDATE
_LINKING_WORDS = 4
_PRICE_LEAP = 3
"""A price this many times the last one, or this fraction of it, may be a total or a slip."""


def read_trade(context: Context, note: Note, ledger: Ledger | None) -> Reading | None:
    """Read "bought 10 VTI at 250, 4.95 commission" and "sold 4 VTI from the March lot for 1100"."""
    if not (deal := read_deal(context, note)):
        marked = context.understand(note.text, note.today).marked
        unknown = marked.having(Role.COMMODITY) if context.at_cost and marked.having(Role.QUANTITY) else ()
        return _question(f'Which commodity is "{unknown[0].text}"?', "Give its ticker.") if unknown else None
    if deal.selling and not context.at_cost and deal.commodity not in context.books.places:
        return None
    predictions = context.predictions(note)
    refusal = doubts.refusal(predictions)
    if refusal and Reading(findings=(refusal,)).is_refused:
        return Reading(findings=(refusal,))
    trade = _Trade(context, note, predictions, deal, TradeAccounts(context, predictions, deal))
    if refusal and refusal.code == Code.NOT_A_TRANSACTION:
        trade.doubts.append(refusal)
    if not deal.stated.keys() & {Role.PRICE, Role.AMOUNT}:
        return _question(
            f"The note gives no price for the {deal.commodity}.", 'Add "at PRICE" or "for TOTAL".'
        )
    if deal.selling:
        return trade.sell(ledger) if ledger else _question("A sale needs the ledger's lots.")
    return trade.buy()


def at_value(held: Posting, purse: str) -> str:
    """Word a trade as a purchase or a sale for its money value, with any account that the note names."""
    verb, lead = ("sold", "into") if held.number < 0 else ("bought", "from")
    text = f"{verb} {' '.join(words(held.account)[1:])} shares for {abs(held.number):f} {held.currency}"
    return f"{text} {lead} {purse}" if purse else text


def _question(message: str, hint: str = "") -> Reading:
    return Reading(findings=(Code.UNCLEAR_TRADE.finding(message, hint),))


@dataclass
class _Trade:
    context: Context
    note: Note
    predictions: Predictions
    deal: Deal
    accounts: TradeAccounts

    @property
    def doubts(self) -> list[Finding]:
        return self.accounts.doubts

    @property
    def fee(self) -> Decimal:
        return self.deal.stated[Role.FEE].value if Role.FEE in self.deal.stated else Decimal()

    def buy(self) -> Reading | None:
        deal, context = self.deal, self.context
        if not (holding := self.accounts.holding()):
            return None
        last = self._last_price()
        currency = self._currency(last[1] if last else context.books.currency)
        if not (units := deal.units or deal.share or self._units_for_total()):
            return _question(f"The note doesn't say how many {deal.commodity} were bought.")
        if deal.commodity not in context.books.places and deal.commodity not in context.at_cost:
            self.doubts.append(Code.NEW_COMMODITY.finding(f"The ledger has never held {deal.commodity}."))
        value, price = self._value(units, currency)
        cost = Cost(price, value if price is None else None, currency)
        bought = [Posting(holding, units, deal.commodity, cost)]
        return self._reading([bought], units, Posting(holding, value, currency))

    def sell(self, ledger: Ledger) -> Reading | None:
        deal, commodity = self.deal, self.deal.commodity
        assets = self.context.open_on(deal.day, Root.ASSETS)
        held = {n: [lot for lot in ledger.lots(n, deal.day) if lot.commodity == commodity] for n in assets}
        if not (holders := [name for name in assets if held[name]]):
            if any(ledger.balance(name, deal.day).get(commodity) for name in assets):
                return _question(f"The {commodity} is held without a cost, so the gain can't be worked out.")
            return Reading(findings=(Code.NOT_HELD.finding(f"No account holds {commodity} on {deal.day}."),))
        holding = self.accounts.holding(holders) or holders[0]
        named = named_lots(deal, held[holding])
        lots = held[holding] if named is None else named
        have = sum((lot.units for lot in lots), Decimal())
        units = deal.units or (deal.share and (have * deal.share).normalize()) or self._units_for_total()
        if not lots:
            known = "; ".join(f"{lot.units:f} at {lot.cost:.2f} from {lot.date}" for lot in held[holding])
            return _question(f"{holding} has no such lot of {commodity}. It has {known}.")
        if not units:
            return _question(f"The note doesn't say how many {commodity} were sold.")
        if units > have:
            where = holding if named is None else f"That lot in {holding}"
            message = f"{where} holds {have:f} {commodity} on {deal.day}, so {units:f} can't be sold."
            return Reading(findings=(Code.NOT_HELD.finding(message, "Book the purchase first."),))
        currency = self._currency(lots[0].cost_currency)
        if any(lot.cost_currency != currency for lot in lots):
            return _question(f"The lots are not kept in {currency}, and no rate is known.")
        ways = choices(lots, units)
        if len(ways) > 1 and named is None and (booked := by_booking_method(ledger, deal, holding, units)):
            ways = [booked]
        if len(ways) > 1:
            message = (
                f"{holding} has {len(lots)} lots of {commodity}, and the gain depends on which was sold."
            )
            self.doubts.append(Code.UNCLEAR_LOT.finding(message, "Name the lot by its date or its cost."))
        value, price = self._value(units, currency)
        sales = [self._sale(holding, draws, value, price, currency) for draws in ways]
        return self._reading(sales, units, Posting(holding, -value, currency))

    def _sale(
        self, holding: str, draws: list[Draw], value: Decimal, price: Decimal | None, currency: str
    ) -> list[Posting]:
        total = Price(value, currency, is_total=True) if len(draws) == 1 else None
        priced = total if price is None else Price(price, currency)
        postings = [Posting(holding, -draw.units, self.deal.commodity, draw.cost, priced) for draw in draws]
        if loss := self.context.rounded(sum(draw.basis for draw in draws) - value, currency):
            postings.append(Posting(self.accounts.gain(holding, loss > 0), loss, currency))
        return postings

    def _currency(self, usual: str) -> str:
        named = sorted({figure.currency for figure in self.deal.stated.values() if figure.currency})
        if len(named) > 1:
            self.doubts.append(
                Code.UNCLEAR_CURRENCY.finding(f"The note has amounts in {' and '.join(named)}.")
            )
        return named[0] if named else usual

    def _units_for_total(self) -> Decimal | None:
        total, price = self.deal.stated.get(Role.AMOUNT), self.deal.stated.get(Role.PRICE)
        if not total or not price or not price.value:
            return None
        units = total.value / price.value
        if units != (rounded := Decimal(f"{units:.8f}").normalize()) or self.fee:
            self.doubts.append(Code.UNCLEAR_AMOUNT.finding("The number of units is worked out, not stated."))
        return rounded

    def _value(self, units: Decimal, currency: str) -> tuple[Decimal, Decimal | None]:
        """What the units are worth before any fee, and the price of one if that is exact."""
        context, stated, text = self.context, self.deal.stated, self.predictions.passage.text
        fee = -self.fee if self.deal.selling else self.fee
        if Role.PRICE in stated:
            price = context.padded(stated[Role.PRICE].value, currency)
            value = context.rounded(units * price, currency)
            if Role.AMOUNT in stated and stated[Role.AMOUNT].value not in (value, value + fee):
                message = (
                    f"{units:f} at {price:f} is {value:f}, but the note has {stated[Role.AMOUNT].value:f}."
                )
                self.doubts.append(Code.UNCLEAR_AMOUNT.finding(message, "Name the fee, if there was one."))
            # An amount without decimals has no tolerance, so a rounded one must stand as the total.
            is_exact = value == units * price or context.books.places.get(currency, 2)
            return value, price if is_exact else None
        value = stated[Role.AMOUNT].value
        if says(text, "trades", "included"):
            value -= fee
        elif fee and not says(text, "trades", "added"):
            self.doubts.append(
                Code.UNCLEAR_AMOUNT.finding("It isn't clear whether the total includes the fee.")
            )
        price = context.rounded(value / units, currency)
        return context.padded(value, currency), price if price * units == value else None

    def _fees(self, holding: str, currency: str) -> list[Posting]:
        fee = self.context.padded(self.fee, currency)
        return [Posting(self.accounts.fee(holding), fee, currency)] if fee else []

    def _last_price(self) -> tuple[Decimal, str] | None:
        """The unit cost of the latest purchase that spells one out."""
        for entry in reversed(self.context.at_cost.get(self.deal.commodity, ())):
            for leg in entry.postings:
                is_purchase = leg.currency == self.deal.commodity and leg.number > 0
                if is_purchase and (cost := leg.cost) and cost.currency and not cost.compound:
                    each = cost.each if cost.total is None else cost.total / leg.number
                    if each is not None:
                        return each, cost.currency
        return None

    def _misgivings(self, postings: list[Posting], units: Decimal) -> Iterator[Finding]:
        deal, passage = self.deal, self.predictions.passage
        if not deal.lot_days or len(passage.facts.dates) > 1 or passage.facts.unreadable:
            yield from doubts.about_dates(passage)
        for figure in passage.facts.figures:
            written = passage.text[figure.start : figure.end]
            if figure in deal.unplaced:
                yield Code.UNCLEAR_AMOUNT.finding(f'It isn\'t clear what "{written}" is in this trade.')
            elif figure.alternative is not None:
                yield Code.UNCLEAR_AMOUNT.finding(
                    f'"{written}" could be {figure.value} or {figure.alternative}.'
                )
        if not deal.is_clear:
            yield Code.UNCLEAR_TRADE.finding("The note doesn't say whether this was bought or sold.")
        if strange := self._strange(postings):
            yield Code.UNCLEAR_TRADE.finding(f'It isn\'t clear what "{strange[0]}" means for this trade.')
        price = (
            deal.stated[Role.PRICE].value
            if Role.PRICE in deal.stated
            else deal.stated[Role.AMOUNT].value / units
        )
        last = self._last_price()
        if not price or (last and not last[0] / _PRICE_LEAP <= price <= last[0] * _PRICE_LEAP):
            yield Code.UNCLEAR_AMOUNT.finding(
                f"{price:.2f} for one {deal.commodity} is far from what it last cost."
            )

    def _strange(self, postings: list[Posting]) -> list[str]:
        """The spans that have no part in a trade, unless they name its accounts; and any remark."""
        marked, names = self.deal.marked, self.context.names(leg.account for leg in postings)
        known = stems_in([*names, self.deal.commodity]) | listed("trades", "fee") | listed("figures", "units")
        foreign = [span for span in marked.having(*_NO_PART) if {w.stem for w in tokens(span.text)} - known]
        remarks = [span for span in marked.having(Role.FILLER) if len(words(span.text)) > _LINKING_WORDS]
        return [span.text for span in (*foreign, *remarks)]

    def _at_value(self, held: Posting) -> str:
        return at_value(held, " ".join(span.text for span in self.deal.marked.having(Role.ACCOUNT)))

    def _purses(self, held: Posting) -> list[tuple[float, str]]:
        """The ranker's chance for each account that the money may come from, or go to."""
        holding, purses = held.account, self.accounts.purses(held.account, held.currency)
        if holding not in self.context.books.accounts:
            # A new account is for review, and is likely to be paid for as its siblings are.
            holding = self.accounts.siblings()[-1]
        pairs = {(purse, holding) if self.deal.selling else (holding, purse): purse for purse in purses}
        note = replace(self.note, text=self._at_value(replace(held, account=holding)))
        return [(chance, pairs[pair]) for chance, pair in self.context.choose(note, list(pairs))]

    def _reading(self, ways: list[list[Posting]], units: Decimal, held: Posting) -> Reading:
        """Complete each way of booking the units with the money for `held`, which is their value."""
        deal, facts, context = self.deal, self.deal.marked.facts, self.context
        if not (purses := self._purses(held)):
            return _question(
                f"No account can pay in {held.currency}.", "Say what it cost in your own currency."
            )
        self.accounts.doubt_purse(held.account, purses[0][1])
        narration = f"{'Sell' if deal.selling else 'Buy'} {units:f} {deal.commodity}"
        blank = Entry(deal.day, "", narration, (), tags=facts.tags, links=facts.links)
        fees, paid = (
            self._fees(held.account, held.currency),
            context.padded(held.number + self.fee, held.currency),
        )
        text = self._at_value(held) + f", and paid a {self.fee:f} commission" * bool(fees) + f" on {deal.day}"
        proposals = []
        for (chance, purse), way in itertools.product(purses, ways):
            money = [*fees, Posting(purse, -paid, held.currency)]
            lots = [leg for leg in way if leg.cost]
            entry = replace(blank, postings=(*lots, *money, *way[len(lots) :]))
            opens = tuple(leg.account for leg in entry.postings if leg.account not in context.books.accounts)
            restated = Restated(text, replace(blank, postings=(held, *money)))
            proposals.append(Proposal(entry, chance / len(ways), TRADE, opens=opens, restated=(restated,)))
        findings = (*self.doubts, *self._misgivings(list(proposals[0].entry.postings), units))
        return Reading(tuple(proposals), findings)
