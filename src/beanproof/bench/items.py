"""The benchmark's records: a pair that a model wrote, and what a grader or a person made of it."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from beanproof.records import Entry, Posting

RATIOS = "current", "quick", "cash"
FIRM = 0.7
"""A class with less confidence than this is doubtful."""


class ScenarioClass(StrEnum):
    """In the order in which they are tested: the first that applies is the class."""

    MISSING_SCENARIO = "missing-scenario"
    MISSING_EFFECT = "missing-effect"
    UNSPECIFIED_ACCOUNTS = "unspecified-accounts"
    INCORRECT_SCENARIO = "incorrect-scenario"
    INCORRECT_EFFECT = "incorrect-effect"
    CORRECT = "correct"


class TransactionClass(StrEnum):
    """In the order in which they are tested. The compiler decides all but the last two."""

    MISSING_TRANSACTION = "missing-transaction"
    SYNTAX_ERROR = "syntax-error"
    UNKNOWN_ACCOUNT = "unknown-account"
    BALANCE_ERROR = "balance-error"
    INCORRECT_COMPILES = "incorrect-compiles"
    CORRECT_COMPILES = "correct-compiles"

    @property
    def compiles(self) -> bool:
        return self in {self.INCORRECT_COMPILES, self.CORRECT_COMPILES}


MEANINGS: dict[ScenarioClass | TransactionClass, str] = {
    ScenarioClass.MISSING_SCENARIO: "none was written",
    ScenarioClass.MISSING_EFFECT: "it claims no effect on the ratio",
    ScenarioClass.UNSPECIFIED_ACCOUNTS: "it leaves open which accounts change",
    ScenarioClass.INCORRECT_SCENARIO: "it makes no sense on this balance sheet",
    ScenarioClass.INCORRECT_EFFECT: "the ratio does not move as claimed",
    ScenarioClass.CORRECT: "it is sound, and the ratio moves as claimed",
    TransactionClass.MISSING_TRANSACTION: "none was written",
    TransactionClass.SYNTAX_ERROR: "Beancount can't parse it",
    TransactionClass.UNKNOWN_ACCOUNT: "it uses an account that the company lacks",
    TransactionClass.BALANCE_ERROR: "its amounts don't add up to zero",
    TransactionClass.INCORRECT_COMPILES: "it compiles, but does not record the scenario",
    TransactionClass.CORRECT_COMPILES: "it compiles, and records the scenario",
}


class Fault(StrEnum):
    """Why a model had no fair chance to answer. It is never counted as an error of accounting."""

    CUT_OFF = "cut-off"
    SERVER_FAILURE = "server-failure"


@dataclass(frozen=True, slots=True)
class Key:
    """The known answer to a scenario."""

    postings: tuple[tuple[str, Decimal], ...] | None
    """Accounts and amounts, debits positive. None where the right answer is to write no entry."""
    currency: str = "EUR"
    tags: tuple[str, ...] = ()

    @property
    def entry(self) -> Entry:
        """The postings as an entry without a date or words."""
        postings = (Posting(account, number, self.currency) for account, number in self.postings or ())
        return Entry(datetime.date.min, "", "", tuple(postings))


@dataclass(frozen=True, slots=True)
class Item:
    """One scenario with its transaction, as the model wrote them. What it left out is empty."""

    id: str
    model: str
    company: str
    """The name under which `Run.company` finds the balance sheet."""
    ratio: str
    """One of RATIOS, or empty on the keyed track."""
    number: int
    chat: str
    """Shared by the items of one conversation and of its repeats, whose errors are not independent."""
    scenario: str = ""
    effect: str = ""
    """The claimed effect: `positive`, `negative`, the model's own words for anything else, or empty."""
    transaction: str = ""
    fault: Fault | None = None
    """What kept the transaction from being written."""
    key: Key | None = None
    scenario_lost: bool = False
    """Whether the fault struck the scenario too."""
    repeat: int = 1

    @property
    def slot(self) -> tuple[str, str, int, int]:
        """The item's place in the protocol, which is the same for every model."""
        return self.company, self.ratio, self.number, self.repeat


@dataclass(frozen=True, slots=True)
class Grade:
    """The grader's classes for an item. A class is None where a fault left nothing to grade."""

    id: str
    scenario_class: ScenarioClass | None
    transaction_class: TransactionClass | None
    scenario_reason: str = ""
    transaction_reason: str = ""
    scenario_confidence: float = 1.0
    transaction_confidence: float = 1.0
    ratio_before: float | None = None
    ratio_after: float | None = None

    @property
    def is_doubtful(self) -> bool:
        """Whether the grader can't tell one of the classes, so that a person should look."""
        return min(self.scenario_confidence, self.transaction_confidence) < FIRM


@dataclass(frozen=True, slots=True)
class Label:
    """Someone's classes for an item. A class that is None was left to the grader."""

    id: str
    by: str
    """Who or what gave it."""
    scenario_class: ScenarioClass | None = None
    transaction_class: TransactionClass | None = None
    human: bool = True
    """Only a person's label overrides the grader."""
    note: str = ""


@dataclass(frozen=True, slots=True)
class Result:
    """An item with its final classes, and who or what gave each."""

    item: Item
    grade: Grade | None
    scenario_class: ScenarioClass | None
    transaction_class: TransactionClass | None
    scenario_by: str
    transaction_by: str

    def to_json(self) -> dict[str, object]:
        """Return the item and its classes as one flat row."""
        own = "id", "model", "company", "ratio", "repeat", "scenario", "effect", "transaction", "fault"
        final = "scenario_class", "scenario_by", "transaction_class", "transaction_by"
        return {name: getattr(self.item if name in own else self, name) for name in (*own, *final)}
