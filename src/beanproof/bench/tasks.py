"""The benchmark as Inspect tasks: `inspect eval beanproof/study`. A sample is one chat."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, GenerateConfig, ModelOutput, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from msgspec import convert, to_builtins

from beanproof.bench.calls import Calls, ask
from beanproof.bench.chats import Chat, Turn
from beanproof.bench.extraction import extract
from beanproof.bench.items import RATIOS, Fault, Grade, ScenarioClass, TransactionClass
from beanproof.bench.plans import PAIRS, Plan, Script, Suite, keyed_case_sets, keyed_suite, study_suite
from beanproof.bench.prompts import load_prompts
from beanproof.bench.provider import RETRIES, TIMEOUT, limited
from beanproof.bench.scoring import ItemGrader, item_grader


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
    return _standalone(study_suite(plan, _listed(company)))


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
    case_sets = keyed_case_sets(_listed(company), files[0], files[1], pairs, seed)
    return _standalone(keyed_suite(Plan(seed=seed, max_tokens=max_tokens), case_sets))


def _standalone(suite: Suite) -> Task:
    """A task for Inspect's own commands, whose default is to retry for ever."""
    made = assemble(suite, suite.scripts, item_grader(suite.companies.__getitem__))
    made.config.max_retries, made.config.attempt_timeout = RETRIES, TIMEOUT
    return made


def assemble(
    suite: Suite,
    chats: Sequence[Script],
    grader: ItemGrader,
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
    plan, journal = suite.plan, calls or Calls()

    # Defined here, since Inspect would write a solver's arguments into its log.
    @solver
    def converse() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            on_chat(await _converse(state, journal, plan.seed, on_turn))
            return state

        return solve

    @scorer(metrics={"*": [mean(), stderr()]})
    def classes() -> Scorer:
        async def score(state: TaskState, target: Target) -> Score:
            chat = convert(state.store.get("chat"), Chat)
            return _score([grader(item) for item in extract(chat)], plan.track)

        return score

    return Task(
        samples,
        solver=converse(),
        scorer=classes(),
        name=plan.track,
        config=GenerateConfig(temperature=plan.temperature, seed=plan.seed),
        metadata={"beanproof": suite.settings()},
        fail_on_error=False,
    )


async def _converse(state: TaskState, calls: Calls, seed: int, on_turn: Callable[[], None]) -> Chat:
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
                config = limited(get_model(), *limit).merge(GenerateConfig(seed=seed + chat.repeat - 1))
                turn = await ask(get_model(), state.messages, config, calls)
                calls.remember(chat.id, turns, turn)
            state.messages.append(ChatMessageAssistant(content=turn.reply))
            turns.append(turn)
        on_turn()
    state.output = ModelOutput.from_content(chat.model, turns[-1].reply)
    chat = replace(chat, turns=tuple(turns))
    state.store.set("chat", to_builtins(chat))
    return chat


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
