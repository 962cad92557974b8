"""The stemmed words by which texts are compared."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse

from beanproof.cache.tables import read_table
from beanproof.text.words import stem

_LISTS = read_table("text", "wording")
WORDS: Mapping[str, tuple[str, ...]] = {
    name: tuple(listed.split() if isinstance(listed, str) else listed) for name, listed in _LISTS.items()
}
"""The word lists of `wording.toml`."""

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
_LETTER = rf"(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])"
_RUN = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:['’]{_LETTER}+)?")
_FAINT = frozenset(stem(word) for name in ("bank", "legal", "articles", "joining") for word in WORDS[name])
# Letters and digits in turn, as in 4YA5CR6, are a reference whose letters would match by chance.
_REFERENCE = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z\d]{6})[A-Za-z]*\d+[A-Za-z]+\d[A-Za-z\d]*")
_MOST_CHARACTERS = 2000


@lru_cache(maxsize=131072)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    for match in _RUN.finditer(_REFERENCE.sub(" ", chunk)):
        if run := match[1]:
            found += [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        elif word := stem(match[0]):
            found.append(word)
    return tuple(found)


def terms(text: str) -> tuple[str, ...]:
    """Return a text's stemmed words without its numbers; pairs of characters in scripts with no spaces."""
    chunks = text[:_MOST_CHARACTERS].split()
    return tuple([term for chunk in chunks if not chunk.isdigit() for term in _chunk_terms(chunk)])


def telling(found: tuple[str, ...]) -> tuple[str, ...]:
    """Drop bank noise, legal forms and small words, unless there is nothing else."""
    return found if _FAINT.isdisjoint(found) else tuple(filterfalse(_FAINT.__contains__, found)) or found
