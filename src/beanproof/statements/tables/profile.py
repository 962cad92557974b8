"""Gives each column of a table the role that its heading names, if its cells bear that out."""

import re
from collections.abc import Callable

from beanproof.statements.dates import readings
from beanproof.statements.markers import marker_way
from beanproof.statements.numbers import is_blank, read_number
from beanproof.statements.statement import Cell, StatementError
from beanproof.statements.summaries import summary_of
from beanproof.statements.tables.header import Table, is_transaction
from beanproof.statements.tables.headings import MONEY, heading, parts_of
from beanproof.statements.words import currency_in, is_currency, key

SAMPLE = 200
"""So many rows show what a column holds."""

_MOST_UNNAMED = 6
"""Of the columns of numbers that have no known heading, so many are tried."""
_FIGURES = {*MONEY, "balance", "fee", "foreign", "aside"}


class Profile:
    """The cells of a table's transactions, column by column. Columns count from 0."""

    def __init__(self, table: Table) -> None:
        self.header = table.header
        lines = [line for line in table.body if not summary_of(line)]
        self.lines = [line for line in lines if is_transaction(line)] or lines
        self.places = range(max(len(line.cells) for line in (self.header, *self.lines)))
        self.cells = [
            [cell for line in self.lines if not is_blank(cell := line.cell(at))] for at in self.places
        ]
        """Each column's cells that are not blank."""
        self.roles = {at: role for at in self.places if (role := self._role(at))}
        self.fee = next((at for at in self.headed("fee") if self.cells[at]), None)
        self.quantities = [at for at in self.places if "shares" in parts_of(self.header.cell(at), "units")]

    def name(self, column: int) -> str:
        """Return a column's heading in quotes, or else its number from 1."""
        return repr(str(self.header.cell(column))[:40]) if self.header.cell(column) else str(column + 1)

    def headed(self, *roles: str) -> list[int]:
        """Return the columns whose headings give them one of some roles, the likeliest first."""
        return sorted((at for at, found in self.roles.items() if found in roles), key=self.rank)

    def listed(self) -> str:
        """List the columns, for an error."""
        shown = self.header if self.header.cells else self.lines[0]
        listed = ", ".join(f"{at + 1} ({str(shown.cell(at))[:30]!r})" for at in self.places[:30])
        return f"{listed} on line {shown.number}"

    @property
    def numbers(self) -> list[int]:
        """The columns of numbers that no heading accounts for."""
        found = [at for at in self.unheaded(is_number) if not all(map(_is_serial, self.cells[at]))]
        found = [at for at in found if at not in self.quantities]
        return sorted(found, key=lambda at: not self.is_money(at))[:_MOST_UNNAMED]

    def is_money(self, column: int) -> bool:
        """Whether a column's numbers have what ids lack: a sign, a decimal mark or a currency."""
        return not all(str(cell).isdigit() for cell in self.cells[column])

    def share(self, column: int, fits: Callable[[Cell], object]) -> float:
        """Return the share of a column's cells that fit."""
        cells = self.cells[column][:SAMPLE]
        return sum(bool(fits(cell)) for cell in cells) / max(1, len(cells))

    def is_constant(self, column: int) -> bool:
        """Whether every row repeats one value, such as the day of the download or the balance then."""
        return len(self.cells[column]) > 1 and len(set(self.cells[column])) == 1

    def rank(self, column: int) -> int:
        """Return the rank of a column's heading. The lower wins."""
        return found.rank if (found := heading(self.header.cell(column))) else 0

    def unheaded(self, fits: Callable[[Cell], object], share: float = 0.7) -> list[int]:
        """Return the columns with no role, more than a share of whose cells fit."""
        return [at for at in self.places if at not in self.roles and self.share(at, fits) > share]

    def flagged(self, name: str, flag: str) -> int:
        """Return the column that a flag names by its heading or number."""
        found = [at for at, cell in enumerate(self.header.cells) if key(cell) == key(name)]
        if len(found) == 1:
            return found[0]
        if not found and name in [str(at + 1) for at in self.places]:
            return int(name) - 1
        raise StatementError(f"{flag} {name!r} names no single column. They are {self.listed()}.")

    def _role(self, column: int) -> str:
        """Return the role that a column's heading names, unless its cells show another or none."""
        if not (found := heading(self.header.cell(column))):
            return ""
        role, numbers = found.role, self.share(column, is_number)
        if not self.cells[column]:
            return role
        if role == "marker":
            return "amount" if numbers > 0.5 else role
        if role in MONEY and numbers == 0 and self.share(column, marker_way) > 0.5:
            return "marker"
        if role in {*_FIGURES, "currency"} and numbers == 0 and self.share(column, readings) > 0.5:
            return "date"
        if role in _FIGURES and numbers == 0 and self.share(column, is_currency) > 0.5:
            return "other" if role in {"foreign", "aside", "fee"} else "currency"
        if role == "currency" and self.share(column, _is_code) <= 0.5:
            return "" if numbers and self.is_money(column) else "other"
        if role in MONEY and numbers == 0 and not found.is_listed and self.share(column, is_words) > 0.5:
            return ""
        if role in _FIGURES and not self.share(column, lambda cell: re.search(r"\d", str(cell))):
            return role if found.role in MONEY and len(self.lines) == 1 else ""
        return role


def is_number(cell: Cell) -> bool:
    """Whether a cell is a number, and no date."""
    return read_number(cell) is not None and not readings(cell)


def is_text(cell: Cell) -> bool:
    """Whether a cell has letters, and is neither a date nor a sum."""
    return any(map(str.isalpha, str(cell))) and not readings(cell) and not is_number(cell)


def is_words(cell: Cell) -> bool:
    """Whether a person could read it, as they can't an id, an IBAN or a currency's code."""
    text = str(cell)
    is_code = " " not in text and sum(map(str.isdigit, text)) > 3
    return is_text(cell) and sum(map(str.isalpha, text)) > 1 and not is_code and not is_currency(cell)


def _is_serial(cell: Cell) -> bool:
    """Whether it is too long for a sum, or begins with a zero, as the numbers of accounts and cards do."""
    return bool(re.fullmatch(r"\d{10,}|0\d+", str(cell)))


def _is_code(cell: Cell) -> bool:
    text = str(cell)
    is_named = len(text) < 20 and bool(currency_in(text, "")) and not is_number(cell)
    return is_named or bool(re.fullmatch(r"[A-Z]{3,4}", text))
