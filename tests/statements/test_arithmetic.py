"""The bank's balances and totals choose the reading, or stop the import."""

import datetime
from decimal import Decimal
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof import Balance, StatementError, UnsettledError
from tests.statements.samples import CARD, HEAD, MARCH, rows

BALANCED = "Date,Description,Amount,Balance\n"
BODY = "2026-03-02,A,-1080.00\n2026-03-17,B,-4.50\n2026-03-18,C,20.00\n"


@pytest.mark.parametrize(
    "text",
    [
        # The balance before each row
        BALANCED + "2026-03-02,A,-1080.00,2000.00\n2026-03-17,B,-4.50,920.00\n2026-03-18,C,20.00,915.50",
        # Unnamed columns, with money in before money out
        "03/02/2026,A,,1080.00,920.00\n03/17/2026,B,,4.50,915.50\n03/18/2026,C,20.00,,935.50",
        # Cents beside whole balances
        BALANCED + "2026-03-02,A,-108000,920.00\n2026-03-17,B,-450,915.50\n2026-03-18,C,2000,935.50",
        # A fee that the amount lacks
        "Date,Payee,Amount,Fee,Balance\n2026-03-02,A,-1080.00,0.00,920.00\n2026-03-17,B,-4.00,0.50,915.50\n"
        "2026-03-18,C,20.00,0.00,935.50",
        # No signs
        BALANCED + "2026-03-01,Opening balance,,2000.00\n2026-03-02,A,1080.00,920.00\n"
        "2026-03-17,B,4.50,915.50\n2026-03-18,C,20.00,935.50",
        # Only the ends
        "Opening balance:,2000.00\nClosing balance:,935.50\n" + HEAD + BODY,
    ],
)
def test_the_balances_choose_the_reading(read, text):
    statement = read(text)
    assert rows(statement) == MARCH and not any(item.doubts for item in statement.items)
    assert any("the rows add up" in remark for remark in statement.remarks)
    assert statement.opening == Balance(datetime.date(2026, 3, 1), Decimal(2000), "EUR")
    assert statement.closing == Balance(datetime.date(2026, 3, 18), Decimal("935.50"), "EUR")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(-9999, 9999).filter(bool), min_size=5, max_size=9, unique_by=abs), st.data())
def test_any_missing_row_stops_the_import_at_its_line(read, cents, data):
    amounts = [Decimal(each).scaleb(-2) for each in cents]
    lines = [
        f"2026-03-{day},Shop,{amount},{500 + total}\n"
        for day, (amount, total) in enumerate(zip(amounts, accumulate(amounts), strict=True), 10)
    ]
    way, gap = data.draw(st.sampled_from([1, -1])), data.draw(st.integers(1, len(lines) - 2))
    assert [item.row.amount for item in read(BALANCED + "".join(lines[::way])).items] == amounts[::way]
    del lines[gap]
    after = lines[::way].index(lines[gap]) + 2
    with pytest.raises(StatementError, match=f"balance on line {after} .* difference of {abs(amounts[gap])}"):
        read(text := BALANCED + "".join(lines[::way]))
    assert len(read(text, ignore_balances=True, charges="negative").items) == len(lines)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Opening balance:,2000.00\nClosing balance:,900.00\n" + HEAD + BODY, "line 2 .* of 35.50"),
        (HEAD + BODY + ",Total,-1000.00\n", "total of 1,000.00 on line 5"),
        ("Total debits,,1000.00\n" + HEAD + BODY, "total of 1,000.00 on line 1"),
    ],
)
def test_ends_and_totals_that_the_rows_miss(read, text, cause):
    with pytest.raises(StatementError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("balances", "doubts"), [((7, 500, 31), ["unproven"] * 3), ((935, 935, 935), [])], ids=["odd", "constant"]
)
def test_a_column_that_is_no_running_balance_proves_nothing(read, balances, doubts):
    lines = (f"{line},{balance}.00\n" for line, balance in zip(BODY.split(), balances, strict=True))
    statement = read(BALANCED + "".join(lines))
    assert (rows(statement), statement.closing) == (MARCH, None)
    assert [doubt.code for item in statement.items for doubt in item.doubts] == doubts


def test_balances_that_run_against_the_dates_turn_no_sign(read):
    text = "2026-03-02,A,-1080.00,935.50\n2026-03-17,B,-4.50,2015.50\n2026-03-18,C,20.00,2020.00"
    assert rows(read(BALANCED + text)) == MARCH


def test_balances_that_contradict_the_headings_are_a_question(read):
    text = "Date,Payee,Debit,Credit,Balance\n2026-03-02,A,1080.00,,1080.00\n2026-03-17,B,4.50,,1084.50\n"
    with pytest.raises(UnsettledError, match="--charges"):
        read(text)
    assert rows(read(text, CARD)) == MARCH[:2]


@pytest.mark.parametrize(
    "text",
    [
        "Date,Payee,Amount,Currency,Amount (EUR)\n2026-03-02,A,-1200.00,USD,-1080.00\n"
        "2026-03-17,B,-4.50,EUR,-4.50\n2026-03-18,C,20.00,EUR,20.00",
        "Date,Payee,Amount (EUR),Amount (Foreign Currency),Type Foreign Currency\n"
        "2026-03-02,A,-1080.00,-1200.00,USD\n2026-03-17,B,-4.50,,\n2026-03-18,C,20.00,,",
        "Created,Gross,Fee,Net,Type\n2026-03-02,-1080.00,0,-1080.00,payout\n2026-03-17,-4.50,0,-4.50,refund\n"
        "2026-03-18,21.00,1.00,20.00,charge",
        "Date,Payee,Amount in cents\n2026-03-02,A,-108000\n2026-03-17,B,-450\n2026-03-18,C,2000",
        '"Date","Payee","Amount"\n"2026-03-02","The "Inn" Ltd","-1080.00"\t\n"2026-03-17" ,"B","-4.50"\n'
        '"2026-03-18","C","--20.00"',
        "Report date,Trade date,Amount\n2026-04-01,02.03.26,-1080.00\n2026-04-01,17.03.26,-4.50\n"
        "2026-04-01,18.03.26,20.00",
        "Statement date,Amount due\n2026-03-31,120.00\n" + HEAD + BODY + "2026-03-31,Total,-1064.50",
    ],
    ids=["own currency", "foreign currency", "seller", "cents", "loose quotes", "two dates", "overview"],
)
def test_the_rows_among_other_figures(read, text):
    assert rows(read(text)) == MARCH


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("02,Inn,-8.00,Cancelled,\n03,Inn,8.00,Refunded,\n04,Pub,-3.00,Cancelled,", [-8, 8, "cancelled"]),
        (
            "02,Inn,-8.00,Completed,-8.00\n02,Top-up,8.00,Pending,0.00\n04,Pub,-3.00,Pending,",
            [-8, 8, "pending"],
        ),
        ("02,Inn,-8.00,Posted,\n03,Pub,-3.00,Not posted,", [-8, "pending"]),
        ("02,Inn,-8.00,,2.00\n03,Notice,,,2.00\n04,Pub,-1.00,,1.00", [-8, "cancelled", -1]),
    ],
)
def test_a_row_counts_if_money_moved_whatever_its_status(read, text, expected):
    lines = (f"2026-03-{line}\n" for line in text.split("\n"))
    items = read("Date,Payee,Amount,Status,Balance\n" + "".join(lines)).items
    assert [getattr(item.row, "amount", None) or item.row.code for item in items] == expected


@pytest.mark.parametrize(
    "line", ["2026-03-19;D;-7.00", "2026-03-19,D,", "2026-03-19,D", "2026-13-45,D,-7.00"]
)
def test_a_line_like_a_transaction_is_never_skipped(read, line):
    assert [item.line for item in read(HEAD + BODY + line).unread] == [5]


def test_a_table_gives_ids_and_both_days(read):
    (item,) = read("Id,Post Date,Transaction Date,Payee,Amount\nT77,2026-03-04,2026-03-02,A,-1.00").items
    assert (item.id, item.made.day, item.posted.day, item.row.date.day) == ("T77", 2, 4, 2)


def test_a_closing_balance_has_the_day_that_the_statement_gives_it(read):
    statement = read("Opening balance:,2000.00\nClosing balance as of 2026-03-31,935.50\n" + HEAD + BODY)
    assert statement.closing == Balance(datetime.date(2026, 3, 31), Decimal("935.50"), "EUR")
