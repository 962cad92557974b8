"""Reconciling an account, by hand and with a statement's own balances."""

import datetime
from dataclasses import dataclass
from decimal import Decimal

import pytest
from beancount import loader

from beanproof import BeanproofError, Bookkeeper, Entry, Note, Posting, Proposal, Reading

BANK = "Assets:Checking"
END, TODAY = datetime.date(2026, 3, 31), datetime.date(2026, 4, 2)
MARCH = """\
Date,Description,Amount,Balance
2026-03-03,CORNER BAKERY,-12.40,2987.60
2026-03-10,HILLTOP MARKET,-73.10,2914.50
2026-03-17,CITY PARKING,-6.00,2908.50
2026-03-17,CITY PARKING,-6.00,2902.50
2026-03-31,RIVER BOOKS,-28.75,2873.75
"""
CLOSING = Decimal("2873.75")


@dataclass
class Rows:
    """Books every row as groceries, and doubts those with a word."""

    doubted: str = "nothing"
    name: str = "rows"

    def propose(self, note, books):
        row = note.row
        postings = Posting("Expenses:Groceries", -row.amount, "USD"), Posting(row.account, row.amount, "USD")
        entry = Entry(row.date, note.text.title(), "", postings)
        return Reading((Proposal(entry, 0.1 if self.doubted in note.text else 1.0),))


def append(path, text):
    path.write_text(path.read_text("utf-8") + "\n" + text, "utf-8")


def typed(day, words, amount, account=BANK):
    return f'2026-{day} * "{words}"\n  Expenses:Groceries  {amount} USD\n  {account}\n'


def bring(path, text=MARCH, doubted="nothing", today=TODAY):
    """Import a statement with its opening balance, and return the keeper and the outcome."""
    keeper = Bookkeeper.open(path, models=[Rows(doubted)])
    (file := path.parent / "march.csv").write_text(text, "utf-8")
    plan = keeper.importer.plan(keeper.importer.read(file, BANK), today)
    return keeper, keeper.closing.commit_import(plan, keeper.closing.opening(plan))


@pytest.fixture
def anchored(household):
    append(household, f"2026-03-01 balance {BANK}  3000.00 USD\n")
    return household


def test_books_that_agree_get_a_balance_line_that_undo_takes_back(household, keep):
    keeper, before = keep(), household.read_bytes()
    found = keeper.closing.reconcile("visa", "-92.52", END)
    assert found.agrees and household.read_bytes() == before
    assert keeper.closing.tie(found).written
    assert household.read_text("utf-8").endswith("\n2026-04-01 balance Liabilities:Visa  -92.52 USD\n")
    assert loader.load_string(household.read_text("utf-8"))[1] == []
    again = keeper.closing.tie(found)
    assert again.asserted and not again.written
    assert keeper.undo(keeper.last_write()) == () and household.read_bytes() == before


def test_the_day_itself_counts_and_a_cent_is_a_difference(keep):
    closing = keep().closing
    assert closing.reconcile("visa", "-92.52", datetime.date(2026, 3, 9)).agrees
    assert closing.reconcile("visa", "-64.12", datetime.date(2026, 3, 8)).agrees
    assert closing.reconcile("visa", "-92.53", END).to_json()["difference"] == "-0.01"


def test_a_whole_number_is_asserted_with_its_cents(keep):
    assert keep().closing.reconcile(BANK, "3,000", END).assertion.endswith(" 3000.00 USD\n")


def test_nothing_is_written_if_the_books_changed_meanwhile(household, keep):
    found = (keeper := keep()).closing.reconcile(BANK, Decimal(3000), END)
    append(household, typed("03-20", "Lunch", "9.00"))
    assert not keeper.closing.tie(found).agrees and "balance" not in household.read_text("utf-8")


@pytest.mark.parametrize("line", [f"2026-04-01 balance {BANK}  10.00 USD", 'include "lost.beancount"'])
def test_nothing_is_written_beside_a_contradiction_or_to_half_a_ledger(household, keep, line):
    append(household, f"{line}\n")
    closing, before = keep().closing, household.read_bytes()
    found = closing.tie(closing.reconcile(BANK, "3000", END))
    assert found.agrees and found.findings and household.read_bytes() == before


@pytest.mark.parametrize(
    ("account", "balance", "day", "message"),
    [
        ("Assets:Chequing", "1", END, "nearest are Assets:Checking"),
        (BANK, "plenty", END, "no amount"),
        (BANK, Decimal("NaN"), END, "no amount"),
        (BANK, "10 EUR", END, "holds no EUR"),
        (BANK, "€10", END, "in EUR, not USD"),
        (BANK, "1", max(END, datetime.date.today()) + datetime.timedelta(20), "in the future"),
        (BANK, "1", datetime.date(2962, 3, 31), "in the future"),
        (BANK, "1", datetime.date(2025, 3, 31), "not open"),
    ],
)
def test_bad_input_is_named(keep, account, balance, day, message):
    with pytest.raises(BeanproofError, match=message):
        keep().closing.reconcile(account, balance, day)


@pytest.mark.parametrize(
    ("entries", "balance", "kind"),
    [
        (typed("03-05", "Lunch", "14.20") * 2, "2985.80", "duplicate"),
        (typed("03-05", "Lunch", "14.20"), "3000.00", "unmatched"),
        (typed("03-05", "Lunch", "14.20") + typed("03-07", "Tea", "3.00"), "2984.60", "swapped-digits"),
        (typed("03-05", "Lunch", "-14.20") + typed("03-07", "Tea", "3.00"), "2982.80", "wrong-sign"),
        (typed("04-02", "Lunch", "14.20"), "2985.80", "timing"),
        (typed("03-05", "Lunch", "14.20", "Liabilities:Visa"), "2985.80", "other-account"),
        ("", "-3000.00", "balance-sign"),
    ],
)
def test_without_a_statement_the_amount_suggests_the_cause(anchored, keep, entries, balance, kind):
    append(anchored, entries)
    found = keep().closing.reconcile(BANK, balance, END)
    assert (found.causes[0].kind, found.causes[0].amount) == (kind, found.difference)
    assert not found.causes[0].certain


def test_an_import_that_agrees_is_asserted_and_undone_as_one(anchored):
    before = anchored.read_bytes()
    keeper, done = bring(anchored)
    assert done.reconciliation.written and done.opening is None
    assert f"2026-04-01 balance {BANK}  2873.75 USD" in anchored.read_text("utf-8")
    assert keeper.undo(keeper.last_write()) == () and anchored.read_bytes() == before
    assert keeper.closing.latest(BANK) is None


def test_a_day_that_is_not_over_is_not_asserted(anchored):
    found = bring(anchored, today=END)[1].reconciliation
    assert found.agrees and not found.written


def test_rows_on_the_queue_explain_the_difference_until_they_are_settled(anchored):
    keeper, done = bring(anchored, doubted="PARKING")
    found = done.reconciliation
    assert found.difference == -12 and found.awaits_review and not found.written
    assert {cause.key for cause in found.causes} == {verdict.key for verdict in keeper.queue()}
    assert [one.waiting for one in keeper.closing.status(TODAY).accounts if one.account == BANK] == [2]
    for verdict in keeper.queue():
        assert keeper.approve(keeper.reconsider(verdict)).written
    assert keeper.closing.tie(keeper.closing.latest(BANK)).written


def test_queued_rows_that_cancel_out_hold_the_assertion_back(anchored):
    rows = "2026-03-31,HOTEL HOLD,-50.00,2823.75\n2026-03-31,HOTEL RELEASE,50.00,2873.75\n"
    found = bring(anchored, MARCH + rows, doubted="HOTEL")[1].reconciliation
    assert found.agrees and found.waiting == 2 and not found.written


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda entry: "", "missing"),
        (lambda entry: f"{entry}\n{entry}", "duplicate"),
        (lambda entry: entry.replace("73.10", "37.10"), "swapped-digits"),
        (lambda entry: entry.replace(" 73.10", " - 73.10").replace("-73.10", "73.10"), "wrong-sign"),
    ],
)
def test_the_statement_names_an_entry_that_was_damaged(anchored, change, kind):
    keeper, _ = bring(anchored)
    blocks = anchored.read_text("utf-8").split("\n\n")
    anchored.write_text("\n\n".join(change(b + "\n") if "73.10" in b else b for b in blocks), "utf-8")
    found = keeper.closing.reconcile(BANK, CLOSING, END)
    (cause,) = found.causes
    assert (cause.kind, cause.certain, found.unexplained) == (kind, True, 0)
    assert "hilltop" in cause.message.lower()
    assert [one.broken for one in keeper.closing.status(TODAY).accounts if one.account == BANK] == [END]


def test_a_typed_entry_that_the_statement_lacks_is_named(anchored):
    append(anchored, typed("03-20", "Florist", "30.00"))
    (cause,) = bring(anchored)[1].reconciliation.causes
    assert (cause.kind, cause.amount, cause.certain, cause.entry.words) == ("unmatched", 30, True, "Florist")


def test_overlapping_statements_list_each_row_once(anchored):
    lines = MARCH.splitlines(keepends=True)
    bring(anchored, "".join(lines[:4]), today=datetime.date(2026, 3, 17))
    append(anchored, typed("03-20", "Florist", "30.00"))
    found = bring(anchored, "".join([lines[0], *lines[2:]]))[1].reconciliation
    assert [cause.kind for cause in found.causes] == ["unmatched"]


@pytest.mark.parametrize("equity", ["2026-01-01 open Equity:Opening-Balances\n", ""])
def test_an_empty_account_gets_the_opening_balance_that_its_statement_implies(household, equity):
    chart = f"2026-01-01 open {BANK}\n2026-01-01 open Expenses:Groceries\n{equity}"
    household.write_text(chart, "utf-8")
    keeper, done = bring(household)
    assert [posting.number for posting in done.opening.transactions[0].postings] == [3000, -3000]
    assert done.opening.written and done.reconciliation.written
    assert [finding.code for finding in done.opening.findings] == ["opens-account"] * (not equity)
    assert loader.load_string(household.read_text("utf-8"))[1] == []
    assert bring(household)[1].opening is None
    assert keeper.undo(keeper.last_write()) == () and household.read_text("utf-8") == chart


def test_an_account_with_a_past_gets_no_opening_balance(household):
    household.write_text(household.read_text("utf-8").replace("3000.00", "2500.00"), "utf-8")
    done = bring(household)[1]
    assert done.opening is None
    assert [(cause.kind, cause.amount) for cause in done.reconciliation.causes] == [("opening", 500)]


RENT = "".join(
    f'2026-0{month}-01 * "Landlord" "Rent"\n  Expenses:Rent  900.00 USD\n  {BANK}\n' for month in (1, 2, 3)
)


def test_an_overdue_entry_is_ready_to_book_but_never_sure(household, keep):
    append(household, RENT)
    (late,) = (keeper := keep()).closing.status(TODAY).overdue
    verdict = keeper.reconsider(late.verdict)
    assert (late.entry.date, late.amount, verdict.decision) == (
        datetime.date(2026, 4, 1),
        "900.00 USD",
        "review",
    )
    assert keeper.approve(verdict).written and keeper.closing.status(TODAY).overdue == ()


def test_what_waits_or_was_declined_is_not_overdue(household, keep):
    append(household, RENT)
    keeper = keep()
    waiting = keeper.defer(keeper.closing.status(TODAY).overdue[0].verdict)
    assert keeper.closing.status(TODAY).overdue == ()
    keeper.decline(waiting)
    assert keeper.closing.status(TODAY).overdue == ()


def test_what_the_bank_disproves_is_not_overdue(household, keep):
    append(household, RENT)
    keeper = keep()
    assert keeper.closing.tie(keeper.closing.reconcile(BANK, "300", TODAY)).written
    assert keeper.closing.status(TODAY).overdue == ()


def test_status_and_reconcile_leave_no_file_behind(household, keep):
    closing = keep().closing
    assert [one.reconciled for one in closing.status(TODAY).accounts] == [None, None]
    assert closing.reconcile(BANK, "1", END).causes
    assert list(household.parent.iterdir()) == [household]


def test_rows_that_add_up_to_a_typed_entry_explain_nothing(anchored):
    append(anchored, typed("03-17", "City Parking", "12.00"))
    found = bring(anchored, doubted="RIVER")[1].reconciliation
    assert [(cause.kind, str(cause.amount)) for cause in found.causes] == [("queued", "-28.75")]
    assert found.awaits_review


def test_a_day_before_the_opening_balance_is_named(household, keep):
    opening = '2026-03-01 open Assets:Petty-Cash\n2026-03-01 open Equity:Opening\n2026-03-20 * "Start"\n'
    append(household, f"{opening}  Assets:Petty-Cash  50.00 USD\n  Equity:Opening\n")
    found = keep().closing.reconcile("petty cash", "50", datetime.date(2026, 3, 2))
    assert "begin later" in found.causes[0].message


def test_an_ending_that_two_accounts_have_is_not_guessed(household, keep):
    append(household, "2026-01-01 open Assets:Joint:Checking\n")
    with pytest.raises(BeanproofError, match="More than one account"):
        keep().closing.reconcile("checking", "1", END)


def test_a_debt_without_its_minus_is_named_even_if_more_is_wrong(keep):
    assert keep().closing.reconcile("visa", "100.00", END).causes[0].kind == "balance-sign"


@pytest.mark.parametrize(
    ("text", "balance"),
    [
        ("checking is overdrawn by 50", "-50.00"),
        ("Visa balance was 92.52 last week", None),
        ("balance 10", None),
    ],
)
def test_a_stated_balance_is_compared_only_where_the_note_is_plain(household, text, balance):
    found = Bookkeeper.open(household).closing.stated(Note(text, TODAY))
    assert (found and str(found.statement)) == balance


POSTED_LATER = """\
Transaction Date,Posting Date,Description,Amount,Balance
2026-03-03,2026-03-05,CORNER BAKERY,-12.40,2987.60
2026-03-10,2026-03-12,HILLTOP MARKET,-73.10,2914.50
2026-03-27,2026-03-31,RIVER BOOKS,-28.75,2885.75
"""


def test_a_statement_counts_its_rows_from_the_day_of_posting(anchored):
    keeper, _ = bring(anchored, POSTED_LATER, today=END)
    assert keeper.closing.latest(BANK).agrees
    (cause,) = keeper.closing.reconcile(BANK, "2914.50", datetime.date(2026, 3, 29)).causes
    assert (cause.kind, cause.certain, cause.amount) == ("timing", True, Decimal("28.75"))
