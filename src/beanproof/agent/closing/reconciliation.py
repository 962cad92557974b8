"""The books compared with a bank's balance, and what would explain a difference."""

import datetime
from dataclasses import asdict, dataclass
from decimal import Decimal
from enum import StrEnum

from beanproof.findings import Finding
from beanproof.records import Entry


class CauseKind(StrEnum):
    """Why the books and a statement may differ. Of two causes that are as likely, the earlier kind leads."""

    BALANCE_SIGN = "balance-sign"
    QUEUED = "queued"
    MISSING = "missing"
    DUPLICATE = "duplicate"
    UNMATCHED = "unmatched"
    WRONG_SIGN = "wrong-sign"
    SWAPPED_DIGITS = "swapped-digits"
    WRONG_AMOUNT = "wrong-amount"
    TIMING = "timing"
    OTHER_ACCOUNT = "other-account"
    OVERDUE = "overdue"
    OPENING = "opening"


@dataclass(frozen=True, slots=True)
class Cause:
    """One thing that would explain a difference, or a part of it."""

    kind: CauseKind
    amount: Decimal
    """By how much the books' balance would change if this were put right."""
    message: str
    hint: str
    certain: bool = False
    """Whether a bank's row shows it. If not, it is a guess from the amount."""
    entry: Entry | None = None
    key: str = ""
    """The key of the note on the queue that would settle it."""

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints."""
        return {
            "kind": self.kind.value,
            "amount": f"{self.amount:f}",
            "message": self.message,
            "hint": self.hint,
            "certain": self.certain,
            "file": self.entry.file if self.entry and self.entry.file else None,
            "line": self.entry.line if self.entry and self.entry.line else None,
            "queued": self.key or None,
        }


@dataclass(frozen=True, slots=True)
class Reconciliation:
    """One account at the end of a day, in the books and at the bank. Both are signed as in the ledger."""

    account: str
    date: datetime.date
    currency: str
    books: Decimal
    statement: Decimal
    causes: tuple[Cause, ...] = ()
    """The likeliest first. Books that agree have none."""
    asserted: bool = False
    """Whether the ledger has this `balance` line."""
    waiting: int = 0
    """For books that agree, how many notes on the queue would still change them."""
    findings: tuple[Finding, ...] = ()
    """Why the line was not written, although the books agree."""
    file: str = ""
    """Where `tie` wrote the line; empty until then."""
    line: int = 0
    key: str = ""
    """Names that write to `Bookkeeper.find_write`."""

    @property
    def difference(self) -> Decimal:
        """The statement less the books."""
        return self.statement - self.books

    @property
    def agrees(self) -> bool:
        """Whether the two are exactly equal."""
        return not self.difference

    @property
    def unexplained(self) -> Decimal:
        """What is left of the difference once the certain causes are put right."""
        return self.difference - sum(cause.amount for cause in self.causes if cause.certain)

    @property
    def awaits_review(self) -> bool:
        """Whether settling the queue is all that it takes for the books to agree."""
        certain = [cause for cause in self.causes if cause.certain]
        return bool(
            self.waiting or (certain and not self.unexplained and all(cause.key for cause in certain))
        )

    @property
    def written(self) -> bool:
        """Whether the line went into the ledger just now."""
        return bool(self.file)

    @property
    def assertion(self) -> str:
        """The `balance` line. Beancount checks one in the morning, so it is dated the next day."""
        morning = self.date + datetime.timedelta(1)
        return f"{morning} balance {self.account}  {self.statement:f} {self.currency}\n"

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints."""
        amounts = {name: f"{getattr(self, name):f}" for name in ("books", "statement", "difference")}
        return {
            "account": self.account,
            "date": str(self.date),
            "currency": self.currency,
            **amounts,
            "causes": [cause.to_json() for cause in self.causes],
            "unexplained": f"{self.unexplained:f}",
            "entry": self.assertion if self.agrees else None,
            "asserted": self.asserted,
            "waiting": self.waiting,
            "written": self.written,
            "findings": [asdict(finding) for finding in self.findings],
            "file": self.file or None,
            "line": self.line or None,
        }
