"""The queue by payee, with the real reader."""

import datetime
import json
from decimal import Decimal

import pytest
from beancount import loader
from click.testing import CliRunner

from beanproof import BankRow, Bookkeeper, Note
from beanproof.cli import app

TODAY = datetime.date(2026, 3, 18)
CHART = "".join(f"2026-01-01 open Expenses:{name}\n" for name in ("Gifts", "Transport", "Restaurants"))


def row(text, day, amount="-9.00", account="Liabilities:Visa"):
    return Note(text, TODAY, BankRow(datetime.date(2026, 2, day), account, Decimal(amount) - day, "USD"))


@pytest.fixture
def keeper(household):
    household.write_bytes(household.read_bytes() + CHART.encode())
    return Bookkeeper.open(household)


@pytest.fixture
def queued(keeper):
    return lambda *notes: [keeper.defer(keeper.propose(note)) for note in notes]


def vortle(count):
    return [row(f"QX VORTLE 88 REF{day}K7{day}B", day) for day in range(1, count + 1)]


def test_groups_go_by_payee_largest_first(keeper, queued):
    transfers = [row(f"Transfer to SAV ...{digits}", day) for day, digits in enumerate((4821, 9933, 4821), 5)]
    queued(
        row("CHECK 1042", 1), row("CHECK 1043", 2), *transfers, *vortle(3), row("QX VORTLE 88", 9, "30.00")
    )
    sizes = [(len(group.members), group.verdict.note.text[:9]) for group in keeper.review().groups()]
    assert sizes[:2] == [(3, "QX VORTLE"), (2, "Transfer ")] and len(sizes) == 6


def test_one_answer_settles_a_group_and_one_undo_brings_it_back(household, keeper, queued):
    queued(*vortle(4))
    before, review = household.read_bytes(), keeper.review()
    group = review.next()
    settled = review.approve(group.having(keeper.rebook(group.verdict, "Expenses:Gifts")), group.rule_words)
    assert (len(settled.done), review.next(), review.progress) == (4, None, (4, 4))
    assert household.read_text("utf-8").count("  Expenses:Gifts") == 4
    assert not loader.load_string(household.read_text("utf-8"))[1]
    assert keeper.undo(keeper.last_write()) == () and household.read_bytes() == before
    assert [len(group.members) for group in keeper.review().groups()] == [4]
    assert keeper.review().write_sure() == []


def test_a_new_name_goes_to_the_whole_group_and_stays_text(household, keeper, queued):
    queued(*(row(f"Zelle payment to Ana Vortle JPM{day}K7{day}B", day) for day in (1, 2, 3)))
    group = (review := keeper.review()).next()
    assert len(review.approve(group.having(keeper.rename(group.verdict, 'Ana "\\1" V'))).done) == 3
    entries, errors, _ = loader.load_string(household.read_text("utf-8"))
    assert not errors and [getattr(entry, "payee", "") for entry in entries].count('Ana "\\1" V') == 3


def test_a_new_account_is_opened_once_for_a_group(household, keeper, queued):
    queued(*vortle(3))
    group = (review := keeper.review()).next()
    verdict = keeper.open_accounts(keeper.rebook(group.verdict, "Expenses:Hobby"))
    assert len(review.approve(group.having(verdict)).done) == 3
    assert household.read_text("utf-8").count("Expenses:Hobby") == 4


def test_a_new_account_is_open_for_older_rows_of_other_payees(keeper, queued):
    older, newer = queued(row("ZORB 7", 1), row("QX VORTLE 88", 9))
    assert keeper.approve(keeper.open_accounts(keeper.rebook(newer, "Expenses:Hobby"))).written
    assert keeper.approve(keeper.rebook(older, "hobby")).written


def test_an_opening_balance_does_not_cost_the_first_row_its_payee(tmp_path):
    names = "Liabilities:Visa", "Equity:Opening", "Expenses:Coffee"
    (path := tmp_path / "new.beancount").write_text(
        "".join(f"2026-01-01 open {name}\n" for name in names)
        + '2026-01-01 * "Opening balance"\n  Liabilities:Visa  -80.00 USD\n  Equity:Opening\n'
    )
    verdict = Bookkeeper.open(path).propose(row("SQ *VORTLE COFFEE 8812", 2))
    assert verdict.entry.splitlines()[0].endswith('"Vortle Coffee" "Coffee"')


@pytest.mark.parametrize("day", [1, 3])
def test_a_row_with_a_doubt_of_its_own_is_asked_about_alone(household, keeper, queued, day):
    queued(*(row("QX VORTLE 88", each, str(each - 4**each)) for each in (1, 2, 3)))
    typed = f'2026-02-0{day} * "Vortle"\n  Expenses:Gifts  {4**day}.00 USD\n  Liabilities:Visa\n'
    household.write_bytes(household.read_bytes() + typed.encode())
    review = keeper.review()
    if day == 3:
        settled = review.approve(review.next())
        assert (len(settled.done), len(settled.left)) == (2, 1)
    group = review.next()
    assert (group.others, group.verdict.note.row.date.day) == ((), day)
    assert "duplicate" in [finding.code for finding in group.verdict.findings]


def test_after_two_like_corrections_the_rest_of_a_payee_is_sure(household, keeper, queued):
    def review_yes():
        done = CliRunner().invoke(app, ["review", "-f", str(household), "--yes", "--json"])
        return done.exit_code, [json.loads(line)["kind"] for line in done.stdout.splitlines()]

    first, second, *_ = queued(*vortle(5), row("ZORB 7", 9))
    keeper.approve(keeper.revise(first, keeper.rebook(first, "Expenses:Gifts").entry))
    assert "Expenses:Gifts" in keeper.reconsider(second).entry
    keeper.approve(keeper.revise(second, keeper.rebook(second, "Expenses:Gifts").entry))
    assert review_yes() == (3, ["written"] * 3 + ["queued"])
    assert household.read_text("utf-8").count("  Expenses:Gifts") == 5
    assert keeper.propose(row("QX VORTLE 12 OAKLAND", 20)).decision == "accept"


def test_corrections_that_differ_settle_nothing(keeper, queued):
    for waiting, account in zip(queued(*vortle(3)), ("Gifts", "Rent"), strict=False):
        keeper.approve(keeper.rebook(waiting, f"Expenses:{account}"))
    assert keeper.review().write_sure() == []


def test_one_transfer_on_two_statements_is_not_written_twice(household, keeper, queued):
    rules = '2026-01-01 custom "beanproof-rule" "{}" {}\n'
    text = rules.format("CARD AUTOPAY", "Liabilities:Visa") + rules.format("THANK YOU", "Assets:Checking")
    queued(row("CARD AUTOPAY", 1, "-49.00", "Assets:Checking"), row("THANK YOU", 1, "51.00"))
    household.write_bytes(household.read_bytes() + text.encode())
    assert len(keeper.review().write_sure()) == len(keeper.queue()) == 1


def test_rules_are_followed_for_notes_and_rows_and_the_longest_wins(household, keeper):
    household.write_bytes(
        household.read_bytes()
        + b'2026-01-01 custom "beanproof-rule" "uber eats" Expenses:Restaurants\n'
        + b'2026-01-02 custom "beanproof-rule" "Uber" Expenses:Transport\n'
        + b'2026-01-02 custom "beanproof-rule" "Aldi" Expenses:Gifts\n'
        + b'2026-01-02 custom "beanproof-rule" "Lidl" Expenses:Fod\n'
    )
    notes = row("UBER *EATS 8005", 1), row("UBER *TRIP", 2), Note("31.80 at Aldi on the Visa", TODAY)
    for note, account in zip(notes, ("Restaurants", "Transport", "Gifts"), strict=True):
        verdict = keeper.propose(note)
        assert (verdict.decision, verdict.evidence) == ("accept", "rule"), verdict.findings
        assert f"Expenses:{account}" in verdict.entry
    for text in "should I spend 31.80 at Aldi?", "28.40 at Aldi on the Visa on 9 March":
        assert keeper.propose(Note(text, TODAY)).decision != "accept"
    assert [problem.code for problem in keeper.problems] == ["bad-rule"]


def test_a_rule_must_fit_its_own_note(keeper, queued):
    queued(*vortle(1))
    settled = (review := keeper.review()).approve(review.next(), always="Somebody else")
    assert (settled.done, settled.verdict.findings[-1].code, len(keeper.queue())) == ((), "no-rule", 1)


@pytest.mark.parametrize(
    ("text", "narration"),
    [("31.80 at Aldi on the Visa", "Gifts"), ("31.80 for tulips at Aldi, Visa", "Tulips")],
)
def test_only_a_narration_that_came_from_the_old_account_follows(keeper, text, narration):
    verdict = keeper.rebook(keeper.propose(Note(text, TODAY)), "Expenses:Gifts")
    assert verdict.transactions[0].narration == narration


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("gro", "Expenses:Groceries"),
        ("grcr", "Expenses:Groceries"),
        ("grocreies", "Expenses:Groceries"),
        ("ex:tr", "Expenses:Transport"),
        ("Expenses:Gi", "Expenses:Gifts"),
        ("Expenses:Pets", "Expenses:Pets"),
        ("[(\\", None),
    ],
)
def test_an_account_is_completed(keeper, typed, first):
    assert next(iter(keeper.complete_account(typed)), None) == first
