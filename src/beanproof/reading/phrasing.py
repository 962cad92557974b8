"""The word lists of phrasing.toml, and the words that stand around a figure."""

from collections.abc import Iterable
from functools import cache

from beanproof.cache.tables import read_table
from beanproof.reading.tagging.passage import Passage
from beanproof.text.figure import Figure, Unit
from beanproof.text.scanner import runs
from beanproof.text.tokens import Span
from beanproof.text.words import stem, tokens, words

PHRASING = read_table("reading", "phrasing")
_SIGNS = "@=≈~+/,;.()，"


@cache
def listed(table: str, name: str) -> frozenset[str]:
    """Return one list, as stems."""
    return frozenset(stem(word) or word for word in PHRASING[table][name].split())


def stems(text: str) -> list[str]:
    """Return a text's stems and signs, in order."""
    return [token.stem for token in tokens(text, _SIGNS)]


def says(text: str, table: str, name: str) -> bool:
    """Whether a text has a word of a list."""
    return not listed(table, name).isdisjoint(stems(text))


def is_called(account: str, table: str, name: str) -> bool:
    """Whether an account's name has a word of a list."""
    spellings = [*words(account)[1:], *account.split(":")[1:]]
    return not listed(table, name).isdisjoint(map(stem, spellings))


def strange_words(passage: Passage, table: str, names: Iterable[str]) -> list[str]:
    """Return the words of a note that are in none of a table's lists, and in none of some names."""
    known = {word for name in PHRASING[table] for word in listed(table, name)} | listed("small", "words")
    known |= {stem(word) for name in names for word in (*words(name), *name.split(":"))}
    facts = passage.facts
    text = without(passage.text, [*facts.spans, *((date.start, date.end) for date in facts.dates)])
    return [text[start:end] for word, start, end in tokens(text) if word not in known]


def sums(figures: Iterable[Figure]) -> list[Figure]:
    """Return the figures that may be money."""
    return [figure for figure in figures if figure.unit in (Unit.MONEY, Unit.NUMBER)]


def around(text: str, figure: Figure, figures: Iterable[Figure]) -> tuple[list[str], list[str]]:
    """Return the stems before and after a figure, as far as the figures beside it."""
    others = list(figures)
    start = max((other.end for other in others if other.end <= figure.start), default=0)
    end = min((other.start for other in others if other.start >= figure.end), default=len(text))
    return stems(text[start : figure.start]), stems(text[figure.end : end])


def reach_back(text: str, start: int, over: frozenset[str]) -> int:
    """Return where the run of listed words, commas and brackets that ends at `start` begins."""
    for run in reversed(runs(text[:start])):
        if (stem(run.text) or run.text) not in over and run.text not in ",(":
            break
        start = run.start
    return start


def without(text: str, spans: Iterable[Span]) -> str:
    """Return a text with some spans blanked, so that all else stays in its place."""
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
