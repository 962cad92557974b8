"""From Beancount's objects to plain records."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from beancount.core import data

from beanproof.ledger.compiler import Compiled, Options, position
from beanproof.ledger.writing.layout import PostingLine
from beanproof.records import Account, Entry, Posting, Root

Filled = Mapping[int, Sequence[tuple[Decimal, str]]]


def units_of(posting: data.Posting) -> tuple[Decimal, str] | None:
    """A posting's number and currency, if it has both."""
    number, currency = getattr(posting.units, "number", None), getattr(posting.units, "currency", None)
    return (number, currency) if isinstance(number, Decimal) and isinstance(currency, str) else None


def transactions(entries: Iterable[data.Directive]) -> Iterator[data.Transaction]:
    """The transactions among some directives."""
    return (entry for entry in entries if isinstance(entry, data.Transaction))


def filled_amounts(booked: Iterable[data.Directive]) -> Filled:
    """The booked amounts of each written posting, under the `id` of the metadata that they share with it."""
    filled = defaultdict(list)
    for transaction in transactions(booked):
        for posting in transaction.postings:
            if units := units_of(posting):
                filled[id(posting.meta)].append(units)
    return filled


def entry_of(written: data.Transaction, filled: Filled, lines: Sequence[str]) -> Entry:
    """A transaction in the order, and with the costs and prices, in which it was written."""
    postings = []
    for posting in written.postings:
        valuation = ""
        if posting.cost is not None or posting.price is not None:
            number = position(posting.meta)[1]
            line = PostingLine.split(lines[number - 1]) if 0 < number <= len(lines) else None
            valuation = line.valuation if line else ""
        units = units_of(posting)
        for amount in [units] if units else filled.get(id(posting.meta), ()):
            postings.append(Posting(posting.account, *amount, valuation))
    return Entry(
        written.date,
        written.payee or "",
        written.narration or "",
        tuple(postings),
        written.flag or "*",
        tuple(sorted(written.tags)),
        tuple(sorted(written.links)),
        *position(written.meta),
    )


def history_of(compiled: Compiled) -> Iterator[Entry]:
    """The transactions that people wrote."""
    filled = filled_amounts(compiled.booked)
    for file, parsed in compiled.parsed.items():
        lines = compiled.sources.files[file].content.decode().split("\n")
        yield from (entry_of(written, filled, lines) for written in transactions(parsed.entries))


def roots_of(options: Options) -> dict[str, Root]:
    """What a ledger calls the five kinds of account."""
    return {options[f"name_{root}"]: root for root in Root}


def account_of(opening: data.Open, roots: Mapping[str, Root]) -> Account | None:
    """An account with its hints; nothing if its name is under none of the roots."""
    if (root := roots.get(opening.account.partition(":")[0])) is None:
        return None
    meta: Mapping[str, Any] = opening.meta or {}
    aliases = (alias.strip() for alias in str(meta.get("aliases") or "").split(","))
    automatic = position(meta)[0] == "<auto_accounts>"
    return Account(
        opening.account,
        root,
        # The plugin opens an account on its first use, however early that is.
        opened=datetime.date.min if automatic else opening.date,
        currencies=tuple(opening.currencies or ()),
        aliases=tuple(alias for alias in aliases if alias),
        default=str(meta.get("default")).lower() == "true",
        liquidity=str(meta.get("liquidity") or ""),
    )


def chart_of(compiled: Compiled) -> dict[str, Account]:
    """Every account that the user or a plugin opens."""
    roots = roots_of(compiled.options)
    chart: dict[str, Account] = {}
    for entry in (*compiled.booked, *compiled.entries):
        if isinstance(entry, data.Open) and (account := account_of(entry, roots)):
            chart.setdefault(entry.account, account)
        elif isinstance(entry, data.Close) and entry.account in chart and not chart[entry.account].closed:
            chart[entry.account] = replace(chart[entry.account], closed=entry.date)
    # The plugin's come in the order of their first use, which a back-dated entry would change.
    automatic = sorted(name for name, account in chart.items() if account.opened == datetime.date.min)
    for name in automatic:
        chart[name] = chart.pop(name)
    return chart
