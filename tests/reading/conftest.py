"""Fixtures for notes that go the whole way: read, compile, guard, decide."""

import datetime

import pytest

import beanproof


class Books:
    """A ledger on disk that answers notes on 20 May 2026."""

    def __init__(self, path, text):
        path.write_text(text, "utf-8")
        self.path, self.keeper = path, beanproof.Bookkeeper.open(path)
        assert not self.keeper.problems

    def note(self, text):
        return beanproof.Note(text, datetime.date(2026, 5, 20))

    def ask(self, text):
        return self.keeper.propose(self.note(text))

    def postings(self, text):
        """The lines of the best entry, less their indent."""
        lines = (self.ask(text).entry or "").splitlines()
        return {" ".join(line.split()) for line in lines if line.startswith(" ")}

    def codes(self, text):
        return {finding.code for finding in self.ask(text).findings}


@pytest.fixture(scope="module")
def books_of(tmp_path_factory):
    """A function that opens a ledger's text."""
    return lambda text: Books(tmp_path_factory.mktemp("books") / "main.beancount", text)
