"""The formats other than CSV and xlsx."""

import datetime
import io
import zipfile
from decimal import Decimal

import pytest
import xlwt

from beanproof import Balance, StatementError
from tests.statements.samples import MARCH, rows

MT940 = """\
{1:F01BANKDEFFXXXX0000000000}{4:
:20:START
:25:12345678/1234567
:28C:1
:60F:C260301EUR2000,00
:61:2603020302DR1080,NTRFNONREF//B1
:86:105?00LASTSCHRIFT?20SVWZ+Miete?32Café Nord
:61:260317D4,5NMSCNONREF
:86:/NAME/Kiosk/REMI/Tea/
:61:260318RD20,00NMSCNONREF
:62F:C260318EUR935,50
-}
"""
CAMT = """\
<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt><Stmt>
<Bal><Tp><CdOrPrtry><Cd>OPBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">2000</Amt><CdtDbtInd>CRDT</CdtDbtInd>
<Dt><Dt>2026-03-01</Dt></Dt></Bal>
<Bal><Tp><CdOrPrtry><Cd>CLBD</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">935.50</Amt><CdtDbtInd>CRDT</CdtDbtInd>
<Dt><Dt>2026-03-18</Dt></Dt></Bal>
<Ntry><Amt Ccy="EUR">1080</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt><Dt>2026-03-02</Dt></BookgDt>
<AcctSvcrRef>B1</AcctSvcrRef><NtryDtls><TxDtls><RltdPties><Dbtr><Pty><Nm>Me</Nm></Pty></Dbtr>
<Cdtr><Pty><Nm>Café Nord</Nm></Pty></Cdtr></RltdPties><RmtInf><Ustrd>Miete</Ustrd></RmtInf></TxDtls>
</NtryDtls></Ntry>
<Ntry><Amt>4.50</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt><DtTm>2026-03-17T23:00:00Z</DtTm></BookgDt></Ntry>
<Ntry><Amt>20</Amt><CdtDbtInd>CRDT</CdtDbtInd><BookgDt><Dt>2026-03-18</Dt></BookgDt></Ntry>
</Stmt></BkToCstmrStmt></Document>
"""
QIF = """\
!Type:Bank
D3/ 2'26
T-1,080.00
PCafé Nord
MMiete
^
D3/17'26
T-4.50
SFood
$-4.50
^
D3/18'26
U20.00
^
"""
OFX = """\
OFXHEADER:100
CHARSET:1250

<OFX><STATUS><CODE>0<SEVERITY>INFO</STATUS><STMTRS><CURDEF>EUR<BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260302<DTUSER>20260228<TRNAMT>-1080<FITID>A
<NAME>Řezník &amp; s<EXTDNAME>Řezník &amp; syn</STMTTRN>
<!-- <STMTTRN><DTPOSTED>20260303<TRNAMT>-1</STMTTRN> -->
<STMTTRN><TRNTYPE>CHECK<DTPOSTED>20260317<TRNAMT>-4.50<FITID>B<CHECKNUM>0042
<CORRECTFITID>X<CORRECTACTION>REPLACE</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260318<TRNAMT>20<FITID>B<CORRECTFITID>Y<CORRECTACTION>DELETE</STMTTRN>
</BANKTRANLIST><LEDGERBAL><BALAMT>935.50<DTASOF>20260318</LEDGERBAL>
<AVAILBAL><BALAMT>1.00<DTASOF>20260319</AVAILBAL></STMTRS></OFX>
"""
CLOSING = Balance(datetime.date(2026, 3, 18), Decimal("935.50"), "EUR")
CELLS = [("2026-03-02", "Café Nord Miete", -1080), ("2026-03-17", "B", -4.5), ("2026-03-18", "C", 20)]


def xls():
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet, style = book.add_sheet("March"), xlwt.easyxf(num_format_str="DD/MM/YY")
    for at, (day, *cells) in enumerate(CELLS):
        sheet.write(at, 0, datetime.date.fromisoformat(day), style)
        for column, cell in enumerate(cells, 1):
            sheet.write(at, column, cell)
    book.save(content)
    return content.getvalue()


def ods():
    cell = '<table:table-cell office:value-type="{}" {}><text:p>{}</text:p></table:table-cell>'.format
    lines = (
        cell("date", f'office:date-value="{day}"', "")
        + cell("string", "", text)
        + cell("float", f'office:value="{amount}"', "")
        for day, text, amount in CELLS
    )
    table = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="March">'
            f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


def web_page():
    return "<html>\n<table>" + "".join("<tr><td>{}<td>{}<td>{}".format(*cells) for cells in CELLS)


@pytest.mark.parametrize("content", [MT940, CAMT, QIF, xls, ods, web_page], ids=range(6))
def test_every_format_gives_the_same_rows(read, content):
    statement = read(content() if callable(content) else content)
    assert (rows(statement), statement.items[0].text) == (MARCH, "Café Nord Miete")


@pytest.mark.parametrize(("text", "line"), [(MT940, 11), (CAMT, 5)], ids=["MT940", "CAMT"])
def test_entries_must_lead_to_the_closing_balance(read, text, line):
    statement = read(text)
    assert (statement.opening.amount, statement.closing, statement.items[0].id) == (2000, CLOSING, "B1")
    with pytest.raises(StatementError, match=f"balance on line {line} .* difference of 1,000.00"):
        read(text.replace("1080", "80"))
    with pytest.raises(StatementError, match="Download it again"):
        read(text[:-40])


def test_ofx_as_specified(read):
    statement = read(OFX.encode("cp1250"))
    assert (rows(statement), statement.closing) == (MARCH, CLOSING)
    assert [(item.text, item.id, item.corrects, item.deletes) for item in statement.items] == [
        ("Řezník & syn", "A", "", False),
        ("Check 42", "B", "X", False),
        ("", "B", "Y", True),
    ]
    assert statement.items[0].made == datetime.date(2026, 2, 28)
    assert read(OFX).items == statement.items
    assert rows(read(OFX.replace("<TRNAMT>-", "<TRNAMT>"))) == MARCH
    with pytest.raises(StatementError, match="reports an error on line 4: '2000 Down'"):
        read(OFX.replace("0<SEVERITY>INFO", "2000<SEVERITY>ERROR<MESSAGE>Down"))


def test_an_encoding_is_found_or_named(read):
    text = "Datum;Popis;Částka\n02.03.2026;Pekařství Růžička;-86,00"
    assert read(text.encode("cp1250")).items[0].text == "Pekařství Růžička"
    assert read(text.encode("cp852"), encoding="cp852").items[0].text == "Pekařství Růžička"
    with pytest.raises(StatementError, match="line 1 is not utf-8 text"):
        read(text.encode("cp1250"), encoding="utf-8")
    with pytest.raises(StatementError, match="'klingon' is no encoding"):
        read(text, encoding="klingon")
