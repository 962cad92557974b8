"""Words cut into the encoder's word pieces."""

import json
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.errors import BeanproofError

_LONGEST_WORD = 100


class Vocabulary(NamedTuple):
    """The word pieces, in a form that is quick to store."""

    pieces: str
    """Sorted, one on each line."""
    ids: NDArray[np.int32]
    """In that order."""
    lengths: NDArray[np.int32]
    """By id, without the mark of a piece that continues a word."""

    @classmethod
    def read(cls, file: Path) -> "Vocabulary":
        """Read a tokenizer.json."""
        ids = json.loads(file.read_bytes())["model"]["vocab"]
        pieces = sorted(ids)
        lengths = [len(piece.removeprefix("##")) for piece in sorted(ids, key=ids.__getitem__)]
        return cls(
            "\n".join(pieces),
            np.array([ids[piece] for piece in pieces], np.int32),
            np.array(lengths, np.int32),
        )


class Cutter:
    """Setting up the tokenizer takes a tenth of a second, and is left until a word is not plain ASCII."""

    def __init__(self, vocabulary: Vocabulary, file: Path) -> None:
        self._vocabulary, self._file = vocabulary, file
        self._pieces = vocabulary.pieces.split("\n")
        self.first, self.last, self._unknown = (self._id(name) for name in ("[CLS]", "[SEP]", "[UNK]"))

    def cut(self, word: str) -> list[tuple[int, int, int]]:
        """Return the id, start and end of each piece of a word or a sign."""
        is_plain = word.isascii() and (word.isalnum() or (len(word) == 1 and "!" <= word <= "~"))
        ids = self._longest_first(word.lower()) if is_plain else self.by_tokenizer(word)
        pieces, start = [], 0
        for count, piece in enumerate(ids, 1):
            length = self._vocabulary.lengths.item(piece)
            end = len(word) if count == len(ids) else min(start + length, len(word))
            # Normalising can lengthen a word (a Hangul syllable is three letters); then pieces share a span.
            pieces.append((piece, min(start, end - 1), end))
            start = end
        return pieces

    def by_tokenizer(self, word: str) -> list[int]:
        """Return the ids of any word's pieces."""
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _id(self, piece: str) -> int:
        """-1 for a piece that the vocabulary lacks."""
        at = bisect_left(self._pieces, piece)
        return self._vocabulary.ids.item(at) if self._pieces[at : at + 1] == [piece] else -1

    def _longest_first(self, word: str) -> list[int]:
        ids, start, end = list[int](), 0, len(word)
        while start < end <= _LONGEST_WORD:
            if (piece := self._id("##" * bool(start) + word[start:end])) < 0:
                end -= 1
            else:
                ids.append(piece)
                start, end = end, len(word)
        return ids if start == len(word) else [self._unknown]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        try:
            tokenizer = Tokenizer.from_file(str(self._file))
            tokenizer.padding = tokenizer.truncation = None
            return tokenizer.compile()
        except Exception as error:  # The library has no base class for its errors.
            raise BeanproofError(f"The text encoder's {self._file} can't be read ({error}).") from error
