"""Who an entry or a bank row is with."""

from beanproof.history.texts import Terms
from beanproof.text.terms import telling, terms

_MOST_TERMS = 4


def payee_key(payee: str, narration: str = "") -> Terms:
    """Return what a payee is known by: `("whole", "food")` for "WHOLE FOODS #221". Else the narration's."""
    return key_of_terms(terms(payee), terms(narration))


def key_of_terms(payee: Terms, narration: Terms) -> Terms:
    """Return `payee_key` of texts that are split into terms already."""
    return telling(payee or narration)[:_MOST_TERMS]
