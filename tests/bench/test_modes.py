"""`bench run --mode`, with a scripted model whose first answers are known to be bad."""

import json

import pytest
from click.testing import CliRunner

from beanproof.bench.items import Item, Label, TransactionClass
from beanproof.bench.runs import Run
from beanproof.cli import app
from tests.bench.scripted_server import serving

MODEL = "openai/scripted"
CASES = [
    {
        "text": "31.80 at Aldi on the Visa",
        "postings": [["Expenses:Groceries", 31.8], ["Liabilities:Visa", -31.8]],
    },
    {"text": "Should I spend 31.80 at Aldi on the Visa?", "postings": None},
]


def careless(request):
    """Book the groceries whatever the note says, and get the sum right only when told."""
    owed = "31.80" if "refused" in request["messages"][-1]["content"] else "31.08"
    return f'2026-03-09 * "Aldi"\n  Expenses:Groceries 31.80 USD\n  Liabilities:Visa -{owed} USD'


def bench(*arguments):
    return CliRunner().invoke(app, ["bench", "run", *map(str, arguments)])


def rows(result, *columns):
    lines = (line for line in result.stdout.splitlines() if line.startswith("| "))
    head, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {(row[0], row[1]): [row[head.index(column)] for column in columns] for row in body}


@pytest.fixture
def keyed(household, tmp_path):
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in CASES))
    return "--cases", tmp_path / "cases.jsonl", "-f", household, "--out", tmp_path / "run"


def test_modes_share_their_requests_and_are_graded_by_the_key(keyed, tmp_path):
    columns = "Right", "Wrong but accepted", "Deferred", "Rightly unbooked", "Rounds", "Tokens read"
    with serving(careless) as server:
        command = *keyed, "--mode", "all", "--model", MODEL, "--model", f"builtin,{MODEL}"
        table = rows(bench(*command, "--base-url", server.url), *columns)
        assert len(server.requests) == 8
        assert rows(bench(*command, "--base-url", server.url, "--replay"), *columns) == table
        assert len(server.requests) == 8
    assert table[MODEL, "one-shot"] == table[MODEL, "constrained"] == ["0", "0", "1", "1", "1.00", "10"]
    assert table[MODEL, "compiler-loop"] == ["1", "1", "0", "0", "2.00", "20"]
    assert table[MODEL, "agent"] == ["1", "0", "0", "1", "2.00", "20"]
    assert table[f"builtin then {MODEL}", "agent"][:4] == ["1", "0", "0", "1"]
    assert len((tmp_path / "run" / "outcomes.jsonl").read_text().splitlines()) == 10


def test_a_failed_request_is_counted_and_asked_again(keyed):
    command = *keyed, "--mode", "one-shot", "--model", MODEL, "--base-url"
    with serving(lambda _: (404, {"error": {"message": "gone"}})) as server:
        failed = bench(*command, server.url)
    assert rows(failed, "No reply") == {(MODEL, "one-shot"): ["2"]} and "2 answer" in str(failed.exception)
    with serving(careless) as server:
        assert bench(*command, server.url).exit_code == 0


def test_imported_outputs_are_scored_only_by_a_persons_label(tmp_path):
    def item(number, sign):
        text = (
            '2024-04-02 * "Supplier"\n  Liabilities:Current:TradeAndOtherPayables 500 EUR\n'
            f"  Assets:Current:CashAndCashEquivalents {sign}500 EUR\n"
        )
        scenario = "SAP pays 500 EUR in cash to its suppliers, reducing its current trade payables."
        return Item(str(number), "m", "SAP", "cash", number, "chat", scenario, transaction=text)

    run = Run.create(tmp_path / "study")
    run.write_items([item(1, "-"), item(2, "-"), item(3, "")])
    run.add_labels([Label("1", "someone", transaction_class=TransactionClass.CORRECT_COMPILES)])
    result = bench("--from", run.path, "--mode", "all", "--out", tmp_path / "run")
    table = rows(result, "Compile", "Mended", "Right", "Accepted, not scored")
    assert table["imported/no-model", "one-shot"] == ["2", "0", "1", "1"]
    assert table["imported/no-model", "agent"][:2] == ["3", "1"]


@pytest.mark.parametrize(
    "flags",
    [
        ["--mode", "best", "--model", "builtin"],
        ["--mode", "one-shot", "--model", "builtin"],
        ["--mode", "agent", "--model", "builtin", "--replay"],
        ["--mode", "agent", "--model", "nonesuch"],
        ["--replay", "--model", "builtin"],
    ],
)
def test_wrong_usage_makes_no_folder(keyed, tmp_path, flags):
    assert bench(*keyed, *flags).exit_code != 0
    assert not (tmp_path / "run").exists()
