import pytest

BROKER = """
option "operating_currency" "USD"
2026-01-01 open Assets:Checking USD
2026-01-01 open Assets:Broker:Cash USD
2026-01-01 open Assets:Broker:VTI VTI
2026-01-01 open Assets:Broker:AAPL AAPL "FIFO"
2026-01-01 open Assets:Broker:NVDA NVDA "LIFO"
2026-01-01 open Assets:Crypto:BTC BTC
2026-01-01 open Income:CapitalGains
2026-01-01 open Expenses:Commissions
2026-01-01 open Expenses:Books

2026-01-12 * "Buy"
  Assets:Broker:VTI   10 VTI {200.00 USD}
  Assets:Broker:AAPL  10 AAPL {100.00 USD}
  Assets:Broker:NVDA  10 NVDA {100.00 USD}
  Assets:Broker:Cash
2026-03-10 * "Buy"
  Assets:Broker:VTI    5 VTI {240.00 USD, "spring"}
  Assets:Broker:AAPL  10 AAPL {120.00 USD}
  Assets:Broker:NVDA  10 NVDA {120.00 USD}
  Assets:Broker:Cash
"""
JANUARY, MARCH = "{200.00 USD, 2026-01-12}", '{240.00 USD, 2026-03-10, "spring"}'


@pytest.fixture(scope="module")
def books(books_of):
    return books_of(BROKER)


def test_a_purchase_keeps_its_cost_and_books_the_commission(books):
    note = "bought 10 VTI at 250, 4.95 commission"
    assert books.ask(note).decision == "accept"
    assert books.postings(note) == {
        "Assets:Broker:VTI 10 VTI {250.00 USD}",
        "Expenses:Commissions 4.95 USD",
        "Assets:Broker:Cash -2504.95 USD",
    }


@pytest.mark.parametrize(
    ("note", "posting"),
    [
        ("bought 3 shares of VTI for 751", "Assets:Broker:VTI 3 VTI {{751.00 USD}}"),
        ("bought 2 VTI for 250 each", "Assets:Broker:Cash -500.00 USD"),
        ("bought 2 VTI for 505 including a 5 fee", "Assets:Broker:VTI 2 VTI {250.00 USD}"),
        ("bought 2 VTI for 500 plus a 5 fee", "Assets:Broker:Cash -505.00 USD"),
        ("bought $500 of VTI at 250", "Assets:Broker:VTI 2 VTI {250.00 USD}"),
        ("bought 0.015 bitcoin for $900 from checking", "Assets:Crypto:BTC 0.015 BTC {60000.00 USD}"),
        ("bought 0.01 BTC at 61,234.55 from checking", "Assets:Checking -612.35 USD"),
        ("sold 4 VTI at 260 from the March lot", f"Assets:Broker:VTI -4 VTI {MARCH} @ 260.00 USD"),
        ("sold 4 VTI from the spring lot at 260", "Income:CapitalGains -80.00 USD"),
        ("sold 4 VTI bought at 200 for 1040", f"Assets:Broker:VTI -4 VTI {JANUARY} @ 260.00 USD"),
        ("sold 4 VTI from the 2026-01-12 lot at 260", "Income:CapitalGains -240.00 USD"),
        ("sold all my VTI at 260", "Income:CapitalGains -700.00 USD"),
        ("sold 15 AAPL at 110, 1 commission", "Income:CapitalGains -50.00 USD"),
        ("snagged 2 vti @ 250", "Assets:Broker:VTI 2 VTI {250.00 USD}"),
        ("unloaded 15 aapl at 110 ea", "Assets:Broker:Cash 1650.00 USD"),
        ("купил 2 акции VTI по 250", "Assets:Broker:VTI 2 VTI {250.00 USD}"),
        ("2 VTI zu 250 gekauft", "Assets:Broker:VTI 2 VTI {250.00 USD}"),
        ("sold 15 NVDA at 110", "Income:CapitalGains 50.00 USD"),
    ],
)
def test_a_clear_trade_is_accepted(books, note, posting):
    assert posting in books.postings(note)
    assert books.ask(note).decision == "accept"


def test_a_sale_in_beancounts_own_syntax_is_a_sale(books):
    assert f"Assets:Broker:VTI -4 VTI {JANUARY} @ 260.00 USD" in books.postings("-4 VTI {200 USD} @ 260 USD")


@pytest.mark.parametrize(
    "note", ["limit order to buy 2 VTI at 240", "nearly sold 15 AAPL at 110", "почти купил 2 VTI по 250"]
)
def test_a_trade_that_did_not_happen_is_not_accepted(books, note):
    assert books.ask(note).decision != "accept"


def test_the_date_of_a_lot_is_not_the_date_of_the_sale(books):
    assert books.ask("sold 4 VTI from the 2026-01-12 lot at 260").entry.startswith("2026-05-20")


def test_strict_booking_offers_each_lot(books):
    verdict = books.ask("sold 4 VTI at 260")
    assert (verdict.decision, books.codes("sold 4 VTI at 260")) == ("review", {"unclear-lot"})
    assert JANUARY in verdict.entry
    assert MARCH in verdict.alternatives[0].text


@pytest.mark.parametrize(
    "note", ["sold 16 VTI at 260", "sold 6 VTI at 260 from the March lot", "sold 1 BTC at 9"]
)
def test_more_than_is_held_is_refused(books, note):
    assert (books.ask(note).decision, books.codes(note)) == ("reject", {"not-held"})


@pytest.mark.parametrize(
    ("note", "code"),
    [
        ("bought 5 MSFT at 400", "new-commodity"),
        ("10 VTI at 250", "unclear-trade"),
        ("bought 5 VTI", "unclear-trade"),
        ("bought 0 VTI for 0", "unclear-trade"),
        ("sold 4 VTI bought at 200", "unclear-trade"),
        ("sold 4 VTI at 260 from the April lot", "unclear-trade"),
        ("my sister bought 5 VTI at 250", "unclear-trade"),
        ("got 750 for my 3 VTI", "unclear-trade"),
        ("bought 6 apple shares at 120", "unclear-trade"),
        ("bought 10 VTI at 2500", "unclear-amount"),
        ("bought 2 VTI for 505, fee 5", "unclear-amount"),
        ("bought 2 VTI at 250 for 600", "unclear-amount"),
    ],
)
def test_a_doubtful_trade_is_a_question(books, note, code):
    assert books.ask(note).decision == "review"
    assert code in books.codes(note)


@pytest.mark.parametrize("note", ["bought a book about VTI for 20", "bought 2 USB cables at 5"])
def test_goods_are_not_held_at_cost(books, note):
    assert "unclear-trade" not in books.codes(note)
    assert "{" not in (books.ask(note).entry or "")


def test_a_sale_sees_the_purchase_that_was_just_written(books_of):
    books = books_of(BROKER)
    assert books.keeper.add(books.note("bought 0.5 BTC at 60000 from checking yesterday")).written
    assert books.keeper.add(books.note("sold 0.2 BTC for 13000 to checking")).written
    assert "Income:CapitalGains  -1000.00 USD" in books.path.read_text("utf-8")


def test_the_guard_passes_the_right_trade_only(books):
    note = books.note("bought 10 VTI at 250")
    entry = '2026-05-20 * "Buy"\n  Assets:Broker:VTI {} VTI {{{} USD}}\n  Assets:Broker:Cash\n'
    assert books.keeper.check(entry.format(10, 250), note).decision == "accept"
    assert books.keeper.check(entry.format(10, 205), note).decision != "accept"
    assert books.keeper.check(entry.format(250, 10), note).decision != "accept"


TWO_BROKERS = """
option "operating_currency" "USD"
2026-01-01 open Assets:Checking USD
2026-01-01 open Assets:Northgate:Sweep USD
2026-01-01 open Assets:Northgate:VTI VTI
2026-01-01 open Assets:Pension:Sweep USD
2026-01-01 open Assets:Pension:BND BND
2026-01-01 open Income:CapitalGains
"""


def bought(day, holding, payer):
    return f'2026-{day} * "Buy"\n  Assets:{holding}  1 {holding[-3:]} {{70.00 USD}}\n  Assets:{payer}\n'


def test_the_habit_of_a_holding_picks_the_money(books_of):
    days = "01-05", "02-05", "03-05", "04-05"
    steady = [bought(day, "Pension:BND", "Pension:Sweep") for day in days]
    mixed = [
        bought(day, "Northgate:VTI", payer)
        for day, payer in zip(days, ["Checking", "Northgate:Sweep"] * 2, strict=True)
    ]
    books = books_of(TWO_BROKERS + "".join(steady + mixed))
    assert "Assets:Pension:Sweep -144.00 USD" in books.postings("bought 2 BND at 72")
    assert books.ask("bought 2 BND at 72").decision == "accept"
    verdict = books.ask("bought 2 VTI at 72")
    assert verdict.decision == "review"
    offered = verdict.entry + verdict.alternatives[0].text
    assert "Assets:Checking" in offered
    assert "Assets:Northgate:Sweep" in offered


def test_one_account_may_keep_the_units_and_the_money(books_of):
    chart = TWO_BROKERS + "2026-01-01 open Assets:Brokerage\n"
    books = books_of(
        chart + '2026-01-05 * "Buy"\n  Assets:Brokerage  9 GLD {70.00 USD}\n  Assets:Brokerage  -630.00 USD\n'
    )
    assert "Assets:Brokerage 144.00 USD" in books.postings("sold 2 GLD at 72")
