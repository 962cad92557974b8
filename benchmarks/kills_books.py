"""A ledger in two files to put faults to, the changes made to it, and what must hold afterwards.

Every entry has an amount of its own, by which it is found in the ledger and in the journal.
"""

import datetime
import json
import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from beancount.core.data import Transaction

from beanproof import Bookkeeper, Note
from beanproof.ledger.compiler import compile_file

TODAY = datetime.date(2026, 3, 18)
VISA = "Liabilities:Visa"

_CHART = """\
option "operating_currency" "USD"
include "fuel.beancount"

2026-01-01 open Assets:Checking USD
2026-01-01 open Liabilities:Visa USD
2026-01-01 open Expenses:Groceries
2026-01-01 open Expenses:Fuel
2026-01-01 open Expenses:Gifts
"""
_MARKER = '\n2026-01-01 custom "fava-option" "insert-entry" "Expenses:Fuel"\n'
_AMOUNT = re.compile(rf"{VISA} +-([\d.]+) USD")


def make_ledger(folder: Path) -> Path:
    """Write the ledger. Groceries go to the end of the main file, and fuel above a marker in the other."""

    def history(payee: str, what: str) -> str:
        return "".join(
            f'\n2026-02-{day:02} * "{payee}" "{what}"\n  Expenses:{what}  {20 + 2 * day}.00 USD\n  {VISA}\n'
            for day in range(2, 28, 4)
        )

    (folder / "fuel.beancount").write_text(history("Shell", "Fuel") + _MARKER, "utf-8")
    (path := folder / "main.beancount").write_text(_CHART + history("Aldi", "Groceries"), "utf-8")
    return path


def amount(number: int) -> str:
    """Return an ordinary amount that no other number gives."""
    return str(Decimal(2000 + number).scaleb(-2))


def amounts_in(text: str | None) -> list[str]:
    """Return the amount of each entry in a text."""
    return _AMOUNT.findall(text or "")


def add(keeper: Bookkeeper, number: int) -> list[str]:
    """Book a note. Return the amounts that were acknowledged."""
    verdict = keeper.add(Note(f"{amount(number)} at {('Aldi', 'Shell')[number % 2]} on the Visa", TODAY))
    return amounts_in(verdict.entry) if verdict.written else []


def statement(folder: Path, number: int) -> Path:
    """Write a statement of four rows: two for the main file, one for the other, and one for the queue."""
    shops = "ALDI 71", "SHELL 5744", "ALDI 71", "QXZ 0193"
    rows = (f"2026-03-1{at},{shop},{amount(number + at)}\n" for at, shop in enumerate(shops))
    (path := folder / f"{number}.csv").write_text("Date,Text,Debit\n" + "".join(rows), "utf-8")
    return path


def import_rows(keeper: Bookkeeper, file: Path) -> list[str]:
    """Import a statement. Return the amounts that were acknowledged."""
    importer = keeper.importer
    answers = importer.commit(importer.plan(importer.read(file, VISA), TODAY)).answers
    return [one for answer in answers if answer.verdict.written for one in amounts_in(answer.verdict.entry)]


def records(path: Path) -> list[dict]:
    """Return the whole lines of a ledger's journal."""
    found, journal = [], path.parent / ".beanproof" / "journal.jsonl"
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(ValueError):
            found.append(json.loads(line))
    return found


def unsettled(path: Path) -> int:
    """Return how many intents in the journal have no outcome."""
    events = Counter(record["event"] for record in records(path))
    outcomes = "written", "not-written", "undone", "not-undone"
    return events["writing"] + events["undoing"] - sum(events[outcome] for outcome in outcomes)


def restart(path: Path) -> set[str]:
    """Start again, and return the amounts that were added. Raises unless ledger and journal are sound."""
    Bookkeeper.open(path, models=["builtin"]).queue()
    compiled = compile_file(str(path))
    assert not compiled.errors, f"The ledger does not compile: {compiled.errors[0].message}"
    entries = [entry for entry in compiled.entries if isinstance(entry, Transaction)]
    booked = Counter(str(abs(entry.postings[0].units.number)) for entry in entries if entry.date.month == 3)
    assert len(entries) - booked.total() == 14, "The history has changed."
    assert not unsettled(path), "The journal has an intent with no outcome."
    texts, journalled = {}, Counter[str]()
    for record in records(path):
        if record["event"] == "writing":
            texts[record["key"]] = record["receipt"]["text"], record["receipt"]["replaced"]
        elif record["event"] in ("written", "undone"):
            came, went = texts[record["key"]][:: 1 if record["event"] == "written" else -1]
            journalled.update(amounts_in(came))
            journalled.subtract(amounts_in(went))
    assert journalled == booked, f"Only journalled: {journalled - booked}; only booked: {booked - journalled}"
    assert set(booked.values()) <= {1}, "An entry is booked twice."
    return set(booked)
