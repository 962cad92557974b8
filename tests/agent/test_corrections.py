"""What a person says of an entry: approvals, spot checks, and corrections as precedents."""

import datetime

import pytest

from beanproof import Bookkeeper, Decision, Note
from beanproof.agent.journal.approvals import as_chat

RENT = '2026-03-18 * "Hollis" "Share"\n  Expenses:Rent  {0} USD\n  Assets:Checking  -{0} USD\n'


def later(text):
    return Note(text, datetime.date(2026, 4, 18))


def correct(keeper, note, amount="75.00"):
    verdict = keeper.approve(keeper.revise(keeper.propose(note), RENT.format(amount)))
    assert verdict.written
    return verdict


def postings(verdict):
    return {(leg.account, str(leg.number)) for entry in verdict.transactions for leg in entry.postings}


@pytest.mark.parametrize("words", ["75 for the usual zorp thing", "fruit and bread money for Dana, 75"])
def test_a_correction_books_the_same_note_next_time_though_the_entry_lacks_its_words(household, note, words):
    keeper = Bookkeeper.open(household)
    assert ("Expenses:Rent", "75.00") not in postings(keeper.propose(note(words)))
    correct(keeper, note(words))
    for each in keeper, Bookkeeper.open(household):
        verdict = each.propose(later(words.replace("75", "80.5") + " yesterday"))
        assert (verdict.decision, verdict.entry[:10]) == (Decision.ACCEPT, "2026-04-17"), verdict.findings
        assert postings(verdict) == {("Expenses:Rent", "80.50"), ("Assets:Checking", "-80.50")}
    assert keeper.add(later(words)).written
    assert [finding.code for finding in keeper.add(later(words)).findings] == ["duplicate"]


def test_a_question_in_a_corrected_notes_words_is_not_booked(household, note):
    keeper = Bookkeeper.open(household)
    correct(keeper, note("75 for the usual zorp thing"))
    assert keeper.propose(later("80 for the usual zorp thing?")).decision is not Decision.ACCEPT


def test_a_correction_helps_with_other_words_too(household, note):
    keeper = Bookkeeper.open(household)
    correct(keeper, note("75 for the zorp thing"))
    assert ("Expenses:Rent", "20.00") in postings(Bookkeeper.open(household).propose(later("zorp, 20")))


def test_words_that_say_nothing_set_no_precedent(household, note):
    keeper = Bookkeeper.open(household)
    correct(keeper, note("spent 75"))
    assert keeper.propose(later("spent 40")).decision is Decision.REVIEW


def test_one_exception_to_a_habit_is_asked_about_and_two_are_a_rule(household, note):
    keeper = Bookkeeper.open(household)
    correct(keeper, note("75 at Aldi"))
    verdict = keeper.propose(later("30 at Aldi"))
    assert verdict.decision is Decision.REVIEW and ("Expenses:Rent", "30.00") in postings(verdict)
    assert keeper.approve(verdict).written
    assert keeper.propose(later("12 at Aldi")).decision is Decision.ACCEPT


@pytest.mark.parametrize("how", ["undone", "edited by hand"])
def test_a_correction_that_the_ledger_no_longer_has_is_forgotten(household, note, how):
    keeper = Bookkeeper.open(household)
    written = correct(keeper, note("75 for the zorp thing"))
    assert [turn["content"] for turn in as_chat(*keeper.approved())["messages"][1:]] == [
        "Today: 2026-03-18\nNote: 75 for the zorp thing",
        written.entry,
    ]
    if how == "undone":
        keeper.undo(written)
    else:
        household.write_text(
            household.read_text("utf-8").replace("  Expenses:Rent", "  Expenses:Groceries"), "utf-8"
        )
    assert keeper.approved() == []
    assert keeper.propose(later("75 for the zorp thing")).decision is not Decision.ACCEPT


def test_two_people_cannot_both_book_one_queued_note(household, keep, note):
    first, second = keep(confidence=0.5), keep(confidence=0.5)
    first.add(note("75 groceries on the Visa"))
    (mine,), (theirs,) = first.queue(), second.queue()
    assert first.approve(first.revise(mine, RENT.format("75.00"))).written
    assert [finding.code for finding in second.approve(theirs).findings] == ["settled"]


def test_a_share_is_drawn_for_spot_checks_and_stays_the_same(household, note):
    keeper = Bookkeeper.open(household)
    assert all(keeper.add(note(f"{amount} at Aldi on the Visa")).written for amount in range(30, 60))
    half = keeper.spot_checks(0.5)
    assert 0 < len(half) < 30 == len(keeper.spot_checks(1)) and keeper.spot_checks(0) == []
    keeper.confirm(half[0])
    assert keeper.spot_checks(0.5) == half[1:] and keeper.approved() == half[:1]


def test_an_entry_found_wrong_leaves_the_ledger_for_the_queue(household, note):
    keeper, before = Bookkeeper.open(household), household.read_bytes()
    keeper.add(note("31.80 at Aldi on the Visa"))
    assert keeper.reopen(*keeper.spot_checks(1)) == () and household.read_bytes() == before
    assert keeper.reconsider(*keeper.queue()).decision is Decision.REVIEW


def test_a_correction_counts_the_same_in_add_and_import(household, note, tmp_path):
    keeper = Bookkeeper.open(household)
    correct(keeper, note("75 for the zorp thing"))
    statement = tmp_path / "checking.csv"
    statement.write_text("Date,Description,Amount\n2026-04-18,ZORP THING,-75.00\n", "utf-8")
    importer = Bookkeeper.open(household).importer
    (answer,) = importer.plan(importer.read(statement, "Assets:Checking"), later("").today).answers
    added = Bookkeeper.open(household).propose(answer.verdict.note)
    assert ("Expenses:Rent", "75.00") in postings(added)
    assert (answer.verdict.confidence, postings(answer.verdict)) == (added.confidence, postings(added))
