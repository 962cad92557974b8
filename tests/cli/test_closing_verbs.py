"""`init`, `reconcile` and `status` with no terminal."""

import json

import pytest
from click.testing import CliRunner

from beanproof import BeanproofError
from beanproof.cli import app
from beanproof.cli.terminal import prompts
from beanproof.cli.terminal.screen import Screen


@pytest.fixture
def run(household):
    return lambda *words: CliRunner().invoke(app, [*words, "-f", str(household)], catch_exceptions=False)


def reconcile(run, balance, *flags):
    return run(
        "reconcile", "--account", "Liabilities:Visa", "--balance", balance, "--date", "2026-03-31", *flags
    )


def test_init_takes_the_defaults_once(tmp_path, command):
    path = tmp_path / "books.beancount"
    assert command("init", "-f", path).returncode == 2 and not path.exists()
    assert command("init", "-f", path, "--currency", "gbp", "--yes").returncode == 0
    assert 'option "operating_currency" "GBP"' in (text := path.read_text("utf-8"))
    again = command("init", "-f", path, "--yes")
    assert again.returncode == 2 and "exists already" in again.stderr and path.read_text("utf-8") == text


def test_a_difference_is_explained_and_nothing_is_written(household, run):
    before = household.read_bytes()
    done = reconcile(run, "-64.12", "--yes", "--json")
    answer = json.loads(done.stdout)
    assert done.exit_code == 3 and household.read_bytes() == before
    assert [answer[key] for key in ("books", "statement", "difference")] == ["-92.52", "-64.12", "28.40"]
    assert answer["causes"][0]["message"] in reconcile(run, "-64.12").stdout


def test_only_yes_writes_where_nobody_can_be_asked(household, run):
    assert reconcile(run, "-92.52").exit_code == 0 and "balance" not in household.read_text("utf-8")
    done = reconcile(run, "-92.52", "--yes", "--json")
    assert done.exit_code == 0 and json.loads(done.stdout)["written"]
    assert "reconciled to 2026-03-31" in run("status").stdout
    assert json.loads(run("status", "--json").stdout)["accounts"][1]["reconciled"] == "2026-03-31"


def test_reconcile_needs_a_balance_from_somewhere(run):
    assert run("reconcile", "--account", "visa", "--balance", "1").exit_code == 2
    with pytest.raises(BeanproofError, match="--balance and --date"):
        run("reconcile", "--account", "visa")


def at_a_terminal(monkeypatch, *answers):
    typed = iter(answers)
    monkeypatch.setattr(Screen, "can_ask", True)
    monkeypatch.setattr(Screen, "ask", lambda *_: next(typed))


def test_init_asks_again_after_a_bad_answer(tmp_path, monkeypatch):
    accounts = "Monzo, joint account", "none"
    at_a_terminal(monkeypatch, "x", "b", "pounds", "gbp", *accounts, "2026-03-01", "$5", "£1,200.50", "", "")
    path = tmp_path / "books.beancount"
    done = CliRunner().invoke(app, ["init", "-f", str(path)], catch_exceptions=False)
    text = " ".join(path.read_text("utf-8").split())
    assert done.exit_code == 0 and "in USD, not GBP" in done.stdout and "Liabilities:Card" not in text
    assert "open Assets:Bank:Joint-Account GBP" in text and "open Income:Sales" in text
    assert '2026-02-28 * "Opening balance" Assets:Bank:Monzo 1200.50 GBP' in text


def test_status_offers_each_overdue_entry(household, run, monkeypatch):
    rent = '\n2026-0{}-02 * "Oak Lettings" "Rent"\n  Expenses:Rent  950.00 USD\n  Assets:Checking\n'
    household.write_text(household.read_text("utf-8") + "".join(map(rent.format, "123")), "utf-8")
    assert (
        "2026-04-02  950.00 USD  Oak Lettings Rent (monthly)" in run("status", "--today", "2026-04-12").stdout
    )
    assert run("status", "--book").exit_code == 2
    at_a_terminal(monkeypatch)
    monkeypatch.setattr(prompts, "key", lambda screen, question, answers, before_text: answers["y"])
    run("status", "--book", "--today", "2026-04-12")
    assert '2026-04-02 * "Oak Lettings"' in household.read_text("utf-8")
    assert "Overdue" not in run("status", "--today", "2026-04-12").stdout


def test_a_note_that_states_a_balance_is_compared_and_written_only_by_a_person(household, run, monkeypatch):
    before, today = household.read_bytes(), ("--today", "2026-04-02")
    assert "Difference   28.40 USD" in run("add", "Visa balance 64.12", "--yes", *today).stdout
    unasked = run("add", "Visa balance 92.52 on 31 March", "--yes", *today)
    assert unasked.exit_code == 1 and '--balance "-92.52 USD" --date 2026-03-31' in unasked.stdout
    at_a_terminal(monkeypatch, "y")
    assert run("add", "Visa balance 92.52", *today).exit_code == 1 and household.read_bytes() == before
    assert run("add", "Visa balance 92.52 on 31 March", *today).exit_code == 0
    assert "2026-04-01 balance Liabilities:Visa -92.52 USD" in " ".join(household.read_text("utf-8").split())
