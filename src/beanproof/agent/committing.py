"""The last steps of every way into the books: judge once more, write, and learn from it."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.agent.decide import MOST_ALTERNATIVES
from beanproof.agent.journal.stored import Event
from beanproof.agent.journal.writes import Writes
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.proposers import Builtin
from beanproof.agent.rows.linking import MATCHER, rematch
from beanproof.agent.submissions import ASSISTANT, WAITING
from beanproof.agent.verdict import PERSON, RULE, Decision, Draft, Verdict
from beanproof.findings import Code, Policy, Severity
from beanproof.history.identity import are_same
from beanproof.ledger.ledger import Directive
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.records import Books

_ANSWERED = Code.TAKEN_BACK, Code.FOUND_WRONG
DECLINED = Code.DECLINED.finding("You chose not to write this entry.")
_SETTLED = Code.SETTLED.finding("This note has been booked in the meantime.")


class Committer:
    """A pipeline with the ledger's journal. Call the methods that write inside `Writes.turn`."""

    def __init__(self, pipeline: Pipeline, writes: Writes) -> None:
        self.pipeline, self.writes = pipeline, writes

    def judge(self, verdict: Verdict) -> Verdict:
        """Judge a verdict's draft against the ledger as it was last read."""
        return rematch(self.pipeline.judge(verdict), self.pipeline)

    def own(self, verdict: Verdict, text: str) -> Verdict:
        """Judge a person's own entry for a note. The statement's doubts about its row are kept."""
        kept = (doubt for doubt in verdict.draft.doubts if verdict.note.row and not doubt.has(Policy.PAYEE))
        doubts = tuple(doubt for doubt in kept if not doubt.has(Policy.OWN) and doubt.code not in _ANSWERED)
        return self.judge(replace(verdict, draft=Draft(text, 1.0, PERSON, doubts, verdict.draft.replaces)))

    def reconsider(self, waiting: Verdict) -> Verdict:
        """Judge a queued note with all that was learned since. The reader's own proposal is made anew."""
        note, draft = waiting.note, waiting.draft
        is_wrong = any(doubt.code == Code.FOUND_WRONG for doubt in draft.doubts)
        is_joint = note.row and len(spelled_entries(draft.text)) > 1
        if draft.author in (PERSON, MATCHER) or draft.replaces or is_wrong or is_joint:
            return self.judge(waiting)
        fresh = self.pipeline.recall(note)
        if not fresh and draft.author in (BUILTIN, RULE):
            fresh = self._read_again(waiting)
        if not fresh or not fresh.transactions:
            return self.judge(waiting)
        # The doubts that did not come from reading the words are still there.
        kept = [
            doubt
            for doubt in draft.doubts
            if doubt.code in (Code.TAKEN_BACK, Code.SUBMITTED)
            or (note.row and not doubt.has(Policy.PAYEE) and not doubt.has(Policy.OWN))
        ]
        foreign = [one for one in waiting.alternatives if one.author not in (BUILTIN, RULE) or one.replaces]
        others = {one.text: one for one in (*foreign, *fresh.alternatives) if one.text != fresh.draft.text}
        draft = replace(fresh.draft, doubts=tuple(dict.fromkeys((*fresh.draft.doubts, *kept))))
        alternatives = tuple(others.values())[:MOST_ALTERNATIVES]
        return self.judge(replace(fresh, draft=draft, alternatives=alternatives, key=waiting.key))

    def _read_again(self, waiting: Verdict) -> Verdict | None:
        """Ask the reader again. A row's proposal changes only if the books now know its payee."""
        note, fresh = waiting.note, self.pipeline.ask(Builtin(), waiting.note)
        is_same = are_same(fresh.transactions, spelled_entries(waiting.entry or ""))
        if is_same or not note.row or not waiting.entry or waiting.draft.author == RULE:
            return fresh
        return (
            fresh if self.pipeline.reader.history.corrections.named_precedents(note.text, note.row) else None
        )

    def commit(self, verdict: Verdict, besides: Container[str]) -> Verdict:
        """Write an accept, queue a review, and journal a reject. A note that waits keeps its one place."""
        verdict = self.judge(verdict)
        if verdict.decision is Decision.REJECT:
            return self.writes.record(Event.REJECTED, verdict)
        equal = (one for one in self.writes.queue() if one.key not in besides and _repeats(verdict, one))
        if (waiting := next(equal, None)) and waiting.key != verdict.key:
            if verdict.decision is Decision.REVIEW or is_reserved(waiting):
                return waiting.with_findings(replace(WAITING, severity=Severity.REVIEW))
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
        self._learn([verdict], before, approved)
        return verdict

    def write_together(
        self,
        judged: Sequence[Verdict],
        is_due: Callable[[Verdict], bool],
        approved: bool,
        directives: Sequence[tuple[Verdict, Directive]] = (),
    ) -> list[Verdict]:
        """Write those of some judged entries that are due, in one step. Return what became of each."""
        before = self.pipeline.ledger.books
        written = self.writes.write_together(list(filter(is_due, judged)), approved, directives)
        self._learn(written, before, approved)
        answers = {verdict.key: verdict for verdict in written}
        return [answers.get(verdict.key, verdict) for verdict in judged]

    def _learn(self, answers: Sequence[Verdict], before: Books, approved: bool) -> None:
        written = [verdict for verdict in answers if verdict.written]
        # The history can't forget an entry, so after a replacement it is read again.
        if written and not any(verdict.draft.replaces for verdict in written):
            entries = [entry for verdict in written for entry in verdict.transactions]
            self.pipeline.memory.learn(entries, before, written if approved else ())


def is_reserved(waiting: Verdict) -> bool:
    """Whether only a person may settle a note: one edited it or took it back, or an assistant sent it."""
    is_back = any(doubt.code in _ANSWERED for doubt in waiting.draft.doubts)
    return is_back or waiting.draft.author in (PERSON, ASSISTANT)


def _repeats(new: Verdict, waiting: Verdict) -> bool:
    """Whether a note is one that waits. On another day, its words must lead to the same date too."""
    if (new.note.text, new.note.row) != (waiting.note.text, waiting.note.row) or not new.note.text:
        return False
    days = [[entry.date for entry in spelled_entries(one.entry or "")] for one in (new, waiting)]
    return bool(new.note.row) or new.note.today == waiting.note.today or days[0] == days[1] != []
