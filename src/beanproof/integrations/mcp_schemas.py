"""What the MCP tools answer. The SDK makes their output schemas, which assistants read, from these."""

import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict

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
