"""A note as a row of words, from which phrases can be picked and struck out."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from rapidfuzz.distance import OSA

from beanproof.text.scanner import Token, joined, scan
from beanproof.text.terms import WORDS, terms

_MARKS = ".,;:!?()[]\"'“”„«»—–-，。、：；！"
_WIDE_STOPS = "，。、；"
_REFERENCE = re.compile(r"#\s?\d|\d{4}|\.COM\b|[A-Z]:")
_STARRED = re.compile(r"[A-Za-z] ?\*[A-Z\d]{2}|[A-Z]\* ")
_LOOSE_ENDS = frozenset(WORDS["joining"] + WORDS["articles"]) | {"", "@"}


@dataclass(eq=False)
class Word:
    """A word with the punctuation that clings to it."""

    text: str
    struck: bool = False

    @cached_property
    def bare(self) -> str:
        """The word without its punctuation."""
        return self.text.strip(_MARKS)

    @cached_property
    def key(self) -> str:
        """The word as the word lists spell it."""
        return self.bare.lower().replace("’", "'")


def printable(text: str) -> str:
    """Turn control characters and broken ones into spaces, so that every offset stays as it was."""
    return "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)


def split(text: str) -> list[Word]:
    """Split printable text into words."""
    return [Word(run.text) for run in joined(scan(text), _cling) if run.text not in _WIDE_STOPS]


def _cling(before: Token, _: Token) -> bool:
    """Whether two tokens are one word. A Chinese stop ends a word, as no space follows it."""
    return before.text not in _WIDE_STOPS


def spelling(free: list[Word], payee: str) -> list[Word]:
    """Return the words that spell a known payee, with a slip or a break in them."""
    parts = terms(payee)
    whole = "".join(parts)
    spelled: list[Word] = []
    for each in free:
        letters = "".join(terms(each.text))
        is_slip = any(OSA.distance(letters, part) <= (len(part) > 3) for part in (*parts, whole))
        is_piece = len(letters) > 2 and (whole.endswith(letters) if spelled else whole.startswith(letters))
        if is_slip or is_piece:
            spelled.append(each)
    return spelled


def strike(row: Sequence[Word]) -> None:
    """Take words out of the narration."""
    for word in row:
        word.struck = True


def remainder(row: Sequence[Word]) -> str:
    """Join the words that are left, without the small ones that led up to a struck phrase."""
    kept: list[Word] = []
    for word in *row, Word("", struck=True):
        if not word.struck:
            if kept or (word.key not in _LOOSE_ENDS and word.key not in WORDS["empty"]):
                kept.append(word)
            continue
        while kept and _is_loose(kept):
            kept.pop()
    text = re.sub(r" (?=[,;:.!?)])|(?<=[，。、；]) ", "", " ".join(word.text for word in kept))
    if text.count("(") != text.count(")"):
        text = text.replace("(", "").replace(")", "")
    return text.strip(" ,;:.-，。、；")


def _is_loose(kept: Sequence[Word]) -> bool:
    """Whether the last word needs what was struck after it. The "out" of "dinner out" does not."""
    if len(kept) > 1 and kept[-1].key in ("off", "out"):
        return False
    return kept[-1].key in _LOOSE_ENDS or kept[-1].key in WORDS["empty"]


def is_bank_text(text: str) -> bool:
    """Whether a text looks like a statement's: in capitals, or with a processor's star or a shop number."""
    capitals, small = sum(map(str.isupper, text)), sum(map(str.islower, text))
    if _STARRED.search(text) or (capitals > small and _REFERENCE.search(text)):
        return True
    return capitals > 3 * small + 3


def merchant(text: str) -> str:
    """Return the name in a statement's text: `SQ *BLUE DOOR CAFE #12 AUSTIN TX` gives Blue Door Cafe."""
    name: list[str] = []
    text = re.sub(r"(?i)^(?:[a-z]+ ){0,2}name:", "", text)
    pieces = re.sub(r"(?i)\.com\b\S*|\bwww\.", " 000 ", text).replace("*", " ").split()
    for word in map(Word, pieces):
        is_reference = sum(map(str.isdigit, word.text)) > 1 or word.text.startswith("#")
        is_noise = word.key.partition(":")[0] in WORDS["bank"]
        # What follows a reference is a place or another reference.
        if name and (is_reference or (is_noise and word.key not in WORDS["means"])):
            break
        if name or not (is_reference or is_noise or word.key in WORDS["joining"] or not word.key):
            name.append(word.text)
    return " ".join(_capitalised(piece) if _is_shouted(piece) else piece for piece in name).strip(
        _MARKS + " "
    )


def memo(text: str) -> str:
    """Return what a person added to a statement's text: the plain words after its last reference."""
    pieces = text.split()
    plain = list(
        takewhile(lambda piece: Word(piece).bare.isalpha() and not piece.isupper(), reversed(pieces))
    )
    return " ".join(reversed(plain)) if any(map(str.islower, plain)) else ""


def _capitalised(word: str) -> str:
    return "-".join(part.capitalize() for part in word.split("-"))


def _is_shouted(word: str) -> bool:
    """Whether a word is in capitals and is no abbreviation such as CVS."""
    return word.isupper() and (not word.isascii() or any(vowel in word for vowel in "AEIOUY"))
