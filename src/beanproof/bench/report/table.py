"""The one shape that every part of a report has, whatever it is printed as."""

from collections.abc import Sequence
from dataclasses import dataclass

from beanproof.bench.report.entrants import Authority
from beanproof.bench.report.statistics import Difference, Estimate, Share

Cell = str | int | float | Share | Difference | Estimate | None
MIXED = "†"


@dataclass(frozen=True, slots=True)
class Table:
    """Rows that begin with their names."""

    key: str
    """Stable, for programs."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    names: int = 1
    """How many of the first columns name the row."""
    tally: bool = False
    """Whether the counts are the point, so that a narrow screen may leave out the rest."""

    @property
    def footnote(self) -> str:
        """The note, and the meaning of the mark if any figure bears it."""
        mixed = any(_is_mixed(cell) for row in self.rows for cell in row)
        return (
            f"{self.note} {MIXED} mixes people's labels with the grader's classes.".strip()
            if mixed
            else self.note
        )

    def shares(self, column: str, rows: Sequence[str]) -> dict[str, Share]:
        """Return a column's shares that are not nil, for the named rows and in their order."""
        cells = {row[0]: row[self.columns.index(column, 1)] for row in self.rows}
        return {name: cell for name in rows if isinstance(cell := cells.get(name), Share) and cell.count}


def spell(cell: Cell) -> tuple[str, str]:
    """Return a cell as a person reads it: the figure, and the small print."""
    mark = MIXED * _is_mixed(cell)
    match cell:
        case None | Share(total=0):
            return "–", ""
        case Share(count, total, low, high):
            interval = "" if low is None or high is None else f" {_interval(low, high)}"
            return f"{count}/{total}{mark}", _percent(cell.value) + interval
        case Estimate(value, low, high):
            return _percent(value) + mark, _interval(low, high)
        case Difference(value, low, high):
            return f"{value * 100:+.1f}{mark}", f"({low * 100:+.0f} to {high * 100:+.0f})"
        case int():
            return f"{cell:,}", ""
        case float():
            return f"{cell:.2f}", ""
        case _:
            return cell, ""


def _is_mixed(cell: Cell) -> bool:
    return isinstance(cell, Share | Difference | Estimate) and cell.by == Authority.MIXED


def _interval(low: float, high: float) -> str:
    return f"({low * 100:.0f}–{high * 100:.0f})"


def _percent(value: float) -> str:
    # A rare event must not round to never, nor a common one to always.
    return f"{value:.1%}" if 0 < min(value, 1 - value) < 0.01 else f"{value:.0%}"
