"""A report for programs and spreadsheets."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from beanproof.bench.report.contents import Report
from beanproof.bench.report.statistics import Difference, Estimate, Share
from beanproof.bench.report.table import Cell, Table
from beanproof.bench.safe_csv import as_csv

FORMAT = 1
_FIGURES = "value", "count", "total", "low", "high", "by"


def report_fields(report: Report) -> dict[str, object]:
    """Return the whole report, less its items, as a JSON object."""
    return {
        "format": FORMAT,
        "runs": [run.name for run in report.runs],
        "labelled_only": report.labelled,
        "tables": table_fields(report.tables),
    }


def table_fields(tables: Iterable[Table]) -> dict[str, object]:
    """Return tables by key, each row an object."""
    return {
        table.key: {
            "title": table.title,
            "note": table.footnote,
            "rows": [dict(zip(table.columns, map(_plain, row), strict=True)) for row in table.rows],
        }
        for table in tables
    }


def figures_csv(report: Report) -> str:
    """Return one line for each figure of each table, ready for a pivot table."""
    return as_csv(
        [["table", "row", "column", *_FIGURES], *(line for t in report.tables for line in _lines(t))]
    )


def items_csv(report: Report) -> str:
    """Return one line for each item, with its classes and who or what gave them."""
    rows = [{"run": one.run.name} | result.to_json() for one in report.entrants for result in one.results]
    return as_csv([rows[0].keys(), *(row.values() for row in rows)])


def _lines(table: Table) -> Iterator[list[object]]:
    for row in table.rows:
        name = " / ".join(map(str, row[: table.names]))
        for column, cell in zip(table.columns[table.names :], row[table.names :], strict=True):
            plain = _plain(cell)
            figures = plain if isinstance(plain, dict) else {"value": plain}
            yield [table.key, name, column, *map(figures.get, _FIGURES)]


def _plain(cell: Cell) -> object:
    if isinstance(cell, Share | Difference | Estimate):
        empty = isinstance(cell, Share) and not cell.total
        figures = asdict(cell) | {"value": None if empty else cell.value}
        return {name: _plain(figure) for name, figure in figures.items()}
    return round(cell, 4) if isinstance(cell, float) else cell
