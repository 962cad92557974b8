"""Finds amounts that the note does give, but that the entry puts on the wrong account."""

import itertools
from collections.abc import Iterator, Mapping
from decimal import Decimal

from beanproof.guard.comparison import Comparison, Line
from beanproof.guard.tracing import CENT, MONEY, Trace
from beanproof.reading.ranking.allocation import portion_table
from beanproof.reading.ranking.formulas import STATED
from beanproof.reading.weights import load_weights

RIVAL_ODDS = 30.0
"""How many times likelier another amount must be for an account before its own is doubted."""
EXCHANGE_ODDS = 3.0
"""The same for two accounts with each other's amounts."""
WHOLE_ODDS = 10.0
"""The same for all the amounts of an entry together."""
LIKELY = 0.5
"""The least chance of a rival amount that is worth naming."""
_FLOOR = 1e-3


class Allocation:
    """The chance of each amount for each line of an entry."""

    def __init__(self, comparison: Comparison, traces: Mapping[Line, Trace]) -> None:
        self._comparison, self._traces, analysis = comparison, traces, comparison.analysis
        # An account that the note's other transactions share has only a part of its amount here.
        shared = {line.leg for line in comparison.all_lines[len(comparison.lines) :]}
        whole = (line for line in comparison.lines if len(line.parts) == 1 and line.leg not in shared)
        legs = {line: line.leg for line in whole if line.leg}
        traced = [(line.value, found.amount) for line, found in traces.items() if found.amount]
        valued = list(dict.fromkeys([*((amount.value, amount) for amount in analysis.amounts), *traced]))
        self._stated = {value for value, amount in valued if amount.formula is STATED}
        self._chances: dict[Line, dict[Decimal, float]] = {}
        self._remains: dict[Line, float] = {}
        if not legs or not analysis.amounts:
            return
        table = portion_table(analysis.predictions, list(legs.values()), [amount for _, amount in valued])
        rows = load_weights().portions.predict(table.values).reshape(len(legs), -1).tolist()
        for line, (*row, remains) in zip(legs, rows, strict=True):
            self._chances[line] = {
                value: p for p, value in sorted(zip(row, (v for v, _ in valued), strict=True))
            }
            self._remains[line] = remains if len(comparison.lines) > 2 else 0.0

    def rivals(self) -> Iterator[tuple[Line, Decimal]]:
        """Yield lines with an amount that is far likelier for them than their own."""
        yield from self._slipped()
        for line, chances in self._chances.items():
            best = max(chances, key=chances.__getitem__)
            if line.value in chances and chances[best] > max(
                LIKELY, RIVAL_ODDS * self._chance(line, line.value)
            ):
                yield line, best
        for one, two in itertools.combinations(self._chances, 2):
            kept = self._chance(one, one.value) * self._chance(two, two.value)
            exchanged = self._chance(one, two.value) * self._chance(two, one.value)
            if one.side == two.side and exchanged > EXCHANGE_ODDS * kept:
                yield one, two.value
        yield from self._outranked()

    def _chance(self, line: Line, value: Decimal) -> float:
        remains = 0.0 if value in self._stated else self._remains[line]
        return max(self._chances[line].get(value, 0.0), remains, _FLOOR)

    def _slipped(self) -> Iterator[tuple[Line, Decimal]]:
        """Find a stated amount with its decimal point moved, unless a count times a price gives that."""
        figures = self._comparison.analysis.predictions.passage.figures
        booked = {line.value for line in self._comparison.all_lines}
        if booked & self._stated or any(
            found.amount
            and found.amount.formula.names == ("count", "price")
            and all(figures[at].unit in MONEY for at in found.figures)
            for found in self._traces.values()
        ):
            return
        for line, chances in self._chances.items():
            for value in self._stated:
                same_digits = value.normalize().as_tuple().digits == line.value.normalize().as_tuple().digits
                if same_digits and chances[value] > chances.get(line.value, 0.0):
                    yield line, value

    def _outranked(self) -> Iterator[tuple[Line, Decimal]]:
        """Find where the reader's clear first choice has the same accounts, but other amounts."""
        comparison = self._comparison
        own = {line.leg: line for line in comparison.lines}
        for chance, candidate in comparison.analysis.ranked[:1]:
            same_legs = not comparison.others and set(candidate.legs) == set(own)
            if same_legs and chance > max(LIKELY, WHOLE_ODDS * comparison.chance):
                for leg, portion in zip(candidate.legs, candidate.portions, strict=True):
                    if abs(portion.value - own[leg].value) > CENT:
                        yield own[leg], portion.value
