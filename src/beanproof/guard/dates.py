"""Can the entry have happened when it says?"""

from collections.abc import Iterator

from beanproof.guard.case import Case
from beanproof.ledger.findings import Finding, Severity

DAYS_AHEAD = 1
"""It is already tomorrow in another time zone."""
DAYS_BEHIND = 330
"""Short of a year, so that last year's number on a recent day is caught."""


def implausible_date(case: Case) -> Iterator[Finding]:
    """Doubt a date in the future, or one long before the day that the books have reached."""
    date, booked = case.entry.date, case.ledger.books.entries
    # Someone who is catching up on old books is near their last entry, however far from today.
    reached = min(case.today, booked[-1].date) if booked else case.today
    from_statement = case.note is not None and case.note.row is not None and case.note.row.date == date
    if (date - case.today).days > DAYS_AHEAD:
        doubt = f"is in the future (today is {case.today})"
    elif (reached - date).days > DAYS_BEHIND and not from_statement:
        doubt = f"is {(case.today - date).days:,} days ago"
    else:
        return
    yield Finding(
        "implausible-date",
        f"The date {date} {doubt}.",
        Severity.REVIEW,
        hint="Check the year, and the order of day and month.",
    )
