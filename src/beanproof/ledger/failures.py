"""The ways in which opening or writing a ledger can fail."""

from collections.abc import Sequence

from beanproof.errors import BeanproofError
from beanproof.findings import Finding


class LedgerError(BeanproofError):
    """A ledger can't be read, locked, written or undone."""


class Refused(BeanproofError):
    """An entry that was to be written does not pass against the ledger as it is now."""

    def __init__(self, findings: Sequence[Finding], index: int = 0) -> None:
        super().__init__("Nothing was written. " + " ".join(finding.message for finding in findings))
        self.findings = tuple(findings)
        self.index = index
        """Which of the texts given to `write_all` was refused."""


class Edited(LedgerError):
    """An editor, which takes no lock, saved a file during our write. Its save stands."""

    def __init__(self, file: object) -> None:
        super().__init__(f"Another program changed {file} while it was being written. Try again.")
