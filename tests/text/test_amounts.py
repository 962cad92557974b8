from datetime import date
from decimal import Decimal

import pytest

from beanproof.records import Books
from beanproof.text.facts import read_facts
from beanproof.text.figure import Unit

TODAY = date(2026, 3, 17)


def figures(text, currency="USD", **places):
    return read_facts(text, TODAY, Books({}, currency=currency, places={currency: 2, **places})).figures


def shown(text, currency="USD", **places):
    """Each figure as `value[?alternative] [currency or unit]`."""
    return "; ".join(
        f"{figure.value.normalize():f}"
        + (f"?{figure.alternative.normalize():f}" if figure.alternative else "")
        + ("" if figure.unit is Unit.NUMBER else f" {figure.currency or figure.unit}")
        for figure in figures(text, currency, **places)
    )


def cases(table):
    return [tuple(cell.strip() for cell in line.split("=>")) for line in table.strip().splitlines()]


DIGITS = """
$1.2k => 1200 USD
1.5m => 1500000
EUR 2.3 million => 2300000 EUR
12,50 € => 12.5 EUR
12€50 => 12.5 EUR
1.234,56 => 1234.56
1 234,56 => 1234.56
100 000 => 100000
1\u2009500 and 2\u00a0500 and 3\u202f500 => 1500; 2500; 3500
1'200.50 => 1200.5
1,00,000 => 100000
1,00 => 1
Rs. 5,000 => 5000 INR
Rs.99 => 99 INR
2 lakh => 200000
gum .99 => 0.99
$.99 => 0.99 USD
45p => 0.45 GBP
50 cents => 0.5 USD
20.- => 20 money
3x4.50 => 3; 4.5
400 × 2 = 800 => 400; 2; 800
10 @ 25 => 10; 25
2 $5 coffees => 2; 5 USD
a $5 coffee => 5 USD
$20 CAD => 20 CAD
237.50 RON for 50 EUR => 237.5 RON; 50 EUR
EUR 50 USD 55 => 50 EUR; 55 USD
4.50,3.20 => 4.5; 3.2
coffee4.50 => 4.5
table for 2 120 => 2120?120
paid 2019 => 2019
$2019 => 2019 USD
invoice 500 to Acme => 500
dinner check 84 => 84
2 casks, invoice 178 => 2; 178
9 400 less 2 450 => 9400; 2450
flight 142 and hotel 208.50 => 142; 208.5
gross 100, net 90 => 100; 90
12.50 day pass => 12.5
12 may be wrong => 12
paid 30 March rent => 30
rent 3 March 2000 => 2000
"""
WORDS = """
forty dollars => 40 USD
a hundred and twenty quid => 120 GBP
two grand => 2000
twelve hundred => 1200
one thousand two hundred and thirty-four dollars and five cents => 1234.05 USD
half a million => 500000
two and a half thousand => 2500
one point five million => 1500000
twelve fifty for lunch => 12.5
twelve fifty for rent => 12.5?1250
nineteen ninety-nine => 19.99
four pounds fifty => 4.5 GBP
a fiver => 5 USD
a dozen => 12
Grand Hotel 80 => 80
the one for 20, no one came => 20
"""
SHARES_AND_TIMES = """
6% => 0.06 percent
six percent => 0.06 percent
4 1/2% => 0.045 percent
half of 30 => 0.5 fraction; 30
three quarters of it => 0.75 fraction
3/4 of 80 => 0.75 fraction; 80
a third coffee 3.20 => 3.2
2/10, n/30 => 0.02 percent; 10 days; 30 days
net 30 => 30 days
90-day => 90 days
six-month => 6 months
5 years => 5 years
half a year => 6 months
a quarter's rent => 3 months
$50 a month => 50 USD
due in 30 days => 30 days
"""
OTHER_LANGUAGES = """
fünfundzwanzig Euro => 25 EUR
zweihundertfünfzig Euro => 250 EUR
12 Euro 50 => 12.5 EUR
12 am Kiosk => 12
1,5 Mio. € => 1500000 EUR
1 500 руб => 1500 RUB
2 тыс => 2000
две тысячи пятьсот рублей => 2500 RUB
такси 300р => 300 RUB
35块5 => 35.5 CNY
三十五元 => 35 CNY
三块五毛 => 3.5 CNY
一百零五元 => 105 CNY
两万三 => 23000
1.2万 => 12000
午饭３５．５元 => 35.5 CNY
１，２００元 => 1200 CNY
一起吃三明治20元 => 20 CNY
百分之五 => 0.05 percent
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [case for table in (DIGITS, WORDS, SHARES_AND_TIMES, OTHER_LANGUAGES) for case in cases(table)],
)
def test_amounts_as_people_type_them(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "name",
    [
        *(
            "invoice #1042",
            "no. 17",
            "check 2231",
            "card ending 4417",
            "card x4417",
            "Job A12",
            "INV-2026-17",
        ),
        *(
            "7-Eleven",
            "401k",
            "401(k)",
            "Q3",
            "555-0142",
            "(415) 555-0142",
            "+49 30 901820",
            "at 14:30",
            "5pm",
        ),
        *("in 2019", "2nd floor", "GOBA GOBA #221 NYC", "on 2026-03-11", "March 11th, 2025", "3 days ago"),
    ],
)
def test_names_times_and_dates_are_no_figures(name):
    assert shown(f"{name} for 31.80") == shown(f"31.80 for {name}") == "31.8"


@pytest.mark.parametrize(
    ("text", "currency", "expected"),
    [
        ("paid 1,080 for rent", "EUR", "1080"),
        ("0,125", "USD", "0.125"),
        ("1.080 für die Miete", "EUR", "1080"),
        ("rent 1.080 and a fee of 2,50", "USD", "1080; 2.5"),
        ("1.080 and a fee of 2.50", "EUR", "1.08; 2.5"),
        ("rent 1.080", "EUR", "1080?1.08"),
        ("rent 1.080", "USD", "1.08?1080"),
        ("$3.459 a gallon", "USD", "3.459 USD"),
        ("1.080 yen", "USD", "1080 JPY"),
        ("1.080 BTC", "USD", "1.08 BTC"),
        ("аренда 1,080", "RUB", "1080?1.08"),
    ],
)
def test_three_digits_after_a_separator_are_settled_or_left_open(text, currency, expected):
    assert shown(text, currency) == expected


@pytest.mark.parametrize(
    ("text", "currency"), [("$5", "CAD"), ("5 dollars", "AUD"), ("5 kr", "NOK"), ("¥5", "CNY"), ("¥5", "JPY")]
)
def test_a_shared_sign_means_the_ledgers_own_currency(text, currency):
    assert shown(text, currency) == f"5 {currency}"


def test_a_letter_is_a_currency_sign_only_at_home():
    assert shown("R2 900 and R310", "ZAR") == "2900 ZAR; 310 ZAR"
    assert shown("part R310 for 12") == "12"


def test_a_commodity_of_the_ledger_counts_as_a_currency():
    assert shown("10 HOOL at 100 USD", HOOL=0) == "10 HOOL; 100 USD"
    assert shown("10 HOOL") == "10"
    assert shown("20 for lunch", FOR=0) == "20"


def test_spans_take_in_the_currency_but_not_a_unit_of_time():
    text = "İ paid ＄1.2k, forty dollars and 6% on a 90-day note"
    assert [text[figure.start : figure.end] for figure in figures(text)] == [
        "＄1.2k",
        "forty dollars",
        "6%",
        "90",
    ]


def test_a_sign_is_kept_apart_from_the_value():
    found = figures("-154185.12 then +$5 then $-3 then 10-20")
    assert [figure.sign for figure in found] == [-1, 1, -1, 0, 0]
    assert found[0].value == Decimal("154185.12")
