"""Tells the lines that state a balance or a total from the transactions."""

import re
from functools import lru_cache
from typing import NamedTuple

from beanproof.statements.statement import Line
from beanproof.statements.words import is_currency, phrases, table, words_of

BALANCES = "opening", "closing", "balance"

_LONGEST = 80


class Summary(NamedTuple):
    """The label of a balance or a total."""

    kind: str
    """An entry of `summaries` in `data/statements.toml`."""
    column: int
    may_be_shop: bool


@lru_cache(maxsize=4096)
def label(text: str) -> tuple[str, bool]:
    """Return the kind of summary that a text is the label of, and whether a shop has that name too.

    Only a date, a figure and a currency may follow the label: `Closing balance as of 31 March (EUR)`.
    """
    words = [word for word in words_of(text) if not word.isdigit()] if len(text) <= _LONGEST else []
    while words:
        if kind := table("summaries").get(phrase := "".join(words)):
            return kind, phrase in phrases("summary_words", "shops")
        last = words.pop()
        if not (last in phrases("summary_words", "filler") or last in table("months") or is_currency(last)):
            break
    return "", False


def summaries_of(line: Line) -> list[Summary]:
    """Return the labels that a line has."""
    found = ((at, label(cell)) for at, cell in enumerate(line.cells) if isinstance(cell, str) and cell)
    return [Summary(kind, at, is_shop) for at, (kind, is_shop) in found if kind]


def summary_of(line: Line) -> Summary | None:
    """Return a line's label, unless a shop may have that name."""
    return next((found for found in summaries_of(line) if not found.may_be_shop), None)


def figure_in(text: str) -> str:
    """Return what follows the colon in `Opening balance: 1,725.81`."""
    return re.split(r"[:：]", text)[-1].strip() if re.search(r"[:：]", text) else ""
