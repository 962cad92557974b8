"""What the MCP tools answer. The SDK makes their output schemas, which assistants read, from these."""

import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict

from beanproof.agent.closing.reconciliation import CauseKind
from beanproof.agent.journal.log import Logged
from beanproof.agent.verdict import Decision, Verdict
from beanproof.findings import Finding
from beanproof.history.precedents import Precedent
from beanproof.ledger.render import render
from beanproof.records import Account


class _Described(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class ListedAccount(_Described):
    """An account of the ledger."""

    name: str
    opened: datetime.date
    closed: datetime.date | None
    currencies: tuple[str, ...]
    """The only currencies that it takes; any, if there are none."""
    aliases: tuple[str, ...]
    default: bool
    """Whether it pays when a note names no account."""

    @classmethod
    def of(cls, account: Account) -> Self:
        return cls.model_validate(account, from_attributes=True)


class Accounts(_Described):
    """Accounts, the best match first."""

    accounts: list[ListedAccount]


class ListedPrecedent(_Described):
    """One way in which a payee has been booked."""

    entry: str
    """The latest such entry."""
    count: int
    share: float
    """The share of the payee's entries that were booked this way. Recent ones weigh more."""

    @classmethod
    def of(cls, precedent: Precedent) -> Self:
        return cls(entry=render(precedent.entry), count=precedent.count, share=round(precedent.share, 2))


class Precedents(_Described):
    """Earlier entries, the best match first."""

    precedents: list[ListedPrecedent]


class Judgement(_Described):
    """What the compiler and the guard say about an entry."""

    decision: Decision
    """accept: no doubt. review: a person must look. reject: repair it from the findings."""
    entry: str | None
    """Beancount text, with every amount spelled out."""
    effects: tuple[str, ...]
    """What the entry does, in plain words."""
    findings: tuple[Finding, ...]
    """Each has a stable code, a message, and often a hint that says what to change."""

    @classmethod
    def of(cls, verdict: Verdict, **more: object) -> Self:
        shared = {name: getattr(verdict, name) for name in Judgement.model_fields}
        return cls.model_validate(shared | more)


class Proposal(Judgement):
    """The built-in reader's entry for a note."""

    confidence: float
    alternatives: list[str]


class Submission(Judgement):
    """What became of a submitted entry."""

    id: str | None
    """Its id in the queue, if it waits there."""
    queued: bool
    written: bool
    """Only if this is true is the entry in the ledger."""


class Waiting(Judgement):
    """A note that waits for a person."""

    id: str
    note: str


class Queue(_Described):
    """The review queue, newest first."""

    total: int
    waiting: list[Waiting]


class Cause(_Described):
    """One thing that would explain a difference, or a part of it."""

    kind: CauseKind
    amount: str
    """By how much the books' balance would change if this were put right."""
    message: str
    hint: str
    certain: bool
    """Whether a bank's row shows it. If not, it is a guess from the amount."""


class Difference(_Described):
    """An account at the end of a day, in the books and at the bank."""

    account: str
    date: datetime.date
    currency: str
    books: str
    statement: str
    difference: str
    """The statement less the books."""
    causes: list[Cause]
    """The likeliest first."""
    asserted: bool
    """Whether the ledger asserts this balance. Only the user's `beanproof reconcile` writes that."""


class Standing(_Described):
    """How far one account is reconciled."""

    account: str
    currency: str
    balance: str
    reconciled: datetime.date | None
    """The last day whose closing balance is asserted."""
    broken: datetime.date | None
    """The first day whose asserted balance the books no longer have."""
    waiting: int
    """Its bank rows on the queue."""
    statement: Difference | None
    """Its latest imported statement, unless that is asserted."""


class Overdue(_Described):
    """A recurring entry that was due and is not booked. Ask the user whether it happened."""

    due: datetime.date
    interval: str
    fixed: bool
    """Whether the last amounts were all the same."""
    entry: str
    """The last one again, on the day that it was due."""


class Status(_Described):
    """What is left to do."""

    waiting: int
    """The notes and rows on the review queue."""
    accounts: list[Standing]
    overdue: list[Overdue]
    problems: list[Finding]
    """The errors that the ledger has."""


class Action(_Described):
    """One write, or one no of the user."""

    id: str
    at: datetime.datetime
    action: str
    """added, changed, removed or rejected."""
    state: str
    """stands, undone, edited, or gone from the ledger."""
    by: str | None
    approved: bool
    """Whether the user saw it."""
    why: str
    note: str
    entry: str | None
    replaces: str | None
    """The entry as it was before a change."""

    @classmethod
    def of(cls, logged: Logged) -> Self:
        return cls.model_validate(logged.to_json() | {"note": logged.verdict.note.text})


class Log(_Described):
    """The journal, newest first."""

    actions: list[Action]
