"""Finds where a table begins and ends, among a file's titles and footers."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from beanproof.statements.dates import column_readings, dates_in, readings
from beanproof.statements.numbers import read_number
from beanproof.statements.statement import Line, StatementError
from beanproof.statements.summaries import summary_of
from beanproof.statements.tables.headings import MONEY, heading
from beanproof.statements.words import key

NO_HEADER = Line(0, ())

_SAMPLE = 200


class Table(NamedTuple):
    """A file's lines, in their parts."""

    header: Line
    body: list[Line]
    around: list[Line]
    """Titles, and other tables that have no transactions."""

    @property
    def layout(self) -> str:
        """A name that every file with these columns shares."""
        if self.header.cells:
            return "|".join(map(key, self.header.cells)).rstrip("|")
        first = next(filter(is_transaction, self.body), NO_HEADER)
        return "|".join("date" if readings(cell) else "" for cell in first.cells)


def is_transaction(line: Line) -> bool:
    """Whether a line has a date and, beside it, a number."""
    dated = next((at for at, cell in enumerate(line.cells) if readings(cell)), None)
    return dated is not None and any(
        read_number(cell) is not None for at, cell in enumerate(line.cells) if at != dated
    )


def is_header(line: Line) -> bool:
    """Whether a line has headings for a date and for money, and neither a date nor a sum of its own."""
    if any(readings(cell) or dates_in(str(cell)) or "." in str(read_number(cell)) for cell in line.cells):
        return False
    roles = {found.role for cell in line.cells if (found := heading(cell))}
    return "date" in roles and not roles.isdisjoint({*MONEY, "marker"})


def find_table(lines: Sequence[Line]) -> Table:
    """Return the one table of transactions, or raise an error that names the line in the way."""
    header: Line | None = None
    tables: dict[tuple[str, ...], Table] = {}
    above: list[Line] = []
    for line in lines:
        if is_header(line):
            header = line
            tables.setdefault(_names(line), Table(line, [], []))
        else:
            (tables[_names(header)].body if header else above).append(line)
    if not tables:
        return _without_known_header(lines)
    filled = [table for table in tables.values() if any(_is_row(line, table.header) for line in table.body)]
    if len(filled) > 1 and _is_overview(filled[0]):
        del filled[0]
    if len(filled) > 1:
        raise StatementError(
            f"line {filled[1].header.number} begins a table with other columns. Split the file."
        )
    chosen = filled[0] if filled else list(tables.values())[-1]
    # A title has a date and a balance in a few cells. A row has its date where the header says.
    dates = _date_columns(chosen.header)
    for line in above:
        is_wide = 2 * _filled(line) > _filled(chosen.header) + 1
        dated = {at for at, cell in enumerate(line.cells) if readings(cell)}
        is_alike = dated == dates or (dated > dates and len(line.cells) == len(chosen.header.cells))
        if is_wide and is_alike and _is_row(line, chosen.header):
            raise StatementError(
                f"line {line.number} looks like a transaction, but stands above the header on "
                f"line {chosen.header.number}. Move the header to the top."
            )
    others = [line for table in tables.values() if table is not chosen for line in table.body]
    return chosen._replace(around=above + others)


def _is_overview(table: Table) -> bool:
    """Whether a table is one line of figures about the statement, such as a due date and the amount due."""
    headings = [found for cell in table.header.cells if (found := heading(cell))]
    is_plain = any(found.is_listed or found.role == "description" for found in headings)
    return not is_plain and sum(_is_row(line, table.header) for line in table.body) == 1


def _names(header: Line) -> tuple[str, ...]:
    return tuple(key(cell) for cell in header.cells if cell != "")


def _filled(line: Line) -> int:
    return sum(cell != "" for cell in line.cells)


def _date_columns(header: Line) -> set[int]:
    return {at for at, cell in enumerate(header.cells) if (found := heading(cell)) and found.role == "date"}


def _is_row(line: Line, header: Line) -> bool:
    is_dated = is_transaction(line) or any(column_readings(line.cell(at)) for at in _date_columns(header))
    return is_dated and not summary_of(line)


def _without_known_header(lines: Sequence[Line]) -> Table:
    """Return the table that begins at the first line with its date in the usual column."""
    places = {
        at: next(column for column, cell in enumerate(line.cells) if readings(cell))
        for at, line in enumerate(lines[:_SAMPLE])
        if is_transaction(line) and not summary_of(line)
    }
    if not places:
        raise StatementError(
            "no line has both a date with its year, and an amount. The cells must be parted by commas, "
            "semicolons, tabs or bars; if its text is garbled, pass --encoding."
        )
    usual = Counter(reversed(places.values())).most_common(1)[0][0]
    first = next(at for at, column in places.items() if column == usual)
    for at in range(first - 1, -1, -1):
        filled = [cell for cell in lines[at].cells if cell != ""]
        if not any(readings(cell) or read_number(cell) is not None for cell in filled):
            if len(filled) > 1 and 2 * len(filled) > _filled(lines[first]):
                return Table(lines[at], list(lines[at + 1 :]), list(lines[:at]))
            break
    # A title has another number of cells. Any other line may be a damaged row.
    start = next(at for at, line in enumerate(lines) if len(line.cells) == len(lines[first].cells))
    return Table(NO_HEADER, list(lines[start:]), list(lines[:start]))
