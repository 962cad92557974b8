"""`beanproof calibrate`, on a ledger's past and on files of cases."""

import datetime
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from beanproof import BeanproofError, Bookkeeper, Decision, Note
from beanproof.agent.calibration.thresholds import Calibration, Kind
from beanproof.cli import app
from beanproof.ledger.ledger import Ledger
from training.corpus import read_charts
from training.lessons import TODAY

TRIALS = Path(__file__).parents[2] / "training" / "trials"


@pytest.fixture
def calibrate(household):
    def run(*words):
        return CliRunner().invoke(
            app, ["calibrate", "-f", str(household), *map(str, words)], catch_exceptions=False
        )

    return run


@pytest.fixture
def knowing():
    """The address of a server that knows the postings for each text, and the table of them."""
    known = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            said = "\n".join(message["content"] for message in messages)
            text = json.loads(re.findall(r'(?m)^Note: (".*")$', said)[-1])
            legs = "".join(f"  {leg.account} {leg.number} {leg.currency}\n" for leg in known[text])
            reply = f'{TODAY} * "Entry"\n{legs}' if legs else "NO ENTRY"
            logprobs = {"content": [{"token": reply, "logprob": -0.01}]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": {"content": reply}, "logprobs": logprobs}]}).encode()
            )

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", known
        server.shutdown()


def weekly_shopping(household, accounts, bank_text=""):
    days = (datetime.date(2026, 3, 10) + datetime.timedelta(days=4 * at) for at in range(len(accounts)))
    with household.open("a", encoding="utf-8") as file:
        for at, (day, account) in enumerate(zip(days, accounts, strict=True)):
            file.write(f'\n{day} * "Aldi" ""\n  Expenses:{account}  {30 + at}.10 USD\n  Liabilities:Visa\n')
            file.write(f'    bank-text: "{bank_text}"\n' if bank_text else "")


def test_a_short_history_changes_nothing(household, calibrate):
    done = calibrate()
    assert done.exit_code == 0 and "too short to promise 2%" in done.stdout
    assert list(household.parent.iterdir()) == [household]


def test_a_replay_sets_the_threshold_for_rows_alone(household, calibrate):
    weekly_shopping(household, ["Groceries"] * 40, "POS ALDI 4411 SPRINGFIELD")
    assert "Coverage" in calibrate("--error", "0.1", "--dry-run").stdout
    assert list(household.parent.iterdir()) == [household]
    answer = json.loads(calibrate("--error", "0.1", "--limit", "35", "--json").stdout)
    assert (answer["kind"], answer["notes"], answer["wrong"], answer["stored"]) == ("rows", 35, 0, True)
    stored = json.loads((household.parent / ".beanproof" / "calibration.json").read_bytes())
    assert stored.keys() == {"version", "row_proposers"}


@pytest.mark.parametrize("bank_text, outcome", [("", "too-kind"), ("POS ALDI 4411 SPRINGFIELD", "set")])
def test_only_the_banks_text_lowers_a_threshold(household, calibrate, bank_text, outcome):
    weekly_shopping(household, ["Groceries"] * 40, bank_text)
    ledger = Ledger.open(household)
    Calibration.store(ledger, Kind.ROWS, "builtin", {"threshold": 1.0})
    assert json.loads(calibrate("--error", "0.1", "--json").stdout)["outcome"] == outcome
    assert (Calibration.load(ledger).threshold(Kind.ROWS, "builtin") < 1) is bool(bank_text)


@pytest.mark.parametrize("weights", [{}, {"weights": "0123456789abcdef"}])
@pytest.mark.parametrize("stored, in_force", [(0.3, 0.9), (0.97, 0.97), (None, None)])
def test_a_threshold_of_other_weights_only_raises_the_bar(household, weights, stored, in_force):
    path = Calibration.path(ledger := Ledger.open(household))
    path.parent.mkdir()
    path.write_text(json.dumps({"version": 1, "row_proposers": {"builtin": {"threshold": stored} | weights}}))
    assert Calibration.load(ledger).threshold(Kind.ROWS, "builtin") == in_force


def test_a_reader_that_is_often_wrong_here_loses_its_accepts(household, calibrate, tmp_path, note):
    postings = [
        [["Expenses:Rent", f"{amount}"], ["Liabilities:Visa", f"-{amount}"]] for amount in range(30, 60)
    ]
    cases = [{"text": f"{pairs[0][1]} at Aldi on the Visa", "postings": pairs} for pairs in postings]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases * 2)), "utf-8")
    keeper = Bookkeeper.open(household)
    assert keeper.propose(note("31.80 at Aldi on the Visa")).decision is Decision.ACCEPT
    done = calibrate("--cases", tmp_path / "cases.jsonl", "--error", "0.2", "--today", "2026-03-18")
    assert "on 30 worded notes" in done.stdout
    assert keeper.propose(note("31.80 at Aldi on the Visa")).decision is Decision.REVIEW


@pytest.mark.parametrize(
    "line",
    [
        "nonsense",
        '{"text": "lunch"}',
        '{"text": "lunch", "postings": [["Expenses:Lunch", "5"]]}',
        '{"text": "lunch", "postings": [["Expenses:Rent", "NaN"]]}',
        '{"text": "lunch", "postings": 3}',
        '{"text": "lunch", "postings": null, "today": "soon"}',
    ],
)
def test_a_bad_case_is_named(calibrate, tmp_path, line):
    (tmp_path / "cases.jsonl").write_text(f"\n{line}\n", "utf-8")
    with pytest.raises(BeanproofError, match="Line 2 of"):
        calibrate("--cases", tmp_path / "cases.jsonl")


@pytest.mark.parametrize("words", ["--error 2", "--error 0", "--defer nan", "--error 0.1 --defer 0.1"])
def test_wrong_usage(calibrate, words):
    assert calibrate(*words.split()).exit_code == 2


def test_a_strong_model_gets_past_the_reader_once_it_is_calibrated(calibrate, knowing, tmp_path, monkeypatch):
    (address, known), (chart, *_) = knowing, read_charts(TRIALS / "round3-business.txt")
    known.update({example.text: example.postings for example in chart.examples})
    examples = [example for example in chart.examples if example.postings]
    ledger = tmp_path / "ledger.beancount"
    opens = (
        f"2000-01-01 open {one.name}\n" + "  default: TRUE\n" * one.default for one in chart.accounts.values()
    )
    ledger.write_text(f'option "operating_currency" "{chart.currency}"\n{"".join(opens)}', "utf-8")
    cases = (
        {"text": one.text, "postings": [[leg.account, str(leg.number)] for leg in one.postings]}
        for one in examples[::2]
    )
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)), "utf-8")
    monkeypatch.setenv("BEANPROOF_CALIBRATION", str(tmp_path / "elsewhere" / "calibration.json"))

    def accepted(*models):
        keeper = Bookkeeper.open(ledger, models=models, base_url=address)
        verdicts = [keeper.propose(Note(example.text, TODAY)) for example in examples[1::2]]
        return sum(verdict.decision is Decision.ACCEPT for verdict in verdicts) / len(verdicts)

    untested = accepted("builtin", "vllm/knowing")
    model = "--model", "vllm/knowing", "--base-url", address
    assert "Stored" in calibrate("--cases", tmp_path, *model, "--error", "0.2", "--today", TODAY).stdout
    calibrated = accepted("builtin", "vllm/knowing")
    assert calibrated >= 0.75 and calibrated > untested >= accepted("builtin")
