import json

import pytest
from click.testing import CliRunner

from beanproof import Bookkeeper, Form, UnsettledError
from beanproof.cli import app
from beanproof.cli.terminal.screen import Screen

ACCOUNT = "Assets:Checking"
OPEN = "Date,Description,Amount\n02/03/2026,Aldi,-4590\n"


@pytest.fixture
def run(household, tmp_path, monkeypatch):
    def run(text, *flags, keys=None):
        (path := tmp_path / "bank.csv").write_text(text, "utf-8")
        monkeypatch.setattr(Screen, "can_ask", keys is not None)
        words = ["import", str(path), "-f", str(household), "-a", ACCOUNT, "--today", "2026-12-31", *flags]
        return CliRunner().invoke(app, words, keys)

    return run


def test_each_question_shows_the_row_both_ways_and_is_asked_once(run):
    asked = run(OPEN, keys="what?\n1\n2\ny\n")
    assert "1. 2 March 2026\n  2. 3 February 2026" in asked.stdout
    assert "1. -4,590.00 USD: Aldi\n  2. -45.90 USD: Aldi" in asked.stdout
    later = run(OPEN.replace("02/03", "04/05"), "--dry-run", "--json")
    row = json.loads(later.stdout)["row"]
    assert (row["date"], row["amount"]) == ("2026-05-04", "-45.90")
    assert "--unit cents, as you answered before" in later.stderr
    assert isinstance(run(OPEN.replace("Description", "Payee"), "--dry-run").exception, UnsettledError)


@pytest.mark.parametrize(
    ("flags", "keys"), [([], "\n"), (["--dry-run"], "1\n2\n"), ([], "1\n2\nn\n"), (["--yes"], "1\n2\n")]
)
def test_an_answer_is_kept_only_with_its_import(run, household, flags, keys):
    before = household.read_bytes()
    run(OPEN, *flags, keys=keys)
    again = run(OPEN, "--yes")
    assert household.read_bytes() == before
    assert "--date-order dmy: 2 March 2026" in str(again.exception)


def test_a_program_gets_the_question_as_a_value(household, tmp_path):
    (path := tmp_path / "bank.csv").write_text(OPEN.replace("4590", "45.90"), "utf-8")
    importer = Bookkeeper.open(household).importer
    with pytest.raises(UnsettledError) as raised:
        importer.read(path, ACCOUNT)
    question = raised.value.question
    answered = importer.read(path, ACCOUNT, question.answer(question.choices[1], Form()))
    importer.remember(ACCOUNT, {question: question.choices[1]})
    assert importer.read(path, ACCOUNT).items == answered.items
    assert answered.items[0].row.date.month == 2
    with pytest.raises(UnsettledError):
        importer.read(path, "Liabilities:Visa")
