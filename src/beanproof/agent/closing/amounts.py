"""A balance as a person types it, and as they are shown it."""

import re
from decimal import Decimal

from beanproof.records import Books
from beanproof.statements.words import currency_in
from beanproof.text.currencies import usual_places
from beanproof.text.numerals import parse_number


def parse_balance(text: str, currency: str, books: Books) -> Decimal:
    """Read "-1,234.50" or "1.234,50 €". "1,234" has no decimals unless the currency has three."""
    if not (number := parse_number(text)):
        raise ValueError(f"{text[:40]!r} is no amount, such as -1234.50")
    if (named := currency_in(text, currency)) not in {"", currency}:
        raise ValueError(f"{text!r} is in {named}, not {currency}")
    if number.alternative is not None and "." in text:
        if usual_places(currency, books) > 2:
            return number.alternative
        raise ValueError(
            f"{text!r} may mean {number.value:f} or {number.alternative:f}; give two decimals or none"
        )
    return with_places(number.value, currency, books)


def with_places(number: Decimal, currency: str, books: Books) -> Decimal:
    """Add zeros up to the currency's usual decimal places. Nothing is rounded, and zero has no sign.

    Further zeros stay, since the places of a `balance` line set its tolerance.
    """
    places = max(usual_places(currency, books), -int(number.as_tuple().exponent))
    return Decimal(f"{number or abs(number):.{places}f}")


def split_currency(text: str) -> tuple[str, str]:
    """Return "80 EUR" as its number and its currency, which is empty if the text names none."""
    found = re.fullmatch(r"(.*\d\)?) *(?!CR$|DR$)([A-Z][A-Z0-9._-]*)", text.strip().upper())
    return (found[1], found[2]) if found else (text, "")
