"""`beanproof bench run`."""

import re
from enum import StrEnum
from pathlib import Path

import click

from beanproof.bench.items import RATIOS
from beanproof.bench.study import PRESETS
from beanproof.cli.bench.modes import compare, modes_named
from beanproof.cli.bench.outcome import out_option, summarise, turn_progress
from beanproof.cli.options import PATH
from beanproof.errors import BeanproofError
from beanproof.extras import require


class Track(StrEnum):
    STUDY = "study"
    KEYED = "keyed"


@click.command
@out_option
@click.option("--model", multiple=True, metavar="NAME", help="As in Inspect, or local/...; repeatable.")
@click.option("--preset", metavar="NAME", help="`study`: its five models.")
@click.option("--base-url", metavar="URL", help="Where the server is.")
@click.option(
    "--company",
    multiple=True,
    metavar="NAME|LEDGER",
    help="A company, a ledger file or `all` (default); repeatable.",
)
@click.option("--ratio", multiple=True, metavar="NAME", help="current, quick or cash; repeatable.")
@click.option("--pairs", type=click.IntRange(1, 9999), metavar="N", help="20 a chat; keyed, 60 a company.")
@click.option(
    "--track",
    type=click.Choice(Track, case_sensitive=False),
    default="study",
    show_default=True,
    help="`keyed` sets scenarios with known entries.",
)
@click.option("--cases", type=PATH, metavar="FILE", help="Your own keyed cases.")
@click.option("--file", "-f", "ledger", type=PATH, metavar="LEDGER", help="The ledger of --cases.")
@click.option("--formulas", is_flag=True, help="Give the ratios' formulas.")
@click.option("--no-example", is_flag=True, help="Leave out the example.")
@click.option("--one-turn", is_flag=True, help="One message in place of nine.")
@click.option("--prompts", type=PATH, metavar="TOML", help="Your own wording.")
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    metavar="N",
    help="For a task's reply; by default 128, and 96 a pair.",
)
@click.option(
    "--acknowledgement-tokens",
    type=click.IntRange(1),
    metavar="N",
    default=64,
    show_default=True,
    help="For each other reply.",
)
@click.option("--temperature", type=click.FloatRange(0, 2), metavar="T", default=0, show_default=True)
@click.option("--seed", type=click.IntRange(0), metavar="N", default=0, show_default=True)
@click.option(
    "--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Chats at a time; 16 for a server."
)
@click.option(
    "--retries", type=click.IntRange(0, 10), metavar="N", default=3, show_default=True, help="For each call."
)
@click.option(
    "--timeout",
    type=click.IntRange(1),
    metavar="N",
    default=1800,
    show_default=True,
    help="Seconds for each attempt.",
)
@click.option(
    "--shard", default="1/1", show_default=True, metavar="I/N", help="Hold only this part of the chats."
)
@click.option(
    "--mode",
    multiple=True,
    metavar="NAME",
    help="Compare one-shot, constrained, compiler-loop, agent or all on keyed items; repeatable. "
    "A --model may then be builtin, or a cascade such as builtin,ollama/qwen3:8b.",
)
@click.option(
    "--from", "source", type=PATH, metavar="RUN", help="With --mode, start from this run's outputs."
)
@click.option("--replay", is_flag=True, help="With --mode, print the table from recorded replies alone.")
def run(
    out: Path,
    model: tuple[str, ...],
    preset: str | None,
    base_url: str | None,
    company: tuple[str, ...],
    ratio: tuple[str, ...],
    pairs: int | None,
    track: Track,
    cases: Path | None,
    ledger: Path | None,
    formulas: bool,
    no_example: bool,
    one_turn: bool,
    prompts: Path | None,
    max_tokens: int | None,
    acknowledgement_tokens: int,
    temperature: float,
    seed: int,
    concurrency: int | None,
    retries: int,
    timeout: int,
    shard: str,
    mode: tuple[str, ...],
    source: Path | None,
    replay: bool,
) -> None:
    """Put models through the benchmark. The same command resumes a run that was stopped.

    \b
    beanproof bench run --model ollama/qwen3:8b --out runs/qwen3
    """
    models = [] if source and not (model or preset) else _models(model, preset)
    ratios = _ratios(ratio)
    part = _shard(shard)
    keyed = track is Track.KEYED or cases is not None or bool(mode)
    if keyed and (ratio or formulas or no_example or one_turn or prompts):
        raise click.UsageError("--ratio, --prompts and the switches belong to the study track")
    if (cases and company) or (ledger and not cases):
        raise click.UsageError("--cases takes its ledger from -f; the other runs take --company")
    if (source or replay) and not mode:
        raise click.UsageError("--from and --replay need --mode")
    if mode:
        if part != (1, 1) or temperature or concurrency or (source and (cases or company or pairs)):
            raise click.UsageError(
                "--mode takes no --shard, --temperature or --concurrency, and --from brings its own items"
            )
        from beanproof.bench.modes.contest import entrants
        from beanproof.bench.modes.running import Comparison
        from beanproof.bench.modes.tasks import imported_tasks, keyed_tasks

        field = entrants(models, modes_named(mode), imported=source is not None)
        tasks = imported_tasks(source) if source else keyed_tasks(company, cases, ledger, pairs, seed)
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
    exam = keyed_exam(plan, company, cases, ledger, pairs) if keyed else study_exam(plan, company)
    serving = Serving(base_url, concurrency, retries, timeout)
    with turn_progress() as progress:
        finished = run_exam(out, exam, models, serving, part, progress)
    summarise(finished)
    if failed := [chat for chat in finished.chats() if chat.failed]:
        raise BeanproofError(
            f"The server failed in {len(failed)} chat(s); the same command tries them again. "
            f"{failed[0].turns[-1].error}"
        )


def _models(names: tuple[str, ...], preset: str | None) -> list[str]:
    if preset and preset not in PRESETS:
        raise click.BadParameter(f"the presets are: {', '.join(PRESETS)}", param_hint="--preset")
    if not names and not preset:
        raise click.BadParameter("name a model, or pass --preset study", param_hint="--model")
    return list(dict.fromkeys([*PRESETS.get(preset or "", ()), *names]))


def _ratios(names: tuple[str, ...]) -> tuple[str, ...]:
    if set(names) - set(RATIOS):
        raise click.BadParameter(f"the ratios are: {', '.join(RATIOS)}", param_hint="--ratio")
    return tuple(name for name in RATIOS if name in names or not names)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write it as 1/2 or 2/2; shards count from 1", param_hint="--shard")
    return int(match[1]), int(match[2])
