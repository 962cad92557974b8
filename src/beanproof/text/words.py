"""Account names and notes as comparable words."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_HAN = "\u3040-\u30ff\u3400-\u9fff"
# Chinese and Japanese put no space between words, so each of their characters is a word.
_WORD = re.compile(rf"[{_HAN}]|\d+|[^\W\d_{_HAN}]+(?:['’][^\W\d_{_HAN}]+)?")
_ENDINGS = (("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("ings", ""), ("ing", ""), ("ed", ""), ("s", ""))


class Token(NamedTuple):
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
    return [word.lower() for word in _WORD.findall(_break_camels(name))]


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


def tokens(text: str) -> list[Token]:
    """Return the words and numbers of a text."""
    return [Token(stem(match[0]), match.start(), match.end()) for match in _WORD.finditer(text)]
