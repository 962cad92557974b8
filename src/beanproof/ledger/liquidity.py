"""How soon an account turns into cash, or falls due."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.ledger.balances import lineage
from beanproof.records import Account, Root

_BREAKS = re.compile(r"(?<=[a-zß-ÿ])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=\D)|[\W_]+")


class Liquidity(StrEnum):
    """The values of the `liquidity` metadata. A liability is only ever current or noncurrent."""

    CASH = "cash"
    SECURITIES = "securities"
    RECEIVABLE = "receivable"
    INVENTORY = "inventory"
    CURRENT = "current"
    NONCURRENT = "noncurrent"


class Basis(StrEnum):
    """Where a class comes from."""

    METADATA = "metadata"
    NAME = "name"
    ASSUMED = "assumed"


class Classed(NamedTuple):
    """An account's class, and how it was arrived at."""

    liquidity: Liquidity
    basis: Basis


def declared(text: str) -> Liquidity | None:
    """The class that a `liquidity` value means, if it is one."""
    word = _singular("".join(filter(str.isalpha, text.lower())))
    return next((liquidity for liquidity in Liquidity if _singular(liquidity) == word), None)


def classify(account: Account, chart: Mapping[str, Account]) -> Classed:
    """Class an asset or a liability by the nearest metadata at or above it, or else by its name."""
    for name in lineage(account.name):
        if name in chart and (liquidity := declared(chart[name].liquidity)):
            if account.root is Root.LIABILITIES and liquidity is not Liquidity.NONCURRENT:
                liquidity = Liquidity.CURRENT
            return Classed(liquidity, Basis.METADATA)
    return _by_name(account.name, account.root)


@lru_cache(maxsize=4096)
def _by_name(name: str, root: Root) -> Classed:
    vocabulary, said = read_table("ledger", "liquidity"), _spaced(name.partition(":")[2])
    places = {term: _first(phrases, said) for term, phrases in vocabulary["terms"].items()}
    term = min((term for term in places if places[term] >= 0), key=places.__getitem__, default=None)
    if term == Liquidity.NONCURRENT:
        return Classed(Liquidity.NONCURRENT, Basis.NAME)
    for rule in vocabulary.get(root, ()):
        if _first(rule["phrases"], said) >= 0:
            overruled = term and rule["class"] == Liquidity.NONCURRENT
            return Classed(Liquidity.CURRENT if overruled else Liquidity(rule["class"]), Basis.NAME)
    if term:
        # Assets:Barclays:Current is a bank account.
        is_bank = root is Root.ASSETS and name.count(":") > 1 and name.endswith(":Current")
        return Classed(Liquidity.CASH if is_bank else Liquidity.CURRENT, Basis.NAME)
    # Prudence: what is not known to be liquid is not counted, and a debt may fall due at any time.
    return Classed(Liquidity.CURRENT if root is Root.LIABILITIES else Liquidity.NONCURRENT, Basis.ASSUMED)


def _first(phrases: Iterable[str], said: str) -> int:
    return min((at for phrase in phrases if (at := said.find(_spaced(phrase))) >= 0), default=-1)


@lru_cache(maxsize=4096)
def _spaced(text: str) -> str:
    return f" {' '.join(_singular(word.lower()) for word in _BREAKS.split(text) if word)} "


def _singular(word: str) -> str:
    for ending, replacement in ("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ss", "ss"), ("s", ""):
        if word.endswith(ending):
            return word.removesuffix(ending) + replacement
    return word
