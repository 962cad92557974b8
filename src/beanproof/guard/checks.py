"""The checks that stand before every write. A new check is a function, and a line in this list."""

from collections.abc import Callable, Iterable

from beanproof.guard.case import Case
from beanproof.guard.dates import implausible_date
from beanproof.guard.duplicates import duplicate
from beanproof.ledger.findings import Finding

Check = Callable[[Case], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    duplicate,
    implausible_date,
)


def examine(case: Case) -> list[Finding]:
    """Return what all the checks have to say about a case."""
    return [finding for check in CHECKS for finding in check(case)]
