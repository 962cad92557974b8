"""Sums that people type in place of an amount: `3.80*4`, `45.95-1.60`, `(40+20)/3`."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

_NUMBER = r"\(?(?:(?:0|[1-9][0-9]{0,8})(?:\.[0-9]{1,4})?)\)?"
_SIGN = r"(?:[-+*/×]| [-+*/×] )"
"""With a space on one side only, a star marks a correction and a dash a sign."""
_SUM = re.compile(rf"(?<![\w.,:/*+#-]){_NUMBER}(?:{_SIGN}{_NUMBER}){{1,11}}(?![\w%:/*]|[.,-][0-9])", re.ASCII)
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


class Sum(NamedTuple):
    """An expression with its place in a text. It may just as well be a date, a range or a reference."""

    value: Decimal
    start: int
    end: int


def read_sums(text: str) -> Iterator[Sum]:
    """Yield each expression whose value is above zero."""
    for found in _SUM.finditer(text):
        written = found[0].replace("×", "*")
        try:
            value = _value(ast.parse(written, mode="eval").body, written)
        except (SyntaxError, ArithmeticError):
            continue
        if value > 0:
            yield Sum(value, *found.span())


def _value(node: ast.expr, written: str) -> Decimal:
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_value(node.left, written), _value(node.right, written))
    return Decimal(written[node.col_offset : node.end_col_offset])
