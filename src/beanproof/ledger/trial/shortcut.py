"""Judging a candidate without a reload, where a reload could say nothing else.

Plugins aside, one transaction reaches another only through a pad, a lot, a currency
that is inferred from holdings, or an assertion. The first three rule the shortcut out, unless
nothing comes after the candidate that they could reach; an assertion is a plain sum. What is
left is local, so Beancount checks the candidate beside the `open` and `close` lines of its accounts.
"""

import datetime
from collections.abc import Container, Sequence
from decimal import Decimal
from functools import lru_cache

from beancount.core import data

from beanproof.findings import Finding
from beanproof.ledger.balances import assertions_after, first_reached, lineage
from beanproof.ledger.compiler import book, parse, position, validate
from beanproof.ledger.convert import transactions, units_of
from beanproof.ledger.outline import Outline
from beanproof.ledger.register import UNUSED
from beanproof.ledger.sources import Source, Sources
from beanproof.ledger.trial.candidate import CANDIDATE_FILE, Trial, holdings
from beanproof.ledger.trial.objections import broken_assertions, own_findings
from beanproof.ledger.trial.plugins import Plugins
from beanproof.ledger.writing.placement import Insertion
from beanproof.records import Entry, Posting

Errors = Sequence[data.BeancountError]


def escapes_plugins(entries: Sequence[Entry], outline: Outline) -> bool:
    """Whether it is certain that no plugin changes or refuses anything because of these entries."""
    if outline.plugins is Plugins.HARMLESS:
        return True
    postings = [posting for entry in entries for posting in entry.postings]
    is_routine = all(
        (posting.account, posting.currency) in outline.routine
        and posting.is_plain
        and not outline.accounts[posting.account].closed
        for posting in postings
    )
    if not is_routine or outline.plugins is not Plugins.COMPARING:
        return is_routine and outline.plugins is Plugins.CHECKING
    # A duplicate would have moved every one of the accounts on that day.
    totals = (outline.registers[posting.account].plain[posting.currency] for posting in postings)
    return len(entries) == 1 and not all(running.moves_on(entries[0].date) for running in totals)


def pads_of_rows(entries: Sequence[Entry], outline: Outline) -> frozenset[str]:
    """The accounts on which a pad would absorb the bank rows that some entries book."""
    return frozenset(
        name
        for entry in (entries if outline.padded_until else ())
        for posting in entry.postings
        if posting.mark
        for name in lineage(posting.account)
        if entry.date < outline.padded_until.get(name, entry.date)
    )


def judge_alone(
    trial: Trial, insertion: Insertion, outline: Outline, sources: Sources, absorbing: Container[str] = ()
) -> list[Finding] | None:
    """The findings that a reload would give if it `escapes_plugins`, or None if only a reload can tell.

    The pads on `absorbing` accounts are presumed to keep those accounts' assertions true.
    """
    if not (
        not trial.opens
        and insertion.file in outline.clean_files
        and _reads_as_written(sources.files[insertion.file], insertion.offset)
        and (len(trial.entries) == 1 or not any(trades(entry, outline) for entry in trial.entries))
        and all(_stands_alone(entry, outline, absorbing) for entry in trial.entries)
    ):
        return None
    names = {posting.account for entry in trial.entries for posting in entry.postings}
    head = outline.preamble + outline.directives(names)
    if trades(trial.entries[0], outline):
        errors = _own_errors(head, insertion.body, len(trial.entries), outline)
    else:
        errors = _own_errors_without_lots(head, insertion.body, len(trial.entries))
    if errors is None:
        return None
    later = outline.assertions[first_reached(outline.assertions, trial.entries) :]
    after = assertions_after(later, trial.entries)
    moved = [(old, new) for old, new in zip(later, after, strict=True) if new is not old]
    if any(new.may_be_rounded for _, new in moved):
        return None
    broken = [new for old, new in moved if new.fails and not old.fails and new.account not in absorbing]
    return [*own_findings(trial, errors, outline.accounts), *broken_assertions(broken, sources)]


def _own_errors(head: str, body: str, count: int, lots: Outline | None = None) -> Errors | None:
    """What Beancount finds wrong with `count` transactions below their accounts' lines, if it can tell."""
    parsed = parse((head + body).encode(), CANDIDATE_FILE)
    own = [entry for entry in parsed.entries if position(entry.meta)[1] > head.count("\n")]
    postings = [posting for entry in transactions(own) for posting in entry.postings]
    if len(own) != count or not all(map(_is_complete, postings)):
        return None
    held = holdings(parsed, lots) if lots else None
    try:
        booked, booking_errors = book(parsed.entries, parsed.options, held)
    except Exception:  # Beancount raises on some costs, and the reload reports that.
        return None
    if booking_errors:
        return None
    errors = parsed.errors + validate(booked, parsed.options)
    return None if any(position(error.source)[1] <= head.count("\n") for error in errors) else errors


# Without lots the answer depends on the text alone, and each text is tried again when it is written.
_own_errors_without_lots = lru_cache(maxsize=4096)(_own_errors)


def trades(entry: Entry, outline: Outline) -> bool:
    """Whether an entry has to do with lots."""
    return any(_touches_lots(posting, outline) for posting in entry.postings)


def _touches_lots(posting: Posting, outline: Outline) -> bool:
    return posting.cost is not None or (posting.account, posting.currency) in outline.at_cost


def _is_complete(posting: data.Posting) -> bool:
    price = posting.price
    priced = price is None or (isinstance(price.number, Decimal) and isinstance(price.currency, str))
    return priced and units_of(posting) is not None


def _stands_alone(entry: Entry, outline: Outline, absorbing: Container[str]) -> bool:
    return not any(
        (_touches_lots(posting, outline) and not _comes_last(entry.date, posting.account, outline))
        or posting.account in outline.irregular
        or (outline.scans_documents and posting.account not in outline.accounts)
        or any(
            entry.date < outline.padded_until.get(name, entry.date) and name not in absorbing
            for name in lineage(posting.account)
        )
        for posting in entry.postings
    )


def _comes_last(day: datetime.date, account: str, outline: Outline) -> bool:
    """Whether the account's register adds up to the lots that booking would see, and no sale follows."""
    return (
        account not in outline.inexact
        and outline.traded_until.get(account, datetime.date.min) < day
        and outline.registers.get(account, UNUSED).rests_from(day)
    )


def _reads_as_written(source: Source, offset: int) -> bool:
    """Whether the roots have their final names at `offset`, and no pushed tag or metadata applies there."""
    if source.count(b'"name_', offset):
        return False
    return not source.count(b"push") or all(
        _lines_above(source, offset, b"push" + what) == _lines_above(source, offset, b"pop" + what)
        for what in (b"tag", b"meta")
    )


def _lines_above(source: Source, offset: int, word: bytes) -> int:
    """How many lines above the one at `offset` begin with a word."""
    below = source.count(b"\n" + word, max(0, offset - 1))
    return source.content.startswith(word, 0, offset) + source.count(b"\n" + word) - below
