"""Follows a statement's balances through its rows, to see whether they add up."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from beanproof.notes import BankRow
from beanproof.statements.statement import Balance, Item, Statement, StatementError

_ZERO = Decimal()


class Step(NamedTuple):
    """A row, or a line that states a balance and so has an amount of zero."""

    line: int
    day: datetime.date
    amount: Decimal | None
    """None if it can't be read."""
    balance: Decimal | None
    currency: str
    is_optional: bool = False
    """Whether it counts only if the balance moves by it, as a pending row does."""


class Break(NamedTuple):
    """A balance that does not follow from the one before."""

    line: int
    stated: Decimal
    computed: Decimal
    since: int
    """The line of the balance before."""

    def __str__(self) -> str:
        return (
            f"the balance on line {self.line} is {self.stated:,f}, but the balance on line {self.since} and "
            f"the rows since make {self.computed:,f}, a difference of {abs(self.stated - self.computed):,f}"
        )


@dataclass
class Proof:
    """How far the balances bear the amounts out."""

    sign: int = 0
    """1 if the balance moves by each amount, -1 if it moves against each, and 0 if that is not shown."""
    holds: int = 0
    """How many balances follow from an earlier one."""
    breaks: list[Break] = field(default_factory=list)
    proven: set[int] = field(default_factory=set)
    """The lines whose amounts lead from one balance to the next."""
    leading: set[int] = field(default_factory=set)
    """The optional lines that have a balance, and none before them to prove them by."""
    moved: set[int] = field(default_factory=set)
    """The lines without an amount at which the balance changes, or may."""
    closing: dict[str, Decimal] = field(default_factory=dict)
    """The last balance in each currency."""

    @property
    def fits(self) -> bool:
        """Whether the figures are this account's balances, even if a row is missing."""
        return self.holds > len(self.breaks) or self.holds == len(self.breaks) == 1

    @property
    def score(self) -> int:
        """Greater for the better of two readings."""
        return self.holds - len(self.breaks)

    def require(self) -> None:
        """Raise an error that names the first balance that does not follow."""
        if self.breaks:
            raise unbalanced(str(self.breaks[0]))


def unbalanced(cause: str) -> StatementError:
    """Return the error for rows that don't add up to the bank's own figure."""
    return StatementError(
        f"{cause}. A row is missing or changed. Download the statement again, for one account and with no "
        "filter, or pass --ignore-balances to import it as it is."
    )


def follow(steps: Sequence[Step], openings: Sequence[Step] = (), closings: Sequence[Step] = ()) -> Proof:
    """Return the best proof for steps in the file's order, which may be from the newest or the oldest.

    A row's balance may be the one before it or after it. `openings` and `closings` stand at the ends.
    """
    ways = oldest_first([step.day for step in steps])

    def prove(sign: int, orders: Iterable[Iterable[Step]]) -> Proof:
        found = []
        for order in orders:
            signed = (step._replace(amount=step.amount and sign * step.amount) for step in order)
            found.append(in_order([*openings, *signed, *closings]))
            if not found[-1].breaks:
                break
        return max(found, key=lambda proof: proof.score)

    # Read backwards, balances before their rows look like balances after rows of the other sign. So only
    # the dates may say which way the file runs, and sums that fit against the dates prove no sign.
    along = prove(1, chain(_orders(steps, ways), (map(_after, steps[::way]) for way in ways)))
    against = prove(-1, _orders(steps, ways))
    best = max(along, against, key=lambda proof: proof.score)
    if best.breaks and (other := prove(1, [steps[:: -ways[0]], _chained(steps)])).score > best.score:
        return replace(other, closing={})
    if best.fits and along.score != against.score:
        best.sign = 1 if best is along else -1
    return best


def end_balances(
    items: Sequence[Item], closing: Mapping[str, Decimal], usual: str
) -> tuple[Balance | None, Balance | None]:
    """Return the balances before and after the rows, from the last balance in the account's currency."""
    currency = next(iter(closing)) if len(closing) == 1 else usual
    rows = [
        (item, item.row) for item in items if isinstance(item.row, BankRow) and item.row.currency == currency
    ]
    if not rows or currency not in closing or Statement(tuple(items)).unread:
        return None, None
    days = [day for item, row in rows for day in (row.date, item.posted) if day]
    opening = closing[currency] - sum(row.amount for _, row in rows)
    return (
        Balance(min(days) - datetime.timedelta(days=1), opening, currency),
        Balance(max(days), closing[currency], currency),
    )


def oldest_first(days: Sequence[datetime.date]) -> list[int]:
    """Return 1 if the days ascend, -1 if they descend, and both if they don't tell."""
    trend = sum((later > earlier) - (later < earlier) for earlier, later in pairwise(days))
    return [1] if trend > 0 else [-1] if trend < 0 else [1, -1]


def _orders(steps: Sequence[Step], ways: Sequence[int]) -> Iterator[Sequence[Step]]:
    for way in ways:
        yield steps[::way]
        if (by_day := sorted(steps[::way], key=lambda step: step.day)) != list(steps[::way]):
            yield by_day


def _chained(steps: Sequence[Step]) -> Sequence[Step]:
    """Put rows that were sorted by something else in the order in which each balance leads to the next."""
    by_start = defaultdict(list)
    for step in reversed(steps):
        if step.balance is None or step.amount is None:
            return steps
        by_start[step.balance - step.amount].append(step)
    starts = set(by_start) - {step.balance for step in steps}
    found: list[Step] = []
    balance: Decimal | None = starts.pop() if len(starts) == 1 else None
    while balance is not None and by_start[balance]:
        found.append(by_start[balance].pop())
        balance = found[-1].balance
    return found if len(found) == len(steps) else steps


def _after(step: Step) -> Step:
    is_known = step.balance is not None and step.amount is not None
    return step._replace(balance=(step.balance or _ZERO) + (step.amount or _ZERO) if is_known else None)


class _Running(NamedTuple):
    balance: Decimal | None = None
    since: int = 0
    lines: tuple[int, ...] = ()
    """The rows that no balance has borne out yet."""


def in_order(steps: Sequence[Step]) -> Proof:
    """Return the proof for steps from the oldest to the newest, signed as the balances move."""
    proof, currencies = Proof(), defaultdict(list)
    for step in steps:
        currencies[step.currency].append(step)
    for currency, own in currencies.items():
        running = _Running()
        for _, group in groupby(own, key=lambda step: step.day):
            day, running = _day(list(group), running)
            proof.holds += day.holds
            proof.breaks += day.breaks
            proof.proven |= day.proven
            proof.leading |= day.leading
            proof.moved |= day.moved
        if running.balance is not None:
            proof.closing[currency] = running.balance
    return proof


def _day(steps: list[Step], start: _Running) -> tuple[Proof, _Running]:
    """Prove one day's rows, which may be in any order, and may all have the day's last balance."""
    forward = _in_turn(steps, start)
    if not forward[0].breaks or len(steps) == 1:
        return forward
    if not (backward := _in_turn(steps[::-1], start))[0].breaks:
        return backward
    counted = [step for step in steps if not step.is_optional]
    stated = {step.balance: step.line for step in counted if step.balance is not None}
    total = sum((step.amount or _ZERO for step in counted), _ZERO)
    if start.balance is not None:
        if (end := start.balance + total) in stated:
            proven = {*start.lines, *(step.line for step in counted)}
            return Proof(holds=1, proven=proven), _Running(end, stated[end])
    else:
        befores = {step.balance - (step.amount or _ZERO) for step in counted if step.balance is not None}
        if len(ends := set(stated) if len(stated) == 1 else set(stated) - befores) == 1:
            return Proof(), _Running(end := ends.pop(), stated[end])
    return max(forward, backward, key=lambda each: each[0].score)


def _in_turn(steps: list[Step], start: _Running) -> tuple[Proof, _Running]:
    proof, balance, since, lines = Proof(), start.balance, start.since, list(start.lines)
    for step in steps:
        # A line without an amount that leaves the balance as it was has an amount of zero.
        amount = _ZERO if step.amount is None and step.balance == balance else step.amount
        computed = None if balance is None or amount is None else balance + amount
        if step.is_optional and (computed is None or computed != step.balance):
            proof.leading.update([step.line] if balance is None and step.balance is not None else [])
            continue
        if step.amount is None and (balance is None or step.balance != balance):
            proof.moved.add(step.line)
        balance = computed
        lines += [step.line] if step.amount else []
        if step.balance is None:
            continue
        if computed == step.balance:
            proof.holds += bool(lines)
            proof.proven.update(lines)
        elif computed is not None:
            proof.breaks.append(Break(step.line, step.balance, computed, since))
        balance, since, lines = step.balance, step.line, []
    return proof, _Running(balance, since, tuple(lines))
