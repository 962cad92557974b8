"""`beanproof bench run`."""

import re
from pathlib import Path
from typing import Any

import click

from beanproof.bench.items import RATIOS
from beanproof.bench.modes.table import Mode
from beanproof.bench.study import PRESETS
from beanproof.cli.bench.options import (
    concurrency_option,
    effort_option,
    out_option,
    retries_option,
    timeout_option,
)
from beanproof.cli.bench.outcome import summarise, turn_progress
from beanproof.cli.options import PATH, base_url_option, number_option
from beanproof.errors import BeanproofError
from beanproof.extras import require
from beanproof.models.chat_settings import Effort

SAMPLING = 0.7
"""The temperature of repeats. At 0, every seed would give the same reply."""


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("write it as 1/2 or 2/2; shards count from 1")
    return int(match[1]), int(match[2])


@click.command
@out_option
@click.option("--model", multiple=True, metavar="NAME", help="As for add, or as in Inspect; repeatable.")
@click.option("--preset", type=click.Choice(PRESETS), help="The study's five models.")
@base_url_option
@click.option("--company", multiple=True, metavar="NAME|LEDGER", help="Or `all` (default); repeatable.")
@click.option("--ratio", multiple=True, type=click.Choice(RATIOS), help="Repeatable; by default all.")
@number_option("--pairs", "20 a chat; keyed, 60 a company.", most=9999)
@click.option(
    "--track",
    type=click.Choice(["study", "keyed"], case_sensitive=False),
    help="`keyed` sets scenarios with known entries; the default is `study`.",
)
@click.option("--cases", type=PATH, metavar="FILE", help="Your own keyed cases.")
@click.option("--file", "-f", "ledger", type=PATH, metavar="LEDGER", help="The ledger of --cases.")
@click.option("--formulas", is_flag=True, help="Give the ratios' formulas.")
@click.option("--no-example", is_flag=True, help="Leave out the example.")
@click.option("--one-turn", is_flag=True, help="One message in place of nine.")
@click.option("--prompts", type=PATH, metavar="TOML", help="Your own wording.")
@number_option("--max-tokens", "For a task's reply; by default 128, 96 a pair, and room to think.")
@number_option("--acknowledgement-tokens", "For each other reply.", 64)
@click.option(
    "--temperature",
    type=click.FloatRange(0, 2),
    metavar="T",
    help=f"By default 0, or {SAMPLING} with --repeats.",
)
@number_option("--seed", "Sent with every request, and draws the keyed cases.", 0, least=0)
@number_option("--repeats", "Hold every chat this often, each time with the next seed.", 1, most=100)
@effort_option
@concurrency_option
@retries_option
@timeout_option
@click.option("--shard", type=_shard, default="1/1", metavar="I/N", help="Hold only this part of the chats.")
@click.option(
    "--mode",
    multiple=True,
    type=click.Choice([*map(str, Mode), "all"]),
    help="Compare these on keyed items; repeatable. "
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
    company: tuple[str, ...],
    ratio: tuple[str, ...],
    pairs: int | None,
    track: str | None,
    cases: Path | None,
    ledger: Path | None,
    no_example: bool,
    prompts: Path | None,
    shard: tuple[int, int],
    mode: tuple[str, ...],
    source: Path | None,
    replay: bool,
    effort: Effort | None,
    **asked: Any,
) -> None:
    """Put models through the benchmark. The same command resumes a run that was stopped.

    \b
    beanproof bench run --model ollama/qwen3:8b --out runs/qwen3
    """
    # What is left of the flags after these are fields of the plan.
    serving = {name: asked.pop(name) for name in ("base_url", "concurrency", "retries", "timeout")}
    if asked["temperature"] is None:
        asked["temperature"] = SAMPLING if asked["repeats"] > 1 else 0.0
    models = list(dict.fromkeys([*PRESETS.get(preset or "", ()), *model]))
    if not models and not source:
        raise click.BadParameter("name a model, or pass --preset study", param_hint="--model")
    keyed = track == "keyed" or cases is not None or bool(mode)
    if keyed and (ratio or asked["formulas"] or no_example or asked["one_turn"] or prompts):
        raise click.UsageError("--ratio, --prompts and the switches belong to the study track")
    if (cases and company) or (ledger and not cases):
        raise click.UsageError("--cases takes its ledger from -f; the other runs take --company")
    if (source or replay) and not mode:
        raise click.UsageError("--from and --replay need --mode")
    from beanproof.bench.plans import PAIRS, Plan, keyed_case_sets, keyed_suite, study_suite
    from beanproof.bench.prompts import load_prompts

    case_sets = keyed_case_sets(company, cases, ledger, pairs, asked["seed"]) if keyed and not source else []
    if mode:
        if shard != (1, 1) or asked["temperature"] or asked["repeats"] > 1 or serving["concurrency"]:
            raise click.UsageError("--mode takes no --shard, --temperature, --repeats or --concurrency")
        if source and (cases or company or pairs):
            raise click.UsageError("--from brings its own items")
        from beanproof.bench.modes.running import Comparison
        from beanproof.cli.bench.modes import compare

        return compare(
            Comparison(out, serving["base_url"], asked["max_tokens"], replay, effort),
            models,
            mode,
            source or case_sets,
        )
    require("bench", "inspect_ai")
    from beanproof.bench.provider import Serving
    from beanproof.bench.running import run_suite

    ratios = tuple(name for name in RATIOS if name in ratio or not ratio)
    plan = Plan(
        "study", ratios, pairs or PAIRS, example=not no_example, prompts=load_prompts(prompts), **asked
    )
    suite = keyed_suite(plan, case_sets) if keyed else study_suite(plan, company)
    with turn_progress() as progress:
        finished = run_suite(out, suite, models, Serving(**serving), shard, progress, effort)
    summarise(finished)
    if failed := [chat for chat in finished.chats() if chat.failed]:
        raise BeanproofError(
            f"The server failed in {len(failed)} chat(s); the same command tries them again. "
            f"{failed[0].turns[-1].error}"
        )
