import textwrap

import pytest
from beancount import loader

from beanproof.ledger.ledger import Ledger

CHART = """\
2026-01-01 open Assets:Bank:Checking USD
2026-01-01 open Assets:Cash
2026-01-01 open Assets:Broker "FIFO"
2026-01-01 open Liabilities:Visa USD
2026-01-01 open Equity:Opening
2026-01-01 open Income:Gains
2026-01-01 open Expenses:Food
2026-01-01 open Expenses:Rent
"""


@pytest.fixture
def ledger_of(tmp_path):
    """A function that writes a main file, which begins with CHART, and other files, and opens them."""

    def build(text="", chart=CHART, **others):
        for name, content in others.items():
            (tmp_path / f"{name}.bean").write_bytes(textwrap.dedent(content).encode())
        (tmp_path / "main.bean").write_bytes((chart + textwrap.dedent(text)).encode())
        return Ledger.open(tmp_path / "main.bean")

    return build


@pytest.fixture
def lunch():
    """A function that returns the text of a small purchase."""

    def text(date="2026-03-17", amount="12.50 USD", paid="Assets:Cash", spent="Expenses:Food", what="Lunch"):
        return f'{date} * "{what}"\n  {spent}  {amount}\n  {paid}\n'

    return text


@pytest.fixture(scope="session")
def bean_check():
    """A function that returns the entries and errors of Beancount's own loader, without its cache."""
    return lambda path: loader._load([(str(path), True)], None, None, None)[:2]
