"""What a check has to say about an entry, and the table of every code."""

from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from typing import Self


class Severity(StrEnum):
    """What a finding does to the decision."""

    REJECT = "reject"
    REVIEW = "review"
    NOTICE = "notice"


class Policy(Flag):
    """What may lift a finding, or follows from it. A person's approval lifts any but a reject."""

    NONE = 0
    CORRECTED = auto()
    """Lifted where a person has chosen these accounts for the same words before."""
    OVERRULED = auto()
    """Lifted by a calibrated model's certainty: it says only that the reader would have read otherwise."""
    REPAIRED = auto()
    """A language model hears of it and may answer again, as it does for every reject."""
    OWN = auto()
    """From the reader, it is about the reader's own entry, and does not pass to another proposer's."""
    FINAL = auto()
    """It is about the note or the books, so a model that answered again could only dodge it."""
    NO_EVENT = auto()
    """As a reject it means that there is nothing to book, so no further proposer is asked."""
    QUESTION = auto()
    """It asks for what the note lacks, and so explains why there is no entry."""
    PAYEE = auto()
    """It doubts only the account, so a person's answer or rule for the payee lifts it."""


@dataclass(frozen=True, slots=True)
class Finding:
    """One objection, doubt or remark."""

    code: str
    """Stable, in kebab case: `unknown-account`."""
    message: str
    """A sentence for someone who is no accountant."""
    severity: Severity = Severity.REJECT
    hint: str = ""
    """What to change, for whoever repairs the entry."""

    def has(self, policy: Policy) -> bool:
        """Whether the table gives this code a policy. A proposer's own code has none."""
        return self.code in _CODES and policy in _CODES[self.code].policy


_REJECT, _REVIEW, _NOTICE = Severity


class Code(StrEnum):
    """Each code with its usual severity and its policy. docs/guard.md has an example of each."""

    severity: Severity
    policy: Policy

    def __new__(cls, code: str, severity: Severity = _REJECT, policy: Policy = Policy.NONE) -> Self:
        member = str.__new__(cls, code)
        member._value_, member.severity, member.policy = code, severity, policy
        return member

    def finding(self, message: str, hint: str = "", severity: Severity | None = None) -> Finding:
        """Return a finding with this code, and with its usual severity unless another is given."""
        return Finding(self.value, message, severity or self.severity, hint)

    # Against the words
    WRONG_DIRECTION = "wrong-direction", _REVIEW, Policy.CORRECTED | Policy.REPAIRED
    WRONG_ACCOUNT = (
        "wrong-account",
        _REVIEW,
        Policy.PAYEE | Policy.CORRECTED | Policy.OVERRULED | Policy.REPAIRED,
    )
    POSTING_MISSING = "posting-missing", _REVIEW, Policy.CORRECTED | Policy.OVERRULED | Policy.REPAIRED
    WRONG_AMOUNT = "wrong-amount", _REVIEW, Policy.REPAIRED
    AMOUNT_UNSTATED = "amount-unstated", _REVIEW, Policy.FINAL
    AMOUNT_DROPPED = "amount-dropped", _REVIEW, Policy.REPAIRED
    AMOUNT_MISPLACED = "amount-misplaced", _REVIEW, Policy.OVERRULED | Policy.REPAIRED
    WRONG_DATE = "wrong-date", _REVIEW, Policy.REPAIRED
    WRONG_CURRENCY = "wrong-currency", _REVIEW, Policy.REPAIRED
    WRONG_TERM = "wrong-term", _REVIEW, Policy.CORRECTED | Policy.REPAIRED
    WRONG_EFFECT = "wrong-effect", _REJECT, Policy.REPAIRED
    NOT_A_TRANSACTION = (
        "not-a-transaction",
        _REVIEW,
        Policy.CORRECTED | Policy.OWN | Policy.FINAL | Policy.NO_EVENT,
    )
    UNVERIFIED = "unverified", _REVIEW, Policy.PAYEE | Policy.CORRECTED | Policy.OVERRULED | Policy.REPAIRED
    STATES_BALANCE = "states-balance", _REJECT, Policy.OWN | Policy.FINAL | Policy.NO_EVENT
    ROW_DATE = "row-date", _REJECT
    ROW_ACCOUNT = "row-account", _REJECT
    ROW_AMOUNT = "row-amount", _REJECT

    # Against the books
    DUPLICATE = "duplicate", _REVIEW, Policy.FINAL
    LEDGER_INCOMPLETE = "ledger-incomplete", _REVIEW, Policy.FINAL
    IMPLAUSIBLE_DATE = "implausible-date", _REVIEW
    UNUSUAL_DIRECTION = "unusual-direction", _REVIEW
    UNUSUAL_AMOUNT = "unusual-amount", _REVIEW
    UNUSUAL_ACCOUNT = "unusual-account", _REVIEW, Policy.PAYEE
    UNUSED_ACCOUNT = "unused-account", _REVIEW, Policy.PAYEE
    NEW_CURRENCY = "new-currency", _REVIEW
    NEGATIVE_BALANCE = "negative-balance", _REVIEW
    OVERPAID = "overpaid", _REVIEW
    NO_EFFECT = "no-effect", _REVIEW, Policy.REPAIRED
    NO_LOT = "no-lot", _REVIEW, Policy.REPAIRED
    DOUBLE_COST = "double-cost", _REVIEW, Policy.REPAIRED

    # From the compiler
    SYNTAX_ERROR = "syntax-error", _REJECT
    FORBIDDEN_DIRECTIVE = "forbidden-directive", _REJECT
    NO_TRANSACTION = "no-transaction", _REJECT
    UNKNOWN_ACCOUNT = "unknown-account", _REJECT
    ACCOUNT_NOT_YET_OPEN = "account-not-yet-open", _REJECT
    CLOSED_ACCOUNT = "closed-account", _REJECT
    UNBALANCED = "unbalanced", _REJECT
    BREAKS_ASSERTION = "breaks-assertion", _REJECT, Policy.FINAL
    BREAKS_SALE = "breaks-sale", _REJECT, Policy.FINAL
    CHANGES_OTHER_ENTRY = "changes-other-entry", _REVIEW, Policy.FINAL
    LEDGER_ERROR = "ledger-error", _REJECT
    EXISTING_ERROR = "existing-error", _NOTICE
    BYTE_ORDER_MARK = "byte-order-mark", _NOTICE
    FAVA_OPTION = "fava-option", _NOTICE
    BAD_RULE = "bad-rule", _NOTICE

    # About a note and its proposal
    EMPTY_NOTE = "empty-note", _REJECT
    NOTE_TOO_LONG = "note-too-long", _REJECT
    BAD_ENCODING = "bad-encoding", _REJECT
    BAD_ROW = "bad-row", _REJECT
    NO_AMOUNT = "no-amount", _REJECT, Policy.OWN | Policy.NO_EVENT
    NO_ENTRY = "no-entry", _REVIEW, Policy.CORRECTED | Policy.OWN
    UNCLEAR_NOTE = "unclear-note", _REVIEW, Policy.CORRECTED | Policy.OVERRULED
    UNCLEAR_WORD = "unclear-word", _REVIEW, Policy.CORRECTED | Policy.FINAL
    SEVERAL_EVENTS = "several-events", _REVIEW, Policy.QUESTION
    UNCLEAR_DATE = "unclear-date", _REVIEW
    FUTURE_DATE = "future-date", _REVIEW
    UNCLEAR_AMOUNT = "unclear-amount", _REVIEW
    UNCLEAR_CURRENCY = "unclear-currency", _REVIEW
    PAYER_GUESSED = "payer-guessed", _REVIEW, Policy.CORRECTED
    UNSURE = "unsure", _REVIEW, Policy.PAYEE | Policy.CORRECTED | Policy.OWN
    OPENS_ACCOUNT = "opens-account", _REVIEW, Policy.REPAIRED
    NOT_HELD = "not-held", _REJECT
    NO_PRICE = "no-price", _REVIEW, Policy.QUESTION
    UNCLEAR_RATE = "unclear-rate", _REVIEW
    UNCLEAR_TRADE = "unclear-trade", _REVIEW, Policy.QUESTION
    UNCLEAR_LOT = "unclear-lot", _REVIEW
    NEW_COMMODITY = "new-commodity", _REVIEW
    SPLIT_ESTIMATED = "split-estimated", _REVIEW
    AMOUNT_FROM_BOOKS = "amount-from-books", _REVIEW
    NO_ACCOUNT = "no-account", _REVIEW
    UNKNOWN_CARD = "unknown-card", _REVIEW
    RIVAL_PRECEDENT = "rival-precedent", _REVIEW, Policy.PAYEE
    EXPECTED = "expected", _REVIEW
    SETTLED = "settled", _REJECT
    NO_RULE = "no-rule", _REJECT
    FOUND_WRONG = "found-wrong", _REVIEW
    DECLINED = "declined", _REJECT

    # From a language model
    CUT_OFF = "cut-off", _REJECT
    REPLY_TOO_LONG = "reply-too-long", _REJECT
    UNREADABLE_REPLY = "unreadable-reply", _REJECT
    MODEL_FAILED = "model-failed", _REVIEW
    PLUG_POSTING = "plug-posting", _REVIEW, Policy.FINAL
    NOTE_GIVES_ORDERS = "note-gives-orders", _REVIEW, Policy.FINAL
    UNCORROBORATED = "uncorroborated", _REVIEW
    COACHED = "coached", _NOTICE
    MENDED = "mended", _NOTICE
    WAY_TAKEN = "way-taken", _NOTICE

    # From an assistant
    SUBMITTED = "submitted", _REVIEW
    NOT_REPLACEABLE = "not-replaceable", _REJECT

    # From a statement
    PENDING = "pending", _REJECT
    CANCELLED = "cancelled", _REJECT
    FEE = "fee", _REVIEW
    UNPROVEN = "unproven", _REVIEW
    MAYBE_BOOKED = "maybe-booked", _REVIEW, Policy.FINAL
    MATCHED = "matched", _NOTICE
    QUEUED = "queued", _NOTICE

    # From `undo`
    NOTHING_TO_UNDO = "nothing-to-undo", _REJECT
    EDITED_SINCE = "edited-since", _REJECT
    UNCONFIRMED = "unconfirmed", _REVIEW
    TAKEN_BACK = "taken-back", _REVIEW
    ALREADY_GONE = "already-gone", _NOTICE


_CODES = {code.value: code for code in Code}
