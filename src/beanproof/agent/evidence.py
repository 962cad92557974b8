"""What earns an accept, beyond the silence of the compiler and the guard."""

from collections.abc import Iterator

from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.ledger import Trial
from beanproof.ledger.render import render
from beanproof.reading.note import Reading
from beanproof.reading.reader import SURE

MOST_ALTERNATIVES = 4

_UNREAD = Finding("no-entry", "No entry could be made of this note.", Severity.REVIEW)


def drafts(reading: Reading, author: str) -> list[Draft]:
    """Return a reading's proposals as text, best first; or one empty draft that says why there is none."""
    severities = {finding.severity for finding in reading.findings}
    if Severity.REJECT in severities or not reading.proposals:
        explained = severities & {Severity.REJECT, Severity.REVIEW}
        return [Draft(author=author, doubts=reading.findings if explained else (*reading.findings, _UNREAD))]
    return [
        Draft(render(proposal.entry), float(proposal.confidence), author, reading.findings)
        for proposal in reading.proposals[: 1 + MOST_ALTERNATIVES]
    ]


def lacking_evidence(draft: Draft, trial: Trial) -> Iterator[Finding]:
    """Yield the reasons why a proposer's word is not enough. A person's word is."""
    if draft.author == PERSON:
        return
    if trial.opens:
        yield Finding(
            "opens-account", "The entry opens an account, which needs your consent.", Severity.REVIEW
        )
    explained = any(doubt.severity is Severity.REVIEW for doubt in draft.doubts)
    # Worded so that a confidence that is not a number fails too.
    if not draft.confidence >= SURE and not explained:
        yield Finding(
            "unsure",
            f"This is only {draft.confidence:.1%} likely to be right; writing it unseen takes {SURE:.1%}.",
            Severity.REVIEW,
            hint="Name what was bought, and the account that paid.",
        )


def rank(verdict: Verdict) -> tuple[int, float]:
    """Order verdicts by how much use they are to the person who must look at one."""
    return list(Decision).index(verdict.decision), -verdict.confidence
