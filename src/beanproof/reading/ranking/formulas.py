"""Amounts that a text states or that follow from what it states."""

import ast
import itertools
import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from beanproof.cache.tables import read_table
from beanproof.text.figure import Figure, Unit

_DATA = read_table("reading", "formulas")
ROLES = tuple(_DATA["operands"])
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_TIMES = (Unit.DAYS, Unit.WEEKS, Unit.MONTHS, Unit.YEARS)
# For each sort of operand, the units that it takes and the ratio that converts them.
_SORTS: dict[str, dict[Unit, tuple[int, int]]] = {
    "money": dict.fromkeys((Unit.MONEY, Unit.NUMBER), (1, 1)),
    "count": dict.fromkeys((Unit.NUMBER, *_TIMES), (1, 1)),
    "share": dict.fromkeys((Unit.PERCENT, Unit.FRACTION), (1, 1)),
    "months": {Unit.MONTHS: (1, 1), Unit.YEARS: (12, 1)},
    "years": {Unit.DAYS: (1, 360), Unit.MONTHS: (1, 12), Unit.YEARS: (1, 1)},
    "exact_years": {Unit.DAYS: (1, 365)},
}


def evaluate(node: ast.expr, values: Mapping[str, Decimal]) -> Decimal:
    """Work out an expression of numbers, names and the four operations."""
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        left, right = evaluate(node.left, values), evaluate(node.right, values)
        return Decimal(_OPERATORS[type(node.op)](left, right))
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return Decimal(str(node.value))
    if isinstance(node, ast.Name):
        return values[node.id]
    raise ValueError("an amount may use only numbers, + - * / and brackets")


class Formula:
    """One line of formulas.toml."""

    def __init__(self, index: int, text: str) -> None:
        self.index = index
        self.tree = ast.parse(text, mode="eval").body
        nodes = sorted(
            (n for n in ast.walk(self.tree) if isinstance(n, ast.Name)), key=lambda n: n.col_offset
        )
        self.names = tuple(dict.fromkeys(node.id for node in nodes))
        self.roles = tuple(ROLES.index(name.rstrip("23")) for name in self.names)
        self.sorts = tuple(_DATA["operands"][ROLES[role]] for role in self.roles)
        self.units = tuple(_SORTS[sort] for sort in self.sorts)

    def choices(self, figures: Sequence[Figure]) -> list[list[int]]:
        """For each operand, the figures that could stand for it."""
        return [[at for at, figure in enumerate(figures) if figure.unit in units] for units in self.units]

    def apply(self, figures: Sequence[Figure], operands: tuple[int, ...], places: int) -> "Amount | None":
        """Return the result, or nothing where it is no positive amount or a figure is used twice."""
        if len(set(operands)) < len(operands):
            return None
        values = {}
        try:
            for name, units, at in zip(self.names, self.units, operands, strict=True):
                times, over = units[figures[at].unit]
                values[name] = figures[at].value * times / over
            if any(
                values.get(part, 0) > values.get(whole, math.inf) for part, whole in _DATA["at_most"].items()
            ):
                return None
            value = evaluate(self.tree, values)
            if self is not STATED:
                value = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        except ArithmeticError:
            return None
        return Amount(value, self, operands) if value > 0 else None


class Amount(NamedTuple):
    """A sum of money, traced to the figures that it comes from."""

    value: Decimal
    formula: Formula
    operands: tuple[int, ...]


FORMULAS = tuple(Formula(index, text) for index, text in enumerate(_DATA["formulas"]))
STATED = FORMULAS[0]


def all_amounts(figures: Sequence[Figure], places: int) -> Iterator[Amount]:
    """Yield everything that the formulas make of the figures, simplest first."""
    for formula in FORMULAS:
        for operands in itertools.product(*formula.choices(figures)):
            if amount := formula.apply(figures, operands, places):
                yield amount
