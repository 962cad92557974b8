"""Did the ledger load whole? If not, no check against the books can be trusted."""

from collections.abc import Iterator

from beanproof.findings import Finding
from beanproof.guard.case import Case


def ledger_is_whole(case: Case) -> Iterator[Finding]:
    """Doubt any entry for a ledger with an error that hides others, of which it may be a duplicate."""
    if case.ledger.incomplete:
        yield case.ledger.incomplete
