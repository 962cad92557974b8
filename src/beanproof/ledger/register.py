"""What each account holds on any day, found without adding up its history."""

import datetime
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import MAX_PREC, Context, Decimal
from itertools import accumulate
from typing import NamedTuple

from beancount.core.position import Cost

from beanproof.ledger.compiler import Compiled
from beanproof.ledger.convert import transactions, units_of
from beanproof.records import Entry, Lot

_add = Context(prec=MAX_PREC).add
"""Never rounds, so a total does not depend on the order in which its postings came."""


class Running(NamedTuple):
    """The total in one currency after each day on which it moved, as text, which is quick to store."""

    days: list[int]
    totals: list[str]

    def on(self, day: datetime.date) -> Decimal:
        """The total at the end of `day`."""
        at = bisect_right(self.days, day.toordinal())
        return Decimal(self.totals[at - 1] if at else 0)

    def moves_on(self, day: datetime.date) -> bool:
        """Whether any posting is dated `day`."""
        at = bisect_right(self.days, day.toordinal())
        return self.days[at - 1 : at] == [day.toordinal()]

    def plus(self, day: datetime.date, number: Decimal) -> "Running":
        """The totals with one more posting."""
        start, end = (bisect_right(self.days, day.toordinal() - back) for back in (1, 0))
        totals = [str(_add(total, number)) for total in (self.on(day), *map(Decimal, self.totals[end:]))]
        return Running([*self.days[:start], day.toordinal(), *self.days[end:]], self.totals[:start] + totals)


@dataclass(frozen=True)
class Register:
    """One account's booked postings, whether a person, a pad or a plugin made them."""

    plain: Mapping[str, Running] = field(default_factory=dict)
    """Those without a cost, by currency."""
    trades: Sequence[tuple[datetime.date, Lot]] = ()
    """Those with one, in booking order."""

    def positions(self, day: datetime.date) -> Iterator[tuple[Decimal, str, Lot | None]]:
        """Units, with their currency and lot, that add up to what is held at the end of `day`."""
        yield from ((running.on(day), currency, None) for currency, running in sorted(self.plain.items()))
        yield from ((lot.units, lot.commodity, lot) for date, lot in self.trades if date <= day)

    def rests_from(self, day: datetime.date) -> bool:
        """Whether nothing moves on `day` or after it."""
        plain_rests = all(running.days[-1] < day.toordinal() for running in self.plain.values())
        return plain_rests and all(date < day for date, _ in self.trades)

    def lots(self, day: datetime.date) -> tuple[Lot, ...]:
        """The lots that are left at the end of `day`, in the order in which they came."""
        held: dict[Lot, Decimal] = defaultdict(Decimal)
        for date, lot in self.trades:
            if date <= day:
                kind = replace(lot, units=Decimal())
                held[kind] += lot.units
                if not held[kind]:
                    del held[kind]
        return tuple(replace(kind, units=units) for kind, units in held.items())


UNUSED = Register()


def registers_of(compiled: Compiled) -> dict[str, Register]:
    """The register of each account that has a posting."""
    daily: dict[tuple[str, str], dict[int, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    trades = defaultdict(list)
    for transaction in transactions(compiled.entries):
        day = transaction.date.toordinal()
        for posting in transaction.postings:
            if not (units := units_of(posting)):
                continue
            if isinstance(cost := posting.cost, Cost):
                lot = Lot(*units, cost.number, cost.currency, cost.date, cost.label)
                trades[posting.account].append((transaction.date, lot))
            else:
                moved = daily[posting.account, units[1]]
                moved[day] = _add(moved[day], units[0])
    plain: dict[str, dict[str, Running]] = defaultdict(dict)
    for (account, currency), moved in daily.items():
        days = sorted(moved)
        totals = accumulate(map(moved.__getitem__, days), _add)
        plain[account][currency] = Running(days, list(map(str, totals)))
    return {account: Register(plain[account], trades[account]) for account in sorted({*plain, *trades})}


def registers_after(registers: Mapping[str, Register], entries: Iterable[Entry]) -> dict[str, Register]:
    """The registers once some entries without lots are booked too."""
    after = dict(registers)
    for entry in entries:
        for posting in entry.postings:
            old = after.get(posting.account, UNUSED)
            running = old.plain.get(posting.currency, Running([], [])).plus(entry.date, posting.number)
            after[posting.account] = Register({**old.plain, posting.currency: running}, list(old.trades))
    return after


def balance(registers: Mapping[str, Register], account: str, day: datetime.date) -> dict[str, Decimal]:
    """The units in an account and those below it at the end of `day`."""
    held: dict[str, Decimal] = defaultdict(Decimal)
    for name in sorted(name for name in registers if name == account or name.startswith(f"{account}:")):
        for number, currency, _ in registers[name].positions(day):
            held[currency] += number
    return {currency: number for currency, number in held.items() if number}
