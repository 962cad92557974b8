"""Finds out whether a column of amounts is signed as the account's postings are, or the other way."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from beanproof.notes import BankRow
from beanproof.records import Account, Books, Root
from beanproof.statements.statement import StatementError
from beanproof.statements.words import mentioned
from beanproof.text.terms import telling, terms

WAYS = {"in": 1, "out": -1}

_MOST_PRECEDENTS = 2000
_NEAR_DAYS = 3

Sums = Sequence[Decimal | None]


class Signed(NamedTuple):
    """A row as the file signs it, with whatever else shows its direction."""

    line: int
    text: str
    row: BankRow
    way: int
    """What a marker says: 1, -1, or 0 for nothing."""
    balance: Decimal | None


def balance_agreement(amounts: Sums, balances: Sums) -> int:
    """Return 1 if the balance moves by each amount, -1 if it moves against each, and else 0."""
    rows = list(zip(amounts, balances, strict=True))
    fits = set()
    for ordered in rows, rows[::-1]:
        steps = [
            (amount, after - before)
            for (_, before), (amount, after) in pairwise(ordered)
            if amount and before is not None and after is not None
        ]
        fits |= {
            sign
            for sign in (1, -1)
            if len(steps) > 1 and sum(step == sign * amount for amount, step in steps) >= 0.8 * len(steps)
        }
    return fits.pop() if len(fits) == 1 else 0


def find_sign(rows: Sequence[Signed], account: Account, books: Books) -> tuple[int, str]:
    """Return what to multiply the amounts by, and the evidence for that."""
    is_debt = account.root is Root.LIABILITIES
    balances = [row.balance for row in rows]
    by_balance = balance_agreement([row.row.amount for row in rows], balances)
    # A card's balance is what is owed, and banks print that with either sign.
    if is_debt and sum(filter(None, balances)) > 0:
        by_balance = -by_balance
    habits = _Habits(account, books)
    votes = Counter((row.way or habits.way(row)) * (1 if row.row.amount > 0 else -1) for row in rows)
    negative = sum(row.row.amount < 0 for row in rows)
    usual = _usual_sign(negative, len(rows), is_debt)
    sign = 1 if votes[1] >= votes[-1] else -1
    if negative:
        # A lone refund looks like a purchase with its sign turned, so one vote settles nothing unusual.
        is_clear = votes[sign] > 3 * votes[-sign] and (votes[sign] > 1 or sign == usual or len(rows) == 1)
    else:
        # The amounts may have no signs at all. Only a card's statement is often all charges.
        is_clear = votes[sign] == len(rows) or (is_debt and sign < 0 and not votes[1])
    if by_balance and not (is_clear and sign != by_balance):
        return by_balance, "as the balance column shows"
    if is_clear and not by_balance:
        return sign, "as its words and your books show"
    # A card's lone negative row may as well be a payment as a charge.
    if usual > 0 and negative > is_debt and not by_balance and votes[-1] <= max(votes[1], int(len(rows) > 3)):
        return 1, "as most of a card's rows are charges" if is_debt else "as banks write it"
    first = rows[0]
    raise StatementError(
        f"it is not clear whether {first.row.amount:f} on line {first.line} ({first.text[:40]!r}) is money "
        "spent or received. Pass --charges negative or --charges positive for the sign of money spent, "
        "or --marker-column if a column says it."
    )


def _usual_sign(negative: int, count: int, is_debt: bool) -> int:
    """A bank account's statement has a minus for what is spent. Most of a card's rows are charges."""
    if not is_debt:
        return int(negative > 0)
    return 1 if 2 * negative > count else -1 if 2 * negative < count else 0


def signs_from_balances(rows: Sequence[Signed]) -> list[int] | None:
    """Sign unsigned amounts by how the balance moves. The oldest row has no balance before it, and gets 0."""
    found = []
    for step in 1, -1:
        signs = [0]
        for before, row in pairwise(rows[::step]):
            if row.balance is None or before.balance is None:
                break
            if abs(moved := row.balance - before.balance) != row.row.amount:
                break
            signs.append(1 if moved > 0 else -1)
        if len(signs) == len(rows) and {1, -1} <= set(signs):
            found.append(signs[::step])
    return found[0] if len(found) == 1 else None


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
        """Return 1 if the row looks like money in, -1 like money out, and 0 if nothing tells."""
        size, day = abs(signed.row.amount), signed.row.date.toordinal()
        if len(booked := [sign for sign in (1, -1) if self._is_booked(sign * size, day)]) == 1:
            return booked[0]
        if said := mentioned("directions", signed.text):
            return WAYS[said.pop()] if len(said) == 1 else 0
        for term in telling(terms(signed.text[:200])):
            if seen := self._payees.get(term):
                sign, count = seen.most_common(1)[0]
                return sign if count >= 0.8 * seen.total() else 0
        return 0

    def _is_booked(self, number: Decimal, day: int) -> bool:
        days = self._days.get(number, [])
        at = bisect_left(days, day - _NEAR_DAYS)
        return at < len(days) and days[at] <= day + _NEAR_DAYS
