"""Settles what the separators in `1.080` and `1 500` mean, from the rest of the text and the ledger."""

import re
from functools import cached_property

from beanproof.records import Books
from beanproof.text.currencies import currency_group, usual_places
from beanproof.text.numerals import Number, read_digits, readings
from beanproof.text.tokens import Tokens, cues, vocabulary

_GROUP = re.compile(r"[0-9]{3}(?:[.,][0-9]+)?")
_CYRILLIC = re.compile("[а-я]{2}", re.IGNORECASE)


def _language(tokens: Tokens) -> str:
    if _CYRILLIC.search(tokens.text):
        return "russian"
    counts = {
        language: len(tokens.words.intersection(words.split()))
        for language, words in vocabulary("amounts")["languages"].items()
    }
    return "german" if counts["german"] > counts["english"] else "english"


def _shown_notation(tokens: Tokens) -> bool | None:
    """Whether the text's unmistakable numbers have a decimal comma; None if there are none or they differ."""
    shown = set()
    for index in tokens.unclaimed():
        if tokens[index].kind == "digits" and not tokens[index].whole:
            point, comma = readings(tokens[index].text)
            if (point is None) != (comma is None):
                shown.add(point is None)
    return shown.pop() if len(shown) == 1 else None


class Notation:
    """How one text writes its numbers."""

    def __init__(self, tokens: Tokens, books: Books) -> None:
        self._tokens, self._books = tokens, books
        self._decimal_comma = _shown_notation(tokens)
        spaced = (index for index in tokens.unclaimed() if tokens[index].whole)
        self._often_spaced = sum(self.end_of_digits(index) > index + 1 for index in spaced) > 1

    @cached_property
    def _language(self) -> str:
        return _language(self._tokens)

    def places(self, currency: str) -> int:
        """Return the usual number of decimal places of a currency, or of the ledger's own."""
        return usual_places(currency or self._books.currency, self._books)

    def end_of_digits(self, first: int) -> int:
        """Return where a number stops that may be grouped with spaces."""
        tokens, stop = self._tokens, first + 1
        if len(tokens[first].text) > 3 or tokens[first].text[0] == "0":
            return stop
        while (
            stop - first < 6
            and tokens[stop - 1].whole
            and tokens[stop].start - tokens[stop - 1].end == 1
            and tokens.text[tokens[stop].start - 1] not in "\t\n"
            and _GROUP.fullmatch(tokens.free(stop).text)
        ):
            stop += 1
        return stop

    def read(self, first: int, stop: int, currency: str, *, scaled: bool) -> Number | None:
        """Return the number in these tokens. It is scaled if a multiplier or a percent sign follows."""
        digits = " ".join(self._tokens[index].text for index in range(first, stop))
        number = read_digits(digits, None)
        if number is None or number.alternative is None:
            return self._spaced(number, first, stop, currency) if number and stop - first == 2 else number
        grouped, fractional = number.value, number.alternative
        has_comma = "," in digits
        writes_comma = self._language != "english" if self._decimal_comma is None else self._decimal_comma
        if has_comma != writes_comma and (self._language != "russian" or self._decimal_comma is not None):
            return Number(grouped)
        if self._decimal_comma is not None or scaled or self._is_rate(first, stop):
            return Number(fractional)
        code = currency or self._books.currency
        if self.places(code) > 2:
            return Number(fractional)
        if code in currency_group("no_places") or digits.endswith("000"):
            return Number(grouped)
        return number if code in currency_group("decimal_comma") else Number(fractional, grouped)

    def _is_rate(self, first: int, stop: int) -> bool:
        tokens = self._tokens
        return bool(
            any(cues("amounts", "rate_before").before(tokens, first - gap) for gap in (0, 1))
            or (
                any(cues("amounts", "rate_after").at(tokens, stop + gap) for gap in (0, 1))
                and not tokens.words & {"month", "monat", "year", "jahr", "week"}
            )
            or cues("amounts", "measures").at(tokens, stop)
        )

    def _spaced(self, number: Number, first: int, stop: int, currency: str) -> Number:
        """In English, `table for 2 120` may be two numbers."""
        tail = self._tokens[stop - 1]
        settled = (
            self._tokens.text[tail.start - 1] != " "
            or self._tokens[first].glued
            or tail.text[0] == "0"
            or "," in tail.text
            or self._often_spaced
            or self._language != "english"
            or self._books.currency in currency_group("grouped_by_spaces")
            or (currency or self._books.currency) in currency_group("decimal_comma")
        )
        return number if settled else Number(number.value, readings(tail.text)[0])
