"""Chooses the reading of a table's money that its balances bear out: columns, signs, fees and scale."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from beanproof.statements.markers import worded_way
from beanproof.statements.numbers import fitting_marks, is_doubtful, read_balance, read_number
from beanproof.statements.proof import Proof, Step, follow, oldest_first
from beanproof.statements.statement import Choice, DecimalMark, Form, Question, StatementError, UnsettledError
from beanproof.statements.tables.amounts import (
    NO_AMOUNT,
    Amount,
    Amounts,
    read_amounts,
    signed,
    signs_from_marks,
)
from beanproof.statements.tables.columns import Columns
from beanproof.statements.tables.rows import Row, Stated
from beanproof.statements.tables.sources import Source
from beanproof.statements.tables.stated import stated_steps

_SAMPLE = 40
_ZERO = Decimal()


class Reading(NamedTuple):
    """A table's amounts, and what its balances say about them."""

    amounts: Amounts
    balance: int | None
    """The column of running balances."""
    proof: Proof


@dataclass(frozen=True)
class Arithmetic:
    """The figures of one table."""

    rows: Sequence[Row]
    stated: Sequence[Stated]
    columns: Columns
    form: Form
    currency: str
    is_card: bool

    @property
    def is_buyer(self) -> bool:
        """Whether a sale is money spent. An account that pays a fee on its rows may be a seller's."""
        return self.is_card or self.columns.fee is None

    def choose(self) -> Reading:
        """Return the reading that the balances prove, or else the one that the headings name."""
        source, balance = self._find_columns()
        found = [self._best(source, mark, balance) for mark in self._marks(source)]
        best = max(found, key=lambda reading: reading.proof.score)
        if len(found) > 1 and (not best.proof.fits or found[0].proof.score == found[1].proof.score):
            raise self._unsettled_mark(source)
        if balance is not None and not best.proof.fits:
            # The column is no running balance, but the statement's ends may still prove the rows.
            ends = self._best(source, best.amounts.mark, None)
            return ends if ends.proof.holds or ends.proof.breaks else best
        return best

    def _find_columns(self) -> tuple[Source, int | None]:
        columns = self.columns
        sources, balances = (
            columns.sources.named + columns.sources.unnamed,
            columns.balances + columns.numbers,
        )
        is_short = len(self.rows) <= _SAMPLE
        sample = self if is_short else replace(self, rows=self.rows[:_SAMPLE], stated=())
        proven: list[tuple[Source, int | None, Proof]] = []
        for source in sources:
            for balance in [at for at in (*balances, None) if at not in source.columns]:
                readings = (sample._best(source, mark, balance) for mark in sample._marks(source))
                if self._is_beyond_chance(best := max(readings, key=lambda reading: reading.proof.score)):
                    proven.append((source, balance, best.proof))
            if proven and not proven[-1][2].breaks and source.is_named:
                break
        if proven:
            return max(proven, key=lambda each: (each[2].score, -len(each[2].moved), abs(each[2].sign)))[:2]
        return self._unproven_source(), next(iter(columns.balances), None)

    def _is_beyond_chance(self, reading: Reading) -> bool:
        """Whether enough balances fit. One chance fit must not overrule a heading or change a figure."""
        amounts, proof = reading.amounts, reading.proof
        if reading.balance in self.columns.balances:
            return proof.fits and (amounts.source.is_named or proof.score > 0)
        is_bold = bool(amounts.remark) or (bool(self.columns.sources.named) and not amounts.source.is_named)
        return proof.fits and proof.score > (is_bold and reading.balance is not None)

    def _unproven_source(self) -> Source:
        columns = self.columns
        rivals = (
            columns.sources.rivals() if columns.sources.named else self._likeliest(columns.sources.unnamed)
        )
        if len(rivals) == 1:
            return rivals[0]
        if not rivals or any(source.amount is None for source in rivals):
            raise StatementError(
                f"it is not clear which column has the amounts: {columns.listed()}. "
                "Pass --amount-column, or --debit-column and --credit-column."
            )
        line = self.rows[0].line
        choices = (
            Choice(str(at + 1), f"column {columns.name(at)}, {line.cell(at)}")
            for source in rivals
            for at in source.columns
        )
        text = f"Which is the amount of line {line.number} ({line})?"
        raise UnsettledError(Question("--amount-column", text, tuple(choices)))

    def _likeliest(self, sources: Sequence[Source]) -> list[Source]:
        """Of unnamed columns, those that look like money; a pair before either of its columns alone."""
        found = [source for source in sources if all(map(self.columns.is_money, source.columns))]
        found = found or list(sources)
        paired = {at for source in found if source.amount is None for at in source.columns}
        by_figures = {
            tuple(read_number(row.line.cell(at)) for row in self.rows for at in source.columns): source
            for source in reversed(found)
            if source.amount not in paired
        }
        found = list(by_figures.values())[::-1]
        signs = {
            source: {number > 0 for row in self.rows if (number := read_number(row.line.cell(source.amount)))}
            for source in found
        }
        mixed = [source for source in found if len(signs[source]) == 2]
        return (
            mixed if len(mixed) == 1 and all(signs[s] == {True} for s in found if s not in mixed) else found
        )

    def _marks(self, source: Source) -> list[DecimalMark]:
        if self.form.decimal:
            return [self.form.decimal]
        figures = self.columns.numbers + self.columns.headed("balance", "fee", "foreign", "aside")
        cells = [row.line.cell(at) for row in self.rows for at in source.columns]
        others = [row.line.cell(at) for row in self.rows[:200] for at in figures]
        return fitting_marks(
            cells, others + [cell for each in self.stated for cell in each.figures], self.currency
        )

    def _unsettled_mark(self, source: Source) -> UnsettledError:
        cells = ((row.line, row.line.cell(at)) for row in self.rows for at in source.columns)
        line, cell = next(each for each in cells if is_doubtful(each[1]))
        text = f"{cell!r} on line {line.number} can be read in two ways."
        choices = (Choice(mark, f"{read_number(cell, mark):f}") for mark in DecimalMark)
        return UnsettledError(Question("--decimal", text, tuple(choices)))

    def _best(self, source: Source, mark: DecimalMark, balance: int | None) -> Reading:
        """Return the plain reading of a source, unless the balances fit another better."""
        plain = read_amounts(self.rows, self.columns, source, mark, self.form, self.currency)
        if source.amount is not None and (
            marked := signs_from_marks(self.rows, self.columns, plain, self.form, self.is_buyer, self.is_card)
        ):
            plain = replace(plain, values=marked[0], signed_by=marked[1])
        balances = [read_balance(row.line.cell(balance), mark) for row in self.rows]
        best = Reading(plain, balance, self._prove(plain, balances, balance))
        for other in self._others(plain, balances, balance):
            if not best.proof.breaks:
                break
            proof = self._prove(other, balances, balance)
            if proof.fits and proof.score > best.proof.score:
                best = Reading(other, balance, proof)
        return best

    def _prove(self, amounts: Amounts, balances: Sequence[Decimal | None], column: int | None) -> Proof:
        openings, between, closings = stated_steps(self.stated, self.columns, amounts, column, self.currency)
        if column is None and len(openings + between + closings) < 2:
            return Proof()
        steps, day = between, next((row.day for row in self.rows if row.day), datetime.date.min)
        for row, value, balance, currency in zip(
            self.rows, amounts.values, balances, amounts.currencies, strict=True
        ):
            day = row.posted or row.day or day
            number = value if isinstance(value, Decimal) else _ZERO if value == NO_AMOUNT else None
            if value == NO_AMOUNT and balance is not None and row.text:
                number = None
            steps.append(Step(row.line.number, day, number, balance, currency, bool(row.status)))
        return follow(sorted(steps, key=lambda step: step.line), openings, closings)

    def _others(
        self, plain: Amounts, balances: Sequence[Decimal | None], column: int | None
    ) -> Iterator[Amounts]:
        numbers = [value for value in plain.values if isinstance(value, Decimal)]
        if any(
            fees := [read_number(row.line.cell(self.columns.fee), plain.mark) or _ZERO for row in self.rows]
        ):
            for sign in (-1, 1):
                values = [
                    value + sign * fee if isinstance(value, Decimal) else value
                    for value, fee in zip(plain.values, fees, strict=True)
                ]
                yield replace(plain, values=values, remark="Each amount includes its fee")
        if set(plain.currencies) - {self.currency} and len(set(plain.currencies)) > 1:
            remark = f"Every amount is in {self.currency}"
            yield replace(plain, currencies=[self.currency] * len(self.rows), remark=remark)
        if not self.form.unit and all(number == number.to_integral_value() for number in numbers):
            yield in_cents(plain)
        is_unsigned = not self.is_card and not self.form.charges and min(numbers, default=-1) >= 0
        for way in oldest_first([row.day for row in self.rows if row.day]) if column is not None else ():
            if idle := self._idle_kinds(plain, balances, way):
                kinds = zip(map(self._kind, self.rows), plain.values, strict=True)
                remark = f"Rows of these kinds never change the balance: {', '.join(sorted(idle))[:200]}"
                yield replace(
                    plain, values=[_ZERO if kind in idle else n for kind, n in kinds], remark=remark
                )
            if is_unsigned:
                ways = self._moves(plain, balances, column, way)
                yield replace(plain, values=signed(plain.values, ways), signed_by="the balance column")

    def _kind(self, row: Row) -> str:
        return str(row.line.cell(next(iter(self.columns.headed("kind")), None)))

    def _idle_kinds(self, plain: Amounts, balances: Sequence[Decimal | None], way: int) -> set[str]:
        """Return the kinds of row, such as an authorisation, that have an amount and leave each balance."""
        last: dict[str, Decimal] = {}
        kinds: dict[bool, set[str]] = {True: set(), False: {""}}
        for at in range(len(self.rows))[::way]:
            if (balance := balances[at]) is not None:
                if (currency := plain.currencies[at]) in last and plain.values[at]:
                    kinds[balance == last[currency]].add(self._kind(self.rows[at]))
                last[currency] = balance
        return kinds[True] - kinds[False]

    def _moves(
        self, plain: Amounts, balances: Sequence[Decimal | None], column: int | None, way: int
    ) -> list[int]:
        """Return each row's sign, from the balance's change or else from rows with its marker or text."""
        openings = stated_steps(self.stated, self.columns, plain, column, self.currency)[0]
        ways, places = [0] * len(self.rows), range(len(self.rows))[::way]
        known = [openings[0].balance if openings else None, *balances[::way]]
        for at, (before, after) in zip(places, pairwise(known), strict=True):
            if before is not None and after is not None:
                ways[at] = 1 if after > before else -1
        alike: dict[object, set[int]] = defaultdict(set)
        for row, found in zip(self.rows, ways, strict=True):
            for trait in self._traits(row) if found else ():
                alike[trait].add(found)
        for at, row in enumerate(self.rows):
            if not ways[at]:
                seen = next((alike[each] for each in self._traits(row) if len(alike[each]) == 1), set())
                ways[at] = next(iter(seen), 0) or worded_way(row.text, self.is_buyer, self.is_card)
        return ways

    def _traits(self, row: Row) -> list[object]:
        mark = row.line.cell(self.columns.marker)
        return [trait for trait in (mark, row.text) if trait]


def in_cents(amounts: Amounts) -> Amounts:
    """Return the amounts divided by a hundred."""
    values: list[Amount] = [each if isinstance(each, str) else each.scaleb(-2) for each in amounts.values]
    return replace(amounts, values=values, remark="The amounts are in cents")
