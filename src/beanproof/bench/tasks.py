"""The benchmark as Inspect tasks: `inspect eval beanproof/study`. A sample is one chat."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, GenerateConfig, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from msgspec import convert, to_builtins

from beanproof.bench.calls import Calls
from beanproof.bench.chats import Chat, Turn
from beanproof.bench.extraction import extract
from beanproof.bench.items import RATIOS, Fault, Grade, ScenarioClass, TransactionClass
from beanproof.bench.marking import Marker, marker_for
from beanproof.bench.plans import PAIRS, Exam, Plan, Script, keyed_exam, keyed_papers, study_exam
from beanproof.bench.prompts import load_prompts
from beanproof.bench.provider import RETRIES, TIMEOUT
from beanproof.errors import BeanproofError

_MOST_ERROR_CHARACTERS = 500


@task
def study(
    company: str | list[str] = "all",
    ratio: str | list[str] | None = None,
    pairs: int = PAIRS,
    formulas: bool = False,
    example: bool = True,
    one_turn: bool = False,
    prompts: str | None = None,
    max_tokens: int | None = None,
    seed: int = 0,
) -> Task:
    """LLMFinLiteracy: invent scenarios that move a liquidity ratio, then record them in Beancount."""
    plan = Plan(
        ratios=tuple(_listed(ratio or list(RATIOS))),
        pairs=pairs,
        formulas=formulas,
        example=example,
        one_turn=one_turn,
        seed=seed,
        max_tokens=max_tokens,
        prompts=load_prompts(Path(prompts) if prompts else None),
    )
    return _standalone(study_exam(plan, _listed(company)))


@task
def keyed(
    company: str | list[str] = "all",
    pairs: int | None = None,
    cases: str | None = None,
    ledger: str | None = None,
    max_tokens: int | None = None,
    seed: int = 0,
) -> Task:
    """Record scenarios whose right entry is known. They are graded by their exact postings."""
    files = [Path(name) if name else None for name in (cases, ledger)]
    papers = keyed_papers(_listed(company), files[0], files[1], pairs, seed)
    return _standalone(keyed_exam(Plan(seed=seed, max_tokens=max_tokens), papers))


def _standalone(exam: Exam) -> Task:
    """A task for Inspect's own commands, whose default is to retry for ever."""
    made = assemble(exam, exam.scripts, marker_for(exam.companies.__getitem__))
    made.config.max_retries, made.config.attempt_timeout = RETRIES, TIMEOUT
    return made


def assemble(
    exam: Exam,
    chats: Sequence[Script],
    marker: Marker,
    calls: Calls | None = None,
    on_turn: Callable[[], None] = lambda: None,
    on_chat: Callable[[Chat], None] = lambda chat: None,
) -> Task:
    """Make the task that holds some chats and grades them."""
    samples = [
        Sample(
            script.prompts[0],
            id=script.chat.id.removeprefix(f"{script.chat.model}-"),
            metadata={"chat": to_builtins(script.chat), "prompts": script.prompts, "limits": script.limits},
        )
        for script in chats
    ]
    plan, journal = exam.plan, calls or Calls()

    # Defined here, since Inspect would write a solver's arguments into its log.
    @solver
    def converse() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            on_chat(await _converse(state, journal, on_turn))
            return state

        return solve

    @scorer(metrics={"*": [mean(), stderr()]})
    def classes() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            chat = convert(state.store.get("chat"), Chat)
            return _score([marker(item) for item in extract(chat)], plan.track)

        return score

    return Task(
        samples,
        solver=converse(),
        scorer=classes(),
        name=plan.track,
        config=GenerateConfig(temperature=plan.temperature, seed=plan.seed),
        metadata={"beanproof": exam.settings()},
        fail_on_error=False,
    )


async def _converse(state: TaskState, calls: Calls, on_turn: Callable[[], None]) -> Chat:
    chat = convert(state.metadata["chat"], Chat)
    if not chat.model:
        chat = chat.with_model(str(state.model).removeprefix("beanproof/"))
    state.messages = []
    turns: list[Turn] = []
    for prompt, limit in zip(state.metadata["prompts"], state.metadata["limits"], strict=True):
        if turns and turns[-1].fault is Fault.SERVER_FAILURE:
            turns.append(Turn(prompt, "", Fault.SERVER_FAILURE, turns[-1].error))
        else:
            state.messages.append(ChatMessageUser(content=prompt))
            turn = calls.recall(chat.id, turns, prompt)
            if turn is None:
                turn = await _ask(state, prompt, limit, calls)
                calls.remember(chat.id, turns, turn)
            state.messages.append(ChatMessageAssistant(content=turn.reply))
            turns.append(turn)
        on_turn()
    chat = replace(chat, turns=tuple(turns))
    state.store.set("chat", to_builtins(chat))
    return chat


async def _ask(state: TaskState, prompt: str, limit: int, calls: Calls) -> Turn:
    if calls.given_up:
        return Turn(prompt, "", Fault.SERVER_FAILURE, "Not asked, as the calls before it all failed.")
    try:
        output = await get_model().generate(state.messages, config=GenerateConfig(max_tokens=limit))
    except Exception as error:  # Every provider raises classes of its own.
        return Turn(prompt, "", Fault.SERVER_FAILURE, _cause(error))
    state.output = output
    if output.empty:
        return Turn(prompt, "", Fault.SERVER_FAILURE, "The server's answer held no message.")
    if output.stop_reason == "content_filter":
        return Turn(prompt, "", Fault.SERVER_FAILURE, "The server's content filter withheld the reply.")
    usage = output.usage
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0) if usage else 0
    tokens = (usage.input_tokens + cached, usage.output_tokens) if usage else (0, 0)
    if output.stop_reason == "model_length" and not tokens[1]:
        # Inspect gives the server's refusal in place of a reply.
        return Turn(prompt, "", Fault.CUT_OFF, "The chat is longer than the model's context.", *tokens)
    cut = output.stop_reason in {"max_tokens", "model_length"}
    return Turn(prompt, output.completion, Fault.CUT_OFF if cut else None, "", *tokens)


def _cause(error: BaseException) -> str:
    """Word the provider's own error, which Inspect wraps in its retries and a copy of the request."""
    while error.__cause__ and type(error).__name__ in {"RetryError", "RuntimeError", "ModelGenerateError"}:
        error = error.__cause__
    kind = "" if isinstance(error, BeanproofError) else f"{type(error).__name__}: "
    return (kind + " ".join(str(error).split()))[:_MOST_ERROR_CHARACTERS]


def _score(grades: Sequence[Grade], track: str) -> Score:
    """Give each class's share of a chat's pairs. Faults have their own share, and count in no other."""
    value = {"fault": sum(grade.transaction_class is None for grade in grades) / len(grades)}
    value |= _shares(TransactionClass, [grade.transaction_class for grade in grades])
    if track == "study":
        value |= _shares(ScenarioClass, [grade.scenario_class for grade in grades])
    lines = (
        f"{number}. {grade.scenario_class or '-'} / {grade.transaction_class or '-'}: "
        f"{grade.scenario_reason} {grade.transaction_reason}"
        for number, grade in enumerate(grades, 1)
    )
    return Score(value=value, explanation="\n".join(lines))


def _shares(classes: Iterable[str], given: Sequence[str | None]) -> dict[str, float]:
    graded = [name for name in given if name]
    # Inspect's metrics pass over NaN.
    return {str(name): graded.count(name) / len(graded) if graded else math.nan for name in classes}


def _listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names
