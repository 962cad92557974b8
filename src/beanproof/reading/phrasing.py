"""The word lists of phrasing.toml."""

from functools import cache

from beanproof.cache.tables import read_table
from beanproof.text.words import stem, tokens, words

PHRASING = read_table("reading", "phrasing")


@cache
def listed(table: str, name: str) -> frozenset[str]:
    """Return one list, as stems."""
    return frozenset(stem(word) or word for word in PHRASING[table][name].split())


def says(text: str, table: str, name: str) -> bool:
    """Whether a text has a word or a sign of a list."""
    return not listed(table, name).isdisjoint(token.stem for token in tokens(text, "+"))


def is_called(account: str, table: str, name: str) -> bool:
    """Whether an account's name has a word of a list."""
    spellings = [*words(account)[1:], *account.split(":")[1:]]
    return not listed(table, name).isdisjoint(map(stem, spellings))
