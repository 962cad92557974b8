"""From Beancount's objects to plain records."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from beancount.core import data
from beancount.core.position import CostSpec

from beanproof.ledger.compiler import Compiled, Options, parse, position
from beanproof.ledger.marks import mark_of
from beanproof.ledger.writing.layout import PostingLine
from beanproof.records import Account, Cost, Entry, Posting, Price, Root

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
        cost = _cost_of(posting.cost) if isinstance(posting.cost, CostSpec) else None
        price = _price_of(posting, lines)
        units = units_of(posting)
        for amount in [units] if units else filled.get(id(posting.meta), ()):
            postings.append(Posting(posting.account, *amount, cost, price, mark_of(posting, written.date)))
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


def _cost_of(spec: CostSpec) -> Cost:
    each, total = _number(spec.number_per), _number(spec.number_total)
    # The parser gives `{{100 USD}}` as `{0 # 100 USD}`.
    is_total = spec.number_total is not None and each == 0
    compound = spec.number_total is not None and not is_total
    currency = _currency(spec.currency)
    return Cost(
        None if is_total else each, total, currency, spec.date, spec.label, compound, bool(spec.merge)
    )


def _price_of(posting: data.Posting, lines: Sequence[str]) -> Price | None:
    if posting.price is None:
        return None
    currency, at = _currency(posting.price.currency), position(posting.meta)[1]
    line = PostingLine.split(lines[at - 1]) if 0 < at <= len(lines) else None
    before, _, total = (line.valuation if line else "").rpartition("@")
    if not before.endswith("@"):
        return Price(_number(posting.price.number), currency)
    # The parser divides a total by the units, so the total is parsed again by itself.
    stated = parse(f"2000-01-01 price X {total}\n".encode(), "").entries
    return Price(next((e.amount.number for e in stated if isinstance(e, data.Price)), None), currency, True)


def _number(parsed: object) -> Decimal | None:
    return parsed if isinstance(parsed, Decimal) else None


def _currency(parsed: object) -> str:
    return parsed if isinstance(parsed, str) else ""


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
        numbers=tuple(
            digits
            for key, value in meta.items()
            if key not in ("filename", "lineno") and isinstance(value, str | Decimal)
            for digits in re.findall(r"[0-9]{3,}", re.sub(r"(?<=[0-9])[ -](?=[0-9])", "", str(value)))
        ),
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
