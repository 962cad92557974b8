"""What a model's reply says, whether it kept to the schema or wrote Beancount."""

import ast
import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from beanproof.findings import Code, Finding
from beanproof.models.chat import Reply, without_thoughts

MOST_REPLY_CHARACTERS = 20_000
_MOST_OBJECTS = 10
"""Each one that is tried may be decoded to the end of the reply."""
_OBJECT = re.compile(r'\{\s*"(?:reasoning|postings)"')
_DIRECTIVE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?\s+(?:[*!\"]|txn\b|[a-z]+\s+\S+:)|(?:plugin|include|option) \""
)
_POSTING = re.compile(r"(?:[*!] +)?[^\W\d_a-z][^\s:\"]*:[^\s\"]")
_NO_ENTRY = re.compile(r"\bNO ENTRY\b|^[^\w\n]*no entry\b", re.MULTILINE)
_SUM = re.compile(r"[0-9.+*/() -]{1,60}")
_GROUPING = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_LARGEST = Decimal(10) ** 18

_CUT_OFF = Code.CUT_OFF.finding("The reply was cut off before its end.", "Give only the entry.")
_TOO_LONG = Code.REPLY_TOO_LONG.finding(
    f"The reply is longer than {MOST_REPLY_CHARACTERS:,} characters.", "Give only the entry."
)
_UNREADABLE = Code.UNREADABLE_REPLY.finding("The reply holds no entry.", "Use the form of the example.")


@dataclass(frozen=True, slots=True)
class Movement:
    """An account that goes up or down."""

    account: str
    up: bool
    amount: Decimal


@dataclass(frozen=True, slots=True)
class Answer:
    """Movements, Beancount text or a fault. With none of them, the model says that there is no entry."""

    source: str
    """The part of the reply that holds the answer, letter for letter."""
    movements: tuple[Movement, ...] = ()
    beancount: str = ""
    fault: Finding | None = None


def read_reply(reply: Reply) -> Answer:
    """Find the answer among thoughts, code fences and chatter."""
    said = without_thoughts(reply.text).strip()
    if reply.cut_off:
        # What is there may compile, with an amount short of a digit or without its last postings.
        return Answer(said, fault=_CUT_OFF)
    if len(said) > MOST_REPLY_CHARACTERS:
        return Answer(said[:MOST_REPLY_CHARACTERS], fault=_TOO_LONG)
    if answer := _structured(said):
        return answer
    if beancount := _beancount(said):
        return Answer(said, beancount=beancount)
    return Answer(said, fault=None if _NO_ENTRY.search(said) else _UNREADABLE)


def _structured(said: str) -> Answer | None:
    """The last object that has postings."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
    for start in reversed(list(_OBJECT.finditer(said))[-_MOST_OBJECTS:]):
        try:
            fields, end = decoder.raw_decode(said, start.start())
            postings = fields["postings"]
        except (ValueError, KeyError, RecursionError):
            continue
        source = said[start.start() : end]
        try:
            return Answer(source, tuple(map(_movement, postings or ())))
        except (ValueError, TypeError, KeyError, ArithmeticError, SyntaxError):
            message = "A posting lacks an account, a change of up or down, or an amount above zero."
            return Answer(source, fault=Code.UNREADABLE_REPLY.finding(message, _UNREADABLE.hint))
    return None


def _movement(fields: Any) -> Movement:
    account, change = fields["account"], str(fields["change"]).lower()
    # An account goes into Beancount text as it is, so it must be one word.
    if not re.fullmatch(r"[\w:-]{1,300}", account) or change not in ("up", "down"):
        raise ValueError(account)
    written = _GROUPING.sub(lambda match: match[0].replace(",", ""), fields["amount"]).strip()
    if not _SUM.fullmatch(written):
        raise ValueError(written)
    amount = work_out(written)
    if not 0 < amount < _LARGEST:
        raise ValueError(written)
    return Movement(account, change == "up", amount)


def work_out(written: str) -> Decimal:
    """Return the value of arithmetic on decimal numbers, such as `400 - 35 * 1.19`."""
    return _worked_out(ast.parse(written, mode="eval").body, written)


def _worked_out(node: ast.expr, written: str) -> Decimal:
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_worked_out(node.left, written), _worked_out(node.right, written))
    if isinstance(node, ast.Constant):
        return Decimal(written[node.col_offset : node.end_col_offset])
    raise ValueError(written)


def _beancount(said: str) -> str:
    """Keep each directive with the lines below it. Only the indentation and blank lines are changed."""
    kept: list[str] = []
    margin: int | None = None
    for line in said.splitlines():
        words, indent = line.strip().strip("`"), len(line) - len(line.lstrip())
        if _DIRECTIVE.match(words):
            kept += ["", words]
            margin = indent
        elif words and margin is not None and (indent > margin or _POSTING.match(words)):
            kept.append(f"  {words}")
        elif line.strip() and not words.startswith(";"):
            margin = None
    return "\n".join(kept).strip() + "\n" if kept else ""
