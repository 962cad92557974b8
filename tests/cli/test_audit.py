import json

from click.testing import CliRunner

from beanproof.cli import app

STRAY = '\n2062-03-09 * "Aldi\x1b[2J" ""\n  Expenses:Groceries  31.80 USD\n  Liabilities:Visa\n'


def audit(ledger, *options):
    return CliRunner().invoke(app, ["audit", "-f", str(ledger), "--today", "2026-03-18", *options])


def test_clean_books_pass_and_all_prints_each_entry(household):
    assert (audit(household).exit_code, audit(household).stdout) == (0, "")
    rows = [json.loads(line) for line in audit(household, "--all", "--json").stdout.splitlines()]
    assert {(row["file"], row["line"]) for row in rows} == {(str(household), line) for line in (9, 13, 17)}
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert list(household.parent.iterdir()) == [household]


def test_an_odd_entry_is_named_and_sets_the_exit_status(household):
    household.write_text(household.read_text("utf-8") + STRAY, "utf-8")
    done = audit(household)
    assert done.exit_code == 3
    assert "main.beancount:21:" in done.stdout
    assert "  date: " in done.stdout
    assert "\x1b[2J" not in done.stdout
    assert audit(household, "--threshold", "99").exit_code == 0
    assert audit(household, "--since", "2063-01-01").exit_code == 0


def test_wrong_usage_exits_2(household):
    assert audit(household, "--since", "March").exit_code == 2
    assert audit(household, "--threshold", "nan").exit_code == 2
