"""The one tokeniser: a text as numbers, words and signs, each with its span.

Every other way to see a text is a view of `scan`: `tokens` for parsing amounts and dates, `words` for
stems, `terms` for comparing texts, and `phrases` for writing a narration.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_THAI_LAO_HANGUL = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\uac00-\ud7af"
# `\w` leaves out combining accents and the vowel signs of Indian scripts.
_LETTERS = rf"(?:[^\W0-9_½⅓⅔¼¾{_HAN}{_THAI_LAO_HANGUL}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])+"
_TOKEN = re.compile(
    rf"(?P<digits>[0-9]+(?:[.,'][0-9]+)*)|(?P<word>[{_THAI_LAO_HANGUL}]+|{_LETTERS}(?:['’]{_LETTERS})?)|\S"
)
_UNSPACED = re.compile(f"[{_HAN}{_THAI_LAO_HANGUL}]")


class Token(NamedTuple):
    """Digits with their separators (`1,200.50`), a word (`Joe's`), a Chinese character or a sign."""

    text: str
    start: int
    end: int
    kind: str | None
    """`digits`, `word`, or None for a single character that is neither."""
    glued: bool
    """No space stands before it."""

    @property
    def whole(self) -> bool:
        """Whether it is digits alone, few enough to be a number."""
        return self.kind == "digits" and self.text.isdigit() and len(self.text) < 19

    @property
    def is_sign(self) -> bool:
        """Whether it is punctuation or a symbol."""
        return not (self.kind or self.text.isalnum())

    @property
    def is_unspaced(self) -> bool:
        """Whether it is in a script that runs words together, such as Chinese or Thai."""
        return bool(_UNSPACED.match(self.text))

    def split(self, separators: str = ".,'’") -> list["Token"]:
        """Return its parts and the separators between them: `Joe's` gives Joe, ' and s."""
        if not self.kind or self.text.isalnum():
            return [self]
        parts, start = [], self.start
        for text in re.split(f"([{separators}])", self.text):
            kind = None if text in separators else self.kind
            parts.append(Token(text, start, start + len(text), kind, self.glued or start > self.start))
            start += len(text)
        return parts


def scan(text: str) -> Iterator[Token]:
    """Yield the tokens of a text. Together they hold all of it but the white space."""
    end = -1
    for match in _TOKEN.finditer(text):
        yield Token(match[0], *match.span(), match.lastgroup, match.start() == end)
        end = match.end()


def joined(tokens: Iterable[Token], belong: Callable[[Token, Token], bool]) -> list[Token]:
    """Return a text's tokens, with neighbours merged where they touch and `belong` together."""
    groups: list[list[Token]] = []
    for token in tokens:
        if token.glued and belong(groups[-1][-1], token):
            groups[-1].append(token)
        else:
            groups.append([token])
    return [
        first._replace(text="".join(token.text for token in (first, *rest)), end=rest[-1].end)
        if rest
        else first
        for first, *rest in groups
    ]


def runs(text: str) -> list[Token]:
    """Return the unbroken runs of letters and digits, and the signs between: `A4 x2.5` gives A4 x2 . 5."""
    parts = (part for token in scan(text) for part in token.split())
    return joined(parts, lambda before, after: not (before.is_sign or after.is_sign))
