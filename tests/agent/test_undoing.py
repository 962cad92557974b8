"""Undo and the log, after the ledger has been formatted, edited and added to by hand."""

import datetime
import json
from decimal import Decimal

import pytest
from beancount.scripts.format import align_beancount
from click.testing import CliRunner

from beanproof import BankRow, BeanproofError
from beanproof.cli import app

ROW = BankRow(datetime.date(2026, 3, 17), "Liabilities:Visa", Decimal("-7.00"), "USD")


def rewrite(path, change):
    path.write_bytes(change(path.read_bytes().decode()).encode())


def block(path, word):
    return next(part.rstrip() + "\n" for part in path.read_bytes().decode().split("\n\n") if word in part)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: align_beancount(text, currency_column=70),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n  ", "\n\t"),
        lambda text: "\n\n".join(text.rstrip().split("\n\n")[::-1]) + "\n",
    ],
)
def test_undo_finds_an_entry_that_was_formatted_or_moved(household, keep, note, change):
    for text in "1.00 milk", "2.00 eggs":
        keep().add(note(text))
    rewrite(household, change)
    for left in b"milk", b"Aldi":
        assert keep().undo(keep().last_write()) == ()
        assert left in household.read_bytes() and b"eggs" not in household.read_bytes()
    assert b"milk" not in household.read_bytes() and not keep().problems


def test_an_entry_that_was_deleted_costs_one_undo_and_no_other_entry(household, keep, note):
    keep().add(note("1.00 milk"))
    before = household.read_bytes()
    keep().add(note("2.00 eggs"))
    household.write_bytes(before)
    last = keep().last_write()
    assert ([found.code for found in last.findings], keep().log()[0].state) == (["already-gone"], "gone")
    assert (keep().undo(last), household.read_bytes()) == ((), before)
    assert keep().last_write().note.text == "1.00 milk"


def test_an_edited_entry_is_passed_over_while_it_is_edited(household, keep, note):
    milk, eggs = (keep().add(note(text)) for text in ("1.00 milk", "2.00 eggs"))
    rewrite(household, lambda text: text.replace("eggs", "duck eggs"))
    assert keep().undo(keep().last_write())[0].code == "edited-since"
    assert keep().last_write().key == milk.key
    rewrite(household, lambda text: text.replace("duck ", ""))
    assert keep().last_write().key == eggs.key


def test_a_pasted_copy_is_not_removed_in_the_entrys_place(household, keep, note):
    written = keep().add(note("1.00 milk"))
    copy = block(household, "milk")
    rewrite(household, lambda text: f"{copy}\n{text}")
    pasted = household.read_bytes()
    rewrite(household, lambda text: "oat milk".join(text.rsplit("milk", 1)))
    assert keep().undo(written)[0].code == "edited-since"
    household.write_bytes(pasted)
    assert keep().undo(written) == ()
    assert household.read_bytes().startswith(copy.encode()) and household.read_bytes().count(b"milk") == 1


def test_an_undone_approval_waits_again_and_is_never_written_unasked(household, keep, note):
    waiting = keep(confidence=0.1).add(note("7.00 SHOP", ROW))
    keeper = keep()
    keeper.approve(keeper.revise(waiting, waiting.entry.replace("Groceries", "Rent")))
    assert keeper.undo(keeper.last_write()) == ()
    (again,) = keep().queue()
    assert (again.key, again.entry, keeper.last_write()) == (waiting.key, waiting.entry, None)
    assert "Rent" in again.alternatives[0].text
    assert not keeper.add(note("7.00 SHOP", ROW)).written
    assert keeper.approve(keeper.reconsider(again)).written and keeper.queue() == []


def test_a_rejection_is_taken_back(keep, note):
    keeper = keep(confidence=0.1)
    declined = keeper.decline(keeper.add(note("7.00 SHOP", ROW)))
    assert [(logged.action, logged.state) for logged in keeper.log()] == [("rejected", "stands")]
    assert keeper.undo(keeper.find_write(declined.key[:6])) == ()
    assert [(verdict.key, verdict.decision) for verdict in keeper.queue()] == [(declined.key, "review")]
    assert (keeper.log()[0].state, keeper.find_write(declined.key)) == ("undone", None)
    with pytest.raises(BeanproofError, match="No id"):
        keeper.find_write("xyz")


def test_the_log_names_who_and_why_and_any_write_is_undone_by_its_id(household, keep, note):
    def run(*words):
        return CliRunner().invoke(app, [*words, "-f", str(household)], catch_exceptions=False).stdout

    keep().add(note("1.00 milk"))
    keep().approve(keep(confidence=0.1).add(note("2.00 eggs")))
    eggs, milk = map(json.loads, run("log", "--json").splitlines())
    assert (milk["by"], milk["approved"], eggs["approved"]) == ("scripted", False, True)
    assert "100% likely" in milk["why"] and "You approved it, despite" in eggs["why"]
    assert "eggs" not in (shown := run("log", "MILK")) and shown.startswith(milk["id"][:8])
    assert "Removed from main.beancount" in run("undo", milk["id"][:8], "--yes")
    assert b"milk" not in household.read_bytes() and b"eggs" in household.read_bytes()
    assert "Back on the queue: 1." in run("undo", "--yes")
