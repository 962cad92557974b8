import datetime
from decimal import Decimal

import numpy as np
import pytest
from beancount import loader
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import beanproof
from beanproof import BankRow, BeanproofError, Bookkeeper, Finding, Severity
from beanproof.reading.proposals import SURE


def codes(verdict):
    return [finding.code for finding in verdict.findings]


def test_every_public_name_can_be_imported():
    assert all(getattr(beanproof, name).__name__ == name for name in beanproof.__all__)


def test_an_accept_is_written_where_it_says(household, keep, note, journal):
    before = household.read_text("utf-8")
    verdict = keep(confidence=SURE).add(note("31.80 milk"))
    after = household.read_text("utf-8")
    assert (verdict.decision, verdict.written) == ("accept", True)
    assert after.startswith(before)
    assert after.splitlines()[verdict.line - 1] == '2026-03-18 * "31.80 milk"'
    assert [record["event"] for record in journal()] == ["writing", "written"]


def test_proposing_writes_nothing_at_all(household, keep, note):
    before = household.read_bytes()
    assert keep().propose(note("31.80 milk")).decision == "accept"
    assert list(household.parent.iterdir()) == [household]
    assert household.read_bytes() == before


@pytest.mark.parametrize(
    ("script", "decision", "code"),
    [
        ({"confidence": SURE - 0.001}, "review", "unsure"),
        ({"confidence": np.float64(0.5)}, "review", "unsure"),
        ({"confidence": float("nan")}, "review", "unsure"),
        ({"findings": (Finding("two-amounts", "Which?", Severity.REVIEW),)}, "review", "two-amounts"),
        ({"accounts": ()}, "review", "no-entry"),
        ({"findings": (Finding("a-plan", "It has not happened."),)}, "reject", "a-plan"),
        ({"accounts": ("Expenses:Pets",)}, "reject", "unknown-account"),
    ],
)
def test_doubt_is_queued_and_a_refusal_is_not(household, keep, note, script, decision, code):
    before = household.read_bytes()
    verdict = keep(**script).add(note("31.80 milk"))
    assert (verdict.decision, codes(verdict), verdict.written) == (decision, [code], False)
    assert household.read_bytes() == before
    assert [waiting.key for waiting in keep().queue()] == [verdict.key] * (decision == "review")


@pytest.mark.parametrize(
    ("text", "row", "code"),
    [
        (" \n", None, "empty-note"),
        ("1 " * 1001, None, "note-too-long"),
        ("5 caf\udce9", None, "bad-encoding"),
        ("5", ("Assets:Nope", "5", "USD"), "unknown-account"),
        ("5", ("Assets:Checking", "5", "USD\n2026-01-01 open Assets:X"), "bad-row"),
        ("5", ("Assets:Checking", "NaN", "USD"), "bad-row"),
        ("5", ("Assets:Checking", "0.00", "USD"), "bad-row"),
    ],
)
def test_an_unreadable_note_is_rejected_and_journalled(keep, note, journal, text, row, code):
    row = row and BankRow(datetime.date(2026, 3, 17), row[0], Decimal(row[1]), row[2])
    verdict = keep().add(note(text, row))
    assert (verdict.decision, codes(verdict), verdict.entry) == ("reject", [code], None)
    assert [record["event"] for record in journal()] == ["rejected"]


def test_colour_codes_and_padding_are_no_part_of_a_note(keep, note):
    assert '"31.80 milk"' in keep().propose(note("\x1b[32m31.80 milk\x1b[0m\0")).entry


def test_the_next_proposer_is_asked_only_in_doubt(household, scripted, note):
    unsure, sure = scripted(0.1, name="small"), scripted(name="large")
    for models, author in ([unsure, sure], "large"), ([scripted(name="first"), sure], "first"):
        assert Bookkeeper.open(household, models=models).propose(note("5 milk")).draft.author == author


def test_an_unknown_model_is_named(household):
    with pytest.raises(BeanproofError, match="no model called 'gpt'"):
        Bookkeeper.open(household, models=["gpt"])


@pytest.mark.parametrize("finish", [Bookkeeper.commit, Bookkeeper.approve])
def test_the_last_judgement_sees_what_was_booked_in_the_meantime(household, keep, note, finish):
    slow = keep()
    verdict = slow.propose(note("31.80 milk"))
    assert keep().add(note("31.80 milk")).written
    verdict = finish(slow, verdict)
    assert (verdict.written, codes(verdict)) == (False, ["duplicate"])
    assert slow.approve(verdict).written
    assert household.read_text("utf-8").count("31.80 milk") == 2


def test_a_queued_note_survives_and_leaves_the_queue_when_settled(keep, note):
    row = BankRow(datetime.date(2026, 3, 18), "Liabilities:Visa", Decimal("-7.00"), "USD")
    unsure = keep(confidence=0.2, accounts=("Expenses:Groceries", "Expenses:Rent"))
    queued = [unsure.add(note("7.00 Ő", row)), unsure.add(note("8.00 eggs"))]
    keeper = keep()
    first, second = keeper.queue()
    assert [(v.note, v.findings, v.alternatives) for v in (first, second)] == [
        (v.note, v.findings, v.alternatives) for v in queued
    ]
    written = keeper.approve(keeper.pick(first, 0))
    assert written.written and "Expenses:Rent" in written.entry
    assert keeper.decline(second).decision == "reject"
    assert keeper.queue() == []


def test_a_person_cannot_approve_what_does_not_compile(household, keep, note):
    keeper, before = keep(), household.read_bytes()
    verdict = keeper.propose(note("5.00 milk"))
    for text in verdict.entry.replace("-5.00", "-6.00"), 'plugin "os"\n', "; nothing\n":
        assert not keeper.approve(keeper.revise(verdict, text)).written
    assert household.read_bytes() == before


def test_an_account_is_opened_only_on_a_persons_word(household, keep, note):
    keeper = keep(accounts=("Expenses:Pets",))
    verdict = keeper.approve(keeper.propose(note("5.00 kibble")))
    assert (verdict.written, verdict.unopened) == (False, ("Expenses:Pets",))
    assert keeper.approve(keeper.open_accounts(verdict)).written
    assert "2026-03-18 open Expenses:Pets" in household.read_text("utf-8")
    assert keeper.add(note("6.00 kibble")).written


def test_undo_goes_back_write_by_write_to_the_same_bytes(household, keep, note):
    keeper, states = keep(), []
    for text in "1.00 milk", "2.00 eggs":
        states.append(household.read_bytes())
        written = keeper.add(note(text))
    for state in reversed(states):
        assert keeper.undo(keeper.last_write()) == ()
        assert household.read_bytes() == state
    assert keeper.last_write() is None
    assert keeper.undo(written)[0].code == "nothing-to-undo"
    assert keeper.add(note("2.00 eggs")).written


def test_undo_refuses_an_entry_that_was_edited(household, keep, note):
    keeper = keep()
    written = keeper.add(note("1.00 milk"))
    edited = household.read_bytes().replace(b"milk", b"oat milk")
    household.write_bytes(edited)
    assert [finding.code for finding in keeper.undo(written)] == ["edited-since"]
    assert household.read_bytes() == edited


PIECES = [
    '"',
    "\\",
    "\n",
    "\r",
    ";",
    " ",
    "Aldi",
    "Visa",
    "1/0",
    '\nplugin "os"\n',
    "\n  Expenses:Rent 9 USD",
]


@settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join))
def test_any_note_stays_text_and_adds_no_error(household, note, words):
    before = household.read_bytes()
    keeper = Bookkeeper.open(household)
    verdict = keeper.approve(keeper.propose(note(f"31.80 at Aldi on the Visa {words}")))
    entries, errors, options = loader.load_string(household.read_text("utf-8"))
    household.write_bytes(before)
    assert (errors, options["plugin"]) == ([], [])
    added = len(entries) - len(loader.load_string(before.decode())[0])
    assert added == verdict.written * len(verdict.transactions)
