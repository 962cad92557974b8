"""`beanproof bench judge`."""

import asyncio
from typing import Any

import click

from beanproof.cli.bench.options import concurrency_option, effort_option, retries_option, timeout_option
from beanproof.cli.bench.outcome import turn_progress
from beanproof.cli.options import base_url_option, json_option, number_option
from beanproof.cli.terminal.screen import print_json
from beanproof.errors import BeanproofError
from beanproof.extras import require
from beanproof.models.chat_settings import Effort


@click.command
@click.option("--model", required=True, metavar="NAME", help="The judge, named as for add or as in Inspect.")
@base_url_option
@number_option("--max-tokens", "For each reply; by default 256, and room to think.")
@effort_option
@concurrency_option
@retries_option
@timeout_option
@json_option
def judge(model: str, max_tokens: int | None, effort: Effort | None, as_json: bool, **serving: Any) -> None:
    """Test a model as a judge of sound and absurd pairs, beside the grader.

    \b
    beanproof bench judge --model ollama/qwen3:8b
    """
    require("bench", "inspect_ai")
    from beanproof.bench.grading import Grader
    from beanproof.bench.judge.asking import ask_judge
    from beanproof.bench.judge.pairs import Opinion, load_pairs
    from beanproof.bench.judge.scores import Judged, judged_fields, tables
    from beanproof.bench.provider import Serving, connect
    from beanproof.cli.bench.tables import print_tables

    client, known_pairs, grader = connect(model, Serving(**serving), effort), load_pairs(), Grader()
    # Graded first, so that a missing encoder is found before any call is paid for.
    grades = [grader.grade(known.item) for known in known_pairs]
    with turn_progress() as progress:
        turns = asyncio.run(ask_judge(client, known_pairs, max_tokens, progress))
    pairs = list(map(Judged, known_pairs, turns, grades))
    if as_json:
        print_json(judged_fields(model, pairs))
    else:
        print_tables(tables(model, pairs))
    if failed := [pair.turn for pair in pairs if pair.opinion is Opinion.SERVER_FAILURE]:
        raise BeanproofError(f"The server failed on {len(failed)} of {len(pairs)} pairs. {failed[0].error}")
