"""`beanproof bench judge`."""

from typing import Annotated

import typer

from beanproof.cli.bench.outcome import turn_progress
from beanproof.cli.options import AsJson
from beanproof.cli.screen import print_json
from beanproof.errors import BeanproofError
from beanproof.extras import require


def judge(
    model: Annotated[str, typer.Option(metavar="NAME", help="The judge: as in Inspect, or local/...")],
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the server is.")] = None,
    max_tokens: Annotated[
        int, typer.Option(min=1, help="For each reply; more for a model that thinks.")
    ] = 256,
    concurrency: Annotated[int | None, typer.Option(min=1, max=1024, help="Requests at a time.")] = None,
    retries: Annotated[int, typer.Option(min=0, max=10, help="For each call.")] = 3,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds for each attempt.")] = 600,
    as_json: AsJson = False,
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
