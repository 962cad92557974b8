"""Reads one number, in digits or in words."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from beanproof.text.figure import is_whole
from beanproof.text.tokens import Tokens, cues, fold, listed, meanings, vocabulary

_LONGEST = 27
"""More digits than Decimal keeps are no amount."""


def _notation(group: str, point: str) -> re.Pattern[str]:
    western, indian = (
        rf"[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+",
        rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}",
    )
    return re.compile(rf"(?P<whole>{western}|{indian}|\d*)(?:[{point}](?P<part>\d+))?", re.ASCII)


_NOTATIONS = (_notation(",", "."), _notation(".", ","))
_CELL = re.compile(r"(?P<before>\D{0,12}?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<after>\D{0,12})", re.ASCII)


class Number(NamedTuple):
    """A number, and its other reading where nothing settles what its separator means."""

    value: Decimal
    alternative: Decimal | None = None


class Numeral(NamedTuple):
    """A number in words, and the token at which it stops."""

    value: Decimal
    stop: int


def readings(digits: str) -> tuple[Decimal | None, Decimal | None]:
    """Return what the digits mean with a decimal point, and what with a decimal comma."""
    if not 0 < len(digits) <= _LONGEST:
        return None, None
    point, comma = (
        Decimal(re.sub(r"\D", "", match["whole"]) + "." + (match["part"] or "")) if match else None
        for match in (notation.fullmatch(digits) for notation in _NOTATIONS)
    )
    return point, comma


def read_digits(digits: str, decimal_comma: bool | None) -> Number | None:
    """Read digits and separators. The notation counts only where both would fit, as in `1.080`."""
    point, comma = readings(digits)
    if point is None or comma is None or point == comma:
        value = comma if point is None else point
        return None if value is None else Number(value)
    if decimal_comma is None:
        return Number(max(point, comma), min(point, comma))
    return Number(comma if decimal_comma else point)


def parse_number(text: str, decimal_comma: bool | None = None) -> Number | None:
    """Read a lone cell with its sign: `-1.234,56 €`, `(12.00)`, `12.00 DR`. None if it is no number."""
    cell = _CELL.fullmatch(" ".join(fold(text).split()))
    if not cell:
        return None
    before, digits, after = cell["before"], cell["digits"], re.sub(r"^[.,]-+", "", cell["after"])
    if digits[0] == "." and before[-1:].isalpha():
        digits = digits[1:]
    around = re.findall(r"[^\s.()+-]+", f"{before} {after}")
    number = read_digits(digits, decimal_comma)
    if not number or not _cell_words().issuperset(around):
        return None
    if "-" in before + after or ("(" in before and ")" in after) or "dr" in around:
        return Number(-number.value, number.alternative and -number.alternative)
    return number


@cache
def _cell_words() -> frozenset[str]:
    amounts = vocabulary("amounts")
    entries = [
        *amounts["signs"].values(),
        *amounts["names"].values(),
        amounts["currencies"]["codes"],
        "cr dr",
    ]
    return frozenset(fold(" ".join(entries)).split())


@cache
def _values(table: str) -> dict[str, Decimal]:
    entries = vocabulary("numerals")[table].items()
    return {word: Decimal(value) for value, entry in entries for word in listed(entry)}


@cache
def _compound_parts() -> re.Pattern[str]:
    words = [*_values("words"), *_values("scales"), "und", "ein"]
    return re.compile("|".join(sorted((word for word in words if word < "а"), key=len, reverse=True)))


def _compound(word: str) -> Decimal | None:
    """German writes a number as one word, with the ones before the tens: `zweihundertfünfundzwanzig`."""
    if not 9 < len(word) < 80 or "".join(parts := _compound_parts().findall(word)) != word:
        return None
    total = group = Decimal(0)
    for part in parts:
        if scale := _values("scales").get(part):
            group = (group or 1) * scale
            if scale >= 1000:
                total, group = total + group, Decimal(0)
        elif part != "und":
            group += _values("words").get(part, 1)
    return total + group


def _word(tokens: Tokens, index: int) -> Decimal | None:
    text = tokens.free(index).text
    return _values("words")[text] if text in _values("words") else _compound(text)


def _scale(tokens: Tokens, index: int) -> Decimal | None:
    scale = _values("scales").get(tokens.free(index).text)
    return None if not scale or cues("numerals", "no_scale").at(tokens, index) else scale


def _opening(tokens: Tokens, first: int) -> Numeral | None:
    """The first word of a number, or what stands for it before a scale: `a`, `half a`, `a couple of`."""
    if (value := _word(tokens, first)) is not None:
        return None if tokens[first].text == "oh" else Numeral(value, first + 1)
    for cue, worth in (("half", "0.5"), ("couple", "2"), ("article", "1")):
        if (found := cues("numerals", cue).at(tokens, first)) and _scale(tokens, found[1]):
            return Numeral(Decimal(worth), found[1])
    # Alone, "Grand" is part of a name.
    return Numeral(Decimal(1), first) if tokens[first].text != "grand" and _scale(tokens, first) else None


def _room(value: Decimal) -> Decimal:
    """What may still be added is less than this: one may follow twenty, but not twelve."""
    return Decimal(100 if value >= 100 and value % 100 == 0 else 10 if value >= 20 and value % 10 == 0 else 0)


def _decimals(tokens: Tokens, index: int) -> Numeral | None:
    """What follows the whole part: `and a half`, `point two five`."""
    if half := cues("numerals", "and_a_half").at(tokens, index):
        return Numeral(Decimal("0.5"), half[1])
    if not cues("numerals", "point").at(tokens, index):
        return None
    digits, stop = "", index + 1
    while len(digits) < 8 and (digit := _word(tokens, stop)) is not None and digit in range(10):
        digits, stop = digits + str(digit), stop + 1
    return Numeral(Decimal(f"0.{digits}"), stop) if digits else None


def read_words(tokens: Tokens, first: int) -> Numeral | None:
    """Read a number in English, German or Russian words."""
    if tokens[first].kind != "word" or not (opening := _opening(tokens, first)):
        return None
    group, stop = opening
    total, room, ceiling = Decimal(0), _room(group), Decimal("Infinity")
    while stop - first < 40:
        index = stop + tokens.joins(stop, "-")
        joined = room >= 100 and bool(cues("numerals", "and").at(tokens, index))
        if (scale := _scale(tokens, index)) and 0 < group < max(scale, Decimal(100)) and scale < ceiling:
            group, room, stop = group * scale, scale if scale >= 100 else Decimal(0), index + 1
            if scale >= 1000:
                total, group, ceiling = total + group, Decimal(0), scale
        elif (value := _word(tokens, index + joined)) and value < room:
            group, room, stop = group + value, _room(value), index + joined + 1
        elif group and is_whole(group) and (decimals := _decimals(tokens, index)):
            group, room, stop = group + decimals.value, Decimal(0), decimals.stop
        else:
            break
    return Numeral(tidy(total + group), stop) if stop > first else None


def read_chinese(tokens: Tokens, first: int) -> Numeral | None:
    """Read `三十五`, `一百零五`, `两万三` (23,000) or `3万5`. Digits count only before a character."""
    values = _values("chinese")
    if tokens[first].text not in values and not (
        tokens[first].kind == "digits" and tokens[first + 1].text in values
    ):
        return None
    total = group = Decimal(0)
    digit: Decimal | None = None
    place, stop = Decimal(1), first
    while stop - first < 24:
        token = tokens.free(stop)
        value = values.get(token.text)
        if value is not None and value >= 10:
            if stop == first and value > 10:
                return None
            if value >= 10000:
                total, group = total + (group + (digit or 0)) * value, Decimal(0)
            else:
                group += (digit or 1) * value
            digit, place = None, value
        elif value == 0:
            place = Decimal(1)
        elif (
            digit is not None
            or not (token.glued or stop == first)
            or (digit := readings(token.text)[0] if token.kind == "digits" else value) is None
        ):
            break
        stop += 1
    if digit is not None:
        # A last digit counts in the place below the last one named.
        group += digit * (place / 10 if digit < 10 and place > 1 else 1)
    if tokens[stop].text == "点" and (tenths := values.get(tokens[stop + 1].text, 10)) < 10:
        group, stop = group + Decimal(tenths) / 10, stop + 2
    return Numeral(tidy(total + group), stop) if stop > first else None


def read_scale(tokens: Tokens, index: int) -> Numeral | None:
    """Read what multiplies the digits before it: `k`, `million`, `тыс.`"""
    if scale := _scale(tokens, index):
        return Numeral(scale, index + 1)
    found = meanings("numerals", "short_scales").at(tokens, index)
    if tokens[index].glued:
        found = found or meanings("numerals", "glued_scales").at(tokens, index)
    elif tokens[index].text == "к" or tokens.joins(index + 1, "-", "&"):
        # "500 к зарплате" has a preposition, and "20 K-Mart" a name.
        return None
    return Numeral(Decimal(found[0]), found[1]) if found else None


def tidy(value: Decimal) -> Decimal:
    """Drop the zeros that a multiplication leaves behind the point."""
    return Decimal(int(value)) if value == value.to_integral_value() else value.normalize()
