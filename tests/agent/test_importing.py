"""Importing into the household of conftest.py, which has Aldi for 64.12 on 2 March and 28.40 on 9 March."""

import datetime
import json
from collections import Counter

import pytest
from click.testing import CliRunner

import beanproof
from beanproof.agent.journal.file import Journal
from beanproof.cli import app
from beanproof.ledger import snapshot
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.writing.storage import Replacement

VISA = "Liabilities:Visa"


class Grocer:
    """Books each row as groceries, and is unsure of a text with a question mark."""

    name = "grocer"

    def propose(self, note, books):
        row = note.row
        legs = ("Expenses:Groceries", -row.amount), (row.account, row.amount)
        postings = tuple(beanproof.Posting(account, number, row.currency) for account, number in legs)
        entry = beanproof.Entry(row.date, "", note.text, postings)
        return beanproof.Reading((beanproof.Proposal(entry, 0.5 if "?" in note.text else 1.0),))


@pytest.fixture
def keeper(household):
    return beanproof.Bookkeeper.open(household, models=[Grocer()])


@pytest.fixture
def statement(tmp_path):
    def write(*rows):
        path = tmp_path / "visa.csv"
        path.write_text("Date,Text,Debit\n" + "".join(f"2026-03-{row}\n" for row in rows), "utf-8")
        return path

    return write


@pytest.fixture
def plan(keeper, statement):
    importer = keeper.importer
    return lambda *rows: importer.plan(importer.read(statement(*rows), VISA), datetime.date(2026, 3, 31))


@pytest.fixture
def book(keeper, plan):
    return lambda *rows: fates(keeper.importer.commit(plan(*rows)))


def fates(plan):
    return [answer.fate for answer in plan.answers]


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["10,ALDI 71 SPRINGFIELD,28.40"], ["booked"]),
        (["09,ALDI,28.40", "09,ALDI,28.40"], ["booked", "sure"]),
        (["12,ALDI,28.40", "10,ALDI,28.40"], ["sure", "booked"]),
        (["09,SHELL,28.40", "11,ALDI 71,28.40"], ["sure", "booked"]),
        (["09,ALDI,61.00", "16,ALDI,28.40"], ["sure", "sure"]),
        (["14,ALDI,28.40"], ["unsure"]),
    ],
)
def test_an_entry_matches_one_row(plan, household, rows, expected):
    assert fates(plan(*rows)) == expected
    assert not (household.parent / ".beanproof").exists()


def test_a_second_import_adds_nothing(book, keeper, household, journal):
    rows = "12,Coffee,4.50", "12,Coffee,4.50", "13,What?,7.00", "13,What?,7.00", "14,Who?,8.00"
    assert book(*rows) == ["sure", "sure", "unsure", "unsure", "unsure"]
    keeper.decline(keeper.queue()[-1])
    before = household.read_bytes(), journal()
    assert book(*rows) == ["booked", "booked", "waiting", "waiting", "left-out"]
    assert (household.read_bytes(), journal()) == before


def test_a_queued_twin_is_no_duplicate_and_joins_an_entry_typed_meanwhile(book, keeper, household):
    book("13,What?,7.00", "13,What?,7.00")
    first, second = keeper.queue()
    assert keeper.approve(keeper.reconsider(first)).written
    assert "duplicate" not in {finding.code for finding in keeper.reconsider(second).findings}
    append(household, f'\n2026-03-13 * "What?"\n  Expenses:Groceries  7.00 USD\n  {VISA}\n')
    assert keeper.approve(keeper.reconsider(second)).written
    assert household.read_text().count('"What?"\n  Expenses') == 2


def test_a_daily_fare_is_not_swallowed_by_the_last_statement(book):
    book("12,Metro,2.75", "13,Metro,2.75")
    assert book("13,Metro,2.75", "14,Metro,2.75", "15,Bakery,2.75") == ["booked", "sure", "sure"]


def test_what_is_written_between_plan_and_commit_is_seen(plan, keeper, household):
    planned = plan("12,Coffee,4.50", "13,Tea,3.00")
    append(household, f'\n2026-03-12 * "Coffee"\n  Expenses:Groceries  4.50 USD\n  {VISA}\n')
    assert fates(keeper.importer.commit(planned)) == ["booked", "sure"]


def test_a_row_that_fails_only_after_the_others_is_queued(book, keeper, household):
    append(household, f"\n2026-03-20 balance {VISA} -97.02 USD\n")
    assert book("12,Coffee,4.50", "13,Tea,3.00") == ["sure", "unsure"]
    assert not keeper.problems and len(keeper.queue()) == 1


@pytest.mark.parametrize("marker", ["", '\n2026-03-12 custom "fava-option" "insert-entry" "Expenses"\n'])
def test_undo_takes_back_a_whole_import(book, keeper, household, marker):
    append(household, marker)
    before = household.read_bytes()
    rows = "12,Coffee,4.50", "12,Coffee,4.50", "13,Tea,3.00", "14,Milk,2.00", "14,What?,7.00"
    book(*rows)
    assert "4 written, 1 queued" in keeper.last_write().entry
    assert keeper.undo(keeper.last_write()) == ()
    assert (household.read_bytes(), keeper.queue(), keeper.last_write()) == (before, [], None)
    assert book(*rows) == ["sure"] * 4 + ["unsure"]


def test_undo_of_an_import_that_only_queued_leaves_earlier_writes(book, keeper, household):
    book("12,Coffee,4.50")
    book("14,What?,7.00")
    assert keeper.undo(keeper.last_write()) == ()
    assert keeper.queue() == [] and b"Coffee" in household.read_bytes()


def test_undo_refuses_if_one_entry_was_edited(book, keeper, household):
    book("12,Coffee,4.50", "13,Tea,3.00", "14,Milk,2.00")
    household.write_bytes(edited := household.read_bytes().replace(b"Tea", b"Green tea"))
    (refusal,) = keeper.undo(keeper.last_write())
    assert (refusal.code, household.read_bytes()) == ("edited-since", edited) and "Tea" in refusal.message


@pytest.mark.parametrize("appended", range(12))
def test_the_journal_agrees_after_a_crash_anywhere(book, keeper, household, monkeypatch, journal, appended):
    real, left = Journal.append, iter(range(appended))

    def crashing(*arguments, **details):
        real(*arguments, **details)
        if next(left, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "append", crashing)
        book("12,Coffee,4.50", "12,Coffee,4.50", "13,Tea,3.00")
        keeper.undo(keeper.last_write())
    beanproof.Bookkeeper.open(household).queue()
    events = Counter(record["event"] for record in journal())
    assert len(Ledger.open(household).books.entries) - 3 == events["written"] - events["undone"] in {0, 3}
    assert events["writing"] == events["written"] + events["not-written"]
    assert events["undoing"] == events["undone"] + events["not-undone"]


def test_many_rows_take_one_write_and_no_reload(book, monkeypatch):
    real, commits = Replacement.commit, []
    monkeypatch.setattr(Replacement, "commit", lambda draft: commits.append(real(draft)))
    monkeypatch.setattr(snapshot, "compile_sources", None)
    assert book(*(f"20,Shop,{number}.01" for number in range(1, 41))) == ["sure"] * 40
    assert len(commits) == 1


def test_the_verb_prints_an_object_a_row_and_writes_only_with_yes(household, statement):
    path, before = (
        statement("10,ALDI 71,28.40", "16,ALDI 71,31.80", "17,ALDI 71,oops"),
        household.read_bytes(),
    )
    words = ["import", str(path), "-f", str(household), "--account", VISA, "--json", "--today", "2026-03-31"]
    for flags in ["--dry-run"], [], ["--yes"]:
        assert household.read_bytes() == before
        result = CliRunner().invoke(app, [*words, *flags])
        booked, new, bad = map(json.loads, result.stdout.splitlines())
        assert (result.exit_code, new["id"], new["written"]) == (1, "2", flags == ["--yes"])
        assert [(row["decision"], row["findings"][0]["code"]) for row in (booked, bad)] == [
            ("reject", "duplicate"),
            ("reject", "bad-row"),
        ]
