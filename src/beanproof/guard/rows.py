"""Does the entry agree with the bank's row that it is meant to book?"""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.guard.case import Case
from beanproof.ledger.findings import Finding


def row_fits(case: Case) -> Iterator[Finding]:
    """Object to another date, account or amount than the statement's."""
    if case.note is None or (row := case.note.row) is None:
        return
    postings = [p for entry in (case.entry, *case.others) for p in entry.postings if p.account == row.account]
    moved = sum((posting.number for posting in postings if posting.currency == row.currency), Decimal())
    wanted = f"Post {row.amount:f} {row.currency} to {row.account}."
    if not postings:
        message = f"The statement is for {row.account}, which the entry doesn't touch."
        yield Finding("row-account", message, case.contradiction, wanted)
    elif moved != row.amount:
        message = (
            f"The statement moves {row.account} by {row.amount:,f} {row.currency}, the entry by {moved:,f}."
        )
        yield Finding("row-amount", message, case.contradiction, wanted)
    if case.entry.date != row.date:
        message = f"The statement has this on {row.date}, the entry on {case.entry.date}."
        yield Finding("row-date", message, case.contradiction, f"Date it {row.date}.")
