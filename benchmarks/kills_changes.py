"""The changes that kills.py cuts off. Each says beforehand where it may leave the things that it touches.

A thing is an entry or a row, named by its amount, a rule, or a balance assertion.
"""

import datetime
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import kills_books as books

from beanproof import BankRow, Bookkeeper, Group, Note, Verdict

GONE, WAITING, REJECTED, DECLARED = "gone", "waiting", "rejected", "declared"
ACCOUNTS = "Expenses:Groceries", "Expenses:Fuel", "Expenses:Gifts"

_ENTRY = re.compile(r"^2026-03-\d\d [*!] .*\n(?:  .*\n)+", re.MULTILINE)
_DIRECTIVE = re.compile(r'^(\S+ balance)|"beanproof-rule" "(.*)"', re.MULTILINE)
_STRANGER = "ZORB"

Goal = dict[str, tuple[str, ...]]
Change = tuple[Goal, Callable[[], object]]


class Turn(NamedTuple):
    """What a change works with. The amounts from `number` on are unused."""

    keeper: Bookkeeper
    folder: Path
    number: int
    chance: random.Random


def places(keeper: Bookkeeper, folder: Path) -> dict[str, str]:
    """Return where each thing is: on an account, waiting, rejected or declared. None may be in two places."""
    text = "".join(file.read_text("utf-8") for file in folder.glob("*.beancount"))
    found = [(_amount(verdict), WAITING) for verdict in keeper.queue()]
    found += [(_amount(verdict), REJECTED) for verdict in _rejections(keeper)]
    found += [(name, DECLARED) for name in _directives(text)]
    for entry in _ENTRY.findall(text):
        found += [(amount, _account(entry)) for amount in books.amounts_in(entry)]
    twice = [thing for thing, count in Counter(thing for thing, _ in found).items() if count > 1]
    assert not twice, f"In two places: {[pair for pair in found if pair[0] in twice]}"
    return dict(found)


def fill_queue(turn: Turn) -> None:
    """See that the rows of two unknown payees wait."""
    for group in range(2 - len(_groups(turn.keeper))):
        name = _STRANGER + "".join(turn.chance.choices("BCDFGKLMNP", k=6))
        for at in range(3):
            amount = Decimal(books.amount(turn.number + 3 * group + at))
            row = BankRow(datetime.date(2026, 3, 1 + at), books.VISA, -amount, "USD")
            turn.keeper.defer(turn.keeper.propose(Note(name, books.TODAY, row)))


def choose(turn: Turn) -> tuple[str, Change]:
    """Draw one of the changes that can be made now."""
    while not (change := _CHANGES[name := turn.chance.choice([*_CHANGES, "undo"])](turn)):
        pass
    return name, change


def _add(turn: Turn) -> Change:
    number = turn.number + turn.chance.randrange(2)
    return _all([books.amount(number)], *ACCOUNTS, WAITING), lambda: books.add(turn.keeper, number)


def _import(turn: Turn) -> Change:
    file = books.statement(turn.folder, turn.number)
    return _all(_rows(file.name), *ACCOUNTS, WAITING), lambda: books.import_rows(turn.keeper, file)


def _approve(turn: Turn, always: bool = False) -> Change | None:
    if not (groups := _groups(turn.keeper)):
        return None
    review, account = turn.keeper.review(), turn.chance.choice(ACCOUNTS)
    group = groups[0].having(turn.keeper.rebook(review.reconsider(groups[0]).verdict, account))
    # A rule is written with one row, which leaves the others to `review --yes`.
    group, words = (group.alone(), group.rule_words) if always else (group, "")
    if words in places(turn.keeper, turn.folder):
        return None
    # A row may have a doubt of its own, and then stays.
    goal = _all(map(_amount, group.members), account, WAITING) | _all(filter(None, [words]), DECLARED)
    return goal, lambda: review.approve(group, words)


def _write_sure(turn: Turn) -> Change:
    return _all(map(_amount, turn.keeper.queue()), *ACCOUNTS, WAITING), turn.keeper.review().write_sure


def _reject(turn: Turn) -> Change | None:
    if not (groups := _groups(turn.keeper)):
        return None
    return _all(map(_amount, groups[0].members), REJECTED), lambda: turn.keeper.review().reject(groups[0])


def _undo_rejection(turn: Turn) -> Change | None:
    if not (rejected := _rejections(turn.keeper)):
        return None
    return {_amount(rejected[0]): (WAITING,)}, lambda: turn.keeper.undo(rejected[0])


def _amend(turn: Turn, removes: bool = False) -> Change | None:
    if not (found := turn.keeper.booked("2026-03-", 5)):
        return None
    booked = turn.chance.choice(found)
    if removes:
        return _all(books.amounts_in(booked.entry), GONE), lambda: turn.keeper.remove(booked)
    account = turn.chance.choice([name for name in ACCOUNTS if name != _account(booked.draft.text)])
    changed = turn.keeper.rebook(booked, account)
    return _all(books.amounts_in(booked.entry), account), lambda: turn.keeper.approve(changed)


def _reconcile(turn: Turn) -> Change | None:
    day, closing = (
        datetime.date(2026, 1, 1) + datetime.timedelta(turn.chance.randrange(70)),
        turn.keeper.closing,
    )
    found = closing.reconcile("Assets:Checking", "0.00 USD", day)
    return (
        None if found.asserted else (_all(_directives(found.assertion), DECLARED), lambda: closing.tie(found))
    )


def _undo(turn: Turn) -> Change | None:
    if not (last := turn.keeper.last_write()):
        return None
    amounts = books.amounts_in(last.entry)
    if old := last.draft.replaces:
        goal = _all(books.amounts_in(old.text), _account(old.text))
    elif last.note.text.endswith(".csv"):
        goal = _all(_rows(last.note.text), GONE)
    else:  # What came from the queue goes back there.
        queued = {
            record["key"] for record in books.records(turn.folder / "main") if record["event"] == "queued"
        }
        goal = _all(amounts, WAITING if last.key in queued or "; The review" in (last.entry or "") else GONE)
    return goal | _all(_directives(last.entry or ""), GONE), lambda: turn.keeper.undo(last)


_CHANGES: dict[str, Callable[[Turn], Change | None]] = {
    "add": _add,
    "import": _import,
    "approval": _approve,
    "rule": lambda turn: _approve(turn, always=True),
    "review --yes": _write_sure,
    "rejection": _reject,
    "undo of a rejection": _undo_rejection,
    "amend": _amend,
    "removal": lambda turn: _amend(turn, removes=True),
    "reconcile": _reconcile,
    "undo": _undo,
}


def _all(things: Iterable[str], *allowed: str) -> Goal:
    return dict.fromkeys(things, allowed)


def _amount(verdict: Verdict) -> str:
    return str(-row.amount) if (row := verdict.note.row) else verdict.note.text.split()[0]


def _account(entry: str) -> str:
    return next(name for name in ACCOUNTS if f"  {name} " in entry)


def _directives(text: str) -> list[str]:
    return ["".join(names) for names in _DIRECTIVE.findall(text)]


def _rows(statement: str) -> list[str]:
    return [books.amount(int(statement.removesuffix(".csv")) + at) for at in range(4)]


def _groups(keeper: Bookkeeper) -> list[Group]:
    groups = keeper.review().groups()
    return [group for group in groups if group.others and group.verdict.note.text.startswith(_STRANGER)]


def _rejections(keeper: Bookkeeper) -> list[Verdict]:
    return [
        one.verdict
        for one in keeper.log(None, _STRANGER)
        if (one.action, one.state) == ("rejected", "stands")
    ]
