"""`beanproof review`, with answers typed in advance."""

import json

import pytest
from click.testing import CliRunner

from beanproof import Bookkeeper
from beanproof.cli import app
from beanproof.cli.terminal import dialogue, prompts
from beanproof.cli.terminal.screen import Screen


@pytest.fixture
def queue(keep, note):
    keeper = keep(confidence=0.5, accounts=("Expenses:Groceries", "Expenses:Rent"))
    for amount, thing in enumerate(["bread", "cheese", "fruit", "rice", "milk"], 11):
        keeper.add(note(f"{amount} for {thing} on the Visa"))
    return lambda: [verdict.note.text[:2] for verdict in keeper.queue()]


@pytest.fixture
def review(household, monkeypatch):
    def run(*words, keys=None):
        monkeypatch.setattr(Screen, "can_ask", keys is not None)
        typed = iter(keys or ())

        def key(screen, question, answers, before_text):
            screen.say(question)
            for pressed in typed:
                if pressed in answers:
                    return answers[pressed]
            raise EOFError

        monkeypatch.setattr(prompts, "key", key)
        return CliRunner().invoke(app, ["review", "-f", str(household), *words], catch_exceptions=False)

    return run


def edits(monkeypatch, old, new):
    monkeypatch.setattr(dialogue, "edit", lambda text, remarks: text.replace(old, new))


def test_approve_pick_edit_reject_and_skip(household, queue, review, monkeypatch):
    edits(monkeypatch, "Liabilities:Visa", "Assets:Checking")
    done = review(keys=["", "a", "1", "a", "e", "a", "r", "s"])
    assert (done.exit_code, queue()) == (3, ["15"])
    assert done.stdout.endswith("3 approved, 1 rejected, 1 skipped.\n")
    ledger = " ".join(household.read_text("utf-8").split())
    assert "Groceries 11" in ledger and "Rent 12" in ledger and "Checking -13" in ledger
    chats = [json.loads(line)["messages"] for line in review("--export").stdout.splitlines()]
    assert [chat[-1]["role"] for chat in chats] == ["assistant"] * 3


@pytest.mark.parametrize("keys", [None, [], ["q"]])
def test_no_terminal_the_end_of_input_and_quitting_lose_nothing(household, queue, review, keys):
    before = household.read_bytes()
    assert review(keys=keys).exit_code == 3
    assert len(queue()) == 5 and household.read_bytes() == before


def test_a_step_back_takes_back_an_approval_a_rejection_and_a_skip(household, queue, review):
    before = household.read_bytes()
    done = review(keys="arsbbbq")
    assert (sorted(queue()), household.read_bytes()) == (["11", "12", "13", "14", "15"], before)
    places = [line[:20] for line in done.stdout.splitlines() if line.startswith("[")]
    assert places == [f"[{number}/5] 2026-03-18: 1{number}" for number in (1, 2, 3, 4, 3, 2, 1)]


def test_an_editor_that_is_left_unchanged_makes_no_edit(queue, review, journal, monkeypatch):
    edits(monkeypatch, "  ", "    ")
    review(keys="eaq")
    assert journal()[-2]["verdict"]["drafts"][0]["author"] == "scripted"


def test_json_lists_the_queue(queue, review):
    rows = [json.loads(line) for line in review("--json", keys=["a"]).stdout.splitlines()]
    assert [(row["kind"], row["note"]["text"][:2]) for row in rows] == [("queued", text) for text in queue()]


def test_an_empty_queue_leaves_no_trace(household, review):
    assert review("--spot-check", "1").exit_code == 0 and list(household.parent.iterdir()) == [household]
    assert review("--spot-check", "nan").exit_code == 2


def test_a_note_is_judged_against_the_ledger_as_it_now_is(household, queue, review):
    with household.open("a", encoding="utf-8") as file:
        file.write("\n2026-03-20 balance Liabilities:Visa -92.52 USD\n")
    before = household.read_bytes()
    assert "[a]pprove" not in review(keys=["a", "q"]).stdout and household.read_bytes() == before


def test_spot_checks_are_confirmed_corrected_or_taken_back(household, review, note, monkeypatch):
    keeper = Bookkeeper.open(household)
    assert all(keeper.add(note(f"{amount} at Aldi on the Visa")).written for amount in (41, 42, 43))
    edits(monkeypatch, "Expenses:Groceries", "Expenses:Rent")
    assert review("--spot-check", "1", keys="yneanr").exit_code == 0
    ledger = " ".join(household.read_text("utf-8").split())
    assert "Groceries 41" in ledger and "Rent 42" in ledger
    assert "Groceries 42" not in ledger and "43.00" not in ledger


def test_a_row_that_an_earlier_answer_booked_gets_no_card(household, review):
    typed = '2026-03-21 * "Hilltop" "Food"\n  Expenses:Groceries  23.10 USD\n  Liabilities:Visa  -23.10 USD\n'
    household.write_text(before := f"{household.read_text('utf-8')}\n{typed}", "utf-8")
    rows = "Date,Text,Debit\n2026-03-21,HILLTOP 22,15.00\n2026-03-21,HILLTOP 22,8.10\n"
    (file := household.parent / "visa.csv").write_text(rows, "utf-8")
    CliRunner().invoke(app, ["import", str(file), "-a", "Liabilities:Visa", "-f", str(household), "--yes"])
    done = review(keys="a")
    assert done.exit_code == 0 and done.stdout.count("Write it?") == 1
    after = household.read_text("utf-8")
    assert after.count("bank-text") == 2 and after.count("Expenses:Groceries") == before.count(
        "Expenses:Groceries"
    )
