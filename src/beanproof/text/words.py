"""Account names and notes as comparable words."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from beanproof.text.scanner import Token, scan

_ENDINGS = (("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("ings", ""), ("ing", ""), ("ed", ""), ("s", ""))


class Stemmed(NamedTuple):
    """A word of a text, stemmed, with its span."""

    stem: str
    start: int
    end: int


@lru_cache(maxsize=8192)
def _break_camels(name: str) -> str:
    pieces = []
    for before, letter, after in zip(" " + name, name, name[1:] + " ", strict=False):
        starts_word = letter.isupper() and (before.islower() or (before.isupper() and after.islower()))
        pieces.append(" " + letter if starts_word else letter)
    return "".join(pieces)


def words(name: str) -> list[str]:
    """Split an account name: `Assets:USBank:Petty-Cash` gives assets, us, bank, petty, cash."""
    return [word.text.lower() for word in _words(_break_camels(name))]


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Fold case, accents, apostrophes and the commonest English endings."""
    folded = unicodedata.normalize("NFKD", word.casefold())
    word = "".join(letter for letter in folded if letter.isalnum())
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    return word.removesuffix("e") if len(word) > 4 else word


def stems_in(names: Iterable[str]) -> set[str]:
    """Return the words of some account names, and each part as one word: `PayPal` is typed both ways."""
    return {stem(word) for name in names for word in (*words(name), *name.split(":"))}


def tokens(text: str, signs: str = "") -> list[Stemmed]:
    """Return a text's words and runs of digits, stemmed, and any of `signs` as they stand."""
    return [
        Stemmed(word.text if word.is_sign else stem(word.text), word.start, word.end)
        for word in _words(text, signs)
    ]


def _words(text: str, signs: str = "") -> Iterator[Token]:
    for token in scan(text):
        for part in token.split() if token.kind == "digits" else [token]:
            if not part.is_sign or part.text in signs:
                yield part
