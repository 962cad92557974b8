"""Says what a column holds from its heading, by `data/headings.toml`."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.statements.statement import Cell
from beanproof.statements.words import UNSPACED, is_currency, key, words_of
from beanproof.text.tokens import listed

MONEY = "amount", "debit", "credit"

_LONGEST = 80
_BRACKETS = re.compile(r"[(\[（][^)\]）]*[)\]）]")
_OWN, _UNLISTED = -1, 10_000


class Heading(NamedTuple):
    """What a column holds. Of two with one role, the lower rank wins."""

    role: str
    rank: int

    @property
    def is_listed(self) -> bool:
        """Whether the whole heading is known, and not only a part of it."""
        return self.rank not in {_OWN, _UNLISTED}


@cache
def _whole() -> Mapping[str, Heading]:
    entries = read_table("statements", "headings")["headings"].items()
    found: dict[str, Heading] = {}
    for role, entry in entries:
        for phrase in listed(entry):
            found.setdefault(key(phrase), Heading(role, len(found)))
    return found


@cache
def _parts(name: str) -> Mapping[str, list[str]]:
    entries = read_table("statements", "headings")[name].items()
    return {meaning: [key(part) for part in listed(entry)] for meaning, entry in entries}


@lru_cache(maxsize=4096)
def parts_of(cell: Cell, name: str = "parts") -> frozenset[str]:
    """Return the entries of a table that have a part of a heading."""
    words = words_of(str(cell))
    joined = "".join(words)

    def has(part: str) -> bool:
        if part not in joined:
            return False
        if len(part) > 4 or part >= UNSPACED:
            return True
        return part in words or (len(part) == 4 and any(part in (word[:4], word[-4:]) for word in words))

    return frozenset(meaning for meaning, parts in _parts(name).items() if any(map(has, parts)))


@lru_cache(maxsize=4096)
def heading(cell: Cell) -> Heading | None:
    """Read a heading: whole, or without its currency and brackets as in `Betrag (€)`, or by its parts."""
    if not isinstance(cell, str) or not 0 < len(cell) <= _LONGEST:
        return None
    if whole := _whole().get(key(cell)):
        return whole
    plain = "".join(word for word in words_of(cell) if not is_currency(word))
    if (whole := _whole().get(plain)) and whole.role in MONEY:
        return whole
    words = [word for word in words_of(_BRACKETS.sub(" ", cell)) if not is_currency(word)]
    if len(words) > 1 and words[-1] in {"in", "en"} and "".join(words) not in _whole():
        words.pop()
    bare, parts = _whole().get("".join(words)), parts_of(cell)
    role = _role(parts)
    if bare and (bare.role not in {*MONEY, "currency"} or role in {"", "other", bare.role}):
        return bare
    if not role:
        # A column of amounts may be headed by its currency alone.
        is_code = re.fullmatch(r"[A-Z]{3}\W?", cell) and is_currency(cell[:3])
        return Heading("amount", _UNLISTED) if is_code else None
    return Heading(role, _OWN if "own" in parts and role in {"amount", "currency"} else _UNLISTED)


def _role(parts: frozenset[str]) -> str:
    is_figure = not parts.isdisjoint({"amount", "balance"})
    if "net" in parts:
        parts -= {"fee"}
    if "date" in parts and not is_figure:
        return "date"
    if parts >= {"debit", "credit"}:
        return "marker"
    order = ["aside", "foreign", "balance", "fee", "debit", "credit", "amount"]
    if not is_figure:
        order = ["aside", "foreign", "status", "other", "description", "currency", *order]
        if parts >= {"currency", "fee"}:
            return "other"
        if "currency" in parts:
            order.remove("other")
    return next((role for role in order if role in parts), "")


def day_kind(cell: Cell) -> str:
    """Return `made`, `posted` or `aside` if a heading says which day its column holds."""
    kinds = parts_of(cell, "days")
    return next((kind for kind in ("posted", "made", "aside") if kind in kinds), "")
