"""The last steps of every way into the books: judge once more, write, and learn from it."""

from dataclasses import replace

from beanproof.agent.journal.writes import Writes
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Decision, Verdict
from beanproof.findings import Code, Severity

_SETTLED = Code.SETTLED.finding("This note has been booked in the meantime.")


class Committer:
    """A pipeline with the ledger's journal. Whatever writes is called inside the journal's turn."""

    def __init__(self, pipeline: Pipeline, writes: Writes) -> None:
        self.pipeline, self.writes = pipeline, writes

    def judge(self, verdict: Verdict) -> Verdict:
        """Judge a verdict's draft against the ledger as it was last read."""
        verdict = self.pipeline.judge(verdict)
        if verdict.note.row is None:
            return verdict
        from beanproof.agent.importing import excuse_twins

        return excuse_twins(verdict, self.pipeline.ledger.books)

    def second_look(self, seen: Verdict) -> tuple[Verdict, bool]:
        """Judge again what a person has approved. Return that, and whether their approval covers it."""
        if self.writes.stands(seen.key):
            return replace(seen, findings=(_SETTLED,), file="", line=0), False
        fresh = self.judge(seen)
        has_news = any(found.severity is Severity.REVIEW for found in {*fresh.findings} - {*seen.findings})
        return fresh, not has_news and fresh.decision is not Decision.REJECT and fresh.entry is not None

    def write(self, verdict: Verdict, approved: bool) -> Verdict:
        """Write one judged entry."""
        before = self.pipeline.ledger.books
        verdict = self.writes.write(verdict, approved)
        # The history can't forget an entry, so after a replacement it is read again.
        if verdict.written and not verdict.draft.replaces:
            self.pipeline.memory.learn(verdict.transactions, before, verdict if approved else None)
        return verdict
