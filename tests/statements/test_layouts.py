"""Layouts that invite a wrong reading. All are model-written."""

import pytest

from beanproof import UnsettledError
from tests.statements.samples import CARD, HEAD, MARCH, rows


def table(head, *lines):
    """The lines under a header, each with its day of `MARCH` in the place of `@`."""
    return "\n".join([head, *(line.replace("@", row[:10]) for line, row in zip(lines, MARCH, strict=True))])


LAYOUTS = {
    "a value date beside an unknown heading": table(
        "Value Date,Entry made date,Payee,Amount",
        *("2026-03-04,@,A,-1080.00", "2026-03-19,@,B,-4.50", "2026-03-20,@,C,20.00"),
    ),
    "shares that agree with the amounts by chance": table(
        "Date,Payee,Units held,Amount,Rest",
        *("@,A,,-1080.00,2", "@,B,,-4.50,9", "@,C,,20.00,9.2"),
    ),
    "the purchase's currency beside the amount": table(
        "Date,Text,Currency Amount,Rate,Currency,Amount",
        *("@,A,-1200.00,0.9,USD,-1080.00", "@,B,-4.50,1,EUR,-4.50", "@,C,20.00,1,EUR,20.00"),
    ),
    "a debit column that also names cheques": table(
        "Fecha,Detalle,Cheque o Cargo,Abono", "@,A,1080.00,0", "@,B,4.50,0", "@,C,0,20.00"
    ),
    "an empty column with a word for debit": table(
        "Datum,Text,Entgelt Rücklastschrift,Betrag", "@,A,,-1080.00", "@,B,,-4.50", "@,C,,20.00"
    ),
    "amounts in and out": table("Date,Payee,Amount In,Amount Out", "@,A,,1080.00", "@,B,,4.50", "@,C,20.00,"),
    "a currency for a heading": table(
        "Date,Payee,EUR,Code 2", "@,A,-1080.00,1.5", "@,B,-4.50,-2", "@,C,20,3"
    ),
    "masked balances": table("Date,Payee,Amount,Balance", "@,A,-1080.00,XXX", "@,B,-4.50,XXX", "@,C,20,XXX"),
    "float noise": table(
        "Date,Payee,Amount,Balance", "@,A,-1080,0.1", "@,B,-4.5,-4.4", "@,C,20,15.600000000000001"
    ),
    "quotes after backslashes": table("Date,Payee,Amount", r'@,"\"A\", Inc",-1080', "@,B,-4.50", "@,C,20"),
    "a period above the header": "1,2026-03-01,2026-03-31,2000.00,935.50\n"
    + table("No,Date,Payee,Amount", "1,@,A,-1080.00", "2,@,B,-4.50", "3,@,C,20.00"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_gives_the_same_rows(read, name):
    assert rows(read(LAYOUTS[name])) == MARCH


@pytest.mark.parametrize(
    "day",
    [
        "Dienstag, 17. März 2026",
        "17 martie 2026",
        "R08.03.17",
        "115/03/17",
        "2026年3月17日 10时05分",
        "17.03.2026 10.05.00",
        "2026-03-17 23:00:00 America/New_York",
        "202603171005",
    ],
)
def test_a_date_in_any_notation(read, day):
    assert rows(read(f'{HEAD}"{day}",B,-4.50')) == [MARCH[1]]


@pytest.mark.parametrize(("cell", "read_as"), [("-4,50 TL", "-4.50 TRY"), ("-R4.50", "-4.50 ZAR")])
def test_a_local_mark_names_the_currency(read, cell, read_as):
    assert rows(read(f'{HEAD}2026-03-17,B,"{cell}"')) == [f"2026-03-17 {read_as}"]


def test_rows_under_a_pending_title_are_pending(read):
    text = f"Pending transactions\n{HEAD}2026-03-19,D,-7.00\nPosted transactions\n{HEAD}2026-03-17,B,-4.50"
    assert rows(read(text)) == ["pending", MARCH[1]]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("02/03/2026;-1080,00;Card;Rent\n17/03/2026;-4,50;Card;Shop\n18/03/2026;915,50;0123", 3),
        ("2026-03-20;Jo Doe;2000,00\n02-03-2026;Rent;-1080,00\n17-03-2026;Shop;-4,50", 1),
    ],
)
def test_a_balance_with_no_label_is_not_booked(read, text, line):
    statement = read(text)
    assert [item.line for item in statement.unread] == [line]
    assert [row for row in rows(statement) if row != "bad-row"] == MARCH[:2]


def test_rows_sorted_by_payee_still_add_up(read):
    lines = "13,A,-1.00,99.00", "15,B,-3.00,94.00", "16,C,5.00,99.50", "14,D,-2.00,97.00", "12,E,0.50,94.50"
    statement = read("Date,Payee,Amount,Balance\n" + "".join(f"2026-03-{line}\n" for line in lines))
    assert "Balances: the rows add up to the running balance." in statement.remarks


def test_a_kind_of_row_that_never_changes_the_balance_moves_no_money(read):
    lines = "02,Payment,-8.00,92.00", "03,Authorisation,-5.00,92.00", "04,Payment,-5.00,87.00"
    statement = read("Date,Type,Amount,Balance\n" + "".join(f"2026-03-{line}\n" for line in lines))
    assert rows(statement) == ["2026-03-02 -8.00 EUR", "cancelled", "2026-03-04 -5.00 EUR"]


def test_a_direct_debit_pays_a_card_off(read):
    text = HEAD + "2026-03-17,B,-4.50\n2026-03-18,Lastschrift,20.00"
    assert rows(read(text, CARD)) == MARCH[1:]


def test_a_few_words_do_not_turn_all_of_a_cards_charges_into_credits(read):
    texts = "Pagamento Luce", "Pagamento Gas", "Bar", "Forno", "Edicola"
    with pytest.raises(UnsettledError, match="--charges"):
        read(HEAD + "".join(f"2026-03-17,{text},-4.50\n" for text in texts), CARD)


def test_words_count_in_a_script_without_spaces(read):
    text = "交易时间,商品说明,收/支,金额\n2026-03-17,茶,支出,4.50\n2026-03-18,基金收益发放,不计收支,20.00"
    assert rows(read(text)) == MARCH[1:]
