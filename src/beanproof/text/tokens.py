"""A text's tokens as the parsers of amounts and dates claim them, and a vocabulary's phrases among them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

from beanproof.cache.tables import read_table
from beanproof.text.scanner import Token, scan

T = TypeVar("T")
Span = tuple[int, int]

_LIST_COMMA = re.compile(r"\.[0-9]{2},[0-9]|^[0-9]+,[0-9]{1,2},[0-9]{1,2}(?![0-9]|,[0-9]{2,3})")
_WIDE_COMMA = re.compile("(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
# Each character maps to one character, so that spans hold for the original text. The wide comma
# stays: in Chinese it parts clauses, even between two numbers.
_PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) != "，"},
    **{zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966) for digit in range(10)},
    **str.maketrans("’ʼ−–‐‑￥￡ёЁİ⁄\u200b\ufeff", "''----¥£еЕi/  "),
}


def fold(text: str) -> str:
    """Return the text in lower case and plain digits, character for character."""
    return _WIDE_COMMA.sub(",", text).translate(_PLAIN).lower()


def without(text: str, spans: Iterable[Span]) -> str:
    """Return a text with some spans blanked, so that all else stays in its place."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


_NOTHING = Token("", 0, 0, None, False)


def _cut(text: str) -> Iterator[Token]:
    """Yield the folded tokens, with words split at apostrophes and lists such as `3,4,5` at commas."""
    for token in scan(fold(text)):
        if token.kind == "word":
            yield from token.split("'")
        else:
            yield from token.split(",") if _LIST_COMMA.search(token.text) else [token]


class Tokens:
    """A text's tokens. Each is claimed by one reading at most; past either end stands an empty one."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._tokens = list(_cut(text))
        self._claimed = bytearray(len(self._tokens))
        self.words = frozenset(token.text for token in self._tokens)
        self.spans: list[Span] = []

    def __len__(self) -> int:
        return len(self._tokens)

    def __getitem__(self, index: int) -> Token:
        return self._tokens[index] if 0 <= index < len(self._tokens) else _NOTHING

    def free(self, index: int) -> Token:
        """Return the token, or the empty one if it is claimed."""
        return (
            self._tokens[index] if 0 <= index < len(self._tokens) and not self._claimed[index] else _NOTHING
        )

    def unclaimed(self) -> Iterator[int]:
        """Yield the free places, heeding claims made on the way."""
        return (index for index in range(len(self._tokens)) if not self._claimed[index])

    def written(self, index: int) -> str:
        """Return the token as it was typed."""
        return self.text[self[index].start : self[index].end]

    def joins(self, index: int, *signs: str) -> bool:
        """Whether one of the signs stands here with no space on either side."""
        return self[index].text in signs and self[index].glued and self[index + 1].glued

    def span(self, first: int, stop: int) -> Span:
        return self[first].start, self[stop - 1].end

    def claim(self, first: int, stop: int, *, consumed: bool = True) -> None:
        """Keep other readings off these tokens. Unless consumed, they still belong in a narration."""
        self._claimed[first:stop] = b"\1" * (stop - first)
        if consumed:
            self.spans.append(self.span(first, stop))


def cut(phrase: str) -> tuple[str, ...]:
    """Return the tokens of a vocabulary's phrase."""
    return tuple(token.text for token in _cut(phrase))


def listed(entry: str) -> list[str]:
    """Return the phrases of a vocabulary's entry, where spaces part them and `_` joins their words."""
    return [phrase.replace("_", " ") for phrase in entry.split()]


class Phrases(Generic[T]):
    """Phrases with their meanings. The longest one wins."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_first: dict[str, list[tuple[tuple[str, ...], T]]] = {}
        self._by_last: dict[str, list[tuple[tuple[str, ...], T]]] = {}
        phrases = [(cut(phrase), meaning) for entry, meaning in entries for phrase in listed(entry)]
        for words, meaning in sorted(phrases, key=lambda pair: -len(pair[0])):
            self._by_first.setdefault(words[0], []).append((words, meaning))
            self._by_last.setdefault(words[-1], []).append((words, meaning))

    def at(self, tokens: Tokens, first: int) -> tuple[T, int] | None:
        """Return the meaning of the phrase that starts here, and where it stops."""
        for words, meaning in self._by_first.get(tokens[first].text, ()):
            if all(tokens[first + offset].text == word for offset, word in enumerate(words)):
                return meaning, first + len(words)
        return None

    def before(self, tokens: Tokens, stop: int) -> tuple[T, int] | None:
        """Return the meaning of the phrase that stops here, and where it starts."""
        for words, meaning in self._by_last.get(tokens[stop - 1].text, ()):
            if all(tokens[stop - len(words) + offset].text == word for offset, word in enumerate(words)):
                return meaning, stop - len(words)
        return None


def vocabulary(name: str) -> Mapping[str, Any]:
    """Return one of this layer's data files."""
    return read_table("text", name)


@cache
def meanings(name: str, table: str) -> Phrases[str]:
    """Return a table whose keys are meanings and whose values list the phrases for them."""
    return Phrases((entry, meaning) for meaning, entry in vocabulary(name)[table].items())


@cache
def cues(name: str, key: str) -> Phrases[str]:
    """Return one list of phrases from a file's `cues` table."""
    return Phrases([(vocabulary(name)["cues"][key], key)])
