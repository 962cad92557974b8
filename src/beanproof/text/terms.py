"""The stemmed words by which texts are compared."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse

from beanproof.cache.tables import read_table
from beanproof.text.scanner import joined, scan
from beanproof.text.words import stem

_LISTS = read_table("text", "wording")
WORDS: Mapping[str, tuple[str, ...]] = {
    name: tuple(listed.split() if isinstance(listed, str) else listed) for name, listed in _LISTS.items()
}
"""The word lists of `wording.toml`."""

_FAINT = frozenset(stem(word) for name in ("bank", "legal", "articles", "joining") for word in WORDS[name])
# Letters and digits in turn, as in 4YA5CR6, are a reference whose letters would match by chance.
_REFERENCE = re.compile(r"(?<![A-Za-z\d])(?=[A-Za-z\d]{6})[A-Za-z]*\d+[A-Za-z]+\d[A-Za-z\d]*")
_MOST_CHARACTERS = 2000


@lru_cache(maxsize=131072)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    tokens = scan(_REFERENCE.sub(" ", chunk))
    for token in joined(tokens, lambda before, after: before.is_unspaced and after.is_unspaced):
        if token.is_unspaced:
            found += [token.text[at : at + 2] for at in range(max(1, len(token.text) - 1))]
        elif token.kind == "word" and not token.text.isdecimal() and (word := stem(token.text)):
            found.append(word)
    return tuple(found)


def terms(text: str) -> tuple[str, ...]:
    """Return a text's stemmed words without its numbers; pairs of characters in scripts with no spaces."""
    chunks = text[:_MOST_CHARACTERS].split()
    return tuple([term for chunk in chunks if not chunk.isdigit() for term in _chunk_terms(chunk)])


def telling(found: tuple[str, ...]) -> tuple[str, ...]:
    """Drop bank noise, legal forms and small words, unless there is nothing else."""
    return found if _FAINT.isdisjoint(found) else tuple(filterfalse(_FAINT.__contains__, found)) or found


def is_faint(found: tuple[str, ...]) -> bool:
    """Whether terms are nothing but bank noise, legal forms and small words."""
    return _FAINT.issuperset(found)
