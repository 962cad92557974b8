"""What a check has to say about an entry."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    """What a finding does to the decision."""

    REJECT = "reject"
    REVIEW = "review"
    NOTICE = "notice"


@dataclass(frozen=True, slots=True)
class Finding:
    """One objection, doubt or remark."""

    code: str
    """Stable, in kebab case: `unknown-account`."""
    message: str
    """A sentence for someone who is no accountant."""
    severity: Severity = Severity.REJECT
    hint: str = ""
    """What to change, for whoever repairs the entry."""
