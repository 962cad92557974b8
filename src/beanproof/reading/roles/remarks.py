"""Words that the tagger passes over as filler, although its examples seldom did."""

from collections.abc import Iterator
from functools import cache

from beanproof.cache.tables import read_table
from beanproof.reading.phrasing import listed
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import Marked, Span
from beanproof.text.tokens import without
from beanproof.text.words import tokens


@cache
def _stems(name: str) -> frozenset[str]:
    return frozenset(read_table("reading", "fillers")[name].split())


def unfamiliar(marked: Marked, known: set[str]) -> Iterator[Span]:
    """Yield filler with a word that has stopped other notes, and a closing remark with any uncommon word.

    Stems that are `known` are excused.
    """
    text = without(marked.text, marked.facts.spans)
    for span in marked.having(Role.FILLER):
        stems = [token.stem for token in tokens(text[span.start : span.end]) if token.stem.isalpha()]
        is_remark = span is marked.spans[-1] and listed("remarks", "leads").isdisjoint(stems[:1])
        said = set(stems) - known
        if said & _stems("telling") or (is_remark and said - _stems("common")):
            yield span
