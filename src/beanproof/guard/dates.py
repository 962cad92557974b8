"""Can the entry have happened when it says?"""

from collections.abc import Iterator

from beanproof.findings import Code, Finding
from beanproof.guard.case import Case

DAYS_AHEAD = 1
"""It is already tomorrow in another time zone."""
DAYS_BEHIND = 330
"""Short of a year, so that last year's number on a recent day is caught."""
RECENT_DAYS = 45


def implausible_date(case: Case) -> Iterator[Finding]:
    """Doubt a date in the future, or one long before the day that the books have reached."""
    date, booked = case.entry.date, case.ledger.books.entries
    # Someone who is catching up on old books is near their last entry, however far from today.
    reached = min(case.today, booked[-1].date) if booked else case.today
    if (date - case.today).days > DAYS_AHEAD:
        doubt = f"is in the future (today is {case.today})"
    elif (reached - date).days > DAYS_BEHIND and not _vouched_for(case):
        doubt = f"is {(case.today - date).days:,} days ago"
    else:
        return
    yield Code.IMPLAUSIBLE_DATE.finding(
        f"The date {date} {doubt}.", "Check the year, and the order of day and month."
    )


def _vouched_for(case: Case) -> bool:
    """Whether a statement or the words give the date, and it is not a recent day with last year's number."""
    date = case.entry.date
    if case.row:
        return case.row.date == date
    if not case.comparison:
        return False
    facts = case.comparison.analysis.predictions.passage.facts
    # Nor can the words vouch for a day before the books begin.
    booked = case.ledger.books.entries
    slip = 0 <= (case.today - date).days - 365 <= RECENT_DAYS or bool(booked and date < booked[0].date)
    return facts.date_stated and facts.date == date and not slip
