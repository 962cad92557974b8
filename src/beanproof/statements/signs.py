"""Finds out whether a column of amounts is signed as the account's postings are, or the other way."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from beanproof.notes import BankRow
from beanproof.records import Account, Books, Root
from beanproof.statements.markers import is_refund, worded_way
from beanproof.statements.statement import Charges, Choice, Question, UnsettledError
from beanproof.text.terms import telling, terms

BY_CUSTOM = "as banks write it"

_MOST_PRECEDENTS = 2000
_NEAR_DAYS = 3


class Signed(NamedTuple):
    """A row as the file signs it."""

    line: int
    text: str
    row: BankRow
    way: int = 0
    """What a marker says: 1, -1, or 0 for nothing."""


def find_sign(
    rows: Sequence[Signed], account: Account, books: Books, by_balance: int
) -> tuple[int, str] | None:
    """Return what to multiply the amounts by and the evidence for that, or None if nothing settles it."""
    is_card = account.root is Root.LIABILITIES
    habits = _Habits(account, books)
    booked = [habits.way(row) for row in rows]
    negative = sum(row.row.amount < 0 for row in rows)
    # "Refund" and "purchase" show no direction on a bank account with signs, as its owner may be the seller.
    worded = [row.way or worded_way(row.text, is_card or not negative, is_card) for row in rows]
    votes = _votes(rows, (known or said for known, said in zip(booked, worded, strict=True)))
    sign = 1 if votes[1] >= votes[-1] else -1
    if is_card:
        return _card_sign(votes, sign, negative, len(rows), by_balance)
    by_books = _votes(rows, booked)
    is_turned = by_books[-1] > max(1, 3 * by_books[1])
    if by_balance:
        is_disputed = by_balance < 0 and votes[1] > votes[-1]
        return None if is_disputed else (by_balance, "as the balances show")
    if not negative:
        # The amounts may have no signs at all, so every row must agree.
        return (sign, "as its words and your books show") if votes[sign] == len(rows) else None
    if is_turned:
        return -1, "as your books show"
    by_marks = _votes(rows, (row.way for row in rows))
    if by_marks[-1] > by_marks[1] or (votes[-1] > votes[1] and 2 * negative <= len(rows)):
        return None
    return 1, "as its words and your books show" if votes[1] and not votes[-1] else BY_CUSTOM


def _votes(rows: Sequence[Signed], ways: Iterable[int]) -> Counter[int]:
    return Counter(way * (1 if row.row.amount > 0 else -1) for row, way in zip(rows, ways, strict=True))


def _card_sign(
    votes: Counter[int], sign: int, negative: int, count: int, by_balance: int
) -> tuple[int, str] | None:
    usual = 1 if 2 * negative > count else -1 if 2 * negative < count else 0
    majority = max(negative, count - negative)
    # A refund looks like a purchase with its sign turned, so a few votes settle nothing unusual.
    is_clear = votes[sign] > 3 * votes[-sign] and (sign != -usual or votes[sign] >= majority)
    if is_clear and (negative or sign < 0 or votes[sign] == count):
        return sign, "as its words and your books show"
    if by_balance:
        return by_balance, "as the balances show"
    # One charge and one payment look alike, whichever has the minus. A lone row is a charge.
    is_plain = negative > 1 or count == 1 if usual > 0 else not negative or 4 * majority >= 3 * count
    if usual and is_plain and votes[-usual] <= max(votes[usual], int(count > 3 and negative > 0)):
        return usual, "as most of a card's rows are charges"
    return None


def ask_for_sign(line: int, text: str, amount: Decimal) -> UnsettledError:
    """Return the question whether an amount, as the file has it, was spent or received."""
    ways = ("spent", "received") if amount < 0 else ("received", "spent")
    choices = (
        Choice(sign, f"{abs(amount):f} was {way}: {text[:40]}")
        for sign, way in zip(Charges, ways, strict=True)
    )
    question = f"Is {amount:f} on line {line} money spent or received?"
    return UnsettledError(Question("--charges", question, tuple(choices)))


class _Habits:
    """Which way an account's money has gone, by amount and by payee."""

    def __init__(self, account: Account, books: Books) -> None:
        own = [
            (entry, posting.number)
            for entry in books.entries
            for posting in entry.postings
            if posting.account == account.name
        ]
        self._days: dict[Decimal, list[int]] = defaultdict(list)
        self._payees: dict[str, Counter[int]] = defaultdict(Counter)
        for entry, number in own:
            self._days[number].append(entry.date.toordinal())
        for entry, number in own[-_MOST_PRECEDENTS:]:
            for term in telling(terms(entry.payee or entry.narration))[:1]:
                self._payees[term][1 if number > 0 else -1] += 1

    def way(self, signed: Signed) -> int:
        """Return 1 if the row looks like money in, -1 like money out, and 0 if the books don't tell."""
        size, day = abs(signed.row.amount), signed.row.date.toordinal()
        if len(booked := [sign for sign in (1, -1) if self._is_booked(sign * size, day)]) == 1:
            return booked[0]
        if is_refund(signed.text):
            return 0
        for term in telling(terms(signed.text[:200])):
            if seen := self._payees.get(term):
                sign, count = seen.most_common(1)[0]
                return sign if count >= 0.8 * seen.total() else 0
        return 0

    def _is_booked(self, number: Decimal, day: int) -> bool:
        days = self._days.get(number, [])
        at = bisect_left(days, day - _NEAR_DAYS)
        return at < len(days) and days[at] <= day + _NEAR_DAYS
