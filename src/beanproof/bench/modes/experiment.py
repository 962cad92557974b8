"""The same items with and without a schema, feedback and the guard."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from beanproof.agent.calibration.thresholds import BUILTIN, Calibration
from beanproof.agent.llm.repair import Consultation, Method
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.proposers import AnyProposer, Builtin, LanguageModel
from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.bench.modes.replies import RecordedChat, Recording, Time
from beanproof.bench.modes.table import Mode, Outcome
from beanproof.bench.modes.tasks import Task
from beanproof.errors import BeanproofError
from beanproof.findings import Code, Severity
from beanproof.models.chat import ChatFailed, Meter, Reply, Request
from beanproof.models.chat_settings import Settings
from beanproof.models.encoder import Encoder

UNAIDED = "imported/no-model"
"""The entrant that takes imported outputs as they are, or mends them, and asks no model."""

_METHODS = {
    Mode.ONE_SHOT: Method(structured=False, rounds=1, mends=False),
    Mode.COMPILER_LOOP: Method(structured=False, mends=False),
    Mode.CONSTRAINED: Method(rounds=1, mends=False),
    Mode.AGENT: Method(),
}


@dataclass(frozen=True, slots=True)
class Entrant:
    """One row of the table: a proposer, or a cascade of them, in one mode."""

    models: tuple[str, ...]
    mode: Mode


def entrants(names: Sequence[str], modes: Sequence[Mode], imported: bool) -> list[Entrant]:
    """Pair each name with the modes that it can take. Commas join the proposers of a cascade."""
    found = []
    for name in dict.fromkeys(names or [UNAIDED]):
        models = tuple(part.strip() for part in name.split(","))
        alone = len(models) == 1 and models != (BUILTIN,)
        if imported:
            takes = {Mode.ONE_SHOT, Mode.AGENT} if name == UNAIDED else {Mode.COMPILER_LOOP, Mode.AGENT}
        else:
            takes = set(Mode) if alone else {Mode.AGENT}
        if imported and not alone:
            raise BeanproofError(
                f"{name} can't start from imported outputs. Name one language model, or none."
            )
        if takes.isdisjoint(modes):
            raise BeanproofError(f"Here {name} runs only in the modes {', '.join(sorted(takes))}.")
        found += [Entrant(models, mode) for mode in Mode if mode in modes and mode in takes]
    return found


class _Absent:
    def ask(self, request: Request, meter: Meter) -> Reply:
        raise ChatFailed(UNAIDED, "no model is named")


class Experiment:
    """Puts entrants through tasks. No model is calibrated here, so none is accepted on its own word."""

    def __init__(
        self, field: Sequence[Entrant], recording: Recording, connect: Callable[[str], LanguageModel]
    ) -> None:
        self._field, self._recording, self._encoder = field, recording, cache(Encoder.load)
        self._models = {UNAIDED: LanguageModel(Settings(UNAIDED), _Absent())}
        for name in {name for entrant in field for name in entrant.models} - {BUILTIN, UNAIDED}:
            model = connect(name)
            self._models[name] = replace(model, chat=RecordedChat(name, model.chat, recording))

    def outcomes(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        """Take one company at a time, so that each prompt begins like the one before it."""
        for _, group in groupby(tasks, key=lambda task: task.company):
            together = list(group)
            # Loading the reader is no part of any one item's time.
            pipeline = Pipeline(together[0].ledger, calibration=Calibration(), encoder=self._encoder)
            pipeline.reader.read(together[0].note)
            # The loops go first: a second round is cheaper while the engine still holds the first.
            for entrant in sorted(self._field, key=lambda one: -_METHODS[one.mode].rounds):
                yield from (self._attempt(pipeline, entrant, task) for task in together)

    def _attempt(self, pipeline: Pipeline, entrant: Entrant, task: Task) -> Outcome:
        pipeline.reader.analyse.cache_clear()
        failures, start = self._recording.failures, Time.now() + self._recording.saved
        verdict = self._verdict(pipeline, entrant, task)
        took = Time.now() + self._recording.saved - start
        accepted = verdict.decision is Decision.ACCEPT
        return Outcome(
            id=task.id,
            entrant=" then ".join(entrant.models),
            mode=entrant.mode,
            answerable=task.answerable,
            decision=verdict.decision.value,
            compiles=bool(verdict.transactions),
            right=task.is_right(verdict.transactions),
            mended=any(finding.code == Code.MENDED for finding in verdict.findings),
            proposer=verdict.draft.author,
            evidence=verdict.evidence if accepted else None,
            entry=verdict.entry,
            findings=[found.code for found in verdict.findings if found.severity is not Severity.NOTICE],
            rounds=sum(step.rounds for step in verdict.way),
            input_tokens=sum(step.input_tokens for step in verdict.way),
            output_tokens=sum(step.output_tokens for step in verdict.way),
            seconds=took.wall,
            cpu_seconds=took.cpu,
            unanswered=self._recording.failures > failures,
        )

    def _verdict(self, pipeline: Pipeline, entrant: Entrant, task: Task) -> Verdict:
        note, ledger = task.note, pipeline.ledger
        if entrant.mode is Mode.AGENT and task.opening is None:
            proposers: list[AnyProposer] = [
                Builtin() if name == BUILTIN else self._models[name] for name in entrant.models
            ]
            return pipeline.having(proposers, Calibration()).propose(note)

        def guard(draft: Draft) -> Verdict:
            return pipeline.judge(Verdict(note, draft))

        def compile_only(draft: Draft) -> Verdict:
            if not draft.text:
                return Verdict(note, draft, findings=draft.doubts)
            trial = ledger.attempt(draft.text)
            entries = trial.entries if trial.passes else ()
            return Verdict(note, draft, trial.text, trial.findings, transactions=entries)

        (name,), method = entrant.models, _METHODS[entrant.mode]
        if task.opening is not None:
            method = replace(method, structured=False, rounds=1 if name == UNAIDED else method.rounds)
        weigh = guard if entrant.mode is Mode.AGENT else compile_only
        return Consultation(self._models[name], note, ledger, pipeline.reader, weigh, method).hold(
            task.opening
        )
