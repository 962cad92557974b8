"""The way of a note: read, propose, compile, guard, decide. Nothing here writes."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from beanproof.agent import corrections
from beanproof.agent.admission import objections, plain
from beanproof.agent.calibration.thresholds import Calibration
from beanproof.agent.decide import best_of, drafts, is_conclusive, weigh
from beanproof.agent.memory import Memory
from beanproof.agent.new_accounts import unopened
from beanproof.agent.proposers import AnyProposer, Builtin, LanguageModel
from beanproof.agent.verdict import PERSON, Decision, Draft, Step, Verdict
from beanproof.findings import Code
from beanproof.guard.case import Case
from beanproof.guard.checks import examine
from beanproof.ledger.effects import describe
from beanproof.ledger.ledger import Ledger, Trial
from beanproof.ledger.marks import with_row
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.name_vectors import RememberingEncoder
from beanproof.reading.proposals import Reading
from beanproof.reading.reader import Reader
from beanproof.records import Entry


class Pipeline:
    """One ledger with its proposers, history, corrections and calibration. Every front end holds one."""

    def __init__(
        self,
        ledger: Ledger,
        proposers: Sequence[AnyProposer] = (Builtin(),),
        calibration: Calibration | None = None,
        encoder: Callable[[], Encoder] = RememberingEncoder.load,
        approved: Callable[[], Iterable[Verdict]] = tuple,
    ) -> None:
        """Without a `calibration`, the ledger's stored one applies. `approved` supplies the corrections."""
        self.ledger, self._proposers, self._calibration = ledger, proposers, calibration
        self.memory = Memory(ledger, encoder, approved)

    @property
    def reader(self) -> Reader:
        """The built-in reader, whose `history` is that of the books as they now are."""
        return self.memory.reader

    def having(self, proposers: Sequence[AnyProposer], calibration: Calibration) -> Self:
        """Return a pipeline with other proposers and thresholds, and the same ledger and history."""
        other = copy(self)
        other._proposers, other._calibration = proposers, calibration
        return other

    def propose(self, note: Note) -> Verdict:
        """Follow a rule or a correction, or ask each proposer while there is doubt and keep the best."""
        note = plain(note)
        if findings := tuple(objections(note, self.ledger.books)):
            return Verdict(note, Draft(doubts=findings), findings=findings)
        if recalled := self.recall(note):
            return recalled
        verdicts = []
        for proposer in self._proposers:
            verdicts.append(self.ask(proposer, note))
            if is_conclusive(verdicts[-1]):
                break
        return best_of(verdicts)

    def recall(self, note: Note) -> Verdict | None:
        """Judge the entry that a rule or a correction calls for, if there is one and it still compiles."""
        recalled = corrections.recall(note, self.reader, self.ledger)
        verdict = self._judge_reading(note, *recalled) if recalled else None
        return verdict if verdict and verdict.decision is not Decision.REJECT else None

    def ask(self, proposer: AnyProposer, note: Note) -> Verdict:
        """Judge one proposer's answer. A language model gets to repair its own."""
        if isinstance(proposer, LanguageModel):
            from beanproof.agent.llm.repair import Consultation

            return Consultation(
                proposer, note, self.ledger, self.reader, lambda draft: self.judge(Verdict(note, draft))
            ).hold()
        if isinstance(proposer, Builtin):
            reading = self.reader.read(note, self.ledger)
        else:
            reading = proposer.propose(note, self.ledger.books)
        verdict = self._judge_reading(note, reading, proposer.name)
        return replace(verdict, way=(Step(proposer.name, verdict.decision),))

    def judge(self, verdict: Verdict) -> Verdict:
        """Compile a verdict's draft in its place, guard it, and weigh the evidence for it."""
        note, draft = verdict.note, verdict.draft
        if note.row:
            draft = replace(draft, text=with_row(draft.text, note.row, note.text))
        verdict = Verdict(note, draft, alternatives=verdict.alternatives, key=verdict.key, way=verdict.way)
        if not draft.text:
            return replace(verdict, findings=draft.doubts)
        # A person who amends a booked entry is correcting what its note said.
        words = None if draft.replaces and draft.author == PERSON and not note.row else note
        verdict, trial, _ = self._compile_and_guard(verdict, words, binding=draft.by_model)
        calibration = self._calibration or Calibration.load(self.ledger)
        verdict = weigh(verdict, bool(trial.opens), calibration, self.reader, self.ledger)
        return corrections.excuse(verdict, self.reader, self.ledger.books)

    def check(self, text: str, note: Note) -> Verdict:
        """Compile and guard anyone's Beancount text: against the books, and the note unless that is blank."""
        note = plain(note)
        refusals = objections(note, self.ledger.books)
        if findings := tuple(found for found in refusals if found.code != Code.EMPTY_NOTE):
            return Verdict(note, Draft(text, doubts=findings), findings=findings)
        words = note if note.row or note.text.strip() else None
        verdict, trial, cases = self._compile_and_guard(Verdict(note, Draft(text)), words, binding=True)
        confidence = min((case.comparison.chance for case in cases if case.comparison), default=0.0)
        return replace(
            verdict, draft=Draft(text, confidence), entry=trial.text if trial.text.strip() else None
        )

    def cases(
        self, entries: Sequence[Entry], note: Note | None, today: datetime.date, binding: bool, last: int = 0
    ) -> list[Case]:
        """Return the guard's case for each of some entries that are written together, or the `last` few."""
        return [
            Case(entry, note, today, self.ledger, self.reader, binding, (*entries[:at], *entries[at + 1 :]))
            for at, entry in list(enumerate(entries))[-last:]
        ]

    def _judge_reading(self, note: Note, reading: Reading, author: str) -> Verdict:
        best, *others = drafts(reading, author)
        return self.judge(Verdict(note, best, alternatives=tuple(others)))

    def _compile_and_guard(
        self, verdict: Verdict, words: Note | None, binding: bool
    ) -> tuple[Verdict, Trial, list[Case]]:
        text, books = verdict.draft.text, self.ledger.books
        trial = self.ledger.attempt(text, verdict.draft.replaces)
        entries = trial.entries if trial.passes else ()
        cases = self.cases(entries, words, verdict.note.today, binding)
        cases = [replace(case, replaced=trial.replaced) for case in cases] if trial.replaced else cases
        guarded = dict.fromkeys(finding for case in cases for finding in examine(case))
        compiled = replace(
            verdict,
            entry=trial.text or text,
            findings=(*trial.findings, *guarded),
            effects=tuple(describe(entry, books) for entry in entries),
            transactions=entries,
            unopened=unopened(text, trial.findings, books),
        )
        return compiled, trial, cases
