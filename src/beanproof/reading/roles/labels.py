"""The tagger's answers: a role for each word, and a kind for the whole note."""

from enum import StrEnum, auto


class Role(StrEnum):
    """What some words do in a note."""

    FILLER = auto()
    AMOUNT = auto()
    """Money that moved, with its currency sign or word."""
    QUANTITY = auto()
    PRICE = auto()
    """Of one unit."""
    RATE = auto()
    """A percentage, a share or a rate of exchange."""
    DISCOUNT = auto()
    ASIDE = auto()
    """Money that did not move: a balance, a limit, a former price."""
    REFERENCE = auto()
    """A number that names or measures something: a time, a pump, an order, a size."""
    CARD = auto()
    """The digits of a card or an account."""
    CURRENCY = auto()
    """A currency that stands apart from its amount."""
    DATE = auto()
    OTHERDATE = auto()
    """A due date, a period, or any other date that is not the event's."""
    PAYEE = auto()
    ITEM = auto()
    ACCOUNT = auto()
    """The writer's own account, or a way of paying."""
    PERSON = auto()
    OTHERPAYER = auto()
    """Words that say that someone else paid."""
    REFUND = auto()
    RETRACTED = auto()
    """A value that the writer takes back."""
    CORRECTION = auto()
    """The words that take it back."""
    UNHAPPENED = auto()
    """Words for not done, not yet done, tried, due, held, planned or asked."""
    INSTRUCTION = auto()
    """Words that ask to undo or change an earlier entry."""
    STATEMENT = auto()
    """Words that state a balance or a status."""
    VAGUE = auto()
    """Words that make the amount inexact."""
    UNKNOWN = auto()
    """A word that may matter, and can't be understood."""
    BUY = auto()
    """The verb of a purchase of securities or coins, or of an exchange whose first amount is obtained."""
    SELL = auto()
    """That of a sale, or of an exchange whose first amount is given up."""
    COMMODITY = auto()
    """What is traded, by its ticker or the coin's name."""
    FEE = auto()
    """The amount of a trade's commission."""
    LOT = auto()
    """Words that pick the lot that is sold: its date, cost, label or age."""


class Kind(StrEnum):
    """What a whole note tells of."""

    SPENT = auto()
    RECEIVED = auto()
    REFUND = auto()
    MOVED = auto()
    """A transfer, or any other event in which the writer's cash and cards neither gain nor lose."""
    OWED = auto()
    """A bill or a debt that is not paid yet. Only books with an account for it record this."""
    OTHERPAYER = auto()
    UNHAPPENED = auto()
    INSTRUCTION = auto()
    STATEMENT = auto()
    VAGUE = auto()


ROLES, KINDS = tuple(Role), tuple(Kind)
