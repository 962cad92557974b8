"""A report's tables at the terminal."""

import sys
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from beanproof.bench.report.statistics import Share
from beanproof.bench.report.table import Cell, Table, spell
from beanproof.display import visible

PIPE_WIDTH = 160


def print_tables(tables: Iterable[Table]) -> None:
    """Print tables. A cell that doesn't fit is folded, never cut."""
    console = Console(width=None if sys.stdout.isatty() else PIPE_WIDTH, highlight=False)
    for table in tables:
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for place, name in enumerate(table.columns):
            grid.add_column(
                Text(visible(name)), justify="left" if place < table.names else "right", overflow="fold"
            )
        for row in table.rows:
            grid.add_row(*(_text(cell, table.tally) for cell in row))
        console.print()
        console.print(Text(visible(table.title), "bold"))
        console.print(grid)
        if table.footnote:
            console.print(Text(visible(table.footnote), "dim"))


def _text(cell: Cell, tally: bool) -> Text:
    figure, small_print = spell(cell)
    if tally or not small_print:
        return Text(visible(figure), "dim" if isinstance(cell, Share) and not cell.count else "")
    return Text.assemble(figure, " ", (small_print, "dim"))
