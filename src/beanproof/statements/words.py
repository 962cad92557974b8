"""Looks a statement's words up in `data/statements.toml`."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import pairwise

from beanproof.cache.tables import read_table
from beanproof.statements.statement import Cell
from beanproof.text.scanner import runs
from beanproof.text.tokens import fold, listed, vocabulary

UNSPACED = "\u0e00"
"""From Thai on, scripts run their words together."""

_LONGEST = 300


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Return a text's words and numbers, without case or accents."""
    letters = unicodedata.normalize("NFKD", text[:_LONGEST].casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(run.text for run in runs(plain) if not run.is_sign)


def key(cell: Cell) -> str:
    """Return a text without its case, accents, spaces and punctuation; a lone sign stays."""
    return "".join(words_of(str(cell))) or str(cell)


@cache
def table(name: str) -> Mapping[str, str]:
    """Return the meaning of each phrase of a table, by its key."""
    entries = read_table("statements", "statements")[name].items()
    return {key(phrase): meaning for meaning, entry in entries for phrase in listed(entry)}


def leading_phrase(name: str, cell: Cell) -> str:
    """Return the meaning of the longest phrase that a text begins with."""
    words = words_of(str(cell))[:4]
    starts = ("".join(words[:stop]) for stop in range(len(words), 0, -1))
    return next((table(name)[phrase] for phrase in starts if phrase in table(name)), "")


def mentioned(name: str, text: str) -> set[str]:
    """Return the meanings of the phrases of one or two words that stand anywhere in a text."""
    words = words_of(text)
    found = (*words, *map("".join, pairwise(words)))
    unspaced = [word for word in words if max(word) >= UNSPACED]
    found += tuple(p for word in unspaced for p in table(name) if p >= UNSPACED and p in word)
    return {table(name)[phrase] for phrase in found if phrase in table(name)}


@cache
def phrases(name: str, entry: str) -> frozenset[str]:
    """Return the keys of one entry of a table."""
    return frozenset(phrase for phrase, meaning in table(name).items() if meaning == entry)


@cache
def _currencies() -> Mapping[str, list[str]]:
    amounts = vocabulary("amounts")
    found = {code.lower(): [code] for code in amounts["currencies"]["codes"].split()}
    for codes, entry in (*amounts["names"].items(), *amounts["signs"].items()):
        found |= {fold(word).rstrip("."): codes.split() for word in listed(entry)}
    return found | {mark: [code] for mark, code in currency_marks().items()}


@cache
def currency_marks() -> Mapping[str, str]:
    """Return the currency of each mark that only a statement's cells have, such as `Ft`."""
    entries = read_table("statements", "statements")["currency_marks"].items()
    return {fold(mark): code for code, entry in entries for mark in listed(entry)}


def currency_in(cell: Cell, usual: str) -> str:
    """Return the currency that a text names. A sign that several share means the usual one, if it can."""
    for word in re.findall(r"[^\d\s()\[\].,'+_-]+", fold(str(cell)[:_LONGEST])):
        if codes := _currencies().get(word):
            return usual if usual in codes else codes[0]
    return ""


def is_currency(cell: Cell) -> bool:
    """Whether a text is a currency's code, sign or name, and no more."""
    return fold(str(cell)).strip(" .") in _currencies()
