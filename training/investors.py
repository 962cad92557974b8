"""Simulated investors, whose books keep units at cost. Their notes are trades as the reader restates them."""

import datetime
import random
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from beanproof.reading.trades.reader import at_value
from beanproof.records import Books, Cost, Entry, Posting
from beanproof.text.words import words
from training.corpus import TODAY, Chart, Example
from training.lessons import Lesson, Setting
from training.lives.life import account_named
from training.lives.voice import invent

_NOTES = 14
_BANKS = "Checking", "Bank:Checking", "Current", "Bank:Everyday"
_BROKERS = "Broker Brokerage Investments Roth IRA ISA Pension Fidelity Schwab IBKR Degiro Kraken Crypto"
_PURSES = "Cash Cash Cash Sweep USD Settlement Core"
_TICKERS = "VTI VOO BND VXUS AAPL MSFT NVDA GLD VWRL IWDA BTC ETH SPY TSLA"
_FROM_BANK, _EXCEPTION, _NAMED, _SALE = 0.15, 0.04, 0.25, 0.35
"""The share of brokers that settle with the bank, and of trades that break the habit, name it, or sell."""


class _Holding(NamedTuple):
    account: str
    ticker: str
    settles: str


def _holdings(rng: random.Random, bank: str, kinds: dict[str, str]) -> Iterator[_Holding]:
    group = rng.choice(["", "", "Invest:", "US:"])
    for broker in rng.sample([*_BROKERS.split(), invent(rng), invent(rng)], rng.randint(1, 3)):
        settles = f"Assets:{group}{broker}:{rng.choice(_PURSES.split())}"
        settles = bank if rng.random() < _FROM_BANK else settles
        kinds[settles] = "cash"
        for ticker in rng.sample(_TICKERS.split(), rng.randint(1, 4)):
            kinds[account := f"Assets:{group}{broker}:{ticker}"] = "investment"
            yield _Holding(account, ticker, settles)


def investor_setting(seed: int) -> Setting:
    """Return books with up to a year of trades, and notes for the next ones."""
    rng = random.Random(seed)
    bank = f"Assets:{rng.choice(_BANKS)}"
    kinds = {bank: "cash", "Liabilities:Visa": "card", "Income:Gains": "gain", "Expenses:Fees": "fee"}
    kinds |= {"Assets:Savings": "cash", "Expenses:Groceries": "expense"}
    holdings = list(_holdings(rng, bank, kinds))
    chart = Chart(f"investor {seed}", "USD", {name: account_named(name) for name in kinds}, kinds)

    def trade() -> tuple[_Holding, Posting]:
        holding, value = rng.choice(holdings), Decimal(rng.randrange(5000, 500000)) / 100
        purse = bank if rng.random() < _EXCEPTION else holding.settles
        return holding, Posting(purse, value if rng.random() < _SALE else -value, "USD")

    entries, lessons = [], []
    for ago in sorted(rng.sample(range(1, 360), rng.choice([0, 2, 5, 12, 30])), reverse=True):
        (holding, money), units = trade(), Decimal(rng.randint(1, 40))
        cost = Cost(abs(money.number) / units, currency="USD")
        held = Posting(holding.account, units.copy_sign(-money.number), holding.ticker, cost)
        verb = "Sell" if money.number > 0 else "Buy"
        narration = verb if seed % 3 == 0 else f"{verb} {units} {holding.ticker}"
        entries.append(Entry(TODAY - datetime.timedelta(ago), "", narration, (held, money)))
    for _ in range(_NOTES):
        holding, money = trade()
        is_named = rng.random() < (_NAMED if money.account == holding.settles else 1 - _NAMED)
        held = Posting(holding.account, -money.number, "USD")
        text = at_value(held, " ".join(words(money.account)[-2:]).removeprefix("assets ") * is_named)
        lessons.append(Lesson(Example(text, (held, money)), chart, simulated=True, needs_history=True))
    return Setting(Books(chart.accounts, entries, "USD", {"USD": 2}), lessons)
