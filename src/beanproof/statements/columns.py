"""Finds a table's header, and which column holds what: by flag, by heading, or else by content."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from beanproof.statements.days import readings
from beanproof.statements.signs import balance_agreement
from beanproof.statements.statement import Cell, Form, Line, StatementError
from beanproof.statements.sums import is_blank, read_sum
from beanproof.statements.words import currency_in, heading, key, opening, table

_SAMPLE = 200
_MONEY = "amount", "debit", "credit"


@dataclass(frozen=True)
class Columns:
    """A table's layout. Columns count from 0."""

    header: Line
    """Line 0, with no cells, if there is none."""
    roles: dict[str, int]
    descriptions: tuple[int, ...]

    @property
    def money(self) -> list[int]:
        """The columns that a row's amount is read from."""
        return [self.roles[role] for role in _MONEY if role in self.roles]

    def describe(self) -> str:
        """Say which columns are used."""
        used = [f"{role} {_name(self.header, column)}" for role, column in self.roles.items()]
        texts = " + ".join(_name(self.header, column) for column in self.descriptions)
        return f"Columns: {', '.join(used)}, description {texts or 'none'}."


def is_transaction(line: Line) -> bool:
    """Whether a line has a date and, beside it, a number."""
    dated = next((at for at, cell in enumerate(line.cells) if readings(cell)), None)
    return dated is not None and any(
        read_sum(cell) is not None for at, cell in enumerate(line.cells) if at != dated
    )


def is_header(line: Line) -> bool:
    """Whether a line has headings for a date and for money."""
    roles = {found.role for cell in line.cells if (found := heading(cell))}
    return "date" in roles and not roles.isdisjoint(_MONEY) and not is_transaction(line)


def find_columns(lines: Sequence[Line], form: Form, currency: str) -> Columns:
    """Return the layout, or raise an error that names the flag to pass."""
    header = _find_header(lines[:_SAMPLE])
    body = [line for line in lines if line.number > header.number]
    return _Survey(header, [line for line in body if is_transaction(line)] or body).columns(form, currency)


def _find_header(lines: Sequence[Line]) -> Line:
    rows = [at for at, line in enumerate(lines) if is_transaction(line) and not _is_summary(line)]
    known = next((at for at, line in enumerate(lines) if is_header(line)), None)
    if known is not None:
        # A title has a date and a balance in a few cells. A line as wide as the header is a row.
        width = len(lines[known].cells)
        above = [at for at in rows if at < known and sum(cell != "" for cell in lines[at].cells) >= width]
        if above:
            raise StatementError(
                f"line {lines[above[0]].number} looks like a transaction, but stands above the header on "
                f"line {lines[known].number}. Move the header to the top."
            )
        return lines[known]
    if not rows:
        raise StatementError(
            "no line has both a date with its year, and an amount. The cells must be parted by commas, "
            "semicolons, tabs or bars; if its text is garbled, pass --encoding."
        )
    if rows[0]:
        last = lines[rows[0] - 1]
        filled = [cell for cell in last.cells if cell != ""]
        if len(filled) > 1 and not any(readings(cell) or read_sum(cell) is not None for cell in filled):
            return last
    return Line(0, ())


def _is_summary(line: Line) -> bool:
    return any(opening("summaries", cell) == "balances" for cell in line.cells)


def _name(header: Line, column: int) -> str:
    return repr(str(header.cell(column))[:40]) if header.cell(column) else str(column + 1)


class _Survey:
    """The columns of one table, as they get their roles."""

    def __init__(self, header: Line, rows: Sequence[Line]) -> None:
        self._header, self._rows = header, rows
        self._all = range(max(len(line.cells) for line in (header, *rows)))
        self._headings = {at: found for at, cell in enumerate(header.cells) if (found := heading(cell))}
        self._roles: dict[str, int] = {}

    def columns(self, form: Form, currency: str) -> Columns:
        for role in ("date", *_MONEY, "marker"):
            if name := getattr(form, role):
                self._roles[role] = self._named(name, f"--{role}-column")
        if "date" not in self._roles:
            self._find_date()
        if self._roles.keys().isdisjoint(_MONEY):
            self._find_money(currency)
        for role, fits in (("balance", _is_sum), ("fee", _is_sum), ("currency", _is_short), ("status", bool)):
            if found := [at for at in self._headed(role) if self._share(at, fits) > 0.5]:
                self._roles.setdefault(role, found[0])
        if "currency" not in self._roles and (codes := self._unheaded(_is_currency)):
            self._roles["currency"] = codes[0]
        if "amount" in self._roles and "marker" not in self._roles:
            self._find_marker()
        texts = [self._named(name, "--description-column") for name in form.descriptions]
        texts = texts or [at for at in self._headed("description") if self._share(at, bool)]
        texts = texts or self._unheaded(_is_text) or self._headed("note")
        return Columns(self._header, self._roles, tuple(texts))

    def _named(self, name: str, flag: str) -> int:
        found = [at for at, cell in enumerate(self._header.cells) if key(cell) == key(name)]
        if len(found) == 1:
            return found[0]
        if not found and name in [str(at + 1) for at in self._all]:
            return int(name) - 1
        raise StatementError(f"{flag} {name!r} names no single column. They are {self._listed(self._all)}.")

    def _listed(self, columns: Sequence[int]) -> str:
        shown = self._header if self._header.cells else self._rows[0]
        listed = ", ".join(f"{at + 1} ({str(shown.cell(at))[:30]!r})" for at in columns[:30])
        return f"{listed} on line {shown.number}"

    def _share(self, column: int, fits: Callable[[Cell], object]) -> float:
        cells = [cell for line in self._rows if not is_blank(cell := line.cell(column))][:_SAMPLE]
        return sum(bool(fits(cell)) for cell in cells) / max(1, len(cells))

    def _free(self) -> list[int]:
        return [at for at in self._all if at not in self._roles.values()]

    def _headed(self, role: str) -> list[int]:
        found = [at for at in self._free() if at in self._headings and self._headings[at].role == role]
        return sorted(found, key=self._headings.__getitem__)

    def _unheaded(self, fits: Callable[[Cell], object]) -> list[int]:
        return [at for at in self._free() if at not in self._headings and self._share(at, fits) > 0.7]

    def _find_date(self) -> None:
        headed = self._headed("date")
        found = [at for at in headed if self._share(at, readings) > 0.5] or self._unheaded(readings) or headed
        if not found:
            raise StatementError(f"no column holds dates. Pass --date-column: {self._listed(self._all)}.")
        self._roles["date"] = found[0]

    def _find_money(self, currency: str) -> None:
        found = {role: self._best(role, currency) for role in _MONEY}
        sides = {role: at for role in _MONEY[1:] if (at := found[role]) is not None}
        if len(sides) < 2 and (amount := found["amount"]) is not None:
            self._roles["amount"] = amount
        elif sides:
            self._roles |= sides
        else:
            self._infer_money()

    def _best(self, role: str, currency: str) -> int | None:
        found = self._headed(role)
        rivals = [at for at in found if self._headings[at] == self._headings[found[0]]]
        own = [at for at in rivals if currency_in(self._header.cell(at), currency) == currency]
        if len(rivals := own or rivals) > 1:
            raise StatementError(f"the {role} may be in column {self._listed(rivals)}. Pass --{role}-column.")
        return rivals[0] if rivals else None

    def _infer_money(self) -> None:
        numbers = self._unheaded(_is_sum)
        numbers = [at for at in numbers if self._share(at, _has_cents)] or numbers
        if len(numbers) == 1:
            self._roles["amount"] = numbers[0]
            return
        pairs = []
        for amount, balance in permutations(numbers[:4], 2):
            amounts, balances = ([read_sum(line.cell(at)) for line in self._rows] for at in (amount, balance))
            if None not in amounts and balance_agreement(amounts, balances):
                pairs.append({"amount": amount, "balance": balance})
        if len(pairs) != 1:
            raise StatementError(
                f"it is not clear which column has the amounts: {self._listed(numbers or self._all)}. "
                "Pass --amount-column, or --debit-column and --credit-column."
            )
        self._roles |= pairs[0]

    def _find_marker(self) -> None:
        shares = {at: self._share(at, lambda cell: key(cell) in table("markers")) for at in self._free()}
        for at in self._free():
            if {line.cell(at) for line in self._rows} in ({"+", "-"}, {"-"}):
                shares[at] = 0.9 if any(line.cell(at) == "+" for line in self._rows) else 0
        if shares and max(shares.values()) > 0.6:
            self._roles["marker"] = max(shares, key=shares.__getitem__)


def _is_sum(cell: Cell) -> bool:
    return read_sum(cell) is not None and not readings(cell)


def _has_cents(cell: Cell) -> bool:
    return (read_sum(cell) or Decimal()).as_tuple().exponent != 0


def _is_short(cell: Cell) -> bool:
    return len(str(cell)) < 12 and not readings(cell)


def _is_currency(cell: Cell) -> bool:
    return currency_in(cell, "") == cell


def _is_text(cell: Cell) -> bool:
    return sum(map(str.isalpha, str(cell))) > 1 and not readings(cell) and not _is_sum(cell)
