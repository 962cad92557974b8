"""Says what each column of a table may hold: by flag, by heading, or else by content."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from beanproof.statements import words
from beanproof.statements.days import column_readings, readings
from beanproof.statements.markers import marker_way
from beanproof.statements.statement import Cell, Form, Line, StatementError
from beanproof.statements.summaries import summary_of
from beanproof.statements.sums import is_blank, read_sum
from beanproof.statements.tables.header import Table, is_transaction
from beanproof.statements.tables.headings import MONEY, day_kind, heading, parts_of
from beanproof.statements.words import currency_in, is_currency, key

_SAMPLE = 200
_MOST_UNNAMED = 6
"""Of the columns of numbers that have no known heading, so many are tried."""
_FIGURES = {*MONEY, "balance", "fee", "foreign", "aside"}


class Source(NamedTuple):
    """The columns that a row's amount may be read from. They count from 0."""

    amount: int | None = None
    debit: int | None = None
    credit: int | None = None
    is_named: bool = True
    """Whether a heading or a flag says so. If not, which of two columns is the debit is still open."""

    @property
    def columns(self) -> list[int]:
        """Those that it has."""
        return [at for at in (self.amount, self.debit, self.credit) if at is not None]


class Columns:
    """The columns of one table. Those for money are candidates, among which the arithmetic chooses."""

    def __init__(self, table: Table, form: Form, currency: str) -> None:
        self.header, self._form, self._currency = table.header, form, currency
        lines = [line for line in table.body if not summary_of(line)]
        self._rows = [line for line in lines if is_transaction(line)] or lines
        self._all = range(max(len(line.cells) for line in (self.header, *self._rows)))
        self._cells = [
            [cell for line in self._rows if not is_blank(cell := line.cell(at))] for at in self._all
        ]
        self._roles = {at: role for at in self._all if (role := self._role(at))}
        self.date = self._find_date()
        self._roles[self.date] = "date"
        self.made, self.posted = self._find_days()
        self.fee = next((at for at in self.headed("fee") if self._cells[at]), None)
        self.quantities = [at for at in self._all if "shares" in parts_of(self.header.cell(at), "units")]
        self.named, self.unnamed = self._find_sources()
        self.balances = [at for at in self.headed("balance") if self._cells[at] and not self._is_constant(at)]
        self.marker = self._find_marker()
        self.statuses = self.headed("status") or self._unheaded(_is_status, 0.99)
        self.descriptions, self.spare_texts = self._find_texts()
        self.id = next(filter(self._has_ids, self.headed("id") + self.headed("reference")), None)

    def name(self, column: int) -> str:
        """Return a column's heading in quotes, or else its number from 1."""
        return repr(str(self.header.cell(column))[:40]) if self.header.cell(column) else str(column + 1)

    def headed(self, *roles: str) -> list[int]:
        """Return the columns whose headings give them one of some roles, the likeliest first."""
        return sorted((at for at, found in self._roles.items() if found in roles), key=self._rank)

    def listed(self) -> str:
        """List the columns, for an error."""
        shown = self.header if self.header.cells else self._rows[0]
        listed = ", ".join(f"{at + 1} ({str(shown.cell(at))[:30]!r})" for at in self._all[:30])
        return f"{listed} on line {shown.number}"

    @property
    def numbers(self) -> list[int]:
        """The columns of numbers that no heading accounts for."""
        found = [at for at in self._unheaded(_is_sum) if not all(map(_is_serial, self._cells[at]))]
        found = [at for at in found if at not in self.quantities]
        return sorted(found, key=lambda at: not self.is_money(at))[:_MOST_UNNAMED]

    def is_money(self, column: int) -> bool:
        """Whether a column's numbers have what ids lack: a sign, a decimal mark or a currency."""
        return not all(str(cell).isdigit() for cell in self._cells[column])

    def is_net(self, source: Source) -> bool:
        """Whether a source's heading says that its amounts include their fees."""
        name = key(self.header.cell(source.amount))
        return name.startswith("net") or name.endswith("net") or "total" in name

    def currency_of(self, source: Source) -> int | None:
        """Return the column with the currency of a source's amounts, unless its heading names one."""
        if self.named_currency(source):
            return None
        codes = self.headed("currency") or self._unheaded(
            lambda cell: is_currency(cell) and len(str(cell)) > 2
        )
        figures = [at for at, role in self._roles.items() if role in {"amount", "foreign"}]
        figures = sorted({*figures, *source.columns, *(() if source.is_named else self.numbers)})
        if len(codes) == 1 and self._is_of_the_purchase(codes[0], source):
            return None
        if len(codes) == 1 and not any(self._is_rival(at, source) for at in figures):
            return codes[0]
        # Each column of currencies goes with the nearest of amounts, on the side where the first has it.
        lean = 0.1 if codes and codes[0] < figures[0] else -0.1
        owners = {code: min(figures, key=lambda at: abs(code + lean - at)) for code in codes}
        return next((code for code in codes if owners[code] in source.columns), None)

    def _is_of_the_purchase(self, code: int, source: Source) -> bool:
        """Whether a column names another currency on just the rows whose foreign amount is another."""

        def size(line: Line, columns: Sequence[int]) -> Decimal:
            return max(abs(read_sum(line.cell(at), None) or Decimal()) for at in columns)

        lines = self._rows[:_SAMPLE]
        is_foreign = [
            currency_in(line.cell(code), self._currency) not in {"", self._currency} for line in lines
        ]
        has_own_codes = any(
            "foreign" in parts_of(self.header.cell(at))
            and self._share(at, lambda cell: currency_in(cell, ""))
            for at in self._all
        )
        return (
            any(is_foreign)
            and not has_own_codes
            and any(
                is_foreign == [size(line, [at]) not in {0, size(line, source.columns)} for line in lines]
                for at in self.headed("foreign")
            )
        )

    def _is_rival(self, column: int, source: Source) -> bool:
        """Whether another column of amounts may be in another currency. A gross is in that of its net."""
        if column in source.columns or not source.is_named:
            return False
        return self._roles[column] == "foreign" or (self.fee is None and self._roles[column] == "amount")

    def named_currency(self, source: Source) -> str:
        """Return the currency that a source's heading names."""
        return max(currency_in(self.header.cell(at), self._currency) for at in source.columns)

    def _role(self, column: int) -> str:
        """A heading counts only where the cells below it fit."""
        if not (found := heading(self.header.cell(column))):
            return ""
        role, numbers = found.role, self._share(column, _is_sum)
        if not self._cells[column]:
            return role
        if role == "marker":
            return "amount" if numbers > 0.5 else role
        if role in MONEY and numbers == 0 and self._share(column, marker_way) > 0.5:
            return "marker"
        if role in {*_FIGURES, "currency"} and numbers == 0 and self._share(column, readings) > 0.5:
            return "date"
        if role in _FIGURES and numbers == 0 and self._share(column, is_currency) > 0.5:
            return "other" if role in {"foreign", "aside", "fee"} else "currency"
        if role == "currency" and self._share(column, _is_code) <= 0.5:
            return "" if numbers and self.is_money(column) else "other"
        if role in MONEY and numbers == 0 and not found.is_listed and self._share(column, _is_words) > 0.5:
            return ""
        if role in _FIGURES and not self._share(column, lambda cell: re.search(r"\d", str(cell))):
            return role if found.role in MONEY and len(self._rows) == 1 else ""
        return role

    def _share(self, column: int, fits: Callable[[Cell], object]) -> float:
        cells = self._cells[column][:_SAMPLE]
        return sum(bool(fits(cell)) for cell in cells) / max(1, len(cells))

    def _is_constant(self, column: int) -> bool:
        """Whether every row repeats one value, such as the day of the download or the balance then."""
        return len(self._cells[column]) > 1 and len(set(self._cells[column])) == 1

    def _rank(self, column: int) -> int:
        return found.rank if (found := heading(self.header.cell(column))) else 0

    def _unheaded(self, fits: Callable[[Cell], object], share: float = 0.7) -> list[int]:
        return [at for at in self._all if at not in self._roles and self._share(at, fits) > share]

    def _flagged(self, name: str, flag: str) -> int:
        found = [at for at, cell in enumerate(self.header.cells) if key(cell) == key(name)]
        if len(found) == 1:
            return found[0]
        if not found and name in [str(at + 1) for at in self._all]:
            return int(name) - 1
        raise StatementError(f"{flag} {name!r} names no single column. They are {self.listed()}.")

    def _find_date(self) -> int:
        if self._form.date:
            return self._flagged(self._form.date, "--date-column")

        def standing(column: int) -> tuple[int, ...]:
            kind, is_constant = day_kind(self.header.cell(column)), self._is_constant(column)
            is_listed = (found := heading(self.header.cell(column))) and found.is_listed
            is_aside = kind == "aside" or (is_constant and not is_listed)
            return is_aside, self._rank(column), is_constant, kind == "posted"

        headed = sorted(self.headed("date"), key=standing)
        found = [at for at in headed if self._share(at, column_readings) > 0.5] or self._unheaded(readings)
        found = found or [at for at in self._all if self._share(at, readings) > 0.6] or headed
        if not found:
            raise StatementError(f"no column holds dates. Pass --date-column: {self.listed()}.")
        return next((at for at in found if 2 * len(self._cells[at]) >= len(self._rows)), found[0])

    def _find_days(self) -> tuple[int | None, int | None]:
        dated = [at for at in self.headed("date") if self._share(at, column_readings) > 0.5]
        made, posted = (
            next((at for at in dated if day_kind(self.header.cell(at)) == kind), None)
            for kind in ("made", "posted")
        )
        # Beside a column that says which day it holds, a plain "Date" is the other.
        if posted is None and made not in {None, self.date}:
            posted = self.date
        elif made is None and posted not in {None, self.date}:
            made = self.date
        return None if posted is None else made, posted

    def _find_sources(self) -> tuple[list[Source], list[Source]]:
        """Return the sources that headings or flags name, the likeliest first, and the others."""
        flagged = {
            role: self._flagged(name, f"--{role}-column")
            for role in MONEY
            if (name := getattr(self._form, role))
        }
        if flagged:
            self._roles |= {at: role for role, at in flagged.items()}
            source = Source(flagged.get("amount"), flagged.get("debit"), flagged.get("credit"))
            return [self._completed(source)], []
        amounts, debits, credits = map(self.headed, MONEY)
        pairs = [Source(None, debit, credit) for debit in debits for credit in credits]
        named = [pair for pair in pairs if self._is_pair(*pair.columns)][:4]
        named += [Source(at) for at in amounts if self._cells[at]]
        named = named or pairs[:1] or [Source(at) for at in amounts[:1] if not debits + credits]
        if bool(debits) != bool(credits):
            lone = self._completed(Source(None, next(iter(debits), None), next(iter(credits), None)))
            named = [lone, *named] if not named or len(lone.columns) == 2 else named
        named.sort(key=lambda source: (not self._covers(source), -self._share_in_own_currency(source)))
        numbers = self.numbers
        unnamed = [Source(at, is_named=False) for at in numbers]
        unnamed += [Source(None, *pair, is_named=False) for pair in combinations(sorted(numbers), 2)]
        return named, [
            source
            for source in unnamed
            if self._covers(source) and (source.amount is not None or self._is_pair(*source.columns))
        ]

    def _completed(self, source: Source) -> Source:
        """Give a lone debit or credit column the unnamed one that is filled where it is empty."""
        if source.amount is not None or len(source.columns) == 2 or self._covers(source, 1):
            return source
        (own,) = source.columns
        if not self._has_money(own) and (found := heading(self.header.cell(own))) and not found.is_listed:
            return source
        sided = [at for at in self.headed("other") if parts_of(self.header.cell(at)) & {"debit", "credit"}]
        others = self.numbers + sided + (self.headed(*MONEY) if self._has_money(own) else [])
        others = [at for at in others if at != own and self._is_pair(own, at) and self._has_money(at)]
        if not (others := [at for at in others if self._has_money(own) or self._has_one_sign(at)]):
            return source
        other = min(others, key=lambda at: abs(at - own))
        return Source(None, own, other) if source.credit is None else Source(None, other, own)

    def _has_money(self, column: int) -> bool:
        return any(map(read_sum, self._cells[column]))

    def _has_one_sign(self, column: int) -> bool:
        return len({number > 0 for cell in self._cells[column] if (number := read_sum(cell))}) == 1

    def _is_pair(self, one: int, other: int) -> bool:
        both = sum(all(read_sum(line.cell(at)) for at in (one, other)) for line in self._rows[:_SAMPLE])
        return both <= len(self._rows[:_SAMPLE]) // 10 and (self._has_money(one) or self._has_money(other))

    def _covers(self, source: Source, share: float = 0.7) -> bool:
        rows = self._rows[:_SAMPLE]
        return sum(any(read_sum(line.cell(at)) for at in source.columns) for line in rows) >= share * len(
            rows
        )

    def _share_in_own_currency(self, source: Source) -> float:
        """The share of its amounts that are in the account's currency, or that name none."""
        if named := self.named_currency(source):
            return named == self._currency
        if (column := self.currency_of(source)) is None:
            found = {currency_in(cell, self._currency) for at in source.columns for cell in self._cells[at]}
            return found <= {"", self._currency}
        return self._share(column, lambda cell: currency_in(cell, self._currency) == self._currency)

    def rivals(self) -> list[Source]:
        """Return the named sources that nothing ranks apart, and whose figures differ."""

        def standing(source: Source) -> tuple[object, ...]:
            ranks = tuple(map(self._rank, source.columns))
            return (
                ranks,
                self._covers(source),
                self._share_in_own_currency(source),
                self.named_currency(source),
            )

        def figures(source: Source) -> tuple[object, ...]:
            return tuple(read_sum(line.cell(at)) for line in self._rows for at in source.columns)

        equal = [source for source in self.named if standing(source) == standing(self.named[0])]
        return list({figures(source): source for source in reversed(equal)}.values())[::-1]

    def _find_marker(self) -> int | None:
        if self._form.marker:
            return self._flagged(self._form.marker, "--marker-column")
        if headed := [at for at in self.headed("marker") if any(line.cell(at) for line in self._rows)]:
            return headed[0]
        shares = {}
        for at in (at for at in self._all if self._roles.get(at, "kind") in {"kind", "description"}):
            cells = [cell for line in self._rows[:_SAMPLE] if (cell := line.cell(at)) != ""]
            # A dash alone is more often an empty cell than a sign.
            if set(cells) - {"-"} and (at not in self.headed("description") or len(set(cells)) < 4):
                shares[at] = sum(bool(marker_way(cell)) for cell in cells) / len(cells)
        return max(shares, key=shares.__getitem__) if max(shares.values(), default=0) > 0.6 else None

    def _find_texts(self) -> tuple[list[int], list[int]]:
        """Return the columns that make a row's description, and those for a row that has none in them."""

        def worded(columns: Sequence[int]) -> list[int]:
            return [
                at for at in columns if at not in {self.marker, *self.statuses} and self._share(at, _is_text)
            ]

        references = [at for at in self.headed("reference") if self._share(at, _is_words) > 0.5]
        notes = worded(sorted(self._unheaded(_is_words, 0.5) + self.headed("note")))
        texts = [self._flagged(name, "--description-column") for name in self._form.descriptions]
        if not texts:
            headed = worded(self.headed("description"))
            # A description may run on into columns that have no heading.
            rest = [at for at in notes if headed and at > headed[0] and not self.header.cell(at)]
            texts = headed + references + rest if headed else references + notes
        spare = [at for at in notes + worded(self.headed("kind")) if at not in texts]
        return texts or spare or worded(self._unheaded(_is_text)), spare

    def _has_ids(self, column: int) -> bool:
        """Whether each row has a code of its own here. Numbering from 1 starts again in the next file."""
        cells = [str(cell) for cell in self._cells[column]]
        shortest = 6 if self._roles[column] == "reference" else 1
        return (
            len(set(cells)) == len(cells) == len(self._rows)
            and all(re.search(r"\d", cell) and " " not in cell and len(cell) >= shortest for cell in cells)
            and "1" not in cells
            and not any(re.fullmatch(r"[\d.,]+[Ee]\+\d+", cell) for cell in cells)
        )


def _is_sum(cell: Cell) -> bool:
    return read_sum(cell) is not None and not readings(cell)


def _is_status(cell: Cell) -> bool:
    return key(cell) in words.table("status")


def _is_serial(cell: Cell) -> bool:
    """Whether it is too long for a sum, or begins with a zero, as the numbers of accounts and cards do."""
    return bool(re.fullmatch(r"\d{10,}|0\d+", str(cell)))


def _is_code(cell: Cell) -> bool:
    text = str(cell)
    is_named = len(text) < 20 and bool(currency_in(text, "")) and not _is_sum(cell)
    return is_named or bool(re.fullmatch(r"[A-Z]{3,4}", text))


def _is_text(cell: Cell) -> bool:
    return any(map(str.isalpha, str(cell))) and not readings(cell) and not _is_sum(cell)


def _is_words(cell: Cell) -> bool:
    """Whether a person could read it, as they can't an id, an IBAN or a currency's code."""
    text = str(cell)
    is_code = " " not in text and sum(map(str.isdigit, text)) > 3
    return _is_text(cell) and sum(map(str.isalpha, text)) > 1 and not is_code and not is_currency(cell)
