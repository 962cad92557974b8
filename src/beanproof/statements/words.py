"""Looks a statement's words up in `data/statements.toml`."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.statements.statement import Cell
from beanproof.text.scanner import runs
from beanproof.text.tokens import fold, listed, vocabulary

_LONGEST = 300
_BRACKETS = re.compile(r"[(\[（][^)\]）]*[)\]）]")


class Heading(NamedTuple):
    """What a column holds. Of two with one role, the lower rank wins."""

    role: str
    rank: int


@lru_cache(maxsize=4096)
def _words(text: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", text[:_LONGEST].casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(run.text for run in runs(plain) if not run.is_sign)


def key(cell: Cell) -> str:
    """Return a text without its case, accents, spaces and punctuation; a lone sign stays."""
    return "".join(_words(str(cell))) or str(cell)


@cache
def table(name: str) -> Mapping[str, str]:
    """Return the meaning of each phrase of a table, by its key."""
    entries = read_table("statements", "statements")[name].items()
    return {key(phrase): meaning for meaning, entry in entries for phrase in listed(entry)}


def opening(name: str, cell: Cell) -> str:
    """Return the meaning of the longest phrase that a text begins with."""
    words = _words(str(cell))[:4]
    phrases = ("".join(words[:stop]) for stop in range(len(words), 0, -1))
    return next((table(name)[phrase] for phrase in phrases if phrase in table(name)), "")


def mentioned(name: str, text: str) -> set[str]:
    """Return the meanings of the phrases of one or two words that stand anywhere in a text."""
    words = _words(text)
    phrases = (*words, *map("".join, pairwise(words)))
    return {table(name)[phrase] for phrase in phrases if phrase in table(name)}


@cache
def _headings() -> Mapping[str, Heading]:
    return {phrase: Heading(role, rank) for rank, (phrase, role) in enumerate(table("headings").items())}


def heading(cell: Cell) -> Heading | None:
    """Read a heading, which may have a currency or a remark in brackets: `Betrag (€)`, `Amount in USD`."""
    if whole := _headings().get(key(cell)):
        return whole
    words = [word for word in _words(_BRACKETS.sub(" ", str(cell)[:_LONGEST])) if word not in _currencies()]
    if len(words) > 1 and words[-1] in {"in", "en"} and "".join(words) not in _headings():
        words.pop()
    return _headings().get("".join(words))


@cache
def _currencies() -> Mapping[str, list[str]]:
    amounts = vocabulary("amounts")
    found = {code.lower(): [code] for code in amounts["currencies"]["codes"].split()}
    for codes, entry in (*amounts["names"].items(), *amounts["signs"].items()):
        found |= {fold(word).rstrip("."): codes.split() for word in listed(entry)}
    return found


def currency_in(cell: Cell, usual: str) -> str:
    """Return the currency that a text names. A sign that several share means the usual one, if it can."""
    for word in re.findall(r"[^\d\s()\[\].,'+_-]+", fold(str(cell)[:_LONGEST])):
        if codes := _currencies().get(word):
            return usual if usual in codes else codes[0]
    return ""
