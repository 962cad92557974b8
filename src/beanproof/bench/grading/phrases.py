"""Finding listed phrases among a text's stems."""

from collections.abc import Iterator, Sequence
from functools import cache

from beanproof.cache.tables import read_table
from beanproof.text.words import tokens

Phrase = tuple[str, ...]
_SPELLINGS = {"financial": "financ"}


def plain(stem: str) -> str:
    """Return one spelling for all forms of a word. A short stem keeps an e that its other forms have lost."""
    return _SPELLINGS.get(stem) or stem.removesuffix("e") or stem


def phrases(text: str) -> frozenset[Phrase]:
    """Return the stems of some phrases that are separated by commas."""
    return frozenset(tuple(plain(token.stem) for token in tokens(phrase)) for phrase in text.split(","))


@cache
def listed(table: str, name: str) -> frozenset[Phrase]:
    """Return a list of statements.toml."""
    return phrases(read_table("bench", "statements")[table][name])


def spans(stems: Sequence[str], wanted: frozenset[Phrase]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each place that has one of the phrases."""
    sizes = sorted({len(phrase) for phrase in wanted}, reverse=True)
    for at in range(len(stems)):
        for size in sizes:
            if at + size <= len(stems) and tuple(stems[at : at + size]) in wanted:
                yield at, at + size
                break


def has(stems: Sequence[str], wanted: frozenset[Phrase]) -> bool:
    """Return whether one of the phrases is there."""
    return any(spans(stems, wanted))
