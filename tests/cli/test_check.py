import json

import pytest

ENTRY = '2026-03-18 * "Aldi"\n  Expenses:Groceries  31.80 USD\n  Liabilities:Visa\n'
WORDS = "31.80 at Aldi on the Visa"


@pytest.fixture
def check(command, household):
    """Runs `beanproof check`, and sees that the ledger's folder is left as it was."""

    def run(*arguments, stdin=""):
        before = household.read_bytes()
        done = command("check", "-f", household, "--today", "2026-03-18", *arguments, stdin=stdin.encode())
        assert (list(household.parent.iterdir()), household.read_bytes()) == ([household], before)
        return done

    return run


def test_a_file_is_checked_against_its_words(check, tmp_path):
    (path := tmp_path / "entry.beancount").write_text(ENTRY, "utf-16")
    done = check(path, "--text", WORDS, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["decision"], answer["written"]) == (0, "accept", False)
    assert "-31.80 USD" in answer["entry"]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ((), 0, "no words to compare"),
        (("-", "--text", "3.18 at Aldi on the Visa"), 1, "neither state nor lead to"),
        (("--text", f"{WORDS} yesterday"), 3, "Date it 2026-03-17."),
    ],
)
def test_the_exit_status_is_the_decision(check, arguments, status, said):
    done = check(*arguments, stdin=ENTRY)
    assert done.returncode == status
    assert said in done.stdout


def test_each_row_of_a_batch_is_judged_alone(check):
    rows = [
        {"id": "a", "entry": ENTRY, "text": WORDS},
        {"id": "b", "entry": ENTRY},
        {"id": "c", "entry": ENTRY, "text": f"{WORDS} yesterday", "today": "2026-03-19"},
        {"id": "d", "entry": ENTRY.replace("31.80", "1/0")},
        {"id": "e", "entry": 'plugin "os"\n'},
        {"id": "f", "entry": ""},
        {"id": "g", "text": WORDS},
        {"id": "h", "entry": ENTRY, "text": "x" * 3000},
        {"id": "i", "entry": ENTRY.replace("Aldi", "\ud800")},
    ]
    done = check("--batch", "-", "--json", stdin="".join(json.dumps(row) + "\n" for row in rows) + "{\n")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [answer["id"] for answer in answers] == [*"abcdefghi", "10"]
    assert [answer["decision"] for answer in answers] == ["accept"] * 3 + ["reject"] * 7


@pytest.mark.parametrize("arguments", [("missing.beancount",), ("--batch", "-", "--text", WORDS)])
def test_wrong_usage_exits_with_2(check, arguments):
    done = check(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
