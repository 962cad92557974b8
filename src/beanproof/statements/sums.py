"""Reads the cells that hold money. One decimal mark must fit them all."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

from beanproof.records import Books
from beanproof.statements.statement import Cell, DecimalMark, Line, StatementError
from beanproof.statements.words import key, table
from beanproof.text.numerals import Number, parse_number, readings

_LONGEST = 60
_SCIENTIFIC = re.compile(r"[+-]?[0-9](?:[.,][0-9]{1,16})?[Ee][+-]0?[0-9]")
_MARKED = re.compile(r"(.*[\d€$£)]) ?([^\W\d]{1,6})\.?")


def split_marker(cell: Cell) -> tuple[Cell, str]:
    """Part `12.00 CR` into the number and `in`."""
    marked = _MARKED.fullmatch(cell) if isinstance(cell, str) and len(cell) <= _LONGEST else None
    if marked and (way := table("markers").get(key(marked[2]))):
        return marked[1], way
    return cell, ""


@lru_cache(maxsize=4096)
def _parse(text: str, mark: DecimalMark | None) -> Number | None:
    if _SCIENTIFIC.fullmatch(text):
        return Number(Decimal(text.replace(",", ".")))
    comma = None if mark is None else mark is DecimalMark.COMMA
    return parse_number(str(split_marker(text)[0]), comma) if len(text) <= _LONGEST else None


def read_sum(cell: Cell, mark: DecimalMark | None = DecimalMark.POINT) -> Decimal | None:
    """Return a cell's number, if it is one."""
    if isinstance(cell, Decimal):
        return cell
    return number.value if (number := _parse(cell, mark)) else None


def is_blank(cell: Cell) -> bool:
    """Whether a cell is empty, or has the dash that a spreadsheet shows for nothing."""
    return not str(cell).strip("-–— $€£")


def find_mark(lines: Sequence[Line], amounts: Iterable[int | None], balance: int | None) -> DecimalMark:
    """Return the decimal mark that the amounts and the balances show."""
    shown: set[DecimalMark] = set()
    doubt = ""
    for column in (*amounts, balance):
        for line in lines:
            if not isinstance(cell := line.cell(column), str) or not (number := _parse(cell, None)):
                continue
            digits = re.search(r"\d(?:[\d.,]*\d)?", re.sub(r"[\s'’]", "", cell))
            point, comma = readings(digits[0] if digits else "")
            if (point is None) != (comma is None):
                shown.add(DecimalMark.COMMA if point is None else DecimalMark.POINT)
            if number.alternative is not None and column != balance and not doubt:
                doubt = f"{cell!r} on line {line.number} may be {number.value:f} or {number.alternative:f}"
    if doubt and len(shown) != 1:
        raise StatementError(
            f"{doubt}, and the other amounts don't settle it. Pass --decimal point or --decimal comma."
        )
    return shown.pop() if len(shown) == 1 else DecimalMark.POINT


def with_usual_places(amount: Decimal, currency: str, books: Books) -> Decimal:
    """Write 4.5 and 4.500 as 4.50, so that no way of saving a file changes an entry. Nothing is rounded."""
    places = max(books.places.get(currency, 2), len(f"{amount:f}".partition(".")[2].rstrip("0")))
    return Decimal(f"{amount:.{places}f}")
