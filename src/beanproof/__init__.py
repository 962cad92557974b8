"""Plain language in, a verified Beancount entry out.

    from beanproof import Bookkeeper

    verdict = Bookkeeper.open("books.beancount").add("31.80 at Aldi on the Visa")

Names are imported on first use, so that `beanproof --help` does not wait for Beancount.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.agent.importing import Answer, Fate, Importer, Plan
    from beanproof.agent.proposers import LanguageModel, Proposer
    from beanproof.agent.verdict import Decision, Draft, Evidence, Step, Verdict
    from beanproof.errors import BeanproofError
    from beanproof.findings import Code, Finding, Severity
    from beanproof.guard.audit import Anomaly
    from beanproof.history.precedents import Precedent
    from beanproof.notes import BankRow, Note
    from beanproof.reading.proposals import Proposal, Reading
    from beanproof.records import Account, Books, Cost, Entry, Posting, Price, Root
    from beanproof.statements.statement import Form, Item, Statement

__all__ = [
    "Account",
    "Anomaly",
    "Answer",
    "BankRow",
    "BeanproofError",
    "Bookkeeper",
    "Books",
    "Code",
    "Cost",
    "Decision",
    "Draft",
    "Entry",
    "Evidence",
    "Fate",
    "Finding",
    "Form",
    "Importer",
    "Item",
    "LanguageModel",
    "Note",
    "Plan",
    "Posting",
    "Precedent",
    "Price",
    "Proposal",
    "Proposer",
    "Reading",
    "Root",
    "Severity",
    "Statement",
    "Step",
    "Verdict",
]

# Lightest first, so that asking for a record does not load the agent.
_HOMES = (
    "errors",
    "findings",
    "records",
    "notes",
    "statements.statement",
    "reading.proposals",
    "agent.verdict",
    "agent.proposers",
    "history.precedents",
    "agent.bookkeeper",
    "agent.importing",
    "guard.audit",
)

if not TYPE_CHECKING:  # A type checker would take any misspelt name for an export.

    def __getattr__(name: str) -> object:
        if name in __all__:
            for home in _HOMES:
                if name in vars(module := import_module(f"{__name__}.{home}")):
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
