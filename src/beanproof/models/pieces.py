"""Words cut into the encoder's word pieces."""

from functools import cached_property
from pathlib import Path
from typing import Any

_LONGEST_WORD = 100


class Cutter:
    """Setting up the tokenizer takes a tenth of a second, and is left until a word is not plain ASCII."""

    def __init__(self, pieces: list[str], vocabulary: Path) -> None:
        self.pieces, self._vocabulary = pieces, vocabulary
        self._ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self.first, self.last, self._unknown = (self._ids[name] for name in ("[CLS]", "[SEP]", "[UNK]"))

    def cut(self, word: str) -> list[tuple[int, int, int]]:
        """Return the id, start and end of each piece of a word or a sign."""
        is_plain = word.isascii() and (word.isalnum() or (len(word) == 1 and "!" <= word <= "~"))
        ids = self._longest_first(word.lower()) if is_plain else self.by_tokenizer(word)
        pieces, start = [], 0
        for count, piece in enumerate(ids, 1):
            length = len(self.pieces[piece].removeprefix("##"))
            end = len(word) if count == len(ids) else min(start + length, len(word))
            # Normalising can lengthen a word (a Hangul syllable is three letters); then pieces share a span.
            pieces.append((piece, min(start, end - 1), end))
            start = end
        return pieces

    def by_tokenizer(self, word: str) -> list[int]:
        """Return the ids of any word's pieces."""
        return list(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def _longest_first(self, word: str) -> list[int]:
        ids, start = [], 0
        while start < len(word) <= _LONGEST_WORD:
            mark = "##" if start else ""
            end = next((end for end in range(len(word), start, -1) if mark + word[start:end] in self._ids), 0)
            if not end:
                break
            ids.append(self._ids[mark + word[start:end]])
            start = end
        return ids if start == len(word) else [self._unknown]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self._vocabulary))
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
