"""CSV that a spreadsheet opens as text, whatever a model wrote."""

import csv
import io
import re
from collections.abc import Iterable

from beanproof.display import visible

# A spreadsheet that expects semicolons or tabs begins a cell after one, and after a line break.
_FORMULA = re.compile(r'(?:^|(?<=[;\t]))(?=[ "]*[-=+@＝＋－＠])', re.MULTILINE)


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return rows as CSV. The byte-order mark is how Excel recognises UTF-8."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    return _FORMULA.sub("'", visible(cell)) if isinstance(cell, str) else cell
