"""A person at a real terminal."""

import datetime
import os
import shlex
import sys
from decimal import Decimal

import pexpect
import pytest

from beanproof import BankRow

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

NOTE = "31.80 at Aldi on the Visa"
BOOKED_ALREADY = "28.40 at Aldi on the Visa on 9 March"


@pytest.fixture
def talk(household):
    """Run a verb, answer each expected prompt, and return the exit status and all that was shown."""

    def run(words, *turns, edit=("", ""), **variables):
        script = (
            "import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace(*%r))"
        )
        editor = shlex.join([sys.executable, "-c", script % (edit,)])
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", "VISUAL": editor, **variables}
        words = [*words, "-f", str(household), *["--today", "2026-03-18"] * (words[0] == "add")]
        child = pexpect.spawn(sys.executable, ["-m", "beanproof", *words], env=environment, encoding="utf-8")
        shown = ""
        for prompt, answer in turns:
            if prompt:
                child.expect_exact(prompt, timeout=60)
                shown += child.before + child.after
            else:  # The last key is to be ignored, so there is nothing to wait for but its being read.
                child.expect(pexpect.TIMEOUT, timeout=0.5)
            child.send(answer or "\r")
        child.expect(pexpect.EOF, timeout=60)
        child.close()
        assert "Traceback" not in shown + child.before
        return child.exitstatus, shown + child.before

    return run


def test_enter_writes_an_accept_and_undo_asks(household, talk):
    before = household.read_bytes()
    status, shown = talk(["add"], ("What happened?", f"{NOTE}\r"), ("[Y]es", ""))
    assert status == 0 and "you owe 31.80" in shown and "\x1b[36m" not in shown
    assert talk(["undo"], ("Remove it?", ""))[0] == 1
    assert b"31.80" in household.read_bytes()
    status, shown = talk(["undo"], ("Remove it?", "y\r"), NO_COLOR="")
    assert status == 0 and "\x1b[36m" in shown
    assert household.read_bytes() == before


@pytest.mark.parametrize(("answer", "status", "event"), [("n", 1, "declined"), ("l", 3, "queued")])
def test_enter_does_not_write_what_is_in_doubt(household, talk, journal, answer, status, event):
    before = household.read_bytes()
    result, shown = talk(["add", BOOKED_ALREADY], ("Write it?", ""), ("", answer))
    assert "booked already" in shown
    assert (result, journal()[-1]["event"], household.read_bytes()) == (status, event, before)


def test_an_alternative_is_picked_by_number(household, talk, journal):
    turns = ("[l]ater", "1"), ("[b]ack", "b"), ("[l]ater", "1"), ("[b]ack", "y")
    assert talk(["add", "spent 75"], *turns)[0] == 0
    picked, offered, *_ = journal()[0]["verdict"]["drafts"]
    assert (picked["author"], picked["text"]) == ("person", offered["text"])


def test_an_edit_is_checked_again(household, talk):
    before = household.read_bytes()
    turns = ("Write it?", "e"), ("Keep trying?", "y"), ("", "n")
    status, shown = talk(["add", NOTE], *turns, edit=("-31.80", "-13.80"))
    assert (status, household.read_bytes()) == (1, before)
    assert "18.00" in shown


def test_an_account_is_opened_when_asked_for(household, talk):
    turns = ("Write it?", "e"), ("[o]pen Expenses:Pets", "o"), ("Write it?", "y")
    assert talk(["add", NOTE], *turns, edit=("Expenses:Groceries", "Expenses:Pets"))[0] == 0
    assert "2026-03-18 open Expenses:Pets" in household.read_text("utf-8")


def test_an_editor_that_is_missing_loses_nothing(household, talk):
    status, shown = talk(["add", NOTE], ("Write it?", "e"), ("Write it?", "y"), VISUAL="no-such-editor")
    assert status == 0 and "did not start" in shown
    assert b"31.80" in household.read_bytes()


@pytest.mark.parametrize("wrap", ["{}", "\x1b[200~{}\x1b[201~\r"])
def test_pasted_lines_are_notes_and_never_answers(household, talk, journal, wrap):
    pasted = wrap.format(f"{NOTE}\r\r12.10 at Aldi on the Visa\r")
    turns = ("What happened?", pasted), ("Write it?", "yes please\r\ry\r"), ("", "n"), ("Write it?", "y")
    assert talk(["add"], *turns)[0] == 0
    assert [record["event"] for record in journal()] == ["declined", "writing", "written"]
    assert b"12.10" in household.read_bytes() and b"31.80" not in household.read_bytes()


@pytest.mark.parametrize("terminal", ["xterm", "dumb"])
def test_one_answer_settles_a_payee_on_an_account_that_is_typed_in_part(
    household, talk, keep, note, terminal
):
    for size in 3, 4, 5:
        row = BankRow(datetime.date(2026, 3, 18), "Liabilities:Visa", Decimal(-size), "USD")
        keep(confidence=0.1).add(note(f"{size} ZORBLAT LTD", row))
    turns = ("Write all 3?", "c"), ("Account:", "rnt\r"), ("Write all 3?", "m"), ("Payee:", "\x15Zorb\r")
    status, shown = talk(["review"], *turns, ("Write all 3?", "w"), ("if the text has:", ""), TERM=terminal)
    assert status == 0 and "3 approved." in shown and "bank-text" not in shown
    assert household.read_text("utf-8").count('* "Zorb" ') == 3
    text = household.read_text("utf-8")
    assert text.count("  Expenses:Rent") == 3 and '"beanproof-rule" "ZORBLAT LTD" Expenses:Rent' in text


def test_an_entry_is_chosen_and_amended(household, talk):
    before = household.read_bytes()
    assert talk(["amend", "aldi"], ("Which?", "2"), ("Amend it?", "crent\r"), ("Write it?", "y"))[0] == 0
    old, new = b'"Groceries"\n  Expenses:Groceries     64', b'"Rent"\n  Expenses:Rent          64'
    assert household.read_bytes() == before.replace(old, new)


def test_a_batch_shows_a_bar_or_asks_row_by_row(household, talk, tmp_path):
    batch = tmp_path / "notes.jsonl"
    batch.write_text(f'{{"text": "{NOTE}"}}\nbroken\n{{"text": "{BOOKED_ALREADY}"}}\n', "utf-8")
    assert "3/3" in talk(["add", "--batch", str(batch), "--dry-run"])[1]
    status, shown = talk(["add", "--batch", str(batch)], ("Write it?", "y"), ("Write it?", "l"))
    assert status == 0 and "Line 2 of the batch" in shown
    assert "(1 accept, 1 review, 1 reject). Written: 1." in shown
