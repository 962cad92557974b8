"""The pre-commit check in a real git repository, on the household ledger: Aldi on the Visa, and a salary."""

import datetime
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from beanproof import BeanproofError, Decision
from beanproof.cli import app
from beanproof.integrations.precommit import inspect

TODAY = datetime.date(2026, 3, 18)


def aldi(day="2026-03-16", amount="31.80", account="Expenses:Groceries"):
    return f'\n{day} * "Aldi" "Groceries"\n  {account}  {amount} USD\n  Liabilities:Visa\n'


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def doubts(ledger):
    verdicts = inspect(ledger, TODAY).verdicts
    return {place: [finding.code for finding in verdict.findings] for place, verdict in verdicts.items()}


@pytest.fixture
def git(household, monkeypatch):
    """A function that runs git in the ledger's new repository, free of the user's own settings."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")

    def run(*arguments, check=True):
        words = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org", *arguments]
        return subprocess.run(words, cwd=household.parent, capture_output=True, text=True, check=check)

    run("init")
    return run


@pytest.fixture
def commit(git):
    return lambda: (git("add", "."), git("commit", "-m", "Books"))


def test_git_refuses_a_commit_that_books_an_entry_twice(household, git, commit):
    commit()
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_bytes())
    script = household.parent / ".git" / "hooks" / "pre-commit"
    append(script, f"#!/bin/sh\n{shlex.quote(sys.executable)} -m {hook['entry']} -f main.beancount\n")
    script.chmod(0o755)
    append(household, aldi("2026-03-09", "28.40"))
    refused = git("commit", "-am", "Again", check=False)
    assert refused.returncode and "main.beancount:21: Aldi" in refused.stderr
    assert "may be booked already" in refused.stderr


@pytest.mark.parametrize("checked_out", ["topic", "trunk", "edited"])
def test_the_commits_that_the_framework_names_are_checked(household, git, commit, monkeypatch, checked_out):
    git("switch", "-c", "trunk")
    commit()
    git("switch", "-c", "topic")
    for entry in aldi("2026-03-09", "28.40"), aldi():
        append(household, entry)
        commit()
    git("switch", "trunk")
    household.write_text(household.read_text().replace('"Salary"', '"Wages"'))
    commit()
    git("switch", "trunk" if checked_out == "trunk" else "topic")
    if checked_out == "edited":
        append(household, aldi(account="Expenses:Unknown"))
    before = git("status", "--short").stdout
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "trunk")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "topic")
    assert doubts(household) == {"main.beancount:21": ["duplicate"], "main.beancount:25": []}
    assert git("status", "--short").stdout == before
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "origin/trunk")
    with pytest.raises(BeanproofError, match="no commit origin/trunk"):
        doubts(household)


def test_a_first_commit_checks_everything(household, git):
    git("add", ".")
    assert list(doubts(household).values()) == [[], [], []]
    assert inspect(household, datetime.date(2030, 1, 1)).decision is Decision.ACCEPT
    append(household, aldi(account="Expenses:Fod"))
    git("add", ".")
    assert "Expenses:Fod" in inspect(household, TODAY).errors[0].message


def test_new_entries_in_included_files_are_not_their_own_duplicates(household, commit):
    append(household, 'include "years/*.bean"\n')
    append(household.parent / "years" / "a.bean", aldi("2026-01-05", "40.00"))
    commit()
    append(household.parent / "years" / "a.bean", aldi())
    append(household.parent / "years" / "März b.bean", aldi("2999-03-01", "35.00"))
    assert doubts(household) == {"years/a.bean:6": [], "years/März b.bean:2": ["implausible-date"]}


def test_moving_aligning_and_renaming_add_nothing(household, git, commit):
    append(household, 'include "*.bean"\n')
    append(household.parent / "a.bean", aldi() + aldi("2026-01-05"))
    commit()
    git("mv", "a.bean", "b.bean")
    (household.parent / "b.bean").write_bytes(
        aldi().replace("  ", "     ").replace("\n", " ; x\r\n").encode()
    )
    append(household, aldi("2026-01-05"))
    git("add", ".")
    assert inspect(household, TODAY).added == 0


def test_entries_that_need_each_other_pass_together(household, commit):
    append(household, "\n2026-03-01 balance Assets:Checking 3000.00 USD\n")
    commit()
    append(
        household,
        """
2026-03-10 open Assets:Broker
2026-03-11 * "Fernwood" "Salary"
  Assets:Checking  3000.00 USD
  Income:Salary
2026-03-12 * "Buy"
  Assets:Broker  40 HOOL {100.00 USD}
  Assets:Checking
2026-03-13 * "Sell"
  Assets:Broker  -10 HOOL {}
  Assets:Checking  1000.00 USD
2026-03-14 balance Assets:Checking 3000.00 USD
""",
    )
    found = doubts(household)
    assert len(found) == 3 and not {"negative-balance", "no-lot"} & {c for cs in found.values() for c in cs}


@pytest.mark.parametrize(
    "text", [aldi("2026-03-03"), "\n2026-03-12 balance Assets:Checking 1.00 USD\n", "\nlunch 12\n"]
)
def test_a_new_error_blocks_wherever_it_stands_and_an_old_one_does_not(household, commit, text):
    append(household, "\n2026-03-10 balance Liabilities:Visa -92.52 USD\n2026-03-11 close Assets:Gone\n")
    commit()
    append(household, aldi())
    assert inspect(household, TODAY).decision is Decision.ACCEPT
    append(household, text)
    assert inspect(household, TODAY).decision is Decision.REJECT


def test_mending_a_committed_division_by_zero(household, commit):
    sound = household.read_bytes()
    append(household, aldi(amount="1/0"))
    commit()
    household.write_bytes(sound + aldi().encode())
    assert doubts(household) == {"main.beancount:21": []}


def test_doubts_can_be_allowed(household, commit):
    commit()
    append(household, aldi() * 2)
    words = ["pre-commit", "-f", str(household), "--today", "2026-03-18"]
    assert CliRunner().invoke(app, words).exit_code == 3
    allowed = CliRunner().invoke(app, [*words, "--allow-doubts"])
    assert allowed.exit_code == 0 and "twice" in allowed.output


def test_a_file_that_is_not_what_would_be_committed_is_an_error(household, git):
    git("add", ".")
    append(household, aldi())
    with pytest.raises(BeanproofError, match="edited after it was staged"):
        inspect(household, TODAY)


def test_a_ledger_outside_any_repository_is_an_error(household, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(household.parent.parent))
    with pytest.raises(BeanproofError, match="Can't compare"):
        inspect(household, TODAY)
