"""Groups of words that mean much the same, from senses.toml."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from beanproof.cache.tables import read_table
from beanproof.text.words import stem, words

_DATA = read_table("reading", "senses")
PURSES = {name: frozenset(map(stem, listed.split())) for name, listed in _DATA["purses"].items()}
LISTS = {name: frozenset(listed.split()) for name, listed in _DATA["lists"].items()}
PREPOSITIONS = {name: frozenset(listed) for name, listed in _DATA["prepositions"].items()}
MEANS = tuple(_DATA["means"])
_MEANS = {tuple(map(stem, each.split())): name for name, listed in _DATA["means"].items() for each in listed}
_SENSES: dict[str, set[str]] = defaultdict(set)
for _name, _listed in _DATA["notes"].items():
    for _word in _listed.split():
        # A short stem keeps its final e, which its other forms have lost: "move", "moved".
        for _form in {stem(_word), stem(_word).removesuffix("e") if len(_word) > 3 else _word}:
            _SENSES[_form].add(f"[{_name}]")


def senses(stems: Iterable[str]) -> list[str]:
    """Return the senses of some stemmed words, in order."""
    return [sense for word in stems for sense in sorted(_SENSES.get(word, ()))]


def means_said(stems: Sequence[str]) -> list[bool]:
    """Return which of `MEANS` some stemmed words speak of. The longest phrase at a word counts."""
    said, at = set(), 0
    while at < len(stems):
        size = next((size for size in (4, 3, 2) if tuple(stems[at : at + size]) in _MEANS), 1)
        said.add(_MEANS.get(tuple(stems[at : at + size])))
        at += size
    return [name in said for name in MEANS]


def term(stems: Sequence[str]) -> int:
    """Return 1 where the words say current or short-term, -1 for the opposite, and 0 for neither or both."""
    said = " ".join(["", *stems, ""]).replace(" non current ", " noncurrent ")
    short = any(
        f" {words} " in said for words in ("current", "short term", "within a year", "within the year")
    )
    return short - any(f" {words} " in said for words in ("noncurrent", "long term"))


def purse(account: str) -> list[bool]:
    """Return which of `PURSES` an account's name speaks of."""
    own = {stem(word) for word in words(account)[1:]}
    return [bool(own & listed) for listed in PURSES.values()]
