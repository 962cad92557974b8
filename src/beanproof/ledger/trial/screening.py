"""What untrusted text must pass before Beancount's parser may see it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from beanproof.findings import Code, Finding
from beanproof.ledger.compiler import Token, tokens
from beanproof.ledger.render import UNPRINTABLE, printable

MAX_CHARACTERS = 65_536
MAX_TOKENS_ON_A_LINE = 100
MAX_DIGITS = 40
MAX_WORD = 1000
"""The time that Beancount's lexer takes can grow with the square of a word's length."""

_STRUCTURE = {"EOL", "INDENT", "DATE", "TXN", "OPEN", "FLAG", "CAPITAL", "KEY", "COLON", "COMMA", "HASH"}
_VALUES = {"ACCOUNT", "CURRENCY", "NUMBER", "STRING", "TAG", "LINK", "BOOL", "NONE"}
_SIGNS = {"PLUS", "MINUS", "ASTERISK", "SLASH", "LPAREN", "RPAREN"}
_VALUATIONS = {"AT", "ATAT", "LCURL", "RCURL", "LCURLCURL", "RCURLCURL"}
_ALLOWED = _STRUCTURE | _VALUES | _SIGNS | _VALUATIONS
_COMMANDS = {"OPTION", "PLUGIN", "INCLUDE", "PUSHTAG", "POPTAG", "PUSHMETA", "POPMETA"}
_OTHER_DIRECTIVES = {
    "BALANCE",
    "CLOSE",
    "COMMODITY",
    "PAD",
    "EVENT",
    "QUERY",
    "CUSTOM",
    "PRICE",
    "NOTE",
    "DOCUMENT",
}
_GROUPED = re.compile(rb"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_SHAPE = 'Write a line like 2026-03-17 * "Payee" "Narration", then one indented line for each account.'


def syntax_error(lines: Sequence[str], number: int, fault: str, hint: str = _SHAPE) -> Finding:
    """A finding that quotes the line at fault."""
    if not 1 <= number <= len(lines):
        return Code.SYNTAX_ERROR.finding(f"The entry {fault}.", hint)
    quoted = printable(lines[number - 1].strip()[:100])
    return Code.SYNTAX_ERROR.finding(f"Line {number} of the entry {fault}: {quoted}", hint)


def screen(text: str) -> list[Finding]:
    """Why `text` must not be parsed; nothing if it may be. Each line gives at most one finding."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if match := UNPRINTABLE.search(line.replace("\t", " ")):
            fault = f"has the invisible character U+{ord(match[0]):04X}"
            return [syntax_error(lines, number, fault, "Remove that character.")]
        if any(len(word) > MAX_WORD for word in line.split()):
            return [syntax_error(lines, number, f"has more than {MAX_WORD:,} characters without a space")]
    words = [token for token in tokens(text.encode()) if token.kind != "EOL"]
    for token in words:
        if token.kind == "STRING" and b"\n" in token.text:
            opened = text.count("\n", 0, text.find(token.text.decode())) + 1
            return [syntax_error(lines, opened, "opens a quotation that it does not close")]
    by_line = {number: list(group) for number, group in groupby(words, key=lambda token: token.line)}
    faults = (
        next(_faults(lines, number, by_line.get(number, [])), None) for number in range(1, len(lines) + 1)
    )
    return [fault for fault in faults if fault]


def _faults(lines: Sequence[str], number: int, words: Sequence[Token]) -> Iterator[Finding]:
    kinds = [token.kind for token in words]
    directive = words[1:2] if kinds[:1] == ["DATE"] else []
    for token in (*words[:1], *directive):
        if token.kind in _COMMANDS or (directive and token.kind in _OTHER_DIRECTIVES):
            yield _forbidden(number, f"a `{token.text.decode()}` directive")
    line = lines[number - 1]
    if line and line[0] not in " \t;" and kinds[:1] != ["DATE"]:
        # Beancount would skip some of these without a word, and a posting with them.
        yield syntax_error(lines, number, "is not indented and does not begin with a valid date")
    if len(words) > MAX_TOKENS_ON_A_LINE:
        yield syntax_error(lines, number, f"has more than {MAX_TOKENS_ON_A_LINE} parts")
    for token, following in pairwise([*words, Token("EOL", number, b"", None)]):
        if token.kind not in _ALLOWED:
            yield syntax_error(lines, number, "is not valid Beancount")
        elif token.kind == "KEY" and token.value in {"filename", "lineno"}:
            yield _forbidden(number, f"the metadata `{token.value}`, which would hide where it stands")
        elif token.kind == "SLASH" and not (following.kind == "NUMBER" and following.value):
            yield syntax_error(lines, number, "divides by zero or by a formula", "Write the amount itself.")
        elif token.kind == "NUMBER" and len(token.text) > MAX_DIGITS:
            yield syntax_error(lines, number, f"has a number of more than {MAX_DIGITS} digits")
        elif token.kind == "NUMBER" and b"," in token.text and not _GROUPED.fullmatch(token.text):
            yield syntax_error(lines, number, "has a decimal comma", "Write decimals with a point: 0.125.")


def _forbidden(number: int, what: str) -> Finding:
    return Code.FORBIDDEN_DIRECTIVE.finding(
        f"Line {number} of the entry has {what}.",
        "Remove it. Only transactions and `open` directives can be added.",
    )
