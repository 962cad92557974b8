"""Reads a cell as a number, and finds the decimal mark that fits a whole column."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from beanproof.statements.statement import Cell, DecimalMark
from beanproof.statements.words import currency_marks, key, table
from beanproof.text.currencies import currency_group
from beanproof.text.numerals import Number, parse_number, readings
from beanproof.text.tokens import fold

_LONGEST = 60
_SCIENTIFIC = re.compile(r"[+-]?[0-9](?:[.,][0-9]{1,16})?[Ee][+-]0?[0-9]")
# Some banks pad a number with zeros, end a whole one with its mark, or negate a minus with another.
_PADDING = re.compile(r"(?<![\d.,'\s’])0+(?=\d+[.,]\d+$)|(?<=\d)[.,]$|^--(?=\d)")
_FLOAT_NOISE = re.compile(r"[.,]\d{1,5}(?:0{7,}|9{7,})\d\d?$")
_MARKED = re.compile(r"(.*[\d€$£)]) ?([^\W\d]{1,6})\.?")


def split_marker(cell: Cell) -> tuple[Cell, str]:
    """Part `12.00 CR` into the number and `in`."""
    marked = _MARKED.fullmatch(cell) if isinstance(cell, str) and len(cell) <= _LONGEST else None
    if marked and (way := table("markers").get(key(marked[2]))):
        return marked[1], way
    return cell, ""


@lru_cache(maxsize=65536)
def _parse(text: str, mark: DecimalMark | None) -> Number | None:
    if _SCIENTIFIC.fullmatch(text):
        return Number(Decimal(text.replace(",", ".")))
    comma = None if mark is None else mark is DecimalMark.COMMA
    if len(text) > _LONGEST:
        return None
    bare = _PADDING.sub("", str(split_marker(text)[0]))
    bare = re.sub(r"[^\W\d]+/?", lambda word: "" if _is_currency_mark(word) else word[0], bare)
    number = parse_number(bare, comma)
    if number and _FLOAT_NOISE.search(bare) and len(number.value.as_tuple().digits) in range(15, 19):
        return Number(round(number.value, 6))
    return number


def _is_currency_mark(word: re.Match[str]) -> bool:
    """Whether it is the `R` of `R12.50` or `R 12`, and not that of `R$` or of a reference like `R0012`."""
    rest = word.string[word.end() :]
    return fold(word[0]) in currency_marks() and not re.fullmatch(r"\$.*|\d+", rest)


def read_number(cell: Cell, mark: DecimalMark | None = DecimalMark.POINT) -> Decimal | None:
    """Return a cell's number, if it is one."""
    if isinstance(cell, Decimal):
        return cell
    return number.value if (number := _parse(cell, mark)) else None


def is_blank(cell: Cell) -> bool:
    """Whether a cell is empty, or has the dash that a spreadsheet shows for nothing."""
    return not str(cell).strip("-–—/ $€£¥") or cell in {"null", "NULL"}


def read_balance(cell: Cell, mark: DecimalMark) -> Decimal | None:
    """Return a balance, which is negative if it is marked as a debit."""
    number = read_number(cell, mark)
    return -abs(number) if number and split_marker(cell)[1] == "out" else number


def is_doubtful(cell: Cell) -> bool:
    """Whether a cell's number depends on the decimal mark, as `1.080` does."""
    return isinstance(cell, str) and (number := _parse(cell, None)) is not None and bool(number.alternative)


def fitting_marks(cells: Sequence[Cell], others: Iterable[Cell], currency: str) -> list[DecimalMark]:
    """Return the decimal marks that amounts may have. If they don't tell, the file's other numbers may."""
    doubtful = next((str(cell) for cell in cells if is_doubtful(cell)), "")
    for shown in map(_shown_marks, (cells, others)):
        if len(shown) == 1:
            return list(shown)
        if shown:
            break
    if doubtful and currency in currency_group("no_places"):
        return [DecimalMark.POINT if "," in doubtful else DecimalMark.COMMA]
    return list(DecimalMark) if doubtful else [DecimalMark.POINT]


def _shown_marks(cells: Iterable[Cell]) -> set[DecimalMark]:
    shown = set()
    for cell in cells:
        if isinstance(cell, str) and _parse(cell, None):
            digits = re.search(r"\d(?:[\d.,]*\d)?", re.sub(r"[\s'’]", "", cell))
            point, comma = readings(digits[0] if digits else "")
            if (point is None) != (comma is None):
                shown.add(DecimalMark.COMMA if point is None else DecimalMark.POINT)
    return shown
