"""A new ledger: a chart of accounts, the owner's banks and cards, and their opening balances."""

import datetime
import os
import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from itertools import groupby
from pathlib import Path

from beanproof.cache.tables import read_table
from beanproof.errors import BeanproofError
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render
from beanproof.ledger.writing.layout import Layout
from beanproof.records import Account, Books, Entry, Posting, Root
from beanproof.text.currencies import currency_group

OPENING_BALANCES = "Equity:Opening-Balances"
BANKS, CARDS, CASH = "Assets:Bank", "Liabilities:Card", "Assets:Cash"

_OPENED = datetime.date(1970, 1, 1)
"""Long ago, so that an old statement can be imported too."""
_CURRENCY = re.compile(r"[A-Z]{3}")
_LAYOUT = Layout(anchor="end", column=52)


class Chart(StrEnum):
    """Whose books these are."""

    HOUSEHOLD = "household"
    BUSINESS = "business"


@dataclass(frozen=True, slots=True)
class Setup:
    """What a new ledger starts with."""

    chart: Chart = Chart.HOUSEHOLD
    currency: str = "USD"
    accounts: tuple[str, ...] = (f"{BANKS}:Checking", f"{BANKS}:Savings", CASH, f"{CARDS}:Credit-Card")
    """The owner's banks, cash and cards. The first pays when a note names none."""
    balances: dict[str, Decimal] = field(default_factory=dict)
    """Signed as in the ledger, so a card's debt is negative."""
    start: datetime.date = field(default_factory=lambda: datetime.date.today().replace(day=1))
    """The day on whose morning the balances held."""


def account_under(parent: str, name: str) -> str:
    """Return the account for what a person calls it: `Assets:Bank:Joint-Account` for "joint account"."""
    name = unicodedata.normalize("NFC", name).strip().removeprefix(f"{parent}:")
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in re.sub("['’]", "", name))
    if not words.strip():
        raise ValueError(f"{name[:40]!r} has no letter or digit to name an account by")
    return f"{parent}:" + "-".join(word[0].upper() + word[1:] for word in words.split())


def parse_currency(text: str) -> str:
    """Return a currency's code in capitals."""
    if not _CURRENCY.fullmatch(code := text.strip().upper()) and code not in currency_group("codes"):
        raise ValueError(f"{text[:40]!r} is no currency code, such as USD or GBP")
    return code


def require_new(path: Path) -> None:
    """Raise an error if anything has the name already."""
    if os.path.lexists(path):
        raise BeanproofError(f"{path} exists already, and was left as it is.")


def create_ledger(path: str | os.PathLike[str], setup: Setup | None = None) -> None:
    """Write a new ledger that only its owner can read. It never replaces a file."""
    require_new(path := Path(path))
    text = _text(setup or Setup())
    if problems := Ledger.from_text(text).problems:
        raise BeanproofError(f"Beancount would not accept the new ledger. {problems[0].message}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(handle)
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise BeanproofError(f"Can't write {path}: {error.strerror}.") from error


def opening_entry(day: datetime.date, postings: list[Posting], equity: str) -> Entry:
    """Return the entry that gives accounts their first balances, which are all in one currency."""
    rest = Posting(equity, -sum((posting.number for posting in postings), Decimal()), postings[0].currency)
    return Entry(day, "", "Opening balance" + "s" * (len(postings) > 1), (*postings, rest))


def holds_openings(account: Account) -> bool:
    """Whether an account is the one that opening balances are booked against."""
    return account.root is Root.EQUITY and "opening" in account.name.lower()


def is_opening(entry: Entry, books: Books) -> bool:
    """Whether an entry gives an opening balance, for which no bank has a row."""
    return any(
        holds_openings(account) for leg in entry.postings if (account := books.accounts.get(leg.account))
    )


def _text(setup: Setup) -> str:
    own = list(dict.fromkeys([*setup.accounts, *setup.balances]))
    try:
        currency = parse_currency(setup.currency)
    except ValueError as error:
        raise BeanproofError(f"{error}.") from None
    # The text is loaded as a ledger, so a name must not bring a directive with it.
    if odd := [name for name in own if not re.fullmatch(r"[^\s\";]+", name)]:
        raise BeanproofError(f"{odd[0][:80]!r} is no account name.")
    lines = {name: f"{_OPENED} open {name} {currency}\n" for name in own}
    if own:
        lines[own[0]] += "  default: TRUE\n"
    for name in OPENING_BALANCES, *read_table("agent", "charts")[setup.chart].split():
        lines.setdefault(name, f"{_OPENED} open {name}\n")
    roots = ["Assets", "Liabilities", "Equity", "Income", "Expenses"]

    def root(name: str) -> int:
        return next((at for at, each in enumerate(roots) if name.startswith(each)), 0)

    parts = [f'option "title" "{setup.chart.title()}"\noption "operating_currency" "{currency}"\n']
    parts += ["".join(map(lines.__getitem__, names)) for _, names in groupby(sorted(lines, key=root), root)]
    if postings := [Posting(name, number, currency) for name, number in setup.balances.items()]:
        entry = opening_entry(setup.start - datetime.timedelta(1), postings, OPENING_BALANCES)
        parts.append(_LAYOUT.apply(render(entry), "\n"))
    return "\n".join(parts)
