"""`beanproof bench judge`."""

import click

from beanproof.cli.bench.outcome import turn_progress
from beanproof.cli.options import json_option
from beanproof.cli.screen import print_json
from beanproof.errors import BeanproofError
from beanproof.extras import require


@click.command
@click.option("--model", required=True, metavar="NAME", help="The judge: as in Inspect, or local/...")
@click.option("--base-url", metavar="URL", help="Where the server is.")
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    metavar="N",
    default=256,
    show_default=True,
    help="For each reply; more for a model that thinks.",
)
@click.option("--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Requests at a time.")
@click.option(
    "--retries", type=click.IntRange(0, 10), metavar="N", default=3, show_default=True, help="For each call."
)
@click.option(
    "--timeout",
    type=click.IntRange(1),
    metavar="N",
    default=600,
    show_default=True,
    help="Seconds for each attempt.",
)
@json_option
def judge(
    model: str,
    base_url: str | None,
    max_tokens: int,
    concurrency: int | None,
    retries: int,
    timeout: int,
    as_json: bool,
) -> None:
    """Test a model as a judge of sound and absurd pairs, beside the grader and the guard.

    \b
    beanproof bench judge --model ollama/qwen3:8b
    """
    require("bench", "inspect_ai", "openai")
    from beanproof.bench.grading import Grader
    from beanproof.bench.judge.exhibits import Opinion, load_exhibits
    from beanproof.bench.judge.hearing import hear
    from beanproof.bench.judge.tally import Judged, judged_fields, tables
    from beanproof.bench.running import Serving
    from beanproof.bench.servers import connect
    from beanproof.cli.bench.tables import print_tables

    client, exhibits, grader = connect(model, base_url), load_exhibits(), Grader()
    # Graded first, so that a missing encoder is found before any call is paid for.
    grades = [grader.grade(exhibit.item) for exhibit in exhibits]
    serving = Serving(base_url, concurrency, retries, timeout)
    with turn_progress() as progress:
        turns = hear(client, exhibits, max_tokens, serving, progress)
    pairs = list(map(Judged, exhibits, turns, grades))
    if as_json:
        print_json(judged_fields(model, pairs))
    else:
        print_tables(tables(model, pairs))
    if failed := [pair.turn for pair in pairs if pair.opinion is Opinion.SERVER_FAILURE]:
        raise BeanproofError(f"The server failed on {len(failed)} of {len(pairs)} pairs. {failed[0].error}")
