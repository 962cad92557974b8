"""Do the accounts, and the way that each one moves, fit the words?"""

from collections.abc import Iterator, Sequence

from beanproof.findings import Code, Finding, Severity
from beanproof.guard.case import Case
from beanproof.guard.comparison import Comparison
from beanproof.guard.fit import Fault, Misfit, grows_on, misfits
from beanproof.reading.roles.labels import Kind
from beanproof.reading.roles.spans import CLEAR
from beanproof.reading.tagging.catalogue import CREDIT, SIGNS
from beanproof.records import Root

_SIGN_NAMES = {1: "positive", -1: "negative"}


def postings_fit(case: Case) -> Iterator[Finding]:
    """Doubt a posting that goes the wrong way, has a clearly better account, or no ground in the words."""
    if not (comparison := case.comparison):
        return
    found = misfits(comparison)
    backwards = [misfit for misfit in found if misfit.fault is Fault.BACKWARDS]
    if backwards and not _is_plain_refund(case, comparison):
        yield _backwards(case, comparison, backwards)
    for misfit in found:
        name = comparison.name(misfit.account)
        if misfit.rival is not None:
            yield outdone(name, comparison.name(misfit.rival))
        elif misfit.fault is Fault.MISSING:
            yield Code.POSTING_MISSING.finding(
                f"The words suggest that this {_movement(comparison, misfit)}, which the entry leaves out.",
                f"Post a {_SIGN_NAMES[SIGNS[misfit.side]]} amount to {name}.",
            )
    unread = [comparison.name(misfit.account) for misfit in found if misfit.fault is Fault.UNSUPPORTED]
    if unread:
        yield Code.UNVERIFIED.finding(
            f"Nothing that could be read in the words calls for {' or '.join(dict.fromkeys(unread))}.",
            "Use only accounts that the words name or imply.",
        )
    for name in dict.fromkeys(line.account for line in comparison.lines if line.leg is None):
        yield Code.UNVERIFIED.finding(
            f"{name} is new, so it could not be checked against the words.",
            "Use an open one if it fits.",
        )


def _is_plain_refund(case: Case, comparison: Comparison) -> bool:
    """Whether the entry undoes one expense, and the tagger is sure that the note tells of a refund."""
    credited = [line.account for line in comparison.all_lines if line.side == CREDIT]
    if not case.note or len(comparison.all_lines) != 2 or len(credited) != 1:
        return False
    account, tags = (
        case.ledger.books.accounts.get(credited[0]),
        case.reader.understand(case.note.text, case.note.today).marked.tags,
    )
    return bool(account and account.root is Root.EXPENSES and tags.kinds[Kind.REFUND] >= CLEAR)


def outdone(account: str, rival: str) -> Finding:
    """Word the doubt that another account fits better."""
    return Code.WRONG_ACCOUNT.finding(
        f"The words fit {rival} clearly better than {account}.", f"Post to {rival} instead of {account}."
    )


def _backwards(case: Case, comparison: Comparison, found: Sequence[Misfit]) -> Finding:
    certain = all(misfit.certain for misfit in found)
    signs = (f"{comparison.name(misfit.account)} {_SIGN_NAMES[-SIGNS[misfit.side]]}" for misfit in found)
    return Code.WRONG_DIRECTION.finding(
        f"The entry {' and '.join(_movement(comparison, misfit) for misfit in found)}, "
        f"but the words {'say' if certain else 'suggest'} the opposite.",
        f"Make {' and '.join(signs)}.",
        case.contradiction if certain else Severity.REVIEW,
    )


def _movement(comparison: Comparison, misfit: Misfit) -> str:
    account = comparison.analysis.predictions.chart.accounts[misfit.account]
    owed = "what is owed on " if account.root is Root.LIABILITIES else ""
    return f"{'raises' if misfit.side == grows_on(account.root) else 'lowers'} {owed}{account.name}"
