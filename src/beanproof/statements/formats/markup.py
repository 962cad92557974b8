"""Reads the tables of a web page or of Excel's 2003 XML, which many banks serve under the name `.xls`."""

import re
from html.parser import HTMLParser

from beanproof.statements.statement import MOST_COLUMNS, MOST_ROWS, Line, StatementError, TooManyRowsError

_ROWS, _CELLS = {"tr", "row"}, {"td", "th", "cell"}
_LONGEST_TAIL = 1000


def is_markup(text: str) -> bool:
    """Whether a text is HTML or XML."""
    return bool(re.match(r"(?i)\s*<(?:[?!]|html|head|meta|body|table|div|style|workbook)", text[:4096]))


def read_markup(text: str) -> list[Line]:
    """Return the rows of all its tables, numbered from 1."""
    parser = _Parser()
    try:
        parser.feed(text)
        # Closing takes quadratic time over tags that never end.
        if len(parser.rawdata) > _LONGEST_TAIL:
            raise ValueError("a tag or a comment is not closed")
        parser.close()
    except (AssertionError, ValueError) as error:
        raise StatementError("it is a damaged web page. Download it as CSV.") from error
    rows = ([" ".join("".join(pieces).split()) for pieces in row] for row in parser.rows)
    lines = [Line(number, tuple(row), is_cut=False) for number, row in enumerate(rows, 1) if any(row)]
    if not lines:
        raise StatementError(
            "it is a web page or an XML file with no table. Download it as CSV, OFX or CAMT."
        )
    return lines


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[list[str]]] = []
        self._cell: list[str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        numbers = {name: int(value) for name, value in attrs if value and re.fullmatch(r"[0-9]{1,3}", value)}
        if tag in _ROWS:
            if len(self.rows) > 2 * MOST_ROWS:
                raise TooManyRowsError
            self.rows.append([])
            self._cell = None
        elif tag in _CELLS and self.rows and len(row := self.rows[-1]) < MOST_COLUMNS:
            row += ([] for _ in range(len(row) + 1, numbers.get("ss:index", 0)))
            self._cell = []
            row.append(self._cell)
            row += ([] for _ in range(numbers.get("ss:mergeacross", numbers.get("colspan", 1) - 1)))
        elif tag in {"br", "p", "div"}:
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in _ROWS or tag in _CELLS:
            self._cell = None

    def handle_data(self, data: str) -> None:
        if self._cell is not None:
            self._cell.append(data)
