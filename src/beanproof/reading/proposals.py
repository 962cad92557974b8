"""What a proposer answers: the likeliest entries for a note."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from beanproof.findings import Finding, Severity
from beanproof.ledger.render import render
from beanproof.records import Entry

SURE = 0.9
"""The confidence from which the reader's entry may be written unseen."""
MOST_PROPOSALS = 4
_COUNTED = 15


def as_before(account: str, agreeing: Sequence[bool], whose: str) -> str:
    """Word a habit from whether each earlier entry, newest first, had an account; nothing if there is none.

    "Liabilities:Visa, as for 14 of your last 15 entries with Safeway."
    """
    latest = list(agreeing[:_COUNTED])
    run = [*latest, False].index(False)
    if run and (run == len(latest) or 3 * sum(latest) < 2 * len(latest)):
        return f"{account}, as for your last {f'{run} entries' if run > 1 else 'entry'} {whose}."
    if 2 * sum(latest) > len(latest):
        return f"{account}, as for {sum(latest)} of your last {len(latest)} entries {whose}."
    return ""


class Restated(NamedTuple):
    """An event in one currency and without lots, as the learned stages and the guard can weigh it."""

    text: str
    entry: Entry


@dataclass(frozen=True, slots=True)
class Proposal:
    """One way to book a note."""

    entry: Entry
    confidence: float
    """The calibrated probability that the accounts and amounts are all right."""
    event: str = ""
    further: tuple[Entry, ...] = ()
    """The entries for the note's other events."""
    opens: tuple[str, ...] = ()
    """Accounts that the ledger lacks, and that only a person may open."""
    restated: tuple[Restated, ...] = ()
    """One for each entry, where a rule has worked them out."""
    reason: str = ""
    """Which earlier entries supply what the note leaves out."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        """One entry for each event."""
        return self.entry, *self.further

    @property
    def text(self) -> str:
        """The proposal in Beancount's syntax."""
        day = min(entry.date for entry in self.entries)
        opening = "".join(f"{day} open {account}\n" for account in self.opens)
        return "\n".join(filter(None, [opening, *map(render, self.entries)]))


@dataclass(frozen=True, slots=True)
class Reading:
    """The likeliest entries for a note, best first, and the reasons for any doubt or refusal."""

    proposals: tuple[Proposal, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def is_refused(self) -> bool:
        """Whether nothing should be booked."""
        return any(finding.severity is Severity.REJECT for finding in self.findings)
