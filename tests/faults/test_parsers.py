"""What benchmarks/fuzz.py found, and the limits that no other test reaches."""

import datetime
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest

from beanproof import Bookkeeper, inputs
from beanproof.agent import admission
from beanproof.agent.llm import replies
from beanproof.agent.llm.uncertainty import token_certainty
from beanproof.cli import batch
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.trial import screening
from beanproof.models import chat_server
from beanproof.models.chat import ChatFailed, Meter, Reply, Request
from beanproof.models.chat_settings import settings_for
from beanproof.statements import statement
from beanproof.statements.files import read_statement
from beanproof.statements.formats.ofx import read_ofx
from tests.bench.scripted_server import serving

LEDGER = Ledger.from_text("2026-01-01 open Assets:Bank USD\n2026-01-01 open Expenses:Food\n")
ANSWER = json.dumps({"postings": [{"account": "Expenses:Food", "change": "up", "amount": "4.50"}]})


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "statement").write_text(text, "utf-8")
        return read_statement(path, "Assets:Bank", LEDGER.books)

    return read


@pytest.mark.parametrize(
    ("text", "movements"),
    [
        pytest.param("Well" + "```\n" * 200_000, 0, id="fences"),
        pytest.param('{"postings":' * 200_000, 0, id="nested objects"),
        pytest.param(ANSWER.replace("4.50", " " * 800_000 + "4.50"), 1, id="spaces in a value"),
    ],
)
def test_a_reply_that_repeats_itself_is_read_in_one_pass(monkeypatch, text, movements):
    # With the limit lifted, quadratic work on these would take from minutes to hours.
    monkeypatch.setattr(replies, "MOST_REPLY_CHARACTERS", len(text))
    answer = replies.read_reply(reply := Reply(text, logprobs=((text, 0.0),)))
    assert len(answer.movements) == movements
    assert token_certainty(reply, answer) == (1.0 if movements else None)


def test_a_character_number_of_thousands_of_digits_in_ofx_stays_text(read):
    row = f"<STMTTRN><DTPOSTED>20260302<TRNAMT>-4.50<NAME>&#65;&#{'6' * 5000};</STMTTRN>"
    (item,) = read(f"<OFX>{row}</OFX>").items
    assert item.text.startswith("A&#666") and item.row.date == datetime.date(2026, 3, 2)


def test_an_ofx_memo_in_many_pieces_stops_growing():
    text = "<OFX><STMTTRN>" + "<MEMO>piece" * 2000 + "</OFX>"
    (item,) = read_ofx(text, statement.Form(), "Assets:Bank", "USD").items
    assert item.text.startswith("piece piece") and len(item.text) <= 1000


@pytest.mark.parametrize("text", ["{} things at Aldi", "{} dollars 50 cents at Aldi"])
def test_a_scale_that_makes_more_digits_than_decimal_keeps_is_no_crash(household, note, text):
    assert Bookkeeper.open(household).propose(note(text.format("9" * 27 + "k"))).decision != "accept"


def test_too_long_a_reply_is_refused_and_its_thoughts_do_not_count():
    padding = "x" * replies.MOST_REPLY_CHARACTERS
    assert replies.read_reply(Reply(f"<think>{padding}</think>{ANSWER}")).movements
    fault = replies.read_reply(Reply(padding + ANSWER)).fault
    assert (fault.code, fault.message) == ("reply-too-long", "The reply is longer than 20,000 characters.")


def test_a_response_without_end_is_broken_off():
    with serving() as server:

        class Endless(server.RequestHandlerClass):
            def do_POST(self):
                self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(200)
                self.end_headers()
                with suppress(OSError):
                    while True:
                        self.wfile.write(b" " * 2**16)

        server.RequestHandlerClass = Endless
        chat = chat_server.ServerChat(settings_for("vllm/m", server.url))
        with pytest.raises(ChatFailed, match="is over 16 MiB"):
            chat.ask(Request((("user", "Hello"),)), Meter())
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("amount", "said"),
    [
        ("1 USD ;" + "x" * screening.MAX_CHARACTERS, "the limit is 65,536"),
        ("1 + " * screening.MAX_TOKENS_ON_A_LINE + "1 USD", "more than 100 parts"),
        ("1" * (screening.MAX_DIGITS + 1) + " USD", "more than 40 digits"),
        ("open" * 16_000, "more than 1,000 characters without a space"),
    ],
    ids=["characters", "parts", "digits", "word"],
)
def test_an_entry_over_a_limit_is_told_which(amount, said):
    (finding,) = LEDGER.attempt(f'2026-03-02 * ""\n  Expenses:Food {amount}\n  Assets:Bank\n').findings
    assert said in finding.message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("2026-03-02,Shop,-1" + ",x" * statement.MOST_COLUMNS, "more than 200 columns"),
        ("<OFX>" + "<STMTTRN>" * (statement.MOST_ROWS + 1), "more than 20,000 rows"),
        ("Date" + "\n" * (statement.SHEET_LINES + 1), "more than 20,000 rows"),
    ],
    ids=["columns", "OFX rows", "blank lines"],
)
def test_a_statement_over_a_limit_is_told_which(read, text, said):
    with pytest.raises(statement.StatementError, match=said):
        read(text)


def test_the_table_states_the_limits_that_apply():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text("utf-8").partition("## Limits")[2]
    stated = {
        name: [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", limit)]
        for name, limit in re.findall(r"(?m)^\| (.+?) \| (.*?\d.*?) \|", page)
    }
    assert stated == {
        "A note": [admission.MOST_NOTE_CHARACTERS],
        "`today`, and a bank row's date": [admission.YEARS[0], admission.YEARS[-1]],
        "An entry": [
            screening.MAX_CHARACTERS,
            screening.MAX_TOKENS_ON_A_LINE,
            screening.MAX_DIGITS,
            screening.MAX_WORD,
        ],
        "A batch": [batch.MOST_ROWS, inputs.MOST_BYTES / 2**20],
        "A statement": [statement.MOST_ROWS, statement.MOST_BYTES / 2**20, statement.MOST_COLUMNS],
        "A workbook, unpacked": [statement.MOST_UNPACKED_BYTES / 2**20],
        "A model's reply, less its thoughts": [replies.MOST_REPLY_CHARACTERS],
        "A model server's whole response": [chat_server.MOST_BYTES / 2**20],
    }
