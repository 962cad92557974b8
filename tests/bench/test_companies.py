"""The shipped balance sheets, and a user's ledger as one more."""

import pytest

from beanproof.bench.companies import COMPANIES, load_company
from beanproof.errors import BeanproofError
from beanproof.ledger.liquidity import Liquidity
from beanproof.ledger.ratios import Position, Quick, Ratio


@pytest.mark.parametrize("name", COMPANIES)
def test_a_shipped_sheet_compiles_credits_its_source_and_is_classed_as_it_says(name):
    company = load_company(name.lower().replace(" ", "_"))
    assert (company.name, company.ledger.problems) == (name, ())
    assert "Freidank" in company.text
    for line in Position.of(company.ledger, company.date).lines:
        assert (line.liquidity is Liquidity.NONCURRENT) == (":NonCurrent:" in line.account)


@pytest.mark.parametrize("name", ["Deutsche Telekom", "SAP"])
def test_the_two_quick_ratios_can_fall_on_opposite_sides_of_one(name):
    company = load_company(name)
    position = Position.of(company.ledger, company.date)
    wide, narrow = (position.ratio(Ratio.QUICK, quick).value for quick in Quick)
    assert narrow < 1 < wide


def test_a_ledger_becomes_a_balance_sheet_without_its_history(household):
    exchange = """
2026-01-01 open Assets:Jar
  liquidity: "cash"
2026-03-10 * "Exchange"
  Assets:Jar       50 EUR @@ 60.00 USD
  Assets:Checking
"""
    household.write_text(household.read_text("utf-8") + exchange, "utf-8")
    company = load_company(household)
    assert "Aldi" not in company.text
    assert company.ledger.problems == ()
    assert Position.of(company.ledger, company.date).ratio(Ratio.CASH).numerator == 2940
    assert Position.of(company.ledger, company.date, "EUR").ratio(Ratio.CASH).numerator == 50


def test_an_unknown_company_is_told_the_known_ones():
    with pytest.raises(BeanproofError, match="Airbus"):
        load_company("Nobody Ltd")
