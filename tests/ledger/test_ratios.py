"""Liquidity classes and ratios."""

import datetime
from decimal import Decimal

import pytest

from beanproof.ledger.ledger import Ledger
from beanproof.ledger.liquidity import classify
from beanproof.ledger.ratios import Position, Quick, Ratio
from beanproof.records import Account, Cost, Posting, Root

SHOP = """\
option "operating_currency" "USD"
2026-01-01 open Assets:Bank
2026-01-01 open Assets:Bank:Savings
2026-01-01 open Assets:Brokerage
2026-01-01 open Assets:Inventory
2026-01-01 open Assets:Vault
  liquidity: "Non-current"
2026-01-01 open Assets:Vault:Cash
2026-01-01 open Liabilities:Payable
2026-01-01 open Equity:Opening

2026-01-01 * "Opening"
  Assets:Bank          100 USD
  Assets:Bank           70 EUR
  Assets:Bank:Savings  200 USD
  Assets:Brokerage       4 HOOL {25 USD}
  Assets:Vault:Cash    999 USD
  Equity:Opening

2026-02-01 * "Goods"
  Assets:Inventory     500 USD
  Liabilities:Payable
"""


def position(month=2):
    return Position.of(Ledger.from_text(SHOP), datetime.date(2026, month, 1))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Assets:US:BofA:Checking", "cash"),
        ("Assets:Barclays:Current", "cash"),
        ("Assets:AccountsReceivable", "receivable"),
        ("Assets:AllowanceForDoubtfulAccounts", "receivable"),
        ("Assets:RawMaterials", "inventory"),
        ("Assets:MarketableSecurities", "securities"),
        ("Assets:PrepaidRent", "current"),
        ("Assets:Retirement:401k:Cash", "noncurrent"),
        ("Assets:NonCurrent:Securities", "noncurrent"),
        ("Assets:Current:NonCurrentAssetsHeldForSale", "current"),
        ("Liabilities:CreditCards:Visa", "current"),
        ("Liabilities:Mortgage", "noncurrent"),
        ("Liabilities:Loans:CurrentPortionOfLongTermDebt", "current"),
    ],
)
def test_a_name_tells_the_class(name, expected):
    assert classify(Account(name, Root(name.partition(":")[0].lower())), {}) == (expected, "name")


def test_each_account_counts_once_with_lots_at_cost_and_metadata_inherited():
    values = [position().ratio(ratio).value for ratio in Ratio]
    assert values == [Decimal("1.8"), Decimal("0.8"), Decimal("0.6")]
    assert position().ratio(Ratio.QUICK, Quick.LIQUID_ASSETS).numerator == 400


def test_another_currency_is_left_out_and_listed():
    assert [(line.amount, line.currency) for line in position().left_out] == [(70, "EUR")]
    spent = [Posting("Assets:Bank", Decimal(-5), "EUR"), Posting("Equity:Opening", Decimal(5), "EUR")]
    assert position().shift(spent, Ratio.CASH).direction is None


def test_with_nothing_owed_there_is_no_ratio():
    assert position(month=1).ratio(Ratio.CURRENT).value is None


@pytest.mark.parametrize("amount", ["100", "1E-12"])
def test_a_repayment_moves_a_ratio_away_from_one(amount):
    repayment = [
        Posting("Liabilities:Payable", Decimal(amount), "USD"),
        Posting("Assets:Bank", -Decimal(amount), "USD"),
    ]
    assert [position().shift(repayment, ratio).direction for ratio in Ratio] == ["up", "down", "down"]


@pytest.mark.parametrize("cost", [Cost(Decimal(25), None, "USD"), Cost(None, Decimal(50), "USD")])
def test_a_lot_is_bought_at_its_cost(cost):
    purchase = [
        Posting("Assets:Brokerage", Decimal(2), "HOOL", cost),
        Posting("Assets:Bank", Decimal(-50), "USD"),
    ]
    assert [position().shift(purchase, ratio).direction for ratio in Ratio] == [
        "unchanged",
        "unchanged",
        "down",
    ]
