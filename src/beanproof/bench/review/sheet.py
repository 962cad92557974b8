"""A sample as a spreadsheet, and its labels back."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from beanproof.bench.cells import as_csv
from beanproof.bench.items import Item, Label, ScenarioClass, TransactionClass
from beanproof.bench.review.cards import Card
from beanproof.bench.review.sampling import alias
from beanproof.bench.tables import Row, read_table
from beanproof.errors import BeanproofError

C = TypeVar("C", ScenarioClass, TransactionClass)

_SHOWN = "id", "company", "ratio", "scenario", "claimed_effect", "transaction", "compiler", "movement"
_ASKED = "scenario_class", "transaction_class"
_SHORT = {"transaction_class": {"correct": "correct-compiles", "incorrect": "incorrect-compiles"}}


def write_sheet(path: Path, cards: Iterable[Card]) -> None:
    """Write cards with empty columns for the labels, but never over a file that may hold someone's work."""
    rows = [[*(getattr(card, name) for name in _SHOWN), "", "", ""] for card in cards]
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(as_csv([[*_SHOWN, *_ASKED, "note"], *rows]))
    except FileExistsError as error:
        raise BeanproofError(f"{path} already exists, and may hold labels. Name a new file.") from error


def read_sheet(path: Path, items: Sequence[Item], by: str, human: bool) -> list[Label]:
    """Return the labels of the rows that have any. One bad row stops them all."""
    ids = {alias(item): item.id for item in items}
    labels: dict[str, Label] = {}
    for row in read_table(path, ("id", *_ASKED)):
        scenario = _class(row, "scenario_class", ScenarioClass)
        transaction = _class(row, "transaction_class", TransactionClass)
        if not scenario and not transaction:
            continue
        name = _bare(row.cells["id"])
        if name not in ids:
            raise BeanproofError(
                f"{row.place}: this run has no pair {name[:40]!r}. Is the sheet another run's?"
            )
        label = Label(ids[name], by, scenario, transaction, human, row.cells.get("note", "").strip())
        if labels.setdefault(name, label) != label:
            raise BeanproofError(
                f"{row.place}: {name} is labelled differently on an earlier row. Delete one."
            )
    if not labels:
        raise BeanproofError(f"{path} has no labels. Fill in {' and '.join(_ASKED)}, and save it as CSV.")
    return list(labels.values())


def _class(row: Row, column: str, kind: type[C]) -> C | None:
    if not (cell := row.cells[column].strip()):
        return None
    name = _bare(cell)
    try:
        return kind(_SHORT.get(column, {}).get(name, name))
    except ValueError as error:
        raise BeanproofError(
            f"{row.place}: {cell[:40]!r} is no {column}. Use one of {', '.join(kind)}."
        ) from error


def _bare(cell: str) -> str:
    """Undo what typing and autocorrection do: capitals, spaces, long dashes, a leading apostrophe."""
    return "-".join(re.findall(r"[^\W_]+|\?", cell.casefold()))
