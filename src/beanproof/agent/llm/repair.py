"""The repair loop: a language model answers, and hears what the compiler and the guard found."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from beanproof.agent.decide import rank
from beanproof.agent.llm.prompt import Prompt, prompt_for
from beanproof.agent.llm.replies import Answer, read_reply
from beanproof.agent.llm.transcript import facts_of, transcribe
from beanproof.agent.llm.uncertainty import SAMPLES, SAMPLING_TEMPERATURE, sample_certainty, token_certainty
from beanproof.agent.mending import Mending, mend
from beanproof.agent.proposers import LanguageModel
from beanproof.agent.verdict import Decision, Draft, Evidence, Step, Verdict
from beanproof.findings import Code, Finding, Policy, Severity
from beanproof.history.identity import Substance, are_same, substance
from beanproof.ledger.ledger import Ledger
from beanproof.models.chat import ChatFailed, Meter
from beanproof.notes import Note
from beanproof.reading.reader import Reader

MOST_ROUNDS = 4

_COACHED = Code.COACHED.finding("The model changed its entry after hearing the guard's doubts.")


@dataclass(frozen=True, slots=True)
class Method:
    """How a model is asked. The default is the agent's way; the benchmark compares it with less."""

    structured: bool = True
    rounds: int = MOST_ROUNDS
    mends: bool = True


@dataclass(frozen=True)
class Consultation:
    """One model's work on one note."""

    model: LanguageModel
    note: Note
    ledger: Ledger
    reader: Reader
    judge: Callable[[Draft], Verdict]
    method: Method = Method()

    def hold(self, opening: str | None = None) -> Verdict:
        """Ask until an answer passes or repeats. `opening` is a first answer that was given elsewhere."""
        prompt = prompt_for(self.note, self.reader, self.model.settings, self.method.structured)
        meter, verdicts, seen = Meter(), list[Verdict](), set[object]()
        ceiling: float | None = None
        certainty: float | None
        while len(verdicts) < self.method.rounds:
            if opening is not None and not verdicts:
                answer, text, certainty = Answer(opening), opening, 0.0
            else:
                try:
                    reply = self.model.chat.ask(prompt.request, meter)
                except ChatFailed as error:
                    return self._outcome(verdicts, meter, Code.MODEL_FAILED.finding(str(error)))
                answer = read_reply(reply)
                text, certainty = transcribe(answer, self.note, self.reader), token_certainty(reply, answer)
            verdict = self.judge(self._draft(text, answer.fault, certainty, verdicts, ceiling))
            if same := [old for old in verdicts if _repeats(verdict, old)]:
                # The model stands by an entry, which therefore owes nothing to what it has heard since.
                verdicts.append(same[0])
                break
            if certainty is None:
                verdict = self._sampled(verdict, prompt, meter, ceiling)
            verdicts.append(verdict)
            faults = _faults(verdict)
            said = substance(self.ledger.attempt(verdict.draft.text).entries) or verdict.findings
            if not faults or said in seen:
                break
            seen.add(said)
            if verdict.transactions:
                # From here on it may only be copying a hint, which says nothing of how sure it is.
                ceiling = verdict.confidence
            prompt = prompt.after(answer.source, faults)
        return self._outcome(verdicts, meter)

    def _draft(
        self,
        text: str,
        fault: Finding | None,
        certainty: float | None,
        earlier: list[Verdict],
        ceiling: float | None,
    ) -> Draft:
        name = self.model.name
        if not text:
            declined = Code.NO_ENTRY.finding(f"{name} finds no entry in this note.")
            return Draft(author=name, doubts=(fault or declined,))
        mending = mend(text, self.note, self.ledger, self.reader) if self.method.mends else Mending(text)
        doubts = (*mending.changes, *self._plugs(text, earlier), *([] if ceiling is None else [_COACHED]))
        return Draft(mending.text, _capped(certainty or 0.0, ceiling), name, doubts)

    def _sampled(self, verdict: Verdict, prompt: Prompt, meter: Meter, ceiling: float | None) -> Verdict:
        """Without logprobs, certainty takes requests, so it is measured only where it could decide."""
        own = substance(verdict.transactions)

        def given(samples: list[Substance]) -> Verdict:
            return self.judge(
                replace(verdict.draft, confidence=_capped(sample_certainty(own, samples), ceiling))
            )

        if not own or (hoped := given([own] * SAMPLES)).evidence is not Evidence.CERTAINTY:
            return verdict
        return given(self._samples(prompt, meter)) if hoped.decision is Decision.ACCEPT else verdict

    def _samples(self, prompt: Prompt, meter: Meter) -> list[Substance]:
        samples = []
        for seed in range(1, SAMPLES + 1):
            request = replace(prompt.request, temperature=SAMPLING_TEMPERATURE, seed=seed)
            try:
                answer = read_reply(self.model.chat.ask(request, meter))
            except ChatFailed:
                break
            samples.append(substance(self.ledger.attempt(transcribe(answer, self.note, self.reader)).entries))
        return samples

    def _plugs(self, text: str, earlier: list[Verdict]) -> list[Finding]:
        """Doubt a posting that does nothing but take up what an earlier answer was out by."""
        now = substance(self.ledger.attempt(text).entries)
        stated = {figure.value for figure in facts_of(self.note, self.reader).figures}
        for verdict in earlier:
            if any(finding.code == Code.UNBALANCED for finding in verdict.findings):
                before = substance(self.ledger.attempt(verdict.draft.text).entries)
                if len(before) > 1 and before < now and len(now - before) == 1:
                    ((account, *_, number),) = now - before
                    if abs(number) not in stated:
                        message = f"{account} was added only to make the entry balance."
                        return [Code.PLUG_POSTING.finding(message)]
        return []

    def _outcome(self, verdicts: list[Verdict], meter: Meter, failure: Finding | None = None) -> Verdict:
        """A model's failure is no fault of the note, which goes on to the next proposer or to a person."""
        name = self.model.name
        usable = [verdict for verdict in verdicts if verdict.decision is not Decision.REJECT]
        if usable:
            best = min(reversed(usable), key=rank)
            if failure:
                best = self.judge(replace(best.draft, doubts=(*best.draft.doubts, failure)))
        else:
            last = verdicts[-1].findings if verdicts else ()
            doubts = [_passed_up(found, name) for found in last if found.severity is Severity.REJECT]
            best = self.judge(Draft(author=name, doubts=(*doubts, *([failure] if failure else []))))
        cost = len(verdicts), meter.requests, meter.input_tokens, meter.output_tokens
        return replace(best, way=(Step(name, best.decision, *cost),))


def _repeats(verdict: Verdict, earlier: Verdict) -> bool:
    """Whether an answer is an earlier one again, with nothing put right."""
    return bool(earlier.transactions and _faults(verdict)) and are_same(
        verdict.transactions, earlier.transactions
    )


def _faults(verdict: Verdict) -> list[Finding]:
    """What to tell the model; nothing if it should not be asked again."""
    standing = [found for found in verdict.findings if found.severity is not Severity.NOTICE]
    if any(found.has(Policy.FINAL) for found in standing):
        return []
    return [found for found in standing if found.severity is Severity.REJECT or found.has(Policy.REPAIRED)]


def _passed_up(refusal: Finding, model: str) -> Finding:
    if refusal.code == Code.NOT_A_TRANSACTION:
        return refusal
    return Finding(refusal.code, f"The answer of {model} was refused: {refusal.message}", Severity.REVIEW)


def _capped(certainty: float, ceiling: float | None) -> float:
    return certainty if ceiling is None else min(certainty, ceiling)
