"""The classes of a transaction that the compiler decides."""

from typing import NamedTuple

from beanproof.bench.items import TransactionClass
from beanproof.findings import Code
from beanproof.ledger.ledger import Ledger
from beanproof.records import Entry

_CLASSES = {
    TransactionClass.SYNTAX_ERROR: {Code.SYNTAX_ERROR, Code.FORBIDDEN_DIRECTIVE, Code.NO_TRANSACTION},
    TransactionClass.UNKNOWN_ACCOUNT: {Code.UNKNOWN_ACCOUNT, Code.ACCOUNT_NOT_YET_OPEN, Code.CLOSED_ACCOUNT},
}


class Compilation(NamedTuple):
    """The first error, or else the entries."""

    error: TransactionClass | None
    reason: str = ""
    entries: tuple[Entry, ...] = ()


def compile_transaction(text: str, ledger: Ledger) -> Compilation:
    """Try a model's text on the balance sheet, which stays as it is."""
    if not text.strip():
        return Compilation(TransactionClass.MISSING_TRANSACTION, "There is no transaction.")
    trial = ledger.attempt(text)
    errors = () if trial.passes else trial.findings
    for error, codes in _CLASSES.items():
        for finding in errors:
            if finding.code in codes:
                return Compilation(error, finding.message)
    for entry in trial.entries:
        for posting in entry.postings:
            # An `open` line of the model's own does not put an account on the balance sheet.
            if posting.account not in ledger.books.accounts:
                reason = f"The balance sheet has no account {posting.account}."
                return Compilation(TransactionClass.UNKNOWN_ACCOUNT, reason)
    if errors:
        error = TransactionClass.BALANCE_ERROR if trial.entries else TransactionClass.SYNTAX_ERROR
        return Compilation(error, errors[0].message)
    return Compilation(None, entries=trial.entries)
