"""What a change does to the rest of a ledger, told from a load before it and a load after it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from beancount.core import data
from beancount.core.position import Cost
from beancount.ops.documents import DocumentError
from beancount.parser.booking_full import ReductionError
from beancount.parser.booking_method import AmbiguousMatchError

from beanproof.findings import Code, Finding
from beanproof.ledger.balances import assertions_of, is_failed_assertion, lineage
from beanproof.ledger.compiler import Compiled, position
from beanproof.ledger.convert import transactions
from beanproof.ledger.marks import mark_of
from beanproof.ledger.trial.candidate import Trial
from beanproof.ledger.trial.objections import broken_assertions, own_findings, reason
from beanproof.ledger.writing.placement import Insertion
from beanproof.records import Account

Place = tuple[str, int]
Renumbering = Callable[[str, int], int]

_MAX_NAMED = 3


def new_errors(before: Compiled, after: Compiled, old_line: Renumbering) -> list[data.BeancountError]:
    """The errors that a change adds. An old one is still the same when it moves or its figures change."""

    def identity(error: data.BeancountError, renumber: Renumbering) -> tuple[Place, str, str]:
        gist = " ".join(re.sub(r"[-\d.]+", "", str(error.message)).split()[:4])
        return _place(error.source, before, renumber), type(error).__name__, gist

    old = Counter(identity(error, _same_line) for error in before.errors)
    added = []
    for error in after.errors:
        key = identity(error, old_line)
        old[key] -= 1
        # A document can vanish between two loads, and no entry is to blame for that.
        if old[key] < 0 and not isinstance(error, DocumentError):
            added.append(error)
    return added


def is_undisturbed(before: Compiled, after: Compiled, old_line: Renumbering) -> bool:
    """Whether a change adds no error, and leaves every other entry as it was."""
    return not new_errors(before, after, old_line) and not any(_changed_entries(before, after, old_line))


def judge_in_place(
    trial: Trial, insertion: Insertion, before: Compiled, after: Compiled, chart: Mapping[str, Account]
) -> list[Finding]:
    """Everything that is wrong with a candidate, given the ledger without it and with it."""

    def old_line(file: str, line: int) -> int:
        return -1 if insertion.covers(file, line) else insertion.unmoved(file, line)

    own = []
    others: dict[Place, data.BeancountError] = {}
    for error in new_errors(before, after, old_line):
        place = _place(error.source, before, old_line)
        if place[1] < 0:
            own.append(error)
        else:
            others.setdefault(place, error)
    findings = own_findings(trial, own, chart)
    arrived = transactions(after.parsed[insertion.file].entries)
    if sum(insertion.covers(*position(entry.meta)) for entry in arrived) != len(trial.entries):
        where = before.sources.label(insertion.file, insertion.line)
        message = f"Beancount would not read the entry at {where}, because of an error above it."
        findings.append(Code.LEDGER_ERROR.finding(message, "Run bean-check, and look for an open quotation."))
    failed = {place for place, error in others.items() if is_failed_assertion(error)}
    found = assertions_of(after) if failed else []
    moved = [replace(assertion, line=old_line(assertion.file, assertion.line)) for assertion in found]
    broken = [
        assertion for assertion in moved if assertion.fails and (assertion.file, assertion.line) in failed
    ]
    findings += broken_assertions(broken, before.sources)
    explained = {(assertion.file, assertion.line) for assertion in broken}
    rest = [(place, error) for place, error in others.items() if place not in explained]
    findings += [_broken_entry(before.sources.label(*place), error) for place, error in rest[:_MAX_NAMED]]
    known = {*others, (insertion.file, insertion.line)} if insertion.cut else set(others)
    changed = [finding for place, finding in _changed_entries(before, after, old_line) if place not in known]
    return findings + changed[:_MAX_NAMED]


def _same_line(_file: str, line: int) -> int:
    return line


def _place(meta: data.Meta | None, ledger: Compiled, renumber: Renumbering) -> Place:
    file, line = position(meta)
    # What a plugin makes up is numbered as the plugin pleases.
    return file, renumber(file, line) if file in ledger.sources.files else 0


def _broken_entry(where: str, error: data.BeancountError) -> Finding:
    if isinstance(error, ReductionError | AmbiguousMatchError):
        message = f"{where}: this sale would no longer find its lots. {reason(error)}"
        return Code.BREAKS_SALE.finding(message, "Check the date, the number of units and the lot.")
    return Code.LEDGER_ERROR.finding(f"{where} would get a new error: {reason(error)}")


def _changed_entries(
    before: Compiled, after: Compiled, old_line: Renumbering
) -> Iterator[tuple[Place, Finding]]:
    old, new = _bookings(before, _same_line), _bookings(after, old_line)
    places = {place for place in old.keys() | new.keys() if place[1] >= 0 and old[place] != new[place]}
    for place in sorted(places - _pads_of_rows(after, old_line) if places else ()):
        was, now = Counter(old[place]), Counter(new[place])
        if was != now:
            message = (
                f"This silently changes the entry at {before.sources.label(*place)}: "
                f"{_listed(list(was - now))} becomes {_listed(list(now - was))}."
            )
            hint = (
                "A pad, a lot or a plugin links the two. Check the date, and that it is not booked already."
            )
            yield place, Code.CHANGES_OTHER_ENTRY.finding(message, hint)


def _pads_of_rows(after: Compiled, old_line: Renumbering) -> set[Place]:
    """A pad stands in for rows that the books lack, so it is right that a bank's row changes it."""
    accounts = {
        name
        for entry in transactions(after.booked)
        if _place(entry.meta, after, old_line)[1] < 0
        for posting in entry.postings
        if mark_of(posting, entry.date)
        for name in lineage(posting.account)
    }
    pads = (entry for entry in after.booked if isinstance(entry, data.Pad) and entry.account in accounts)
    return {_place(pad.meta, after, old_line) for pad in pads}


def _bookings(compiled: Compiled, renumber: Renumbering) -> dict[Place, list[tuple[object, ...]]]:
    bookings: dict[Place, list[tuple[object, ...]]] = defaultdict(list)
    for entry in transactions(compiled.entries):
        bookings[_place(entry.meta, compiled, renumber)] += [
            (posting.account, posting.units, posting.cost, posting.price, entry.date)
            for posting in entry.postings
        ]
    return bookings


def _listed(bookings: Sequence[tuple[object, ...]]) -> str:
    def shown(cost: object) -> str:
        return f" {{{cost.number} {cost.currency}, {cost.date}}}" if isinstance(cost, Cost) else ""

    parts = [f"{account} {units}{shown(cost)}" for account, units, cost, *_ in bookings[:_MAX_NAMED]]
    return ", ".join(parts) or "nothing"
