"""Doubt goes up: when to ask the next proposer, and what to hand the person in the end."""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.agent.decide import MOST_ALTERNATIVES, rank
from beanproof.agent.verdict import Decision, Step, Verdict
from beanproof.findings import Code, Policy, Severity
from beanproof.reading.proposals import SURE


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
        remarks.append(Code.WAY_TAKEN.finding(f"Asked {'; then '.join(map(_told, way))}."))
    return replace(
        best,
        draft=replace(best.draft, doubts=(*best.draft.doubts, *remarks)),
        findings=(*best.findings, *remarks),
        alternatives=tuple(offered.values())[:MOST_ALTERNATIVES],
        way=way,
    )


def _told(step: Step) -> str:
    rounds = f"{step.rounds} round{'' if step.rounds == 1 else 's'}"
    cost = f", {rounds}, {step.input_tokens + step.output_tokens:,} tokens" if step.requests else ""
    return f"{step.proposer} ({step.decision}{cost})"
