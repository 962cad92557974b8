"""The last steps of every way into the books: judge once more, write, and learn from it."""

from collections.abc import Container
from dataclasses import replace

from beanproof.agent.journal.stored import Event
from beanproof.agent.journal.writes import Writes
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.rows.linking import rematch
from beanproof.agent.submissions import ASSISTANT, WAITING
from beanproof.agent.verdict import PERSON, Decision, Verdict
from beanproof.findings import Code, Severity
from beanproof.ledger.trial.candidate import spelled_entries

_SETTLED = Code.SETTLED.finding("This note has been booked in the meantime.")


class Committer:
    """A pipeline with the ledger's journal. Whatever writes is called inside the journal's turn."""

    def __init__(self, pipeline: Pipeline, writes: Writes) -> None:
        self.pipeline, self.writes = pipeline, writes

    def judge(self, verdict: Verdict) -> Verdict:
        """Judge a verdict's draft against the ledger as it was last read."""
        return rematch(self.pipeline.judge(verdict), self.pipeline)

    def commit(self, verdict: Verdict, besides: Container[str]) -> Verdict:
        """Write an accept, queue a review, and journal a reject. A note that waits keeps its one place."""
        verdict = self.judge(verdict)
        if verdict.decision is Decision.REJECT:
            return self.writes.record(Event.REJECTED, verdict)
        equal = (one for one in self.writes.queue() if one.key not in besides and _repeats(verdict, one))
        if (waiting := next(equal, None)) and waiting.key != verdict.key:
            if verdict.decision is Decision.REVIEW or is_reserved(waiting):
                findings = (*waiting.findings, replace(WAITING, severity=Severity.REVIEW))
                return replace(waiting, findings=findings)
            verdict = replace(verdict, key=waiting.key)
        if verdict.decision is Decision.ACCEPT:
            return self.write(verdict, approved=False)
        return self.writes.record(Event.QUEUED, verdict)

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


def is_reserved(waiting: Verdict) -> bool:
    """Whether only a person may settle a note: one edited it or took it back, or an assistant sent it."""
    is_back = any(doubt.code in (Code.TAKEN_BACK, Code.FOUND_WRONG) for doubt in waiting.draft.doubts)
    return is_back or waiting.draft.author in (PERSON, ASSISTANT)


def _repeats(new: Verdict, waiting: Verdict) -> bool:
    """On another day, the same words are the same event only if they name its date."""
    if (new.note.text, new.note.row) != (waiting.note.text, waiting.note.row) or not new.note.text:
        return False
    days = [[entry.date for entry in spelled_entries(one.entry or "")] for one in (new, waiting)]
    return bool(new.note.row) or new.note.today == waiting.note.today or days[0] == days[1] != []
