"""The word lists of roles.toml."""

from functools import cache

from beanproof.cache.tables import read_table
from beanproof.text.words import stem


@cache
def listed(table: str, name: str) -> frozenset[str]:
    """Return one list, as stems."""
    return frozenset(map(stem, read_table("reading", "roles")[table][name].split()))


def counts() -> dict[str, int]:
    """Return the words that count things and are no numerals."""
    return dict(read_table("reading", "roles")["counts"])
