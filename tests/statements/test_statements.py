"""Statements as banks and spreadsheets save them. All are model-written."""

import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.statements.statement import (
    MOST_BYTES,
    MOST_ROWS,
    MOST_UNPACKED_BYTES,
    Charges,
    DateOrder,
    DecimalMark,
    StatementError,
)
from tests.statements.samples import CARD, HEAD, MARCH, rows


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HEAD + '2026-03-02,Café,"-1,080.00"\r\n2026-03-17,B,(4.5)\r\n2026-03-18,C,+20', "utf-8-sig"),
        (
            "Konto;DE02\nKontostand vom 01.03.2026;5,00\n\nBuchungstag;Begünstigter;Betrag (€);Saldo\n"
            "02.03.26;Café;-1.080;920,00\n17.03.26;B;-4,50;915,50\n18.03.26;C;20,00;935,50\n"
            ";Summe;-1.064,50;",
            "cp1252",
        ),
        ("Datum;Text;Umsatz\n2.3.2026;Café;1.080,00 S\n17.3.2026;B;4,50 S\n18.3.2026;C;20,00 H", "latin-1"),
        (
            "Date\tLibellé\tDébit\tCrédit\n02/03/2026\tCafé\t1\u202f080,00\t\n17/03/2026\tB\t4,50\t0,00\n"
            "18/03/2026\tC\t\t20,00",
            "utf-16",
        ),
        (
            "Fecha|Concepto|Cargo|Abono\n2 mar 2026|Café|-1080|\n"
            "17-Mar-26|B|-4,5|\n18 de marzo de 2026|C||20",
            "mac_roman",
        ),
        (
            '"Datum","Naam / Omschrijving","Af Bij","Bedrag (EUR)"\n"20260302","Café","Af","1080,00"\n'
            '"20260317","B","Af","4,50"\n"20260318","C","Bij","20,00"',
            "utf-8",
        ),
        (
            "Дата операции;Описание;Сумма;Валюта\n02.03.2026 23:59;Кафе;1 080,00;EUR\n"
            "17.03.2026 08:00;Б;4,50;EUR\n18.03.2026 09:00;В;+20,00;EUR",
            "cp1251",
        ),
        (
            "交易时间,交易对方,收/支,金额\n2026年3月2日,咖啡,支出,1080.00\n2026/3/17 8:01,乙,支出,4.50\n"
            "2026-03-18T23:00:00-03:00,丙,收入,20",
            "gb18030",
        ),
        ("03/02/2026,-1080.00,1041,Café\n03/17/2026,-4.50,,Shop\n03/18/2026,20.00,,Jo", "utf-8"),
        ("26-03-02,Café,920.00,-1080.00\n26-03-17,Shop,915.50,-4.50\n26-03-18,Jo,935.50,20.00", "utf-8"),
        ("Data,Causale,Importo\n2026-03-02,Café,-1.08E+03\n2026-03-17,Shop,4.50-\n2026-03-18,Jo,20", "utf-8"),
        (
            "Date,Details,Amount,Balance\n2026-03-01,Opening balance,,2000.00\n"
            "2026-03-02,Café,1080.00,920.00\n"
            "2026-03-17,B,4.50,915.50\n2026-03-18,C,-20.00,935.50",
            "utf-8",
        ),
    ],
)
def test_every_form_gives_the_same_rows(read, text, encoding):
    statement = read(text.encode(encoding))
    assert rows(statement) == MARCH
    assert statement.items[0].text in {"Café", "Кафе", "咖啡"}


@pytest.mark.parametrize(
    ("lines", "cause", "form", "first"),
    [
        ("01/02/2026,A,-5.00", "(?s)line 2.*--date-order", {"date_order": DateOrder.DMY}, "2026-02-01 -5.00"),
        (
            "13/02/2026,A,-5\n02/14/2026,B,-5",
            "line 3.*line 2",
            {"date_order": DateOrder.DMY},
            "2026-02-13 -5.00",
        ),
        (
            "2026-03-02,A,-1.080",
            "(?s)line 2.*--decimal",
            {"decimal": DecimalMark.COMMA},
            "2026-03-02 -1080.00",
        ),
        (
            "2026-03-02,A,5\n2026-03-03,Salary,9",
            "(?s)line 2.*--charges",
            {"charges": Charges.POSITIVE},
            "2026-03-02 -5.00",
        ),
    ],
)
def test_what_nothing_settles_is_asked(read, lines, cause, form, first):
    with pytest.raises(StatementError, match=cause):
        read(HEAD + lines)
    assert rows(read(HEAD + lines, **form))[0] == f"{first} EUR"


def test_unnamed_columns_of_money_are_asked_for(read):
    text = "2026-03-02,Rent,1080.00,\n2026-03-17,Shop,4.50,\n2026-03-18,Jo,,20.00"
    with pytest.raises(StatementError, match="--debit-column"):
        read(text)
    assert rows(read(text, debit="3", credit="4")) == MARCH
    with pytest.raises(StatementError, match="--amount-column 'Sum' names no"):
        read(text, amount="Sum")


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "2026-03-02,ALDI 71,1080.00\n2026-03-17,B,4.50\n2026-03-18,C,-20.00",
        HEAD + "2026-03-02,A,1080.00\n2026-03-17,B,4.50\n2026-03-18,PAYMENT THANK YOU,-20.00",
        HEAD + "2026-03-02,A,1080.00\n2026-03-17,B,4.50\n2026-03-18,C,20.00 CR",
        HEAD + "2026-03-02,A,-1080.00\n2026-03-17,B,-4.50\n2026-03-18,C,20.00",
        "Date,Amount,Balance\n2026-03-02,1080.00,1080.00\n2026-03-17,4.50,1084.50\n2026-03-18,-20.00,1064.50",
    ],
)
def test_a_card_statement_of_either_sign(read, text):
    assert rows(read(text, CARD)) == MARCH


@pytest.mark.parametrize("last", ["C,-20.00", "ALDI,-20.00"])
def test_positive_charges_need_evidence_and_a_lone_refund_is_none(read, last):
    with pytest.raises(StatementError, match="--charges"):
        read(HEAD + f"2026-03-02,A,1080.00\n2026-03-17,B,4.50\n2026-03-18,{last}", CARD)


def test_a_bad_row_is_refused_and_the_others_go_on(read):
    statement = read(
        "Date,Payee,Memo,Amount,Status\n2026-03-02,Total,Fuel,-40.00,Posted\n2026-03-03,A,,-1.00,Pending\n"
        "2026-03-04,B,,-1.00,Declined\n2026-02-30,C,,-1.00,\n2026-03-05,D,,n/a,\n2026-03-06,E,,-1,450.00,\n"
        "2026-03-07,New Balance,,-$90.00,\n"
    )
    refused = ["pending", "cancelled", "bad-row", "bad-row", "bad-row"]
    assert rows(statement) == ["2026-03-02 -40.00 EUR", *refused, "2026-03-07 -90.00 USD"]
    assert statement.items[0].text == "Total Fuel"


def test_a_stray_separator_does_not_turn_a_debit_into_a_credit(read):
    text = "Date,Payee,Check,Debit,Credit\n2026-03-02,A,,1.00,\n2026-03-03,B, Inc,,2.00,\n"
    assert rows(read(text)) == ["2026-03-02 -1.00 EUR", "bad-row"]


def test_a_workbook_has_typed_cells_and_may_have_several_sheets(read):
    lines = [
        ["Statement"],
        ["Date", "Payee", "Amount"],
        [datetime.datetime(2026, 3, 2, 9), "A", -1080],
        [46098, "B", -4.499999999999999],
        ["18.03.2026", "C", "20,00"],
        [None, "Total", "=SUM(C3:C5)"],
    ]
    assert rows(read(workbook(about=[["Hello"]], march=lines))) == MARCH
    with pytest.raises(StatementError, match="--sheet"):
        read(two := workbook(march=lines, april=lines[:3]))
    assert rows(read(two, sheet="april")) == MARCH[:1]


def ofx(closed, number="1", amount="-1080"):
    def tags(**fields):
        return "".join(f"<{tag}>{value}{f'</{tag}>' * closed}\n" for tag, value in fields.items())

    listed = ("DEBIT", "02", amount), ("DEBIT", "17", "-4,50"), ("CREDIT", "18", "+20.000")
    body = "".join(
        f"<STMTTRN>{tags(TRNTYPE=kind, DTPOSTED=f'202603{day}230000[-3:BRT]', TRNAMT=sum_)}"
        f"{tags(NAME='M&amp;S', MEMO='<![CDATA[a<b]]> <![ c')}</STMTTRN>"
        for kind, day, sum_ in listed
    )
    return f"<STMTRS>{tags(CURDEF='EUR', ACCTID=number)}<BANKTRANLIST>{body}</BANKTRANLIST></STMTRS>"


@pytest.mark.parametrize(
    ("head", "closed"), [("OFXHEADER:100\n\n", False), ('<?xml version="1.0"?><?OFX?>', True)]
)
def test_ofx_of_both_versions(read, head, closed):
    statement = read(f"{head}<OFX>{ofx(closed)}</OFX>")
    assert (rows(statement), statement.items[0].text) == (MARCH, "M&S a<b <![ c")
    with pytest.raises(StatementError, match="--sheet"):
        read(two := f"{head}<OFX>{ofx(closed, amount='-1')}{ofx(closed, '2')}</OFX>")
    assert rows(read(two, sheet="2")) == MARCH
    with pytest.raises(StatementError, match="ends before"):
        read(f"{head}<OFX>{ofx(closed)}")


def bomb():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(MOST_UNPACKED_BYTES + 1))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"%PDF-1.7", "a PDF"),
        (lambda: "<table>" + "<td" * 2000, "damaged web page"),
        (lambda: b"PK\x03\x04 torn", "damaged workbook"),
        (lambda: HEAD + '2026-03-02,"A,-1.00\n2026-03-03,B,-2.00', "line 2 has a quote"),
        (lambda: HEAD + "2026-03-02,A,-1\nAmount,Date\n-2,2026-03-03", "line 3 begins a table"),
        (lambda: b"x" * (MOST_BYTES + 1), "larger than 16 MiB"),
        (lambda: HEAD + "2026-03-02,A,-1\n" * (MOST_ROWS + 200), "more than 20,000 rows"),
        (bomb, "unpacks to more than 64 MiB"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, cause):
    with pytest.raises(StatementError, match=cause):
        read(content())


PIECES = [
    *',;\t\n\n"-',
    HEAD,
    "2026-03-02",
    "1/2/26",
    "1.080",
    "4,5",
    "CR",
    "Debit",
    "²",
    "<OFX>",
    "</OFX>",
    "<![",
    "é",
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.binary())
def test_any_file_gives_rows_or_a_cause(read, content):
    try:
        assert all(item.line > 0 for item in read(content).items)
    except StatementError as error:
        assert "was not imported: " in str(error)
