"""The key by which a payee is known, and whether two texts name the same payee."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from beanproof.history.texts import Terms
from beanproof.text.terms import WORDS, telling, terms

_MOST_TERMS = 4
_SHORTEST_CUT = 4
_VOWELS = frozenset("aeiou")
_CHUNK = re.compile(r"[^\s*]+")
_CARD = re.compile(r"(?:\.\.|…|\*\*|(?<![a-z])x+|ending (?:in )?)(\d{4})\b", re.IGNORECASE)
_ANYONE = frozenset(terms(" ".join(WORDS["anyone"])))


class Party(IntEnum):
    """What words say about whether two records are with the same party."""

    DISTINCT = -1
    """The books know both, as two parties."""
    OTHER = 0
    UNKNOWN = 1
    """One of them names nobody."""
    ALIKE = 2
    """They share a word, but not a name."""
    SAME = 3


class RowWords(NamedTuple):
    """A bank's text without what differs from one row to the next."""

    words: tuple[str, ...]
    """Those without a digit."""
    head: tuple[str, ...]
    """Those before the first with one, which is often the number of a branch."""
    cards: tuple[str, ...]
    """The last digits of any card or account that it names."""
    key: Terms
    """The terms of `words`, then the cards. Empty if the text names nobody, as "CHECK 1042"."""


def payee_key(payee: str, narration: str = "") -> Terms:
    """Return what a payee is known by: `("whole", "food")` for "WHOLE FOODS #221". Else the narration's."""
    return key_of_terms(terms(payee), terms(narration))


def key_of_terms(payee: Terms, narration: Terms) -> Terms:
    """Return `payee_key` of texts that are split into terms already."""
    return telling(payee or narration)[:_MOST_TERMS]


@lru_cache(maxsize=4096)
def row_words(text: str) -> RowWords:
    """Return what a bank's text has in common with the payee's other rows."""
    chunks, cards = _CHUNK.findall(text), tuple(_CARD.findall(text))
    words = tuple(filter(_has_no_digit, chunks))
    found = telling(terms(" ".join(words)))
    key = (*found, *cards) if cards or not _ANYONE.issuperset(found) else ()
    return RowWords(words, tuple(takewhile(_has_no_digit, chunks)), cards, key)


@lru_cache(maxsize=16384)
def party(text: str, payee: str, narration: str = "") -> Party:
    """Compare a text, such as a bank's, with an entry's words: "AMZN Mktp" is the `SAME` as "Amazon"."""
    said, name = telling(terms(text)), payee_key(payee, narration)
    if text.casefold().split() in (payee.casefold().split(), narration.casefold().split()) and text.strip():
        return Party.SAME
    if not said or not name:
        return Party.UNKNOWN
    # Either may go on after the name, with a town or a kind of shop.
    if _has_all(said, name[:2]) or (payee and _has_all(name, said[:2])):
        return Party.SAME
    if _has_all(said[:1], ["".join(name[:2])]) or _has_all(name[:1], ["".join(said[:2])]):
        return Party.SAME
    # Two consonants prove little, unless the rest of the name follows: "CX COMMUNICATIONS".
    if payee and any(_is_clipped(one, name[0], 2) and name[1:2] == (two,) for one, two in pairwise(said)):
        return Party.SAME
    if any(_has_all(said, [term]) for term in telling(terms(f"{payee} {narration}"))):
        return Party.ALIKE
    return Party.OTHER if payee else Party.UNKNOWN


def is_namesake(text: str, payee: str) -> bool:
    """Whether a text begins like a payee's name and goes on otherwise: "DELTA DENTAL", Delta Air Lines."""
    said, name = telling(terms(text)), payee_key(payee)
    is_start = min(len(said), len(name)) > 1 and said[0] == name[0]
    return is_start and not any(_has_all(said[1:], [term]) for term in name[1:])


def _has_no_digit(chunk: str) -> bool:
    return not any(map(str.isdigit, chunk))


def _has_all(found: Terms, wanted: Iterable[str]) -> bool:
    return all(any(_is_spelling(term, other) for other in found) for term in wanted)


def _is_spelling(one: str, other: str) -> bool:
    """Whether two terms are equal, or one is the other cut short or less its vowels, as banks write."""
    short, long = sorted((one, other), key=len)
    if short == long or (len(short) >= _SHORTEST_CUT and len(long) > 5 and long.startswith(short)):
        return True
    return _is_clipped(short, long, 3)


def _is_clipped(short: str, long: str, fewest: int) -> bool:
    is_bare = len(short) >= fewest and short[0] == long[0] and _VOWELS.isdisjoint(short[1:])
    return is_bare and LCSseq.similarity(short, long) == len(short)
