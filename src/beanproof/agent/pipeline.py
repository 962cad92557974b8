"""The way of a note: read, propose, compile, guard, decide. Nothing here writes.

What only a language model needs is imported when one is met.
"""

from collections.abc import Sequence
from dataclasses import replace

from beanproof.agent.admission import objections
from beanproof.agent.calibration.thresholds import Calibration, Kind
from beanproof.agent.decide import drafts, weigh_word
from beanproof.agent.deferral import best_of, is_conclusive
from beanproof.agent.opening import unopened
from beanproof.agent.proposers import Builtin, LanguageModel, Proposer
from beanproof.agent.verdict import Draft, Step, Verdict
from beanproof.findings import Finding
from beanproof.guard.case import Case
from beanproof.guard.checks import examine
from beanproof.ledger.effects import describe
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note


def settle(
    note: Note,
    proposers: Sequence[Proposer | LanguageModel],
    ledger: Ledger,
    builtin: Builtin,
    calibration: Calibration | None = None,
) -> Verdict:
    """Ask each proposer in turn while there is doubt; then keep the best for a person."""
    if findings := tuple(objections(note, ledger.books)):
        return Verdict(note, Draft(doubts=findings), findings=findings)

    def weigh(draft: Draft, *others: Draft) -> Verdict:
        return judge(Verdict(note, draft, alternatives=others), ledger, builtin, calibration)

    builtin.ledger, verdicts = ledger, []
    for proposer in proposers:
        if isinstance(proposer, LanguageModel):
            from beanproof.agent.llm.repair import Consultation

            verdict = Consultation(proposer, note, ledger, builtin.reader(ledger.books), weigh).hold()
        else:
            verdict = weigh(*drafts(proposer.propose(note, ledger.books), proposer.name))
            verdict = replace(verdict, way=(Step(proposer.name, verdict.decision),))
        verdicts.append(verdict)
        if is_conclusive(verdict):
            break
    return best_of(verdicts)


def judge(
    verdict: Verdict, ledger: Ledger, builtin: Builtin, calibration: Calibration | None = None
) -> Verdict:
    """Compile a verdict's draft in its place, guard it, and weigh the evidence for it."""
    note, draft, books = verdict.note, verdict.draft, ledger.books
    kept = verdict.alternatives
    blank = Verdict(note, draft, findings=draft.doubts, alternatives=kept, key=verdict.key, way=verdict.way)
    if not draft.text:
        return blank
    trial = ledger.attempt(draft.text)
    entries = trial.entries if trial.passes else ()
    guarded = list(trial.findings)
    for at, entry in enumerate(entries):
        others = (*entries[:at], *entries[at + 1 :])
        guarded += examine(
            Case(entry, note, note.today, ledger, builtin.reader(books), draft.by_model, others)
        )
    compiled = replace(
        blank,
        entry=trial.text or draft.text,
        effects=tuple(describe(entry, books) for entry in entries),
        transactions=entries,
        unopened=unopened(draft.text, trial.findings, books),
    )
    calibration, opens = (calibration or Calibration.load(ledger)).for_kind(Kind.of(note)), bool(trial.opens)
    if draft.by_model:
        from beanproof.agent.llm.corroboration import weigh_model

        weighing = weigh_model(compiled, guarded, opens, builtin, ledger, calibration)
    else:
        weighing = weigh_word(draft, guarded, opens, calibration)
    # The reader and the guard may raise the same doubt, with different hints.
    once: dict[object, Finding] = {}
    for found in weighing.findings:
        once.setdefault((found.code, found.message, found.severity), found)
    return replace(compiled, findings=tuple(once.values()), evidence=weighing.evidence)
