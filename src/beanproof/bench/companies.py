"""The balance sheets that models are asked about."""

import datetime
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from beanproof.bench.tables import slug
from beanproof.errors import BeanproofError
from beanproof.ledger.holdings import balance_sheet
from beanproof.ledger.ledger import Ledger
from beanproof.records import Posting

COMPANIES = ("Airbus", "Bayer", "Deutsche Telekom", "Mercedes-Benz", "SAP")


@dataclass(frozen=True)
class Company:
    """A company and its books."""

    name: str
    text: str
    """The accounts and their balances as Beancount, which is all that a model is shown."""
    ledger: Ledger
    """The same text, compiled."""
    date: datetime.date
    """The day of the balance sheet."""
    unit: int = 1
    """How many of its currency a figure of 1 stands for."""

    @property
    def postings(self) -> list[Posting]:
        """The balance sheet's lines."""
        return [posting for entry in self.ledger.books.entries for posting in entry.postings]


def load_company(name_or_path: str | Path) -> Company:
    """One of `COMPANIES`, however its name is punctuated, or the balance sheet of a ledger file."""
    for name in COMPANIES:
        if isinstance(name_or_path, str) and "/" not in name_or_path and slug(name_or_path) == slug(name):
            return _shipped(name)
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        raise BeanproofError(f"{name_or_path} is no ledger file, and none of {', '.join(COMPANIES)}.")
    ledger = Ledger.open(path)
    if not ledger.books.entries:
        raise BeanproofError(f"{path} has no transactions, so it has no balance sheet.")
    # The history would not fit a prompt, and is private.
    return company_from_text(path.stem, balance_sheet(ledger, ledger.books.entries[-1].date))


def company_from_text(name: str, text: str, unit: int = 1) -> Company:
    """A company from the `text` of another, which must be trusted, as its plugins would run."""
    ledger = Ledger.from_text(text)
    return Company(name, text, ledger, ledger.books.entries[-1].date, unit)


@cache
def _shipped(name: str) -> Company:
    file = files("beanproof.bench") / "data" / "companies" / f"{slug(name)}.beancount"
    return company_from_text(name, file.read_text("utf-8"), unit=1_000_000)
