"""CSV that a spreadsheet opens as text, whatever a model wrote."""

import csv
import io
import re
from collections.abc import Iterable

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A spreadsheet that expects semicolons or tabs begins a cell after one, and after a line break.
_FORMULA = re.compile(r'(?:^|(?<=[;\t]))(?=[ "]*[-=+@＝＋－＠])', re.MULTILINE)


def visible(text: str) -> str:
    """Spell out control characters and direction marks, which can hide text or show it backwards."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV. The byte-order mark is how Excel recognises UTF-8."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    return _FORMULA.sub("'", visible(cell)) if isinstance(cell, str) else cell
