"""Which entry a statement's row is, and what booking it then does."""

import datetime
import shutil
from decimal import Decimal

import pytest

from beanproof import BankRow, Bookkeeper, Entry, Posting, Proposal, Reading
from beanproof.ledger import snapshot
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.writing import batches
from beanproof.statements.statement import Item, Statement

VISA, BANK = "Liabilities:Visa", "Assets:Checking"
CHART = """\
option "operating_currency" "USD"
2026-01-01 open Assets:Checking
2026-01-01 open Assets:Euro
2026-01-01 open Liabilities:Visa
2026-01-01 open Equity:Opening
2026-01-01 open Expenses:Groceries
2026-01-01 open Expenses:Restaurant
2026-01-01 open Expenses:Shopping
"""


class Shopper:
    """Books each row as shopping, and is unsure of a text with a question mark."""

    name = "shopper"

    def propose(self, note, books):
        row = note.row
        legs = (
            Posting("Expenses:Shopping", -row.amount, row.currency),
            Posting(row.account, row.amount, row.currency),
        )
        entry = Entry(row.date, note.text.title(), "", legs)
        return Reading((Proposal(entry, 0.5 if "?" in note.text else 1.0),))


def day(number):
    return datetime.date(2026, 3, number)


def typed(number, words, amount, category="Restaurant"):
    return f"\n{day(number)} * {words}\n  Expenses:{category}  {amount} USD\n  {VISA}\n"


def row(number, text, amount, account=VISA, currency="USD", posted=None, **details):
    found = BankRow(day(number), account, Decimal(amount), currency)
    dates = {"made": found.date, "posted": day(posted)} if posted else {}
    return Item(number, text, found, **dates, **details)


class Books:
    def __init__(self, path, text):
        self.path = path
        path.write_text(CHART + text, "utf-8")
        self.keeper = Bookkeeper.open(path, models=[Shopper()])

    def take(self, *items):
        importer = self.keeper.importer
        self.plan = importer.commit(importer.plan(Statement(items, name="march"), day(31)))
        return [answer.fate for answer in self.plan.answers]

    def approve_all(self):
        for verdict in self.keeper.queue():
            assert self.keeper.approve(verdict).written
        assert self.keeper.queue() == []

    def moved(self, account=VISA):
        """The account's postings, entry by entry."""
        ledger = Ledger.open(self.path)
        assert not ledger.problems
        found = (
            [str(p.number) for p in entry.postings if p.account == account] for entry in ledger.books.entries
        )
        return [numbers for numbers in found if numbers]

    def is_settled(self, *items):
        """Whether the rows are all found again, and no byte changes, with no journal."""
        before = self.path.read_bytes()
        shutil.rmtree(self.path.parent / ".beanproof")
        self.keeper = Bookkeeper.open(self.path, models=[Shopper()])
        return set(self.take(*items)) <= {"booked"} and self.path.read_bytes() == before


@pytest.fixture
def books(tmp_path):
    return lambda text="": Books(tmp_path / "main.beancount", text)


def test_an_imported_entry_keeps_its_row(books):
    own, rows = books(), [row(18, "AMZN Mktp", "-14.20", posted=19, id="A1")]
    assert own.take(*rows) == ["sure"]
    mark = '    bank-text: "AMZN Mktp"\n    bank-date: 2026-03-19\n    bank-id: "A1"\n'
    assert own.path.read_text("utf-8").endswith(f"  {VISA}  -14.20 USD\n{mark}")
    assert own.is_settled(*rows)


def test_a_typed_entry_gains_its_row_and_undo_takes_that_back(books):
    own, rows = books(typed(8, '"Amazon" "Cables"', "14.20")), [row(9, "AMZN Mktp US*2K4", "-14.20")]
    before = own.path.read_text("utf-8")
    assert own.take(*rows) == ["booked"] and len(own.plan.matched) == 1
    assert (
        own.path.read_text("utf-8")
        == before + '    bank-text: "AMZN Mktp US*2K4"\n    bank-date: 2026-03-09\n'
    )
    assert own.keeper.undo(own.keeper.last_write()) == ()
    assert own.path.read_text("utf-8") == before
    assert own.take(*rows) == ["booked"] and own.is_settled(*rows)


@pytest.mark.parametrize(
    ("words", "category", "fate"),
    [
        ('"Kin Soy" "Lunch"', "Restaurant", "sure"),
        ('"Kin Soy" "Teapot"', "Shopping", "unsure"),
        ('"Lunch"', "Restaurant", "unsure"),
    ],
)
def test_the_same_amount_at_another_shop_is_not_booked_already(books, words, category, fate):
    own = books(typed(19, words, "14.20", category))
    assert own.take(row(21, "AMZN Mktp", "-14.20")) == [fate]
    own.approve_all()
    assert own.moved() == [["-14.20"], ["-14.20"]]


def test_a_person_may_say_that_the_row_is_the_entry_and_the_books_learn_the_name(books):
    own = books(typed(2, '"Landlord" ""', "900", "Shopping") + typed(28, '"Landlord" ""', "910", "Shopping"))
    assert own.take(row(3, "RIVERBANK PROP", "-900")) == ["unsure"]
    assert own.keeper.approve(own.keeper.pick(*own.keeper.queue(), 0)).written
    assert own.take(row(29, "RIVERBANK PROP", "-910")) == ["booked"]
    assert own.moved() == [["-900"], ["-910"]]


@pytest.mark.parametrize(
    ("payee", "booked", "text", "paid"),
    [
        ("China Garden", "42.60", "CHINA GARDEN RESTAURANT", "50.60"),
        ("Good Moods", "71.30", "GOOD MOODS MKT", "73.10"),
    ],
)
def test_a_tip_or_a_slip_corrects_the_entry(books, payee, booked, text, paid):
    own, rows = books(typed(8, f'"{payee}" ""', booked)), [row(8, text, f"-{paid}", posted=9)]
    assert own.take(*rows) == ["unsure"] and own.take(*rows) == ["waiting"]
    own.approve_all()
    assert own.moved() == [[f"-{paid}"]] and own.is_settled(*rows)


@pytest.mark.parametrize("parts", [["-15.00", "-8.10"], ["-11.55", "-11.55"], ["-10.00", "-10.00", "-3.10"]])
def test_one_entry_may_be_several_rows(books, parts):
    own = books(typed(18, '"Groceries"', "23.10", "Groceries"))
    rows = [row(18, "ONION MARKET #221", part) for part in parts]
    assert set(own.take(*rows)) == {"unsure"}
    own.approve_all()
    assert [sorted(numbers) for numbers in own.moved()] == [sorted(parts)] and own.is_settled(*rows)


@pytest.mark.parametrize(("later", "fate"), [(1, "booked"), (7, "unsure")])
def test_a_transfer_is_listed_by_two_banks_and_booked_once(books, later, fate):
    own = books(f'\n{day(10)} * "Paid the card"\n  {VISA}  650.00 USD\n  {BANK}\n')
    sent, received = row(10, "CHASE EPAY", "-650.00", BANK), row(10 + later, "Payment Thank You", "650.00")
    assert own.take(sent) + own.take(received) == ["booked", fate]
    own.approve_all()
    assert own.moved() == [["650.00"]] and own.is_settled(sent) and own.is_settled(received)


def test_a_queued_row_finds_the_transfer_that_was_booked_after_it(books):
    own = books()
    assert own.take(row(11, "Payment Thank You?", "650.00")) == ["unsure"]
    own.path.write_text(CHART + f'\n{day(10)} * "Paid the card"\n  {VISA}  650.00 USD\n  {BANK}\n', "utf-8")
    own.approve_all()
    assert own.moved() == [["650.00"]]


def test_both_legs_of_an_exchange_pair_up(books):
    own = books(f'\n{day(10)} * "Euros"\n  Assets:Euro  100.00 EUR @@ 110.00 USD\n  {BANK}  -110.00 USD\n')
    legs = (
        row(10, "Exchanged to EUR", "-110.00", BANK),
        row(11, "Exchanged from USD", "100.00", "Assets:Euro", "EUR"),
    )
    assert [own.take(leg) for leg in legs] == [["booked"], ["booked"]]
    assert own.path.read_text("utf-8").count("bank-text") == 2


@pytest.mark.parametrize("declines", [False, True])
def test_a_queued_or_declined_row_does_not_swallow_another_shops(books, declines):
    own = books()
    own.take(row(12, "WHO?", "-20.00"))
    if declines:
        own.keeper.decline(*own.keeper.queue())
    assert own.take(row(12, "BAKERY", "-20.00")) == ["sure"]


@pytest.mark.parametrize("details", [{"id": "A"}, {"id": "B", "corrects": "A"}])
def test_a_banks_correction_changes_the_entry(books, details):
    own, old, new = books(), row(12, "HOTEL", "-20.00", id="A"), row(12, "HOTEL", "-24.00", **details)
    assert own.take(old) + own.take(new) == ["sure", "unsure"]
    own.approve_all()
    assert own.moved() == [["-24.00"]] and own.is_settled(new)
    assert own.take(old) != ["sure"]


def test_a_withdrawn_row_is_reversed(books):
    own, old = books(), row(12, "HOTEL", "-20.00", id="A")
    withdrawal = row(12, "HOTEL", "-20.00", id="B", corrects="A", deletes=True)
    assert own.take(withdrawal) + own.take(old, withdrawal) == ["left-out"] * 3
    assert own.take(old) + own.take(withdrawal) == ["sure", "unsure"]
    own.approve_all()
    assert own.moved() == [["-20.00"], ["20.00"]] and own.is_settled(withdrawal) and own.is_settled(old)


@pytest.mark.parametrize("identity", ["A", "B"])
def test_another_shop_is_a_new_row_whatever_its_id(books, identity):
    own = books()
    assert own.take(row(12, "HOTEL", "-20.00", id="A")) + own.take(
        row(12, "BAKERY", "-20.00", id=identity)
    ) == [
        "sure",
        "sure",
    ]


def test_a_bank_that_renumbers_its_rows_books_nothing_twice(books):
    own = books()
    first, second = ([row(n, "SHOP", f"-{n}.50", id=f"{start}{n}") for n in (3, 4, 5)] for start in "AB")
    own.take(*first)
    assert own.is_settled(*second)


def test_one_cheque_is_not_another(books):
    own = books()
    assert (
        own.take(row(12, "Check 1042", "-150.00")) + own.take(row(13, "Check 1043", "-150.00"))
        == ["sure"] * 2
    )


def test_a_row_is_dated_as_posted_where_an_assertion_stands_between(books):
    own, rows = books(f"\n{day(20)} balance {VISA} 0 USD\n"), [row(18, "SHOP", "-9.00", posted=22)]
    assert own.take(*rows) == ["sure"]
    assert [entry.date for entry in Ledger.open(own.path).books.entries] == [day(22)] and own.is_settled(
        *rows
    )


@pytest.mark.parametrize("amounts", [["-9.00", "9.00"], ["-9.00", "-3.00", "12.00"]])
@pytest.mark.parametrize(("text", "fate"), [("SHOP", "sure"), ("SHOP?", "unsure")])
def test_rows_that_add_up_to_nothing_pass_an_assertion_together(books, amounts, text, fate):
    own = books(f"\n{day(20)} balance {VISA} 0 USD\n")
    rows = [row(5 + at, text, amount) for at, amount in enumerate(amounts)]
    assert own.take(*rows, row(15, "STRAY", "-1.00")) == [fate] * len(rows) + ["left-out"]
    assert [answer.item.text for answer in own.plan.refused] == ["STRAY"]
    assert set(own.take(*rows)) == {"booked" if fate == "sure" else "waiting"}
    own.approve_all()
    assert own.moved() == [[amount] for amount in amounts] and own.is_settled(*rows)


@pytest.mark.parametrize(
    "ledger",
    [
        f"2026-01-01 pad {VISA} Equity:Opening\n{day(30)} balance {VISA} -5000.00 USD\n",
        'plugin "beancount.plugins.check_closing"\n',
    ],
)
def test_rows_before_a_pad_or_under_a_plugin_are_sure_in_a_few_loads(books, monkeypatch, ledger):
    own, loads = books(ledger), []
    for module in snapshot, batches:
        real = module.compile_sources
        monkeypatch.setattr(
            module, "compile_sources", lambda files, real=real: loads.append(1) or real(files)
        )
    assert set(own.take(*(row(12, "SHOP", f"-{number}.01") for number in range(1, 21)))) == {"sure"}
    assert len(loads) <= 2 and len(own.moved()) == 20


def test_a_note_that_is_typed_after_its_row_is_doubted(books):
    own = books()
    own.take(row(8, "CHINA GARDEN RESTAURANT", "-50.60", posted=9))
    verdict = own.keeper.check(typed(8, '"China Garden" ""', "42.60"))
    assert "duplicate" in {finding.code for finding in verdict.findings}


def test_a_payslip_is_booked_with_all_its_postings(tmp_path):
    chart = "".join(
        f"2026-01-01 open {name}\n"
        for name in ("Income:Pay USD", "Expenses:Tax USD", "Assets:Leave HR", "Income:Leave HR")
    )
    legs = f"  {BANK}  1350.60 USD\n  Income:Pay  -2000.00 USD\n  Expenses:Tax  649.40 USD\n"
    legs += "  Assets:Leave  5 HR\n  Income:Leave  -5 HR\n"
    path = tmp_path / "main.beancount"
    slips = (f'\n2026-{when} * "Babble" "Payroll"\n{legs}' for when in ("01-15", "01-29", "02-12", "02-26"))
    path.write_text(CHART + chart + "".join(slips), "utf-8")
    statement = Statement((row(12, "BABBLE INC DES:PAYROLL ID:00918", "1350.60", BANK),))
    (answer,) = Bookkeeper.open(path).importer.plan(statement, day(31)).answers
    assert answer.verdict.transactions[0].postings == Ledger.open(path).books.entries[0].postings


@pytest.mark.parametrize(("text", "fate"), [("CX CABLE WEBPAY", "booked"), ("RT CABLE WEBPAY", "unsure")])
def test_a_name_may_begin_with_two_of_its_consonants(tmp_path, text, fate):
    books = Books(tmp_path / "books.beancount", typed(10, '"Cox Cable" "Internet"', "52.18"))
    assert books.take(row(12, text, "-52.18")) == [fate]


def test_a_mark_on_an_entry_that_overdraws_raises_no_new_doubt(tmp_path):
    opening = f'2026-03-01 * "Opening"\n  {BANK}  100 USD\n  Equity:Opening\n'
    books = Books(path := tmp_path / "books.beancount", opening)
    assert books.take(row(12, "PAYMENT RECEIVED?", "300.00")) == ["unsure"]
    payment = f'\n2026-03-12 * "Card payment"\n  {VISA}  300.00 USD\n  {BANK}  -300.00 USD\n'
    path.write_text(path.read_text("utf-8") + payment, "utf-8")
    assert books.keeper.review().next().is_booked


def test_a_ledger_with_windows_line_ends_is_marked_and_corrected_alike(tmp_path):
    entries = typed(2, '"Aldi" ""', "23.10") + typed(3, '"China Garden" ""', "42.60")
    unix, windows = (Books(tmp_path / name, entries) for name in ("unix.beancount", "windows.beancount"))
    unix.path.write_bytes((CHART + entries).encode())
    windows.path.write_bytes((CHART + entries).replace("\n", "\r\n").encode())
    for books in unix, windows:
        assert books.take(row(2, "ALDI 71", "-23.10"), row(3, "CHINA GARDEN", "-50.60")) == [
            "booked",
            "unsure",
        ]
        books.approve_all()
    assert windows.path.read_bytes() == unix.path.read_bytes().replace(b"\n", b"\r\n")
    assert windows.moved() == unix.moved() and b"42.60" not in windows.path.read_bytes()


@pytest.mark.parametrize("date", ["0001-01-02", "9999-12-30"])
def test_an_entry_at_either_end_of_the_calendar_is_judged(tmp_path, date):
    (path := tmp_path / "main.beancount").write_text(CHART.replace("2026-01-01", "0001-01-01"), "utf-8")
    entry = f'{date} * "Aldi"\n  Expenses:Groceries  5.00 USD\n  {VISA}\n'
    assert Bookkeeper.open(path).check(entry).transactions
