"""Plain language in, a verified Beancount entry out.

    from beanproof import Bookkeeper

    verdict = Bookkeeper.open("books.beancount").add("31.80 at Aldi on the Visa")

Names are imported on first use, so that `beanproof --help` does not wait for Beancount.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.agent.proposers import Proposer
    from beanproof.agent.verdict import Decision, Draft, Verdict
    from beanproof.errors import BeanproofError
    from beanproof.findings import Finding, Severity
    from beanproof.guard.audit import Anomaly
    from beanproof.notes import BankRow, Note
    from beanproof.reading.proposals import Proposal, Reading
    from beanproof.records import Entry, Posting

__all__ = [
    "Anomaly",
    "BankRow",
    "BeanproofError",
    "Bookkeeper",
    "Decision",
    "Draft",
    "Entry",
    "Finding",
    "Note",
    "Posting",
    "Proposal",
    "Proposer",
    "Reading",
    "Severity",
    "Verdict",
]

# Lightest first, so that asking for a record does not load the agent.
_HOMES = (
    "errors",
    "findings",
    "records",
    "notes",
    "reading.proposals",
    "agent.verdict",
    "agent.proposers",
    "agent.bookkeeper",
    "guard.audit",
)

if not TYPE_CHECKING:  # A type checker would take any misspelt name for an export.

    def __getattr__(name: str) -> object:
        if name in __all__:
            for home in _HOMES:
                if name in vars(module := import_module(f"{__name__}.{home}")):
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
