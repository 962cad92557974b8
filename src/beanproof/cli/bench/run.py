"""`beanproof bench run`."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from beanproof.bench.items import RATIOS
from beanproof.bench.study import PRESETS
from beanproof.cli.bench.modes import compare, modes_named
from beanproof.cli.bench.outcome import Out, summarise, turn_progress
from beanproof.errors import BeanproofError
from beanproof.extras import require


class Track(StrEnum):
    STUDY = "study"
    KEYED = "keyed"


def run(
    out: Out,
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="As in Inspect, or local/...; repeatable.")
    ] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="`study`: its five models.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the server is.")] = None,
    company: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|LEDGER", help="A company, a ledger file or `all` (default); repeatable."),
    ] = None,
    ratio: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="current, quick or cash; repeatable.")
    ] = None,
    pairs: Annotated[
        int | None, typer.Option(min=1, max=9999, help="20 a chat; keyed, 60 a company.")
    ] = None,
    track: Annotated[Track, typer.Option(help="`keyed` sets scenarios with known entries.")] = Track.STUDY,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own keyed cases.")] = None,
    ledger: Annotated[
        Path | None, typer.Option("--file", "-f", metavar="LEDGER", help="The ledger of --cases.")
    ] = None,
    formulas: Annotated[bool, typer.Option("--formulas", help="Give the ratios' formulas.")] = False,
    no_example: Annotated[bool, typer.Option("--no-example", help="Leave out the example.")] = False,
    one_turn: Annotated[bool, typer.Option("--one-turn", help="One message in place of nine.")] = False,
    prompts: Annotated[Path | None, typer.Option(metavar="TOML", help="Your own wording.")] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="For a task's reply; by default 128, and 96 a pair.")
    ] = None,
    acknowledgement_tokens: Annotated[int, typer.Option(min=1, help="For each other reply.")] = 64,
    temperature: Annotated[float, typer.Option(min=0, max=2)] = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Chats at a time; 16 for a server.")
    ] = None,
    retries: Annotated[int, typer.Option(min=0, max=10, help="For each call.")] = 3,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds for each attempt.")] = 1800,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Hold only this part of the chats.")] = "1/1",
    mode: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Compare one-shot, constrained, compiler-loop, agent or all on keyed items; repeatable. "
            "A --model may then be builtin, or a cascade such as builtin,ollama/qwen3:8b.",
        ),
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="RUN", help="With --mode, start from this run's outputs.")
    ] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="With --mode, print the table from recorded replies alone.")
    ] = False,
) -> None:
    """Put models through the benchmark. The same command resumes a run that was stopped.

    \b
    beanproof bench run --model ollama/qwen3:8b --out runs/qwen3
    """
    models = [] if source and not (model or preset) else _models(model or [], preset)
    ratios = _ratios(ratio or [])
    part = _shard(shard)
    keyed = track is Track.KEYED or cases is not None or bool(mode)
    if keyed and (ratio or formulas or no_example or one_turn or prompts):
        raise typer.BadParameter("--ratio, --prompts and the switches belong to the study track")
    if (cases and company) or (ledger and not cases):
        raise typer.BadParameter("--cases takes its ledger from -f; the other runs take --company")
    if (source or replay) and not mode:
        raise typer.BadParameter("--from and --replay need --mode")
    if mode:
        if part != (1, 1) or temperature or concurrency or (source and (cases or company or pairs)):
            raise typer.BadParameter(
                "--mode takes no --shard, --temperature or --concurrency, and --from brings its own items"
            )
        from beanproof.bench.modes import entrants
        from beanproof.bench.modes_running import Comparison
        from beanproof.bench.modes_tasks import imported_tasks, keyed_tasks

        field = entrants(models, modes_named(mode), imported=source is not None)
        tasks = imported_tasks(source) if source else keyed_tasks(company or [], cases, ledger, pairs, seed)
        return compare(Comparison(out, base_url, max_tokens, replay), field, tasks)
    require("bench", "inspect_ai", "openai")
    from beanproof.bench.plans import PAIRS, Plan, keyed_exam, study_exam
    from beanproof.bench.prompts import load_prompts
    from beanproof.bench.running import Serving, run_exam

    plan = Plan(
        ratios=ratios,
        pairs=pairs or PAIRS,
        formulas=formulas,
        example=not no_example,
        one_turn=one_turn,
        seed=seed,
        temperature=temperature,
        max_tokens=max_tokens,
        acknowledgement_tokens=acknowledgement_tokens,
        prompts=load_prompts(prompts),
    )
    names = company or []
    exam = keyed_exam(plan, names, cases, ledger, pairs) if keyed else study_exam(plan, names)
    serving = Serving(base_url, concurrency, retries, timeout)
    with turn_progress() as progress:
        finished = run_exam(out, exam, models, serving, part, progress)
    summarise(finished)
    if failed := [chat for chat in finished.chats() if chat.failed]:
        raise BeanproofError(
            f"The server failed in {len(failed)} chat(s); the same command tries them again. "
            f"{failed[0].turns[-1].error}"
        )


def _models(names: list[str], preset: str | None) -> list[str]:
    if preset and preset not in PRESETS:
        raise typer.BadParameter(f"the presets are: {', '.join(PRESETS)}", param_hint="--preset")
    if not names and not preset:
        raise typer.BadParameter("name a model, or pass --preset study", param_hint="--model")
    return list(dict.fromkeys([*PRESETS.get(preset or "", ()), *names]))


def _ratios(names: list[str]) -> tuple[str, ...]:
    if set(names) - set(RATIOS):
        raise typer.BadParameter(f"the ratios are: {', '.join(RATIOS)}", param_hint="--ratio")
    return tuple(name for name in RATIOS if name in names or not names)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise typer.BadParameter("write it as 1/2 or 2/2; shards count from 1", param_hint="--shard")
    return int(match[1]), int(match[2])
