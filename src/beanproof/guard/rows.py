"""Does the entry agree with the bank's row that it is meant to book?"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from beanproof.findings import Code, Finding
from beanproof.guard.accounts import outdone
from beanproof.guard.case import Case
from beanproof.guard.fit import CREDIBLE, RIVAL_ODDS
from beanproof.ledger.marks import mark_for
from beanproof.reading.proposals import SURE
from beanproof.records import Posting


def row_fits(case: Case) -> Iterator[Finding]:
    """Object to another date, account or amount than the statement's."""
    if case.note is None or (row := case.note.row) is None:
        return
    mark = mark_for(row, case.note.text)
    postings = [p for entry in (case.entry, *case.others) for p in entry.postings if p.account == row.account]
    # Postings with no mark or another one book other rows: an entry's further parts, or a refund beside it.
    postings = [posting for posting in postings if posting.mark == mark] or postings
    moved = sum((posting.number for posting in postings if posting.currency == row.currency), Decimal())
    wanted = f"Post {row.amount:f} {row.currency} to {row.account}."
    if not postings:
        message = f"The statement is for {row.account}, which the entry doesn't touch."
        yield Code.ROW_ACCOUNT.finding(message, wanted, case.contradiction)
    elif moved != row.amount and not row.deletes and not _is_one_of_copies(postings, row.amount, case):
        message = (
            f"The statement moves {row.account} by {row.amount:,f} {row.currency}, the entry by {moved:,f}."
        )
        yield Code.ROW_AMOUNT.finding(message, wanted, case.contradiction)
    is_own = any(posting in postings for posting in case.entry.postings) or not postings
    if is_own and not case.replaced and case.entry.date not in {row.date, row.made, row.posted}:
        message = f"The statement has this on {row.date}, the entry on {case.entry.date}."
        yield Code.ROW_DATE.finding(message, f"Date it {row.date}.", case.contradiction)


def _is_one_of_copies(postings: Sequence[Posting], amount: Decimal, case: Case) -> bool:
    """Rows of one day with one text leave one mark, whether they add up to an entry or to nothing."""
    numbers = [posting.number for posting in postings]
    return amount in numbers and (bool(case.replaced) or not sum(numbers))


def row_text_fits(case: Case) -> Iterator[Finding]:
    """Doubt another account than the one that the row's text leads to.

    Where the words don't bind, the entry comes from a proposer, which has weighed this already.
    """
    if not case.binding or case.note is None or (row := case.note.row) is None or not case.note.text.strip():
        return
    proposals = case.reader.read(case.note).proposals
    read = [
        [p.account for p in proposal.entry.postings if p.account != row.account] for proposal in proposals
    ]
    own = dict.fromkeys(posting.account for posting in case.entry.postings if posting.account != row.account)
    chances = {
        name: sum(p.confidence for p, names in zip(proposals, read, strict=True) if name in names)
        for name in own
    }
    for name in (name for name in own if chances[name] < CREDIBLE):
        bar = min(SURE, max(RIVAL_ODDS * chances[name], 2 * CREDIBLE))
        if proposals and proposals[0].confidence >= bar and read[0] and read[0][0] not in own:
            yield outdone(name, read[0][0])
        else:
            message = f"Nothing that could be read in the row's text calls for {name}."
            yield Code.UNVERIFIED.finding(message, "Book it as this payee was booked before.")
