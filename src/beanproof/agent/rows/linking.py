"""Drafts that change a booked entry to fit its bank row: they add the mark, and may correct the amount."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import PERSON, Draft, Verdict
from beanproof.findings import Code, Finding, Severity
from beanproof.guard.duplicates import about_match
from beanproof.history.matching import Fit, Match, match_row
from beanproof.history.movements import Movement, is_transfer, others_of
from beanproof.history.payees import Party
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.marks import mark_for, marked, posting_lines, resized
from beanproof.ledger.render import render
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.notes import BankRow, Note
from beanproof.reading.proposals import SURE
from beanproof.records import Entry, Excerpt, Mark

MATCHER = "matcher"
"""The author of a draft that marks or corrects a booked entry."""
ABOUT_MATCHES = {Code.DUPLICATE, Code.MAYBE_BOOKED}


def stamped(excerpt: Excerpt, entry: Entry, marks: dict[int, Mark | None]) -> Draft | None:
    """Return a booked entry with marks on some postings, unless its text is of a kind that we can't edit."""
    if not _is_editable(excerpt, entry):
        return None
    return Draft(marked(excerpt.text, marks), 1.0, MATCHER, replaces=excerpt)


def settle(verdict: Verdict, found: Match | None, ledger: Ledger) -> Verdict:
    """Apply the match that was found over the whole statement, in place of the guard's for the row alone.

    The likelier of a change to the entry and a new entry becomes the draft, and the other an alternative.
    """
    findings = tuple(finding for finding in verdict.findings if finding.code not in ABOUT_MATCHES)
    if found is None:
        return replace(verdict, findings=findings)
    doubt = about_match(found, verdict.transactions)
    link = _link(verdict.note, found, doubt, ledger)
    if link and _is_likelier(found, verdict, ledger):
        own = [] if found.fit is Fit.CORRECTED else [verdict.draft, *verdict.alternatives]
        others = tuple(draft for draft in own if draft.text)
        entries = spelled_entries(link.text)
        return Verdict(verdict.note, link, link.text, link.doubts, (), entries, (), others, verdict.key)
    offers = [link] if link and doubt.severity is Severity.REVIEW else []
    return replace(verdict, findings=(doubt, *findings), alternatives=(*offers, *verdict.alternatives))


def rematch(verdict: Verdict, pipeline: Pipeline) -> Verdict:
    """Match a judged row again, since the entry that it matches may be new or have changed."""
    note, draft, codes = verdict.note, verdict.draft, {finding.code for finding in verdict.findings}
    is_stale = draft.author == MATCHER and Code.EDITED_SINCE in codes
    if not (note.row and (is_stale or (codes & ABOUT_MATCHES and draft.author not in {MATCHER, PERSON}))):
        return verdict
    ledger = pipeline.ledger
    found = match_row(note.row, note.text, ledger.books, pipeline.reader.history)
    own = replace(pipeline.propose(note), key=verdict.key) if is_stale else verdict
    own = replace(own, alternatives=tuple(other for other in own.alternatives if other.author != MATCHER))
    fresh = settle(own, found, ledger)
    if fresh.draft.author != MATCHER:
        return fresh
    # A row that came by itself was meant as a new entry, so the change is only offered.
    return (
        pipeline.judge(fresh)
        if note.row.copies
        else replace(own, alternatives=(fresh.draft, *own.alternatives))
    )


def _is_likelier(found: Match, own: Verdict, ledger: Ledger) -> bool:
    """Whether the row is more likely the entry than a payment of its own."""
    entry, account = found.movement.entry, found.movement.account
    if found.fit is not Fit.LIKELY:
        return found.fit is not Fit.POSSIBLE
    # The entry's amount sways the reader, so its agreement counts only where it is sure.
    agrees = any(others_of(proposed, account) == others_of(entry, account) for proposed in own.transactions)
    return (
        found.party > Party.UNKNOWN or (agrees and own.confidence >= SURE) or is_transfer(entry, ledger.books)
    )


def _link(note: Note, found: Match, doubt: Finding, ledger: Ledger) -> Draft | None:
    """Return the draft by which a row is the entry that it has matched, if the entry can be made to fit."""
    assert note.row
    row, movement, mark = note.row, found.movement, mark_for(note.row, note.text)
    if row.deletes:
        return Draft(_reversal(movement, row, mark), 0.5, MATCHER, (doubt,))
    (excerpt,), first = ledger.excerpts([movement.entry]), movement.postings[0]
    if movement.mark == mark and movement.amount == row.amount:
        return None
    if row.amount == movement.amount:
        draft = stamped(excerpt, movement.entry, dict.fromkeys(movement.postings, mark))
    elif _is_editable(excerpt, movement.entry) and (amounts := _amounts(movement, row, found.rest, excerpt)):
        first += sum(len(numbers) - 1 for at, numbers in amounts.items() if at < first)
        text = marked(resized(excerpt.text, amounts, row.currency), {first: mark})
        draft = Draft(text, 1.0, MATCHER, replaces=excerpt)
    else:
        return None
    return draft if found.fit is Fit.SAME or not draft else replace(draft, confidence=0.5, doubts=(doubt,))


def _amounts(
    movement: Movement, row: BankRow, rest: Sequence[Decimal], excerpt: Excerpt
) -> dict[int, list[Decimal]]:
    """Return new amounts by posting: the bank's is split among rows, or changed along with its opposite."""
    postings, own = movement.entry.postings, movement.postings[0]
    if len(movement.postings) > 1 or not postings[own].is_plain:
        return {}
    if rest:
        return {own: [row.amount, *rest]}
    facing = [at for at, leg in enumerate(postings) if leg.account != row.account and leg.mark is None]
    facing = [at for at in facing if postings[at].is_plain and postings[at].currency == row.currency]
    if not facing:
        return {}
    largest = max(facing, key=lambda at: abs(postings[at].number))
    amounts = {own: [row.amount], largest: [postings[largest].number + movement.amount - row.amount]}
    lines = posting_lines(excerpt.text)
    # An amount that its owner left for Beancount to work out stays left out, if it follows by itself.
    return {at: numbers for at, numbers in amounts.items() if lines[at].units or len(postings) > 2}


def _reversal(movement: Movement, row: BankRow, mark: Mark) -> str:
    """Return the entry that reverses a withdrawn row. Erased, it would return with an older statement."""
    entry = movement.entry
    legs = tuple(replace(leg, number=-leg.number) for leg in entry.postings)
    reversal = Entry(row.date, entry.payee, f"Withdrawn by the bank: {entry.narration}".strip(": "), legs)
    return marked(render(reversal), dict.fromkeys(movement.postings, mark))


def _is_editable(excerpt: Excerpt, entry: Entry) -> bool:
    """Whether each posting has a line of its own. A blank one may stand for several currencies."""
    return len(posting_lines(excerpt.text)) == len(entry.postings) and bool(spelled_entries(excerpt.text))
