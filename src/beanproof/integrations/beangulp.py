"""A beangulp hook that completes imported transactions, and flags those that it is not sure of."""

import datetime
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from beancount.core import data, flags
from beancount.core.amount import Amount
from beancount.parser import printer

from beanproof.agent.bookkeeper import Bookkeeper
from beanproof.agent.verdict import Decision, Verdict
from beanproof.errors import BeanproofError
from beanproof.extras import require
from beanproof.findings import Severity
from beanproof.ledger.convert import transactions, units_of
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import printable
from beanproof.notes import BankRow, Note
from beanproof.records import Posting

Extract = tuple[Any, ...]
"""A file's name and entries. Since beangulp 0.2, its account and importer follow."""

REASON = "beanproof"
"""The metadata that says why a transaction is flagged."""

_HINTS = ("aliases", "default", "liquidity")
_NOT_A_ROW = "Only a posting with a plain amount can be completed."


class CompletePostings:
    """Adds the other side to each imported transaction that has one posting. Nothing is written.

        Ingest(importers, hooks=[CompletePostings()])()

    The history is beangulp's existing entries. A `ledger` takes their place, and brings its options,
    plugins, calibration and your corrections.
    """

    def __init__(
        self, ledger: str | os.PathLike[str] | None = None, today: datetime.date | None = None
    ) -> None:
        require("beangulp", "beangulp")
        self._path, self._today = ledger, today

    def __call__(
        self, extracted: Sequence[Extract], existing: Iterable[data.Directive] | None
    ) -> list[Extract]:
        """Return the extracts in the shape in which they came."""
        if not any(_is_incomplete(entry) for _, entries, *_ in extracted for entry in entries):
            return list(extracted)
        if self._path is None:
            ledger = _ledger_of(_booked(existing or (), extracted))
        else:
            ledger = Ledger.open(Path(self._path).expanduser())
        keeper = Bookkeeper(ledger)
        return [
            (name, [self._complete(entry, keeper) for entry in entries], *rest)
            for name, entries, *rest in extracted
        ]

    def _complete(self, entry: data.Directive, keeper: Bookkeeper) -> data.Directive:
        if not isinstance(entry, data.Transaction) or not _is_incomplete(entry):
            return entry
        (own,) = entry.postings
        if not (units := units_of(own)) or own.cost or own.price:
            return _flagged(entry, _NOT_A_ROW)
        words = f"{entry.payee or ''} {entry.narration or ''}".strip()
        row = BankRow(entry.date, own.account, *units)
        verdict = keeper.propose(Note(words, self._today or datetime.date.today(), row))
        others = _other_side(verdict, Posting(own.account, *units))
        completed = entry._replace(postings=[own, *others])
        if others and verdict.decision is Decision.ACCEPT:
            return completed
        doubts = (found.message for found in verdict.findings if found.severity is not Severity.NOTICE)
        return _flagged(completed, " ".join(doubts) or _NOT_A_ROW)


def _is_incomplete(entry: data.Directive) -> bool:
    from beangulp.extract import DUPLICATE

    return isinstance(entry, data.Transaction) and len(entry.postings) == 1 and not entry.meta.get(DUPLICATE)


def _other_side(verdict: Verdict, own: Posting) -> list[data.Posting]:
    """The proposed postings that balance the importer's own, which stays as it is."""
    if verdict.decision is Decision.REJECT or len(verdict.transactions) != 1:
        return []
    legs = list(verdict.transactions[0].postings)
    if own not in legs or not all(leg.is_plain for leg in legs):
        return []
    legs.remove(own)
    return [
        data.Posting(leg.account, Amount(leg.number, leg.currency), None, None, None, None) for leg in legs
    ]


def _flagged(entry: data.Transaction, reason: str) -> data.Transaction:
    return entry._replace(flag=flags.FLAG_WARNING, meta={**entry.meta, REASON: printable(reason)})


def _booked(existing: Iterable[data.Directive], extracted: Sequence[Extract]) -> list[data.Directive]:
    """beangulp adds what it has just extracted to the existing entries, and that is no history yet.

    An earlier hook may have swapped the extracted entries for copies, so their file tells too.
    """
    new = {id(entry) for _, entries, *_ in extracted for entry in entries}
    files = {str(name) for name, *_ in extracted}
    return [entry for entry in existing if id(entry) not in new and entry.meta.get("filename") not in files]


def _ledger_of(booked: Sequence[data.Directive]) -> Ledger:
    """A ledger in memory. Metadata is left out, hints aside, as plugins put unprintable objects there."""
    chart = [
        entry._replace(meta={key: entry.meta[key] for key in _HINTS if key in entry.meta})
        for entry in booked
        if isinstance(entry, data.Open | data.Close)
    ]
    history = [
        entry._replace(meta={}, postings=[leg._replace(meta=None) for leg in entry.postings])
        for entry in transactions(booked)
        if len(entry.postings) > 1
    ]
    ledger = Ledger.from_text("\n".join(map(printer.format_entry, [*chart, *history])))
    if not chart:
        raise BeanproofError("beanproof has no accounts to choose from. Give beangulp the ledger: -e LEDGER.")
    if unknown := [entry.account for entry in chart if entry.account not in ledger.books.accounts]:
        raise BeanproofError(f'{unknown[0]} needs the options of its ledger: CompletePostings("LEDGER").')
    return ledger
