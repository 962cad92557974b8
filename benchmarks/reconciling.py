"""Damage one entry of a tied month, and see whether `reconcile` lists the cause first.

    python benchmarks/reconciling.py [--months 10] [--trials 10] [--seed 0]

Each month starts from `init`. A third of its payments are typed before the statement is imported with the
built-in reader; the queue is approved, and the balance asserted. The names are made up. Every trial is run
again with the journal deleted, so that only the ledger's own metadata is left.
"""

import argparse
import datetime
import random
import re
import tempfile
from collections import Counter
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from beanproof import Bookkeeper, Cause, CauseKind, Entry, Reconciliation, Setup, create_ledger
from beanproof.ledger.ledger import Ledger

BANK = "Assets:Bank:Checking"
FIRST, TODAY = datetime.date(2026, 3, 1), datetime.date(2026, 4, 5)
DAMAGES = {
    "removed": CauseKind.MISSING,
    "doubled": CauseKind.DUPLICATE,
    "sign flipped": CauseKind.WRONG_SIGN,
    "digits swapped": CauseKind.SWAPPED_DIGITS,
}
# A payee, its account, the least and the most cents, and payments a month. Fixed prices make equal amounts.
PAYEES = [
    ("Hilltop Market", "Expenses:Food:Groceries", 900, 14000, 9),
    ("Kettle Coffee", "Expenses:Food:Coffee", 475, 475, 10),
    ("City Transit", "Expenses:Transport:Transit", 290, 290, 8),
    ("Saffron Restaurant", "Expenses:Food:Restaurants", 1400, 9000, 5),
    ("Northway Fuel", "Expenses:Transport:Fuel", 2500, 7000, 3),
    ("Elm Pharmacy", "Expenses:Health:Pharmacy", 400, 4000, 2),
    ("Streamly Subscription", "Expenses:Subscriptions", 1299, 1299, 1),
    ("Maple Court Rent", "Expenses:Home:Rent", 145000, 145000, 1),
    ("Fernwood Payroll", "Income:Salary", -218745, -218745, 2),
]


class Month(NamedTuple):
    """A ledger that agrees with its statement."""

    path: Path
    tied: Reconciliation
    entries: list[Entry]


def tied_month(folder: Path, chance: random.Random) -> Month:
    """Keep a month's books, from `init` to the assertion."""
    held = Decimal(chance.randrange(300_000, 900_000)).scaleb(-2)
    create_ledger(path := folder / "books.beancount", Setup(balances={BANK: held}, start=FIRST))
    rows, typed = [], ""
    for payee, account, least, most, count in PAYEES:
        for _ in range(count):
            day = FIRST + datetime.timedelta(chance.randrange(29))
            amount = Decimal(chance.randint(least, most)).scaleb(-2)
            if chance.random() < 1 / 3:
                typed += f'\n{day} * "{payee}" ""\n  {account}  {amount} USD\n  {BANK}  {-amount} USD\n'
            rows.append((day + datetime.timedelta(chance.randrange(3)), payee.upper(), -amount))
    path.write_text(path.read_text("utf-8") + typed, "utf-8")
    lines = [f"{day},{text},{amount},{(held := held + amount)}\n" for day, text, amount in sorted(rows)]
    (statement := folder / "march.csv").write_text(
        "".join(["Date,Description,Amount,Balance\n", *lines]), "utf-8"
    )
    keeper = Bookkeeper.open(path)
    keeper.closing.commit_import(keeper.importer.plan(keeper.importer.read(statement, BANK), TODAY))
    for waiting in keeper.queue():
        keeper.approve(keeper.reconsider(waiting))
    tied = keeper.closing.tie(keeper.closing.latest(BANK))
    if not tied.asserted:
        raise SystemExit(f"The month did not tie: {tied.to_json()}")
    return Month(path, tied, [entry for entry in Ledger.open(path).books.entries if entry.date >= FIRST])


def damaged(text: str, entry: Entry, damage: str, chance: random.Random) -> str | None:
    """Return the ledger's text with one entry damaged; None if its digits are all the same."""
    lines = text.splitlines(keepends=True)
    start = entry.line - 1
    end = next((at for at in range(start + 1, len(lines)) if not lines[at].startswith(" ")), len(lines))
    block, figure = "".join(lines[start:end]), f"{abs(entry.postings[0].number):f}"
    amount = re.compile(rf"(?<= )(-?){re.escape(figure)}(?= USD)")
    if damage == "digits swapped":
        places = [at for at, sign in enumerate(figure) if sign != "."]
        if not (pairs := [pair for pair in pairwise(places) if figure[pair[0]] != figure[pair[1]]]):
            return None
        (one, other), digits = chance.choice(pairs), list(figure)
        digits[one], digits[other] = digits[other], digits[one]
        block = amount.sub(lambda found: f"{found[1]}{Decimal(''.join(digits))}", block)
    elif damage == "sign flipped":
        block = amount.sub(lambda found: figure if found[1] else f"-{figure}", block)
    else:
        block = f"{block}\n{block}" if damage == "doubled" else ""
    return "".join([*lines[:start], block, *lines[end:]])


def names(cause: Cause, entry: Entry, damage: str) -> bool:
    """Whether a cause is of the damage's kind, and is about the damaged entry or one just like it."""
    if cause.kind is not DAMAGES[damage]:
        return False
    if cause.entry:
        return (cause.entry.date, cause.entry.words) == (entry.date, entry.words)
    own = next(posting for posting in entry.postings if posting.account == BANK)
    return (
        cause.amount == own.number
        and own.mark is not None
        and f'"{own.mark.text}" on {own.mark.date}' in cause.message
    )


def run(months: int, trials: int, seed: int) -> Counter[tuple[str, str]]:
    """Count the trials of each damage, and those with the cause first."""
    chance, tally = random.Random(seed), Counter[tuple[str, str]]()
    for _ in range(months):
        with tempfile.TemporaryDirectory() as folder:
            month = tied_month(Path(folder), chance)
            whole, tied = month.path.read_text("utf-8"), month.tied
            (alone := Path(folder, "alone")).mkdir()
            for damage in DAMAGES:
                for entry in chance.sample(month.entries, trials):
                    if (text := damaged(whole, entry, damage, chance)) is None:
                        continue
                    tally[damage, "trials"] += 1
                    for column, path in ("first", month.path), ("no journal", alone / month.path.name):
                        path.write_text(text, "utf-8")
                        found = Bookkeeper.open(path).closing.reconcile(BANK, tied.statement, tied.date)
                        tally[damage, column] += any(
                            names(cause, entry, damage) for cause in found.causes[:1]
                        )
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in ("months", 10), ("trials", 10), ("seed", 0):
        parser.add_argument(f"--{name}", type=int, default=default)
    counted = run(**vars(parser.parse_args()))
    print("| Damage | Trials | Cause first | With the journal deleted |\n|---|--:|--:|--:|")
    for damage in DAMAGES:
        print(
            "|",
            damage,
            *(f"| {counted[damage, column]}" for column in ("trials", "first", "no journal")),
            "|",
        )
