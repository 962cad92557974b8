"""What is left to do in a ledger: the queue, the accounts to reconcile, and the entries that are late."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal

from beanproof.agent.closing.amounts import with_places
from beanproof.agent.closing.reconciliation import Reconciliation
from beanproof.agent.verdict import Draft, Verdict
from beanproof.findings import Code, Finding
from beanproof.history.payees import payee_key
from beanproof.history.precedents import total_of
from beanproof.history.recurrence import Series, overdue
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.notes import Note
from beanproof.records import Entry, Root

RECURRENCE = "recurrence"
"""The author of an entry that is only expected."""

_DAY = datetime.timedelta(1)
_EXPECTED = Code.EXPECTED.finding("This is due by the entries before it. Only you know whether it happened.")


@dataclass(frozen=True, slots=True)
class Standing:
    """How far one account is reconciled, in one currency."""

    account: str
    currency: str
    balance: Decimal
    """At the end of today."""
    reconciled: datetime.date | None
    """The last day whose closing balance is asserted, with every assertion before it holding."""
    broken: datetime.date | None = None
    """The first day whose asserted closing balance the books no longer have."""
    waiting: int = 0
    """Its bank rows on the queue."""
    statement: Reconciliation | None = None
    """The closing balance of its latest statement, unless that is asserted."""

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints."""
        return {
            "account": self.account,
            "currency": self.currency,
            "balance": f"{self.balance:f}",
            "reconciled": self.reconciled and str(self.reconciled),
            "broken": self.broken and str(self.broken),
            "waiting": self.waiting,
            "statement": self.statement and self.statement.to_json(),
        }


@dataclass(frozen=True, slots=True)
class Overdue:
    """A recurring entry that was due and is not booked."""

    entry: Entry
    """The last one again, on the day that it was due."""
    interval: str
    """In words, as "monthly"."""
    fixed: bool
    """Whether the last amounts were all the same. If not, this one's is a guess."""
    verdict: Verdict
    """Compiled in its place. `Bookkeeper.reconsider` guards it, and `approve` then writes it."""

    @property
    def amount(self) -> str:
        """Its total, with the currency."""
        return (
            f"{total_of(self.entry):f} {max(self.entry.postings, key=lambda leg: abs(leg.number)).currency}"
        )

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints."""
        about = {"due": str(self.entry.date), "words": self.entry.words, "amount": self.amount}
        return about | {"interval": self.interval, "fixed": self.fixed, "entry": self.verdict.entry}


@dataclass(frozen=True, slots=True)
class Status:
    """A ledger on one day."""

    waiting: int
    """The notes and rows on the queue."""
    accounts: tuple[Standing, ...]
    overdue: tuple[Overdue, ...]
    problems: tuple[Finding, ...]
    """The errors that the ledger has."""

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints."""
        return {
            "waiting": self.waiting,
            "accounts": [standing.to_json() for standing in self.accounts],
            "overdue": [late.to_json() for late in self.overdue],
            "problems": [asdict(problem) for problem in self.problems],
        }


def standings(
    ledger: Ledger, queue: Sequence[Verdict], statements: Mapping[str, Reconciliation], today: datetime.date
) -> Iterator[Standing]:
    """Yield each open asset and debt that holds money, or has an assertion, a statement or rows that wait."""
    books = ledger.books
    rows = Counter((row.account, row.currency) for verdict in queue if (row := verdict.note.row))
    for name, account in sorted(books.accounts.items()):
        if account.root not in (Root.ASSETS, Root.LIABILITIES) or not account.is_open(today):
            continue
        held, latest = ledger.balance(name, today), statements.get(name)
        is_parent = any(other.startswith(f"{name}:") for other in books.accounts)
        invested = {lot.commodity for lot in ledger.lots(name, today)}
        for currency in dict.fromkeys([*held, *account.currencies, books.currency]):
            assertions, waiting = ledger.assertions(name, currency), rows[name, currency]
            statement = latest if latest and latest.currency == currency else None
            has_money = currency in held and currency not in invested and not is_parent
            if not (has_money or assertions or waiting or statement):
                continue
            broken = next((one.date - _DAY for one in assertions if one.fails), None)
            days = (one.date - _DAY for one in assertions)
            reconciled = max((day for day in days if not broken or day < broken), default=None)
            if statement and reconciled and statement.date <= reconciled:
                statement = None
            balance = with_places(held.get(currency, Decimal()), currency, books)
            yield Standing(name, currency, balance, reconciled, broken, waiting, statement)


def late_entries(
    ledger: Ledger, queue: Sequence[Verdict], declined: Iterable[Note], today: datetime.date
) -> Iterator[Overdue]:
    """Yield the overdue entries that neither wait on the queue nor were declined.

    One that would break an assertion did not happen: the bank's balance shows that.
    """
    refused = {note.text for note in declined}
    for series in overdue(ledger.books, today):
        entry = series.next_entry()
        note = Note(f"{entry.words} {total_of(entry):f} on {entry.date}", today)
        if note.text in refused or any(_stands_for(verdict, series) for verdict in queue):
            continue
        if (trial := ledger.attempt(text := render(entry))).passes:
            draft = Draft(text, 0.0, RECURRENCE, (_EXPECTED,))
            findings = (*trial.findings, _EXPECTED)
            verdict = Verdict(note, draft, trial.text, findings, transactions=trial.entries)
            yield Overdue(entry, series.interval.name, series.is_fixed, verdict)


def _stands_for(waiting: Verdict, series: Series) -> bool:
    last = series.entries[-1]
    if (row := waiting.note.row) and any(
        leg.account == row.account and series.resembles(row.date, total_of(last) * row.amount / leg.number)
        for leg in last.postings
        if leg.number and (series.is_fixed or payee_key(waiting.note.text)[:1] == payee_key(last.words)[:1])
    ):
        return True
    accounts = {leg.account for leg in last.postings}
    return any(
        series.resembles(entry.date, total_of(entry)) and accounts >= {leg.account for leg in entry.postings}
        for entry in spelled_entries(waiting.entry or "")
    )
