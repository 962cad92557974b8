"""A note as the tagger's network is shown it, in training and in use."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from beanproof.reading.tagging.topics import known_terms
from beanproof.text.scanner import Token
from beanproof.text.tokens import Tokens
from beanproof.text.words import stem

MOST_PIECES = 254
_SPACING, _HINT, _TERM, SHAPES = accumulate((16, 3, 4, 3))
"""The forms of a word come first among the shapes. Each further sort begins at one of these."""
_PIECES_OF_A_WORD = 4
_SMALL = 100
_CENTS = 13
"""The form of a number with two decimals."""


class Known(NamedTuple):
    """The stems that a ledger knows. They tell the tagger that "slate" is a card, or "onion" a shop."""

    payees: frozenset[str] = frozenset()
    accounts: frozenset[str] = frozenset()
    """From the names of assets and liabilities."""


class Inputs(NamedTuple):
    """Word pieces, between the marks for a text's start and end."""

    ids: list[int]
    shapes: list[tuple[int, int, int, int]]
    """What the pieces lack: capitals or the form of a number, the space before, what the ledger knows, and
    whether the word is a known thing or shop."""
    firsts: list[int]
    """The piece at which each word begins."""
    words: list[Token]
    """As many of the note's words as fit."""


def inputs_of(text: str, known: Known, cut: Callable[[str], Sequence[int]], marks: tuple[int, int]) -> Inputs:
    """Lay a text out. `cut` gives the ids of a word's pieces."""
    tokens, found = Tokens(text), Inputs([marks[0]], [(0, 0, 0, 0)], [], [])
    listed = {at: 1 + is_shop for start, end, is_shop in known_terms(text) for at in range(start, end)}
    for word in (tokens[index] for index in range(len(tokens))):
        # The digits of an amount say nothing about its role, and would take several pieces.
        is_plain = word.kind != "digits" or (word.whole and int(word.text) <= _SMALL)
        form = _form(word, text[word.start : word.end])
        pieces = cut(word.text if is_plain else "dollars" if form == _CENTS else "250")[:_PIECES_OF_A_WORD]
        if len(found.ids) + len(pieces) > MOST_PIECES:
            break
        if pieces:
            gap = text[found.words[-1].end : word.start] if found.words else " "
            spacing = 2 if "\n" in gap else int(word.glued)
            found.firsts.append(len(found.ids))
            found.words.append(word)
            found.ids.extend(pieces)
            stemmed = stem(word.text) if word.kind == "word" else None
            hint = (stemmed in known.payees) + 2 * (stemmed in known.accounts)
            shape = form, _SPACING + spacing, _HINT + hint, _TERM + listed.get(word.start, 0)
            found.shapes.extend([shape] * len(pieces))
    found.ids.append(marks[1])
    found.shapes.append((0, 0, 0, 0))
    return found


def _form(word: Token, written: str) -> int:
    if word.kind != "digits":
        return 1 if written == written.lower() else 2 if written == written.capitalize() else 3
    if word.text.isdigit():
        if word.text[0] == "0" and len(word.text) > 1:
            return 4
        if len(word.text) == 4 and "1990" <= word.text <= "2040":
            return 5
        if len(word.text) > 2 and word.text.endswith(("00", "50")):
            return 6
        return 7 + min(max(len(word.text) - 2, 0), 3)
    *groups, last = word.text.replace(",", ".").replace("'", ".").split(".")
    if len(last) == 3:
        return 11 if word.text[-4] == "." else 12
    if len(last) == 2 and (len(groups) == 1 or len(groups[-1]) == 3):
        return _CENTS
    return 14 if len(groups) == 1 else 15
