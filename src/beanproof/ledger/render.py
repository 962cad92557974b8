"""An entry as Beancount text, in which whatever was text stays text."""

import re
import unicodedata

from beanproof.records import Entry

UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
"""Characters that break a line, steer a terminal, reorder what is shown, or have no UTF-8 form."""

_FLAGS = frozenset("*!&#?%ABCDEFGHIJKLMNOPQRSTUVWXYZ")


def render(entry: Entry) -> str:
    """The entry with a two-space indent. A tag or link that Beancount can't spell is kept in a comment."""
    payee = printable(entry.payee)
    head = [entry.date.isoformat(), entry.flag if entry.flag in _FLAGS else "!"]
    head += [quote(payee)] if payee else []
    head.append(quote(entry.narration))
    labels = [("#", tag) for tag in entry.tags] + [("^", link) for link in entry.links]
    head += [sign + _word(name) for sign, name in labels if _word(name)]
    if respelled := [sign + printable(name) for sign, name in labels if _word(name) != name]:
        head += [";", *respelled]
    lines = [" ".join(head)]
    for posting in entry.postings:
        line = f"  {posting.account}  {posting.number:f} {posting.currency} {posting.valuation}"
        lines.append(printable(line).rstrip())
    return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """`text` on one line: breaks become spaces, and other unprintable characters are dropped."""
    return UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "", text)


def quote(text: str) -> str:
    """`text` as a Beancount string."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _word(name: str) -> str:
    """The nearest thing to `name` in the few ASCII characters that a tag or link may have."""
    letters = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return "-".join(re.findall(r"[A-Za-z0-9_/.-]+", letters))
