"""Reads the words that say which way money went. A way is 1 for money in, -1 for money out, or 0."""

from functools import lru_cache

from beanproof.statements.statement import Cell
from beanproof.statements.words import key, leading_phrase, mentioned, table, words_of

WAYS = {"in": 1, "out": -1}


@lru_cache(maxsize=4096)
def marker_way(cell: Cell, is_buyer: bool = True) -> int:
    """Read a marker: `DR`, `借 Dr`, `ACH credit`. `Sale` and `Refund` count only on a buyer's account."""
    markers, words = table("markers"), words_of(str(cell))
    if said := markers.get(key(cell)) or (is_buyer and table("buyer_markers").get(key(cell))):
        return WAYS[said]
    if len(each := {markers.get(word, "") for word in words}) == 1:
        return WAYS.get(each.pop(), 0)
    return WAYS.get(markers.get(words[-1], ""), 0) if len(words) == 2 and len(words[-1]) > 4 else 0


def is_refund(text: str) -> bool:
    """Whether a text speaks of a refund."""
    return bool(mentioned("refunds", text))


def worded_way(text: str, is_buyer: bool, is_card: bool) -> int:
    """Return the way that a description's words show."""
    if is_buyer and is_refund(text):
        return 1
    said = mentioned("directions", text) | (mentioned("buyer_directions", text) if is_buyer else set())
    if not is_card:
        said |= mentioned("bank_directions", text)
    elif not said:
        return WAYS.get(leading_phrase("card_directions", text), 0)
    return WAYS[said.pop()] if len(said) == 1 else 0
