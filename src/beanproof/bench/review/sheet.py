"""A sample as a spreadsheet, and its labels back."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from beanproof.bench.items import Item, Label, ScenarioClass, TransactionClass
from beanproof.bench.review.cards import Card
from beanproof.bench.review.sampling import alias
from beanproof.bench.safe_csv import as_csv
from beanproof.bench.tables import read_table, slug
from beanproof.errors import BeanproofError

_SHOWN = "id", "company", "ratio", "scenario", "claimed_effect", "transaction", "compiler", "movement"
_ASKED = "scenario_class", "transaction_class"
_SHORT = {"correct": "correct-compiles", "incorrect": "incorrect-compiles"}


def write_sheet(path: Path, cards: Iterable[Card]) -> None:
    """Write cards with empty columns for the labels, but never over a file that may hold someone's work."""
    rows = [[*(getattr(card, name) for name in _SHOWN), "", "", ""] for card in cards]
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(as_csv([[*_SHOWN, *_ASKED, "note"], *rows]))
    except FileExistsError as error:
        raise BeanproofError(f"{path} already exists, and may hold labels. Name a new file.") from error


def read_sheet(path: Path, items: Sequence[Item], by: str, human: bool, encoding: str = "") -> list[Label]:
    """Return the labels of the rows that have any. One bad row stops them all."""
    ids = {alias(item): item.id for item in items}
    labels: dict[str, Label] = {}
    for row in read_table(path, ("id", *_ASKED), encoding):
        first, second = (row.cells[column].strip(" '.") for column in _ASKED)
        scenario = row.choice(ScenarioClass, first, "scenario_class")
        transaction = row.choice(TransactionClass, _SHORT.get(second.casefold(), second), "transaction_class")
        if not scenario and not transaction:
            continue
        name = slug(row.cells["id"])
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
