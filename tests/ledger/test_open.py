"""Opening people's ledgers as they are."""

import codecs
import datetime
import os
from decimal import Decimal

import pytest

from beanproof.errors import BeanproofError
from beanproof.findings import Severity
from beanproof.ledger.ledger import Ledger, Lot
from beanproof.records import Account, Root

TEXT = '2026-01-01 open Assets:Cash\n2026-01-01 open Expenses:Food\n2026-01-02 note Assets:Cash "Café"\n'
DAY = datetime.date(2026, 3, 1)


def test_books_hold_what_people_wrote(ledger_of):
    ledger = ledger_of("""\
        2026-01-01 open Assets:Wallet USD,JPY
          aliases: "purse, pocket money,"
          default: TRUE
          liquidity: "cash"
        2026-12-31 close Assets:Wallet
        2026-01-02 pad Assets:Wallet Equity:Opening
        2026-01-03 balance Assets:Wallet 20 USD
        2026-02-02 * "Inn" "Dinner" #trip ^r1
          Expenses:Food  5 EUR
          Expenses:Food  2.50 EUR
          Assets:Cash
        """)
    books = ledger.books
    assert books.accounts["Assets:Wallet"] == Account(
        "Assets:Wallet",
        Root.ASSETS,
        datetime.date(2026, 1, 1),
        datetime.date(2026, 12, 31),
        ("USD", "JPY"),
        ("purse", "pocket money"),
        default=True,
        liquidity="cash",
    )
    (entry,) = books.entries
    assert (entry.words, entry.tags, entry.links, entry.line) == ("Inn Dinner", ("trip",), ("r1",), 16)
    assert entry.postings[2].number == Decimal("-7.50")
    assert (books.currency, books.places) == ("EUR", {"EUR": 2, "USD": 2, "JPY": 0})
    assert ledger.balance("Assets:Wallet", DAY) == {"USD": 20}
    assert ledger.knows_balance("Assets:Wallet")
    assert not ledger.knows_balance("Assets:Cash")


def test_balances_and_lots(ledger_of):
    ledger = ledger_of("""\
        2026-01-01 * "Start"
          Assets:Bank:Checking  500 USD
          Equity:Opening
        2026-02-01 * "Buy"
          Assets:Broker  10 HOOL {{100 USD}}
          Assets:Bank:Checking
        2026-03-01 * "Sell"
          Assets:Broker  -4 HOOL {}
          Assets:Bank:Checking
        """)
    assert ledger.knows_balance("Assets:Bank:Checking")
    assert ledger.balance("Assets:Bank", DAY) == {"USD": 440}
    assert ledger.balance("Assets:Bank:Checking", datetime.date(2026, 2, 28)) == {"USD": 400}
    assert ledger.lots("Assets:Broker", DAY) == (Lot(6, "HOOL", 10, "USD", datetime.date(2026, 2, 1)),)


def test_old_errors_are_notices_with_their_place(ledger_of):
    ledger = ledger_of(
        'include "old.bean"\ninclude "gone.bean"\n', old='\n2026-02-01 * "x"\n  Assets:Cash 1 USD'
    )
    assert [(problem.severity, problem.message) for problem in ledger.problems] == [
        (Severity.NOTICE, 'main.bean:10: The include "gone.bean" matches no file.'),
        (Severity.NOTICE, "old.bean:2: Transaction does not balance: (1 USD)."),
    ]


def test_a_new_file_under_a_glob_or_an_edit_in_the_same_instant_is_seen(ledger_of, lunch, tmp_path):
    ledger = ledger_of('include "y*.bean"\n', y1=lunch())
    assert not ledger.is_stale()
    (tmp_path / "y2.bean").write_text(lunch(), encoding="utf-8")
    assert ledger.is_stale()
    ledger.refresh()
    status = (tmp_path / "y2.bean").stat()
    (tmp_path / "y2.bean").write_text(lunch(amount="92.50 USD"), encoding="utf-8")
    os.utime(tmp_path / "y2.bean", ns=(status.st_atime_ns, status.st_mtime_ns))
    ledger.refresh()
    assert ledger.balance("Expenses:Food", datetime.date.max) == {"USD": 105}


def test_beancounts_cache_is_neither_read_nor_removed(ledger_of, lunch, tmp_path):
    cache = tmp_path / ".main.bean.picklecache"
    cache.write_bytes(b"no pickle")
    ledger_of().write(lunch())
    assert cache.read_bytes() == b"no pickle"


def test_a_plugin_beside_the_ledger_runs_and_prints_to_standard_error(ledger_of, tmp_path, capsys):
    plugin = "__plugins__ = ['run']\ndef run(entries, options):\n    print('hello')\n    return entries, []\n"
    (tmp_path / "chatty_plugin.py").write_text(plugin, encoding="utf-8")
    assert ledger_of('option "insert_pythonpath" "TRUE"\nplugin "chatty_plugin"\n').problems == ()
    assert capsys.readouterr() == ("", "hello\n")


def test_a_byte_order_mark_changes_nothing_and_stays(tmp_path, lunch):
    path = tmp_path / "main.bean"
    path.write_bytes(codecs.BOM_UTF8 + TEXT.encode())
    ledger = Ledger.open(path)
    assert ledger.books == Ledger.from_text(TEXT).books
    assert [problem.code for problem in ledger.problems] == ["byte-order-mark"]
    ledger.write(lunch(what="Ő"))
    assert path.read_bytes().startswith(codecs.BOM_UTF8 + f'{TEXT}\n2026-03-17 * "Ő"'.encode())


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (TEXT.encode("utf-16"), "encoded as UTF-16"),
        (TEXT.encode("utf-16-be"), "encoded as UTF-16"),
        (TEXT.encode("utf-32"), "encoded as UTF-32"),
        (TEXT.encode() + TEXT.encode("utf-16-le"), "to UTF-16 on line 4, as PowerShell"),
        (TEXT.encode("cp1252"), "line 3 has the byte 0xE9, probably from Windows-1252"),
        (TEXT.encode() + bytes(64), "damaged"),
        (TEXT.replace("\n", "\r").encode(), "carriage return"),
        (b"-----BEGIN PGP MESSAGE-----\n", "encrypted"),
        (b'2026-01-01 * "x"\n  Assets:Cash 1/0 USD\n', ":2 divides by zero"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("opened", ["bad.bean", "main.bean"])
def test_a_file_that_cannot_be_loaded_names_the_cause(tmp_path, stored, cause, opened):
    (tmp_path / "main.bean").write_bytes(b'include "bad.bean"\n')
    (tmp_path / "bad.bean").write_bytes(stored)
    with pytest.raises(BeanproofError, match=f"bad.bean.*{cause}"):
        Ledger.open(tmp_path / opened)
    assert (tmp_path / "bad.bean").read_bytes() == stored


def test_a_missing_ledger_or_a_folder(tmp_path):
    with pytest.raises(BeanproofError, match="does not exist"):
        Ledger.open(tmp_path / "none.bean")
    with pytest.raises(BeanproofError, match="is a folder"):
        Ledger.open(tmp_path)
