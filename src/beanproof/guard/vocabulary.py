"""Finds the fixed phrases of `data/wording.toml`, such as "long term" or "refund", among stemmed words."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from beanproof.cache.tables import read_table
from beanproof.text.terms import terms
from beanproof.text.words import stem


@cache
def listed(topic: str, name: str) -> tuple[str, ...]:
    """Return one list of wording.toml."""
    return tuple(read_table("guard", "wording")[topic][name])


@cache
def _phrases(topic: str, name: str) -> dict[str, list[tuple[str, ...]]]:
    """The stems of each phrase, under the first of them."""
    phrases = [tuple(map(stem, phrase.split())) for phrase in listed(topic, name)]
    return {first: [phrase for phrase in phrases if phrase[0] == first] for first, *_ in phrases}


def places(topic: str, name: str, stems: Sequence[str]) -> Iterator[int]:
    """Yield each place at which a phrase of the list begins."""
    phrases = _phrases(topic, name)
    for at, first in enumerate(stems):
        if first in phrases and any(
            tuple(stems[at : at + len(phrase)]) == phrase for phrase in phrases[first]
        ):
            yield at


@lru_cache(maxsize=16384)
def speaks_of_refund(text: str) -> bool:
    """Whether a text says that money comes back."""
    return bool(list(places("reversal", "words", terms(text))))
