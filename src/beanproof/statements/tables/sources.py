"""Lists the columns that a table's amounts may come from, and finds the currency of each."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from beanproof.statements.numbers import read_number
from beanproof.statements.statement import Form, Line
from beanproof.statements.tables.headings import MONEY, heading, parts_of
from beanproof.statements.tables.profile import SAMPLE, Profile
from beanproof.statements.words import currency_in, is_currency, key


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


class Sources:
    """The candidates of one table, among which the arithmetic chooses."""

    def __init__(self, table: Profile, form: Form, currency: str) -> None:
        self._table, self._form, self._currency = table, form, currency
        self.named, self.unnamed = self._find_sources()

    def rivals(self) -> list[Source]:
        """Return the named sources that nothing ranks apart, and whose figures differ."""

        def standing(source: Source) -> tuple[object, ...]:
            ranks = tuple(map(self._table.rank, source.columns))
            return (
                ranks,
                self._covers(source),
                self._share_in_own_currency(source),
                self.named_currency(source),
            )

        def figures(source: Source) -> tuple[object, ...]:
            return tuple(read_number(line.cell(at)) for line in self._table.lines for at in source.columns)

        equal = [source for source in self.named if standing(source) == standing(self.named[0])]
        return list({figures(source): source for source in reversed(equal)}.values())[::-1]

    def is_net(self, source: Source) -> bool:
        """Whether a source's heading says that its amounts include their fees."""
        name = key(self._table.header.cell(source.amount))
        return name.startswith("net") or name.endswith("net") or "total" in name

    def currency_of(self, source: Source) -> int | None:
        """Return the column with the currency of a source's amounts, unless its heading names one."""
        if self.named_currency(source):
            return None
        codes = self._table.headed("currency") or self._table.unheaded(
            lambda cell: is_currency(cell) and len(str(cell)) > 2
        )
        figures = [at for at, role in self._table.roles.items() if role in {"amount", "foreign"}]
        figures = sorted({*figures, *source.columns, *(() if source.is_named else self._table.numbers)})
        if len(codes) == 1 and self._is_of_the_purchase(codes[0], source):
            return None
        if len(codes) == 1 and not any(self._is_rival(at, source) for at in figures):
            return codes[0]
        # Each column of currencies goes with the nearest of amounts, on the side where the first has it.
        lean = 0.1 if codes and codes[0] < figures[0] else -0.1
        owners = {code: min(figures, key=lambda at: abs(code + lean - at)) for code in codes}
        return next((code for code in codes if owners[code] in source.columns), None)

    def named_currency(self, source: Source) -> str:
        """Return the currency that a source's heading names."""
        return max(currency_in(self._table.header.cell(at), self._currency) for at in source.columns)

    def _is_of_the_purchase(self, code: int, source: Source) -> bool:
        """Whether a column names another currency on just the rows whose foreign amount is another."""

        def size(line: Line, columns: Sequence[int]) -> Decimal:
            return max(abs(read_number(line.cell(at), None) or Decimal()) for at in columns)

        lines = self._table.lines[:SAMPLE]
        is_foreign = [
            currency_in(line.cell(code), self._currency) not in {"", self._currency} for line in lines
        ]
        has_own_codes = any(
            "foreign" in parts_of(self._table.header.cell(at))
            and self._table.share(at, lambda cell: currency_in(cell, ""))
            for at in self._table.places
        )
        return (
            any(is_foreign)
            and not has_own_codes
            and any(
                is_foreign == [size(line, [at]) not in {0, size(line, source.columns)} for line in lines]
                for at in self._table.headed("foreign")
            )
        )

    def _is_rival(self, column: int, source: Source) -> bool:
        """Whether another column of amounts may be in another currency. A gross is in that of its net."""
        if column in source.columns or not source.is_named:
            return False
        return self._table.roles[column] == "foreign" or (
            self._table.fee is None and self._table.roles[column] == "amount"
        )

    def _find_sources(self) -> tuple[list[Source], list[Source]]:
        """Return the sources that headings or flags name, the likeliest first, and the others."""
        flagged = {
            role: self._table.flagged(name, f"--{role}-column")
            for role in MONEY
            if (name := getattr(self._form, role))
        }
        if flagged:
            self._table.roles |= {at: role for role, at in flagged.items()}
            source = Source(flagged.get("amount"), flagged.get("debit"), flagged.get("credit"))
            return [self._completed(source)], []
        amounts, debits, credits = map(self._table.headed, MONEY)
        pairs = [Source(None, debit, credit) for debit in debits for credit in credits]
        named = [pair for pair in pairs if self._is_pair(*pair.columns)][:4]
        named += [Source(at) for at in amounts if self._table.cells[at]]
        named = named or pairs[:1] or [Source(at) for at in amounts[:1] if not debits + credits]
        if bool(debits) != bool(credits):
            lone = self._completed(Source(None, next(iter(debits), None), next(iter(credits), None)))
            named = [lone, *named] if not named or len(lone.columns) == 2 else named
        named.sort(key=lambda source: (not self._covers(source), -self._share_in_own_currency(source)))
        numbers = self._table.numbers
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
        if (
            not self._has_money(own)
            and (found := heading(self._table.header.cell(own)))
            and not found.is_listed
        ):
            return source
        sided = [
            at
            for at in self._table.headed("other")
            if parts_of(self._table.header.cell(at)) & {"debit", "credit"}
        ]
        others = self._table.numbers + sided + (self._table.headed(*MONEY) if self._has_money(own) else [])
        others = [at for at in others if at != own and self._is_pair(own, at) and self._has_money(at)]
        if not (others := [at for at in others if self._has_money(own) or self._has_one_sign(at)]):
            return source
        other = min(others, key=lambda at: abs(at - own))
        return Source(None, own, other) if source.credit is None else Source(None, other, own)

    def _has_money(self, column: int) -> bool:
        return any(map(read_number, self._table.cells[column]))

    def _has_one_sign(self, column: int) -> bool:
        return len({number > 0 for cell in self._table.cells[column] if (number := read_number(cell))}) == 1

    def _is_pair(self, one: int, other: int) -> bool:
        """Whether two columns could be a debit and a credit, as few rows fill both."""
        lines = self._table.lines[:SAMPLE]
        both = sum(all(read_number(line.cell(at)) for at in (one, other)) for line in lines)
        return both <= len(lines) // 10 and (self._has_money(one) or self._has_money(other))

    def _covers(self, source: Source, share: float = 0.7) -> bool:
        rows = self._table.lines[:SAMPLE]
        filled = sum(any(read_number(line.cell(at)) for at in source.columns) for line in rows)
        return filled >= share * len(rows)

    def _share_in_own_currency(self, source: Source) -> float:
        """The share of its amounts that are in the account's currency, or that name none."""
        if named := self.named_currency(source):
            return named == self._currency
        if (column := self.currency_of(source)) is None:
            found = {
                currency_in(cell, self._currency) for at in source.columns for cell in self._table.cells[at]
            }
            return found <= {"", self._currency}
        return self._table.share(column, lambda cell: currency_in(cell, self._currency) == self._currency)
