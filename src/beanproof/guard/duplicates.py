"""Is the entry in the books already?"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path

from beanproof.findings import Code, Finding
from beanproof.guard.case import Case
from beanproof.history.duplicates import twins
from beanproof.records import Books, Entry

_HINT = "Book it only if it really happened twice."


def duplicate(case: Case) -> Iterator[Finding]:
    """Doubt an entry that moves the same money as one a few days from it, unless that is a habit."""
    books, row = case.ledger.books, case.row
    found = twins(case.habits, case.profile, books, row.account if row else "")
    leaving = [(old.date, old.words, old.postings) for old in case.replaced]
    found = (one for one in found if (one.entry.date, one.entry.words, one.entry.postings) not in leaving)
    if twin := min(found, key=lambda other: abs(other.entry.date - case.entry.date), default=None):
        same = "amounts and accounts" if twin.totals == case.profile.totals else "amount"
        yield Code.DUPLICATE.finding(
            f'This may be booked already: "{twin.entry.words}" on {twin.entry.date} has the same {same} '
            f"({place(_as_booked(twin.entry, books))}).",
            _HINT,
        )
    # With a note, `recorded_once` reports this.
    if not case.comparison and case.entry in case.others:
        yield Code.DUPLICATE.finding("The same transaction stands twice in the text.", _HINT)


def place(entry: Entry) -> str:
    """Return where an entry stands."""
    return f"{Path(entry.file).name}:{entry.line}"


def _as_booked(entry: Entry, books: Books) -> Entry:
    """Return the ledger's own copy of an entry, since the file and line in the index may be out of date."""
    start = bisect_left(books.entries, entry.date, key=lambda booked: booked.date)
    end = bisect_right(books.entries, entry.date, key=lambda booked: booked.date)
    same = (e for e in books.entries[start:end] if (e.words, e.postings) == (entry.words, entry.postings))
    return next(same, entry)
