"""Is the entry in the books already?"""

from collections.abc import Iterator, Sequence

from beanproof.display import cite, cite_with_place, place
from beanproof.findings import Code, Finding, Severity
from beanproof.guard.case import Case
from beanproof.history.duplicates import twins
from beanproof.history.matching import Fit, Match, match_entry, match_row
from beanproof.history.movements import around, others_of
from beanproof.records import Books, Entry

_HINT = "Book it only if it really happened twice."


def duplicate(case: Case) -> Iterator[Finding]:
    """Doubt an entry that moves the same money as one a few days from it, unless that is a habit."""
    books, history = case.ledger.books, case.reader.history
    if case.note and case.note.row:
        if not case.replaced and (found := match_row(case.note.row, case.note.text, books, history)):
            yield about_match(found, (case.entry, *case.others))
    elif finding := _twin(case):
        yield finding
    elif not case.replaced and (imported := match_entry(case.entry, books, history)):
        message = f"This may be booked already, from a statement: {cite_with_place(imported)}."
        yield Code.DUPLICATE.finding(message, _HINT)
    # With a note, `recorded_once` reports this.
    if not case.comparison and case.entry in case.others:
        yield Code.DUPLICATE.finding("The same transaction stands twice in the text.", _HINT)


def about_match(found: Match, proposed: Sequence[Entry]) -> Finding:
    """Say how a bank row stands to the entry that it has claimed. It names no line, as lines move."""
    entry, account = found.movement.entry, found.movement.account
    cited, amount = cite(entry), f"{abs(found.movement.amount):,f} {found.movement.currency}"
    if found.fit is Fit.SAME:
        return Code.DUPLICATE.finding(f"This is booked already, as {cited}.", _HINT)
    rest = " and ".join(f"{abs(number):,f}" for number in found.rest)
    message = {
        Fit.CORRECTED: f"The bank has corrected the row of {cited}, which was for {amount}.",
        Fit.PART: f"This and the row for {rest} add up to {cited}, which is for {amount}.",
        Fit.NEAR: f"This may be {cited}, which is for {amount}: was there a tip, or a slip?",
    }.get(found.fit, f"This may be {cited}, which has the same amount.")
    # Another name is no ground for a question if the money went on something else too.
    is_unlike = all(others_of(own, account).isdisjoint(others_of(entry, account)) for own in proposed)
    is_apart = found.fit is Fit.POSSIBLE and not found.movement.mark and is_unlike
    hint = "Choose between that entry and a new one."
    return Code.MAYBE_BOOKED.finding(message, hint, Severity.NOTICE if is_apart else None)


def _twin(case: Case) -> Finding | None:
    books, leaving = case.ledger.books, [(old.date, old.words, old.postings) for old in case.replaced]
    found = twins(case.habits, case.profile, books)
    found = (one for one in found if (one.entry.date, one.entry.words, one.entry.postings) not in leaving)
    if not (twin := min(found, key=lambda other: abs(other.entry.date - case.entry.date), default=None)):
        return None
    same = "amounts and accounts" if twin.totals == case.profile.totals else "amount"
    where = place(_as_booked(twin.entry, books))
    message = f"This may be booked already: {cite(twin.entry)} has the same {same} ({where})."
    return Code.DUPLICATE.finding(message, _HINT)


def _as_booked(entry: Entry, books: Books) -> Entry:
    """Return the ledger's own copy of an entry, since the file and line in the index may be out of date."""
    same = (
        e for e in around(books, [entry.date], 0) if (e.words, e.postings) == (entry.words, entry.postings)
    )
    return next(same, entry)
