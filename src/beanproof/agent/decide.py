"""Decides what earns an accept, when to ask the next proposer, and which verdict the person gets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from beanproof.agent.calibration.thresholds import BUILTIN, Calibration, Kind
from beanproof.agent.verdict import PERSON, RULE, Decision, Draft, Evidence, Step, Verdict
from beanproof.findings import Code, Finding, Policy, Severity
from beanproof.ledger.ledger import Ledger
from beanproof.reading.proposals import SURE, Reading
from beanproof.reading.reader import Reader

MOST_ALTERNATIVES = 4
ARRIVES = 0.5
"""The least confidence at which the reader's first choice counts as having arrived at an entry."""

_UNREAD = Code.NO_ENTRY.finding("No entry could be made of this note.")
OPENS = Code.OPENS_ACCOUNT.finding("The entry opens an account, which needs your consent.")


class Weighing(NamedTuple):
    """An entry's findings once the evidence for its meaning is counted."""

    findings: tuple[Finding, ...]
    evidence: Evidence | None = None


def drafts(reading: Reading, author: str) -> list[Draft]:
    """Return a reading's proposals as text, best first; or one empty draft that says why there is none."""
    severities = {finding.severity for finding in reading.findings}
    if Severity.REJECT in severities or not reading.proposals:
        explained = severities & {Severity.REJECT, Severity.REVIEW}
        return [Draft(author=author, doubts=reading.findings if explained else (*reading.findings, _UNREAD))]
    return [
        Draft(proposal.text, float(proposal.confidence), author, reading.findings, reason=proposal.reason)
        for proposal in reading.proposals[: 1 + MOST_ALTERNATIVES]
    ]


def weigh(verdict: Verdict, opens: bool, calibration: Calibration, reader: Reader, ledger: Ledger) -> Verdict:
    """Count the evidence for a compiled and guarded entry, which may be one that `opens` accounts."""
    if verdict.draft.by_model:
        from beanproof.agent.llm.corroboration import weigh_model

        findings, evidence = weigh_model(verdict, opens, calibration, reader, ledger)
    else:
        findings, evidence = _weigh_confidence(verdict, opens, calibration)
    # The reader and the guard may raise the same doubt, with different hints.
    once: dict[object, Finding] = {}
    for found in findings:
        once.setdefault((found.code, found.message, found.severity), found)
    return replace(verdict, findings=tuple(once.values()), evidence=evidence)


def _weigh_confidence(verdict: Verdict, opens: bool, calibration: Calibration) -> Weighing:
    """Weigh a person's draft, which needs no evidence, or one that comes with a probability."""
    draft, guarded = verdict.draft, verdict.findings
    if draft.author == PERSON:
        return Weighing((*guarded, *draft.doubts), Evidence.PERSON)
    findings = [*guarded, *([OPENS] if opens else [])]
    if draft.author == RULE:
        return Weighing((*findings, *draft.doubts), Evidence.RULE)
    threshold = calibration.threshold(Kind.of(verdict.note), draft.author)
    # Worded so that a confidence that is not a number fails too.
    if threshold is not None and draft.confidence >= threshold:
        # The reader doubts by its default threshold, which a measured one replaces.
        doubts = [doubt for doubt in draft.doubts if (draft.author, doubt.code) != (BUILTIN, Code.UNSURE)]
        return Weighing((*findings, *doubts), Evidence.CONFIDENCE)
    if any(doubt.severity is Severity.REVIEW for doubt in draft.doubts):
        return Weighing((*findings, *draft.doubts))
    needed = "no confidence is known to be safe" if threshold is None else f"it takes {threshold:.1%}"
    message = f"This is {draft.confidence:.1%} likely to be right; to write it unseen, {needed}."
    unsure = Code.UNSURE.finding(message, "Name what was bought, and the account that paid.")
    return Weighing((*findings, *draft.doubts, unsure))


def rank(verdict: Verdict) -> tuple[int, bool, int, float]:
    """Order verdicts by how much use they are to the person who must look at one.

    A model's certainty is no probability, so its entry leads only if the guard has nothing against it
    and the reader has arrived at none.
    """
    doubts = sum(finding.severity is Severity.REVIEW for finding in verdict.findings)
    if verdict.draft.by_model:
        standing = 1 if doubts <= 1 else 1 + doubts
    else:
        standing = 0 if verdict.confidence >= ARRIVES else 2
    return list(Decision).index(verdict.decision), not verdict.transactions, standing, -verdict.confidence


def is_conclusive(verdict: Verdict) -> bool:
    """Whether asking further is needless, or could only manufacture an entry or dodge a duplicate."""
    # No model is accepted against a reader that is sure, and one that agrees would meet the same doubts.
    sure = verdict.draft.author == BUILTIN and verdict.evidence is not None and verdict.confidence >= SURE
    return (
        verdict.decision is Decision.ACCEPT
        or (sure and bool(verdict.transactions))
        or any(
            finding.code == Code.DUPLICATE
            or (finding.has(Policy.NO_EVENT) and finding.severity is Severity.REJECT)
            for finding in verdict.findings
        )
    )


def best_of(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the most useful verdict, with the others' entries as alternatives and the whole way taken."""
    best = min(verdicts, key=rank)
    others = [verdict for verdict in verdicts if verdict is not best]
    rivals = [verdict.draft for verdict in others if verdict.transactions]
    offered = {draft.text: draft for draft in (*rivals, *best.alternatives) if draft.text != best.draft.text}
    way = tuple(step for verdict in verdicts for step in verdict.way)
    # As the draft's own remarks, these outlast a second judging and reach the journal.
    remarks = [
        replace(finding, severity=Severity.NOTICE)
        for verdict in others
        for finding in verdict.findings
        if finding.code == Code.MODEL_FAILED
    ]
    if any(step.requests for step in way):
        remarks.append(Code.WAY_TAKEN.finding(f"Asked {'; then '.join(map(_describe_step, way))}."))
    return replace(
        best,
        draft=replace(best.draft, doubts=(*best.draft.doubts, *remarks)),
        findings=(*best.findings, *remarks),
        alternatives=tuple(offered.values())[:MOST_ALTERNATIVES],
        way=way,
    )


def _describe_step(step: Step) -> str:
    rounds = f"{step.rounds} round{'' if step.rounds == 1 else 's'}"
    cost = f", {rounds}, {step.input_tokens + step.output_tokens:,} tokens" if step.requests else ""
    return f"{step.proposer} ({step.decision}{cost})"
