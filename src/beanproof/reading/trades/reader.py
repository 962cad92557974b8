"""Buying a commodity at cost, and selling it against its lots."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading import doubts
from beanproof.reading.context import Context
from beanproof.reading.phrasing import PHRASING, says, strange_words, without
from beanproof.reading.proposals import Proposal, Reading, Restated
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.trades.accounts import TradeAccounts
from beanproof.reading.trades.deal import Deal, read_deal
from beanproof.reading.trades.lots import Draw, by_booking_method, choices, named_lots
from beanproof.records import Cost, Entry, Posting, Price, Root
from beanproof.text.words import words

_PRICE_LEAP = 3
"""A price this many times the last one, or this fraction of it, may be a total or a slip."""


def read_trade(context: Context, note: Note, ledger: Ledger | None) -> Reading | None:
    """Read "bought 10 VTI at 250, 4.95 commission" and "sold 4 VTI from the March lot for 1100"."""
    predictions = context.predictions(note)
    if not (deal := read_deal(context, predictions.passage)):
        return None
    if not (deal.units or deal.share) and _strange(context, predictions, deal, context.books.accounts):
        return None
    if deal.selling and not context.at_cost and deal.commodity not in context.books.places:
        return None
    refusal = doubts.refusal(predictions)
    if refusal and Reading(findings=(refusal,)).is_refused:
        return Reading(findings=(refusal,))
    trade = _Trade(context, note, predictions, deal, TradeAccounts(context, predictions, deal))
    if refusal and refusal.code == Code.NOT_A_TRANSACTION:
        trade.doubts.append(refusal)
    if not deal.stated.keys() & {"price", "total"}:
        return _question(
            f"The note gives no price for the {deal.commodity}.", 'Add "at PRICE" or "for TOTAL".'
        )
    if deal.selling:
        return trade.sell(ledger) if ledger else _question("A sale needs the ledger's lots.")
    return trade.buy()


def _strange(
    context: Context, predictions: Predictions, deal: Deal, accounts: Iterable[str], *labels: str
) -> list[str]:
    coins = [name for name, code in PHRASING["coins"].items() if code == deal.commodity]
    return strange_words(
        predictions.passage, "trades", [deal.commodity, *coins, *context.names(accounts), *labels]
    )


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
        return self.deal.stated["fee"].value if "fee" in self.deal.stated else Decimal()

    def buy(self) -> Reading | None:
        deal, context = self.deal, self.context
        if not (holding := self.accounts.holding()):
            return None
        last = self._last_price()
        currency = self._currency(last[1] if last else context.books.currency)
        if not (units := deal.units or deal.share or self._units_for_total()):
            return _question(f"The note doesn't say how many {deal.commodity} were bought.")
        if not (cash := self.accounts.cash(holding, currency)):
            return _question(f"No account can pay in {currency}.", "Say what it cost in your own currency.")
        if deal.commodity not in context.books.places and deal.commodity not in context.at_cost:
            self.doubts.append(Code.NEW_COMMODITY.finding(f"The ledger has never held {deal.commodity}."))
        value, price = self._value(units, currency)
        cost = Cost(price, value if price is None else None, currency)
        postings = [Posting(holding, units, deal.commodity, cost), *self._fees(holding, currency)]
        postings.append(Posting(cash, -context.padded(value + self.fee, currency), currency))
        return self._reading([postings], units, [Posting(holding, value, currency), *postings[1:]])

    def sell(self, ledger: Ledger) -> Reading | None:
        deal, commodity = self.deal, self.deal.commodity
        assets = self.context.open_on(deal.day, Root.ASSETS)
        held = {n: [lot for lot in ledger.lots(n, deal.day) if lot.commodity == commodity] for n in assets}
        if not (holders := [name for name in assets if held[name]]):
            if any(ledger.balance(name, deal.day).get(commodity) for name in assets):
                return _question(f"The {commodity} is held without a cost, so the gain can't be worked out.")
            return Reading(findings=(Code.NOT_HELD.finding(f"No account holds {commodity} on {deal.day}."),))
        holding = self.accounts.holding(holders) or holders[0]
        named = named_lots(deal, self.predictions.passage.text, held[holding])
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
        cash = self.accounts.cash(holding, currency)
        if not cash or any(lot.cost_currency != currency for lot in lots):
            return _question(f"The lots or the accounts are not kept in {currency}, and no rate is known.")
        ways = choices(lots, units)
        if len(ways) > 1 and named is None and (booked := by_booking_method(ledger, deal, holding, units)):
            ways = [booked]
        if len(ways) > 1:
            message = (
                f"{holding} has {len(lots)} lots of {commodity}, and the gain depends on which was sold."
            )
            self.doubts.append(Code.UNCLEAR_LOT.finding(message, "Name the lot by its date or its cost."))
        value, price = self._value(units, currency)
        money = [Posting(cash, self.context.padded(value - self.fee, currency), currency)]
        money += self._fees(holding, currency)
        sales = [self._sale(holding, draws, money, value, price) for draws in ways]
        return self._reading(sales, units, [Posting(holding, -value, currency), *money])

    def _sale(
        self, holding: str, draws: list[Draw], money: list[Posting], value: Decimal, price: Decimal | None
    ) -> list[Posting]:
        currency = money[0].currency
        total = Price(value, currency, is_total=True) if len(draws) == 1 else None
        priced = total if price is None else Price(price, currency)
        postings = [Posting(holding, -draw.units, self.deal.commodity, draw.cost, priced) for draw in draws]
        postings += money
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
        total, price = self.deal.stated.get("total"), self.deal.stated.get("price")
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
        if "price" in stated:
            price = context.padded(stated["price"].value, currency)
            value = context.rounded(units * price, currency)
            if "total" in stated and stated["total"].value not in (value, value + fee):
                message = f"{units:f} at {price:f} is {value:f}, but the note has {stated['total'].value:f}."
                self.doubts.append(Code.UNCLEAR_AMOUNT.finding(message, "Name the fee, if there was one."))
            # An amount without decimals has no tolerance, so a rounded one must stand as the total.
            is_exact = value == units * price or context.books.places.get(currency, 2)
            return value, price if is_exact else None
        value = stated["total"].value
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
        if not deal.has_verb:
            yield Code.UNCLEAR_TRADE.finding("The note doesn't say whether this was bought or sold.")
        names = [leg.account for leg in postings]
        labels = [leg.cost.label or "" for leg in postings if leg.cost]
        labels += [value.currency for leg in postings for value in (leg.cost, leg.price) if value]
        if strange := _strange(self.context, self.predictions, deal, names, *labels):
            yield Code.UNCLEAR_TRADE.finding(
                f'It isn\'t clear what "{" ".join(strange[:4])}" means for this trade.'
            )
        price = deal.stated["price"].value if "price" in deal.stated else deal.stated["total"].value / units
        last = self._last_price()
        if not price or (last and not last[0] / _PRICE_LEAP <= price <= last[0] * _PRICE_LEAP):
            yield Code.UNCLEAR_AMOUNT.finding(
                f"{price:.2f} for one {deal.commodity} is far from what it last cost."
            )

    def _restated(self, entry: Entry) -> Restated:
        """The trade as a purchase or a sale for its money value."""
        held, *others = entry.postings
        cash = next(leg for leg in others if not self.context.is_category(leg.account))
        holding, purse = (" ".join(words(leg.account)[1:]) for leg in (held, cash))
        value = f"{abs(held.number):f} {held.currency}"
        if self.deal.selling:
            text = f"sold {holding} shares for {value} into {purse}"
        else:
            text = f"bought {holding} shares for {value} from {purse}"
        return Restated(
            text + f", and paid a {self.fee:f} commission" * bool(self.fee) + f" on {entry.date}", entry
        )

    def _reading(self, ways: list[list[Posting]], units: Decimal, at_value: list[Posting]) -> Reading:
        deal, passage = self.deal, self.predictions.passage
        findings = (*self.doubts, *self._misgivings(ways[0], units))
        plain = without(passage.text, passage.facts.spans).isascii()
        verb = "Sell" if deal.selling else "Buy"
        narration = f"{verb} {units:f} {deal.commodity}" if plain else " ".join(passage.text.split())
        blank = Entry(deal.day, "", narration, (), tags=passage.facts.tags, links=passage.facts.links)
        proposals, restated = [], (self._restated(replace(blank, postings=tuple(at_value))),)
        for postings in ways:
            opens = tuple(leg.account for leg in postings if leg.account not in self.context.books.accounts)
            entry = replace(blank, postings=tuple(postings))
            confidence = self.context.rule(self.note, [entry]).chance / len(ways)
            proposals.append(Proposal(entry, confidence, "trade", opens=opens, restated=restated))
        return Reading(tuple(proposals), findings)
