"""Reads the currency beside a number, as the ledger spells it."""

from decimal import Decimal
from functools import cache
from typing import NamedTuple

from beanproof.records import Books
from beanproof.text.tokens import Tokens, cues, meanings, vocabulary


class Currency(NamedTuple):
    """A currency, and the far edge of the tokens that name it."""

    code: str
    edge: int
    worth: Decimal = Decimal(1)
    """Less than one for a coin."""


@cache
def currency_group(name: str) -> frozenset[str]:
    """Return one list of the vocabulary's `currencies` table."""
    return frozenset(vocabulary("amounts")["currencies"][name].split())


def usual_places(code: str, books: Books) -> int:
    """Return a currency's number of decimal places: the ledger's habit, or else the world's."""
    usual = 0 if code in currency_group("no_places") else 3 if code in currency_group("three_places") else 2
    return books.places.get(code, usual)


@cache
def money_codes() -> frozenset[str]:
    """Return the codes of the currencies that notes can name."""
    spelled = (codes for table in ("signs", "names") for codes in vocabulary("amounts")[table])
    return currency_group("codes") | {code for codes in spelled for code in codes.split()}


def _own(codes: list[str], books: Books) -> str:
    if books.currency in codes:
        return books.currency
    return next((code for code in codes if code in books.places), codes[0])


def _code(tokens: Tokens, index: int, books: Books) -> str:
    if tokens.free(index).kind != "word":
        return ""
    written = tokens.written(index)
    code = written.upper()
    if code in books.places or code == books.currency:
        return code if written == code or (len(code) > 2 and code not in currency_group("words")) else ""
    return written if written in currency_group("codes") else ""


def currency_before(tokens: Tokens, number: int, books: Books) -> Currency | None:
    """Return the sign or code before a number."""
    found = meanings("amounts", "signs").before(tokens, number)
    if found and tokens[number - 1].text == "$" and not tokens[number - 1].glued:
        # "a $5 coffee" is not in Australian dollars.
        found = (meanings("amounts", "signs").at(tokens, number - 1) or found)[0], number - 1
    if found and tokens.free(found[1]).text:
        return Currency(_own(found[0].split(), books), found[1])
    home = meanings("amounts", "home_signs").before(tokens, number)
    if home and home[0] == books.currency:
        return Currency(*home)
    code = _code(tokens, number - 1, books)
    # In "sold HOOL 500" the number may be the proceeds, so only money stands before its number.
    is_money = code == books.currency or code in currency_group("codes")
    return Currency(code, number - 1) if is_money else None


def currency_after(tokens: Tokens, index: int, books: Books) -> Currency | None:
    """Return the sign, code, name or coin that starts here."""
    if not tokens.free(index).text:
        return None
    if found := meanings("amounts", "names").at(tokens, index) or _sign_after(tokens, index):
        codes, stop = found
        if codes == "GBP" and tokens[stop].text == "of" and books.currency != "GBP":
            return None
        # A full stop that ends the sentence is not the abbreviation's.
        stop -= tokens[stop - 1].text == "." and not tokens.written(stop).islower()
        return Currency(_own(codes.split(), books), stop)
    if (coin := meanings("amounts", "coins").at(tokens, index)) and not tokens.joins(coin[1], "&", "."):
        worth, *owners = coin[0].split()
        return Currency(_own(owners, books), coin[1], Decimal(worth))
    if tokens[index].text in ("a", "i") or not (code := _code(tokens, index, books)):
        return None
    return Currency(code, index + 1)


def _sign_after(tokens: Tokens, index: int) -> tuple[str, int] | None:
    found = meanings("amounts", "signs").at(tokens, index)
    if not found or (found[1] - index > 1 and not tokens[index + 1].glued):
        return None
    if tokens[index].glued or tokens.free(found[1]).kind != "digits":
        return found
    # In "2 $5 coffees" the sign belongs to the next number; in "5 EUR 3 days ago" it does not.

    return None if tokens[found[1]].glued else found


def is_marked(tokens: Tokens, index: int, books: Books) -> bool:
    """Whether a currency or a percent sign shows that the digits here are an amount."""
    before = currency_before(tokens, index, books)
    return bool(
        (before and (tokens[index].glued or tokens[before.edge - 1].kind != "digits"))
        or currency_after(tokens, index + 1, books)
        or cues("amounts", "percent").at(tokens, index + 1)
    )
