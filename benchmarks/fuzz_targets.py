"""The parsers that `fuzz.py` feeds. Their seeds are the project's examples and the strings in its tests."""

import ast
import datetime
import io
import json
import re
import zipfile
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import openpyxl

from beanproof import Bookkeeper, Note
from beanproof.agent.admission import MOST_NOTE_CHARACTERS
from beanproof.agent.llm.replies import read_reply
from beanproof.agent.llm.transcript import transcribe
from beanproof.agent.llm.uncertainty import token_certainty
from beanproof.agent.pipeline import Pipeline
from beanproof.ledger.ledger import Ledger
from beanproof.models.chat import Reply
from beanproof.models.chat_completion import read_completion
from beanproof.statements.files import read_statement
from beanproof.statements.statement import Charges, DateOrder, DecimalMark, Form, StatementError
from beanproof.text.facts import read_facts

ROOT = Path(__file__).parent.parent
TODAY = datetime.date(2026, 3, 18)

_LEDGER = (ROOT / "examples/household.beancount").read_text("utf-8") + (
    '\n2026-01-01 open Assets:Broker "FIFO"\n2026-01-01 open Income:Gains\n2026-01-01 open Assets:Euros EUR\n'
    '2026-02-02 * "Bought shares"\n  Assets:Broker  10 HOOL {10.00 USD}\n  Assets:Bank:Savings\n'
)
_OFX = (
    "OFXHEADER:100\n\n<OFX><STMTRS><CURDEF>USD\n<ACCTID>1\n<BANKTRANLIST>\n<STMTTRN><TRNTYPE>DEBIT"
    "<DTPOSTED>20260302230000[-3:BRT]<TRNAMT>-4.50<NAME>M&amp;S &#65;<MEMO><![CDATA[a<b]]></MEMO>"
    "<CURRENCY><CURSYM>EUR</CURRENCY></STMTTRN>\n</BANKTRANLIST></STMTRS></OFX>\n"
)
_ENTRY = '2026-03-17 * "Aldi" "Milk" #home\n  Expenses:Food:Groceries  31.80 USD\n  Liabilities:Card:Visa\n'
_SHARES = '2026-03-17 * "Sold"\n  Assets:Broker  -2 HOOL {10 USD} @ (6 * 2) USD\n  Assets:Cash\n'
_SHEET = "xl/worksheets/sheet1.xml"


@dataclass(frozen=True)
class Target:
    """A parser with its seeds."""

    seeds: Sequence[str]
    parse: Callable[[str, str], Hashable]
    """From a way and an input to the kind of answer. It raises only for a fault."""
    ways: Sequence[str]
    """How an input reaches the parser. Each is drawn as often as it stands here."""
    longest: int


def notes(folder: Path) -> Target:
    """`read_facts`, and now and then the whole way of a note: the reader, the compiler and the guard."""
    (path := folder / "main.beancount").write_text(_LEDGER, "utf-8")
    keeper, books = Bookkeeper.open(path, models=["builtin"]), Ledger.open(path).books
    examples = "".join(file.read_text("utf-8") for file in sorted(ROOT.glob("training/examples/*.txt")))
    tested = _strings("text", "amounts", "dates", "facts", "numerals")
    tested += _strings("reading", "holdings", "languages", "ways")

    def parse(way: str, text: str) -> Hashable:
        if way == "reader":
            verdict = keeper.propose(Note(text, TODAY))
            return verdict.decision, frozenset(finding.code for finding in verdict.findings)
        facts = read_facts(text, TODAY, books)
        assert all(0 <= start < end <= len(text) for start, end in facts.spans)
        assert all(figure.value.is_finite() for figure in facts.figures)
        return min(len(facts.figures), 4), min(len(facts.dates), 3), facts.date_vague, bool(facts.unreadable)

    seeds = re.findall(r"(?m)^([^#@\n].*?) =>", examples)[::10] + tested
    return Target(seeds, parse, ["read_facts"] * 30 + ["reader"], MOST_NOTE_CHARACTERS)


def statements(folder: Path) -> Target:
    """`read_statement` on every format, in several encodings and as raw bytes."""
    books, path, workbook = Ledger.from_text(_LEDGER).books, folder / "statement", _workbook()
    settled = Form(date_order=DateOrder.DMY, decimal=DecimalMark.POINT, charges=Charges.NEGATIVE)

    def parse(way: str, text: str) -> Hashable:
        if text.startswith("<worksheet"):
            path.write_bytes(_zipped(workbook | {_SHEET: text.encode(errors="replace")}))
        else:
            path.write_bytes(text.encode("utf-8" if way == "with options" else way, "replace"))
        account = "Liabilities:Card:Visa" if len(text) % 2 else "Assets:Bank:Checking"
        try:
            statement = read_statement(path, account, books, settled if way == "with options" else None)
        except StatementError as error:
            return tuple(re.findall(r"--[a-z-]+|\w+\.$", str(error)[-200:])[-1:])
        return frozenset(getattr(item.row, "code", "") for item in statement.items), len(statement.remarks)

    tables = [
        text
        for text in _strings("statements", "statements", "arithmetic", "formats", "layouts")
        if "\n" in text
    ]
    headed = [f"Date,Description,Amount\n{table}\n" for table in tables if table[0].isdigit()]
    archive = _zipped(workbook).decode("latin-1")
    visa = (ROOT / "examples/visa-march.csv").read_text("utf-8")
    seeds = [*[workbook[_SHEET].decode()] * 3, archive, visa, *[_OFX] * 8, *tables, *headed]
    ways = ["utf-8", "utf-8", "with options", "with options", "latin-1", "utf-16", "cp1251", "gb18030"]
    return Target(seeds, parse, ways, 40_000)


def replies(_: Path) -> Target:
    """A server's completion, the answer in it, its certainty, and the compiling of what it says."""
    ledger = Ledger.from_text(_LEDGER)
    reader, note = Pipeline(ledger).reader, Note("31.80 at Aldi on the Visa", TODAY)

    def parse(way: str, text: str) -> Hashable:
        try:
            reply = read_completion(json.loads(text)) if text.startswith('{"choices"') else None
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, Reply):
            reply = Reply(text, logprobs=tuple((token, -0.1) for token in re.findall("(?s).{1,4}", text)))
        answer = read_reply(reply)
        assert 0 <= (token_certainty(reply, answer) or 0) <= 1
        kind = min(len(answer.movements), 4), bool(answer.beancount), answer.fault
        if way == "read_reply" or not (answer.movements or answer.beancount):
            return kind
        trial = ledger.attempt(transcribe(answer, note, reader))
        return kind, frozenset(finding.code for finding in trial.findings)

    postings = [
        {"account": "Expenses:Food:Groceries", "change": "up", "amount": "1,031.80 - (500 * 2)"},
        {"account": "Liabilities:Card:Visa", "change": "up", "amount": 31.8},
    ]
    answer = json.dumps({"reasoning": "Food on the card.", "postings": postings})
    logprobs = {"content": [{"token": answer, "logprob": -0.25}]}
    choice = {"message": {"content": answer}, "finish_reason": "stop", "logprobs": logprobs}
    completion = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 4}})
    wrapped = f"<think>No entry?</think>\n```json\n{answer}\n```", f"Here:\n```beancount\n{_ENTRY}```\nDone."
    tested = _strings("agent", "answers", "repair") + _strings("ledger", "attempt")
    seeds = [*[answer, completion, _ENTRY, _SHARES, *wrapped] * 40, *tested]
    return Target(seeds, parse, ["read_reply", "read_reply", "compiled"], 20_000)


TARGETS: dict[str, Callable[[Path], Target]] = {"note": notes, "statement": statements, "reply": replies}


def _strings(layer: str, *subjects: str) -> list[str]:
    files = (ROOT / "tests" / layer / f"test_{subject}.py" for subject in subjects)
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8"))))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return sorted({value for value in values if isinstance(value, str) and len(value) > 7})


def _workbook() -> dict[str, bytes]:
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in ["Date", "Payee", "Amount"], [TODAY, "Aldi", -4.5], [46098, "Jo", "20,00"]:
        book.worksheets[0].append(row)
    book.save(content)
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.startswith("docProps")}


def _zipped(members: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()
