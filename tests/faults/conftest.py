"""The two-file ledger of benchmarks/kills_books.py: Aldi in the main file, and Shell in an included one."""

import pytest

from beanproof import Bookkeeper
from benchmarks import kills_books as books


@pytest.fixture
def prepare():
    """A function that makes the ledger, and returns its path with a change and what that leaves."""

    def prepare(folder, change, elsewhere):
        path = books.make_ledger(folder)
        keeper = Bookkeeper.open(path, models=["builtin"])
        statement = books.statement(elsewhere, 10)
        assert books.add(keeper, 2) == ["20.02"]
        if change == "add":
            return path, lambda: books.add(keeper, 4), {"20.02", "20.04"}
        if change == "import":
            return path, lambda: books.import_rows(keeper, statement), {"20.02", "20.10", "20.11", "20.12"}
        assert len(books.import_rows(keeper, statement)) == 3
        return path, lambda: keeper.undo(keeper.last_write()), {"20.02"}

    return prepare
