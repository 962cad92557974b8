"""Finds the figures of a text: money, counts, percentages, shares and lengths of time."""

from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from unicodedata import numeric

from beanproof.records import Books
from beanproof.text.currencies import Currency, currency_after, currency_before
from beanproof.text.figure import Figure, Unit, is_whole
from beanproof.text.notation import Notation
from beanproof.text.numerals import Number, Numeral, read_chinese, read_scale, read_words, readings, tidy
from beanproof.text.tokens import Tokens, cues, meanings

_GLYPHS = ("½", "⅓", "⅔", "¼", "¾")


def read_figures(tokens: Tokens, books: Books) -> list[Figure]:
    """Claim every figure among the free tokens."""
    reader = _FigureReader(tokens, books)
    found = (
        reader.fraction(index) or reader.digits(index) or reader.words(index) for index in tokens.unclaimed()
    )
    return [figure for figure in found if figure]


class _FigureReader:
    """Each public method claims the figure that starts at a token, if there is one of its kind."""

    def __init__(self, tokens: Tokens, books: Books) -> None:
        self.tokens, self.books = tokens, books
        self.notation = Notation(tokens, books)

    @cached_property
    def _is_petty(self) -> bool:
        return any(cues("amounts", "petty").at(self.tokens, index) for index in range(len(self.tokens)))

    def fraction(self, first: int) -> Figure | None:
        """`half`, `two thirds`, `2/3`, `½`, `三分之一`; and `half a year`, which is six months."""
        tokens = self.tokens
        if not (share := self._written_share(first) or self._spelled_share(first)):
            return None
        value, stop = share
        spelled = tokens[first].kind != "digits" and tokens[first].text not in _GLYPHS
        unit = stop + (tokens[stop].text in ("a", "-"))
        if meanings("amounts", "periods").at(tokens, unit) == ("years 1", unit + 1):
            return self._claim(Number(tidy(round(value * 12, 6))), Unit.MONTHS, first, stop, spelled)
        return self._claim(Number(value), Unit.FRACTION, first, stop, spelled)

    def _written_share(self, first: int) -> Numeral | None:
        tokens = self.tokens
        if tokens[first].text in _GLYPHS:
            return Numeral(Decimal(round(numeric(tokens[first].text) * 12)) / 12, first + 1)
        if tokens[first].whole and tokens.joins(first + 1, "/") and tokens.free(first + 2).whole:
            above, below = Decimal(tokens[first].text), Decimal(tokens[first + 2].text)
            is_split = above + below == 100 or currency_before(tokens, first, self.books)
            if 0 < above < below and (below <= 12 or tokens[first + 3].text == "of") and not is_split:
                ordinal = tokens[first + 3].glued and cues("amounts", "ordinal").at(tokens, first + 3)
                return Numeral(above / below, first + 3 + bool(ordinal))
        return None

    def _spelled_share(self, first: int) -> Numeral | None:
        tokens, fractions = self.tokens, meanings("amounts", "fractions")
        if (whole := read_chinese(tokens, first)) and tokens[whole.stop + 1].text == "之":
            part = read_chinese(tokens, whole.stop + 2)
            return Numeral(part.value / whole.value, part.stop) if part and whole.value else None
        if found := fractions.at(tokens, first):
            # A lone "third" or "quarter" is a rank or a season, and "half a million" a number.
            is_share = found[0] == "2" or not tokens[first].text.isascii()
            if (
                not is_share
                or cues("amounts", "before_no_fraction").before(tokens, first)
                or read_words(tokens, first)
            ):
                return None
            count = Numeral(Decimal(1), first)
        elif counted := self._count(first):
            count = counted
            found = fractions.at(tokens, count.stop + tokens.joins(count.stop, "-"))
        if not found or count.value >= int(found[0]):
            return None
        after = found[1] + tokens.joins(found[1], "-")
        if cues("amounts", "after_no_fraction").at(tokens, after) or tokens[after].text == "'":
            return None
        is_rank = tokens[first].text == "a" and found[0] not in ("2", "4") and tokens[after].kind == "word"
        if is_rank and not cues("amounts", "after_share").at(tokens, after):
            return None
        return Numeral(count.value / int(found[0]), found[1])

    def _count(self, first: int) -> Numeral | None:
        article = cues("numerals", "article").at(self.tokens, first)
        return read_words(self.tokens, first) or (Numeral(Decimal(1), article[1]) if article else None)

    def digits(self, first: int) -> Figure | None:
        """A number in digits, with all that belongs to it."""
        tokens = self.tokens
        if tokens[first].kind != "digits":
            return None
        if (chinese := read_chinese(tokens, first)) and chinese.stop > first + 1:
            return self._with_unit(Number(chinese.value), first, chinese.stop, spelled=False)
        if self._has_bare_point(first):
            value = readings("." + tokens[first].text)[0]
            return (
                None if value is None else self._with_unit(Number(value), first - 1, first + 1, spelled=False)
            )
        stop = self.notation.end_of_digits(first)
        scale = read_scale(tokens, stop)
        currency = self._prefix(first) or currency_after(tokens, scale.stop if scale else stop, self.books)
        scaled = bool(scale or cues("amounts", "percent").at(tokens, stop))
        number = self.notation.read(first, stop, currency.code if currency else "", scaled=scaled)
        if number is None:
            return None
        if scale:
            number, stop = _times(number, scale.value), scale.stop
        elif tokens[stop - 1].whole and (part := self._written_share(stop)):
            number, stop = Number(number.value + part.value), part.stop
        return self._with_unit(number, first, stop, spelled=False)

    def _has_bare_point(self, first: int) -> bool:
        """`.99` has one, but not `Rs.99`, `lunch.12` or `hmm...12`."""
        tokens = self.tokens
        if tokens.free(first - 1).text != "." or not tokens[first].glued:
            return False
        return not tokens[first - 1].glued or tokens[first - 2].text in ("$", "€", "£", "(", "-", "@")

    def words(self, first: int) -> Figure | None:
        """A number in words, if it is used as one."""
        tokens = self.tokens
        if chinese := read_chinese(tokens, first):
            # A lone numeral is part of many a word: 一起, 三明治, 十分.
            stands = (
                chinese.stop - first > 1 or self._has_unit(chinese.stop) or tokens[first - 1].text == "之"
            )
            return (
                self._with_unit(Number(chinese.value), first, chinese.stop, spelled=True) if stands else None
            )
        count = self._count(first)
        if note := meanings("amounts", "banknotes").at(tokens, count.stop if count else first):
            number = Number(Decimal(note[0]) * (count.value if count else 1))
            return self._claim(number, Unit.MONEY, first, note[1], True, self.books.currency)
        if count is None:
            return None
        if count.stop == first + 1 and count.value == 1 and not self._counts_one(first):
            return None
        if count.value < 100 and is_whole(count.value) and (cents := self._spoken_cents(count.stop)):
            return self._with_unit(
                self._spoken_price(count.value, cents.value), first, cents.stop, spelled=True
            )
        return self._with_unit(Number(count.value), first, count.stop, spelled=True)

    def _has_unit(self, index: int) -> bool:
        return bool(
            currency_after(self.tokens, index, self.books)
            or meanings("amounts", "periods").at(self.tokens, index)
            or cues("amounts", "measures").at(self.tokens, index)
        )

    def _counts_one(self, first: int) -> bool:
        """Whether `a` or `one` counts: `a dollar` and `a year's rent`, but not `50 a month`."""
        tokens = self.tokens
        after = first + 1 + tokens.joins(first + 1, "-")
        period = meanings("amounts", "periods").at(tokens, after)
        if cues("numerals", "article").at(tokens, first):
            if period:
                is_rate = tokens[first - 1].text and not tokens.free(first - 1).text
                return not is_rate and tokens[first - 1].text not in ("once", "twice", "times")
            named = meanings("amounts", "names").at(tokens, after)
            return bool(named and tokens[named[1]].text not in ("store", "shop", "account", "of", "-"))
        if period or self._has_unit(after) or cues("amounts", "percent").at(tokens, after):
            return True
        return not (
            cues("amounts", "before_pronoun").before(tokens, first)
            or cues("amounts", "after_pronoun").at(tokens, first + 1)
        )

    def _spoken_cents(self, index: int) -> Numeral | None:
        padded = self.tokens[index].text == "oh"
        cents = read_words(self.tokens, index + padded)
        return cents if cents and cents.value in (range(1, 10) if padded else range(10, 100)) else None

    def _spoken_price(self, whole: Decimal, cents: Decimal) -> Number:
        """`twelve fifty` is 12.50 for lunch, but may be 1250 for anything dearer."""
        hundreds = whole * 100 + cents
        if self.notation.places("") == 0:
            return Number(hundreds)
        return Number(hundreds.scaleb(-2), None if self._is_petty or cents % 5 else hundreds)

    def _prefix(self, first: int) -> Currency | None:
        signed = self.tokens[first].glued and self.tokens[first - 1].text in ("-", "+")
        return currency_before(self.tokens, first - signed, self.books)

    def _with_unit(self, number: Number, first: int, stop: int, *, spelled: bool) -> Figure:
        tokens = self.tokens
        after = stop + tokens.joins(stop, "-")
        if percent := cues("amounts", "percent").at(tokens, after):
            return self._claim(Number(number.value / 100), Unit.PERCENT, first, percent[1], spelled)
        if percent := cues("amounts", "percent_before").before(tokens, first):
            return self._claim(Number(number.value / 100), Unit.PERCENT, percent[1], stop, spelled)
        # "40 BP" is a tank of fuel.
        if (points := cues("amounts", "basis_points").at(tokens, stop)) and tokens.written(stop) != "BP":
            return self._claim(Number(number.value / 10000), Unit.PERCENT, first, points[1], spelled)
        even = tokens[stop].glued and cues("amounts", "even").at(tokens, stop)
        if even:
            stop = after = even[1]
        prefix = None if spelled else self._prefix(first)
        suffix = currency_after(tokens, after if spelled or not prefix else stop, self.books)
        if prefix:
            # "$20 CAD" says which dollar, but "$500 HOOL" is 500 dollars' worth.
            narrows = suffix and suffix.worth == 1 and self._narrows(prefix, suffix, stop)
            code, stop = (suffix.code, suffix.edge) if suffix and narrows else (prefix.code, stop)
            return self._claim(number, Unit.MONEY, prefix.edge, stop, spelled, code)
        if suffix:
            number, stop = self._with_coins(number, suffix, spelled)
            return self._claim(number, Unit.MONEY, first, stop, spelled, suffix.code)
        if not even and (period := meanings("amounts", "periods").at(tokens, after)):
            unit, length = period[0].split()
            # "12.50 day pass" and "900 month" are prices.
            if number.value < (1000 if unit == "days" else 121) and number.value.as_tuple().exponent in (
                0,
                -1,
            ):
                return self._claim(_times(number, Decimal(length)), Unit(unit), first, stop, spelled)
        return self._claim(number, Unit.MONEY if even else Unit.NUMBER, first, stop, spelled)

    def _narrows(self, prefix: Currency, suffix: Currency, index: int) -> bool:
        sign = meanings("amounts", "signs").at(self.tokens, prefix.edge)
        follows = self.tokens[suffix.edge].kind == "digits" and self.tokens[index].kind != "word"
        return not follows and suffix.code in (sign[0].split() if sign else [prefix.code])

    def _with_coins(self, number: Number, currency: Currency, spelled: bool) -> tuple[Number, int]:
        """Add the small change of `12€50`, `35块5` or `five dollars and ten cents`."""
        tokens, stop = self.tokens, currency.edge
        if currency.worth < 1:
            return Number(number.value * currency.worth), stop
        index = stop + bool(cues("numerals", "and").at(tokens, stop))
        change = self._small_number(index)
        if not change or not is_whole(number.value) or change.value >= 100:
            return number, stop
        coin = currency_after(tokens, change.stop, self.books)
        if coin and coin.worth < 1:
            value, stop = number.value + change.value * coin.worth, coin.edge
            if coin.worth > Decimal("0.01") and tokens[stop].glued and (fen := self._small_number(stop)):
                value, stop = value + fen.value / 100, fen.stop + (tokens[fen.stop].text == "分")
            return Number(value), stop
        if index > stop or self._has_unit(change.stop) or cues("amounts", "percent").at(tokens, change.stop):
            return number, stop
        if tokens[stop - 1].text in ("块", "元", "塊"):
            worth = Decimal("0.1" if change.value < 10 and len(tokens[index].text) == 1 else "0.01")
            return (
                (Number(number.value + change.value * worth), change.stop)
                if tokens[index].glued
                else (number, stop)
            )
        if tokens[index].kind == "digits":
            named = meanings("amounts", "names").before(tokens, stop) and tokens[change.stop].kind != "digits"
            is_change = len(tokens[index].text) == 2 and (tokens[index].glued or named)
        else:
            is_change = spelled and change.value >= 10
        return (Number(number.value + change.value.scaleb(-2)), change.stop) if is_change else (number, stop)

    def _small_number(self, index: int) -> Numeral | None:
        token = self.tokens.free(index)
        if token.whole:
            return Numeral(Decimal(token.text), index + 1)
        return read_words(self.tokens, index) or read_chinese(self.tokens, index)

    def _claim(
        self, number: Number, unit: Unit, first: int, stop: int, spelled: bool, currency: str = ""
    ) -> Figure:
        tokens = self.tokens
        figure = Figure(
            number.value, unit, *tokens.span(first, stop), currency, spelled, 0, number.alternative
        )
        signs = {"-": -1, "+": 1}
        # The dash of "10-20" or "coffee-4" joins, and the one of "coffee - 4" only parts.
        opens = not tokens[first - 1].glued or tokens[first - 2].text in ("(", ":", "=")
        if tokens.free(first - 1).text in signs and tokens[first].glued and opens:
            figure, first = replace(figure, sign=signs[tokens[first - 1].text]), first - 1
        elif currency and tokens[first + 1].text in signs and not spelled and tokens[first].kind != "digits":
            figure = replace(figure, sign=signs[tokens[first + 1].text])
        tokens.claim(first, stop)
        return figure


def _times(number: Number, factor: Decimal) -> Number:
    return Number(tidy(number.value * factor), number.alternative and tidy(number.alternative * factor))
